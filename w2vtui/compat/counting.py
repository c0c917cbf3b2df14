"""Reads a script's corpus, and chooses its words by gensim's rules."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import GeneratorType
from typing import Any

import numpy as np

from w2vtui.compat.opening import local_path
from w2vtui.compat.sentences import LineSentence
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.token_lists import number_tokens
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
Sentences = Iterable[Iterable[Any]]
TrimRule = Callable[[Any, int, int], int | None]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Text:
    """A corpus, read once."""

    corpus: Corpus
    sentences: int  # with the empty ones


def check_source(sentences: Any, corpus_file: Any, passes: int) -> None:
    """Refuses what gensim refuses, with a TypeError."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("Give either the sentences or corpus_file, and only one of them.")
    if corpus_file is not None:
        if not isinstance(corpus_file, str | os.PathLike) or not local_path(corpus_file).is_file():
            raise TypeError(f"corpus_file must be the path of a file, not {corpus_file!r:.80}.")
        if os.fspath(corpus_file).endswith((".gz", ".bz2", ".xz", ".zst")):
            raise TypeError(f"corpus_file cannot be compressed. Pass LineSentence({corpus_file!r}) as the sentences.")
    elif not isinstance(sentences, Iterable):
        raise TypeError(f"The sentences must be an iterable of token lists, not {sentences!r:.80}.")
    elif isinstance(sentences, GeneratorType) and passes > 1:
        raise TypeError("A generator gives its sentences only once. Use a list, or an object with __iter__.")


def read_text(sentences: Iterable[Any] | None, corpus_file: Any) -> Text:
    seen = 0

    def counted() -> Iterator[Any]:
        nonlocal seen
        for sentence in LineSentence(corpus_file) if sentences is None else sentences:
            if not seen and isinstance(sentence, str):
                logger.warning("The sentence %.60r is a string, so its characters are the words. Split it.", sentence)
            seen += 1
            yield sentence

    corpus = number_tokens(counted())
    return Text(corpus, seen)


def is_kept(word: Any, count: int, min_count: int, rule: TrimRule | None) -> bool:
    verdict = rule(word, count, min_count) if rule else RULE_DEFAULT
    return verdict == RULE_KEEP or (verdict != RULE_DISCARD and count >= min_count)


def count_words(corpus: Corpus, most: int | None, rule: TrimRule | None) -> dict[Any, int]:
    """In order of first appearance. Whenever a sentence leaves more than `most` words, the rarest are forgotten."""
    if not most or len(corpus.words) <= most:
        return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
    counts: Counter[Any] = Counter()
    least = 1
    for sentence in np.split(corpus.ids, np.flatnonzero(corpus.ids >= SENTENCE_START)[1:]):
        counts.update(map(corpus.words.__getitem__, (sentence & ID_MASK).tolist()))
        if len(counts) > most:
            counts = Counter({word: count for word, count in counts.items() if is_kept(word, count, least, rule)})
            least += 1
    return dict(counts)


def count_that_leaves(counts: Mapping[Any, int], most: int | None) -> int:
    """The lowest min_count that leaves no more than so many words."""
    return 0 if most is None or len(counts) <= most else sorted(counts.values(), reverse=True)[most] + 1
