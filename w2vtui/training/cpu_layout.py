"""Sizes the kernel's tiles, buffers and private rows for a problem."""

import math

import numpy as np
from numpy.typing import NDArray

from w2vtui.kernels.compiler import vector_unit
from w2vtui.kernels.layout import NO_TICKET, HotRows, Job, Workspace
from w2vtui.kernels.tile import PREFETCH_ROWS
from w2vtui.kernels.variant import GROUP, Variant
from w2vtui.training.problem import Floats, Problem, aligned_zeros
from w2vtui.vocabulary import BLOCK, noise_chances

_PATH_TILE = 4  # paths vary in length, so a narrow tile wastes least on padding
_LONGEST_BLOCK = 2 * BLOCK
_STRETCH = 256  # centres, unless they are so costly that a pause would wait for them
_STRETCH_MULTIPLIES = 2**24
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


def choose_variant(problem: Problem) -> Variant:
    settings = problem.settings
    lanes, registers = vector_unit()
    cbow, tiles = settings.architecture == "cbow", 0
    if settings.objective == "negative":
        tiles = -(-(settings.negative + 1) // (GROUP if registers > 16 else 6))
        tile = -(-(settings.negative + 1) // tiles)
    else:
        tile = GROUP if settings.objective == "softmax" else _PATH_TILE
    return Variant(
        cbow=cbow,
        hierarchical=settings.objective == "hierarchical",
        softmax=settings.objective == "softmax",
        per_pair=settings.objective == "negative" and not cbow and not settings.share_negatives,
        slices=-(-settings.dim // lanes),
        lanes=lanes,
        registers=registers,
        tile=tile,
        tiles=tiles,
    )


def _most_neighbours(problem: Problem) -> int:
    return min(2 * problem.settings.window, _LONGEST_BLOCK)


def _most_outputs(problem: Problem, variant: Variant) -> int:
    """In one step, with padding."""
    if variant.negative:
        return variant.tiles * variant.tile
    rows = len(problem.vocabulary) if variant.softmax else int(np.diff(problem.tree.starts).max())
    return -(-rows // variant.tile) * variant.tile


def make_job(problem: Problem, variant: Variant, w_in: Floats, w_out: Floats, threads: int) -> Job:
    settings, schedule = problem.settings, problem.schedule
    inputs = 1 if variant.cbow or variant.softmax else math.ceil(problem.mean_neighbours)
    multiplies = (inputs * _most_outputs(problem, variant) + math.ceil(problem.mean_neighbours)) * settings.dim
    stretch = max(1, min(_STRETCH, _STRETCH_MULTIPLIES // multiplies))
    one_round = min(_ROUND_SOFTMAX if variant.softmax else _ROUND, schedule.tokens * schedule.epochs // _FEWEST_ROUNDS)
    ids = problem.corpus.ids.view()
    ids.flags.writeable = False  # one type for Numba, whether or not the ids are mapped from a file
    return Job(
        ids=ids,
        lookup=problem.lookup_table(),
        w_in=w_in,
        w_out=w_out,
        alias=problem.alias_table() if variant.negative else np.zeros(0, np.int64),
        path_starts=problem.tree.starts if variant.hierarchical else np.zeros(0, np.int64),
        path_nodes=problem.tree.nodes if variant.hierarchical else np.zeros(0, np.int32),
        path_signs=problem.tree.signs if variant.hierarchical else np.zeros(0, np.float32),
        control=np.zeros(16, np.int64),
        seed=settings.seed,
        blocks=schedule.blocks,
        tickets=schedule.tickets,
        bins_per_epoch=schedule.bins_per_epoch,
        window=settings.window,
        fixed_window=settings.fixed_window,
        negative=settings.negative,
        noise_uses=_NOISE_USES if settings.share_negatives else 1,
        exact_cbow=settings.cbow_update == "exact",
        first_rate=float(settings.lr),
        last_rate=float(settings.min_lr),
        stretch=stretch,
        loss_mask=min(2 ** (schedule.tokens * schedule.epochs // _MEASURED_CENTRES // 2).bit_length(), 256) - 1,
        threads=threads,
        merge_every=max(stretch, one_round // threads),
    )


def _hot_rows(job: Job, touches: NDArray[np.float64], predictions: NDArray[np.float64]) -> HotRows:
    """Both arrays give, for each row, what one centre brings it on average."""
    width = job.w_in.shape[1]
    is_hot = np.append(touches * job.merge_every >= _HOT_TOUCHES, False)
    count = min(int(is_hot.argmin()), _HOT_BYTES // (4 * width)) if job.threads > 1 else 0
    stiffness = (predictions[:count] * job.merge_every * _CURVATURE).astype(np.float32)
    return HotRows(aligned_zeros(count, width), aligned_zeros(count, width), stiffness)


def make_workspace(problem: Problem, variant: Variant, job: Job) -> Workspace:
    shares, neighbours = problem.centre_shares, problem.mean_neighbours
    if variant.negative:
        visits = shares + job.negative * noise_chances(problem.counts, problem.settings.ns_exponent)
    else:
        visits = problem.tree.node_totals(shares) if variant.hierarchical else shares
    touches = np.ones(len(shares)) if variant.softmax else visits * (neighbours if variant.per_pair else 1)
    hot_out = _hot_rows(job, touches, visits * (1 if variant.cbow else neighbours))

    width, outputs = job.w_in.shape[1], _most_outputs(problem, variant)
    steps = 1 if variant.softmax else job.stretch * (_most_neighbours(problem) if variant.per_pair else 1)
    inputs = 1 if variant.one_input else _most_neighbours(problem)
    error, spare = aligned_zeros(2, width)
    # Entries past the end are read for prefetching, and signs are read a whole group at a time.
    addresses = np.full(steps * outputs + PREFETCH_ROWS + 2 * GROUP, spare.ctypes.data, np.int64)
    signs = np.zeros(len(addresses), np.float32)
    if variant.negative:
        signs[: steps * outputs : outputs] = 1
    if variant.softmax:
        for matrix in (job.w_out, hot_out.rows):
            addresses[: len(matrix)] = matrix.ctypes.data + np.arange(len(matrix)) * variant.row_bytes
    words, rows, low, high, chances = np.zeros((5, _LONGEST_BLOCK + 40), np.int64)
    scores, gradients = (aligned_zeros(1, outputs // variant.tile * inputs * GROUP)[0] for _ in range(2))
    return Workspace(
        place=np.array([NO_TICKET] + [0] * 15, np.int64),
        ledger=problem.schedule.empty_ledger(),
        hot_in=_hot_rows(job, shares, shares * neighbours),
        hot_out=hot_out,
        words=words,
        rows=rows,
        low=low,
        high=high,
        chances=chances,
        starts=np.arange(steps + 1, dtype=np.int64) * outputs,
        outputs=addresses,
        signs=signs,
        noise=np.zeros(steps * job.negative if variant.negative else 0, np.int64),
        before=aligned_zeros(inputs, width),
        error=error,
        error_list=np.array([error.ctypes.data], np.int64),
        spare=spare,
        scores=scores,
        gradients=gradients,
        constants=np.zeros(2 * GROUP, np.float32),
    )
