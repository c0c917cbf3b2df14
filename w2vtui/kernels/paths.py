"""What hierarchical softmax adds to the tile: listing a word's path, and an update that ends where the path does.

A batch's paths are listed end to end. So a path's last tile runs on into the next path, whose nodes have sign 0 there.
No node occurs twice in a path.
"""

from collections.abc import Iterable

from llvmlite import ir

from w2vtui.kernels.layout import OUTPUTS_AHEAD
from w2vtui.kernels.machine_code import target
from w2vtui.kernels.simd import Address, Code, Index, Int, Variable, Vector, emitted
from w2vtui.kernels.variant import GROUP, LINE

_TURNS, _ADDRESSES = ir.VectorType(ir.IntType(32), GROUP), ir.VectorType(ir.IntType(64), GROUP)


@emitted
def list_path(
    code: Code,
    turns: Address,
    length: Int,
    room: Int,
    hot: Int,
    hot_rows: Int,
    matrix: Int,
    rows: Address,
    signs: Address,
) -> None:
    """Write the nodes' addresses, as `row_address` finds them, and their signs.

    Every path fills the whole room, since a loop that followed its length would often be mispredicted.
    """
    builder, lanes = code.builder, code.constant([float(lane) for lane in range(GROUP)])

    def splat(number: Int) -> ir.Value:
        first = builder.insert_element(_ADDRESSES(None), number.value, _TURNS.element(0))
        return builder.shuffle_vector(first, first, _TURNS(None))

    for group in code.loop(room // GROUP):
        at = group * GROUP
        turn = builder.bitcast((turns + at).load(GROUP).value, _TURNS)
        node = builder.zext(builder.lshr(turn, _TURNS([1] * GROUP)), _ADDRESSES)
        base = builder.select(builder.icmp_signed("<", node, splat(hot_rows)), splat(hot), splat(matrix))
        offset = builder.mul(node, _ADDRESSES([code.variant.row_bytes] * GROUP))
        (rows + 2 * at).store(Vector(builder, builder.add(base, offset)))
        branch = Vector(builder, builder.sitofp(builder.and_(turn, _TURNS([1] * GROUP)), lanes.value.type))
        (signs + at).store((branch * 2.0 - 1.0).where((lanes, "<", code.splat(length + at * -1, GROUP))))


def _prefetch(outputs: Address, nodes: Iterable[Index], offsets: list[Index]) -> None:
    for node in nodes:
        later = outputs.row(node + OUTPUTS_AHEAD)
        for offset in offsets[:: LINE // outputs.code.lanes]:
            (later + offset).prefetch()


def _zeros(code: Code, rows: int, offsets: list[Index]) -> list[list[Variable]]:
    return [[Variable(code.splat(0.0)) for _ in offsets] for _ in range(rows)]


def _apply(rows: list[Address], offsets: list[Index], changes: list[list[Variable]]) -> None:
    for row, parts in zip(rows, changes, strict=True):
        for offset, change in zip(offsets, parts, strict=True):
            (row + offset).add(change.get())


def _collect(changes: list[list[Variable]], weights: list[Vector], row: Address, offsets: list[Index]) -> None:
    """Each change takes the row times its own weight. They share the row's loads."""
    for part, offset in enumerate(offsets):
        vector = (row + offset).load()
        for weight, parts in zip(weights, changes, strict=True):
            parts[part].add(weight * vector)


def _update_for_mean(
    code: Code, error: Address, outputs: Address, length: Index, mean: Address, gradients: Address
) -> None:
    """A part of the mean and of its error stays in registers while the nodes go by."""
    # On a Zen 3, a store holds up fused multiply-adds, but not a product and a sum.
    times = Vector.times_unfused if target().cpu == "znver3" else Vector.__mul__
    for offsets in code.chunks((code.variant.registers - 3) // 2):
        xs, (totals,) = [(mean + offset).load() for offset in offsets], _zeros(code, 1, offsets)
        for node in code.loop(length):
            row, g = outputs.row(node), (gradients + node).broadcast()
            _prefetch(outputs, [node], offsets)
            for x, total, offset in zip(xs, totals, offsets, strict=True):
                y = (row + offset).load()
                total.add(g * y)
                (row + offset).store(y + times(g, x))
        for total, offset in zip(totals, offsets, strict=True):
            (error + offset).store(total.get())


@emitted
def update(
    code: Code, inputs: Address, count: Int, outputs: Address, length: Int, before: Address, gradients: Address
) -> None:
    """As `tile.update`, for so many nodes. An odd number of inputs must be followed by a spare row."""
    variant, width = code.variant, code.variant.row_bytes // 4
    tile, together = variant.tile, variant.together
    batches = (count + (together - 1)) // together

    def gradient(i: Index, node: Index) -> Address:
        return gradients + ((node // tile * batches * together + i) * GROUP + node % tile)

    def move_inputs() -> None:
        for batch in code.loop(batches):
            rows = [inputs.row(batch * together + j) for j in range(together)]
            for offsets in code.chunks((variant.registers - 3) // together):
                changes = _zeros(code, together, offsets)
                for node in code.loop(length):
                    gs = [(gradient(batch * together, node) + j * GROUP).broadcast() for j in range(together)]
                    _collect(changes, gs, outputs.row(node), offsets)
                _apply(rows, offsets, changes)

    def move_nodes(at_once: int, most: int, with_inputs: bool) -> None:
        for group in code.loop((length + (at_once - 1)) // at_once):
            nodes = [group * at_once + j for j in range(at_once)]
            rows = [outputs.row(node) for node in nodes]
            for offsets in code.chunks(most):
                _prefetch(outputs, nodes, offsets)
                ys = [[(row + offset).load() for row in rows] for offset in offsets if with_inputs]
                changes = _zeros(code, at_once, offsets)
                for i in code.loop(count):
                    gs = [(gradient(i, nodes[0]) + j).broadcast() for j in range(at_once)]
                    _collect(changes, gs, before + i * width, offsets)
                    row = inputs.row(i)
                    for offset, parts in zip(offsets, ys, strict=False):
                        x = (row + offset).load()
                        (row + offset).store(sum((g * y for g, y in zip(gs, parts, strict=True)), x))
                _apply(rows, offsets, changes)

    if variant.cbow:
        _update_for_mean(code, inputs.row(0), outputs, length, before, gradients)
    elif variant.registers > 16:  # room for a tile's nodes and for their changes
        move_nodes(tile, (variant.registers - 2 - tile) // (2 * tile), with_inputs=True)
    else:
        move_inputs()
        move_nodes(2, (variant.registers - 3) // 2, with_inputs=False)
