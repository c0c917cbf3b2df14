"""One call of `train`, an epoch at a time."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np

from w2vtui.compat.layout import Layout
from w2vtui.model.record import Record
from w2vtui.model.tables import Tables
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.trainer import DivergedError, Trainer
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights


class Epochs:
    """Two objectives share the input rows, and each has its own pass over the text in every epoch."""

    def __init__(self, layout: Layout, trainings: Sequence[TrainingInput], continued: bool) -> None:
        from w2vtui.training.cpu import CpuEngine  # loads Numba

        self._layout, self._trainings, self._continued = layout, trainings, continued
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._dim, self._seconds, self._done = trainings[0].settings.dim, 0.0, 0
        self.has_subwords = trainings[0].settings.subwords
        tables = [fresh_weights(training.shape) for training in trainings]
        self._engines = [
            CpuEngine(training, tables[0] | {"out": own["out"]}, training.schedule.start())
            for training, own in zip(trainings, tables, strict=True)
        ]
        for engine in self._engines:
            engine.compile()

    def _tables(self) -> dict[str, Tables]:
        """By objective, without their padding."""
        return {
            training.settings.objective: {name: table[:, : self._dim] for name, table in engine.weights().items()}
            for training, engine in zip(self._trainings, self._engines, strict=True)
        }

    def take_weights(self) -> None:
        inputs = self._layout.inputs()
        for objective, tables in self._tables().items():
            for name, values in (inputs | {"out": self._layout.output(objective)}).items():
                tables[name][:] = values

    def give_weights(self) -> None:
        for objective, tables in self._tables().items():
            self._layout.set_output(objective, tables["out"])
        self._layout.set_inputs(tables)

    def train_one(self, first_rate: float, last_rate: float) -> None:
        for training, engine in zip(self._trainings, self._engines, strict=True):
            engine.set_rates(first_rate, last_rate)
            trainer = Trainer(training, engine)
            try:
                trainer.run(after_epoch=trainer.stop)
            except DivergedError as error:
                raise DivergedError(error.cause, f"Lower alpha, which is {first_rate:g}.") from None
            self._seconds += trainer.snapshot.progress.seconds
        self._done += 1

    def total_loss(self) -> float:
        return sum(engine.total_loss() for engine in self._engines)

    def kept_tokens(self) -> int:
        """How many tokens of an epoch subsampling is expected to leave."""
        training = self._trainings[0]
        rows, keep = training.rows[:-1], keep_probabilities(training.counts, training.settings.sample)
        return round(float(np.dot(training.corpus.counts[rows >= 0], keep[rows[rows >= 0]])))

    def record(self) -> Record:
        """Of the epochs so far, as a finished run: only the script could go on with it."""
        training, progress = self._trainings[-1], self._engines[-1].progress()
        progress = replace(
            progress,
            schedule=replace(progress.schedule, epochs=self._done),
            loss_bins=progress.loss_bins[: progress.bins_per_epoch * self._done],
            seconds=self._seconds,
        )
        settings = replace(training.settings, epochs=self._done)
        return Record(settings, training.corpus.origin, progress, self._started, self._continued)
