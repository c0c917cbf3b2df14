"""Trains one batch of a block's centres, a step at a time."""

import math

import numpy as np
from numba import uint64

from w2vtui.kernels import context, paths, tile
from w2vtui.kernels.compiler import helper, only_for
from w2vtui.kernels.examples import centres_of_step, plan_noise, plan_paths, plan_shared_noise, score_place
from w2vtui.kernels.layout import INPUTS_AHEAD, SharedArrays, Workspace
from w2vtui.kernels.memory import address
from w2vtui.kernels.variant import GROUP, Variant
from w2vtui.model.positions import LEARNING_EVERY

_PAST_WINDOW = 3  # centres past the window's reach at which an input row is prefetched


@helper
def _softplus(margin: float) -> float:
    """-log sigmoid(margin)."""
    return math.log1p(math.exp(-abs(margin))) + (abs(margin) - margin) / 2


@helper
def _prefetch_input(variant: Variant, shared: SharedArrays, workspace: Workspace, centre: int) -> None:
    ahead = min(shared.window, 16) + _PAST_WINDOW + (0 if variant.cbow else 2 * (variant.windows - 1))
    tile.prefetch_row(variant, workspace.rows[uint64(centre + min(ahead, INPUTS_AHEAD))])


@only_for(lambda variant: variant.cbow)
def _gather(variant: Variant, shared: SharedArrays, workspace: Workspace, centre: int, slot: int) -> None:
    low, width = workspace.low[uint64(centre)], variant.row_bytes // 4
    count = workspace.high[uint64(centre)] - low - 1
    weights = address(workspace.positions.merged, (shared.window + low - centre) * width)
    mean = address(workspace.before, slot * width)
    sizes, share = address(workspace.composed.sizes, low), 1 / max(count, 1)
    if variant.pooled:
        rows = 0.0
        for place in range(low, low + count + 1):
            rows += workspace.composed.pooled_rows[uint64(place)]
        share = 1 / max(rows - workspace.composed.pooled_rows[uint64(centre)], 1.0)
    context.gather(variant, address(workspace.rows, low), count, centre - low, weights, sizes, share, mean)


@only_for(lambda variant: variant.cbow)
def _spread(variant: Variant, shared: SharedArrays, workspace: Workspace, centres: range) -> None:
    """Position weights go first, while the rows stand as they did. Their changes count from the next batch on."""
    width = variant.row_bytes // 4
    for is_for_rows in range(variant.placed == 0, 2):
        for slot, centre in enumerate(centres):
            low, error = workspace.low[uint64(centre)], address(workspace.errors, slot * width)
            rows, count = address(workspace.rows, low), workspace.high[uint64(centre)] - low - 1
            share, place = 1 / max(count, 1) if shared.exact_cbow else 1.0, (shared.window + low - centre) * width
            if is_for_rows:
                weights = address(workspace.positions.merged, place)
                context.spread(variant, rows, count, centre - low, weights, share, error)
            elif centre % LEARNING_EVERY == 0:
                weights = address(workspace.positions.rows, place)
                context.learn_positions(
                    variant, rows, count, centre - low, weights, share * shared.position_rate, error
                )


@only_for(lambda variant: variant.softmax)
def _softmax_gradients(
    variant: Variant, shared: SharedArrays, workspace: Workspace, centre: int, tiles: int, rate: float, bin: int
) -> None:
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
    workspace.loss_bins[bin, 0] += loss
    workspace.loss_bins[bin, 1] += targets


@only_for(lambda variant: not variant.cbow)
def _list_inputs(variant: Variant, workspace: Workspace, centre: int) -> None:
    """Under softmax the input is the centre. Otherwise they are its neighbours, the last in the centre's place."""
    if variant.softmax:
        workspace.inputs[0] = workspace.rows[uint64(centre)]
    else:
        low = workspace.low[uint64(centre)]
        last = workspace.high[uint64(centre)] - 1
        for place in range(low, last):
            workspace.inputs[uint64(place - low)] = workspace.rows[uint64(place)]
        workspace.inputs[uint64(centre - low)] = workspace.rows[uint64(last)]
        workspace.inputs[uint64(last - low)] = address(workspace.spare, 0)


@only_for(lambda variant: not (variant.cbow or variant.one_input))
def _limit(variant: Variant, shared: SharedArrays, workspace: Workspace, count: int, tiles: int) -> None:
    if shared.longest_move:
        before, gradients = address(workspace.before, 0), address(workspace.gradients, 0)
        tile.limit_gradients(variant, before, count, tiles, shared.longest_move, gradients)


@only_for(lambda variant: not variant.hierarchical)
def _update_tiles(variant: Variant, inputs: int, count: int, outputs: int, tiles: int, before: int, g: int) -> None:
    tile.update(variant, inputs, count, outputs, tiles, before, g)


@only_for(lambda variant: variant.hierarchical)
def _update_path(variant: Variant, inputs: int, count: int, outputs: int, length: int, before: int, g: int) -> None:
    paths.update(variant, inputs, count, outputs, length, before, g)


