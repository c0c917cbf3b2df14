"""A corpus from a program's own lists of tokens."""

import hashlib
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from w2vtui import limits
from w2vtui.corpus.corpus import Corpus, temporary_ids, word_counts
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import DOCUMENT_START, SENTENCE_START


def encode_token_lists(sentences: Iterable[Any]) -> Corpus:
    """A corpus from sentences that are already split. They are gone through once, and the tokens taken as they are."""
    index: dict[str, int] = {}
    sentence_count = 0

    def encoded() -> Iterator["array[int]"]:
        nonlocal sentence_count
        for sentence in sentences:
            if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
                raise UsageError(f"A sentence must be a list of tokens, not {sentence!r:.60}.", "Split it first.")
            if ids := array("I", (index.setdefault(token, len(index)) for token in sentence)):
                ids[0] |= SENTENCE_START | DOCUMENT_START
                sentence_count += 1
                yield ids

    tokens = temporary_ids(encoded())
    if not index:
        raise W2VError("The corpus is empty: it has no words.")
    for word in index:
        _check_token(word)
    digest = hashlib.sha256("\0".join(index).encode())
    digest.update(tokens.data)
    origin = Origin("token lists", [], digest.hexdigest()[:24], len(tokens), sentence_count, "line")
    return Corpus(tokens, [str(word) for word in index], word_counts(tokens, len(index)), origin)


def _check_token(word: object) -> None:
    if not isinstance(word, str):
        raise UsageError(f"A token must be a string, not {word!r:.60}.", "Convert it with str().")
    encoded = word.encode(errors="replace")
    if not 0 < len(encoded) <= limits.TOKEN_BYTES or "\0" in word or encoded.decode() != word:
        raise UsageError(
            f"{word!r:.60} cannot be a token.", f"Use 1 to {limits.TOKEN_BYTES:,} bytes of text, without NUL."
        )
