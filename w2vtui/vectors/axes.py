"""Directions of meaning, defined by pairs of words."""

from dataclasses import dataclass

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.model.tables import Floats
from w2vtui.vectors.query_syntax import split_list, unquote
from w2vtui.vectors.vectors import Vectors


@dataclass(frozen=True)
class Axis:
    low: str
    high: str
    rows: list[int]
    direction: Floats  # of unit length, from the first word of each pair towards the second


def make_axis(vectors: Vectors, text: str) -> Axis:
    """From pairs such as `he:she, man:woman`."""
    parts = split_list(text, ",")
    if len(parts) == 1 and len(split_list(text, ":")) > 2:
        parts = split_list(text, " ")
    pairs = [split_list(part, ":") for part in parts]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise W2VError("An axis is made of pairs of words.", "Write he:she, man:woman.")
    rows = [vectors.lexicon.row(unquote(word)) for pair in pairs for word in pair]
    direction = (vectors.units(rows[1::2]) - vectors.units(rows[::2])).mean(axis=0)
    if (length := np.linalg.norm(direction)) < 1e-6:
        raise W2VError("These pairs cancel out, so they make no axis.")
    return Axis(vectors.words[rows[0]], vectors.words[rows[1]], rows, direction / length)
