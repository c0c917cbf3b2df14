"""CBOW's one input: the mean of a window's rows, each perhaps times the weights of its position.

A window is `count` entries of a list of rows, and the centre is skipped: it would be entry `left`. `weights` points
at the position weights of the first entry, and those of the others follow, a row each. Only the first
`variant.placed` vectors of a row have weights.
"""

from collections.abc import Iterator

from w2vtui.kernels.simd import Address, Code, Index, Variable, Vector, emitted


def _parts(code: Code) -> Iterator[tuple[list[Index], bool]]:
    """Offsets that cover a row, and whether they have position weights."""
    most, placed = code.variant.registers - 3, code.variant.placed
    yield from ((offsets, True) for offsets in code.chunks(most, 0, placed))
    yield from ((offsets, False) for offsets in code.chunks(most, placed))


def _neighbours(code: Code, rows: Address, count: Index, left: Index) -> Iterator[tuple[Address, Index, Index]]:
    """Each neighbour's row, the offset of its position's, and its entry."""
    for i in code.loop(count):
        entry = code.integer(i).skipping(left)
        yield rows.row(entry), i * (code.variant.row_bytes // 4), entry


@emitted
def gather(
    code: Code, rows: Address, count: Index, left: Index, weights: Address, sizes: Address, share: Vector, mean: Address
) -> None:
    """In a pooled mean, each row counts as often as its entry of `sizes` says."""
    for offsets, is_placed in _parts(code):
        totals = [Variable(code.splat(0.0)) for _ in offsets]
        for row, place, entry in _neighbours(code, rows, count, left):
            size = (sizes + entry).broadcast() if code.variant.pooled else None
            for total, offset in zip(totals, offsets, strict=True):
                x = (row + offset).load() if size is None else (row + offset).load() * size
                total.add(x * (weights + place + offset).load() if is_placed else x)
        for total, offset in zip(totals, offsets, strict=True):
            (mean + offset).store(total.get() * share)


@emitted
def spread(
    code: Code, rows: Address, count: Index, left: Index, weights: Address, share: Vector, error: Address
) -> None:
    """Give each row its share of the error."""
    for offsets, is_placed in _parts(code):
        steps = [(error + offset).load() * share for offset in offsets]
        for row, place, _ in _neighbours(code, rows, count, left):
            for step, offset in zip(steps, offsets, strict=True):
                (row + offset).add(step * (weights + place + offset).load() if is_placed else step)


@emitted
def learn_positions(
    code: Code, rows: Address, count: Index, left: Index, weights: Address, share: Vector, error: Address
) -> None:
    """A weight's gradient is the error times the row that it multiplied."""
    for offsets in code.chunks(code.variant.registers - 3, 0, code.variant.placed):
        steps = [(error + offset).load() * share for offset in offsets]
        for row, place, _ in _neighbours(code, rows, count, left):
            for step, offset in zip(steps, offsets, strict=True):
                (weights + place + offset).add(step * (row + offset).load())
