"""Which words may be answers."""

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.errors import UsageError, W2VError
from w2vtui.model.vocabulary import Vocabulary

_WORDS_IN_A_STEP = 10_000


def _matches(subject: str, words: list[str], pattern: str) -> NDArray[np.bool_]:
    from w2vtui.bounded.child import step

    try:
        search = regex.compile(pattern).search
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise UsageError(f"“{pattern}” is not a regular expression: {error}.", "Try ing$ or ^un.") from None
    found = []
    for start in range(0, len(words), _WORDS_IN_A_STEP):
        step(subject)
        found += [search(word) is not None for word in words[start : start + _WORDS_IN_A_STEP]]
    return np.array(found, bool)


def matching(words: list[str], pattern: str) -> NDArray[np.bool_]:
    """Which words hold a match of a regular expression."""
    from w2vtui.bounded.parent import run  # a query without a pattern starts sooner

    subject = f"The pattern “{pattern}”"
    return run(subject, _matches, subject, words, pattern)


def allowed(vocabulary: Vocabulary, min_count: int, pattern: str) -> NDArray[np.bool_] | None:
    """None if every word is."""
    mask = matching(vocabulary.words, pattern) if pattern else None
    if min_count > 1:
        if vocabulary.counts is None:
            raise W2VError("Imported vectors have no counts to filter by.", "Load only the first rows with --limit.")
        mask = (vocabulary.counts >= min_count) & (True if mask is None else mask)
    return mask
