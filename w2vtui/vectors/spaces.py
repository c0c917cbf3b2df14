"""What two models have in common: their words, and whether their vectors lie in one space."""

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.vectors import Vectors

_LANDMARK_WORDS = 8
_SAME_PLACE = 0.999  # a cosine that survives a trip through a text file
_PROBED_WORDS, _FEWEST_PROBED = 500, 30
_SHARE_THAT_MEET = 0.2


def shared_words(first: Vectors, second: Vectors, floor: int = 0) -> list[str]:
    """Those seen at least `floor` times in each text, commonest first."""
    words = first.lexicon.vocabulary.words
    other_rows = second.lexicon.vocabulary.rows(words)
    usable = other_rows >= 0
    for vectors, rows in ((first, np.arange(len(first))), (second, other_rows)):
        usable &= vectors.norms[rows] > 0
        if (counts := vectors.lexicon.vocabulary.counts) is not None:
            usable &= counts[rows] >= floor
    return [words[row] for row in np.flatnonzero(usable).tolist()]


def commonest_of(used: int, shared: int) -> str:
    return f"the commonest {used:,} of {shared:,} shared words" if used < shared else f"{shared:,} shared words"


def landmark(embedding: Embedding) -> list[float]:
    """A direction by which a space is known: the mean of the first words of the model that it came from."""
    if alignment := embedding.model.alignment:
        return alignment.landmark
    mean = embedding.vectors().units(slice(_LANDMARK_WORDS)).mean(axis=0)
    return list((mean / (np.linalg.norm(mean) or 1)).tolist())


def require_one_space(first: Embedding, second: Embedding) -> list[str]:
    """Cosines between two spaces look like answers, and are noise. Returns a note if there is no telling.

    Vectors that `align` did not turn may share a space too, and then their shared words lie nearest to themselves.
    """
    ours, theirs = first.vectors(), second.vectors()
    if ours.dim == theirs.dim:
        if np.dot(landmark(first), landmark(second)) > _SAME_PLACE:
            return []
        if len(words := shared_words(ours, theirs)[:_PROBED_WORDS]) >= _FEWEST_PROBED:
            a, b = (side.units(side.lexicon.vocabulary.rows(words)) for side in (ours, theirs))
            if np.mean((a @ b.T).argmax(axis=1) == np.arange(len(words))) >= _SHARE_THAT_MEET:
                return []
        elif not any(side.record or side.model.alignment for side in (first, second)):
            return ["These files share too few words to check that they were aligned with each other."]
    raise W2VError(
        "The two models lie in different spaces, so cosines between them mean nothing.",
        "Align one with the other, and ask the result.",
    )
