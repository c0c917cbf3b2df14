"""One run, from reading the corpus to the saved model."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from w2vtui.errors import W2VError
from w2vtui.experiments import library
from w2vtui.experiments.continuation import copy_weights
from w2vtui.experiments.plan import Plan
from w2vtui.files.atomic import check_writable
from w2vtui.presets import resolve
from w2vtui.storage.model import Model, Record, partial_path
from w2vtui.training.cuda_layout import require_gpu
from w2vtui.training.engine import Engine
from w2vtui.training.problem import Floats, Problem, fresh_weights
from w2vtui.training.progress import Progress, Snapshot
from w2vtui.training.trainer import Trainer
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.lexicon import Lexicon

ENDED = ("done", "stopped", "failed")


class CancelledError(Exception):
    """The run was stopped before there was anything to keep."""


def _engine(problem: Problem, weights: tuple[Floats, Floats], start: Progress) -> Engine:
    """Imported late, since both load Numba."""
    if problem.settings.device == "cuda":
        require_gpu()
        from w2vtui.training.cuda import CudaEngine

        return CudaEngine(problem, weights, start)
    from w2vtui.training.cpu import CpuEngine

    return CpuEngine(problem, weights, start)


class Run:
    """`execute` blocks; other threads may watch and steer. It trains into OUTPUT.partial and ends with OUTPUT."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.share_read = 0.0
        self.seconds = {"read": 0.0, "compile": 0.0, "train": 0.0}
        self.notes: list[str] = []
        self.problem: Problem | None = None
        self.model: Model | None = None  # set when training ends, even if saving then fails
        self.saved_to: Path | None = None
        self.trainer: Trainer | None = None
        self._phase = "reading"
        self._stop_wanted = False
        earlier = plan.stopped.record if plan.stopped else None
        self._continued = earlier.continued if earlier else plan.parent is not None
        self._started = earlier.started if earlier else datetime.now(UTC).isoformat(timespec="seconds")

    @property
    def phase(self) -> str:
        """reading, compiling, training, paused, saving, or one of ENDED."""
        return "paused" if self._phase == "training" and self.trainer and self.trainer.is_paused else self._phase

    @property
    def snapshot(self) -> Snapshot | None:
        return self.trainer.snapshot if self.trainer else None

    def stop(self) -> None:
        self._stop_wanted = True
        if self.trainer:
            self.trainer.stop()

    def execute(self, when_read: Callable[[], None] = lambda: None) -> Model:
        """Returns the model, finished or stopped."""
        try:
            if self.plan.output:
                for path in (self.plan.output, partial_path(self.plan.output)):
                    check_writable(path)
            if self.plan.choices.get("device") == "cuda":  # before a long read
                resolve(self.plan.choices)
                require_gpu()
            trainer = self._prepare(when_read)
            self._phase = "training"
            trainer.run(self._checkpoint if self.plan.output else None)
            self.seconds["train"] = trainer.snapshot.progress.seconds
            self._phase = "saving"
            self.model = self._as_model(*trainer.weights())
            trainer.run_errands()
            self._save_result(self.model)
        except BaseException as error:
            self._phase = "stopped" if isinstance(error, CancelledError) else "failed"
            raise
        self._phase = "done" if self.model.complete else "stopped"
        return self.model

    def _report_reading(self, share: float) -> None:
        self.share_read = share
        if self._stop_wanted:
            raise CancelledError

    def _prepare(self, when_read: Callable[[], None]) -> Trainer:
        began = time.perf_counter()
        self.problem = problem = self.plan.problem(self._report_reading)
        self.notes += problem.corpus.origin.notes
        self._lexicon = Lexicon(problem.vocabulary, problem.settings)
        self.seconds["read"] = time.perf_counter() - began - problem.corpus.compile_seconds
        self._report_reading(1.0)

        self._phase = "compiling"
        when_read()
        weights = fresh_weights(len(problem.vocabulary), problem.settings)
        if earlier := self.plan.stopped or self.plan.parent:
            copy_weights(earlier, problem, *weights)
        stopped = self.plan.stopped.record if self.plan.stopped else None
        start = stopped.progress if stopped else Progress(problem.schedule, problem.schedule.empty_ledger())
        engine = _engine(problem, weights, start)
        engine.compile()
        self.seconds["compile"] = time.perf_counter() - began - self.seconds["read"]
        self.trainer = Trainer(problem, engine)
        self._report_reading(1.0)
        return self.trainer

    def _as_model(self, w_in: Floats, w_out: Floats) -> Model:
        assert self.problem and self.trainer
        origin = self.problem.corpus.origin
        record = Record(self.problem.settings, origin, self.trainer.snapshot.progress, self._started, self._continued)
        return Model(
            Embedding(self._lexicon, w_in, w_out, origin.synthetic), record, phrases=self.problem.corpus.phrases
        )

    def current_model(self) -> Model | None:
        """The result or, while training goes on, a copy of the weights as they are now."""
        if self.model or not self.trainer or self._phase == "failed":
            return self.model
        w_in, w_out = self.trainer.weights()
        return self._as_model(w_in.copy(), w_out.copy())

    def save_as(self, path: Path) -> "Future[None]":
        """Save the run as it stands, without ending it."""
        saved: Future[None] = Future()

        def save() -> None:
            try:
                if not self.trainer or (self._phase == "failed" and not self.model):
                    raise W2VError("There is nothing to save yet.")
                (self.model or self._as_model(*self.trainer.weights())).save(path)
                saved.set_result(None)
            except W2VError as error:
                saved.set_exception(error)

        if self.trainer and self._phase == "training":
            self.trainer.when_still(save)
        else:
            save()
        return saved

    def _checkpoint(self) -> None:
        assert self.trainer and self.plan.output
        try:
            self._as_model(*self.trainer.weights()).save(partial_path(self.plan.output))
            self._register(self.plan.output)
        except W2VError as error:
            if (note := f"A checkpoint failed; training goes on. {error}") not in self.notes:
                self.notes.append(note)

    def _save_result(self, model: Model) -> None:
        if output := self.plan.output:
            target = output if model.complete else partial_path(output)
            model.save(target)
            self.saved_to = target
            if target != partial_path(output):
                with suppress(OSError):
                    partial_path(output).unlink()
            self._register(output)

    def _register(self, output: Path) -> None:
        if self.plan.listed:
            entry = library.entry_for(output)
            library.register(output, entry.name if entry else None)

    def summary(self) -> dict[str, Any]:
        assert self.model and self.model.record
        record = self.model.record
        return {
            "words": len(self.model.embedding.vocabulary),
            "tokens": record.origin.tokens,
            "loss": record.progress.loss_by_epoch(),
            "words_per_second": record.progress.words_per_second
            * record.origin.tokens
            / record.progress.schedule.tokens,
            "seconds": self.seconds,
            "settings": record.settings.as_dict(),
            "synthetic": record.origin.synthetic,
        }
