"""The vocabulary browser."""

from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widgets import Input

from w2vtui.display import counted
from w2vtui.errors import explain
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.background import Background
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import palette, plain, word
from w2vtui.tui.widgets.answer_table import AnswerTable
from w2vtui.vectors.answers import QueryOptions, ask
from w2vtui.vectors.browsing import ORDERS, Listing, browse
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import quoted

_ORDER_NAMES = {"rank": "commonest first", "norm": "longest vector first", "word": "alphabetically"}
_AROUND_WORD = 28  # cells, for the rank, the count and the length


def _columns(rank: str, count: str, length: str) -> tuple[str, str]:
    return f"{rank:>7}  ", f"{count:>11}{length:>7}"


class WordList(ScrollView, can_focus=True):
    """Draws only the rows in view, so its length costs nothing."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        *(Binding(key, f"move({step})", show=False) for key, step in (("down", 1), ("home", -(2**31)), ("end", 2**31))),
        Binding("up", "up", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("enter", "screen.go", "Explore it"),
    ]

    class Moved(Message):
        """The cursor is on another word."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.listing: Listing | None = None
        self.cursor = 0

    def show(self, listing: Listing, keep_place: bool) -> None:
        self.listing, self.virtual_size = listing, Size(0, len(listing.rows) + 1)  # with the headings
        self.action_move(0 if keep_place else -self.cursor)

    def action_move(self, step: int) -> None:
        self.cursor = max(0, min(self.cursor + step, self.virtual_size.height - 2))
        self.scroll_to_region(Region(0, self.cursor, 1, 2), animate=False, immediate=True, force=True)
        self.post_message(self.Moved())
        self.refresh()

    @property
    def current(self) -> str | None:
        return self.listing.entry(self.cursor)[0] if self.listing and len(self.listing.rows) else None

    def action_up(self) -> None:
        if self.cursor:
            self.action_move(-1)
        else:
            self.screen.focus_previous()

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * self.size.height)

    def on_click(self, event: events.Click) -> None:
        self.action_move(self.scroll_offset.y + event.y - 2 - self.cursor)

    def render_line(self, y: int) -> Strip:
        position, width, muted = (
            self.scroll_offset.y + y - 1,
            max(self.size.width - _AROUND_WORD, 8),
            palette(self).muted,
        )
        if self.listing is None or position >= len(self.listing.rows):
            return Strip.blank(self.size.width, self.rich_style)
        vocabulary = self.listing.vectors.lexicon.vocabulary
        if y == 0:
            left, right = _columns("rank", "seen" * (vocabulary.counts is not None), "length")
            text = plain(left + "word".ljust(width) + right, muted)
        else:
            name, rank, count, norm = self.listing.entry(position)
            label = vocabulary.label(name)
            shown = word(name, shown=name if label == name else f"{label} ({name})")
            shown.truncate(width, overflow="ellipsis", pad=True)
            left, right = _columns(f"{rank:,}", "" if count is None else f"{count:,}", f"{norm:.2f}")
            text = Text.assemble((left, muted), shown, right)
            if position == self.cursor:
                text.stylize(f"bold reverse {palette(self).primary}" if self.has_focus else "bold")
        return (
            Strip(text.render(self.app.console))
            .apply_style(self.rich_style)
            .crop_extend(0, self.size.width, self.rich_style)
        )


class VocabularyPage(SidePage):
    HELP = "Search by regular expression, such as ing$ or ^un. ↓ moves to the list, where Enter explores a word."
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "leave_box", "List", key_display="↓", priority=True),
        Binding("s", "sort", "Sort", tooltip="Sort by count, by the length of the vector or by spelling"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.words, self.search = (
            WordList(),
            Input(
                placeholder="Type part of a word; ing$ finds an ending and ^un a start",
                compact=True,
                classes="panel search",
            ),
        )
        self.near, self._asker = AnswerTable(id="near"), Background(self)
        self.words.border_subtitle = "length: of the word's vector"
        self._order = ORDERS[0]
        self._embedding: Embedding | None = None

    def body(self) -> ComposeResult:
        yield self.search
        self.set_class(bool(self.embedding.vocabulary.labels), "titled")
        yield Horizontal(self.words, self.near)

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
            self.words.border_title = f"{counted(len(listing.rows), 'word')}, {_ORDER_NAMES[order]}"
            self.words.show(listing, keep_place)

        self.background.start(
            lambda: browse(self.vectors(), pattern, order),
            listed,
            lambda error: setattr(self.words, "border_title", plain(explain(error))),
        )

    @on(WordList.Moved)
    def _show_near(self) -> None:
        def refuse(error: Exception) -> None:
            self.near.say(explain(error))

        embedding, options = self.embedding, QueryOptions(top=40, matrix=self.matrix)
        has_items = bool(embedding.settings and embedding.settings.has_items)
        if (name := self.words.current) is None:
            self._asker.cancel()
            self.near.say("No word matches.")
        else:
            self._asker.start(
                lambda: ask(embedding, quoted(name), options),
                lambda answer: self.near.show_answer(answer, False, has_items=has_items),
                refuse,
            )

    @on(AnswerTable.RowSelected)
    def _go_to_neighbour(self) -> None:
        if row := self.near.current:
            self.request(requests.Explore(row[0], is_word=True))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "leave_box" or self.focused is self.search

    @on(Input.Submitted)
    def action_leave_box(self) -> None:
        self.words.focus()

    def action_sort(self) -> None:
        self._order = ORDERS[(ORDERS.index(self._order) + 1) % len(ORDERS)]
        self._list(keep_place=False)

    def action_go(self) -> None:
        if (name := self.words.current) is not None:
            self.request(requests.Explore(name, is_word=True))

    def current_table(self) -> Table | None:
        return self.words.listing.table() if self.words.listing else None
