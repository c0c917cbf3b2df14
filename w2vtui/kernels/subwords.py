"""Subwords: a word's input vector is its own row plus the mean of its n-grams' rows.

Each distinct word of a batch is composed once, trained as a plain row, and its change written back once. So the steps
know nothing of n-grams, and pay nothing for them.
"""

from collections.abc import Iterator

from numba import uint64

from w2vtui.kernels import tile
from w2vtui.kernels.compiler import only_for
from w2vtui.kernels.examples import row_address
from w2vtui.kernels.layout import NGRAMS_AHEAD, SharedArrays, Workspace
from w2vtui.kernels.memory import address, fetch_ahead
from w2vtui.kernels.simd import Address, Code, Index, Variable, Vector, emitted
from w2vtui.kernels.variant import LINE, Variant


def _ngram_rows(code: Code, ngrams: Address, count: Index, offsets: list[Index], step: int) -> Iterator[Address]:
    """A word's, forwards or backwards. Those that come later in the batch's list are prefetched."""
    for i in code.loop(count):
        at = i if step > 0 else count + -1 + i * step
        later = ngrams.row(at + step * NGRAMS_AHEAD)
        for offset in offsets[:: LINE // code.lanes]:
            (later + offset).prefetch()
        yield ngrams.row(at)


@emitted
def _compose(
    code: Code, own: Address, ngrams: Address, count: Index, share: Vector, composed: Address, entered: Address
) -> None:
    for offsets in code.chunks(code.variant.registers - 3):
        totals = [Variable(code.splat(0.0)) for _ in offsets]
        for row in _ngram_rows(code, ngrams, count, offsets, 1):
            for total, offset in zip(totals, offsets, strict=True):
                total.add((row + offset).load())
        for total, offset in zip(totals, offsets, strict=True):
            value = (own + offset).load() + total.get() * share
            (composed + offset).store(value)
            (entered + offset).store(value)


@emitted
def _write_back(
    code: Code, own: Address, ngrams: Address, count: Index, own_share: Vector, composed: Address, entered: Address
) -> None:
    for offsets in code.chunks(code.variant.registers - 3):
        rests = []
        for offset in offsets:
            change = (composed + offset).load() - (entered + offset).load()
            (own + offset).add(change * own_share)
            rests.append(change - change * own_share)
        for row in _ngram_rows(code, ngrams, count, offsets, -1):
            for rest, offset in zip(rests, offsets, strict=True):
                (row + offset).add(rest)


@only_for(lambda variant: variant.subwords)
def compose_batch(variant: Variant, shared: SharedArrays, workspace: Workspace, first: int, last: int) -> None:
    """Point the rows of these places of the block at composed vectors."""
    batch, width = workspace.composed, variant.row_bytes // 4
    count = 0
    for place in range(first, last):
        word = workspace.words[uint64(place)]
        slot = batch.slots[uint64(word)]
        if not (slot < count and batch.words[uint64(slot)] == word):  # so `slots` never needs clearing
            slot, count = count, count + 1
            batch.slots[uint64(word)], batch.words[uint64(slot)] = slot, word
            fetch_ahead(shared.ngram_rows, shared.ngram_starts[uint64(word)])
        workspace.rows[uint64(place)] = address(batch.rows, slot * width)
        if variant.pooled:
            size = shared.ngram_starts[uint64(word + 1)] - shared.ngram_starts[uint64(word)]
            batch.sizes[uint64(place)], batch.pooled_rows[uint64(place)] = max(size, 1), size + 1
    # All the batch's n-grams in one list, so that each word can prefetch those that follow its own.
    batch.starts[0] = at = NGRAMS_AHEAD
    for slot in range(count):
        word = batch.words[uint64(slot)]
        for member in range(shared.ngram_starts[uint64(word)], shared.ngram_starts[uint64(word + 1)]):
            batch.ngrams[uint64(at)] = address(shared.ngrams, shared.ngram_rows[uint64(member)] * width)
            at += 1
        batch.starts[uint64(slot + 1)] = at
    batch.size[0] = count
    for slot in range(count):
        start, end = batch.starts[uint64(slot)], batch.starts[uint64(slot + 1)]
        following = batch.words[uint64(min(slot + 1, count - 1))]
        tile.prefetch_row(variant, row_address(variant, shared.w_in, workspace.hot_in, following))
        own = row_address(variant, shared.w_in, workspace.hot_in, batch.words[uint64(slot)])
        composed, entered = address(batch.rows, slot * width), address(batch.entered, slot * width)
        _compose(variant, own, address(batch.ngrams, start), end - start, 1 / max(end - start, 1), composed, entered)


@only_for(lambda variant: variant.subwords)
def write_batch_back(variant: Variant, shared: SharedArrays, workspace: Workspace) -> None:
    """The own row takes its share of a word's change, and every n-gram all the rest, so the word moves by the whole."""
    batch, width = workspace.composed, variant.row_bytes // 4
    for slot in range(batch.size[0] - 1, -1, -1):  # the latest are likeliest to be in the cache still
        start, end = batch.starts[uint64(slot)], batch.starts[uint64(slot + 1)]
        own = row_address(variant, shared.w_in, workspace.hot_in, batch.words[uint64(slot)])
        composed, entered = address(batch.rows, slot * width), address(batch.entered, slot * width)
        share = shared.own_shares[uint64(batch.words[uint64(slot)])]
        _write_back(variant, own, address(batch.ngrams, start), end - start, share, composed, entered)
