"""From encoded text to training examples: blocks, subsampling, windows, noise words and tree paths."""

from typing import Any

from numba import int64, uint64

from w2vtui.kernels.chance import CERTAIN, draw, shuffled
from w2vtui.kernels.compiler import helper
from w2vtui.kernels.layout import Floats, HotRows, Ints, Job, Workspace
from w2vtui.kernels.memory import address, either
from w2vtui.kernels.variant import Variant
from w2vtui.vocabulary import BLOCK, ID_MASK, SENTENCE_START

REDRAWS = 4


@helper
def row_address(variant: Variant, matrix: Floats, hot: HotRows, row: int) -> int:
    base = either(row < len(hot.rows), address(hot.rows, 0), address(matrix, 0))
    return base + row * variant.row_bytes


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
def read_block(variant: Variant, job: Job, own: Workspace, ticket: int, seed: int) -> tuple[int, int]:
    """Subsample a ticket's block and draw its windows. Returns how many centres are left, of how many tokens."""
    start, end = block_of(job.ids, job.blocks, job.seed, ticket)
    # Short loops of their own: the hashes vectorise, and the table's cache misses overlap.
    for at in range(uint64(end - start)):
        own.chances[at] = draw(seed, start + int64(at))
    for at in range(uint64(end - start)):
        own.words[at] = job.lookup[uint64(job.ids[uint64(start) + at] & ID_MASK)]
    count = sentence = 0
    for position in range(uint64(end - start)):  # without branches, which would often be mispredicted
        token, entry, chance = job.ids[uint64(start) + position], own.words[position], own.chances[position]
        radius = job.window if job.fixed_window else 1 + ((chance >> 31) * job.window >> 31)
        sentence = either(token >= SENTENCE_START, count, sentence)
        at = uint64(count)
        own.words[at], own.rows[at] = entry >> 32, sentence
        own.low[at], own.high[at] = max(sentence, count - radius), count + radius + 1
        count += chance & (CERTAIN - 1) < entry & 0xFFFFFFFF
    sentence_end = count
    for centre in range(count - 1, -1, -1):
        at = uint64(centre)
        own.high[at] = min(own.high[at], sentence_end)
        sentence_end = either(own.rows[at] == centre, centre, sentence_end)
        own.rows[at] = row_address(variant, job.w_in, own.hot_in, own.words[at])
    return count, end - start


@helper
def _noise_word(alias: Ints, chance: int) -> int:
    slot = (chance >> 31) * len(alias) >> 31
    entry = alias[uint64(slot)]
    return either(chance & (CERTAIN - 1) < entry & 0xFFFFFFFF, slot, entry >> 32)


@helper
def _steps_of(variant: Variant, own: Workspace, centre: int) -> int:
    neighbours = own.high[uint64(centre)] - own.low[uint64(centre)] - 1
    return neighbours if variant.per_pair else min(neighbours, 1)


@helper
def plan_noise(variant: Variant, job: Job, own: Workspace, first: int, last: int, seed: int) -> None:
    """List each step's target and noise words. Knowing them ahead lets their rows be prefetched."""
    steps = 0
    for centre in range(first, last):
        steps += _steps_of(variant, own, centre)
    # A draw is used again later in the stretch, when its rows are still in the cache but the window has moved on.
    pool = job.negative * -(-steps // job.noise_uses)
    for at in range(uint64(pool)):
        own.noise[at] = draw(seed, int64(at))
    for at in range(uint64(pool)):
        own.noise[at] = _noise_word(job.alias, own.noise[at])
    start = slot = 0
    for centre in range(first, last):
        target = own.words[uint64(centre)]
        for _ in range(_steps_of(variant, own, centre)):
            own.outputs[uint64(start)] = row_address(variant, job.w_out, own.hot_out, target)
            for k in range(job.negative):
                place, word = uint64(start + 1 + k), own.noise[uint64(slot + k)]
                tries = 0
                while word == target and tries < REDRAWS:
                    tries += 1
                    word = _noise_word(job.alias, draw(seed, -(start + k) * REDRAWS - tries))
                own.outputs[place] = row_address(variant, job.w_out, own.hot_out, word)
                own.signs[place] = 0 if word == target else -1
            start += variant.tiles * variant.tile
            slot = slot + job.negative if slot + job.negative < pool else 0


@helper
def plan_paths(variant: Variant, job: Job, own: Workspace, first: int, last: int) -> None:
    """List the tree nodes that each step visits."""
    step = at = 0
    for centre in range(first, last):
        if _steps_of(variant, own, centre):
            word = own.words[uint64(centre)]
            start, end = job.path_starts[word], job.path_starts[word + 1]
            for k in range(start, end):
                node = job.path_nodes[uint64(k)]
                own.outputs[uint64(at)] = row_address(variant, job.w_out, own.hot_out, node)
                own.signs[uint64(at)] = job.path_signs[uint64(k)]
                at += 1
            for k in range(variant.tile - 1):
                own.outputs[uint64(at + k)], own.signs[uint64(at + k)] = address(own.spare, 0), 0
            at += -at % variant.tile
            step += 1
            own.starts[step] = at
