"""The vocabulary browser."""

from typing import ClassVar

from rich.cells import set_cell_size
from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input, Label

from w2vtui.display import counted, printable
from w2vtui.errors import explain
from w2vtui.files.table import Table
from w2vtui.tui import requests
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import palette, plain, word
from w2vtui.vectors.browsing import ORDERS, Listing, browse
from w2vtui.vectors.embedding import Embedding

_ROW = "{:>10}  {}{:>14}{:>9}"
_WORD_WIDTH = 36


class WordList(ScrollView, can_focus=True):
    """Draws only the rows in view, so its length costs nothing."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(key, f"move({step})", show=False)
            for key, step in (("up", -1), ("down", 1), ("home", -(2**31)), ("end", 2**31))
        ),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("enter", "screen.go", "Explore it"),
    ]

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.listing: Listing | None = None
        self.cursor = 0

    def show(self, listing: Listing, keep_place: bool) -> None:
        self.listing, self.virtual_size = listing, Size(0, len(listing.rows))
        self.action_move(0 if keep_place else -self.cursor)

    def action_move(self, step: int) -> None:
        self.cursor = max(0, min(self.cursor + step, self.virtual_size.height - 1))
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True, force=True)
        self.refresh()

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * self.size.height)

    def on_click(self, event: events.Click) -> None:
        self.action_move(self.scroll_offset.y + event.y - 1 - self.cursor)

    def render_line(self, y: int) -> Strip:
        position = self.scroll_offset.y + y
        if self.listing is None or position >= len(self.listing.rows):
            return Strip.blank(self.size.width, self.rich_style)
        name, rank, count, norm = self.listing.entry(position)
        label = self.listing.vectors.lexicon.vocabulary.label(name)
        shown = set_cell_size(printable(name if label == name else f"{label} ({name})"), _WORD_WIDTH)
        left, right = _ROW.format(f"{rank:,}", "\0", "" if count is None else f"{count:,}", f"{norm:.3f}").split("\0")
        text = Text.assemble((left, palette(self).muted), word(name, shown=shown), right)
        if position == self.cursor:
            text.stylize("bold reverse" if self.has_focus else "bold")
        return (
            Strip(text.render(self.app.console))
            .apply_style(self.rich_style)
            .crop_extend(0, self.size.width, self.rich_style)
        )


class VocabularyPage(SidePage):
    HELP = "Search by regular expression, such as ing$ or ^un. ↓ moves to the list, where Enter explores a word."
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", "List", key_display="↓"),
        Binding("s", "sort", "Sort", tooltip="Sort by rank, by norm or by spelling"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.words, self.search = (
            WordList(),
            Input(placeholder="search, such as ing$", compact=True, classes="panel search"),
        )
        self._order = ORDERS[0]
        self._embedding: Embedding | None = None

    def body(self) -> ComposeResult:
        yield self.search
        yield Label(" " + _ROW.format("rank", "word".ljust(_WORD_WIDTH), "count", "norm"), classes="muted")
        yield self.words

    def poll(self) -> None:
        """A live run's norms stay fresh, except where that would reorder the list or repeat a search."""
        may_refresh = self._order == "rank" and not self.search.value and not self.background.is_busy
        if self._embedding is None or (self._embedding is not self.embedding and may_refresh):
            self._list(keep_place=True)

    @on(Input.Changed)
    def _search(self) -> None:
        self._list(keep_place=False)

    def _list(self, keep_place: bool) -> None:
        self._embedding, pattern, order = self.embedding, self.search.value, self._order

        def listed(listing: Listing) -> None:
            self.words.border_title = f"{counted(len(listing.rows), 'word')}, by {order}"
            self.words.show(listing, keep_place)

        self.background.start(
            lambda: browse(self.vectors(), pattern, order),
            listed,
            lambda error: setattr(self.words, "border_title", plain(explain(error))),
        )

    def on_input_submitted(self) -> None:
        self.words.focus()

    def action_sort(self) -> None:
        self._order = ORDERS[(ORDERS.index(self._order) + 1) % len(ORDERS)]
        self._list(keep_place=False)

    def action_go(self) -> None:
        if self.words.listing and len(self.words.listing.rows):
            self.request(requests.Explore(self.words.listing.entry(self.words.cursor)[0], is_word=True))

    def current_table(self) -> Table | None:
        return self.words.listing.table() if self.words.listing else None
