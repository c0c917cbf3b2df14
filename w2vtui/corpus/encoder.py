"""Text to word ids, a chunk at a time.

Compiled code splits on white space and numbers the pieces. Only pieces not seen before go through the tokenizer, so
Unicode rules cost time per distinct piece, not per token.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.corpus.corpus import STEP
from w2vtui.errors import W2VError
from w2vtui.kernels import entries, text_layout
from w2vtui.languages import CUT
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.terms import Hidden, Terms
from w2vtui.tokenizers import BREAK, Tokenizer

# Pieces are only a cache of the tokenizer's work, so they are forgotten when they take too much memory.
_MOST_PIECES = 2**21
_MOST_PIECE_BYTES = 2**25


TokenAt = Callable[[NDArray[np.int64]], NDArray[np.int64]]
_BREAK = BREAK.encode(errors="surrogateescape")
_CUT = CUT.encode(errors="surrogateescape")
_PREFIXES = {b"well", b"ill", b"self", b"half"}


class TokenTooLongError(Exception):
    """The encoder does not know in which file."""


def token_too_long(name: str) -> W2VError:
    return W2VError(
        f"{name} has a token of over {limits.TOKEN_BYTES:,} bytes, which is the limit.",
        "Check that it is text, with spaces between its words.",
    )


def _grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    if size <= len(array):
        return array
    larger = np.zeros(2 * size, array.dtype)
    larger[: len(array)] = array
    return larger


class _Interner:
    """Numbers distinct runs of bytes, the reserved separators first."""

    def __init__(self) -> None:
        self.size = 0
        self.starts = np.zeros(1, np.int64)
        self._arena = np.zeros(0, np.uint8)
        self._slots = np.zeros((1, 2), np.int64)
        self.number(b"")

    def number(self, text: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """The ids in some text, and the offset of each."""
        most = self.size + len(text) // 2 + 1 + text_layout.RESERVED
        self._arena = _grown(self._arena, self.starts[self.size] + len(text) + 1 + 2 * text_layout.RESERVED)
        self.starts = _grown(self.starts, most + 1)
        if most * 4 > len(self._slots) * 3:
            known = text_layout.RESERVED_PIECES + (self.since(text_layout.RESERVED) if self.size else b"")
            self._slots, self.size = np.zeros((2 << most.bit_length(), 2), np.int64), 0
            self._intern(known)
        return self._intern(text)

    def _intern(self, text: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        data = np.frombuffer(text + b" " * text_layout.PADDING, np.uint8)
        ids, offsets = np.empty(len(data), np.uint32), np.empty(len(data), np.uint32)
        count, self.size = entries.intern(data, self._slots, self._arena, self.starts, self.size, ids, offsets)
        return ids[:count], offsets[:count]

    def since(self, first: int) -> bytes:
        """The entries from this id on, one a line."""
        return self._arena[self.starts[first] : self.starts[self.size]].tobytes()


class Prepared(NamedTuple):
    """A chunk that ends between two tokens, after the work that needs no earlier chunk."""

    written: bytes
    hidden: Hidden | None  # if there are terms
    text: bytes  # with any terms hidden
    marked: bytes


class Encoder:
    def __init__(self, tokenizer: Tokenizer, sentences: str, terms: Sequence[str] = ()) -> None:
        self._tokenizer = tokenizer
        self.terms = Terms(terms, tokenizer, sentences)
        self._sentences, self._by_punctuation = sentences, sentences == "punctuation"
        self._words = _Interner()
        self._counts = np.zeros(text_layout.RESERVED, np.int64)
        self._state = np.zeros(4, np.int64)
        self._forget_pieces()

    def _forget_pieces(self) -> None:
        self._pieces = _Interner()
        self._expansion_starts = np.zeros(text_layout.RESERVED + 1, np.uint32)
        self._expansions = np.zeros(0, np.uint32)

    @property
    def line(self) -> int:
        """How many line ends have been encoded."""
        return int(self._state[text_layout.LINE])

    def prepare(self, written: bytes) -> Prepared:
        """Changes nothing here, so it may run while another thread encodes."""
        hidden = self.terms.hidden(written.decode(), in_bytes=True) if self.terms else None
        text = hidden.text.encode() if hidden else written
        return Prepared(written, hidden, text, self._tokenizer.marked(text, self._by_punctuation))

    def encode(self, chunk: Prepared) -> tuple[NDArray[np.uint32], NDArray[np.int64], TokenAt]:
        """Its tokens, sparse marks in it as (token, byte, line), and a function that counts the tokens before some
        bytes of it.
        """
        line, hidden = self.line, chunk.hidden
        tokens, marks, token_at = self._encode(chunk.text, chunk.marked)
        if hidden is None:
            return tokens, marks, token_at
        line_ends = np.flatnonzero(np.frombuffer(chunk.written, np.uint8) == ord("\n"))  # some lie within terms
        marks[:, 1] = hidden.as_written(marks[:, 1])
        marks[:, 2] = line + np.searchsorted(line_ends, marks[:, 1])
        self._state[text_layout.LINE] = line + len(line_ends)
        return tokens, marks, lambda places: token_at(hidden.as_hidden(places))

    def _encode(self, text: bytes, marked: bytes) -> tuple[NDArray[np.uint32], NDArray[np.int64], TokenAt]:
        if self._pieces.size > _MOST_PIECES or self._pieces.starts[self._pieces.size] > _MOST_PIECE_BYTES:
            self._forget_pieces()
        known = self._pieces.size
        pieces, offsets = self._pieces.number(marked.replace(_CUT, b" "))
        if _CUT in marked:  # places are those of the text as it was
            cuts = np.flatnonzero(np.frombuffer(marked, np.uint8) == ord(_CUT))
            offsets -= np.searchsorted(cuts, offsets).astype(np.uint32)
            marked = marked.replace(_CUT, b"")
        if self._pieces.size > known:
            self._learn_pieces(known)
        tokens = np.empty(len(text), np.uint32)
        marks = np.empty((len(pieces) // text_layout.MARK_EVERY + 1, 3), np.int64)
        breaks_to_stop = 1 if self._sentences == "line" else 2
        count = entries.expand(
            pieces, self._expansion_starts, self._expansions, breaks_to_stop, self._state, self._counts, tokens, marks
        )
        marks = marks[: self._state[text_layout.MARKS]]
        marks[:, 1] = offsets[marks[:, 1]]
        if marked != text:  # a line end within a broken word still counts
            before, after = (np.frombuffer(data, np.uint8) == ord("\n") for data in (text, marked))
            hidden = np.flatnonzero(before != after)
            marks[:, 2] += np.searchsorted(hidden, marks[:, 1])
            self._state[text_layout.LINE] += len(hidden)

        def token_at(places: NDArray[np.int64]) -> NDArray[np.int64]:
            after = np.searchsorted(offsets, places.astype(np.uint32))
            return np.where(after < len(pieces), pieces.take(after, mode="clip") if len(pieces) else 0, count).astype(
                np.int64
            )

        return tokens[:count], marks, token_at

    def _learn_pieces(self, first: int) -> None:
        pieces = self._pieces.since(first).decode(errors="surrogateescape")
        spaced = self.terms.restored(self._tokenizer.spaced(pieces, self._by_punctuation))
        known = self._words.size
        words, _ = self._words.number(spaced.encode(errors="surrogateescape"))
        if np.diff(self._words.starts[known : self._words.size + 1]).max(initial=0) > limits.TOKEN_BYTES + 1:
            raise TokenTooLongError
        if self._words.size > limits.VOCABULARY:
            raise W2VError(f"The corpus has over {limits.VOCABULARY:,} distinct tokens, which is the limit.")
        self._counts = _grown(self._counts, self._words.size)
        is_end = words == text_layout.LINE_END
        ends, words = np.flatnonzero(is_end), words[~is_end]
        used = int(self._expansion_starts[first])
        self._expansions = _grown(self._expansions, used + len(words))
        self._expansions[used : used + len(words)] = words
        self._expansion_starts = _grown(self._expansion_starts, self._pieces.size + 1)
        self._expansion_starts[first + 1 : self._pieces.size + 1] = used + ends - np.arange(len(ends))

    def words(self) -> bytes:
        """Every word seen, one a line, in the order of their ids. Some may hold a BREAK."""
        return self._words.since(text_layout.RESERVED)

    def counts(self) -> NDArray[np.int64]:
        return self._counts[text_layout.RESERVED : self._words.size]


def load_kernels() -> None:
    """Compile the kernels, or fetch them from their cache."""
    encoder = Encoder(Tokenizer(), "line")
    encoder.encode(encoder.prepare(b""))


def _mended(word: bytes, seen: dict[bytes, int]) -> bytes:
    """A word that was broken at a line's end, with a hyphen if it has its own. The whole corpus is the evidence."""
    solid, hyphenated = word.replace(_BREAK, b""), word.replace(_BREAK, b"-")
    if solid in seen or hyphenated in seen:
        return hyphenated if seen.get(hyphenated, 0) > seen.get(solid, 0) else solid
    parts = word.split(_BREAK)
    is_compound = b"-" in word or parts[0].lower() in _PREFIXES or all(part in seen for part in parts)
    return hyphenated if is_compound else solid


def mend_broken_words(ids: Path, words: bytes, counts: NDArray[np.int64]) -> tuple[bytes, NDArray[np.int64]]:
    """The words, one a line, and their counts, once no word holds a BREAK. The file of ids is renumbered to match."""
    if _BREAK not in words:
        return words, counts
    seen = dict(zip(words.split(b"\n")[:-1], counts.tolist(), strict=True))
    index: dict[bytes, int] = {}
    spellings = (_mended(word, seen) if _BREAK in word else word for word in seen)
    new_ids = np.array([index.setdefault(word, len(index)) for word in spellings], np.uint32)
    with ids.open("r+b") as file:
        while len(part := np.frombuffer(file.read(4 * STEP), np.uint32)):
            file.seek(-part.nbytes, 1)
            file.write((part & ~np.uint32(ID_MASK) | new_ids[part & ID_MASK]).data)
    merged = np.zeros(len(index), np.int64)
    np.add.at(merged, new_ids, counts)
    return b"\n".join([*index, b""]), merged
