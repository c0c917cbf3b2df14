"""A small language for writing explicit vector code, which Numba lacks.

A function marked `@emitted` runs once, at compile time, and writes LLVM instructions. Its Python loops unroll and
its lists become registers; `for i in code.loop(n)` is a loop at run time.
"""

import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from w2vtui.kernels.memory import prefetch
from w2vtui.kernels.numba_types import VariantType

_FLOAT, _INT32, _INT64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_FUSABLE = ("contract", "nsz")  # not "fast": NaN must stay NaN, so that divergence shows


class Int:
    """An integer known at run time."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def __add__(self, other: "Int | int") -> "Int":
        return Int(self.builder, self.builder.add(self.value, _integer(other)))

    def __mul__(self, other: "Int | int") -> "Int":
        return Int(self.builder, self.builder.mul(self.value, _integer(other)))

    def __floordiv__(self, other: "Int | int") -> "Int":
        return Int(self.builder, self.builder.udiv(self.value, _integer(other)))

    def __mod__(self, other: "Int | int") -> "Int":
        return Int(self.builder, self.builder.urem(self.value, _integer(other)))

    def at_most(self, other: "Int | int") -> "Int":
        is_less = self.builder.icmp_signed("<", self.value, _integer(other))
        return Int(self.builder, self.builder.select(is_less, self.value, _integer(other)))

    def skipping(self, other: "Int | int") -> "Int":
        """One more, from `other` on."""
        is_past = self.builder.icmp_signed(">=", self.value, _integer(other))
        return self + Int(self.builder, self.builder.zext(is_past, _INT64))

    __radd__ = __add__
    __rmul__ = __mul__


Index = Int | int


def _integer(index: Index) -> Any:
    return index.value if isinstance(index, Int) else _INT64(index)


class Vector:
    """Floats in a register."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value, self.lanes = builder, value, value.type.count

    def _like(self, other: "Vector | float") -> Any:
        return other.value if isinstance(other, Vector) else ir.Constant(self.value.type, [other] * self.lanes)

    def _apply(self, instruction: Any, other: "Vector | float") -> "Vector":
        return Vector(self.builder, instruction(self.value, self._like(other), flags=_FUSABLE))

    def __add__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fadd, other)

    def __sub__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fsub, other)

    def __mul__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fmul, other)

    def times_unfused(self, other: "Vector") -> "Vector":
        return Vector(self.builder, self.builder.fmul(self.value, other.value))

    def __truediv__(self, other: "Vector | float") -> "Vector":
        return self._apply(self.builder.fdiv, other)

    def _pick(self, comparison: str, other: "Vector | float") -> "Vector":
        wins = self.builder.fcmp_ordered(comparison, self.value, self._like(other))
        return Vector(self.builder, self.builder.select(wins, self.value, self._like(other)))

    def at_least(self, other: "Vector | float") -> "Vector":
        return self._pick(">", other)

    def at_most(self, other: "Vector | float") -> "Vector":
        return self._pick("<", other)

    def where(self, *tests: tuple["Vector", str, "Vector"]) -> "Vector":
        """Zero in the lanes where any of the comparisons fails."""
        holds = reduce(self.builder.and_, (self.builder.fcmp_ordered(sign, a.value, b.value) for a, sign, b in tests))
        return Vector(self.builder, self.builder.select(holds, self.value, self._like(0.0)))

    def repeated(self, lanes: int) -> "Vector":
        return self.shuffle(self, [lane % self.lanes for lane in range(lanes)])

    def shuffle(self, other: "Vector", lanes: Sequence[int]) -> "Vector":
        """Chosen lanes of this vector followed by the other."""
        mask = ir.Constant(ir.VectorType(_INT32, len(lanes)), list(lanes))
        return Vector(self.builder, self.builder.shuffle_vector(self.value, other.value, mask))

    def across(self, combine: Callable[["Vector", "Vector"], "Vector"]) -> "Vector":
        """Combine all the lanes, leaving the result in each."""
        result = self
        for bit in range(self.lanes.bit_length() - 1):
            result = combine(result, result.shuffle(result, [lane ^ (1 << bit) for lane in range(self.lanes)]))
        return result

    def exp(self) -> "Vector":
        """e**x to five digits, for |x| under 80: 2**whole by the exponent's bits, 2**fraction by a series."""
        rounder = 1.5 * 2**23  # adding this leaves the nearest whole number in the low bits
        power = self * math.log2(math.e)
        rounded = power + rounder
        fraction = power - (rounded - rounder)
        terms = [math.log(2) ** k / math.factorial(k) for k in range(6)]
        square = fraction * fraction
        low, middle, high = (fraction * terms[k + 1] + terms[k] for k in (0, 2, 4))
        series = (high * square + middle) * square + low
        builder, integers = self.builder, ir.VectorType(_INT32, self.lanes)
        exponent = builder.shl(builder.bitcast(rounded.value, integers), ir.Constant(integers, [23] * self.lanes))
        bits = builder.add(builder.bitcast(series.value, integers), exponent)
        return Vector(builder, builder.bitcast(bits, self.value.type))


