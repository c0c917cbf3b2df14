"""From encoded text to training examples: blocks, subsampling, windows, noise words and tree paths."""

from typing import Any

from numba import float32, int64, uint64

from w2vtui.kernels import paths, tile
from w2vtui.kernels.compiler import helper, only_for
from w2vtui.kernels.layout import Floats, HotRows, Ints, SharedArrays, Workspace
from w2vtui.kernels.memory import address, either, fetch_ahead
from w2vtui.kernels.rng import CERTAIN, draw, shuffled
from w2vtui.kernels.variant import GROUP, Variant
from w2vtui.model.vocabulary import BLOCK, ID_MASK, SENTENCE_START

REDRAWS = 4
_FAR_NODES = 3  # at the end of a path, whose pages may have to be looked up


@helper
def row_address(variant: Variant, matrix: Floats, hot: HotRows, row: int) -> int:
    base = either(row < len(hot.rows), address(hot.rows, 0), address(matrix, 0))
    return base + row * variant.row_bytes


@helper
def score_place(variant: Variant, inputs: int, i: int, output: int) -> int:
    """Where the score of input i, of so many, and an output lies."""
    return (output // variant.tile * (inputs + -inputs % variant.together) + i) * GROUP + output % variant.tile


@helper
def _block_edge(ids: Ints, block: int) -> int:
    """Blocks begin with a sentence, so only a sentence longer than a block is ever cut."""
    start = min(block * BLOCK, len(ids))
    for position in range(start, min(start + BLOCK, len(ids))):
        if ids[position] & SENTENCE_START:
            return position
    return start if start + BLOCK <= len(ids) else len(ids)


@helper
def block_of(ids: Any, blocks: int, seed: int, ticket: int) -> tuple[int, int]:
    """Where a ticket's tokens start and end. Each epoch takes the blocks in a new order."""
    block = shuffled(ticket % blocks, blocks, draw(seed, -1 - ticket // blocks))
    return _block_edge(ids, block), _block_edge(ids, block + 1)


@helper
def read_block(variant: Variant, shared: SharedArrays, workspace: Workspace, ticket: int, seed: int) -> tuple[int, int]:
    """Subsample a ticket's block and draw its windows. Returns how many centres are left, of how many tokens."""
    start, end = block_of(shared.ids, shared.blocks, shared.seed, ticket)
    # Short loops of their own: the hashes vectorise, and the table's cache misses overlap.
    for at in range(uint64(end - start)):
        workspace.chances[at] = draw(seed, start + int64(at))
    for at in range(uint64(end - start)):
        workspace.entries[at] = shared.lookup[uint64(shared.ids[uint64(start) + at] & ID_MASK)]
    count = sentence = 0
    for position in range(uint64(end - start)):  # without branches, which would often be mispredicted
        token = shared.ids[uint64(start) + position]
        entry = workspace.entries[position]
        chance = workspace.chances[position]
        radius = shared.window if shared.fixed_window else 1 + ((chance >> 31) * shared.window >> 31)
        sentence = either(token >= SENTENCE_START, count, sentence)
        at = uint64(count)
        workspace.words[at] = entry >> 32
        workspace.sentence_starts[at] = sentence
        workspace.low[at], workspace.high[at] = max(sentence, count - radius), count + radius + 1
        count += chance & (CERTAIN - 1) < entry & 0xFFFFFFFF
    sentence_end = count
    for centre in range(count - 1, -1, -1):
        at = uint64(centre)
        workspace.high[at] = min(workspace.high[at], sentence_end)
        sentence_end = either(workspace.sentence_starts[at] == centre, centre, sentence_end)
        workspace.rows[at] = row_address(variant, shared.w_in, workspace.hot_in, workspace.words[at])
    return count, end - start


@helper
def _noise_word(alias: Ints, chance: int) -> int:
    slot = (chance >> 31) * len(alias) >> 31
    entry = alias[uint64(slot)]
    return either(chance & (CERTAIN - 1) < entry & 0xFFFFFFFF, slot, entry >> 32)


@helper
def _draw_noise(shared: SharedArrays, workspace: Workspace, steps: int, seed: int) -> int:
    # A draw is used again later in the batch, when its rows are still in the cache but the window has moved on.
    pool = shared.negative * -(-steps // shared.noise_uses)
    for at in range(uint64(pool)):
        workspace.noise[at] = draw(seed, int64(at))
    for at in range(uint64(pool)):
        workspace.noise[at] = _noise_word(shared.alias, workspace.noise[at])
    for at in range(uint64(pool if len(shared.drawn) else 0)):
        shared.drawn[uint64(workspace.noise[at])] = True
    return pool


@helper
def _steps_of(variant: Variant, workspace: Workspace, centre: int) -> int:
    neighbours = workspace.high[uint64(centre)] - workspace.low[uint64(centre)] - 1
    return neighbours if variant.per_pair else min(neighbours, 1)


@only_for(lambda variant: variant.negative)
def plan_noise(variant: Variant, shared: SharedArrays, workspace: Workspace, first: int, last: int, seed: int) -> None:
    """List each step's target and noise words. Knowing them ahead lets their rows be prefetched."""
    steps = 0
    for centre in range(first, last):
        steps += _steps_of(variant, workspace, centre)
    pool = _draw_noise(shared, workspace, steps, seed)
    start = slot = 0
    for centre in range(first, last):
        target = workspace.words[uint64(centre)]
        for _ in range(_steps_of(variant, workspace, centre)):
            workspace.outputs[uint64(start)] = row_address(variant, shared.w_out, workspace.hot_out, target)
            for k in range(shared.negative):
                place, word = uint64(start + 1 + k), workspace.noise[uint64(slot + k)]
                tries = 0
                while word == target and tries < REDRAWS:
                    tries += 1
                    word = _noise_word(shared.alias, draw(seed, -(start + k) * REDRAWS - tries))
                    if len(shared.drawn):
                        shared.drawn[uint64(word)] = True
                workspace.outputs[place] = row_address(variant, shared.w_out, workspace.hot_out, word)
                workspace.signs[place] = 0 if word == target else -1
            start += variant.tiles * variant.tile
            slot = slot + shared.negative if slot + shared.negative < pool else 0


@helper
def centres_of_step(variant: Variant, first: int, last: int, step: int) -> range:
    """Skip-gram takes neighbouring windows, whose words overlap. CBOW takes them far apart in the batch, since it
    learns less when like means meet the same noise.
    """
    steps = -((first - last) // variant.windows)
    start = first + (step if variant.cbow else step * variant.windows)
    return range(start, last if variant.cbow else min(start + variant.windows, last), steps if variant.cbow else 1)


@helper
def plan_shared_noise(
    variant: Variant, shared: SharedArrays, workspace: Workspace, first: int, last: int, seed: int
) -> None:
    """As `plan_noise`, for steps of several windows. A window leaves out a noise word that is its own target."""
    windows, steps = variant.windows, -((first - last) // variant.windows)
    pool, slot = _draw_noise(shared, workspace, steps, seed), 0
    for place in range(first, last):
        tile.touch_row(variant, workspace.rows[uint64(place)])
        tile.touch_row(variant, row_address(variant, shared.w_out, workspace.hot_out, workspace.words[uint64(place)]))
    for drawn in range(pool):
        tile.touch_row(variant, row_address(variant, shared.w_out, workspace.hot_out, workspace.noise[uint64(drawn)]))
    for step in range(steps):
        start, signs = step * variant.tiles * variant.tile, step * variant.step_signs
        for k in range(variant.noise):
            word, at = workspace.noise[uint64(slot + k)], uint64(start + variant.first_noise + k)
            workspace.outputs[at] = row_address(variant, shared.w_out, workspace.hot_out, word)
        centres = centres_of_step(variant, first, last, step)
        for j in range(windows):
            place = centres.start + j * centres.step
            centre = uint64(min(place, last - 1))
            target = workspace.words[centre]
            counts = float32((place < last) & (workspace.high[centre] - workspace.low[centre] > 1))
            workspace.outputs[uint64(start + j)] = row_address(variant, shared.w_out, workspace.hot_out, target)
            workspace.signs[uint64(signs + score_place(variant, windows, j, j))] = counts
            for k in range(variant.noise):
                is_other = float32(workspace.noise[uint64(slot + k)] != target)
                at = uint64(signs + score_place(variant, windows, j, variant.first_noise + k))
                workspace.signs[at] = -counts * is_other
        slot = slot + variant.noise if slot + variant.noise < pool else 0


@only_for(lambda variant: variant.hierarchical)
def plan_paths(variant: Variant, shared: SharedArrays, workspace: Workspace, first: int, last: int) -> None:
    """List the tree nodes that each step visits."""
    room = shared.most_outputs
    for centre in range(first, last):  # a rare word's path is far out in memory
        start = shared.path_starts[uint64(workspace.words[uint64(centre)])]
        for part in (start, start + room // 2, start + room - 1):
            fetch_ahead(shared.path_turns, part)
    hot, hot_rows, matrix = address(workspace.hot_out.rows, 0), len(workspace.hot_out.rows), address(shared.w_out, 0)
    step = at = 0
    for centre in range(first, last):
        if _steps_of(variant, workspace, centre):
            word = workspace.words[uint64(centre)]
            start, end = shared.path_starts[uint64(word)], shared.path_starts[uint64(word + 1)]
            turns, signs = address(shared.path_turns, start), address(workspace.signs, step * room)
            rows = address(workspace.outputs, at)
            paths.list_path(variant, turns, end - start, room, hot, hot_rows, matrix, rows, signs)
            step, at = step + 1, at + end - start
            workspace.starts[uint64(step)] = at
    for path in range(step):
        tile.touch_row(variant, workspace.rows[uint64(first + path)])
        for k in range(_FAR_NODES):
            tile.touch_row(variant, workspace.outputs[uint64(max(workspace.starts[uint64(path + 1)] - 1 - k, 0))])
