"""One run, from reading the corpus to the saved model, and the signals that stop it."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from w2vtui.corpus.term_lists import about_terms
from w2vtui.display import duration, short_number
from w2vtui.errors import CancelledError, W2VError
from w2vtui.machine import STOP_SIGNALS
from w2vtui.model.anchor import Anchor, Unsettled
from w2vtui.model.merging import Unmerged
from w2vtui.model.model import Model
from w2vtui.model.progress import Progress, Snapshot
from w2vtui.model.record import Record
from w2vtui.model.tables import Tables
from w2vtui.pipeline.diagnosis import diagnose
from w2vtui.pipeline.holding_out import answers_were_seen, with_ancestors
from w2vtui.pipeline.parent import anchor_of, uses_elsewhere
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run_files import OnSaved, RunFiles, sole_use
from w2vtui.presets import resolve
from w2vtui.storage.outputs import Claim, Inputs, Policy, replace_own
from w2vtui.training.cuda_layout import require_gpu
from w2vtui.training.engine import Engine
from w2vtui.training.settling import settle
from w2vtui.training.trainer import Trainer
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights, unpadded

if TYPE_CHECKING:
    from w2vtui.training.merging import MergingEngine

ENDED = ("done", "stopped", "failed")


def _engine(training: TrainingInput, weights: Tables, start: Progress) -> Engine:
    """The engine for the run's device. Engines are imported late, since they load LLVM."""
    if training.settings.device == "cuda":
        require_gpu()
        from w2vtui.training.cuda import CudaEngine

        return CudaEngine(training, weights, start)
    from w2vtui.training.cpu import CpuEngine

    return CpuEngine(training, weights, start)


