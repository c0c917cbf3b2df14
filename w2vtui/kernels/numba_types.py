"""What Numba must be taught of the kernels' arguments."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model

from w2vtui.kernels.arguments import Array, Group, Kind
from w2vtui.kernels.variant import Variant

WORD = ir.IntType(64)


class VariantType(types.Dummy):
    def __init__(self, variant: Variant) -> None:
        self.variant = variant
        super().__init__("variant_" + "_".join(str(int(value)) for value in astuple(variant)))


class GroupType(types.Dummy):
    """A named tuple, as the address of its words. Numba's own would copy hundreds of values at each use."""

    def __init__(self, group: Group) -> None:
        self.names, self.members = group.names, [numba_type(member) for member in group.members]
        super().__init__("group_" + hashlib.sha256(repr(group).encode()).hexdigest()[:16])


register_model(VariantType)(models.OpaqueModel)
register_model(GroupType)(models.OpaqueModel)


def numba_type(kind: Kind) -> Any:
    if isinstance(kind, Array):
        layout = "C" if kind.is_contiguous else "A"
        return types.Array(from_dtype(kind.element), kind.dimensions, layout, readonly=not kind.is_writable)
    if isinstance(kind, Group):
        return GroupType(kind)
    if isinstance(kind, Variant):
        return VariantType(kind)
    return {bool: types.boolean, int: types.int64, float: types.float64}[kind]


def words_of(kind: Any) -> int:
    """How many words `arguments.pack` gives a value of this type."""
    if isinstance(kind, GroupType):
        return sum(map(words_of, kind.members))
    return 5 + 2 * kind.ndim if isinstance(kind, types.Array) else int(not isinstance(kind, VariantType))


def unpack(context: Any, builder: Any, words: Any, kinds: Sequence[Any], place: int) -> Any:
    """One of the values that lie side by side in the words."""
    kind, model = kinds[place], context.get_value_type(kinds[place])
    start = builder.gep(builder.bitcast(words, WORD.as_pointer()), [WORD(sum(map(words_of, kinds[:place])))])
    if isinstance(kind, GroupType | VariantType):
        return builder.bitcast(start, model)
    if kind == types.boolean:
        return builder.trunc(builder.load(start), model)
    return builder.load(builder.bitcast(start, model.as_pointer()))


@infer_getattr
class _Constants(AttributeTemplate):
    key = VariantType

    def generic_resolve(self, owner: VariantType, name: str) -> Any:
        return types.int64 if hasattr(owner.variant, name) else None


@lower_getattr_generic(VariantType)
def _constant(context: Any, _: Any, owner: VariantType, __: Any, name: str) -> Any:
    return context.get_constant(types.int64, int(getattr(owner.variant, name)))


@infer_getattr
class _Members(AttributeTemplate):
    key = GroupType

    def generic_resolve(self, owner: GroupType, name: str) -> Any:
        return owner.members[owner.names.index(name)] if name in owner.names else None


@lower_getattr_generic(GroupType)
def _member(context: Any, builder: Any, owner: GroupType, words: Any, name: str) -> Any:
    return unpack(context, builder, words, owner.members, owner.names.index(name))
