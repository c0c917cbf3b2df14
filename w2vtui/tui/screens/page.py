"""What every full screen shares: the bars, polling, clicks on words, and copying tables."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Input

from w2vtui.display import counted
from w2vtui.files.atomic import check_writable
from w2vtui.files.table import Table
from w2vtui.tui.background import Background, notify
from w2vtui.tui.desk import Desk
from w2vtui.tui.screens.dialogs import Confirm, ask_for
from w2vtui.tui.widgets.key_bar import KeyBar
from w2vtui.tui.widgets.top_bar import TopBar

if TYPE_CHECKING:
    from w2vtui.tui.app import W2VApp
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

    @property
    def shell(self) -> "W2VApp":
        return cast("W2VApp", self.app)

    @property
    def desk(self) -> Desk:
        return self.shell.desk

    def compose(self) -> ComposeResult:
        yield TopBar(self.desk)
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
        self.shell.explore(text, is_word)

    def ask_where(self, title: str, suggestion: str, save: Callable[[Path], Any]) -> None:
        """Ask for a path, and before overwriting. `save` runs in the background and may return notes."""

        def write(path: Path) -> None:
            def done(notes: Any) -> None:
                notify(self, " ".join([f"Saved {path}.", *(notes or [])]))

            Background(self.app).start(lambda: save(path), done)

        def chosen(typed: str) -> None:
            path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
            check_writable(path)
            if path.is_file():
                question = Confirm(title, f"{path} exists. Replace it?", "Replace", risky=True)
                self.app.push_screen(question, lambda yes: write(path) if yes else None)
            else:
                write(path)

        ask_for(self.app, title, {"File name": suggestion}, chosen)

    def current_table(self) -> Table | None:
        """The table with the focus, or else the first."""
        tables = [
            getattr(widget, "table", None)
            for widget in (self.focused, *self.query(".panel"))
            if widget and widget.display
        ]
        return next((table for table in tables if isinstance(table, Table) and table.rows), None)

    def action_copy_table(self) -> None:
        if table := self.current_table():
            self.app.copy_to_clipboard(table.as_csv("\t"))
        notify(self, f"Copied {counted(len(table.rows), 'row')}." if table else "There is no table to copy yet.")

    def action_save_table(self) -> None:
        if table := self.current_table():
            self.ask_where("Save the table", "table.csv", table.save)
        else:
            notify(self, "There is no table to save yet.")


class SidePage(Page):
    """A page over another; Esc goes back."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Back", tooltip="Go back"), *TABLE_BINDINGS]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__()
        self.matrix = matrix

    def vectors(self) -> "Vectors":
        """The latest. It may be slow, so it is called in the background."""
        assert self.desk.model
        return self.desk.model.vectors(self.matrix)

    def action_leave(self) -> None:
        self.app.pop_screen()
