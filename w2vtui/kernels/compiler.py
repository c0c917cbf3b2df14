"""Turns a kernel into object code. Its helpers are linked as Numba wrote them, and the whole is optimised once."""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.target_extension import target_override
from numba.extending import intrinsic

from w2vtui.kernels.arguments import Group
from w2vtui.kernels.machine_code import ENTRY, FAILED, target_machine
from w2vtui.kernels.numba_target import TARGET, jit
from w2vtui.kernels.numba_types import WORD, numba_type, unpack, words_of
from w2vtui.kernels.variant import Variant

Function = TypeVar("Function", bound=Callable[..., Any])


def helper(function: Function) -> Function:
    """Compile a function that kernels call, or that `entries.py` names. Python cannot call it."""
    return jit(function)


def only_for(applies: Callable[[Variant], bool]) -> Callable[[Function], Function]:
    """A helper that takes a variant first, returns nothing, and for other variants is not even compiled."""

    def decorate(function: Function) -> Function:
        compiled = helper(function)

        def define(typing: Any, variant: Any, *arguments: Any) -> Any:
            kind = typing.resolve_value_type(compiled)
            call = kind.get_call_type(typing, (variant, *arguments), {}) if applies(variant.variant) else None

            def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
                if call:
                    given = zip(
                        [values[0], *cgutils.unpack_tuple(builder, values[1])], (variant, *arguments), strict=True
                    )
                    cast = [context.cast(builder, *pair, wanted) for pair, wanted in zip(given, call.args, strict=True)]
                    context.get_function(kind, call)(builder, cast)
                return context.get_dummy_value()

            return types.void(variant, types.StarArgTuple.from_types(arguments)), generate

        return intrinsic(define)

    return decorate


def _entry(compiled: Any) -> Any:
    """A module with the function that `machine_code.load` expects."""
    context, signature = compiled.target_context, compiled.signature
    module = context.create_module(ENTRY)
    function = ir.Function(module, ir.FunctionType(WORD, [WORD.as_pointer()]), ENTRY)
    builder = ir.IRBuilder(function.append_basic_block())
    # The kernel gets a copy of the words that nothing can change, so that LLVM turns them into plain values.
    words = builder.alloca(WORD, size := sum(map(words_of, signature.args)))
    cgutils.raw_memcpy(builder, words, function.args[0], WORD(size), 8)
    arguments = [unpack(context, builder, words, signature.args, place) for place in range(len(signature.args))]
    callee, kind = context.declare_function(module, compiled.fndesc), signature.return_type
    status, result = context.call_conv.call_function(builder, callee, kind, signature.args, arguments)
    if isinstance(kind, types.BaseTuple):
        results = list(zip(cgutils.unpack_tuple(builder, result), kind, strict=True))
    else:
        results = [] if kind == types.none else [(result, kind)]
    for at, pair in enumerate(results):
        builder.store(context.cast(builder, *pair, types.int64), builder.gep(function.args[0], [WORD(at)]))
    builder.ret(builder.select(status.is_error, WORD(FAILED), WORD(len(results))))
    return llvm.parse_assembly(str(module))


def _with_callees(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    if library not in found:
        found[library] = None
        for callee in library._linking_libraries:
            _with_callees(callee, found)
    return found


@global_compiler_lock
def object_code(kernel: Any, arguments: Group) -> bytes:
    """It needs nothing of Numba's or Python's to run: only the C library."""
    signature = tuple(map(numba_type, arguments.members))
    with target_override(TARGET):
        kernel.compile(signature)
    compiled = kernel.overloads[signature]
    module = _entry(compiled)
    for library in _with_callees(compiled.library, {}):
        module.link_in(library._get_module_for_linking(), preserve=True)
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"  # and so dropped, once inlined
    machine, tuning = target_machine(), llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)