def lane_sums(groups: list[list[Vector]]) -> Vector:
    """For each group of up to eight vectors, eight lanes that hold their sums.

    Each round adds lanes in pairs and packs two vectors into one: first within 128 bits, where shuffles are cheap, then
    across them. The pairs are not neighbours, for which LLVM would choose x86's slow horizontal add.
    """
    lanes = groups[0][0].lanes

    def halve(vectors: list[Vector], even: list[int], step: int) -> list[Vector]:
        pairs = zip(vectors[::2], [*vectors[1::2], vectors[-1]], strict=False)
        return [a.shuffle(b, even) + a.shuffle(b, [lane + step for lane in even]) for a, b in pairs]

    singles, doubles = (
        [quad + lane for quad in range(0, lanes, 4) for lane in order]
        for order in ((0, lanes, 1, lanes + 1), (0, 1, lanes, lanes + 1))
    )
    quads = [halve(halve(group, singles, 2), doubles, 2) for group in groups]
    vectors = [vector for group in quads for vector in (group[0], group[-1])]
    across = [quad + lane for quad in range(0, 2 * lanes, 8) for lane in range(4)]
    for _ in range(lanes.bit_length() - 3):
        vectors = halve(vectors, across, 4)
    return vectors[0].shuffle(vectors[-1], range(8 * len(groups)))


class Variable:
    """A vector that a run-time loop changes. LLVM keeps it in a register."""

    def __init__(self, initial: Vector) -> None:
        self.builder = initial.builder
        self._place = cgutils.alloca_once(self.builder, initial.value.type)
        self.set(initial)

    def get(self) -> Vector:
        return Vector(self.builder, self.builder.load(self._place))

    def set(self, vector: Vector) -> None:
        self.builder.store(vector.value, self._place)

    def add(self, vector: Vector) -> None:
        self.set(self.get() + vector)


class Address:
    """A place in memory. Offsets count floats, except in `row`."""

    def __init__(self, code: "Code", pointer: Any) -> None:
        self.code, self.builder = code, code.builder
        self.pointer = self.builder.bitcast(pointer, _FLOAT.as_pointer())

    def __add__(self, floats: Index) -> "Address":
        return Address(self.code, self.builder.gep(self.pointer, [_integer(floats)]))

    def integer(self, index: Index) -> Int:
        """Treat this as a list of 64-bit integers, and read one."""
        entry = self.builder.gep(self.builder.bitcast(self.pointer, _INT64.as_pointer()), [_integer(index)])
        return Int(self.builder, self.builder.load(entry))

    def row(self, index: Index) -> "Address":
        """Treat this as a list of addresses, and follow one."""
        return Address(self.code, self.builder.inttoptr(self.integer(index).value, _FLOAT.as_pointer()))

    def load(self, lanes: int = 0) -> Vector:
        kind = ir.VectorType(_FLOAT, lanes or self.code.lanes)
        return Vector(self.builder, self.builder.load(self.builder.bitcast(self.pointer, kind.as_pointer()), align=4))

    def broadcast(self) -> Vector:
        return self.code.splat(self.builder.load(self.pointer))

    def store(self, vector: Vector) -> None:
        self.builder.store(vector.value, self.builder.bitcast(self.pointer, vector.value.type.as_pointer()), align=4)

    def add(self, vector: Vector) -> None:
        self.store(self.load(vector.lanes) + vector)

    def prefetch(self) -> None:
        prefetch(self.builder, self.pointer, for_writing=True)


