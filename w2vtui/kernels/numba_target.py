"""A target of our own, on which Numba only types each function and writes its LLVM instructions.

On its usual one it would load all that it knows of NumPy, strings and SciPy, and would optimise and assemble each
helper, and again inside each caller. A program's own use of Numba is left as it is.
"""

from functools import cached_property
from typing import Any

from numba.core import codegen, cpu, typed_passes, typing, untyped_passes
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import PassManager
from numba.core.dispatcher import Dispatcher
from numba.core.registry import CPUTarget
from numba.core.target_extension import CPU, dispatcher_registry, jit_registry, target_registry

TARGET = "w2vtui"
# Kernels allocate nothing, so they can do without Numba's reference counting, which costs atomic operations.
_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False, "forceinline": True}
_OPTIONS |= {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Instructions(codegen.JITCodeLibrary):
    """A function as Numba wrote it."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


class _Codegen(codegen.JITCPUCodegen):
    _library_class = _Instructions

    def set_env(self, *_: Any) -> None:
        """No kernel uses Python's objects."""


class _Typing(typing.Context):
    def load_additional_registries(self) -> None:
        from numba.core.typing import mathdecl

        self.install_registry(mathdecl.registry)


class _Lowering(cpu.CPUContext):
    """Numbers, `math`, ranges, tuples, and the elements of arrays."""

    def init(self) -> None:
        self._internal_codegen = _Codegen(TARGET)

    def load_additional_registries(self) -> None:
        from numba.cpython import builtins, iterators, mathimpl, numbers, rangeobj, slicing, tupleobj  # noqa: F401
        from numba.np import arrayobj  # noqa: F401

        self.install_registry(mathimpl.registry)

    def post_lowering(self, *_: Any) -> None:
        """This would link Numba's runtime."""


class _Contexts(CPUTarget):
    @cached_property
    def typing_context(self) -> Any:
        return _Typing()

    @cached_property
    def target_context(self) -> Any:
        return _Lowering(self.typing_context, TARGET)


class _Pipeline(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = PassManager(TARGET)
        for one in _PASSES:
            passes.add_pass(one)
        passes.finalize()
        return [passes]


class _Function(Dispatcher):
    targetdescr = _Contexts(TARGET)


class _Target(CPU):
    pass


def jit(function: Any) -> Any:
    return _Function(function, targetoptions=dict(_OPTIONS), pipeline_class=_Pipeline)


target_registry[TARGET] = _Target
dispatcher_registry[_Target] = _Function
jit_registry[_Target] = lambda **_: jit  # for what Numba itself writes in Python, such as `min`
