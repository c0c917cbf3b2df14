"""Words that may belong in a list."""

import numpy as np

from w2vtui.lists.list_text import KeptList
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors, best_rows, rows_of

_MOST_PUSH = 0.5  # of rejected words, against 1 for the pull of the list


def suggest(vectors: Vectors, kept: KeptList, top: int) -> Table:
    """Near the list's centre and away from that of its rejected words, which counts for more as they gather."""
    centre, rejected = vectors.centre("the list", kept.words), rows_of(vectors.members(kept.rejected)[0])
    target, members = centre.unit, rows_of([centre])
    if rejected:
        away = vectors.units(rejected).mean(axis=0)
        target = target - _MOST_PUSH * len(rejected) / (len(rejected) + 2) * away / (np.linalg.norm(away) or 1)
    scores = vectors.cosines(target)
    scores[members + rejected] = -np.inf
    best, vocabulary = best_rows(scores, top), vectors.lexicon.vocabulary
    nearest = (vectors.units(best) @ vectors.units(members).T).argmax(axis=1)
    rows = [
        (vocabulary.words[row], float(scores[row]), vocabulary.count(row), centre.members[member].name)
        for row, member in zip(best, nearest, strict=True)
    ]
    return Table(("word", "score", "count", "nearest_member"), rows)
