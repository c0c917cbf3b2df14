"""What the app has open: a run, a model, or both. Screens poll it."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from w2vtui.display import duration
from w2vtui.errors import explain
from w2vtui.machine import lower_priority

if TYPE_CHECKING:  # the first screen is drawn before these load
    from w2vtui.experiments.sweep import Sweep
    from w2vtui.pipeline.monitor import Monitor
    from w2vtui.pipeline.plan import Plan
    from w2vtui.pipeline.run import Run
    from w2vtui.vectors.embedding import Embedding
    from w2vtui.vectors.question_sets import QuestionSet


class Job(Protocol):
    """A sweep, or replicas."""

    def execute(self) -> None: ...
    def stop(self) -> None: ...
    def status(self) -> str: ...


class Desk:
    def __init__(self) -> None:
        self.run: Run | None = None
        self.monitor: Monitor | None = None
        self.failure = ""
        self.sets: list[QuestionSet] = []  # the user's own, scored during every run
        self.activity = ""  # other work under way, for the top bar
        self._opened: tuple[Embedding, Path] | None = None
        self._thread: threading.Thread | None = None
        self._rescued = False
        self.job: Job | None = None
        self.sweep: Sweep | None = None
        self.jobs_done = 0
        self.job_messages: list[tuple[str, str]] = []  # (message, severity), for the app to show
        self._job_thread: threading.Thread | None = None

    @property
    def model(self) -> "Embedding | None":
        """What Explore shows: the file last opened, or else the run's latest copy."""
        return self._opened[0] if self._opened else self.monitor.embedding if self.monitor else None

    @property
    def path(self) -> Path | None:
        return self._opened[1] if self._opened else self.run.saved_to if self.run else None

    @property
    def is_training(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def is_live(self) -> bool:
        return self.is_training and not self._opened

    @property
    def has_unsaved_run(self) -> bool:
        return bool(self.run and self.run.model and not (self.is_training or self.run.saved_to or self._rescued))

    def mark_saved(self) -> None:
        self._rescued = not self.is_training

    def open(self, model: "Embedding", path: Path) -> None:
        self._opened = (model, path)

    def start(self, plan: "Plan") -> None:
        """The app saves every run by itself, in the runs folder unless the plan names a place."""
        from w2vtui.corpus.locations import sample_named
        from w2vtui.experiments.run_index import new_run_path, note_saved
        from w2vtui.pipeline.monitor import Monitor
        from w2vtui.pipeline.run import Run

        assert isinstance(plan.sources, Sequence)
        sample = sample_named(plan.sources)
        self.run = Run(replace(plan, output=plan.output or new_run_path(Path(plan.sources[0]).name)), note_saved)
        self.monitor = Monitor(self.run, sample.watch if sample else (), self.sets)
        self._sample = sample
        self.failure, self._opened, self._rescued = "", None, False
        self._thread = threading.Thread(target=self._train, args=(self.run, self.monitor), name="run")
        self._thread.start()

    def _train(self, run: "Run", monitor: "Monitor") -> None:
        from threadpoolctl import threadpool_limits

        from w2vtui.errors import CancelledError
        from w2vtui.pipeline.monitor import usual_sets

        lower_priority()
        try:
            for questions in usual_sets(self._sample):
                monitor.add_set(questions)
            # The BLAS threads of a live query would compete with training, and spin afterwards.
            with suppress(CancelledError), threadpool_limits(1, "blas"):
                run.execute(threading.Thread(target=monitor.follow, name="monitor", daemon=True).start)
        except Exception as error:  # a failed run must not take the app down
            self.failure = explain(error)

    def stop(self) -> None:
        if self.run:
            self.run.stop()

    def set_watch(self, queries: list[str]) -> None:
        if self.monitor:
            self.monitor.watch = list(dict.fromkeys(queries))
            self._look_again(self.monitor)

    def add_set(self, questions: "QuestionSet") -> None:
        from w2vtui.vectors.question_sets import with_set

        self.sets = with_set(self.sets, questions)
        if self.monitor:
            self.monitor.add_set(questions)
            self._look_again(self.monitor)

    def _look_again(self, monitor: "Monitor") -> None:
        if not self.is_training:  # or it looks by itself
            threading.Thread(target=monitor.refresh, args=(True,), daemon=True).start()

    @property
    def is_working(self) -> bool:
        return self._job_thread is not None and self._job_thread.is_alive()

    def job_status(self) -> str:
        return self.job.status() if self.job and self.is_working else ""

    def start_job(self, job: Job) -> None:
        from w2vtui.errors import CancelledError

        def work() -> None:
            lower_priority()
            try:
                job.execute()
                self.job_messages.append((f"Finished {job.status()}.", "information"))
            except CancelledError:
                self.job_messages.append(
                    (f"Stopped {job.status()}. Starting it again goes on from here.", "information")
                )
            except Exception as error:
                self.job_messages.append((explain(error), "error"))
            self.jobs_done += 1

        self.job, self._job_thread = job, threading.Thread(target=work, name="job")
        self._job_thread.start()

    def stop_job(self) -> None:
        if self.job:
            self.job.stop()

    def finish_all(self) -> None:
        self.stop_job()
        self.finish()
        if self._job_thread:
            self._job_thread.join()

    def finish(self) -> None:
        """Stop the run and wait until it is saved."""
        self.stop()
        if self._thread:
            self._thread.join()

    def status(self) -> list[str]:
        """Most important first."""
        if other := self.activity or ("" if self.is_training else self.job_status()):
            return [other]
        if self._opened and not self.is_training:
            model, path = self._opened
            words, dim = len(model.vocabulary), model.model.dim
            return [path.name + (" (synthetic)" if model.model.synthetic else ""), f"{words:,} × {dim}"]
        if not self.run:
            return []
        problem, snapshot, phase = self.run.training, self.run.snapshot, self.run.phase
        name = [problem.corpus.origin.title(), problem.settings.label()] if problem else []
        if phase != "training" or not snapshot:
            return [f"reading {self.run.share_read:.0%}" if phase == "reading" else phase, *name]
        progress = snapshot.progress
        left = [f"{duration(snapshot.seconds_left)} left"] if snapshot.seconds_left is not None else []
        return [
            f"{progress.share:.0%}",
            *left,
            *name[:1],
            f"epoch {progress.epoch}/{progress.schedule.epochs}",
            *name[1:],
        ]
