"""The arithmetic of one step: some input rows x against some output rows y.

    score[i, k] = x_i . y_k
    g[i, k]     = -rate * dLoss / dscore[i, k]
    x_i        += sum over k of g[i, k] * y_k
    y_k        += sum over i of g[i, k] * x_i

The architecture picks the inputs and the objective picks the outputs and g, so this one tile serves all six
variants. Rows come as lists of addresses, and the outputs are taken `variant.tile` at a time. Scores and gradients
are laid out [tile][input][GROUP], the inputs padded to a multiple of `variant.together`. Every gradient is taken at
the weights from before the step, and every update adds to what is in memory, so a row that occurs twice receives both.
"""

from collections.abc import Iterable, Iterator
from functools import partial

from w2vtui.kernels.layout import OUTPUTS_AHEAD
from w2vtui.kernels.simd import Address, Code, Index, Variable, Vector, emitted, lane_sums
from w2vtui.kernels.variant import GROUP, LINE

# Past these a probability is as good as 0, and clamping keeps its products clear of slow denormal numbers.
_SIGMOID_RANGE = 20.0
_SOFTMAX_RANGE = 40.0


def _counts(code: Code, inputs: Index, tiles: Index) -> tuple[Index, Index]:
    """Prefer counts that are known at compile time, for their loops unroll."""
    variant = code.variant
    return variant.windows if variant.cbow or variant.one_input else inputs, variant.tiles or tiles


def _batches(code: Code, inputs: Index) -> Index:
    return (inputs + (code.variant.together - 1)) // code.variant.together


def _full_tiles(code: Code, tiles: Index) -> Iterator[Index]:
    """Those whose outputs meet every input."""
    first = int(code.variant.targets_apart)
    return (tile + first for tile in code.loop(tiles + -first))


def _tile_rows(code: Code, outputs: Address, tile: Index, ahead: int = 0) -> list[Address]:
    return [outputs.row(tile * code.variant.tile + k + ahead) for k in range(code.variant.tile)]


def _row_floats(code: Code) -> int:
    return code.variant.row_bytes // 4


