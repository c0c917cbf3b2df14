"""A word in the original text, a page at a time."""

import re
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rich.cells import cell_len
from rich.text import Text
from textual import on
from textual.widgets import DataTable

from w2vtui.analysis.passages import PassageFinder, PassagePage
from w2vtui.corpus.concordance import Passage
from w2vtui.errors import explain
from w2vtui.files.table import Table
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.questions import Read
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.embedding import Embedding

_PAGE = 30
_CONTEXT = 400  # characters on each side, for reading a passage in full
_TRUSTED_SECONDS = 5  # before the source is checked for changes again


def _tail(text: str, width: int) -> Text:
    """The end of some text, pushed right."""
    shown = plain(text[-width:]).plain
    while cell_len(shown) > width:
        shown = shown[1:]
    return Text(" " * (width - cell_len(shown)) + shown)


class Passages(ResultTable):
    def __init__(self, id: str | None = None) -> None:
        super().__init__("Passages", id)
        self.show_header = False
        self.prefix = "Passages"
        self.found: PassagePage | None = None
        self._asked: tuple[Embedding, str, str | None] | None = None
        self._found_in: Embedding | None = None
        self._evidence: tuple[Any, float, PassageFinder] | None = None
        self._finder = Background(self)

    def look_up(self, embedding: Embedding, word: str, neighbour: str | None = None) -> None:
        """With a neighbour: where the two are together or, if they never are, the neighbour alone."""
        if not self._asked or self._asked[0].lexicon is not embedding.lexicon or self._asked[1:] != (word, neighbour):
            self._asked = (embedding, word, neighbour)

            def show(found: PassagePage) -> None:
                self._found_in = embedding
                self._show_found(found)

            self._finder.start(lambda: self._first_page(embedding, word, neighbour), show, self._refuse)

    def forget(self) -> None:
        self._finder.cancel()
        self._asked = self.found = None
        self.empty("Passages")
        self.border_subtitle = ""

    def _source(self, embedding: Embedding) -> PassageFinder:
        lexicon = embedding.lexicon
        if not self._evidence or self._evidence[0] is not lexicon or time.monotonic() > self._evidence[1]:
            self._evidence = (lexicon, time.monotonic() + _TRUSTED_SECONDS, PassageFinder(embedding))
        return self._evidence[2]

    def _first_page(self, embedding: Embedding, word: str, neighbour: str | None) -> PassagePage:
        found = self._source(embedding).find(word, neighbour, _PAGE, context=_CONTEXT)
        return (
            found
            if found.total or neighbour is None
            else self._source(embedding).find(neighbour, None, _PAGE, context=_CONTEXT)
        )

    def _refuse(self, error: Exception) -> None:
        self.found, self.border_subtitle = None, ""
        message = plain(explain(error), palette(self).muted).wrap(self.app.console, max(self.size.width - 3, 20))
        self.show(Table(("",), [(line,) for line in message]), "Passages", cells=list)
        self.table = Table((), [])

    def _show_found(self, found: PassagePage, keep_place: bool = False) -> None:
        self.found, colours = found, palette(self)
        label = self._asked[0].vocabulary.label if self._asked else str
        is_apart = self._asked and self._asked[2] and len(found.words) == 1
        apart = f" (never beside {label(self._asked[1])})" if self._asked and is_apart else ""
        title = f"{self.prefix}: {' with '.join(map(label, found.words))}{apart}"
        place_width = min(
            max((cell_len(f"{item.title or item.file}:{item.line}") for item in found.passages), default=0),
            self.size.width // 4,
        )
        room = max(self.size.width - place_width - 5, 20)
        passages = iter(found.passages)

        def cells(_: object) -> list[Text]:
            item = next(passages)
            text = _tail(item.before, room * 2 // 5) + plain(item.match, f"bold {colours.accent}") + plain(item.after)
            for other in found.words[1:]:
                text.highlight_regex(re.compile(rf"(?i)\b{re.escape(other)}\b"), f"bold {colours.primary}")
            text.truncate(room)
            name = plain(item.title or item.file.rpartition("/")[2], colours.muted)
            name.truncate(max(place_width - len(str(item.line)) - 1, 1), overflow="ellipsis")
            return [name + plain(f":{item.line}", colours.muted), text]

        self.show(found.table(), title, ("", ""), cells, keep_place)
        self.border_subtitle = f"{len(found.passages):,} of {found.total:,}"

    def whole_table(self) -> Callable[[], Table]:
        """Slow work that fetches every passage, not only those on screen."""
        assert self.found and self._found_in
        embedding, total, (word, *other) = self._found_in, self.found.total, self.found.words
        return lambda: PassageFinder(embedding).find(word, other[0] if other else None, total, context=_CONTEXT).table()

    def on_resize(self) -> None:
        if self.found:
            self._show_found(self.found, keep_place=True)

    @on(DataTable.RowHighlighted)
    def _load_more(self, event: DataTable.RowHighlighted) -> None:
        event.stop()
        if (
            (found := self.found)
            and self._asked
            and not self._finder.is_busy
            and event.cursor_row + 5 > len(found.passages) < found.total
        ):
            embedding, (word, *other) = self._asked[0], found.words

            def more() -> PassagePage:
                page = self._source(embedding).find(
                    word, other[0] if other else None, _PAGE, len(found.passages), _CONTEXT
                )
                return replace(found, passages=found.passages + page.passages)

            self._finder.start(more, lambda longer: self._show_found(longer, keep_place=True), self._refuse)

    @on(DataTable.RowSelected)
    def _read(self, event: DataTable.RowSelected) -> None:
        event.stop()
        if self.found and event.cursor_row < len(self.found.passages) and self.screen.is_active:
            item: Passage = self.found.passages[event.cursor_row]
            text = plain(item.before) + plain(item.match, f"bold {palette(self).accent}") + plain(item.after)
            self.app.push_screen(Read(item.place, text))
