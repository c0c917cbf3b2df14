"""Finds a user's terms in text, so that each is one word whatever its spaces and punctuation.

A term is sought in the text as it was written, before the tokenizer can drop a sign of it or cut it elsewhere. A
stand-in, which every tokenizer takes for one plain word, holds its place while the rest is split.
"""

import bisect
import re
import secrets
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.languages import UNSPACED, as_turkish
from w2vtui.model.record import word_of
from w2vtui.tokenizers import STOP, Tokenizer

_NONCE = secrets.token_hex(6)  # so that no text can hold a stand-in
_STAND_IN = f"Q{_NONCE}{{}}q"  # its capital keeps it from being joined to a hyphen that ends the line before
_STAND_INS = re.compile(f"[Qq]{_NONCE}([0-9]+)q")
_AROUND = "\f"  # a stand-in. Spaces would make Chinese look as if someone had split it.
_SKIPPED = "\0"  # no text holds it
_WHITE = rf"[^\S{STOP}]"
_GAP = re.compile(rf"{_WHITE}(?:{_WHITE}+|(?<! ))")  # any white space but one plain space
_LINE_ENDS = re.compile(r"[\n\v]")
_BREAK = re.compile(r"[-\xad\u2010](?<=[^\s\-].)[ \t\r]*[\n\v][ \t]*(?=\w)")
_NEEDLESS_SPACE = regex.compile(rf"(?V1) (?<={UNSPACED}\p{{M}}* )(?=\x00*{UNSPACED})")
_HAS_UNSPACED = regex.compile(rf"(?V1){UNSPACED}")
_OPEN_EDGE = regex.compile(rf"(?V1)(?!\p{{M}})(?:(?={UNSPACED})|(?<={UNSPACED}\p{{M}}*))")
_ENDING = regex.compile(r"['’\-\u2010\u2011]\p{L}")  # New York's, New York-based
_AFTER_ELISION = regex.compile(r"(?<=(?<!\p{L})[dlDL]['’])")  # L'Assemblée, which only its context would split
_PIECE_END, _PIECE_START = regex.compile(r"(?r)\S{0,40}"), regex.compile(r"\S{0,40}")


def spellings_of(written: str, tokenizer: Tokenizer) -> list[str]:
    """A term as a model keeps it. Only the text can tell whether a lone word's I is the capital of ı."""
    forms = [written]
    if "I" in written and tokenizer.normalise("I") != "I":
        is_turkish = not set(written).isdisjoint("ığİĞ")
        forms = [as_turkish(written)] if is_turkish else [written, as_turkish(written)] if written.isalpha() else forms
    return list(dict.fromkeys(" ".join(tokenizer.normalise(form).split()) for form in forms))


class Hidden(NamedTuple):
    """A text with stand-ins for its terms, and pairs of places that are the same in it and in the text as written."""

    text: str
    places: list[int]
    written_places: list[int]

    def as_written(self, places: Any) -> NDArray[np.int64]:
        return np.asarray(np.rint(np.interp(places, self.places, self.written_places)), np.int64)

    def as_hidden(self, places: Any) -> NDArray[np.int64]:
        return np.asarray(np.rint(np.interp(places, self.written_places, self.places)), np.int64)


