"""Queries whose answers change as the model learns."""

from rich.text import Text
from textual.widget import Widget

from w2vtui.pipeline.monitor import Watched
from w2vtui.tui.text import Palette, lines, palette, plain, word


def _movement(item: Watched, rank: int, colours: Palette) -> Text:
    assert item.answer
    name = item.answer.table.rows[rank][0]
    if not item.earlier or (name in item.earlier and item.earlier.index(name) == rank):
        return Text()
    if name not in item.earlier:
        return plain(" new", colours.good)
    rise = item.earlier.index(name) - rank
    return plain(f" ▲{rise}", colours.good) if rise > 0 else plain(f" ▼{-rise}", colours.muted)


class WatchList(Widget):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Watching"
        self._items: list[Watched] = []

    def show(self, items: list[Watched]) -> None:
        if items is not self._items:
            self._items = items
            self.refresh()

    def render(self) -> Text:
        colours = palette(self)
        if not self._items:
            return plain("Answers appear here as the model learns. Press w to watch a query.", colours.muted)
        room = self.size.height // len(self._items)
        shown = [line for item in self._items for line in self._lines(item, room, colours)]
        for line in shown:
            line.truncate(self.size.width, overflow="ellipsis")
        return lines(*shown)

    def _lines(self, item: Watched, room: int, colours: Palette) -> list[Text]:
        heading = word(item.query, f"bold {colours.primary}", query=item.query)
        if item.answer is None:
            return [heading, plain(f"  {item.error}", colours.muted)]
        if item.answer.kind in ("similarity", "grid"):
            return [heading, plain(f"  {item.answer.table.rows[0][2]:.3f}")]
        rows, titled = item.answer.table.rows, 3 * ("label" in item.answer.table.columns)
        if room < 5:
            answers = Text(" ").join(
                word(row[0], "" if rank else "bold", shown=row[titled]) for rank, row in enumerate(rows)
            )
            return [heading, Text("  ") + answers] if room >= 2 else [heading + " " + answers]
        ranked = [
            Text.assemble(
                "  ",
                (f"{row[1]:5.2f} ", colours.muted),
                word(row[0], shown=row[titled]),
                _movement(item, rank, colours),
            )
            for rank, row in enumerate(rows[: room - 2])
        ]
        return [heading, *ranked, Text()]
