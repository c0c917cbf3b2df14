"""What a word's periods are compared with: the words that a person names, or some that show how it changed."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from w2vtui.model.tables import Floats
from w2vtui.vectors.answers import make_axis
from w2vtui.vectors.query_syntax import split_list, unquote
from w2vtui.vectors.vectors import Vectors, best_rows

SHORTLIST = 15
_AT_ONCE = 16  # targets, each of which has a score for every word
_SEEN_ENOUGH = 20  # times, for a word to be a landmark


def named_anchors(vectors: Vectors, typed: Iterable[str]) -> Iterator[str]:
    """Commas part several words, unless they are the pairs of one axis."""
    for text in filter(None, map(str.strip, typed)):
        is_one = vectors.lexicon.find(text) is not None or len(split_list(text, ":")) > 1
        yield from [text] if is_one else split_list(text, ",")


def direction_of(vectors: Vectors, anchor: str) -> Floats:
    """Of a word, a list, or an axis such as he:she."""
    if vectors.lexicon.find(anchor) is not None:
        return vectors.resolve(anchor).unit
    if len(split_list(anchor, ":")) > 1:
        return make_axis(vectors, anchor).direction
    return vectors.resolve(unquote(anchor)).unit


def nearest_rows(vectors: Vectors, targets: Floats, count: int, left_out: set[int]) -> list[list[int]]:
    """Words seen under once in a million tokens are passed over: they lie near the centre, and so near anything."""
    counts = vectors.lexicon.vocabulary.known_counts
    is_ranked = (counts >= min(counts.sum() / 1e6, _SEEN_ENOUGH)) & (vectors.norms > 0)
    is_ranked[list(left_out)] = False
    scale = np.asarray(1 / np.maximum(vectors.norms, 1e-9), np.float32)
    bias = np.where(is_ranked, np.float32(0), np.float32(-np.inf))
    blocks = (np.asarray(targets[at : at + _AT_ONCE], np.float32) for at in range(0, len(targets), _AT_ONCE))
    return [best_rows(line * scale + bias, count) for block in blocks for line in block @ vectors.matrix.T]


def chosen_anchors(vectors: Vectors, poles: Sequence[Floats], left_out: set[int]) -> list[str]:
    """For each of two vectors, the neighbour that best tells it from the other; for one, its nearest."""
    vocabulary, chosen = vectors.lexicon.vocabulary, []
    units = np.array([pole / np.linalg.norm(pole) for pole in poles])
    for at, rows in enumerate(nearest_rows(vectors, units, SHORTLIST, left_out)):
        if rows := [row for row in rows if vocabulary.known_counts[row] >= _SEEN_ENOUGH] or rows:
            cosines = vectors.units(rows) @ units.T
            chosen.append(vocabulary.words[rows[int((2 * cosines[:, at] - cosines[:, at - 1]).argmax())]])
    return list(dict.fromkeys(chosen))
