"""How a result was found, ready to copy into a paper."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Label

from w2vtui.display import printable
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.text import palette, plain


class Method(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "copy('method')", "Copy the method"),
        Binding("c", "copy('command')", "Copy the command"),
        Binding("q", "dismiss", "Close"),
    ]

    def __init__(self, method: str, command: str) -> None:
        super().__init__("Method and command")
        self._texts = {name: text for name, text in (("method", method), ("command", command)) if text}

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Label(plain(self._texts.get("method", "")))
            yield Label()
            command = self._texts.get("command")
            yield Label(plain(command, palette(self).accent) if command else "No command repeats this.")
        with Horizontal(classes="buttons"):
            for name in self._texts:
                yield Button(f"Copy the {name} ({name[0]})", id=name, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_copy(event.button.id or "")

    def action_copy(self, name: str) -> None:
        if text := self._texts.get(name):
            copy(self, printable(text), f"the {name}.")