class _Folding(dict[int, str]):
    """Each character as the tokenizer spells it, decomposed, so that no neighbour can change that."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self.sizes = np.ones(0x110000, np.uint8)

    def __missing__(self, code: int) -> str:
        folded = unicodedata.normalize("NFD", self._tokenizer.normalise(chr(code)))
        folded = folded.replace("ς", "σ").replace("ı", "i").replace(_SKIPPED, "")  # capitals hide which is meant
        self.sizes[code] = len(folded)
        self[code] = folded
        return folded


class Terms:
    """A tokenizer's terms. Of those that overlap, the first wins, and of those that begin together, the longest."""

    def __init__(self, terms: Iterable[str], tokenizer: Tokenizer, sentence_rule: str) -> None:
        self.tokenizer = tokenizer
        self.spellings = sorted({form for term in terms for form in spellings_of(term, tokenizer)} - {""})
        self._most_line_ends = 0 if sentence_rule == "line" else 1  # within a term

    def __bool__(self) -> bool:
        return bool(self.spellings)

    def __reduce__(self) -> tuple[Any, ...]:
        """The automaton cannot be pickled."""
        return Terms, (self.spellings, self.tokenizer, "punctuation" if self._most_line_ends else "line")

    @cached_property
    def _folding(self) -> _Folding:
        return _Folding(self.tokenizer)

    @cached_property
    def _sought(self) -> tuple[list[str], list[str]]:
        """Folded and in order, and their words. A term that is a token anyway is left to the tokenizer."""
        words = {
            _NEEDLESS_SPACE.sub("", term).translate(self._folding): word_of(term)
            for term in self.spellings
            if " " in term or _HAS_UNSPACED.search(term) or self.tokenizer.tokens(term) != [term]
        }
        keys = sorted(words)
        return keys, [words[key] for key in keys]

    @cached_property
    def _automaton(self) -> Any:
        from ahocorasick_rs import AhoCorasick, Implementation

        return AhoCorasick(self._sought[0], implementation=Implementation.ContiguousNFA)

    @cached_property
    def _has_unspaced(self) -> bool:
        return any(map(_HAS_UNSPACED.search, self.spellings))

    def _closed_gap(self, gap: re.Match[str]) -> str:
        is_crossed = len(_LINE_ENDS.findall(gap[0])) <= self._most_line_ends
        return (" " if is_crossed else STOP).ljust(len(gap[0]), _SKIPPED)

    def _unwrapped(self, text: str) -> Iterator[str]:
        """At the same length, with plain spaces. A hyphen at a line's end may be the term's own, or may not."""
        readings = [text]
        if self._most_line_ends and _BREAK.search(text):
            readings = [
                _BREAK.sub(lambda match: match[0][0].ljust(len(match[0]), _SKIPPED), text),
                _BREAK.sub(lambda match: _SKIPPED * len(match[0]), text),
            ]
        for reading in readings:
            plain = _GAP.sub(self._closed_gap, reading)
            yield _NEEDLESS_SPACE.sub(_SKIPPED, plain) if self._has_unspaced else plain

    def _candidates(self, text: str) -> list[list[int]]:
        """Rows of (start, end, term), by their start and then the longest first."""
        found = [np.zeros((0, 3), np.int64)]
        for plain in self._unwrapped(text):
            if matches := self._automaton.find_matches_as_indexes(plain.translate(self._folding), overlapping=True):
                terms, starts, ends = np.array(matches).T
                sizes = self._folding.sizes[np.frombuffer(plain.encode("utf-32-le"), np.uint32)]
                places = np.append(np.repeat(np.arange(len(plain)), sizes), -1)  # of each folded character
                is_whole = (places[starts - 1] != places[starts]) & (places[ends] != places[ends - 1])
                found.append(np.column_stack([places[starts], places[ends - 1] + 1, terms])[is_whole])
        rows = np.concatenate(found)
        return list(rows[np.lexsort((-rows[:, 1], rows[:, 0]))].tolist())

    def _is_edge(self, text: str, at: int, is_start: bool) -> bool:
        """Whether a term may begin or end here: not within a word, unless the script has no spaces to tell."""
        if at in (0, len(text)) or text[at - 1 if is_start else at].isspace() or _OPEN_EDGE.match(text, at):
            return True
        if text[at - 1 : at + 1].isalnum() or unicodedata.category(text[at]).startswith("M"):
            return False
        if is_start and _AFTER_ELISION.match(text, at):
            return True
        before, after = _PIECE_END.match(text, 0, at), _PIECE_START.match(text, at)
        assert before and after
        return _leaves_words_whole(self.tokenizer, before[0], after[0], is_start)

    def _matches(self, text: str) -> Iterator[list[int]]:
        keys, reached = self._sought[0], 0
        for start, end, term in self._candidates(text) if keys else ():
            if start < reached or not self._is_edge(text, start, is_start=True):
                continue
            if self._is_edge(text, end, is_start=False) or (" " in keys[term] and _ENDING.match(text, end)):
                reached = end
                yield [start, end, term]

    def hidden(self, text: str, in_bytes: bool = False) -> Hidden:
        """Its places count characters, or else the bytes of UTF-8."""
        size: Callable[[str], int] = (lambda part: len(part.encode())) if in_bytes and not text.isascii() else len
        parts: list[str] = []
        places, written, done = [0], [0], 0
        for start, end, term in self._matches(text):
            stand_in, plain = _STAND_IN.format(term), size(text[done:start])
            parts += (text[done:start], stand_in)
            at, first = places[-1] + plain, written[-1] + plain
            last = first + size(text[start:end])
            places += (at, at + 1, at + 1 + len(stand_in), at + 2 + len(stand_in))
            written += (first, first, last, last)
            done = end
        rest = size(text[done:])
        return Hidden(_AROUND.join([*parts, text[done:]]), [*places, places[-1] + rest], [*written, written[-1] + rest])

    def restored(self, tokens: str) -> str:
        """With each stand-in turned into its term's word."""
        if not (words := self._sought[1]):
            return tokens
        return _STAND_INS.sub(lambda match: words[int(match[1])], tokens)

    def among(self, words: Iterable[str]) -> list[str]:
        """Those that are one of these words."""
        known = set(words)
        return [term for term in self.spellings if word_of(term) in known]

    def tokens(self, text: str) -> list[str]:
        if not self:
            return self.tokenizer.tokens(text)
        return self.restored(" ".join(self.tokenizer.tokens(self.hidden(text).text))).split()

    def is_unfinished(self, text: str) -> bool:
        """Whether a term may begin in this text and end in what follows."""
        keys = self._sought[0]
        for plain in self._unwrapped(text + "x") if keys else ():  # as if a word followed
            folded = plain[:-1].translate(self._folding)
            tails = (folded[at:] for at in range(len(folded)))
            for tail in (*tails, *(folded[at:].rstrip() for at in range(len(folded.rstrip())) if self._has_unspaced)):
                if (at := bisect.bisect_right(keys, tail)) < len(keys) and keys[at].startswith(tail):
                    return True
        return False


@lru_cache(2**14)
def _leaves_words_whole(tokenizer: Tokenizer, before: str, after: str, is_start: bool) -> bool:
    """Whether the term's side of a cut has the tokens that it has in the whole piece. CD4 is no part of CD4+."""
    whole, side = tokenizer.tokens(before + after), tokenizer.tokens(after if is_start else before)
    return side == (whole[len(whole) - len(side) :] if is_start else whole[: len(side)])
