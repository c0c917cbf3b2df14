"""Passages that a search found, each wrapped below its document's fields."""

import re

from rich.text import Text

from w2vtui.analysis.search import Found, Hit
from w2vtui.display import counted
from w2vtui.tui.dialogs.questions import Read
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.results import ResultTable

_MOST_LINES = 4  # of a passage; Enter shows the rest


class HitTable(ResultTable):
    DEFAULT_CSS = "HitTable { overflow-x: hidden; }"

    def __init__(self) -> None:
        super().__init__("Passages")
        self.show_header = False
        self.found: Found | None = None
        self._telling: list[set[str]] = []

    def fill(self, found: Found, telling: list[set[str]], title: str) -> None:
        """`telling` has the words to mark in each passage."""
        self.found, self._telling, self.finding, self.table = found, telling, found.finding, found.finding.table
        self.border_title = plain(title)
        self.border_subtitle = f"the best {counted(len(found.hits), 'passage')}, by similarity to what you typed"
        self.redraw(keep_place=False)

    def _marked(self, at: int, text: str) -> Text:
        marked = plain(text)
        for word in self._telling[at]:
            pattern = r"[\W_]+".join(map(re.escape, word.split("_")))
            marked.highlight_regex(rf"(?i)(?<![^\W_]){pattern}(?![^\W_])", f"bold {palette(self).accent}")
        return marked

    def _cell(self, at: int, hit: Hit, width: int) -> Text:
        colours = palette(self)
        heading = plain(", ".join(hit.fields.values()) + " · " * bool(hit.fields), colours.primary)
        heading += plain(hit.passage.place, colours.muted)
        heading.truncate(width, overflow="ellipsis")
        body = list(self._marked(at, hit.shown).wrap(self.app.console, width))
        if len(body) > _MOST_LINES:
            body[_MOST_LINES - 1].truncate(width - 1)
            body[_MOST_LINES - 1].append("…")
        return lines(heading, *body[:_MOST_LINES])

    def redraw(self, keep_place: bool = True) -> None:
        if self.found:
            width, hits = max(self.size.width - 10, 10), enumerate(self.found.hits)
            rows = ([Text(f"{hit.score:5.2f}"), self._cell(at, hit, width)] for at, hit in hits)
            self.show(self.table, None, ("", ""), lambda _: next(rows), keep_place)

    def on_resize(self) -> None:
        self.redraw()

    def on_result_table_row_selected(self, event: ResultTable.RowSelected) -> None:
        event.stop()
        if self.found and 0 <= event.cursor_row < len(self.found.hits) and self.screen.is_active:
            item, _, fields = self.found.hits[event.cursor_row]
            colours = palette(self)
            text = plain(item.before, colours.muted) + self._marked(event.cursor_row, item.match)
            text += plain(item.after, colours.muted)
            about = [plain(f"{name}: {value}", colours.primary) for name, value in fields.items()]
            self.app.push_screen(Read(item.place, lines(*[Text(" · ").join(about), Text()] * bool(about), text)))
