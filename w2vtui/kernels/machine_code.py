"""The CPU that kernels are compiled for, and the loading of their object code. It takes LLVM, but not Numba."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from llvmlite import binding as llvm

ENTRY = "entry"  # takes the arguments' words, overwrites the first with its results, and returns their number
FAILED = -1
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # a call releases the GIL
_engines: list[Any] = []  # which own the code


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str


def target() -> Target:
    """This CPU, unless Numba's variables name another."""
    cpu, features = os.environ.get("NUMBA_CPU_NAME") or llvm.get_host_cpu_name(), ""
    with suppress(RuntimeError):  # LLVM cannot list every CPU's features
        features = "" if os.environ.get("NUMBA_CPU_NAME") == "generic" else llvm.get_host_cpu_features().flatten()
    return Target(llvm.get_process_triple(), cpu, os.environ.get("NUMBA_CPU_FEATURES", features))


def vector_unit() -> tuple[int, int]:
    """The floats in a vector register of the CPU being compiled for, and the number of those registers."""
    triple, _, listed = target()
    features = listed.split(",")
    if "+avx512f" in features:
        return 16, 32
    if "+avx" in features or "+avx2" in features:
        return 8, 16
    # Every 64-bit Arm has NEON, but LLVM lists no features for Apple Silicon.
    return (4, 32) if triple.startswith(("aarch64", "arm64")) else (4, 16)


def target_machine() -> Any:
    """With the options that Numba gives its own, on every platform."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, cpu, features = target()
    architecture = llvm.Target.from_triple(triple)
    reloc = {"x86": "static", "ppc": "pic"}.get(architecture.name[:3], "default")
    return architecture.create_target_machine(cpu, features, opt=3, reloc=reloc, codemodel="jitdefault", jit=True)


def load(code: bytes) -> Callable[[Any], int]:
    """The entry of some object code."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _engines.append((engine, code))
    return _ENTRY_TYPE(engine.get_function_address(ENTRY))
