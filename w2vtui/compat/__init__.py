"""gensim 4's word-vector classes, over our trainer and files. docs/other-tools.md says what differs."""

from importlib import import_module
from typing import Any

_MODULES = {
    "CallbackAny2Vec": "callbacks",
    "FastText": "fasttext",
    "KeyedVectors": "keyed_vectors",
    "LineSentence": "sentences",
    "PathLineSentences": "sentences",
    "Text8Corpus": "sentences",
    "Word2Vec": "word2vec",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that a script that only reads vectors loads no trainer."""
    if name in _MODULES:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