def _keep_rolled(body: Any) -> None:
    """A short loop that LLVM unrolled would become two, each with an end to mispredict."""
    module = body.module
    hints = ir.MDValue(module, [], str(len(module.metadata)))
    hints.operands = (hints, module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.disable")]))
    body.terminator.set_metadata("llvm.loop", hints)


class Code:
    """The function being written, for one variant."""

    def __init__(self, builder: Any, variant_type: VariantType) -> None:
        self.builder, self.variant, self.lanes = builder, variant_type.variant, variant_type.variant.lanes

    def splat(self, scalar: Any, lanes: int = 0) -> Vector:
        lanes = lanes or self.lanes
        blank = ir.Constant(ir.VectorType(_FLOAT, lanes), None)
        scalar = _FLOAT(scalar) if isinstance(scalar, float) else scalar
        scalar = self.builder.sitofp(scalar.value, _FLOAT) if isinstance(scalar, Int) else scalar
        first = Vector(self.builder, self.builder.insert_element(blank, scalar, _INT32(0)))
        return first.shuffle(first, [0] * lanes)

    def constant(self, values: Sequence[float]) -> Vector:
        return Vector(self.builder, ir.Constant(ir.VectorType(_FLOAT, len(values)), list(values)))

    def integer(self, index: Index) -> Int:
        return Int(self.builder, _integer(index))

    def loop(self, count: Index) -> Iterator[Index]:
        if count == 1:
            yield 0
        elif count != 0:
            with cgutils.for_range(self.builder, _integer(count)) as loop:
                yield Int(self.builder, loop.index)
                body = self.builder.block
            if isinstance(count, Int) and self.variant.cbow:  # skip-gram's gain a little from unrolling
                _keep_rolled(body)

    def chunks(self, most: int, first: int = 0, last: int | None = None) -> Iterator[list[Index]]:
        """Cover a row's vectors with lists of at most so many offsets. Only short rows are unrolled."""
        slices = (self.variant.slices if last is None else last) - first
        if slices <= 0:
            return
        number = -(-slices // most)
        if number <= 3:  # as even as can be, since a short list leaves the arithmetic waiting for its own results
            edges = [first + slices * chunk // number for chunk in range(number + 1)]
            for span in pairwise(edges):
                yield [part * self.lanes for part in range(*span)]
            return
        whole, rest = divmod(slices, size := -(-slices // number))
        for chunk in self.loop(whole):
            yield [(chunk * size + first + part) * self.lanes for part in range(size)]
        if rest:
            yield [(whole * size + first + part) * self.lanes for part in range(rest)]


def emitted(emit: Callable[..., None]) -> Callable[..., None]:
    """Make `emit(code, ...)` callable from a kernel as `emit(variant, ...)`.

    A parameter annotated Address takes an address as an integer, Index an integer, and Vector a float.
    """
    kinds = [parameter.annotation for parameter in inspect.signature(emit).parameters.values()][1:]

    def define(_: Any, variant: VariantType, *arguments: Any) -> Any:
        def generate(context: Any, builder: Any, __: Any, values: Any) -> Any:
            code = Code(builder, variant)

            def wrap(kind: Any, given: Any, value: Any) -> Address | Int | Vector:
                value = context.cast(builder, value, given, types.float32 if kind is Vector else types.int64)
                if kind is Address:
                    return Address(code, builder.inttoptr(value, _FLOAT.as_pointer()))
                return code.splat(value) if kind is Vector else Int(builder, value)

            emit(code, *map(wrap, kinds, arguments, cgutils.unpack_tuple(builder, values[1])))
            return context.get_dummy_value()

        return types.void(variant, types.StarArgTuple.from_types(arguments)), generate

    return intrinsic(define)
