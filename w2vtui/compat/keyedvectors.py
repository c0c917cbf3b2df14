"""The module from which many scripts import `KeyedVectors`, under gensim's name for it."""

from w2vtui.compat.keyed_vectors import KeyedVectors

__all__ = ["KeyedVectors"]
