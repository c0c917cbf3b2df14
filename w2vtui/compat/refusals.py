"""Errors that are ours, and also of the type that a script written for gensim catches."""

from importlib import import_module
from typing import Any

from w2vtui.errors import UsageError, W2VError


class CutShortError(W2VError, EOFError):
    """A file holds fewer vectors than it claims."""


class MissingLibraryError(W2VError, ImportError):
    """A method needs the `compat` extra."""


def unsupported(argument: str, remedy: str) -> UsageError:
    return UsageError(f"w2vtui.compat cannot honour {argument}.", remedy)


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
