"""Train word2vec and explore the result. Only the names in `__all__` are public; docs/python.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from w2vtui.errors import W2VError

if TYPE_CHECKING:
    from w2vtui.api import Model, Vectors, load, resume, sweep, train

__all__ = ["Model", "Vectors", "W2VError", "load", "resume", "sweep", "train"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts quickly."""
    if name in __all__:
        return getattr(import_module("w2vtui.api"), name)
    raise AttributeError(f"module 'w2vtui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
