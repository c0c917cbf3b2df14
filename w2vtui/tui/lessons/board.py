"""What the lessons draw on, and the small figures that several of them use."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from textual.color import Color

from w2vtui.display import printable
from w2vtui.training.reference import Matrix
from w2vtui.training.toy import Place
from w2vtui.tui.text import Palette, bar
from w2vtui.tui.widgets.canvas import Canvas, Part

Item = TypeVar("Item")


@lru_cache(1024)
def shortened(word: str, width: int) -> str:
    """A word cut to a width. It keeps both its ends, which tell it from its relatives."""
    word = printable(word)
    if cell_len(word) <= width:
        return word
    head, tail = word[: width // 2], word[-((width - 1) // 2) :]
    while cell_len(head + tail) >= width:
        head, tail = (head[:-1], tail) if cell_len(head) > cell_len(tail) else (head, tail[1:])
    return f"{head}…{tail}"


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def row_label(name: str, width: int, is_marked: bool, marked_style: str, style: str = "") -> Part:
    """A row's name, in a column of names so wide, after a pointer if the row is marked."""
    pointer = "▶" if is_marked else " "
    return padded(f"{pointer} {name}", width + 3), marked_style if is_marked else style


def centred(text: str, width: int) -> str:
    return padded(" " * ((width - cell_len(text)) // 2) + text, width)


def width_of(parts: Iterable[Part]) -> int:
    return sum(cell_len(part if isinstance(part, str) else part[0]) for part in parts)


def around(items: Sequence[Item], at: int, most: int) -> Sequence[Item]:
    """As many as fit, with the one at `at` among them."""
    start = max(0, min(at - most // 2, len(items) - most))
    return items[start : start + most]


class Board(Canvas):
    """A canvas that is written on from the top down, in the lessons' colours."""

    def __init__(self, width: int, height: int, colours: Palette) -> None:
        super().__init__(width, height)
        self.y = 0  # where `say` writes next
        self.is_roomy = height >= 18
        self.gap = 1 if self.is_roomy else 0  # lines between the parts of a picture
        self.colours = colours
        self.muted, self.faint = colours.muted, colours.faint
        self.given = f"bold {colours.accent}"  # the input
        self.wanted = f"bold {colours.primary}"  # the target
        self.good = f"bold {colours.good}"

    @property
    def left(self) -> int:
        """The lines that `say` has not used."""
        return self.height - self.y

    def names(self, words: Sequence[str]) -> tuple[list[str], int]:
        """The words as they are shown, and the width of a column of them."""
        names = [shortened(word, 10 if self.width < 100 else 16) for word in words]
        return names, max(6, *map(cell_len, names))

    def say(self, *parts: Part) -> None:
        self.put(0, self.y, *parts)
        self.y += 1

    def air(self) -> None:
        """A blank line, where there is room for such things."""
        self.y += self.gap

    def flow(self, groups: Iterable[Sequence[Part]], lines: int, gap: int = 1) -> None:
        """Write the groups like words in a paragraph. An ellipsis stands for those beyond the last line."""
        x = 0
        last = self.y + lines - 1
        for group in groups:
            room = self.width - gap - 1 if self.y == last else self.width
            if x + width_of(group) > room:
                if self.y == last:
                    self.put(x, self.y, ("…", self.muted))
                    break
                x = 0
                self.y = self.y + 1
            x = self.put(x, self.y, *group) + gap
        self.y += 1


def signed(value: float) -> str:
    """A number with its sign, five cells wide."""
    decimals = 2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0
    return f"{value:+z5.{decimals}f}".replace("-", "−")


def numbers(values: Iterable[float]) -> str:
    return " ".join(map(signed, values))


@lru_cache(256)
def _tint(ground: str, colour: str, tenths: int) -> Style:
    if not ground.startswith("#"):  # the terminal's own colours cannot be blended
        return Style(color=colour)
    return Style(bgcolor=Color.parse(ground).blend(Color.parse(colour), tenths * 0.045).hex6)


def tint(board: Board, value: float) -> Style:
    """A background for a number: stronger towards ±1, and never so strong as to hide the text."""
    colours = board.colours
    return _tint(colours.background, colours.accent if value > 0 else colours.primary, round(min(abs(value), 1) * 10))


def tinted(board: Board, values: Iterable[float], cell: int = 6) -> list[Part]:
    return [(signed(value).center(cell), tint(board, value)) for value in values]


def meter(board: Board, share: float, width: int, style: str) -> list[Part]:
    filled = bar(share, width).rstrip() or ("╸" if share else "")
    return [(filled, style), ("─" * (width - len(filled)), board.faint)]


def sentence(
    board: Board, words: Sequence[str], place: Place, radius: int, width: int, is_faded: bool = False
) -> list[Part]:
    """The centre in [brackets] and its window underlined, with as much around them as fits."""
    names, _ = board.names(words)
    sizes = [cell_len(names[word]) + 2 for word in place.sentence]
    start, end = 0, len(sizes)
    while sum(sizes[start:end]) + 2 > width and end - start > 1:
        start, end = (start + 1, end) if place.at - start >= end - place.at else (start, end - 1)
    parts: list[Part] = [("…" if start else "", board.muted)]
    for at in range(start, end):
        name = names[place.sentence[at]]
        if at == place.at:
            parts.append((f"[{name}]", board.colours.accent if is_faded else board.given))
        elif abs(at - place.at) <= radius:
            parts += [" ", (name, f"underline {board.colours.primary if is_faded else board.wanted}"), " "]
        else:
            parts.append((f" {name} ", board.muted))
    return [*parts, ("…" if end < len(sizes) else "", board.muted)]


def bar_chart(
    board: Board,
    words: Sequence[str],
    columns: dict[str, Matrix],
    lines: int,
    marked: Collection[int] = (),
    notes: Sequence[str] = (),
) -> None:
    """A line for each word that fits, with a bar for each column of shares. All bars have one scale."""
    names, width = board.names(words)
    notes = notes or [""] * (len(words) + 1)
    start = width + 3 + len(notes[0])
    each = (board.width - start) // len(columns)
    most = max(map(max, columns.values())) or 1
    board.say((" " * (width + 3) + notes[0] + "".join(title.ljust(each) for title in columns), board.muted))
    count = len(words) if len(words) < lines else lines - 2
    for word in sorted(sorted(range(len(words)), key=lambda word: word not in marked)[:count]):
        is_marked = word in marked
        line: list[Part] = [row_label(names[word], width, is_marked, board.wanted), (notes[word + 1], board.muted)]
        for shares in columns.values():
            style = board.colours.primary if is_marked or not marked else board.muted
            line += [f"{shares[word]:6.1%} ", *meter(board, shares[word] / most, each - 9, style), "  "]
        board.say(*line)
    if count < len(words):
        board.say((f"  and {len(words) - count} more", board.muted))


def smoothed(values: Sequence[float], span: int) -> Matrix:
    """The moving average of the last `span` values."""
    totals = np.cumsum([0, *values])
    ends = np.arange(1, len(values) + 1)
    starts = np.maximum(ends - span, 0)
    return np.asarray((totals[ends] - totals[starts]) / (ends - starts))


def draw_losses(board: Board, losses: Sequence[float], x: int, total: int, span: int) -> None:
    """A curve, from column `x` to the board's corner, with room for `total` values."""
    if not losses:
        return
    curve = smoothed(losses, span)
    top = board.y
    bottom = board.height - 1
    low, high = curve.min(), curve.max()
    for y in range(top, bottom + 1):
        label = {top: f"{high:5.2f}", bottom: f"{low:5.2f}", (top + bottom) // 2: " loss"}.get(y, " " * 5)
        board.put(x, y, (label, board.muted), (" │", board.faint))
    shown = np.unique(np.linspace(0, len(curve) - 1, board.width).astype(int))
    across = x + 7 + shown / total * (board.width - x - 7)
    down = top + 0.5 + (high - curve[shown]) / ((high - low) or 1) * (bottom - top)
    board.line(np.column_stack([across, down]), board.colours.primary)
