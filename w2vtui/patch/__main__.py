"""`python -m w2vtui.patch`: runs a program as Python would, and patches gensim when the program imports it."""

import builtins
import os
import pkgutil
import runpy
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from w2vtui.patch import patch_gensim

_USAGE = """usage: python -m w2vtui.patch SCRIPT [ARGS]
       python -m w2vtui.patch -m MODULE [ARGS]

Runs a Python program, in which gensim's Word2Vec and FastText train on w2vtui's kernels."""


class _PatchOnImport:
    """A program may set its path, its warnings or BLAS's threads before it imports gensim, so we do not do so first."""

    _is_searching = False

    def find_spec(self, name: str, *_: Any) -> ModuleSpec | None:
        if name != "gensim" or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self._is_searching = False
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _PatchingLoader(name, spec.loader.path)
        return spec


class _PatchingLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        patch_gensim()


def _refuse(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def main() -> None:
    first, *rest = sys.argv[1:] or ["-"]
    if first in ("-h", "--help"):
        print(_USAGE)
        return
    if first.startswith("-") and not (first == "-m" and rest):
        _refuse(_USAGE)
    if first != "-m" and not Path(first).exists():
        _refuse(f"{sys.executable}: can't open file {str(Path(first).absolute())!r}: No such file or directory")
    if "gensim" in sys.modules:
        patch_gensim()
    sys.meta_path.insert(0, _PatchOnImport())
    # Not runpy.run_path, whose __main__ is gone before the program's threads and exit handlers have ended.
    program = sys.modules["__main__"] = ModuleType("__main__")
    vars(program).update(__builtins__=builtins, __annotations__={})
    run_module = vars(runpy)["_run_module_as_main"]  # what `python -m` itself calls
    path = str(Path(first).absolute())
    try:
        if first == "-m":
            sys.argv[:] = ["-m", *rest[1:]]
            run_module(rest[0])
        elif pkgutil.get_importer(path):  # a folder or a zip file
            sys.argv[:], sys.path[: not sys.flags.safe_path] = [first, *rest], [path]
            run_module("__main__", alter_argv=False)
        else:
            sys.argv[:] = [first, *rest]
            if not sys.flags.safe_path:
                sys.path[0] = str(Path(os.path.realpath(path)).parent)
            vars(program).update(__file__=path, __cached__=None, __loader__=SourceFileLoader("__main__", path))
            exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(program))
    except SystemExit:
        raise
    except BaseException as error:
        frames = error.__traceback__ and error.__traceback__.tb_next  # without ours
        sys.excepthook(type(error), error.with_traceback(frames), frames)
        sys.excepthook = lambda *_: None
        raise  # for Python's own exit status


if __name__ == "__main__":
    main()
