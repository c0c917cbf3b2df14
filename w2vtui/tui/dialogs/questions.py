"""Small dialogs. Await `ask`, `confirm` and `pick` in an `exchange`, which Esc ends. For several values, see `Form`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Button, Input, Label, OptionList

from w2vtui.errors import W2VError
from w2vtui.settings import Option
from w2vtui.tui.background import DismissedError
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.options import Options
from w2vtui.tui.text import palette, plain

Chosen = TypeVar("Chosen")


class _Ask(Dialog[list[str]]):
    def __init__(self, title: str, fields: Mapping[str, str], problem: str) -> None:
        super().__init__(title)
        self._fields, self._problem = fields, problem

    def body(self) -> ComposeResult:
        for label, value in self._fields.items():
            yield Label(plain(label))
            yield Input(value, compact=True)
        if self._problem:
            yield Label(plain(f"✗ {self._problem}", palette(self).bad))
        yield Label("Enter accepts" + "; Tab goes to the next line" * (len(self._fields) > 1), classes="muted")

    def on_input_submitted(self) -> None:
        self.dismiss([line.value.strip() for line in self.query(Input)])


class Confirm(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("n", "dismiss", "No"),
        Binding("left,right", "app.focus_next", "Other button"),
    ]

    def __init__(self, title: str, question: str, verb: str, risky: bool = False) -> None:
        super().__init__(title)
        self._question, self._verb, self._risky = question, verb, risky

    def body(self) -> ComposeResult:
        yield Label(plain(self._question))
        with Horizontal(classes="buttons"):
            yield Button(f"{self._verb} (y)", "error" if self._risky else "primary", id="yes", compact=True)
            yield Button("Cancel (n)", id="no", compact=True)

    def on_mount(self) -> None:
        self.query_one("#no" if self._risky else "#yes").focus()

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id == "yes" or None)


class Pick(Dialog[int]):
    """Replies with a position in the list."""

    def __init__(self, title: str, options: Sequence[str | Text]) -> None:
        super().__init__(title)
        self._options = [plain(option) if isinstance(option, str) else option for option in options]

    def body(self) -> ComposeResult:
        yield Options(*self._options, compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Read(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q", "dismiss", "Close")]

    def __init__(self, title: str, text: Text) -> None:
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
    return list(choices.values())[await Pick(title, list(choices)).reply()]


def offer_menu(app: App[Any], title: str, actions: Mapping[str, Callable[[], object]]) -> None:
    def chosen(at: int | None) -> None:
        if at is not None:
            list(actions.values())[at]()

    app.push_screen(Pick(title, list(actions)), chosen)


def ask_for(
    app: App[Any], title: str, fields: Mapping[str, str], then: Callable[..., object], problem: str = ""
) -> None:
    """Ask for lines of text, given their labels and first values. If `then` refuses them, ask again and say why."""

    def answered(reply: list[str] | None) -> None:
        if reply is not None:
            try:
                then(*reply)
            except W2VError as error:
                ask_for(app, title, dict(zip(fields, reply, strict=True)), then, str(error))

    app.push_screen(_Ask(title, fields, problem), answered)


def whole_number(typed: str) -> int | None:
    """None for an empty line."""
    if typed and not (typed.isdecimal() and len(typed) < 19):
        raise W2VError(f"{typed[:40]!r} is not a whole number.")
    return int(typed) if typed else None
