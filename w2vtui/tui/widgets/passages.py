"""A word in the original text, a page at a time."""

import re
from collections.abc import Callable
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.text import Text
from textual import on
from textual.binding import Binding, BindingType

from w2vtui.analysis.passages import ORDERS, PassageList, find_passages
from w2vtui.corpus.concordance import Passage
from w2vtui.display import counted
from w2vtui.errors import explain
from w2vtui.results.table import Table
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.questions import Read, offer_menu
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import lines, palette, plain
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.embedding import Embedding

_PAGE = 30
_CONTEXT = 400  # characters on each side, for reading a passage in full
Finder = Callable[[str], PassageList]  # given an order


def _tail(text: str, width: int) -> Text:
    """The end of some text, from the start of a word, pushed right."""
    shown = whole = plain(text[-width - 1 :]).plain
    while cell_len(shown) > width:
        shown = shown[1:]
    if shown != whole and " " in shown[:25]:
        shown = shown[shown.index(" ") :]
    return Text(" " * (width - cell_len(shown)) + shown)


def _head(text: Text, width: int) -> Text:
    """To the end of a word."""
    if text.cell_len > width:
        text.truncate(width + 1)
        end = text.plain.rfind(" ")
        text = text[:end] if end > len(text) - 15 else text
        text.truncate(width)
    return text


def _titled(item: Passage, label: Callable[[str], str]) -> tuple[str, str, str]:
    """A basket, with titles in place of IDs."""
    before, after = item.before.split()[-4:], item.after.split()[:12]
    return "".join(f"{label(id)} · " for id in before), label(item.match), "".join(f" · {label(id)}" for id in after)


