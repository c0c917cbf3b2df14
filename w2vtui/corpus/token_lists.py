"""A corpus from a program's own lists of tokens."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.corpus.corpus import Corpus, temporary_ids, word_counts
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import DOCUMENT_START, SENTENCE_START

_BATCH = 2**15  # tokens


def encode_token_lists(sentences: Iterable[Any]) -> Corpus:
    """A corpus from sentences that are already split. They are gone through once, and the tokens taken as they are."""
    corpus = number_tokens(map(_checked_sentence, sentences))
    if not corpus.words:
        raise W2VError("The corpus is empty: it has no words.")
    for word in corpus.words:
        _check_token(word)
    return replace(corpus, words=[str(word) for word in corpus.words])


def number_tokens(sentences: Iterable[Iterable[Any]]) -> Corpus:
    """Without any check: the words are whatever can be a key of a dict, and there may be none."""
    index: dict[Any, int] = defaultdict(count().__next__)
    sentence_count = 0

    def batches() -> Iterator[NDArray[np.uint32]]:
        nonlocal sentence_count
        ids = array("I")
        starts: list[int] = []
        for sentence in sentences:
            start = len(ids)
            ids.extend(map(index.__getitem__, sentence))  # no Python code runs for a token, even a new one
            if len(ids) > start:
                starts.append(start)
                sentence_count += 1
            if len(ids) >= _BATCH:
                yield _flagged(ids, starts)
                ids, starts = array("I"), []
        yield _flagged(ids, starts)

    tokens = temporary_ids(batches())
    digest = hashlib.sha256("\0".join(map(str, index)).encode(errors="replace"))
    digest.update(tokens.data)
    origin = Origin("token lists", [], digest.hexdigest()[:24], len(tokens), sentence_count, "line")
    return Corpus(tokens, list(index), word_counts(tokens, len(index)), origin)


def _flagged(ids: "array[int]", starts: list[int]) -> NDArray[np.uint32]:
    tokens = np.frombuffer(ids, np.uint32)
    tokens[starts] |= np.uint32(SENTENCE_START | DOCUMENT_START)
    return tokens


def _checked_sentence(sentence: object) -> Iterable[Any]:
    if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
        raise UsageError(f"A sentence must be a list of tokens, not {sentence!r:.60}.", "Split it first.")
    return sentence


def _check_token(word: object) -> None:
    if not isinstance(word, str):
        raise UsageError(f"A token must be a string, not {word!r:.60}.", "Convert it with str().")
    encoded = word.encode(errors="replace")
    if not 0 < len(encoded) <= limits.TOKEN_BYTES or "\0" in word or encoded.decode() != word:
        raise UsageError(
            f"{word!r:.60} cannot be a token.", f"Use 1 to {limits.TOKEN_BYTES:,} bytes of text, without NUL."
        )
