"""The training loop of one thread.

Threads share the matrices without locks (Hogwild). Most rows are rarely touched, so an update is seldom lost, and
losing one does no harm. The few rows that every thread writes all the time are private, and merged now and then.
"""

import math

import numpy as np
from numba import uint64

from w2vtui.kernels import tile
from w2vtui.kernels.compiler import Kernel, helper
from w2vtui.kernels.examples import plan_noise, plan_paths, read_block
from w2vtui.kernels.layout import (
    CURSOR,
    HALT,
    NEXT_TICKET,
    NO_TICKET,
    TICKET,
    TOKENS,
    Floats,
    HotRows,
    SharedArrays,
    Workspace,
)
from w2vtui.kernels.memory import address, read_shared, take_ticket
from w2vtui.kernels.rng import draw
from w2vtui.kernels.variant import GROUP, Variant

_INPUTS_AHEAD = 3  # centres past the window's reach at which an input row is prefetched


@helper
def _sigmoid_loss(variant: Variant, workspace: Workspace, inputs: int, start: int, tiles: int) -> float:
    loss, stride = 0.0, inputs + -inputs % variant.together
    for output in range(tiles * variant.tile):
        sign = workspace.signs[start + output]
        for i in range(inputs if sign else 0):
            margin = sign * workspace.scores[(output // variant.tile * stride + i) * GROUP + output % variant.tile]
            loss += math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2
    return loss


@helper
def _softmax_gradients(
    variant: Variant, shared: SharedArrays, workspace: Workspace, centre: int, tiles: int, rate: float
) -> float:
    """g = rate * (times the word is a target - targets * its probability). One pass serves all the targets."""
    low, high = (centre, centre + 1) if variant.cbow else (workspace.low[centre], workspace.high[centre])
    targets = 1 if variant.cbow else high - low - 1
    for padding in range(len(shared.w_out), tiles * GROUP):
        workspace.scores[padding] = -np.inf
    scores, gradients = address(workspace.scores, 0), address(workspace.gradients, 0)
    tile.softmax(variant, scores, tiles, -rate * targets, gradients, address(workspace.constants, 0))
    loss = targets * (workspace.constants[0] + math.log(workspace.constants[GROUP]))
    for position in range(low, high):
        if variant.cbow or position != centre:
            workspace.gradients[workspace.words[position]] += rate
            loss -= workspace.scores[workspace.words[position]]
    return loss


@helper
def _train_batch(
    variant: Variant,
    shared: SharedArrays,
    workspace: Workspace,
    first: int,
    last: int,
    rate: float,
    seed: int,
    bin: int,
) -> None:
    if variant.negative:
        plan_noise(variant, shared, workspace, first, last, seed)
    elif variant.hierarchical:
        plan_paths(variant, shared, workspace, first, last)
    before, scores, gradients = (
        address(workspace.before, 0),
        address(workspace.scores, 0),
        address(workspace.gradients, 0),
    )
    step = 0
    for centre in range(first, last):
        at = uint64(centre)
        tile.prefetch_row(variant, workspace.rows[uint64(centre + min(shared.window, 16) + _INPUTS_AHEAD)])
        neighbours = workspace.high[at] - workspace.low[at] - 1
        if neighbours == 0:
            continue
        # For the length of the step the last neighbour takes the centre's place, so that the context is one list.
        centre_row = workspace.rows[at]
        if variant.cbow or not variant.softmax:
            workspace.rows[at] = workspace.rows[uint64(workspace.high[at] - 1)]
        context = address(workspace.rows, workspace.low[at])
        inputs, count = context, 1 if variant.one_input else neighbours
        if variant.cbow:
            tile.average(variant, context, neighbours, 1 / neighbours, before, address(workspace.error, 0))
            inputs = address(workspace.error_list, 0)
        elif variant.softmax:
            inputs = address(workspace.rows, centre)
        for pair in range(neighbours if variant.per_pair else 1):
            start = workspace.starts[uint64(step)]
            tiles = (workspace.starts[uint64(step + 1)] - start) // variant.tile
            outputs = address(workspace.outputs, start)
            tile.score(variant, inputs + 8 * pair, count, outputs, tiles, before, scores)
            if variant.softmax:
                workspace.loss_bins[bin, 0] += _softmax_gradients(variant, shared, workspace, centre, tiles, rate)
                workspace.loss_bins[bin, 1] += 1 if variant.cbow else neighbours
            else:
                tile.sigmoid_gradients(variant, scores, count, address(workspace.signs, start), tiles, rate, gradients)
                if (centre + seed) & shared.loss_mask == 0:
                    workspace.loss_bins[bin, 0] += _sigmoid_loss(variant, workspace, count, start, tiles)
                    workspace.loss_bins[bin, 1] += count
                step += 1
            tile.update(variant, inputs + 8 * pair, count, outputs, tiles, before, gradients)
        if variant.cbow:
            tile.spread(
                variant, address(workspace.error, 0), 1 / neighbours if shared.exact_cbow else 1.0, context, neighbours
            )
        workspace.rows[at] = centre_row


@helper
def _merge(variant: Variant, matrix: Floats, hot: HotRows, threads: int, rate: float) -> None:
    """Give the shared rows what this thread has learned, and take what the others have.

    A row that settles between merges has had the same correction from every thread, and their sum would overshoot.
    So the share given falls from 1, for a row that barely moves, to 1 / threads.
    """
    width = variant.row_bytes // 4
    for row in range(len(hot.rows)):
        settled = rate * hot.merge_damping[row]
        share = (1 + settled) / (1 + threads * settled)
        at = row * width
        tile.merge_row(variant, address(matrix, at), address(hot.rows, at), address(hot.merged, at), share)


@Kernel
def train_blocks(variant: Variant, shared: SharedArrays, workspace: Workspace, take_more: bool) -> None:
    """Finish the ticket in `workspace.place`, then perhaps take more, until none is left or HALT is set.

    Python is not needed meanwhile, so a busy interface that holds the GIL cannot slow training.
    """
    count = tokens = seed = unmerged = 0
    loaded, rate = NO_TICKET, shared.first_rate
    while True:
        halted = read_shared(shared.control, HALT)
        if workspace.place[TICKET] == NO_TICKET and take_more and not halted:
            workspace.place[TICKET], workspace.place[CURSOR] = take_ticket(shared.control, NEXT_TICKET), 0
        if workspace.place[TICKET] >= shared.tickets:
            workspace.place[TICKET] = NO_TICKET
        ticket, first = workspace.place[TICKET], workspace.place[CURSOR]
        leaving = halted or ticket == NO_TICKET
        if leaving or loaded == NO_TICKET or unmerged >= shared.merge_every:
            for matrix, hot in ((shared.w_in, workspace.hot_in), (shared.w_out, workspace.hot_out)):
                _merge(variant, matrix, hot, shared.threads, rate)
            unmerged = 0
        if leaving:
            return
        if ticket != loaded:
            loaded, seed = ticket, draw(shared.seed, ticket)
            count, tokens = read_block(variant, shared, workspace, ticket, seed)
        last = min(first + shared.batch_centres, count)
        rate = (
            shared.first_rate
            + (shared.last_rate - shared.first_rate) * (ticket + first / max(count, 1)) / shared.tickets
        )
        bin = ticket * shared.bins_per_epoch // shared.blocks
        _train_batch(variant, shared, workspace, first, last, rate, draw(seed, -1 - first), bin)
        unmerged += last - first
        workspace.place[TOKENS] += tokens * last // count - tokens * first // count if count else tokens
        workspace.place[CURSOR] = last
        if last == count:
            workspace.place[TICKET] = NO_TICKET
