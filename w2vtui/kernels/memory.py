"""Addresses, atomic operations and a branchless choice, for kernels."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def prefetch(builder: Any, pointer: Any, for_writing: bool = False) -> None:
    """A line that another core holds would, if fetched for reading, have to be asked for again at the first write."""
    byte_pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    use, into_level_two, data = number(int(for_writing)), number(2), number(1)
    builder.call(function, [builder.bitcast(pointer, byte_pointer), use, into_level_two, data])


def _element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(data, [values[1]])


@intrinsic
def address(_: Any, array: Any, index: Any) -> Any:
    """Where an element of a contiguous array lies, counting through all its dimensions."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ptrtoint(_element(context, builder, signature, values), cgutils.intp_t)

    return types.int64(array, types.int64), generate


@intrinsic
def take_ticket(_: Any, array: Any, index: Any) -> Any:
    """Add one to an element that threads share, and return what it was."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", _element(context, builder, signature, values), ir.IntType(64)(1), "monotonic")

    return types.int64(array, types.int64), generate


@intrinsic
def read_shared(_: Any, array: Any, index: Any) -> Any:
    """Read an element that another thread may write. A plain read could be hoisted out of its loop."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_element(context, builder, signature, values), "monotonic", 8)

    return types.int64(array, types.int64), generate


@intrinsic
def either(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose without a branch. For a random condition LLVM would guess that a branch is better, and be wrong."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@intrinsic
def fetch_ahead(_: Any, array: Any, index: Any) -> Any:
    """Start an element on its way into the cache."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        prefetch(builder, _element(context, builder, signature, values))
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@intrinsic
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """Read bytes, from any offset, as one integer."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer = builder.bitcast(_element(context, builder, signature, values), ir.IntType(64).as_pointer())
        return builder.load(pointer, align=1)

    return types.int64(array, types.int64), generate
