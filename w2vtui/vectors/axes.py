"""Directions of meaning, defined by pairs of words."""

from dataclasses import dataclass

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.vectors.query_syntax import split_list, unquote
from w2vtui.vectors.vectors import Vectors, Word


@dataclass(frozen=True)
class Axis:
    low: str
    high: str
    words: list[Word]
    direction: Floats  # of unit length, from the first word of each pair towards the second


def make_axis(vectors: Vectors, text: str) -> Axis:
    """From pairs such as `he:she, man:woman`."""
    parts = split_list(text, ",")
    if len(parts) == 1 and len(split_list(text, ":")) > 2:
        parts = split_list(text, " ")
    pairs = [split_list(part, ":") for part in parts]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise W2VError("An axis is made of pairs of words.", "Write he:she, man:woman.")
    words = [vectors.resolve(unquote(word)) for pair in pairs for word in pair]
    direction = np.mean([high.unit - low.unit for low, high in zip(words[::2], words[1::2], strict=True)], axis=0)
    if (length := np.linalg.norm(direction)) < 1e-6:
        raise W2VError("These pairs cancel out, so they make no axis.")
    return Axis(words[0].name, words[1].name, words, direction / length)
