"""Help for the screen underneath. Its keys come from the same table that dispatches them."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.text import palette


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "dismiss", "Close")]

    def __init__(self, text: str, keys: dict[str, list[tuple[str, str]]]) -> None:
        super().__init__("Help")
        self._text, self._sections = text, keys

    def body(self) -> ComposeResult:
        colours = palette(self)
        with VerticalScroll():
            yield Static(Text(self._text.strip()))
            for heading, keys in self._sections.items():
                table = Table.grid(padding=(0, 2))
                table.add_column(
                    style=f"bold {colours.accent}", width=32 if max(len(key) for key, _ in keys) > 12 else 9
                )
                for key, meaning in keys:
                    table.add_row(Text(key), Text(meaning))
                yield Static(Text(f"\n{heading}", f"bold {colours.primary}"))
                yield Static(table)
