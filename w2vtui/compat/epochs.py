"""One call of a script's `train`. Only the rows that it can change are copied to our tables, and back."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product

import numpy as np

from w2vtui.compat.script_weights import ALL, Rows, ScriptWeights
from w2vtui.errors import W2VError
from w2vtui.model.record import Record
from w2vtui.model.tables import Tables, declared
from w2vtui.training.cpu import CpuEngine
from w2vtui.training.trainer import DivergedError, Trainer
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import aligned_zeros, padded_width, require_room, sparse_zeros, unpadded

# Two objectives take so many turns in an epoch, or the second would leave the first's outputs behind.
_TURNS, _BLOCKS_A_TURN = 32, 4  # the blocks are each thread's fewest


class NotCompiledError(W2VError):
    """The kernel would have to be compiled first."""


def _is_small(training: TrainingInput) -> bool:
    """Whether it is quicker to find the rows that a run will use than to copy them all."""
    return training.schedule.work < len(training.vocabulary)


class _Pass:
    """The training of one objective."""

    def __init__(self, training: TrainingInput, inputs: Tables, epoch: int, may_compile: bool) -> None:
        """`inputs` are the tables that it shares with an earlier pass."""
        is_small, width = _is_small(training), padded_width(training.settings.dim)
        if not is_small:
            require_room(training.shape)
        zeros = sparse_zeros if is_small else aligned_zeros
        tables = {
            name: inputs[name] if name in inputs and name != "out" else zeros(rows.count(training.shape), width)
            for name, rows in declared(training.shape).items()
        }
        self.training, self.objective = training, training.settings.objective
        self.tables = unpadded(tables, training.settings.dim)
        schedule = training.schedule
        start = replace(schedule.start(), next_ticket=epoch * schedule.blocks, tokens_done=epoch * schedule.tokens)
        self.engine = CpuEngine(training, tables, start)
        if not (may_compile or self.engine.is_compiled()):
            raise NotCompiledError("The kernel is not compiled.")
        self.engine.compile()
        self.rows: dict[str, Rows] = {"in": training.text_rows, "out": self._output_rows() if is_small else ALL}
        if members := training.vocabulary.ngram_members:
            self.rows["subwords"] = members.rows_of(training.text_rows)

    def _output_rows(self) -> Rows:
        if self.objective == "negative":
            return np.concatenate([self.training.text_rows, self.engine.noise_words()])
        return np.unique(self.training.tree.nodes_above(self.training.text_rows))

    def changing(self) -> Tables:
        if not _is_small(self.training):
            return self.engine.weights()
        return {name: self.tables[name][rows] for name, rows in self.rows.items()}


class Epochs:
    """Trains an epoch at a time. Two objectives share the input rows, and take turns."""

    def __init__(
        self,
        weights: ScriptWeights,
        trainings: Sequence[TrainingInput],
        continued: bool = False,
        first_epoch: int = 0,
        may_compile: bool = True,
    ) -> None:
        self._weights = weights
        self._continued = continued
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._seconds = 0.0
        self._done = first_epoch
        self.has_subwords = trainings[0].settings.subwords
        self._first = _Pass(trainings[0], {}, first_epoch, may_compile)
        inputs = self._first.engine.weights()
        self._passes = [self._first, *(_Pass(other, inputs, first_epoch, may_compile) for other in trainings[1:])]

    def take_weights(self) -> None:
        self._weights.read_inputs(self._first.tables, self._first.rows)
        for one in self._passes:
            one.tables["out"][one.rows["out"]] = self._weights.output(one.objective, one.rows["out"])

    def give_weights(self) -> None:
        for one in self._passes:
            self._weights.set_output(one.objective, one.rows["out"], one.tables["out"][one.rows["out"]])
        self._weights.write_inputs(self._first.tables, self._first.rows)

    def train_one(self, first_rate: float, last_rate: float) -> float:
        """The rates are those of the whole run. Returns the epoch's loss."""
        training, loss_before = self._first.training, self._total_loss()
        blocks, trainers = training.schedule.blocks, []
        for one in self._passes:
            one.engine.set_rates(first_rate, last_rate)
            trainers.append(Trainer(one.training, one.engine, one.changing))
        turns = min(_TURNS, 1 + blocks // (_BLOCKS_A_TURN * training.settings.threads)) if len(trainers) > 1 else 1
        try:
            for turn, trainer in product(range(1, turns + 1), trainers):
                trainer.run_to(self._done * blocks + turn * blocks // turns)
        except DivergedError as error:
            raise DivergedError(error.cause, f"Lower alpha, which is {first_rate:g}.") from None
        self._seconds += sum(trainer.snapshot.progress.seconds for trainer in trainers)
        self._done += 1
        return self._total_loss() - loss_before

    def _total_loss(self) -> float:
        return sum(one.engine.total_loss() for one in self._passes)

    def kept_tokens(self) -> int:
        """How many tokens of an epoch subsampling is expected to leave."""
        training, rows = self._first.training, self._first.training.text_rows
        return round(float(training.text_counts[rows] @ training.keep_chances(rows)))

    def record(self) -> Record:
        """Of the epochs so far, as a finished run: only the script could go on with it."""
        training, progress = self._passes[-1].training, self._passes[-1].engine.progress()
        progress = replace(
            progress,
            schedule=replace(progress.schedule, epochs=self._done),
            loss_bins=progress.loss_bins[: progress.bins_per_epoch * self._done],
            seconds=self._seconds,
        )
        settings = replace(training.settings, epochs=self._done)
        return Record(settings, training.corpus.origin, progress, self._started, self._continued)
