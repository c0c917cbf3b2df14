"""The run under way, or else the last one."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING

from w2vtui.analysis.studies import Studies
from w2vtui.corpus.samples import Sample
from w2vtui.display import duration
from w2vtui.errors import CancelledError
from w2vtui.storage.paths import partial_path, path_key
from w2vtui.tui.failures import reported
from w2vtui.tui.state.threads import Threads

if TYPE_CHECKING:  # the first screen is drawn before these load
    from w2vtui.evaluation.question_sets import QuestionSet
    from w2vtui.pipeline.monitor import Monitor
    from w2vtui.pipeline.plan import Plan
    from w2vtui.pipeline.run import Run
    from w2vtui.storage.outputs import Claim, Policy

_LONGEST_NOTES = 150  # characters


def in_brief(notes: list[str], run: "Run") -> list[str]:
    """Long notes on reading would cover the Train page, and Setup has them whole."""
    on_reading = [note for note in notes if run.training and note in run.training.corpus.origin.notes]
    if sum(map(len, on_reading)) <= _LONGEST_NOTES:
        return notes
    first = shorten(on_reading[0].partition(": ")[0], 40, placeholder="…").rstrip(".")
    return [f"{first}. Setup (1) has all the notes on reading.", *(note for note in notes if note not in on_reading)]


class RunController:
    def __init__(self, threads: Threads, studies: Studies) -> None:
        self.run: Run | None = None
        self.monitor: Monitor | None = None
        self.failure = ""
        self.sets: list[QuestionSet] = []  # the user's own, scored during every run
        self._threads = threads
        self._studies = studies
        self._thread: threading.Thread | None = None
        self._looking = threading.Lock()  # one thread at a time drives a monitor
        self._rescued: Run | None = None
        self._notes_told = 0

    @property
    def is_training(self) -> bool:
        return self._thread is not None and self._thread.is_alive()

    @property
    def is_unsaved(self) -> bool:
        run = self.run
        return bool(run and run.model and not (self.is_training or run.saved_to or run is self._rescued))

    def is_training_to(self, checkpoint: Path) -> bool:
        output = self.run.plan.output if self.run and self.is_training else None
        return output is not None and path_key(checkpoint) == path_key(partial_path(output))

    def save_as(self, run: "Run", claim: "Claim") -> None:
        """Blocks until the file is written."""
        from w2vtui.experiments.run_index import pin_scores

        is_final = run.model is not None
        pin_scores(claim.path)
        run.save_as(claim).result()
        if is_final:
            self._rescued = run

    def prepare(self, plan: "Plan", policy: "Policy") -> "Run":
        """The app saves every run by itself, in the runs folder unless the plan names a place."""
        from w2vtui.experiments.run_index import new_run_path, note_saved
        from w2vtui.pipeline.run import Run

        assert isinstance(plan.sources, Sequence)
        return Run(replace(plan, output=plan.output or new_run_path(plan.sources[0])), note_saved, policy=policy)

    def start(self, run: "Run") -> None:
        from w2vtui.corpus.locations import sample_named
        from w2vtui.evaluation.hit_rate import usual_scorers
        from w2vtui.pipeline.monitor import Monitor

        assert isinstance(run.plan.sources, Sequence)
        sample = sample_named(run.plan.sources)
        self.run = run
        watch = sample.watch if sample else ()
        self.monitor = monitor = Monitor(run, watch, self.sets, usual_scorers, self._studies.reading)
        self.failure = ""
        self._notes_told = 0
        self._looking = looking = threading.Lock()

        def follow() -> None:
            with looking:
                monitor.follow()

        self._thread = self._threads.start("run", lambda: self._train(run, monitor, sample))
        self._threads.start("monitor", follow)

    def _train(self, run: "Run", monitor: "Monitor", sample: Sample | None) -> None:
        from threadpoolctl import threadpool_limits

        from w2vtui.pipeline.monitor import usual_sets
        from w2vtui.pipeline.preview import note_pace

        try:
            for questions in usual_sets(sample):
                monitor.add_set(questions)
            # The BLAS threads of a live query would compete with training, and spin afterwards.
            with suppress(CancelledError), threadpool_limits(1, "blas"):
                run.execute(when_ready=monitor.note_start)
            if run.training and run.snapshot:
                note_pace(run.training, run.snapshot.progress)
        except Exception as error:  # a failed run must not take the app down
            message = reported(error)
            if run is self.run:
                self.failure = message

    def stop(self) -> None:
        if self.run:
            self.run.stop()

    def finish(self) -> None:
        """Stop the run and wait until it is saved. One still reading or compiling will never have anything to save."""
        run, thread = self.run, self._thread
        if run and thread:
            run.stop()
            if run.trainer:
                thread.join()

    def new_notes(self) -> list[str]:
        notes = self.run.notes[self._notes_told :] if self.run else []
        self._notes_told += len(notes)
        return in_brief(notes, self.run) if self.run else []

    def set_watch(self, queries: list[str]) -> None:
        if self.monitor:
            self.monitor.watch = list(dict.fromkeys(queries))
            self._look_again(self.monitor, self._looking)

    def add_set(self, questions: "QuestionSet") -> None:
        from w2vtui.evaluation.tasks import with_set

        self.sets = with_set(self.sets, questions)
        if self.monitor:
            self.monitor.add_set(questions)
            self._look_again(self.monitor, self._looking)

    def _look_again(self, monitor: "Monitor", looking: threading.Lock) -> None:
        def look() -> None:
            with looking:
                monitor.refresh(score_now=True)

        if not self.is_training:  # or it looks by itself
            self._threads.start("monitor", look)

    def status(self) -> list[str]:
        """Most important first."""
        if not self.run:
            return []
        training, snapshot, phase = self.run.training, self.run.snapshot, self.run.phase
        name = [training.corpus.origin.title()] if training else []
        if phase != "training" or not snapshot:
            return [f"reading {self.run.share_read:.0%}" if phase == "reading" else phase, *name]
        progress = snapshot.progress
        left = [f"{duration(snapshot.seconds_left)} left"] if snapshot.seconds_left is not None else []
        return [f"{progress.share:.0%}", *left, *name]
