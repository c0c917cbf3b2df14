"""Sizes the kernel's tiles, buffers and private rows for a run."""

import math

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.compiler import vector_unit
from w2vtui.kernels.layout import NO_TICKET, Composed, HotRows, SharedArrays, Workspace
from w2vtui.kernels.tile import PREFETCH_ROWS
from w2vtui.kernels.variant import GROUP, Variant
from w2vtui.model import positions
from w2vtui.model.progress import Progress
from w2vtui.model.subwords import OWN_SHARE
from w2vtui.model.tables import Tables
from w2vtui.model.vocabulary import BLOCK, noise_probabilities
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import aligned_zeros

_PATH_TILE = 4  # paths vary in length, so a narrow tile wastes least on padding
_LONGEST_BLOCK = 2 * BLOCK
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


def choose_variant(training: TrainingInput, windows: int) -> Variant:
    settings = training.settings
    lanes, registers = vector_unit()
    cbow, tiles = settings.architecture == "cbow", 0
    if settings.objective == "negative":
        tiles = -(-(settings.negative + windows) // (GROUP if registers > 16 else 6))
        tile = -(-(settings.negative + windows) // tiles)
    else:
        tile = GROUP if settings.objective == "softmax" else _PATH_TILE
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
        subwords=settings.subwords or training.own_shares is not None,
    )


def _most_neighbours(training: TrainingInput) -> int:
    return min(2 * training.settings.window, _LONGEST_BLOCK)


def _most_outputs(training: TrainingInput, variant: Variant) -> int:
    """In one step, with padding."""
    if variant.negative:
        return variant.tiles * variant.tile
    rows = len(training.vocabulary) if variant.softmax else int(np.diff(training.tree.starts).max())
    return -(-rows // variant.tile) * variant.tile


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
    ids.flags.writeable = False  # one type for Numba, whether or not the ids are mapped from a file
    return SharedArrays(
        ids=ids,
        lookup=training.lookup_table(),
        w_in=weights["in"],
        w_out=weights["out"],
        positions=weights.get("positions", no_table),
        ngrams=weights.get("subwords", no_table),
        ngram_starts=ngram_starts,
        ngram_rows=members.rows if members else np.zeros(0, np.int32),
        own_shares=usual_shares if training.own_shares is None else training.own_shares,
        alias=training.alias_table() if variant.negative else np.zeros(0, np.int64),
        path_starts=training.tree.starts if variant.hierarchical else np.zeros(0, np.int64),
        path_nodes=training.tree.nodes if variant.hierarchical else np.zeros(0, np.int32),
        path_signs=training.tree.signs if variant.hierarchical else np.zeros(0, np.float32),
        control=np.zeros(16, np.int64),
        seed=settings.seed,
        blocks=schedule.blocks,
        tickets=schedule.tickets,
        bins_per_epoch=start.bins_per_epoch,
        window=settings.window,
        fixed_window=settings.fixed_window,
        negative=settings.negative,
        noise_uses=_NOISE_USES if settings.share_negatives else 1,
        exact_cbow=settings.cbow_update == "exact",
        first_rate=float(settings.lr),
        last_rate=float(settings.min_lr),
        position_rate=positions.RATE,
        batch_centres=batch_centres,
        loss_mask=min(2 ** (schedule.tokens * schedule.epochs // _MEASURED_CENTRES // 2).bit_length(), 256) - 1,
        threads=threads,
        merge_every=max(batch_centres, one_round // threads),
    )


def _hot_rows(shared: SharedArrays, touches: NDArray[np.float64], predictions: NDArray[np.float64]) -> HotRows:
    """Both arrays give, for each row, what one centre brings it on average."""
    width = shared.w_in.shape[1]
    is_hot = np.append(touches * shared.merge_every >= _HOT_TOUCHES, False)
    count = min(int(is_hot.argmin()), _HOT_BYTES // (4 * width)) if shared.threads > 1 else 0
    merge_damping = (predictions[:count] * shared.merge_every * _CURVATURE).astype(np.float32)
    return HotRows(aligned_zeros(count, width), aligned_zeros(count, width), merge_damping)


def _private_positions(shared: SharedArrays) -> HotRows:
    rows, merged = (aligned_zeros(*shared.positions.shape) for _ in range(2))
    return HotRows(rows, merged, np.zeros(len(rows), np.float32))


def _composed(shared: SharedArrays) -> Composed:
    sizes = np.sort(np.diff(shared.ngram_starts))[::-1]
    slots = min(shared.batch_centres + 2 * shared.window, len(sizes))
    # Prefetching reads as far past a word's n-grams as it has n-grams.
    most_ngrams = int(sizes[:slots].sum() + sizes[:1].sum())
    return Composed(
        size=np.zeros(1, np.int64),
        slots=np.zeros(len(sizes), np.int32),
        words=np.zeros(slots, np.int64),
        rows=aligned_zeros(slots, shared.w_in.shape[1]),
        entered=aligned_zeros(slots, shared.w_in.shape[1]),
        starts=np.zeros(slots + 1, np.int64),
        ngrams=np.zeros(most_ngrams, np.int64),
    )


def make_workspace(training: TrainingInput, variant: Variant, shared: SharedArrays) -> Workspace:
    shares, neighbours = training.centre_shares, training.mean_neighbours
    if variant.negative:
        visits = shares + shared.negative * noise_probabilities(training.counts, training.settings.ns_exponent)
    else:
        visits = training.tree.node_totals(shares) if variant.hierarchical else shares
    touches = np.ones(len(shares)) if variant.softmax else visits * (neighbours if variant.per_pair else 1)
    hot_out = _hot_rows(shared, touches, visits * (1 if variant.cbow else neighbours))

    width, outputs = shared.w_in.shape[1], _most_outputs(training, variant)
    steps = 1 if variant.softmax else shared.batch_centres * (_most_neighbours(training) if variant.per_pair else 1)
    inputs = 1 if variant.one_input else (0 if variant.cbow else _most_neighbours(training)) + variant.windows + 1
    errors, (spare,) = aligned_zeros(variant.windows, width), aligned_zeros(1, width)
    # Entries past the end are read for prefetching, and signs are read a whole group at a time.
    addresses = np.full(steps * outputs + PREFETCH_ROWS + 2 * GROUP, spare.ctypes.data, np.int64)
    signs = np.zeros(len(addresses) if variant.windows == 1 else steps * variant.step_signs, np.float32)
    if variant.negative and variant.windows == 1:
        signs[: steps * outputs : outputs] = 1
    if variant.softmax:
        for matrix in (shared.w_out, hot_out.rows):
            addresses[: len(matrix)] = matrix.ctypes.data + np.arange(len(matrix)) * variant.row_bytes
    words, rows, low, high, chances = np.zeros((5, _LONGEST_BLOCK + 64), np.int64)
    scores, gradients = (aligned_zeros(1, outputs // variant.tile * inputs * GROUP)[0] for _ in range(2))
    return Workspace(
        place=np.array([NO_TICKET] + [0] * 15, np.int64),
        loss_bins=np.zeros((shared.bins_per_epoch * training.settings.epochs, 2)),
        hot_in=_hot_rows(shared, shares, shares * neighbours),
        hot_out=hot_out,
        positions=_private_positions(shared),
        composed=_composed(shared),
        words=words,
        rows=rows,
        low=low,
        high=high,
        chances=chances,
        starts=np.arange(steps + 1, dtype=np.int64) * outputs,
        outputs=addresses,
        signs=signs,
        noise=np.zeros(steps * shared.negative if variant.negative else 0, np.int64),
        before=aligned_zeros(inputs, width),
        errors=errors,
        error_rows=np.array([error.ctypes.data for error in errors], np.int64),
        spare=spare,
        scores=scores,
        gradients=gradients,
        constants=np.zeros(2 * GROUP, np.float32),
    )