class Run:
    """The one way to train, to a file if the plan names one. `execute` blocks; other threads may watch and steer.

    Making a run claims its files, and `policy` hears of any in the way. `inputs` are any that the plan does not name.
    """

    def __init__(
        self,
        plan: Plan,
        on_saved: OnSaved | None = None,
        after_epoch: Callable[[], None] | None = None,
        policy: Policy = replace_own,
        inputs: Inputs | None = None,
    ) -> None:
        self.plan = plan
        self.files = RunFiles(plan, inputs or Inputs(), policy, on_saved) if plan.output else None
        self._after_epoch = after_epoch
        self.share_read = 0.0
        self.seconds = {"read": 0.0, "compile": 0.0, "train": 0.0}
        self.notes: list[str] = []
        self.training: TrainingInput | None = None
        self.model: Model | None = None  # set when training ends, even if saving then fails
        self.trainer: Trainer | None = None
        self._anchor: Anchor | None = None  # if the run adapts a model to other text than its own
        self._merging: MergingEngine | None = None
        self._phase = "reading"
        self._stop_wanted = False
        earlier = plan.stopped.record if plan.stopped else None
        self.is_continued = earlier.continued if earlier else plan.parent is not None
        self._parent = earlier.parent if earlier else plan.parent_flags()
        self._chosen = earlier.chosen if earlier else sorted(plan.choices)
        self._saw_answers = earlier.saw_answers if earlier else None
        self._ending = threading.Lock()  # so that no call is queued after the last ones have run
        self._started = earlier.started if earlier else datetime.now(UTC).isoformat(timespec="seconds")

    @property
    def phase(self) -> str:
        """reading, compiling, training, paused, saving, or one of ENDED."""
        return "paused" if self._phase == "training" and self.trainer and self.trainer.is_paused else self._phase

    @property
    def saved_to(self) -> Path | None:
        return self.files.saved_to if self.files else None

    @property
    def snapshot(self) -> Snapshot | None:
        return self.trainer.snapshot if self.trainer else None

    def status(self) -> tuple[str, float | None]:
        """A line of text, and the share done if that is known."""
        snapshot = self.snapshot
        if snapshot and self.phase in ENDED:
            return f"{self.phase} after {duration(snapshot.progress.seconds)}", snapshot.progress.share
        if self.phase != "training" or snapshot is None or snapshot.loss is None:
            return (
                (f"reading {self.share_read:.0%}", self.share_read) if self.phase == "reading" else (self.phase, None)
            )
        progress = snapshot.progress
        runs = progress.runs_under_way()
        return (
            f"{runs and runs + ' · '}epoch {progress.epoch}/{progress.schedule.epochs} · loss {snapshot.loss:.3f} · "
            f"{short_number(snapshot.words_per_second)} words/s · {duration(snapshot.seconds_left or 0)} left"
        ), progress.share

    def stop(self) -> None:
        self._stop_wanted = True
        if self.trainer:
            self.trainer.stop()

    def interrupt(self) -> None:
        """Stop, from a signal handler."""
        self.stop()
        if self._phase == "reading":  # it may be waiting for input that never comes
            raise CancelledError

    def execute(self, when_ready: Callable[[], None] = lambda: None) -> Model:
        """Train, and return the model, finished or stopped. `when_ready` is called just before the weights move."""
        phase = "failed"
        try:
            with sole_use(self.files.output) if self.files else nullcontext():
                if self.plan.choices.get("device") == "cuda":  # before a long read
                    resolve(self.plan.choices)
                    require_gpu()
                trainer = self._prepare()
                when_ready()
                self._phase = "training"
                try:
                    trainer.run(self._checkpoint if self.files else None, self._after_epoch and self._end_epoch)
                except (KeyboardInterrupt, SystemExit):
                    self._save_before_raising()
                    raise
                return self._save_result()
        except CancelledError:
            phase = "stopped"
            raise
        finally:
            if self.model and (self.saved_to or not self.files):
                phase = "done" if self.model.complete else "stopped"
            self._enter(phase)

    def _end_epoch(self) -> None:
        """Call the caller's function, whose fault must not lose the run."""
        assert self._after_epoch
        try:
            self._after_epoch()
        except Exception:
            self._save_before_raising()
            raise

    def _enter(self, phase: str) -> None:
        """Leave the phase of training. Whoever waits for the weights to stand still is answered now."""
        with self._ending:
            self._phase = phase
        if self.trainer:
            self.trainer.run_pending_calls()

    def _report_reading(self, share: float) -> None:
        self.share_read = share
        if self._stop_wanted:
            raise CancelledError

    def _prepare(self) -> Trainer:
        began = time.perf_counter()
        training = with_ancestors(self.plan.training_input(self._report_reading), self.plan, self.notes)
        if self._saw_answers is None:
            self._saw_answers = answers_were_seen(training, self.notes)
        self.training = training
        self.notes += [*training.corpus.origin.notes, *about_terms(training.corpus)]
        self.seconds["read"] = time.perf_counter() - began - training.corpus.compile_seconds
        self._report_reading(1.0)

        self._phase = "compiling"
        weights = self._first_weights(training)
        if self._anchor:
            self.training = training = replace(training, is_adapting=True)
        stopped = self.plan.stopped.record if self.plan.stopped else None
        start = stopped.progress.resumed_on(training.schedule) if stopped else training.schedule.start()
        if training.settings.merge > 1:
            self._merging = self._merging_engine(training, weights, start)
        engine = self._merging or _engine(training, weights, start)
        engine.compile()
        self.seconds["compile"] = time.perf_counter() - began - self.seconds["read"]
        self.trainer = Trainer(training, engine)
        self._report_reading(1.0)
        return self.trainer

    def _merging_engine(self, training: TrainingInput, weights: Tables, start: Progress) -> "MergingEngine":
        from w2vtui.training.merging import MergingEngine

        unmerged = self.plan.stopped.unmerged if self.plan.stopped else None
        if unmerged is None:
            first = unpadded(weights, training.settings.dim) if self.plan.parent else {}
            unmerged = Unmerged(0, start.loss_bins, start={name: table.copy() for name, table in first.items()})
        return MergingEngine(training, weights, start, unmerged)

    def _first_weights(self, training: TrainingInput) -> Tables:
        weights, stopped, parent = fresh_weights(training.shape), self.plan.stopped, self.plan.parent
        if stopped and stopped.unsettled:
            self._anchor = stopped.unsettled.anchor
            stopped = replace(stopped, tables=stopped.unsettled.trained)
        if stopped:
            stopped.carry_into(weights, training.shape)
        elif parent:
            parent.carry_into(weights, training.shape)
            if (elsewhere := uses_elsewhere(parent, training)) is not None:
                self._anchor = anchor_of(parent, weights, training, elsewhere)
        return weights

    def _as_model(self, tables: Tables, progress: Progress | None = None) -> Model:
        assert self.training and self.trainer
        corpus = self.training.corpus
        progress = progress or self.trainer.snapshot.progress
        record = Record(
            self.training.settings,
            corpus.origin,
            progress,
            self._started,
            self.is_continued,
            self._parent,
            chosen=self._chosen,
            ancestors=list(self.training.ancestors),
            saw_answers=self._saw_answers,
            withholds_copies=self.training.withholds_copies,
            is_paced=self.training.is_paced,
        )
        unmerged = self._merging.unmerged() if self._merging and not progress.complete else None
        model = Model(self.training.vocabulary, tables, record, corpus.phrases, unmerged=unmerged)
        if not self._anchor:
            return model
        unsettled = None if progress.complete else Unsettled(self._anchor, tables)
        return replace(model, tables=settle(self._anchor, tables, self.training), unsettled=unsettled)

    def current_model(self) -> Model | None:
        """The result or, while training goes on, a copy of the weights as they are now."""
        if self.model or not self.trainer or self._phase == "failed":
            return self.model
        copies = {name: table.copy() for name, table in self.trainer.weights().items()}
        model = self._as_model(copies, self.trainer.progress())
        return replace(model, unmerged=model.unmerged and model.unmerged.without_other_runs())

    def save_as(self, claim: Claim) -> "Future[None]":
        """Save the run as it stands, without ending it."""
        saved: Future[None] = Future()

        def save() -> None:
            try:
                if not self.trainer or (self._phase == "failed" and not self.model):
                    raise W2VError("There is nothing to save yet.")
                claim.save_model(self.model or self._as_model(self.trainer.weights()), claim.path)
                saved.set_result(None)
            except Exception as error:
                saved.set_exception(error)

        with self._ending:
            if self.trainer and self._phase == "training":
                self.trainer.call_when_halted(save)
                return saved
        save()
        return saved

    def _checkpoint(self) -> None:
        assert self.trainer and self.files
        try:
            self.files.checkpoint(self._as_model(self.trainer.weights()))
        except W2VError as error:
            if (note := f"A checkpoint failed; training goes on. {error}") not in self.notes:
                self.notes.append(note)

    def _save_result(self) -> Model:
        assert self.trainer and self.training
        self._enter("saving")
        model = self._as_model(self.trainer.weights())
        assert model.record
        self.seconds["train"] = model.record.progress.seconds
        if model.complete and (warnings := diagnose(self.training, model.record.progress)):
            model = replace(model, record=replace(model.record, warnings=warnings), notes=warnings)
            self.notes += warnings
        self.model = model
        if self.files:
            self.notes += self.files.save(model)
        return model

    def _save_before_raising(self) -> None:
        """Save the run. A failure to do so must not take the place of the error that ended the run."""
        try:
            self._save_result()
        except W2VError as error:
            self.notes.append(str(error))

    def summary(self) -> dict[str, Any]:
        assert self.model and self.model.record
        record = self.model.record
        return {
            "words": len(self.model.vocabulary),
            "tokens": record.origin.tokens,
            "loss": record.progress.loss_by_epoch(),
            **({"held_out_loss": list(record.progress.held_out_loss)} if record.settings.validate else {}),
            "words_per_second": record.progress.words_per_second
            * record.origin.tokens
            / record.progress.schedule.tokens,
            "seconds": self.seconds,
            "settings": record.settings.as_dict(),
            "synthetic": record.origin.synthetic,
            "warnings": record.warnings,
        }