class Passages(ResultTable):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("O", "choose_order", "Order", tooltip="In the passages: spread them out, or sort them by context")
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__("Passages", id)
        self.show_header = False
        self.prefix, self.order = "", "spread"
        self.found: PassageList | None = None
        self.shown: list[Passage] = []
        self._asked: tuple[Any, ...] | None = None
        self._find: Finder | None = None
        self._apart_from: str | None = None
        self._finder, self._drawn_for = Background(self), 0

    def look_up(self, embedding: Embedding, word: str, neighbour: str | None = None) -> None:
        """With a neighbour: where the two are together or, if they never are, the neighbour alone."""
        studies = state_of(self).studies

        def find(order: str) -> PassageList:
            found = find_passages(study := studies.open(embedding), word, neighbour, order)
            return found if len(found) or neighbour is None else find_passages(study, neighbour, None, order)

        if self._asked != (asked := (embedding.lexicon, studies.scope_of(embedding), word, neighbour)):
            self.list_from(find)
            self._asked, self._apart_from, self._embedding = asked, neighbour and word, embedding

    def follow_scope(self) -> None:
        if self._asked:
            self.look_up(self._embedding, *self._asked[2:])

    def list_from(self, find: Finder) -> None:
        self._find, order = find, self.order

        def first_page() -> tuple[PassageList, list[Passage]]:
            return (found := find(order)), found.page(_PAGE, context=_CONTEXT)

        self._finder.start(first_page, lambda page: self._show_found(*page), self._refuse)

    def forget(self) -> None:
        self._finder.cancel()
        self._asked = self.found = self._find = None
        self.shown = []
        self.empty("Passages")
        self.border_subtitle = ""

    def action_choose_order(self) -> None:
        def choose(order: str) -> None:
            self.order = order
            if self._find:
                self.list_from(self._find)

        menu = {words.capitalize(): lambda order=order: choose(order) for order, words in ORDERS.items()}
        offer_menu(self.app, "Order of the passages", menu)

    def _refuse(self, error: Exception) -> None:
        self.found, self.shown = None, []
        self.say(explain(error), "Passages")

    def _source_of(self, found: PassageList, item: Passage) -> tuple[str, str]:
        """Its document's fields, or else its place: a part that may be cut, and one that may not."""
        if values := list(found.study.documents.fields.of(item.document).values()):
            years = [value for value in values[1:] if len(value) == 4 and value.isdecimal()][:1]
            names = [value for value in values if value not in years][: 2 if self.size.width > 100 else 1]
            return ", ".join(names), "".join(f", {year}" for year in years)
        return item.file.rpartition("/")[2], f":{item.line}"

    def _show_found(self, found: PassageList, shown: list[Passage], keep_place: bool = False) -> None:
        self.found, self.shown, colours = found, shown, palette(self)
        label, self._drawn_for = found.study.lexicon.vocabulary.label, self.size.width
        apart = f" (never beside {label(self._apart_from)})" if self._apart_from and len(found.words) == 1 else ""
        has_titles, has_items = bool(found.study.lexicon.vocabulary.labels), found.study.settings.has_items
        sources = [self._source_of(found, item) for item in shown]
        widest = max(self.size.width // 4, min(self.size.width // 3, 15))
        place_width = min(max((cell_len("".join(source)) for source in sources), default=0), widest)
        room, passages = max(self.size.width - place_width - 5, 20), zip(shown, sources, strict=True)

        def cells(_: object) -> list[Text]:
            item, (start, end) = next(passages)
            before, match, after = _titled(item, label) if has_titles else (item.before, item.match, item.after)
            text = _tail(before, room // 4 if has_titles else room * 2 // 5) + plain(match, f"bold {colours.accent}")
            text += plain(after[: max(room + 2 - len(text), 0)])
            for other in map(label, found.words[1:]):
                text.highlight_regex(re.compile(rf"(?i)\b{re.escape(other)}\b"), f"bold {colours.primary}")
            name = plain(start, colours.muted)
            name.truncate(max(place_width - len(end), 1), overflow="ellipsis")
            return [name + plain(end, colours.muted), _head(text, room)]

        self.finding = found.finding(shown)
        prefix = self.prefix or ("Baskets" if has_items else "Passages")
        title = f"{prefix}: {' with '.join(map(label, found.words))}{apart}"
        self.show(self.finding.table, title, ("", ""), cells, keep_place)
        order = f" · {ORDERS[found.order]}" * (self.size.width > 70 and len(found) > 1 and not has_items)
        self.border_subtitle = (
            f"{len(found):,} in {counted(found.documents, 'basket' if has_items else 'document')}{order}"
        )

    def whole_table(self) -> Callable[[], Table]:
        """Slow work that fetches every passage, not only those on screen."""
        found, state = self.found, state_of(self)
        assert found is not None

        def progress(share: float) -> None:
            state.activity = f"saving passages {share:.0%}"

        def fetch() -> Table:
            try:
                return found.finding(found.page(context=_CONTEXT, progress=progress)).table
            finally:
                state.activity = ""

        return fetch

    def on_resize(self) -> None:
        if self._drawn_for != self.size.width:
            self.redraw()

    def redraw(self) -> None:
        if self.found is not None:
            self._show_found(self.found, self.shown, keep_place=True)

    @on(ResultTable.RowHighlighted)
    def _load_more(self, event: ResultTable.RowHighlighted) -> None:
        event.stop()
        found, shown = self.found, self.shown
        if found and not self._finder.is_busy and event.cursor_row + 5 > len(shown) < len(found):
            self._finder.start(
                lambda: found.page(_PAGE, len(shown), _CONTEXT),
                lambda more: self._show_found(found, shown + more, keep_place=True),
                self._refuse,
            )

    @on(ResultTable.RowSelected)
    def _read(self, event: ResultTable.RowSelected) -> None:
        event.stop()
        if self.found and event.cursor_row < len(self.shown) and self.screen.is_active:
            item, colours = self.shown[event.cursor_row], palette(self)
            text = plain(item.before) + plain(item.match, f"bold {colours.accent}") + plain(item.after)
            fields = " · ".join(map(": ".join, self.found.study.documents.fields.of(item.document).items()))
            self.app.push_screen(
                Read(item.place, lines(plain(fields, colours.muted), Text(), text) if fields else text)
            )
