"""Which words may be answers."""

import time

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.errors import UsageError, W2VError
from w2vtui.model.vocabulary import Vocabulary

_PATIENCE = 10  # seconds


def matching(words: list[str], pattern: str) -> NDArray[np.bool_]:
    """Which words hold a match of a regular expression."""
    try:
        search = regex.compile(pattern).search
    except (regex.error, RecursionError, OverflowError) as error:
        raise UsageError(f"“{pattern}” is not a regular expression: {error}.", "Try ing$ or ^un.") from None
    deadline = time.monotonic() + _PATIENCE
    try:
        found = (search(word, timeout=max(deadline - time.monotonic(), 0)) is not None for word in words)
        return np.fromiter(found, bool, len(words))
    except TimeoutError:
        raise W2VError(f"The pattern “{pattern}” takes too long to match.", "Make it simpler.") from None


def allowed(vocabulary: Vocabulary, min_count: int, pattern: str) -> NDArray[np.bool_] | None:
    """None if every word is."""
    mask = matching(vocabulary.words, pattern) if pattern else None
    if min_count > 1:
        if vocabulary.counts is None:
            raise W2VError("Imported vectors have no counts to filter by.", "Load only the first rows with --limit.")
        mask = (vocabulary.counts >= min_count) & (True if mask is None else mask)
    return mask
