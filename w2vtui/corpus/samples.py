"""The corpora that come with the program."""

import ast
import sys
import sysconfig
import textwrap
import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from w2vtui.files.cache import CacheEntry

_PACKAGE = Path(__file__).parents[1]
# In a wheel the folder is inside the package; in a checkout, beside it.
FOLDER = next(path for path in (_PACKAGE / "sample_corpora", _PACKAGE.parent / "sample_corpora") if path.is_dir())
_NOT_PROSE = {"site-packages", "dist-packages", "test", "tests", "idle_test", "lib2to3", "encodings", "pydoc_data"}


@dataclass(frozen=True)
class Sample:
    name: str
    description: str
    settings: dict[str, Any]
    watch: list[str]
    file: str = ""  # empty for the sample that is gathered on first use
    analogies: str = ""
    synthetic: bool = False

    def path(self, progress: Callable[[float], None] = lambda _: None) -> Path:
        if self.file:
            return FOLDER / self.file

        def load(folder: Path) -> Path:
            return (folder / "python-docs.txt").resolve(strict=True)

        def build(folder: Path) -> None:
            (folder / "python-docs.txt").write_text("\n\n".join(_python_prose(progress)), "utf-8", "ignore")

        return CacheEntry("samples", [sys.version, sysconfig.get_path("stdlib")], load).get(build)


@cache
def samples() -> dict[str, Sample]:
    entries = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))
    return {name: Sample(name, **entry) for name, entry in entries.items()}


def _python_prose(progress: Callable[[float], None]) -> Iterator[str]:
    """The help topics and the standard library's docstrings. Modules are parsed, never imported."""
    with suppress(ImportError):  # some distributions leave the topics out
        from pydoc_data.topics import topics

        yield from dict.fromkeys(topics.values())
    root = Path(sysconfig.get_path("stdlib"))
    folders = [path for path in root.iterdir() if path.is_dir() and path.name not in _NOT_PROSE]
    files = [*root.glob("*.py"), *(file for folder in folders for file in folder.rglob("*.py"))]
    files = sorted(file for file in files if not _NOT_PROSE & set(file.relative_to(root).parts))
    for number, file in enumerate(files):
        progress(number / len(files))
        with suppress(OSError, SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            yield from _docstrings(ast.parse(file.read_bytes()))


def _docstrings(node: ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
    for paragraph in (ast.get_docstring(node) or "").replace("\0", "").split("\n\n"):
        if paragraph.strip() and ">>>" not in paragraph:
            yield textwrap.dedent(paragraph)
    for child in node.body:
        if isinstance(child, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _docstrings(child)
