"""Turns a kernel into object code.

Numba types each function and writes its LLVM instructions. Left to itself it would then optimise and assemble each
helper, and again inside each caller. Here they are only linked, and that work is done once, on the whole kernel.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numba
from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic

from w2vtui.kernels.arguments import Group
from w2vtui.kernels.machine_code import ENTRY, FAILED, target_machine
from w2vtui.kernels.numba_types import WORD, numba_type, unpack, words_of
from w2vtui.kernels.variant import Variant

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without Numba's reference counting, which costs atomic operations.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}


class _Instructions(codegen.JITCodeLibrary):
    """A function as Numba wrote it."""

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


class _Codegen(codegen.JITCPUCodegen):
    _library_class = _Instructions

    def set_env(self, *_: Any) -> None:
        """No kernel uses Python's objects."""


_codegen = cache(_Codegen)


class _Pipeline(Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *others: Any) -> None:
        super().__init__(typing, target, _codegen("kernels").create_library("helper"), *others)


def helper(function: Function) -> Function:
    """Compile a function that kernels call, or that `entries.py` names. Python cannot call it."""
    return numba.njit(forceinline=True, pipeline_class=_Pipeline, **_OPTIONS)(function)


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
        # Numba's own libraries come linked already.
        for callee in library._linking_libraries if isinstance(library, _Instructions) else ():
            _with_callees(callee, found)
    return found


@global_compiler_lock
def object_code(kernel: Any, arguments: Group) -> bytes:
    """It needs nothing of Numba's or Python's to run: only the C library."""
    signature = tuple(map(numba_type, arguments.members))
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
