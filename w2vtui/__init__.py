"""Train word2vec and explore the result. Only the names in `__all__` are public; docs/python.md describes them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from w2vtui.errors import W2VError

if TYPE_CHECKING:
    from w2vtui.api.functions import load, resume, train
    from w2vtui.api.gensim_models import from_gensim
    from w2vtui.api.model import Model
    from w2vtui.api.sweeping import sweep
    from w2vtui.patch import patch_gensim, unpatch_gensim
    from w2vtui.vectors.vectors import Vectors

__all__ = [
    "Model",
    "Vectors",
    "W2VError",
    "from_gensim",
    "load",
    "patch_gensim",
    "resume",
    "sweep",
    "train",
    "unpatch_gensim",
]
_MODULES = {
    "Model": "api.model",
    "Vectors": "vectors.vectors",
    "from_gensim": "api.gensim_models",
    "sweep": "api.sweeping",
    "patch_gensim": "patch",
    "unpatch_gensim": "patch",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a command or a script starts quickly."""
    if name in __all__:
        return getattr(import_module(f"w2vtui.{_MODULES.get(name, 'api.functions')}"), name)
    raise AttributeError(f"module 'w2vtui' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
