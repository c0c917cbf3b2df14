"""Small things that several lessons draw."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np
from rich.cells import cell_len
from rich.style import Style
from textual.color import Color

from w2vtui.training.reference import Matrix
from w2vtui.training.toy import Place
from w2vtui.tui.lessons.sheet import Part, Sheet, padded
from w2vtui.tui.text import bar


def signed(value: float) -> str:
    """Five cells wide."""
    decimals = 2 if abs(value) < 9.995 else 1 if abs(value) < 99.95 else 0
    return f"{value:+z5.{decimals}f}".replace("-", "−")


def numbers(values: Iterable[float]) -> str:
    return " ".join(map(signed, values))


@lru_cache(256)
def _tint(ground: str, colour: str, tenths: int) -> Style:
    if not ground.startswith("#"):  # the terminal's own colours cannot be blended
        return Style(color=colour)
    return Style(bgcolor=Color.parse(ground).blend(Color.parse(colour), tenths * 0.045).hex6)


def tint(sheet: Sheet, value: float) -> Style:
    """Stronger towards ±1, and never so strong as to hide the text."""
    colours = sheet.colours
    return _tint(colours.background, colours.accent if value > 0 else colours.primary, round(min(abs(value), 1) * 10))


def tinted(sheet: Sheet, values: Iterable[float], cell: int = 6) -> list[Part]:
    return [(signed(value).center(cell), tint(sheet, value)) for value in values]


def meter(sheet: Sheet, share: float, width: int, style: str) -> list[Part]:
    filled = bar(share, width).rstrip() or "╸" * bool(share)
    return [(filled, style), ("─" * (width - len(filled)), sheet.faint)]


def sentence(
    sheet: Sheet, words: Sequence[str], place: Place, reach: int, width: int, is_faded: bool = False
) -> list[Part]:
    """The centre in [brackets] and its window underlined, with as much around them as fits."""
    names, _ = sheet.names(words)
    sizes = [cell_len(names[word]) + 2 for word in place.sentence]
    start, end = 0, len(sizes)
    while sum(sizes[start:end]) + 2 > width and end - start > 1:
        start, end = (start + 1, end) if place.at - start >= end - place.at else (start, end - 1)
    parts: list[Part] = [("…" * (start > 0), sheet.muted)]
    for at in range(start, end):
        name = names[place.sentence[at]]
        if at == place.at:
            parts.append((f"[{name}]", sheet.colours.accent if is_faded else sheet.given))
        elif abs(at - place.at) <= reach:
            parts += [" ", (name, f"underline {sheet.colours.primary if is_faded else sheet.wanted}"), " "]
        else:
            parts.append((f" {name} ", sheet.muted))
    return [*parts, ("…" * (end < len(sizes)), sheet.muted)]


def chart(
    sheet: Sheet,
    words: Sequence[str],
    columns: dict[str, Matrix],
    lines: int,
    marked: Collection[int] = (),
    notes: Sequence[str] = (),
) -> None:
    """A line for each word that fits, with a bar for each column of shares. All bars have one scale."""
    names, width = sheet.names(words)
    notes = notes or [""] * (len(words) + 1)
    start = width + 3 + len(notes[0])
    each, most = (sheet.width - start) // len(columns), max(map(max, columns.values())) or 1
    sheet.say((" " * (width + 3) + notes[0] + "".join(title.ljust(each) for title in columns), sheet.muted))
    count = len(words) if len(words) < lines else lines - 2
    for word in sorted(sorted(range(len(words)), key=lambda word: word not in marked)[:count]):
        is_marked = word in marked
        line: list[Part] = [(padded(f"{' ▶'[is_marked]} {names[word]}", width + 3), sheet.wanted * is_marked)]
        line.append((notes[word + 1], sheet.muted))
        for shares in columns.values():
            style = sheet.colours.primary if is_marked or not marked else sheet.muted
            line += [f"{shares[word]:6.1%} ", *meter(sheet, shares[word] / most, each - 9, style), "  "]
        sheet.say(*line)
    if count < len(words):
        sheet.say((f"  and {len(words) - count} more", sheet.muted))


def smoothed(values: Sequence[float], span: int) -> Matrix:
    """Each is the mean of the last `span`."""
    totals, ends = np.cumsum([0, *values]), np.arange(1, len(values) + 1)
    starts = np.maximum(ends - span, 0)
    return np.asarray((totals[ends] - totals[starts]) / (ends - starts))


def draw_losses(sheet: Sheet, losses: Sequence[float], x: int, total: int, span: int) -> None:
    """A curve, from column `x` to the sheet's corner, with room for `total` values."""
    if not losses:
        return
    curve, top, bottom = smoothed(losses, span), sheet.y, sheet.height - 1
    low, high = curve.min(), curve.max()
    for y in range(top, bottom + 1):
        label = {top: f"{high:5.2f}", bottom: f"{low:5.2f}", (top + bottom) // 2: " loss"}.get(y, " " * 5)
        sheet.put(x, y, (label, sheet.muted), (" │", sheet.faint))
    shown = np.unique(np.linspace(0, len(curve) - 1, sheet.width).astype(int))
    across = x + 7 + shown / total * (sheet.width - x - 7)
    down = top + 0.5 + (high - curve[shown]) / ((high - low) or 1) * (bottom - top)
    sheet.line(np.column_stack([across, down]), sheet.colours.primary)