@contextmanager
def _handling(numbers: Iterable[int], handle: Callable[[int], None]) -> Iterator[None]:
    usual = {number: signal.signal(number, lambda received, _: handle(received)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


def stopping_on_signals(stop: Callable[[], None]) -> AbstractContextManager[None]:
    """Have Ctrl-C, Ctrl-Break, SIGTERM and SIGHUP call `stop`. For a command, whose process is its own."""
    # Under nohup, SIGHUP is ignored and must stay so.
    wanted = [
        number for number in STOP_SIGNALS if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN
    ]
    return _handling(wanted, lambda _: stop())


@contextmanager
def saving_before_signals(run: Run) -> Iterator[None]:
    """For a run in someone's program: a signal that would end it does so once the run is saved.

    The program's own handlers stay, and Python lets only the main thread set any.
    """
    received: list[int] = []
    fatal = []
    if run.files and threading.current_thread() is threading.main_thread():
        fatal = [
            each for each in STOP_SIGNALS if signal.getsignal(each) in (signal.SIG_DFL, signal.default_int_handler)
        ]

    def handle(number: int) -> None:
        if number == signal.SIGINT and run.phase != "saving":  # at once, since a callback may take long
            raise KeyboardInterrupt
        received.append(number)
        run.interrupt()

    try:
        with _handling(fatal, handle):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])
