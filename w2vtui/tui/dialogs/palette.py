"""The command palette, which also lists the themes."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.fuzzy import FuzzySearch
from textual.widgets import Input, Label, OptionList

from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.options import Options
from w2vtui.tui.text import palette, plain


class Command(NamedTuple):
    name: str
    help: str
    run: Callable[[], object]
    key: str = ""


class CommandPalette(Dialog[Command]):
    """Textual's own searches in the background, and so loses an Enter that comes soon after the text."""

    # With priority, the app acts on a key before it reads the next, which then goes to whatever the command opened.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "list('select')", "Run", priority=True),
        Binding("up", "list('cursor_up')", "Up", priority=True),
        Binding("down", "list('cursor_down')", "Down", priority=True),
        Binding("pageup", "list('page_up')", "Page up", priority=True),
        Binding("pagedown", "list('page_down')", "Page down", priority=True),
    ]

    def __init__(self, title: str, commands: Sequence[Command]) -> None:
        super().__init__(title)
        self._commands, self._matches = commands, list[Command]()
        self._box, self._list = Input(placeholder="type to search", compact=True), Options(compact=True)
        self._meaning = Label(classes="muted")
        self._list.can_focus = False
        self._searched: str | None = None

    def body(self) -> ComposeResult:
        yield self._box
        yield self._list
        yield self._meaning

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._search()

    def on_input_changed(self) -> None:
        self._search()

    def _search(self) -> None:
        if (typed := self._box.value.strip()) == self._searched:
            return
        self._searched, search = typed, FuzzySearch()
        scores = {command.name: search.match(typed, command.name)[0] if typed else 1 for command in self._commands}
        matches = [command for command in self._commands if scores[command.name]]
        self._matches = sorted(matches, key=lambda command: (-scores[command.name], command.name))
        self._meaning.update("", layout=False)
        self._list.set_options(map(self._line, self._matches))
        self._list.highlighted = 0 if matches else None

    def _line(self, command: Command) -> Text:
        colours = palette(self)
        names, keys = (max(len(getattr(other, part)) for other in self._commands) + 2 for part in ("name", "key"))
        name, key = plain(command.name.ljust(names)), plain(command.key.ljust(keys), colours.primary)
        return name + key + plain(command.help, colours.muted)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        """The whole of a line that the list has cut."""
        if event.option_index < len(self._matches):
            command = self._matches[event.option_index]
            is_cut = self._line(command).cell_len > min(self.app.size.width, 110) - 7
            self._meaning.update(plain(command.help * is_cut), layout=False)

    async def action_list(self, action: str) -> None:
        typed = asyncio.Event()  # the letters before this key may still be queued for the box
        if self._box.call_later(typed.set):
            await typed.wait()
        self._search()
        if action != "select":
            await self._list.run_action(action)
        elif self._list.highlighted is not None:
            self.dismiss(self._matches[self._list.highlighted])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._matches):
            self.dismiss(self._matches[event.option_index])


async def offer_commands(app: App[Any], title: str, commands: Sequence[Command]) -> None:
    async def run(command: Command | None) -> None:
        if command and inspect.isawaitable(result := command.run()):
            await result

    await app.push_screen(CommandPalette(title, commands), run)
