"""Files and errors as a script written for gensim expects them.

A file is a local path, packed or not, or is already open. An error is ours, and also of the type that scripts catch.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import ExpansionLimit, decompressed
from w2vtui.model.model import Model
from w2vtui.storage.loading import PickleError, load_model
from w2vtui.storage.model_file import write_model
from w2vtui.storage.outputs import EXPORT, MODEL, Claim, Holds, Inputs, Output, replacing

PathLike = str | os.PathLike[str]
USE_THE_PATCH = "To keep all of gensim, import from it and run `python -m w2vtui.patch script.py`."
_POLICY = replacing(Holds.OWN, Holds.FOREIGN)  # as in gensim, to name a file is to ask that it be replaced


class CutShortError(W2VError, EOFError):
    """A file holds fewer vectors than it claims."""


class MissingLibraryError(W2VError, ImportError):
    """A method needs the `compat` extra."""


def unsupported(what: str, remedy: str) -> UsageError:
    """For what gensim itself can do."""
    return UsageError(f"w2vtui.compat cannot honour {what}.", f"{remedy} {USE_THE_PATCH}")


def removed(name: str, successor: str) -> property:
    """An attribute of gensim 3, which can be neither read nor set."""

    def refuse(*_: object) -> Any:
        raise AttributeError(f"`{name}` belongs to gensim 3, and this is gensim 4's interface. Use {successor}.")

    return property(refuse, refuse)


def optional(module: str, needed_by: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingLibraryError(
            f"{needed_by} needs a library that is not installed ({error}).", "Run pip install pot scipy."
        ) from error


def local_path(name: PathLike) -> Path:
    if "://" in os.fspath(name):
        raise unsupported(f"the address {name}", "Give the path of a local file.")
    return Path(name).expanduser()


@contextmanager
def reading(source: PathLike | IO[Any]) -> Iterator[IO[Any]]:
    """A missing file stays a FileNotFoundError, which scripts catch. An open file is left open."""
    if isinstance(source, str | os.PathLike):
        path = local_path(source)
        with path.open("rb") as raw, decompressed(raw, ExpansionLimit(str(path), path.stat().st_size or 2**50)) as file:
            yield file
    else:
        yield source


@contextmanager
def writing(target: PathLike | IO[Any]) -> Iterator[IO[Any]]:
    """An open file is left open."""
    if isinstance(target, str | os.PathLike):
        claim = Claim([Output(local_path(target), EXPORT)], Inputs(), _POLICY)
        with claim.writing(claim.path) as file:
            yield file
    else:
        yield target


def load_own(path: Path) -> Model:
    try:
        return load_model(path)
    except PickleError as error:
        raise PickleError(error.cause, f"{USE_THE_PATCH} {error.remedy}") from None


def write_to(target: Any, model: Model, extras: dict[str, Any]) -> None:
    """Save a model to a path, or to an open file."""
    if isinstance(target, str | os.PathLike):
        from w2vtui.experiments.run_index import pin_scores  # slow to load, and only saving needs it

        claim = Claim([Output(local_path(target), MODEL)], Inputs().with_parent(model, None), _POLICY)
        pin_scores(claim.path)
        claim.save_model(model, claim.path, extras)
    else:
        write_model(target, model, extras)
