"""The CPU engine: chooses tiles, batches and private rows, allocates the buffers, and runs the kernel on threads."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.entries import train_blocks
from w2vtui.kernels.layout import (
    CURSOR,
    ELEMENT_TYPES,
    HALT,
    LAST_TICKET,
    LONGEST_BLOCK,
    NEXT_TICKET,
    NO_TICKET,
    TICKET,
    TOKENS,
    Bounds,
    Composed,
    Doubles,
    HotRows,
    SharedArrays,
    Workspace,
)
from w2vtui.kernels.machine_code import vector_unit
from w2vtui.kernels.variant import GROUP, Variant
from w2vtui.model import positions
from w2vtui.model.progress import Progress
from w2vtui.model.subwords import OWN_SHARE
from w2vtui.model.tables import Tables
from w2vtui.settings import Settings
from w2vtui.training.engine import WorkerPool
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import aligned_zeros

_PATH_TILE = 4  # for skip-gram: paths vary in length, so a narrow tile wastes least on padding
_PAIRED_TILE = 6  # the widest that two inputs can meet at once in 16 registers
_BATCH_CENTRES = 256  # centres, unless they are so costly that a pause would wait for them
_BATCH_MULTIPLIES = 2**24
_MEASURED_CENTRES = 500_000  # in a whole run: enough for a smooth loss curve
_NOISE_USES = 4

# A round is the centres that all threads together train between two merges. Private rows are damped in proportion to
# it, and learn too slowly if it grows with the threads or takes up much of a short run.
_ROUND = 16_384
_ROUND_SOFTMAX = 512  # where every step moves every row
_FEWEST_ROUNDS = 1000
_HOT_TOUCHES = 16  # a row is private if a thread touches it this often between merges
_HOT_BYTES = 2**23
_CURVATURE = 0.25  # of the loss, along a row's steepest direction, for one prediction


def choose_variant(settings: Settings, windows: int, has_own_shares: bool = False, is_pooled: bool = False) -> Variant:
    lanes, registers = vector_unit()
    cbow, tiles = settings.architecture == "cbow", 0
    if settings.objective == "negative":
        apart = cbow and windows > 1  # see Variant.targets_apart
        outputs = settings.negative + (0 if apart else windows)
        tiles = -(-outputs // (_PAIRED_TILE if cbow and registers <= 16 else GROUP))
        tiles, tile = tiles + apart, max(-(-outputs // tiles), windows)
    else:
        tile = GROUP if cbow or settings.objective == "softmax" else _PATH_TILE
    slices = -(-settings.dim // lanes)
    return Variant(
        cbow=cbow,
        hierarchical=settings.objective == "hierarchical",
        softmax=settings.objective == "softmax",
        per_pair=settings.objective == "negative" and not cbow and not settings.share_negatives,
        slices=slices,
        lanes=lanes,
        registers=registers,
        tile=tile,
        tiles=tiles,
        windows=windows,
        noise=settings.negative if windows > 1 else 0,
        placed=min(positions.placed_dimensions(settings.dim) // lanes, slices) if settings.positions else 0,
        subwords=settings.subwords or has_own_shares,
        pooled=is_pooled and cbow and settings.subwords,
    )


def _zeros(shape: int | tuple[int, ...], element: type) -> NDArray[Any]:
    """An array that shares no cache line with another."""
    floats = int(np.prod(shape, dtype=np.int64)) * np.dtype(element).itemsize // 4
    return aligned_zeros(1, floats).view(element).reshape(shape)


def _buffers(layout: type, most: Bounds) -> dict[str, Any]:
    """Zeros for each field that is declared with a shape."""
    return {
        name: _zeros(hint.__metadata__[0](most), ELEMENT_TYPES[hint.__origin__])
        for name, hint in layout.__annotations__.items()
        if hasattr(hint, "__metadata__")
    }


def _most_outputs(training: TrainingInput, variant: Variant) -> int:
    """In one step, with padding."""
    if variant.negative:
        return variant.tiles * variant.tile
    rows = len(training.vocabulary) if variant.softmax else int(training.tree.depths.max())
    return -(-rows // GROUP) * GROUP


def make_shared_arrays(
    training: TrainingInput, variant: Variant, weights: Tables, start: Progress, threads: int
) -> SharedArrays:
    settings, schedule = training.settings, training.schedule
    inputs = 1 if variant.cbow or variant.softmax else math.ceil(training.mean_neighbours)
    multiplies = (inputs * _most_outputs(training, variant) + math.ceil(training.mean_neighbours)) * settings.dim
    batch_centres = max(1, min(_BATCH_CENTRES, _BATCH_MULTIPLIES // multiplies))
    one_round = min(_ROUND_SOFTMAX if variant.softmax else _ROUND, schedule.tokens * schedule.epochs // _FEWEST_ROUNDS)
    members, no_table = training.vocabulary.ngram_members, np.zeros((0, weights["in"].shape[1]), np.float32)
    ngram_starts = members.starts if members else np.zeros(variant.subwords * (len(training.vocabulary) + 1), np.int64)
    usual_shares = np.where(np.diff(ngram_starts), OWN_SHARE, 1.0)
    ids = training.ids.view()
    ids.flags.writeable = False  # one compiled kernel, whether or not the ids are mapped from a file
    return SharedArrays(
        ids=ids,
        lookup=training.lookup_table,
        w_in=weights["in"],
        w_out=weights["out"],
        positions=weights.get("positions", no_table),
        ngrams=weights.get("subwords", no_table),
        ngram_starts=ngram_starts,
        ngram_rows=members.rows if members else np.zeros(0, np.int32),
        own_shares=usual_shares if training.own_shares is None else training.own_shares,
        alias=training.alias_table if variant.negative else np.zeros(0, np.int64),
        drawn=np.zeros(0, np.bool_),
        path_starts=training.tree.starts if variant.hierarchical else np.zeros(0, np.int64),
        path_turns=training.tree.turns if variant.hierarchical else np.zeros(0, np.int32),
        most_outputs=_most_outputs(training, variant),
        control=_zeros(LAST_TICKET + 1, np.int64),
        seed=settings.seed,
        blocks=schedule.blocks,
        tickets=schedule.tickets,
        bins_per_epoch=start.bins_per_epoch,
        window=settings.window,
        fixed_window=settings.fixed_window,
        negative=settings.negative,
        noise_uses=_NOISE_USES if settings.share_negatives else 1,
        exact_cbow=settings.cbow_update == "exact",
        first_rate=settings.lr * training.pace.share,
        last_rate=settings.min_lr * training.pace.share,
        steady=training.pace.steady,
        longest_move=training.pace.longest_move,
        position_rate=positions.RATE,
        batch_centres=batch_centres,
        loss_mask=min(2 ** (schedule.tokens * schedule.epochs // _MEASURED_CENTRES // 2).bit_length(), 256) - 1,
        threads=threads,
        merge_every=max(batch_centres, one_round // threads),
    )


def _bounds(training: TrainingInput, variant: Variant, shared: SharedArrays) -> Bounds:
    neighbours = min(2 * shared.window, LONGEST_BLOCK)
    if variant.softmax:  # whose steps all have the same outputs
        steps = 1
    elif variant.per_pair:
        steps = shared.batch_centres * neighbours
    else:
        steps = math.ceil(shared.batch_centres / variant.windows)
    inputs = variant.windows if variant.cbow or variant.one_input else variant.windows + neighbours
    outputs = shared.most_outputs
    ngram_counts = np.sort(np.diff(shared.ngram_starts))[::-1]
    batch_words = min(shared.batch_centres + neighbours, len(ngram_counts))
    return Bounds(
        width=shared.w_in.shape[1],
        bins=shared.bins_per_epoch * training.settings.epochs,
        steps=steps,
        windows=variant.windows,
        neighbours=neighbours,
        inputs=inputs,
        outputs=outputs,
        noise=shared.negative if variant.negative else 0,
        signs=outputs if variant.windows == 1 else variant.step_signs,
        scores=outputs // variant.tile * (inputs + -inputs % variant.together) * GROUP,
        vocabulary=len(ngram_counts),
        batch_words=batch_words,
        batch_ngrams=int(ngram_counts[:batch_words].sum()),
    )


def _hot_rows(shared: SharedArrays, most: Bounds, touches: Doubles, predictions: Doubles) -> HotRows:
    """Both arrays give, for each row, what one centre brings it on average."""
    is_hot = np.append(touches * shared.merge_every >= _HOT_TOUCHES, False)
    count = int(is_hot.argmin())
    hot = HotRows(**_buffers(HotRows, most._replace(hot_rows=count)))
    hot.merge_damping[:] = predictions[:count] * shared.merge_every * _CURVATURE
    return hot


def make_workspace(training: TrainingInput, variant: Variant, shared: SharedArrays) -> Workspace:
    may_be_hot = slice(_HOT_BYTES // variant.row_bytes if shared.threads > 1 else 0)
    shares, neighbours = training.centre_shares[may_be_hot], training.mean_neighbours
    if variant.negative:
        visits = shares + shared.negative * training.word_tables.noise[may_be_hot]
    else:
        visits = training.tree.node_totals(training.centre_shares)[may_be_hot] if variant.hierarchical else shares
    touches = np.ones(len(shares)) if variant.softmax else visits * (neighbours if variant.per_pair else 1)
    most = _bounds(training, variant, shared)
    workspace = Workspace(
        hot_in=_hot_rows(shared, most, shares, shares * neighbours),
        hot_out=_hot_rows(shared, most, touches, visits * (1 if variant.cbow else neighbours)),
        positions=HotRows(**_buffers(HotRows, most._replace(hot_rows=len(shared.positions)))),
        composed=Composed(**_buffers(Composed, most)),
        **_buffers(Workspace, most),
    )

    # What is the same in every batch is written once.
    workspace.place[TICKET] = NO_TICKET
    workspace.starts[:] = np.arange(most.steps + 1) * most.outputs
    workspace.outputs[:] = workspace.spare.ctypes.data
    if variant.negative and variant.windows == 1:  # a step's first output is its target
        workspace.signs[workspace.starts[:-1]] = 1
    if variant.softmax:
        for matrix in (shared.w_out, workspace.hot_out.rows):
            workspace.outputs[: len(matrix)] = (
                matrix.ctypes.data + np.arange(len(matrix), dtype=np.int64) * variant.row_bytes
            )
    if variant.cbow:
        workspace.inputs[: variant.windows] = [error.ctypes.data for error in workspace.errors]
    return workspace


class CpuEngine:
    def __init__(self, training: TrainingInput, weights: Tables, start: Progress, seed: int | None = None) -> None:
        """`seed` takes the place of the settings' own."""
        # With more threads than blocks, they would all train on the same few sentences at once.
        threads = min(training.settings.threads, training.schedule.blocks)
        self.variant = choose_variant(
            training.settings, start.schedule.windows, training.own_shares is not None, training.is_pooled
        )
        self.shared = make_shared_arrays(training, self.variant, weights, start, threads)
        if seed is not None:
            self.shared = self.shared._replace(seed=seed)
        self.shared.control[[NEXT_TICKET, LAST_TICKET]] = start.next_ticket
        self._weights, self._share_of_rate = weights, training.pace.share
        self.workspaces = [make_workspace(training, self.variant, self.shared) for _ in range(threads)]
        self._start = start
        self._waiting = list(start.unfinished)
        # Not `self.halt`: that cycle would keep the weights and the corpus until a full garbage collection.
        self._threads = WorkerPool(partial(self.shared.control.put, HALT, 1))

    def compile(self) -> None:
        train_blocks.compile_for(self.variant, self.shared, self.workspaces[0], True)

    def is_compiled(self) -> bool:
        return train_blocks.is_compiled_for(self.variant, self.shared, self.workspaces[0], True)

    def noise_words(self) -> NDArray[np.int64]:
        """Those that the whole run will draw. It is rehearsed, so the weights must still be zeros, which stay zeros."""
        drawn = np.zeros(len(self.shared.w_out), np.bool_)
        shared = self.shared._replace(drawn=drawn, control=_zeros(LAST_TICKET + 1, np.int64))
        shared.control[LAST_TICKET] = shared.tickets
        train_blocks(self.variant, shared, workspace := self.workspaces[0], True)
        workspace.loss_bins[:] = workspace.place[TOKENS] = 0
        return np.flatnonzero(drawn)

    def set_rates(self, first: float, last: float) -> None:
        """Of the whole run, from the next `start` on."""
        self.shared = self.shared._replace(first_rate=first * self._share_of_rate, last_rate=last * self._share_of_rate)

    def total_loss(self) -> float:
        """Summed over every prediction so far. A long run measures only some, which stand for the rest."""
        return float(self.progress().loss_bins[:, 0].sum()) * (self.shared.loss_mask + 1)

    def start(self, last_ticket: int) -> None:
        self.shared.control[[NEXT_TICKET, LAST_TICKET, HALT]] = self._next_ticket(), last_ticket, 0
        self._threads.start(self._work, self.workspaces)

    def _work(self, workspace: Workspace) -> None:
        while True:
            if workspace.place[TICKET] == NO_TICKET:
                try:
                    workspace.place[[TICKET, CURSOR]] = self._waiting.pop()
                except IndexError:
                    break
            train_blocks(self.variant, self.shared, workspace, False)
            if self.shared.control[HALT]:
                return
        train_blocks(self.variant, self.shared, workspace, True)

    def halt(self) -> None:
        self.shared.control[HALT] = 1

    def wait(self, seconds: float | None) -> bool:
        return self._threads.wait(seconds)

    def _next_ticket(self) -> int:
        """Each thread takes one past the last before it knows that the work is done."""
        return int(self.shared.control[[NEXT_TICKET, LAST_TICKET]].min())

    def progress(self) -> Progress:
        places = [workspace.place.tolist() for workspace in self.workspaces]
        return replace(
            self._start,
            loss_bins=sum((workspace.loss_bins for workspace in self.workspaces), self._start.loss_bins),
            next_ticket=self._next_ticket(),
            unfinished=self._waiting
            + [(place[TICKET], place[CURSOR]) for place in places if place[TICKET] != NO_TICKET],
            tokens_done=self._start.tokens_done + sum(place[TOKENS] for place in places),
        )

    def weights(self) -> Tables:
        return self._weights
