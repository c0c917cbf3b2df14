"""Finds where words occur in the text, and shows them as they were written."""

import bisect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice, product

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus import corpus as layout
from w2vtui.corpus.corpus import Corpus, mapped
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.readers.base import NEXT_PARAGRAPH
from w2vtui.corpus.readers.wrapping import BOTH
from w2vtui.errors import W2VError
from w2vtui.files.streams import zstd
from w2vtui.model.vocabulary import AFTER_PAUSE, ID_MASK, SENTENCE_START
from w2vtui.terms import Terms
from w2vtui.tokenizers import STOP, Tokenizer

Spellings = Sequence[tuple[str, ...]]
_STEP = 2**18
_MARGIN = 4000  # bytes of text around a mark's own
_SPACE = re.compile(r"\s+")
_PIECE = re.compile(r"\S+")
_LINK = re.compile(r"[-'_]+(?=\w)")


class LooseRun(tuple[str, ...]):
    """Tokens that someone typed. Unlike those of a model's phrase, they are also found with punctuation between."""


@dataclass(frozen=True)
class Passage:
    file: str
    line: int
    before: str
    match: str
    after: str
    place: str  # as a person would look for it
    title: str  # of its page, in a file of many
    document: int

    @property
    def text(self) -> str:
        return self.before + self.match + self.after


