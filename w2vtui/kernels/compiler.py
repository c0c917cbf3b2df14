"""How kernels are compiled and cached."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from llvmlite.binding import get_process_triple
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic

from w2vtui.files.folders import cache_folder
from w2vtui.files.manifest import is_whole, seal
from w2vtui.kernels.variant import Variant

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they can do without Numba's reference counting, which costs atomic operations.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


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


class Kernel:
    """A compiled function that Python calls. It releases the GIL, and is cached on disk where that can be done."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
        self._ready = False

    def compile_for(self, *arguments: Any) -> None:
        """Ctrl-C would wait for LLVM, or be lost in its callbacks, so the main thread only waits, and may leave."""
        signature = tuple(numba.typeof(argument) for argument in arguments)
        if threading.current_thread() is not threading.main_thread():
            return self._compile(signature)
        compiled: Future[None] = Future()

        def work() -> None:
            try:
                self._compile(signature)
                compiled.set_result(None)
            except BaseException as error:
                compiled.set_exception(error)

        (thread := threading.Thread(target=work, name="compile", daemon=True)).start()
        while not wait([compiled], 0.1).done:  # on Windows, a wait without an end cannot be interrupted
            pass
        thread.join()
        return compiled.result()

    def _compile(self, signature: tuple[Any, ...]) -> None:
        try:
            folder = _cache_folder(f"{self.dispatcher.__name__}{signature}")
            # Numba's cache index is not safe when two processes add to it at once, so each signature has its own.
            with FileLock(folder.with_suffix(".lock")):
                if not (was_whole := is_whole(folder)):  # Numba would run damaged code
                    shutil.rmtree(folder, ignore_errors=True)
                    folder.mkdir()
                self._cache_in(folder)
                self.dispatcher.compile(signature)
                if not was_whole or self.dispatcher.stats.cache_misses[signature]:
                    seal(folder)
        except OSError:
            self.dispatcher.compile(signature)
        self._ready = True

    def _cache_in(self, folder: Path) -> None:
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        with suppress(RuntimeError):  # no folder is writable
            self.dispatcher.enable_caching()
        config.CACHE_DIR = usual

    def __call__(self, *arguments: Any) -> Any:
        if not self._ready:
            self.compile_for(*arguments)
        return self.dispatcher(*arguments)


def _cache_folder(signature: str) -> Path:
    """Named after all the kernels' source, because Numba misses edits to helpers in other files."""
    source = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
    root.mkdir(parents=True, exist_ok=True)
    return root / hashlib.sha256(source + signature.encode()).hexdigest()[:16]


def vector_unit() -> tuple[int, int]:
    """The floats in a vector register of the CPU being compiled for, and the number of those registers."""
    features = (get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
    if "+avx512f" in features:
        return 16, 32
    if "+avx" in features or "+avx2" in features:
        return 8, 16
    # Every 64-bit Arm has NEON, but LLVM lists no features for Apple Silicon.
    return (4, 32) if get_process_triple().startswith(("aarch64", "arm64")) else (4, 16)
