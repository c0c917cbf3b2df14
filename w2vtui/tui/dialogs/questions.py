"""Small dialogs. Await `ask`, `confirm` and `pick` in an `exchange`, which Esc ends. For several values, see `Form`."""

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widgets import Button, Input, Label, OptionList
from textual.widgets.option_list import Option as ListEntry

from w2vtui.settings import Option
from w2vtui.tui.background import DismissedError
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.options import Options
from w2vtui.tui.text import content

Chosen = TypeVar("Chosen")


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("n", "dismiss", "No"),
        Binding("left,right", "app.focus_next", "Other button"),
    ]

    def __init__(self, title: str, question: str, verb: str, risky: bool = False) -> None:
        super().__init__(title)
        self._question = question
        self._verb = verb
        self._risky = risky

    def body(self) -> ComposeResult:
        yield Label(content(self._question))
        with Horizontal(classes="buttons"):
            yield Button(f"{self._verb} (y)", "error" if self._risky else "primary", id="yes", compact=True)
            yield Button("Cancel (n)", id="no", compact=True)

    def on_mount(self) -> None:
        self.query_one("#no" if self._risky else "#yes").focus()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes" or None)


class Row(NamedTuple):
    """A line of a `Pick`."""

    name: str
    help: str = ""
    key: str = ""

    def rank(self, typed: str) -> tuple[int, int] | None:
        """How it matches, and then how early. The best match is lowest, and None is no match."""
        name, words = self.name.casefold(), typed.casefold().split()
        line = f"{name} {self.help.casefold()}"
        matches = (
            self.key == ("space" if typed == " " else typed),
            name.split() == words,
            name.startswith(" ".join(words)),
            all(word in name for word in words),
            all(word in line for word in words),
        )
        return (matches.index(True), sum(map(line.find, words))) if any(matches) else None


class Pick(Dialog[int]):
    """A list that filters as one types. It replies with a position among all its rows.

    Text that matches no row leads to the row called `otherwise`, and is kept in `unmatched`.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"move('{action}')", priority=True)
        for key, action in {
            "up": "cursor_up",
            "down": "cursor_down",
            "pageup": "page_up",
            "pagedown": "page_down",
            "home": "first",
            "end": "last",
        }.items()
    ]
    AUTO_FOCUS = "Input"

    def __init__(self, title: str, rows: Sequence[Row], otherwise: str = "") -> None:
        super().__init__(title)
        self.unmatched = ""
        self._otherwise = otherwise
        self._rows = rows
        self._has_keys = any(row.key for row in self._rows)
        self._lines = [self._line(row) for row in rows]
        self._matches = list(range(len(rows)))
        self._list = Options(*self._lines, compact=True)
        self._list.can_focus = False

    def _line(self, row: Row) -> Content:
        name, help, key = row
        if not self._has_keys:
            return content(name)
        name = name.ljust(max(len(other.name) for other in self._rows))
        return content(f"{key:>6}  ", "bold $primary") + content(name) + content(f"  {help}", "$foreground 75%")

    def body(self) -> ComposeResult:
        hint = "Type a name or a key, then Enter" if self._has_keys else "Type to filter"
        yield Input(placeholder=f"{hint}, or give your own" if self._otherwise else hint, compact=True)
        yield self._list

    def on_mount(self) -> None:
        self._list.action_first()

    def on_key(self, event: events.Key) -> None:
        """A key that cannot be typed into the box acts at once."""
        keys = [row.key for row in self._rows]
        if not event.is_printable and event.key in keys:
            event.stop()
            self.dismiss(keys.index(event.key))

    def on_input_changed(self, event: Input.Changed) -> None:
        ranks = [(row.rank(event.value) if event.value else (0, 0), at) for at, row in enumerate(self._rows)]
        self._matches = [at for _, at in sorted((rank, at) for rank, at in ranks if rank is not None)]
        self.unmatched = "" if self._matches else event.value.strip()
        if not self._matches:
            self._matches = [at for at, row in enumerate(self._rows) if row.name == self._otherwise]
        nothing = ListEntry(content("Nothing here matches that.", "$foreground 75%"), disabled=True)
        self._list.set_options([self._lines[at] for at in self._matches] or [nothing])
        self._list.action_first()

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def on_input_submitted(self) -> None:
        if self._list.highlighted is not None:
            self.dismiss(self._matches[self._list.highlighted])

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self._matches):
            self.dismiss(self._matches[event.option_index])


class Read(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", "Close")]

    def __init__(self, title: str, text: Text | Content) -> None:
        super().__init__(title)
        self._text = text

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Label(self._text)


async def ask(title: str, label: str, value: str = "", check: Callable[[str], object] = str) -> str:
    """A line of text. While `check` raises a `W2VError` for it, the dialog stays and says why."""

    def make(text: str = "") -> str:
        check(text)
        return text

    return await Form(title, {"text": Option(label)}, {"text": value}, make).reply()


async def confirm(title: str, question: str, verb: str, risky: bool = False) -> bool:
    """Esc is no."""
    try:
        return await Confirm(title, question, verb, risky).reply()
    except DismissedError:
        return False


async def pick(title: str, choices: Mapping[str, Chosen]) -> Chosen:
    """The value whose label is chosen. For a path, await the `reply` of one of the pickers."""
    return list(choices.values())[await Pick(title, [Row(label) for label in choices]).reply()]


async def pick_or_type(title: str, choices: Mapping[str, Chosen], otherwise: str) -> tuple[Chosen, str]:
    """As `pick`, but text that matches no label chooses the label `otherwise`, and is returned with its value."""
    dialog = Pick(title, [Row(label) for label in choices], otherwise)
    return list(choices.values())[await dialog.reply()], dialog.unmatched
