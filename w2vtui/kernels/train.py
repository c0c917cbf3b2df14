"""The training loop of one thread.

Threads share the matrices without locks (Hogwild). Most rows are rarely touched, so an update is seldom lost, and
losing one does no harm. The few rows that every thread writes all the time are private, and merged now and then.
"""

import math

import numpy as np
from numba import uint64

from w2vtui.kernels import tile
from w2vtui.kernels.chance import draw
from w2vtui.kernels.compiler import Kernel, helper
from w2vtui.kernels.examples import plan_noise, plan_paths, read_block
from w2vtui.kernels.layout import CURSOR, HALT, NEXT_TICKET, NO_TICKET, TICKET, TOKENS, Floats, HotRows, Job, Workspace
from w2vtui.kernels.memory import address, read_shared, take_ticket
from w2vtui.kernels.variant import GROUP, Variant

_INPUTS_AHEAD = 3  # centres past the window's reach at which an input row is prefetched


@helper
def _sigmoid_loss(variant: Variant, own: Workspace, inputs: int, start: int, tiles: int) -> float:
    loss, stride = 0.0, inputs + -inputs % variant.together
    for output in range(tiles * variant.tile):
        sign = own.signs[start + output]
        for i in range(inputs if sign else 0):
            margin = sign * own.scores[(output // variant.tile * stride + i) * GROUP + output % variant.tile]
            loss += math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2
    return loss


@helper
def _softmax_gradients(variant: Variant, job: Job, own: Workspace, centre: int, tiles: int, rate: float) -> float:
    """g = rate * (times the word is a target - targets * its probability). One pass serves all the targets."""
    low, high = (centre, centre + 1) if variant.cbow else (own.low[centre], own.high[centre])
    targets = 1 if variant.cbow else high - low - 1
    for padding in range(len(job.w_out), tiles * GROUP):
        own.scores[padding] = -np.inf
    scores, gradients = address(own.scores, 0), address(own.gradients, 0)
    tile.softmax(variant, scores, tiles, -rate * targets, gradients, address(own.constants, 0))
    loss = targets * (own.constants[0] + math.log(own.constants[GROUP]))
    for position in range(low, high):
        if variant.cbow or position != centre:
            own.gradients[own.words[position]] += rate
            loss -= own.scores[own.words[position]]
    return loss


@helper
def _train_stretch(
    variant: Variant, job: Job, own: Workspace, first: int, last: int, rate: float, seed: int, bin: int
) -> None:
    if variant.negative:
        plan_noise(variant, job, own, first, last, seed)
    elif variant.hierarchical:
        plan_paths(variant, job, own, first, last)
    before, scores, gradients = address(own.before, 0), address(own.scores, 0), address(own.gradients, 0)
    step = 0
    for centre in range(first, last):
        at = uint64(centre)
        tile.prefetch_row(variant, own.rows[uint64(centre + min(job.window, 16) + _INPUTS_AHEAD)])
        neighbours = own.high[at] - own.low[at] - 1
        if neighbours == 0:
            continue
        # For the length of the step the last neighbour takes the centre's place, so that the context is one list.
        centre_row = own.rows[at]
        if variant.cbow or not variant.softmax:
            own.rows[at] = own.rows[uint64(own.high[at] - 1)]
        context = address(own.rows, own.low[at])
        inputs, count = context, 1 if variant.one_input else neighbours
        if variant.cbow:
            tile.average(variant, context, neighbours, 1 / neighbours, before, address(own.error, 0))
            inputs = address(own.error_list, 0)
        elif variant.softmax:
            inputs = address(own.rows, centre)
        for pair in range(neighbours if variant.per_pair else 1):
            start = own.starts[uint64(step)]
            tiles = (own.starts[uint64(step + 1)] - start) // variant.tile
            outputs = address(own.outputs, start)
            tile.score(variant, inputs + 8 * pair, count, outputs, tiles, before, scores)
            if variant.softmax:
                own.ledger[bin, 0] += _softmax_gradients(variant, job, own, centre, tiles, rate)
                own.ledger[bin, 1] += 1 if variant.cbow else neighbours
            else:
                tile.sigmoid_gradients(variant, scores, count, address(own.signs, start), tiles, rate, gradients)
                if (centre + seed) & job.loss_mask == 0:
                    own.ledger[bin, 0] += _sigmoid_loss(variant, own, count, start, tiles)
                    own.ledger[bin, 1] += count
                step += 1
            tile.update(variant, inputs + 8 * pair, count, outputs, tiles, before, gradients)
        if variant.cbow:
            tile.spread(variant, address(own.error, 0), 1 / neighbours if job.exact_cbow else 1.0, context, neighbours)
        own.rows[at] = centre_row


@helper
def _merge(variant: Variant, matrix: Floats, hot: HotRows, threads: int, rate: float) -> None:
    """Give the shared rows what this thread has learned, and take what the others have.

    A row that settles between merges has had the same correction from every thread, and their sum would overshoot.
    So the share given falls from 1, for a row that barely moves, to 1 / threads.
    """
    width = variant.row_bytes // 4
    for row in range(len(hot.rows)):
        settled = rate * hot.stiffness[row]
        share = (1 + settled) / (1 + threads * settled)
        at = row * width
        tile.merge_row(variant, address(matrix, at), address(hot.rows, at), address(hot.merged, at), share)


@Kernel
def train_blocks(variant: Variant, job: Job, own: Workspace, take_more: bool) -> None:
    """Finish the ticket in `own.place`, then perhaps take more, until none is left or HALT is set.

    Python is not needed meanwhile, so a busy interface that holds the GIL cannot slow training.
    """
    count = tokens = seed = unmerged = 0
    loaded, rate = NO_TICKET, job.first_rate
    while True:
        halted = read_shared(job.control, HALT)
        if own.place[TICKET] == NO_TICKET and take_more and not halted:
            own.place[TICKET], own.place[CURSOR] = take_ticket(job.control, NEXT_TICKET), 0
        if own.place[TICKET] >= job.tickets:
            own.place[TICKET] = NO_TICKET
        ticket, first = own.place[TICKET], own.place[CURSOR]
        leaving = halted or ticket == NO_TICKET
        if leaving or loaded == NO_TICKET or unmerged >= job.merge_every:
            for matrix, hot in ((job.w_in, own.hot_in), (job.w_out, own.hot_out)):
                _merge(variant, matrix, hot, job.threads, rate)
            unmerged = 0
        if leaving:
            return
        if ticket != loaded:
            loaded, seed = ticket, draw(job.seed, ticket)
            count, tokens = read_block(variant, job, own, ticket, seed)
        last = min(first + job.stretch, count)
        rate = job.first_rate + (job.last_rate - job.first_rate) * (ticket + first / max(count, 1)) / job.tickets
        bin = ticket * job.bins_per_epoch // job.blocks
        _train_stretch(variant, job, own, first, last, rate, draw(seed, -1 - first), bin)
        unmerged += last - first
        own.place[TOKENS] += tokens * last // count - tokens * first // count if count else tokens
        own.place[CURSOR] = last
        if last == count:
            own.place[TICKET] = NO_TICKET
