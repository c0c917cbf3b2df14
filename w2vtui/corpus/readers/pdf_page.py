"""The lines of a PDF's page, with what only the glyphs' places can tell: accents, raised numbers and heights."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from w2vtui.corpus.readers.base import one_line
from w2vtui.corpus.readers.running_heads import Line

_GONE = "\0"  # stands in for a character that is taken out, so that the others keep their indexes
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
# PDFium's marks for a hyphen at a line's end, which then has no break.
_SPELLING = str.maketrans({**_LIGATURES, "\x02": "-", "\ufffe": "-", _GONE: ""})
_TO_RESPELL = re.compile("[\0\x02\ufffeﬀ-ﬆ]")
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_MARKS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_MARKS)}]")
_DOTTED = {"ı": "i", "ȷ": "j"}  # TeX takes the dot off to make room for an accent
_NUMBERS = re.compile(r"[0-9](?:[0-9,–-]*[0-9])?")
_REACH = 4  # characters, of which some may be breaks that PDFium has added


class _Glyph(NamedTuple):
    """Measured in points, along its own baseline and at right angles to it."""

    along: float
    height: float
    size: float


class PageText:
    def __init__(self, layer: pypdfium2.PdfTextPage) -> None:
        self._layer = layer.raw
        self.text: str = layer.get_text_range(errors="replace")
        self._has_pairs = len(self.text.encode("utf-16-le")) > 2 * len(self.text)
        self._characters = list(self.text)
        self._glyphs: dict[int, _Glyph] = {}
        self._matrix, self._x, self._y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()

    def _index(self, at: int) -> int:
        """PDFium counts in UTF-16, and also counts characters that it leaves out of the text."""
        units = len(self.text[:at].encode("utf-16-le")) // 2 if self._has_pairs else at
        index: int = raw.FPDFText_GetCharIndexFromTextIndex(self._layer, units)
        return index

    def _glyph(self, at: int) -> _Glyph:
        if at not in self._glyphs:
            self._glyphs[at] = self._measured(at)
        return self._glyphs[at]

    def _measured(self, at: int) -> _Glyph:
        index = self._index(at)
        raw.FPDFText_GetMatrix(self._layer, index, self._matrix)
        raw.FPDFText_GetCharOrigin(self._layer, index, self._x, self._y)
        x, y, matrix = self._x.value, self._y.value, self._matrix
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        size = abs(raw.FPDFText_GetFontSize(self._layer, index) * (matrix.d * cos - matrix.c * sin))
        return _Glyph(x * cos + y * sin, y * cos - x * sin, size)

    def _span(self, at: int) -> tuple[float, float]:
        """The left and right of its ink."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        raw.FPDFText_GetCharBox(self._layer, self._index(at), left, right, bottom, top)
        return left.value, right.value

    def _neighbour(self, at: int, step: int) -> int | None:
        """The next character that shows, in that direction."""
        near = range(at + step, at + step * _REACH, step)
        return next((n for n in near if 0 <= n < len(self.text) and not self.text[n].isspace()), None)

    def _take_out(self, start: int, end: int) -> None:
        self._characters[start:end] = _GONE * (end - start)

    def _place_accent(self, at: int) -> None:
        """TeX draws an accent and its letter as two glyphs, one over the other."""
        middle = sum(self._span(at)) / 2
        for other in (self._neighbour(at, 1), self._neighbour(at, -1)):
            if other is None or not (letter := self._characters[other]).isalpha() or letter in _MARKS:
                continue
            left, right = self._span(other)
            glyph = self._glyph(other)
            slack = 0.1 * glyph.size  # an italic leans, and so does its accent
            if left - slack < middle < right + slack and abs(self._glyph(at).height - glyph.height) < glyph.size / 2:
                first, last = sorted((at, other))
                self._take_out(first, last + 1)
                whole = unicodedata.normalize("NFC", _DOTTED.get(letter, letter) + _MARKS[self.text[at]])
                self._characters[first : first + len(whole)] = whole
                return

    def _is_raised(self, at: int, beside: int | None, length: int) -> bool:
        if beside is None:
            return False
        mark, base = self._glyph(at), self._glyph(beside)
        is_small = mark.size < 0.9 * base.size or (abs(at - beside) <= length and mark.size <= base.size)
        is_near = abs(mark.along - base.along) < (length + 1) * base.size
        return is_small and is_near and 0.2 * base.size < mark.height - base.height < 0.7 * base.size

    def _drop_note_number(self, first: int, last: int) -> bool:
        """If the end of these digits is raised. In "1914³" the others are not."""
        if self.text[first:last] and (height := self._glyph(last).height) > self._glyph(first).height + 1:
            first = next(at for at in range(first, last + 1) if abs(self._glyph(at).height - height) < 1)
        before, after, length = self._neighbour(first, -1), self._neighbour(last, 1), last + 1 - first
        if self._is_raised(first, before, length):
            assert before is not None
            self._take_out(before + 1, last + 1)
            if self.text[last + 1 : last + 2].isalpha():
                self._characters[last] = " "
        elif self._is_raised(last, after, length):  # it begins the note itself
            self._take_out(first, last + 1)
        else:
            return False
        return True

    def lines(self, left_out: Counter[str]) -> list[Line]:
        for accent in _ACCENT.finditer(self.text):
            self._place_accent(accent.start())
        for number in _NUMBERS.finditer(self.text):
            left_out["raised number (PDF)"] += self._drop_note_number(number.start(), number.end() - 1)
        lines = []
        for found in _LINE.finditer("".join(self._characters)):
            text = found[0]
            if text := one_line(text.translate(_SPELLING) if _TO_RESPELL.search(text) else text):
                _, height, size = self._glyph(self._typical(*found.span()))
                lines.append(Line(text, height, size))
        return lines

    def _typical(self, start: int, end: int) -> int:
        """A character from the middle of a line, since the first may be a bullet or a large initial."""
        for at in range((start + end) // 2, end):
            if self._characters[at].isalnum():
                return at
        return next(at for at in range(start, end) if self._characters[at].strip(_GONE).strip())
