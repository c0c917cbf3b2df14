"""What every full screen shares: the bars, polling, clicks on words, and copying tables."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from w2vtui.display import counted
from w2vtui.files.table import Table, apostrophe_notes
from w2vtui.tui import requests
from w2vtui.tui.background import Background, notify
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.widgets.key_bar import KeyBar
from w2vtui.tui.widgets.task_bar import TaskBar
from w2vtui.tui.widgets.top_bar import TopBar

if TYPE_CHECKING:
    from w2vtui.storage.outputs import Inputs, Output
    from w2vtui.vectors.embedding import Embedding
    from w2vtui.vectors.vectors import Vectors

TABLE_BINDINGS: list[BindingType] = [
    Binding("c", "copy_table", "Copy", show=False, tooltip="Copy the table, ready to paste into a spreadsheet"),
    Binding("C", "save_table", "Save CSV", show=False, tooltip="Save the table as CSV"),
]


class Page(Screen[None]):
    HELP = ""
    EXAMPLES: ClassVar[dict[str, list[tuple[str, str]]]] = {}  # more tables for the help
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Leave the box", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.background = Background(self)
        self.state = state_of(self)

    def request(self, message: Message) -> None:
        """Ask the app for something in `requests`."""
        self.app.post_message(message)

    def compose(self) -> ComposeResult:
        yield TopBar(self.state)
        yield from self.body()
        yield KeyBar(compact=True, show_command_palette=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(0.25, lambda: self.poll() if self.is_current else None)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self.redraw))

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.poll)

    def poll(self) -> None:
        """Called four times a second while the page shows."""

    def redraw(self) -> None:
        """Called when the theme has changed."""

    def action_leave(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(None)

    def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if "query" in meta or "word" in meta:
            self.word_clicked(meta.get("query") or meta["word"], is_word="query" not in meta)

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.request(requests.Explore(text, is_word))

    def inputs(self) -> "Inputs":
        """What a save from this page must not overwrite."""
        from w2vtui.tui.state.inputs import inputs_of

        return inputs_of(self.state)

    def ask_where(
        self,
        title: str,
        suggestion: str,
        outputs: Callable[[Path], Sequence["Output"]],
        save: Callable[[Path], Sequence[str] | None],
    ) -> None:
        from w2vtui.tui.dialogs.saving import ask_where

        ask_where(self.app, title, suggestion, outputs, self.inputs, save)

    def save_table(self, title: str, suggestion: str, make: Callable[[], Table]) -> None:
        """`make` runs in the background."""
        from w2vtui.storage.outputs import TABLE, Output

        def save(path: Path) -> list[str]:
            (table := make()).save(path)
            return [
                f"It holds {counted(len(table.rows), 'row')}.",
                *apostrophe_notes(table.cells(), "The commands leave it out with --csv --verbatim."),
            ]

        self.ask_where(title, suggestion, lambda path: [Output(path, TABLE)], save)

    def _table_panel(self) -> Any:
        """The panel with the focus, or else the first, that has a table to give."""
        for widget in (self.focused, *self.query(".panel")):
            if widget and widget.display and isinstance(table := getattr(widget, "table", None), Table) and table.rows:
                return widget
        return None

    def current_table(self) -> Table | None:
        return panel.table if (panel := self._table_panel()) else None

    def action_copy_table(self) -> None:
        if table := self.current_table():
            self.app.copy_to_clipboard(table.as_csv("\t"))
        notify(self, f"Copied {counted(len(table.rows), 'row')}." if table else "There is no table to copy yet.")

    def action_save_table(self) -> None:
        if table := self.current_table():
            panel = self._table_panel()  # it may have fetched only its first rows
            make = panel.whole_table() if hasattr(panel, "whole_table") else lambda: table
            self.save_table("Save the table", "table.csv", make)
        else:
            notify(self, "There is no table to save yet.")


class SidePage(Page):
    """A page over another; Esc goes back."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Back", tooltip="Go back"), *TABLE_BINDINGS]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__()
        self.matrix = matrix
        self._first = self.state.opened.embedding

    @property
    def embedding(self) -> "Embedding":
        """The latest. A run that has just replaced the model has none yet."""
        embedding = self.state.opened.embedding or self._first
        assert embedding
        return embedding

    def vectors(self) -> "Vectors":
        """It may be slow, so it is called in the background."""
        return self.embedding.vectors(self.matrix)

    def action_leave(self) -> None:
        if busy := [bar for bar in self.query(TaskBar) if bar.is_busy]:
            busy[0].cancel()
        elif self.is_active:
            self.app.pop_screen()
