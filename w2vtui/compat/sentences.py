"""A script's corpus: files that give lists of tokens at each pass, and gensim's rules for choosing its words."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import GeneratorType
from typing import IO, Any

import numpy as np

from w2vtui.compat.passes import Part, Passes, file_state, list_state, reader_state
from w2vtui.compat.script_io import PathLike, local_path, reading
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.token_lists import number_tokens
from w2vtui.errors import UsageError
from w2vtui.files.streams import COMPRESSED_ENDINGS
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START

_LONGEST = 10_000
_CHUNK = 2**16
RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
Sentences = Iterable[Iterable[Any]]
TrimRule = Callable[[Any, int, int], int | None]

logger = logging.getLogger(__name__)


def _sentences(source: PathLike | IO[Any], longest: int, limit: int | None) -> Iterator[list[str]]:
    with reading(source) as file:
        if file is source:
            file.seek(0)
        for line in islice(file, limit):
            tokens = (line if isinstance(line, str) else line.decode()).split()
            yield from (tokens[start : start + longest] for start in range(0, len(tokens), longest))


class LineSentence:
    """One sentence to a line, with white space between its tokens."""

    def __init__(
        self, source: PathLike | IO[Any], max_sentence_length: int = _LONGEST, limit: int | None = None
    ) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit

    def __iter__(self) -> Iterator[list[str]]:
        return _sentences(self.source, self.max_sentence_length, self.limit)


class PathLineSentences:
    """As `LineSentence`, for each file of a folder in the order of their names."""

    def __init__(self, source: PathLike, max_sentence_length: int = _LONGEST, limit: int | None = None) -> None:
        self.source = source
        self.max_sentence_length = max_sentence_length
        self.limit = limit
        path = local_path(source)
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}.", "Check the path.")
        self.input_files = sorted(map(str, path.iterdir() if path.is_dir() else [path]))

    def __iter__(self) -> Iterator[list[str]]:
        for name in self.input_files:
            yield from _sentences(name, self.max_sentence_length, self.limit)


class Text8Corpus:
    """One stream of tokens, cut into sentences of equal length wherever its lines end."""

    def __init__(self, fname: PathLike, max_sentence_length: int = _LONGEST) -> None:
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        longest, unfinished = self.max_sentence_length, b""
        tokens: list[str] = []
        with reading(self.fname) as file:
            while True:
                chunk = file.read(_CHUNK)
                text = unfinished + chunk
                end = 1 + max(text.rfind(b" "), text.rfind(b"\n")) if chunk else len(text)
                tokens += text[:end].decode().split()
                ready = len(tokens) - (len(tokens) % longest if chunk else 0)
                yield from (tokens[start : start + longest] for start in range(0, ready, longest))
                tokens, unfinished = tokens[ready:], text[end:]
                if not chunk:
                    return


def check_source(sentences: Any, corpus_file: Any, passes: int) -> None:
    """Refuses what gensim refuses, with a TypeError."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("Give either the sentences or corpus_file, and only one of them.")
    if corpus_file is not None:
        if not isinstance(corpus_file, str | os.PathLike) or not local_path(corpus_file).is_file():
            raise TypeError(f"corpus_file must be the path of a file, not {corpus_file!r:.80}.")
        if os.fspath(corpus_file).endswith(COMPRESSED_ENDINGS):
            raise TypeError(f"corpus_file cannot be compressed. Pass LineSentence({corpus_file!r}) as the sentences.")
    elif not isinstance(sentences, Iterable):
        raise TypeError(f"The sentences must be an iterable of token lists, not {sentences!r:.80}.")
    elif isinstance(sentences, GeneratorType) and passes > 1:
        raise TypeError("A generator gives its sentences only once. Use a list, or an object with __iter__.")


def read_corpus(sentences: Iterable[Any] | None, corpus_file: Any) -> Part:
    seen = 0

    def counted() -> Iterator[Any]:
        nonlocal seen
        for sentence in LineSentence(corpus_file) if sentences is None else sentences:
            if not seen and isinstance(sentence, str):
                logger.warning("The sentence %.60r is a string, so its characters are the words. Split it.", sentence)
            seen += 1
            yield sentence

    corpus = number_tokens(counted())
    return Part(corpus, seen)


def passes_over(sentences: Any, corpus_file: Any, may_be_edited: bool) -> Passes:
    """Each has one part, the whole corpus."""

    def state() -> Any:
        if type(sentences) in (LineSentence, Text8Corpus):
            return reader_state(sentences)
        return file_state(corpus_file) if sentences is None else list_state(sentences, may_be_edited)

    return Passes(lambda: [read_corpus(sentences, corpus_file)], state)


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
