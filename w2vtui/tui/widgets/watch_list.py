"""Queries whose answers change as the model learns."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from w2vtui.pipeline.monitor import Watched
from w2vtui.tui.text import Palette, bar, palette, plain, word
from w2vtui.tui.widgets.drawn import Drawn

_NARROWEST_COLUMN, _NARROWEST_FOR_TITLES, _FEWEST_COLUMN_ROWS = 26, 48, 9
_PAIRS = ("similarity", "grid")  # kinds of answer that are a figure


def _cut(text: Text, width: int) -> Text:
    text.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return text


def _whole_words(lead: Text, words: Sequence[Text], width: int, faint: str) -> Text:
    """A line of as many words as fit. Titles have spaces of their own, so a dot parts them."""
    gap = plain(" · ", faint) if any(" " in part.plain for part in words) else Text("  ")
    line = lead + words[0]
    for part in words[1:]:
        if line.cell_len + gap.cell_len + part.cell_len > width:
            break
        line += gap + part
    return line


def _movement(item: Watched, rank: int, name: str, colours: Palette) -> Text:
    if not item.earlier or item.earlier[rank : rank + 1] == (name,):
        return Text()
    if name not in item.earlier:
        return plain("new", colours.good)
    rise = item.earlier.index(name) - rank
    return plain(f"▲{rise}", colours.good) if rise > 0 else plain(f"▼{-rise}", colours.muted)


class WatchList(Drawn):
    """A ranked column for each query where there is room, or else two lines."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Watching: the words it finds most alike"
        self._items: list[Watched] = []
        self._is_live = False

    def show(self, items: list[Watched], is_live: bool) -> None:
        """While it `is_live`, words that have just moved are marked."""
        if items is not self._items or is_live != self._is_live:
            self._items = items
            self._is_live = is_live
            self.draw_again()

    def draw(self, width: int, height: int) -> list[Text]:
        items = self._items
        if not items:
            waiting = "Words appear here as it learns." if self._is_live else "Press a to watch a word."
            return [*[Text()] * (height // 2), plain(waiting.center(width), palette(self).muted)]
        has_titles = any(item.title != item.query for item in items)
        if (
            width // len(items) >= (_NARROWEST_FOR_TITLES if has_titles else _NARROWEST_COLUMN)
            and height >= _FEWEST_COLUMN_ROWS
        ):
            each = min((width + 3) // len(items) - 3, 60)
            rows = zip_longest(*(self._column(item, each, height) for item in items), fillvalue=Text())
            return [Text("   ").join(_cut(cell.copy(), each) for cell in row) for row in rows]
        if height < 2 * len(items):
            return [_cut(self._answers(item, self._heading(item) + " → ", width), width) for item in items]
        gap = [Text()] if height + 1 >= 3 * len(items) else []
        return [line for item in items for line in [*self._two_lines(item, width), *gap]]

    def _heading(self, item: Watched) -> Text:
        return word(item.query, f"bold {palette(self).primary}", query=item.query, shown=item.title)

    def _at_first(self, item: Watched, width: int) -> Text:
        colours = palette(self)
        words = [plain(name, f"italic {colours.muted}") for name in item.first[:3]]
        return _whole_words(plain("at first: ", colours.muted), words, width, colours.faint) if words else Text()

    def _answers(self, item: Watched, lead: Text, width: int) -> Text:
        colours = palette(self)
        if item.answer is None or not item.answer.table.rows:
            return lead + plain(item.error or "no answer", colours.muted)
        if item.answer.kind in _PAIRS:
            return lead + plain(f"similarity {item.answer.table.rows[0][2]:.3f}")
        words = []
        for rank, (row, title) in enumerate(zip(item.answer.table.rows, item.shown, strict=True)):
            is_new = self._is_live and item.earlier and row[0] not in item.earlier
            words.append(word(row[0], colours.good if is_new else "" if rank else "bold", shown=title))
        return _whole_words(lead, words, width, colours.faint)

    def _two_lines(self, item: Watched, width: int) -> list[Text]:
        heading = self._heading(item)
        first = self._at_first(item, room := width - heading.cell_len - 2)
        if first.cell_len <= room:
            heading += Text(" " * (room + 2 - first.cell_len)) + first
        return [_cut(heading, width), _cut(self._answers(item, Text("  "), width), width)]

    def _column(self, item: Watched, width: int, height: int) -> list[Text]:
        colours = palette(self)
        heading = [self._heading(item), plain("─" * width, colours.faint)]
        if item.answer is None or item.answer.kind in _PAIRS or not item.answer.table.rows:
            return [*heading, *self._answers(item, Text(), width).wrap(self.app.console, width)]
        rows = item.answer.table.rows[: height - 4]
        most = max(1.0, *(abs(row[1]) for row in rows))
        longest = max(plain(title).cell_len for title in item.shown[: len(rows)])
        length = 6 if longest <= width - 16 else 0  # a bar gives way to a long word
        ranked = []
        for rank, (row, title) in enumerate(zip(rows, item.shown, strict=False)):
            name = word(row[0], "" if rank else "bold", shown=title)
            moved = _movement(item, rank, row[0], colours) if self._is_live else Text()
            figure = plain(f" {row[1]:4.2f}", colours.muted)
            meter = plain(f" {bar(row[1] / most, length)}" if length else "", colours.primary)
            room = width - figure.cell_len - meter.cell_len
            name += Text(" ") + moved if name.cell_len + moved.cell_len < room else Text()
            ranked.append(_cut(name, room) + meter + figure)
        return [*heading, *ranked, Text(), self._at_first(item, width)]
