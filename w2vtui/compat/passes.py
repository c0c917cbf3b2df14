"""A script's sentences, encoded afresh for each epoch unless they are known to be the same."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.token_lists import number_tokens
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

_PLAIN = {list, tuple}


@dataclass(frozen=True)
class Part:
    """Consecutive sentences of an epoch."""

    corpus: Corpus
    sentences: int  # with the empty ones

    def __iter__(self) -> Iterator[list[Any]]:
        ids, words = self.corpus.ids, self.corpus.words
        starts = np.flatnonzero(ids >= SENTENCE_START)
        for start, end in zip(starts, np.append(starts[1:], len(ids)), strict=False):
            yield [words[word] for word in (ids[start:end] & ID_MASK).tolist()]
        yield from repeat([], self.sentences - len(starts))


def read_parts(sentences: Iterable[Any], tokens: int) -> Iterator[Part]:
    """Each ends with the sentence that brings it to so many tokens."""
    unread, count = iter(sentences), 0

    def some() -> Iterator[Any]:
        nonlocal count
        room = tokens
        for sentence in unread:
            count += 1
            yield sentence
            if (room := room - len(sentence)) <= 0:
                return

    while True:
        count = 0
        corpus = number_tokens(some())
        if not count:
            return
        yield Part(corpus, count)


def file_state(path: Any) -> tuple[Any, ...] | None:
    """What changes when a file does. None for a pipe, a URL or an open file."""
    if not isinstance(path, str | Path) or not Path(path).is_file():
        return None
    status = Path(path).stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def reader_state(reader: Any) -> Any:
    """The same, for a `LineSentence` or a `Text8Corpus`."""
    state = file_state(getattr(reader, "source", None) or getattr(reader, "fname", None))
    return state and (state, dict(vars(reader)))


def list_state(sentences: Any, may_be_edited: bool) -> Any:
    """What changes when a plain list of lists does. None for any other iterable, which may differ at each pass."""
    if type(sentences) not in _PLAIN or not _PLAIN.issuperset(map(type, sentences)):
        return None
    return list(map(tuple, sentences)) if may_be_edited else len(sentences)  # the same objects compare at once


class Passes:
    """Goes through a corpus once an epoch. Encoded parts lie in temporary files."""

    def __init__(self, read: Callable[[], Iterable[Part]], state: Callable[[], Any]) -> None:
        """The corpus is read again unless `state` gives what it gave before, and not None."""
        self._read, self._state = read, state
        self._kept: tuple[Any, list[Part]] = (None, [])
        self.is_kept = False  # of the latest pass

    def __iter__(self) -> Iterator[Part]:
        state = self._state()
        self.is_kept = state is not None
        if not self.is_kept:
            yield from self._read()
            return
        if state != self._kept[0]:
            self._kept = state, list(self._read())
        yield from self._kept[1]