class Concordance:
    """Finds words among a corpus's ids, and reads only those frames of its cached text that are shown."""

    def __init__(
        self, corpus: Corpus, tokenizer: Tokenizer, documents: Documents, is_chosen: NDArray[np.bool_]
    ) -> None:
        """Only the chosen documents are searched, and for every spelling that was merged into a word."""
        self._replacements = corpus.origin.replacements
        self._terms = Terms(corpus.origin.terms, tokenizer, corpus.origin.sentence_rule)
        self._corpus = corpus = corpus.as_read
        assert corpus.folder
        self._marks = mapped(corpus.folder / layout.MARKS, np.int64).reshape(-1, 4)
        self._frames = mapped(corpus.folder / layout.FRAMES, np.int64)
        self._text = mapped(corpus.folder / layout.TEXT, np.uint8)
        self.documents, self._is_chosen = documents, is_chosen
        self._frame = lru_cache(8)(self._decompress)
        self._tokenizer = tokenizer
        self._tokens = lru_cache(2**14)(lambda piece: self._terms.restored(tokenizer.spaced(piece)).split())

    def _as_written(self, word: str) -> list[str]:
        word = self._replacements.get(word, word)
        return [word, *(old for old, new in self._replacements.items() if new == word)]

    @cached_property
    def _ids_by_word(self) -> dict[str, int]:
        return dict(zip(self._corpus.words, range(len(self._corpus.words)), strict=True))

    def _runs(self, spellings: Spellings) -> list[list[int]]:
        """The ids of each way in which the text writes them. AFTER_PAUSE is set in those that may follow one."""
        index, runs = self._ids_by_word, set()
        for spelling in spellings:
            pause = AFTER_PAUSE if isinstance(spelling, LooseRun) else 0
            for first, *rest in product(*map(self._as_written, spelling)):
                if all(word in index for word in (first, *rest)):
                    runs.add((index[first], *(index[word] | pause for word in rest)))
        return list(map(list, runs))

    def _beginnings(self, runs: list[list[int]]) -> NDArray[np.intp]:
        """The places of the runs' first words."""
        ids = self._corpus.ids
        is_first = np.zeros(len(self._corpus.words), bool)
        is_first[[run[0] for run in runs]] = True

        def begins(part: NDArray[np.integer]) -> NDArray[np.bool_]:
            return np.asarray(part == runs[0][0] if len(runs) == 1 else is_first.take(part))

        steps = range(0, len(ids) if runs else 0, _STEP)
        found = (at + np.flatnonzero(begins(ids[at : at + _STEP] & ID_MASK)) for at in steps)
        return np.concatenate([np.zeros(0, np.intp), *found])

    def _matches(self, runs: list[list[int]], starts: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        """For each run, those of some places at which it stands."""
        ids = self._corpus.ids
        keys = np.sort((ids[starts] & ID_MASK).astype(np.int64) * len(ids) + starts)  # by word, and then by place
        for first, *rest in runs:
            low, high = keys.searchsorted([first * len(ids), (first + 1) * len(ids) - len(rest)])
            places = keys[low:high] - first * len(ids)
            for offset, word in enumerate(rest, 1):  # with no other flag set, so in the same sentence
                places = places[ids[places + offset] | word & AFTER_PAUSE == word]
            yield places

    def _sentence_edges(self) -> NDArray[np.intp]:
        ids = self._corpus.ids
        begins = (at + np.flatnonzero(ids[at : at + _STEP] >= SENTENCE_START) for at in range(0, len(ids), _STEP))
        return np.concatenate([*begins, [len(ids)]])

    def shared_sentences(self, places: NDArray[np.intp], terms: Sequence[Spellings]) -> list[int]:
        """For each term, how many of the sentences that hold these places hold it too."""
        edges = self._sentence_edges()
        held = np.unique(edges.searchsorted(places, "right"))
        spans = np.column_stack([edges[held - 1], edges[held]]).ravel()
        runs = list(map(self._runs, terms))
        every_run = list(chain.from_iterable(runs))
        starts = self._beginnings(every_run)
        matches = self._matches(every_run, starts[spans.searchsorted(starts, "right") % 2 == 1])
        found = (np.concatenate([places[:0], *islice(matches, len(own))]) for own in runs)
        return [len(set(spans.searchsorted(own, "right").tolist())) for own in found]

    def occurrences(self, spellings: Spellings, everywhere: bool = False) -> NDArray[np.intp]:
        """Rows of (first token, tokens), in order. Of those that begin together, only the longest counts."""
        return next(self.occurrences_of_each([spellings], everywhere))

    def occurrences_of_each(self, terms: Sequence[Spellings], everywhere: bool = False) -> Iterator[NDArray[np.intp]]:
        """Those of many terms, in one pass over the text."""
        runs, is_all = list(map(self._runs, terms)), everywhere or self._is_chosen.all()
        every_run = list(chain.from_iterable(runs))
        matches = self._matches(every_run, self._beginnings(every_run))
        for own in runs:
            found = [np.zeros((0, 2), np.intp)]
            for run, places in zip(own, islice(matches, len(own)), strict=True):
                found.append(np.column_stack([places, np.full(len(places), len(run))]))
            rows = np.concatenate(found)
            rows = rows[np.lexsort((-rows[:, 1], rows[:, 0]))] if len(own) > 1 else rows
            rows = rows[np.diff(rows[:, 0], prepend=-1) > 0]
            yield rows if is_all else rows[self._is_chosen[self.documents.holding(rows[:, 0])]]

    def near(self, rows: NDArray[np.intp], others: NDArray[np.intp], reach: int) -> NDArray[np.intp]:
        """The occurrences that have one of the others in their sentence, within so many tokens."""
        kept, edges = np.zeros(len(rows), bool), self._sentence_edges()
        for shift in (0, 1) if len(others) else ():  # the last one before, then the first one after
            nearest = others[
                np.clip(np.searchsorted(others[:, 0], rows[:, 0] + shift) + shift - 1, 0, len(others) - 1), 0
            ]
            low, high = np.minimum(rows[:, 0], nearest), np.maximum(rows[:, 0], nearest)
            kept |= (high > low) & (high - low <= reach) & (high < edges[edges.searchsorted(low, "right")])
        return rows[kept]

    def _decompress(self, frame: int) -> bytes:
        if not 0 <= frame < len(self._frames):
            return b""
        try:
            return zstd.decompress(self._text[self._frames[frame - 1] if frame else 0 : self._frames[frame]].data)
        except zstd.ZstdError:
            raise W2VError("The cached copy of the text is damaged.", "Run `w2vtui cache --clear`.") from None

    def passage(self, token: int, length: int, context: int) -> Passage:
        """Some tokens as they were written, with about `context` characters on each side."""
        at = bisect.bisect_right(self._marks[:, 0], token) - 1
        first_token, byte, line, frame = self._marks[at].tolist()
        data = self._frame(frame)
        end = self._marks[at + 1, 1] if at + 1 < len(self._marks) and self._marks[at + 1, 3] == frame else len(data)
        earlier = (self._frame(frame - 1) if byte < _MARGIN else b"") + data[:byte]
        later = data[byte : end + _MARGIN] + (self._frame(frame + 1)[:_MARGIN] if end + _MARGIN > len(data) else b"")
        text = later.decode(errors="ignore")
        hidden = self._terms.hidden(text)
        span = self._span(hidden.text, self._words(first_token, token), self._words(token, token + length))
        start, stop = hidden.as_written(span).tolist()
        before, after = earlier[-_MARGIN:].decode(errors="ignore") + text[:start], text[stop:]
        line_end = {"line": "\n", BOTH: NEXT_PARAGRAPH}.get(self._corpus.origin.sentence_rule, STOP)
        for edge in (STOP, line_end):
            before, after = before.rpartition(edge)[2], after.partition(edge)[0]
        entry = self.documents.text(document := int(self.documents.holding(np.array(token))))
        line += text.count("\n", 0, start) - entry.first_line + 1
        return Passage(
            entry.file,
            line,
            _cut(before[::-1], context)[::-1],
            _SPACE.sub(" ", text[start:stop]),
            _cut(after, context),
            self.documents.name(document)
            if entry.row_name or entry.unit == "row"
            else f"{self.documents.name(document)}, {entry.unit} {line:,}",
            entry.title,
            document,
        )

    def _words(self, start: int, stop: int) -> list[str]:
        return [self._corpus.words[word] for word in (self._corpus.ids[start:stop] & ID_MASK).tolist()]

    def _size(self, words: Sequence[str]) -> int:
        """Their letters and digits, which are as many however the text around them had them divided."""
        if self._tokenizer.kind == "whitespace":
            return len(words)
        return sum(sum(map(str.isalnum, word)) or 1 for word in words)

    def _place(self, text: str, size: int) -> int:
        """Where a text goes past some size, by bisecting on what the tokenizer makes of a piece's beginnings."""
        for piece in _PIECE.finditer(text):
            if size < (own := self._size(self._tokens(piece[0]))):
                break
            size -= own
        else:
            return len(text)
        ends = range(piece.start() + 1, piece.end())
        return piece.start() + bisect.bisect_right(
            ends, size, key=lambda end: self._size(self._tokens(text[piece.start() : end]))
        )

    def _span(self, text: str, skipped: list[str], words: list[str]) -> tuple[int, int]:
        """Where some words lie in a text that has others before them."""
        start = self._place(text, self._size(skipped))
        rest = text[start : start + _MARGIN // 4]
        rest, wanted = rest[: self._place(rest, self._size(words))], _unlinked(words)
        return start, start + bisect.bisect_left(
            range(len(rest)), True, key=lambda end: _unlinked(self._tokens(rest[:end])).startswith(wanted)
        )


def _unlinked(words: Sequence[str]) -> str:
    """Without what the words' context decides."""
    return _LINK.sub("", "".join(words)).replace("ı", "i")


def _cut(text: str, most: int) -> str:
    """The start of some text, on one line and ending between words where it can."""
    text = _SPACE.sub(" ", text[: 4 * most]).rstrip()
    return text if len(text) <= most else (text[: most + 1].rpartition(" ")[0] or text[:most]) + "…"