@only_for(lambda variant: variant.windows == 1)
def train_windows(
    variant: Variant,
    shared: SharedArrays,
    workspace: Workspace,
    first: int,
    last: int,
    rate: float,
    seed: int,
    bin: int,
) -> None:
    """A step is one window, or one of its pairs."""
    plan_noise(variant, shared, workspace, first, last, seed)
    plan_paths(variant, shared, workspace, first, last)
    before, scores = address(workspace.before, 0), address(workspace.scores, 0)
    gradients, step = address(workspace.gradients, 0), 0
    for centre in range(first, last):
        at = uint64(centre)
        _prefetch_input(variant, shared, workspace, centre)
        neighbours = workspace.high[at] - workspace.low[at] - 1
        if neighbours == 0:
            continue
        count = 1 if variant.one_input else neighbours
        _gather(variant, shared, workspace, centre, 0)
        _list_inputs(variant, workspace, centre)
        for pair in range(neighbours if variant.per_pair else 1):
            inputs = address(workspace.inputs, pair)
            start = workspace.starts[uint64(step)]
            length = workspace.starts[uint64(step + 1)] - start
            tiles = (length + variant.tile - 1) // variant.tile
            outputs, signs = address(workspace.outputs, start), address(workspace.signs, step * shared.most_outputs)
            tile.score(variant, inputs, count, outputs, tiles, before, scores)
            _softmax_gradients(variant, shared, workspace, centre, tiles, rate, bin)
            if not variant.softmax:
                tile.sigmoid_gradients(variant, scores, count, signs, tiles, rate, gradients)
                _limit(variant, shared, workspace, count, tiles)
                if (centre + seed) & shared.loss_mask == 0:
                    tile.sigmoid_loss(variant, scores, count, signs, tiles, address(workspace.constants, 0))
                    workspace.loss_bins[bin, 0] += workspace.constants[0]
                    workspace.loss_bins[bin, 1] += count
                step += 1
            _update_tiles(variant, inputs, count, outputs, tiles, before, gradients)
            _update_path(variant, inputs, count, outputs, length, before, gradients)
        _spread(variant, shared, workspace, range(centre, centre + 1))


@helper
def _add_shared_loss(
    variant: Variant, workspace: Workspace, centres: range, lowest: int, count: int, signs: int, bin: int
) -> None:
    for slot, centre in enumerate(centres):
        low, high = (slot, slot + 1) if variant.cbow else (workspace.low[centre], workspace.high[centre])
        for place in range(low, high if workspace.high[centre] - workspace.low[centre] > 1 else low):
            if variant.cbow or place != centre:
                for output in range(variant.tiles * variant.tile):
                    sign = workspace.signs[signs + score_place(variant, variant.windows, slot, output)]
                    score = workspace.scores[score_place(variant, count, place - lowest, output)]
                    workspace.loss_bins[bin, 0] += _softplus(sign * score) if sign else 0.0
                workspace.loss_bins[bin, 1] += 1


@only_for(lambda variant: variant.windows > 1)
def train_window_groups(
    variant: Variant,
    shared: SharedArrays,
    workspace: Workspace,
    first: int,
    last: int,
    rate: float,
    seed: int,
    bin: int,
) -> None:
    """A step is a few windows that share their noise. Its outputs are their targets, then that noise.

    A word that is in several of skip-gram's windows meets the noise once, and counts as often as it would have.
    """
    plan_shared_noise(variant, shared, workspace, first, last, seed)
    before, scores = address(workspace.before, 0), address(workspace.scores, 0)
    gradients, tiles = address(workspace.gradients, 0), variant.tiles
    for step in range(-((first - last) // variant.windows)):
        centres = centres_of_step(variant, first, last, step)
        start = centres.start
        lowest = highest = 0 if variant.cbow else start
        for slot, centre in enumerate(centres):
            _prefetch_input(variant, shared, workspace, centre)
            _gather(variant, shared, workspace, centre, slot)
            if not variant.cbow:
                lowest, highest = (
                    min(lowest, workspace.low[uint64(centre)]),
                    max(highest, workspace.high[uint64(centre)]),
                )
        count = variant.windows if variant.cbow else highest - lowest
        inputs = address(workspace.inputs, 0) if variant.cbow else address(workspace.rows, lowest)
        outputs, signs = address(workspace.outputs, step * tiles * variant.tile), step * variant.step_signs
        tile.score(variant, inputs, count, outputs, tiles, before, scores)
        lows, highs = address(workspace.low, start), address(workspace.high, start)
        tile.shared_gradients(
            variant, scores, count, address(workspace.signs, signs), lowest, start, lows, highs, rate, gradients
        )
        if (step + seed) & shared.loss_mask == 0:
            _add_shared_loss(variant, workspace, centres, lowest, count, signs, bin)
        tile.update(variant, inputs, count, outputs, tiles, before, gradients)
        _spread(variant, shared, workspace, centres)
