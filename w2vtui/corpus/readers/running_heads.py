"""Finds the running heads, feet and page numbers of a paged document.

They are rows at a page's edge that come again on pages nearby, or that hold the page's number. A row that is not set
apart from the text needs more evidence, and so does one in large type, which is more likely a heading.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median
from typing import NamedTuple

RUNNING_HEAD = "running head (PDF, or a foot or page number)"
_DEPTH = 3  # rows, at each edge
_NEARBY = 4  # pages, on each side
_LEVEL = 3  # points, within which two lines are at one height
_APART = 1.4  # times the usual distance between rows
_LARGE = 1.25  # times the usual size
_SAME_START = 20  # characters
_DIGITS = re.compile(r"\d{1,9}")
_ROMAN = {
    tens + units: 10 * ten + unit
    for ten, tens in enumerate(["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"])
    for unit, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens or units
}
_ONLY_A_NUMBER = re.compile(r"(?i)\W*(?:page |p\. ?)?(?:\d+|[ivxlc]+)(?: ?(?:/|of) ?\d+)?\W*")


class Line(NamedTuple):
    text: str
    height: float  # above the page's foot, in points
    size: float


@dataclass(slots=True, eq=False)
class _Row:
    page: int
    lines: list[Line]
    is_apart: bool = False  # it and the rows outside it, from the rest
    is_large: bool = False
    is_outermost: bool = False
    text: str = ""
    words: str = ""  # its text without numbers

    @property
    def height(self) -> float:
        return self.lines[0].height

    def offsets(self) -> set[int]:
        """How far its first and its last word, where they are numbers, run ahead of the page's place in the file."""
        words = re.findall(r"\w+", self.text)
        ends = (int(word) if _DIGITS.fullmatch(word) else _ROMAN.get(word.lower()) for word in words[:1] + words[-1:])
        return {number - self.page for number in ends if number is not None}

    def repeats(self, other: "_Row") -> bool:
        """Its numbers may count the pages. In the margin, a chapter's title may have each section's after it."""
        if abs(self.height - other.height) > _LEVEL:
            return False
        if self.words != other.words:
            return self.is_apart and other.is_apart and self.text[:_SAME_START] == other.text[:_SAME_START]
        pairs = zip(_DIGITS.findall(self.text), _DIGITS.findall(other.text), strict=False)
        return all(int(own) - int(theirs) in (0, self.page - other.page) for own, theirs in pairs)


def _rows(page: int, lines: list[Line]) -> list[_Row]:
    """From the top down, which need not be the order of the file."""
    rows: list[_Row] = []
    for line in sorted(lines, key=lambda line: -line.height):
        if rows and rows[-1].height - line.height < _LEVEL:
            rows[-1].lines.append(line)
        else:
            rows.append(_Row(page, [line]))
    return rows


def _edge(rows: list[_Row], spacing: float, size: float) -> list[_Row]:
    """The first rows, and one more to show where repetition ends."""
    edge = [_Row(row.page, row.lines) for row in rows[: _DEPTH + 1]]  # a short page's two edges share rows
    for at, row in enumerate(edge):
        row.text = " ".join(line.text for line in row.lines)
        row.words = _DIGITS.sub("0", row.text)
        row.is_large = row.lines[0].size > _LARGE * size
        row.is_outermost = at == 0
    # The first wide gap ends the margin.
    for at, (outer, inner) in enumerate(pairwise(edge)):
        if abs(outer.height - inner.height) > _APART * spacing:
            for row in edge[: at + 1]:
                row.is_apart = True
            break
    return edge


def _keep_to_the_margin(edges: list[list[_Row]], outward: int) -> None:
    """A row is not set apart if it stands where other pages have their text."""
    reaches = sorted(outward * next(row.height for row in edge if not row.is_apart) for edge in edges)
    for edge in edges:
        for row in edge:
            row.is_apart &= outward * row.height > reaches[3 * (len(reaches) - 1) // 4] + _LEVEL


class _Margins:
    def __init__(self, pages: Sequence[list[Line]]) -> None:
        rows = [_rows(number, lines) for number, lines in enumerate(pages, 1) if lines]
        size = median(line.size for lines in pages for line in lines)
        gaps = [upper.height - lower.height for page in rows for upper, lower in pairwise(page)]
        spacing = min(median(gaps or [size]), 2 * size)
        self._edges = [(_edge(page, spacing, size), _edge(page[::-1], spacing, size)) for page in rows]
        _keep_to_the_margin([top for top, _ in self._edges], 1)
        _keep_to_the_margin([foot for _, foot in self._edges], -1)
        self._offsets = [top[0].offsets() | foot[0].offsets() for top, foot in self._edges]

    def _nearby(self, at: int) -> list[int]:
        return [n for n in range(max(at - _NEARBY, 0), min(at + _NEARBY + 1, len(self._edges))) if n != at]

    def _has_page_number(self, at: int, row: _Row) -> bool:
        is_bare = bool(_ONLY_A_NUMBER.fullmatch(row.text))
        if not (is_bare or (row.is_apart and row.is_outermost and not row.is_large)):
            return False
        nearby, offsets = self._nearby(at), row.offsets()
        agreeing = sum(bool(offsets & self._offsets[other]) for other in nearby)
        if is_bare:
            return agreeing > 0 or (0 in offsets and row.is_outermost)
        return agreeing >= max(len(nearby) / 2, 1)  # notes are numbered too, and may come one to a page

    def _is_repeated(self, at: int, side: int, row: _Row) -> bool:
        nearby = self._nearby(at)
        times = sum(any(map(row.repeats, self._edges[other][side])) for other in nearby)
        return times >= (1 if row.is_apart and not row.is_large else max(len(nearby) / 2, 1))

    def _proven(self, at: int, side: int) -> list[_Row]:
        edge = self._edges[at][side]
        found = list(takewhile(lambda row: self._has_page_number(at, row) or self._is_repeated(at, side, row), edge))
        if len(found) < len(edge):
            return found
        # The text itself repeats, as on forms and on slides that unfold.
        return [
            row
            for row in found[:1]
            if (row.is_apart and not row.is_large and len(edge) > _DEPTH) or self._has_page_number(at, row)
        ]

    def rows(self) -> Iterator[_Row]:
        for side in (0, 1):
            proven = [self._proven(at, side) for at in range(len(self._edges))]
            # A short chapter's head comes only once, but stands where the others do.
            taken = Counter(round(edges[side][0].height) for edges in self._edges)
            heights = Counter(round(rows[0].height) for rows in proven if rows and rows[0].is_apart)
            usual = {height for height, count in heights.items() if count > max(taken[height] / 2, 2)}
            for edges, rows in zip(self._edges, proven, strict=True):
                first, *others = edges[side]
                if not rows and round(first.height) in usual and (first.is_apart or not others) and not first.is_large:
                    yield first
                yield from rows


def without_running_heads(pages: Sequence[list[Line]], left_out: Counter[str]) -> list[list[Line]]:
    """Some page must have a line."""
    rows = {(row.page, row.height): row for row in _Margins(pages).rows()}.values()
    left_out[RUNNING_HEAD] += len(rows)
    dropped = {(row.page, line) for row in rows for line in row.lines}
    return [[line for line in lines if (number, line) not in dropped] for number, lines in enumerate(pages, 1)]
