"""A grid of character cells to draw on. Nothing on it is read as markup."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from w2vtui.display import printable
from w2vtui.tui.text import Palette

Part = str | tuple[str, str | Style]  # text, or text and its style
Item = TypeVar("Item")

_DOTS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))


@lru_cache(1024)
def shortened(word: str, width: int) -> str:
    """A long word keeps both its ends, which tell it from its relatives."""
    word = printable(word)
    if cell_len(word) <= width:
        return word
    head, tail = word[: width // 2], word[-((width - 1) // 2) :]
    while cell_len(head + tail) >= width:
        head, tail = (head[:-1], tail) if cell_len(head) > cell_len(tail) else (head, tail[1:])
    return f"{head}…{tail}"


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def width_of(parts: Iterable[Part]) -> int:
    return sum(cell_len(part if isinstance(part, str) else part[0]) for part in parts)


def around(items: Sequence[Item], at: int, most: int) -> Sequence[Item]:
    """As many as fit, with the one at `at` among them."""
    start = max(0, min(at - most // 2, len(items) - most))
    return items[start : start + most]


class Sheet:
    def __init__(self, width: int, height: int, colours: Palette) -> None:
        self.width, self.height, self.colours = width, height, colours
        self.y = 0  # where `say` writes next
        self.is_roomy = height >= 18
        self.muted, self.faint = colours.muted, colours.faint
        self.given, self.wanted = f"bold {colours.accent}", f"bold {colours.primary}"  # the input, and the target
        self.good = f"bold {colours.good}"
        self.lost: list[str] = []  # what fell off the edge, or on something else
        self._rows: list[dict[int, Segment]] = [{} for _ in range(height)]
        self._taken = [0] * height  # a bit for each cell
        self._dots: dict[tuple[int, int], tuple[int, str]] = {}

    @property
    def left(self) -> int:
        """The lines that `say` has not used."""
        return self.height - self.y

    def names(self, words: Sequence[str]) -> tuple[list[str], int]:
        """The words as they are shown, and the width of a column of them."""
        names = [shortened(word, 10 if self.width < 100 else 16) for word in words]
        return names, max(6, *map(cell_len, names))

    def is_free(self, x: int, y: int, size: int) -> bool:
        return 0 <= x <= self.width - size and 0 <= y < self.height and not self._taken[y] >> x & (1 << size) - 1

    def put(self, x: int, y: int, *parts: Part) -> int:
        """Gives the column after the last."""
        for part in parts:
            text, style = (part, "") if isinstance(part, str) else part
            if not self.is_free(x, y, size := cell_len(text)):
                self.lost += [text] * bool(text.strip())
            elif size:
                self._taken[y] |= (1 << size) - 1 << x
                self._rows[y][x] = Segment(text, Style.parse(style) if isinstance(style, str) else style)
            x += size
        return x

    def say(self, *parts: Part) -> None:
        self.put(0, self.y, *parts)
        self.y += 1

    def air(self) -> None:
        """A blank line, where there is room for such things."""
        self.y += self.is_roomy

    def flow(self, groups: Iterable[Sequence[Part]], lines: int, gap: int = 1) -> None:
        """Groups follow each other like words in a paragraph. An ellipsis stands for those beyond the last line."""
        x, last = 0, self.y + lines - 1
        for group in groups:
            if x + width_of(group) > self.width - (gap + 1) * (self.y == last):
                if self.y == last:
                    self.put(x, self.y, ("…", self.muted))
                    break
                x, self.y = 0, self.y + 1
            x = self.put(x, self.y, *group) + gap
        self.y += 1

    def line(self, points: ArrayLike, style: str, dashed: bool = False) -> None:
        """Through points in cells, in braille dots. It passes beneath any text."""
        corners = np.asarray(points, float) * [2, 4]
        for start, end in pairwise(corners):
            dots = np.linspace(start, end, min(int(abs(end - start).max()) + 2, 1000)).astype(int)
            for x, y in dots[:: 3 if dashed else 1].tolist():
                if 0 <= x < 2 * self.width and 0 <= y < 4 * self.height:
                    bits, _ = self._dots.get((x // 2, y // 4), (0, ""))
                    self._dots[x // 2, y // 4] = bits | _DOTS[x % 2][y % 4], style

    def segments(self) -> list[list[Segment]]:
        rows = [dict(row) for row in self._rows]
        for (x, y), (bits, style) in self._dots.items():
            if not self._taken[y] >> x & 1:
                rows[y][x] = Segment(chr(0x2800 + bits), Style.parse(style))
        lines = []
        for row in rows:
            line, end = [], 0
            for x, segment in sorted(row.items()):
                line += [Segment(" " * (x - end)), segment] if x > end else [segment]
                end = x + segment.cell_length
            lines.append(line)
        return lines
