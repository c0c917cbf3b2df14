"""Calls kernels. Their object code is cached on disk, and Numba is loaded only to make what the cache lacks."""

import ctypes
import hashlib
import os
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import llvmlite

from w2vtui.files.folders import cache_folder
from w2vtui.files.manifest import is_whole, seal
from w2vtui.kernels import machine_code
from w2vtui.kernels.arguments import Group, Kind, pack

_CODE = "kernel.o"


class Kernel:
    """A function of one of this package's modules, compiled for each kind of arguments. It releases the GIL."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self._name = module, name
        self._entries: dict[Kind, Callable[[Any], int]] = {}

    def compile_for(self, *arguments: Any) -> None:
        self._entry(pack(arguments, []))

    def is_compiled_for(self, *arguments: Any) -> bool:
        kind = pack(arguments, [])
        return kind in self._entries or bool(_stored(self._folder(kind)))

    def _folder(self, kind: Kind) -> Path:
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
        key = f"{_source_hash()} {llvmlite.__version__} {machine_code.target()} {self._module}.{self._name}{kind}"
        return root / hashlib.sha256(key.encode()).hexdigest()[:16]

    def __call__(self, *arguments: Any) -> Any:
        """Returns nothing, an integer, or a tuple of them."""
        packed: list[int] = []
        entry = self._entry(pack(arguments, packed))
        words = (ctypes.c_int64 * len(packed))(*packed)
        if (count := entry(words)) == machine_code.FAILED:
            raise RuntimeError(f"The kernel {self._name} raised an exception.")
        return tuple(words[:count]) if count > 1 else words[0] if count else None

    def _entry(self, kind: Kind) -> Callable[[Any], int]:
        if not (entry := self._entries.get(kind)):
            code = _cached(self._folder(kind), lambda: _interruptibly(lambda: self._compile(kind)))
            entry = self._entries[kind] = machine_code.load(code)
        return entry

    def _compile(self, kind: Kind) -> bytes:
        from w2vtui.kernels.compiler import object_code

        assert isinstance(kind, Group)
        return object_code(getattr(import_module(f"{__package__}.{self._module}"), self._name), kind)


def _interruptibly(work: Callable[[], bytes]) -> bytes:
    """Ctrl-C would wait for LLVM, or be lost in its callbacks, so the calling thread only waits, and may leave."""
    result: Future[bytes] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    (thread := threading.Thread(target=run, name="compile", daemon=True)).start()
    while not wait([result], 0.1).done:  # on Windows, a wait without an end cannot be interrupted
        pass
    thread.join()
    return result.result()


def _cached(folder: Path, make: Callable[[], bytes]) -> bytes:
    """Where the cache cannot be written, each process makes its own."""
    if code := _stored(folder):
        return code
    from filelock import FileLock

    with ExitStack() as held:
        with suppress(OSError):
            folder.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(folder.with_suffix(".lock")))  # another process may be making the same
        if not (code := _stored(folder)):
            code = make()
            with suppress(OSError):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                (folder / _CODE).write_bytes(code)
                seal(folder)
    return code


def _stored(folder: Path) -> bytes:
    """Nothing, unless it is whole: LLVM would run damaged code."""
    with suppress(OSError):
        if is_whole(folder):
            return (folder / _CODE).read_bytes()
    return b""


@cache
def _source_hash() -> str:
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
