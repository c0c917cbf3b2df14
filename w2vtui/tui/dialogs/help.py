"""Help for the screen underneath. Its keys come from the same table that dispatches them."""

import textwrap
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.text import lines, palette, plain

_WIDTH = 84  # as in app.tcss


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,question_mark", "dismiss", "Close")]

    def __init__(self, text: str, keys: dict[str, list[tuple[str, str]]]) -> None:
        super().__init__("Help")
        self._text, self._sections = text, keys

    def body(self) -> ComposeResult:
        """One text, wrapped here, since a table for each section took several times as long to open."""
        colours, width = palette(self), min(self.app.size.width, _WIDTH) - 6
        parts = [Text(self._text.strip())]
        for heading, keys in self._sections.items():
            indent = min(max(9, *(len(key) for key, _ in keys)) + 2, 34)
            parts += [Text(), plain(heading, f"bold {colours.primary}")]
            for key, meaning in keys:
                wrapped = textwrap.wrap(meaning, max(width - indent, 10))
                lead = plain(f"{key} ".ljust(indent), f"bold {colours.accent}")
                parts.append(lead + ("\n" + " " * indent).join(wrapped))
        with VerticalScroll():
            yield Static(lines(*parts))