@emitted
def prefetch_row(code: Code, row: Address) -> None:
    for line in code.loop(min(_row_floats(code) // LINE, 20)):  # past that, the hardware follows by itself
        (row + line * LINE).prefetch()


@emitted
def touch_row(code: Code, row: Address) -> None:
    """Have its page looked up. Many look-ups overlap if they come together; between steps each would be waited for."""
    row.prefetch()


def _score_targets(code: Code, outputs: Address, means: Address, scores: Address) -> None:
    """Each window's target against its own mean. All get the same scores, and their signs pick out their own."""
    targets = [outputs.row(i) for i in range(code.variant.windows)]
    sums = [Variable(code.splat(0.0)) for _ in targets]
    for offsets in code.chunks(4):
        for offset in offsets:
            for i, (target, total) in enumerate(zip(targets, sums, strict=True)):
                total.add((means + (i * _row_floats(code) + offset)).load() * (target + offset).load())
    result = lane_sums([[total.get() for total in sums]])
    for i in range(len(targets)):
        (scores + i * GROUP).store(result)


@emitted
def score(
    code: Code, inputs: Address, count: Index, outputs: Address, tiles: Index, before: Address, scores: Address
) -> None:
    """All the dot products. Skip-gram's inputs are copied to `before`; CBOW's mean is there already."""
    count, tiles = _counts(code, count, tiles)
    together, batches = code.variant.together, _batches(code, count)
    copies_as_it_goes = not code.variant.cbow and tiles == 1
    for i in code.loop(0 if code.variant.cbow or copies_as_it_goes else count):
        source = inputs.row(i)
        for offsets in code.chunks(8):
            for offset in offsets:
                (before + (i * _row_floats(code) + offset)).store((source + offset).load())
    if code.variant.targets_apart:
        _score_targets(code, outputs, before, scores)
    for tile in _full_tiles(code, tiles):
        rows = _tile_rows(code, outputs, tile)
        for batch in code.loop(batches):
            places = [batch * together + i for i in range(together)]
            # An odd count is made even by scoring the last input twice.
            places[1:] = [code.integer(place).at_most(count + -1) for place in places[1:]]
            copies = [before + i * _row_floats(code) for i in places]
            sources = [inputs.row(i) for i in places] if copies_as_it_goes else copies
            sums = [[Variable(code.splat(0.0)) for _ in rows] for _ in places]
            for offsets in code.chunks(8):
                for offset in offsets:
                    xs = [(source + offset).load() for source in sources]
                    for k, row in enumerate(rows):
                        y = (row + offset).load()
                        for x, totals in zip(xs, sums, strict=True):
                            totals[k].add(x * y)
                    for copy, x in zip(copies, xs if copies_as_it_goes else [], strict=False):
                        (copy + offset).store(x)
            result = lane_sums([[total.get() for total in totals] for totals in sums])
            (scores + (tile * batches + batch) * together * GROUP).store(result)


def _sigmoid_gradient(score: Vector, sign: Vector, scale: Vector) -> Vector:
    return scale / ((score * sign).at_most(_SIGMOID_RANGE).at_least(-_SIGMOID_RANGE).exp() + 1.0)


@emitted
def sigmoid_gradients(
    code: Code, scores: Address, count: Index, signs: Address, tiles: Index, rate: Vector, gradients: Address
) -> None:
    """Loss = -log sigmoid(sign * score), so g = rate * sign / (1 + exp(sign * score)). Sign 0 leaves an output out."""
    count, tiles = _counts(code, count, tiles)
    lanes, batches = code.variant.together * GROUP, _batches(code, count)
    width = GROUP // 2 if code.variant.tile <= GROUP // 2 else GROUP  # a narrow tile's scores fit half the lanes
    packed = [lane for lane in range(lanes) if lane % GROUP < width]
    unpacked = [lane // GROUP * width + lane % width for lane in range(lanes)]
    for tile in code.loop(tiles):
        sign = (signs + tile * code.variant.tile).load(width).repeated(len(packed))
        scale = sign * rate.repeated(len(packed))
        for batch in code.loop(batches):
            at = (tile * batches + batch) * lanes
            score = (scores + at).load(lanes)
            g = _sigmoid_gradient(score.shuffle(score, packed), sign, scale)
            (gradients + at).store(g.shuffle(g, unpacked))


@emitted
def sigmoid_loss(code: Code, scores: Address, count: Index, signs: Address, tiles: Index, result: Address) -> None:
    """The step's loss. For a margin m it is max(-m, 0) + log(1 + exp(-|m|)), and log(1 + e) = 2 atanh(e / (2 + e))."""
    count, tiles = _counts(code, count, tiles)
    zero, in_tile = code.splat(0.0, GROUP), code.constant([float(k < code.variant.tile) for k in range(GROUP)])
    total = Variable(zero)
    for tile in code.loop(tiles):
        sign = (signs + tile * code.variant.tile).load(GROUP) * in_tile
        for i in code.loop(count):
            margin = (scores + (tile * _batches(code, count) * code.variant.together + i) * GROUP).load(GROUP) * sign
            size = margin.at_least(zero - margin)
            small = (zero - size).at_least(-_SIGMOID_RANGE).exp()
            ratio, series = small / (small + 2.0), zero
            for power in (9, 7, 5, 3, 1):
                series = series * ratio * ratio + 2 / power
            total.add(((size - margin) * 0.5 + series * ratio) * sign * sign)
    result.store(total.get().across(Vector.__add__))


@emitted
def shared_gradients(
    code: Code,
    scores: Address,
    count: Index,
    signs: Address,
    lowest: Index,
    first: Index,
    lows: Address,
    highs: Address,
    rate: Vector,
    gradients: Address,
) -> None:
    """As `sigmoid_gradients`, for a step of several windows, whose first centre is at place `first` of the block.

    CBOW has an input for each window. Skip-gram's are the words from place `lowest` on, and each takes the sum of the
    signs of the windows that it is in.
    """
    variant = code.variant
    count, tiles = _counts(code, count, 0)
    lanes, batches = variant.together * GROUP, _batches(code, count)
    for tile in code.loop(tiles):
        of_windows = signs + tile * (variant.step_signs // variant.tiles)
        windows = [
            (
                (of_windows + j * GROUP).load(GROUP).repeated(lanes),
                *(code.splat(place, lanes) for place in (lows.integer(j), code.integer(first + j), highs.integer(j))),
            )
            for j in range(0 if variant.cbow else variant.windows)
        ]
        for batch in code.loop(batches):
            if variant.cbow:
                sign = weight = (of_windows + batch * lanes).load(lanes)
            else:
                place = code.splat(code.integer(lowest + batch * variant.together), lanes)
                place += code.constant([float(lane // GROUP) for lane in range(lanes)])
                terms = [
                    own.where((low, "<=", place), (place, "!=", centre), (place, "<", high))
                    for own, low, centre, high in windows
                ]
                weight = sum(terms[1:], terms[0])
                sign = weight.at_least(-1.0)
            at = (tile * batches + batch) * lanes
            (gradients + at).store(_sigmoid_gradient((scores + at).load(lanes), sign, weight * rate.repeated(lanes)))


@emitted
def limit_gradients(
    code: Code, before: Address, count: Index, tiles: Index, longest: Vector, gradients: Address
) -> None:
    """Keep each output from overshooting, as it would if many like inputs all moved it from where it stood.

    Its score moves by about the sum of its gradients times the squared length of the inputs' mean. Where that is over
    `longest`, those gradients shrink to fit.
    """
    count, tiles = _counts(code, count, tiles)
    square = Variable(code.splat(0.0))
    for offsets in code.chunks(8):
        totals = [Variable(code.splat(0.0)) for _ in offsets]
        for i in code.loop(count):
            for total, offset in zip(totals, offsets, strict=True):
                total.add((before + (i * _row_floats(code) + offset)).load())
        for total in totals:
            square.add(total.get() * total.get())
    inputs, longest = code.splat(code.integer(count), GROUP), longest.repeated(GROUP)
    length = square.get().across(Vector.__add__).repeated(GROUP) / (inputs * inputs)
    for tile in code.loop(tiles):
        first = gradients + tile * _batches(code, count) * code.variant.together * GROUP
        total = Variable(code.splat(0.0, GROUP))
        for i in code.loop(count):
            g = (first + i * GROUP).load(GROUP)
            total.add(g.at_least(g * -1.0))
        scale = longest / (total.get() * length).at_least(longest)
        for i in code.loop(count):
            (first + i * GROUP).store((first + i * GROUP).load(GROUP) * scale)


@emitted
def softmax(code: Code, scores: Address, tiles: Index, scale: Vector, result: Address, constants: Address) -> None:
    """result = scale * softmax(scores). The top score goes to constants[0], and the normaliser to constants[GROUP]."""
    top = Variable(scores.load(GROUP))
    for tile in code.loop(tiles):
        top.set(top.get().at_least((scores + tile * GROUP).load(GROUP)))
    highest = top.get().across(Vector.at_least)
    total = Variable(code.splat(0.0, GROUP))
    for tile in code.loop(tiles):
        weight = ((scores + tile * GROUP).load(GROUP) - highest).at_least(-_SOFTMAX_RANGE).exp()
        (result + tile * GROUP).store(weight)
        total.add(weight)
    normaliser = total.get().across(Vector.__add__)
    factor = scale.shuffle(scale, [0] * GROUP) / normaliser
    for tile in code.loop(tiles):
        (result + tile * GROUP).store((result + tile * GROUP).load(GROUP) * factor)
    constants.store(highest)
    (constants + GROUP).store(normaliser)


def _update_for_means(
    code: Code, errors: Address, outputs: Address, tiles: Index, means: Address, gradients: Address
) -> None:
    """CBOW has few inputs, so it is they and their errors that stay in registers, while the outputs go by."""
    variant, windows = code.variant, range(code.variant.windows)
    stride = _batches(code, variant.windows) * variant.together
    ahead = variant.tiles * variant.tile if variant.targets_apart else OUTPUTS_AHEAD

    def meetings() -> Iterator[tuple[Index, int, Iterable[int]]]:
        """Each output's tile and its place there, and the windows that meet it."""
        yield from ((0, i, [i]) for i in windows if variant.targets_apart)
        yield from ((tile, k, windows) for tile in _full_tiles(code, tiles) for k in range(variant.tile))

    # A noise word can recur, and must not be seen moved. Softmax's words cannot, so one pass does both.
    for collects, moves in [(True, False), (False, True)] if variant.negative else [(True, True)]:
        for offsets in code.chunks(
            max(1, (variant.registers - 2 - len(windows)) // len(windows) // (collects + moves))
        ):
            xs = [[(means + (i * _row_floats(code) + at)).load() for at in offsets] for i in windows if moves]
            sums = [[Variable(code.splat(0.0)) for _ in offsets] for _ in windows if collects]
            for tile, k, meeting in meetings():
                row, later = (outputs.row(tile * variant.tile + k + further) for further in (0, ahead))
                gs = {i: (gradients + ((tile * stride + i) * GROUP + k)).broadcast() for i in meeting}
                for part, offset in enumerate(offsets):
                    y = (row + offset).load()
                    if collects:
                        for i, g in gs.items():
                            sums[i][part].add(g * y)
                    if part % (LINE // code.lanes) == 0 and (moves, collects)[k % 2]:  # half in each pass
                        (later + offset).prefetch()
                    if moves:
                        (row + offset).store(sum((g * xs[i][part] for i, g in gs.items()), y))
            for i, totals in enumerate(sums):
                error = errors.row(i)
                for total, offset in zip(totals, offsets, strict=True):
                    (error + offset).store(total.get())


def _gradient(code: Code, gradients: Address, count: Index, tile: Index, i: Index, k: Index) -> Vector:
    return (gradients + ((tile * _batches(code, count) * code.variant.together + i) * GROUP + k)).broadcast()


def _add_rows(row: Address, offsets: list[Index], terms: Iterable[tuple[Vector, Address]]) -> None:
    """row += the sum of g * other."""
    totals = [Variable((row + offset).load()) for offset in offsets]
    for g, other in terms:
        for total, offset in zip(totals, offsets, strict=True):
            total.add(g * (other + offset).load())
    for total, offset in zip(totals, offsets, strict=True):
        (row + offset).store(total.get())


def _update_by_rows(
    code: Code, inputs: Address, count: Index, outputs: Address, tiles: Index, before: Address, gradients: Address
) -> None:
    """16 registers hold only a sliver of a tile, and make for many short loops. They do better holding one row."""
    width, gradient = code.variant.tile, partial(_gradient, code, gradients, count)

    def places() -> Iterator[tuple[Index, Index]]:
        return ((tile, k) for tile in code.loop(tiles) for k in code.loop(width))

    for offsets in code.chunks(code.variant.registers - 2):
        for i in code.loop(count):
            ys = ((gradient(tile, i, k), outputs.row(tile * width + k)) for tile, k in places())
            _add_rows(inputs.row(i), offsets, ys)
        for tile, k in places():
            row, later = (outputs.row(tile * width + k + further) for further in (0, OUTPUTS_AHEAD))
            for offset in offsets[:: LINE // code.lanes]:
                (later + offset).prefetch()
            _add_rows(row, offsets, ((gradient(tile, i, k), before + i * _row_floats(code)) for i in code.loop(count)))


@emitted
def update(
    code: Code, inputs: Address, count: Index, outputs: Address, tiles: Index, before: Address, gradients: Address
) -> None:
    """Move both sides. A block of the outputs, or of their changes, stays in registers while the inputs go by."""
    count, tiles = _counts(code, count, tiles)
    variant = code.variant
    if variant.cbow:
        _update_for_means(code, inputs, outputs, tiles, before, gradients)
        return
    if variant.negative and variant.registers <= 16:
        _update_by_rows(code, inputs, count, outputs, tiles, before, gradients)
        return
    block, gradient = max(1, (variant.registers - 2) // (variant.tile + 1)), partial(_gradient, code, gradients, count)

    def prefetch_outputs(tile: Index, offsets: list[Index]) -> None:
        # Prefetches go between the arithmetic: in one burst they would fill the CPU's queue of misses and stall it.
        for row in _tile_rows(code, outputs, tile, OUTPUTS_AHEAD):
            for offset in offsets[:: LINE // code.lanes]:
                (row + offset).prefetch()

    def move_inputs(tile: Index, offsets: list[Index]) -> None:
        ys = [[(row + offset).load() for offset in offsets] for row in _tile_rows(code, outputs, tile)]
        for i in code.loop(count):
            row = inputs.row(i)
            xs = [(row + offset).load() for offset in offsets]
            for k, y_parts in enumerate(ys):
                g = gradient(tile, i, k)
                xs = [x + g * y for x, y in zip(xs, y_parts, strict=True)]
            for x, offset in zip(xs, offsets, strict=True):
                (row + offset).store(x)

    def move_outputs(tile: Index, offsets: list[Index]) -> None:
        changes = [[Variable(code.splat(0.0)) for _ in offsets] for _ in range(variant.tile)]
        prefetch_outputs(tile, offsets)
        for i in code.loop(count):
            xs = [(before + (i * _row_floats(code) + offset)).load() for offset in offsets]
            for k, parts in enumerate(changes):
                g = gradient(tile, i, k)
                for change, x in zip(parts, xs, strict=True):
                    change.add(g * x)
        for row, parts in zip(_tile_rows(code, outputs, tile), changes, strict=True):
            for change, offset in zip(parts, offsets, strict=True):
                (row + offset).add(change.get())

    # A noise word can recur in a later tile, which must not see it moved. Softmax's words cannot recur.
    passes = [[move_inputs], [move_outputs]] if variant.tiles > 1 else [[move_inputs, move_outputs]]
    for moves in passes:
        for tile in code.loop(tiles):
            for offsets in code.chunks(block):
                for move in moves:
                    move(tile, offsets)


@emitted
def merge_row(code: Code, shared: Address, private: Address, merged: Address, share: Vector) -> None:
    """Add a share of a private row's change since the last merge to the shared row, and start again from that."""
    for offsets in code.chunks(8):
        for offset in offsets:
            value = (shared + offset).load() + ((private + offset).load() - (merged + offset).load()) * share
            for row in (shared, private, merged):
                (row + offset).store(value)
