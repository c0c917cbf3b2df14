"""A form made from options, such as a question's: all the values at once, and any error shown in place."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, Label, OptionList

from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.settings import Option
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.option_box import box_for, choices_of
from w2vtui.tui.options import Options
from w2vtui.tui.path_box import PathBox
from w2vtui.tui.text import content

if TYPE_CHECKING:
    from w2vtui.corpus.census import FieldCensus

Made = TypeVar("Made")
_DEFAULT = re.compile(r" \(default: ([^;)]*).*?\)")  # in a line of help
_COMMAND_OR_FLAG = re.compile(r"`[^`]*`|(?<![\w-])--([a-z][a-z-]*)")


class Offer(NamedTuple):
    value: str
    remark: str = ""


def _conditions(field: "FieldCensus") -> list[Offer]:
    """For numbers and dates, the two halves of the documents. Otherwise each value."""
    from w2vtui.corpus.conditions import Condition

    if field.is_ordered and field.distinct > 3:
        halves = {"<": f"from {field.span[0]}", ">=": f"up to {field.span[1]}"}
        return [Offer(str(Condition(field.name, sign, (field.middle(),))), end) for sign, end in halves.items()]
    return [
        Offer(str(Condition(field.name, "=", (value,))), counted(count, "document"))
        for value, count in field.values.items()
    ]


def is_condition(name: str, option: Option) -> bool:
    return option.metavar.startswith("CONDITION") or name == "where"


def _offers(name: str, option: Option, fields: Sequence["FieldCensus"]) -> list[Offer]:
    if option.metavar == "FIELD":
        return [Offer(field.name, field.summary()) for field in fields]
    if is_condition(name, option):
        fewest_first = sorted(map(_conditions, fields), key=len)
        return [offer for conditions in fewest_first for offer in conditions]
    return [Offer(choice) for choice in choices_of(option)]


def line_name(name: str, options: Mapping[str, Option]) -> str:
    return (name in options and options[name].label) or name.replace("_", " ")


def naming_lines(text: str, options: Mapping[str, Option] | None = None) -> str:
    """Help and errors are written for the command, whose flags are a form's lines. A whole command stays as it is."""

    def named(found: re.Match[str]) -> str:
        return f"“{line_name(found[1].replace('-', '_'), options or {})}”" if found[1] else found[0]

    return _COMMAND_OR_FLAG.sub(named, text)


class _Lines(VerticalScroll, inherit_bindings=False):
    """It scrolls with the focus, and leaves the arrow keys to the form."""


class Form(Dialog[Made]):
    """A line for each option. Its reply is `make(**typed)`; if that raises a `W2VError`, the form stays and says why.

        least = await Form("Filter", {"least": Option("the fewest uses", kind=int)}, {"least": 5}, make).reply()

    The values that `make` gets have passed `Option.checked`; an empty line is left out, so give `make` defaults. The
    documents' `fields` are offered where an option's metavar is FIELD or CONDITION. A `problem` is what slower
    work found wrong with these values; it shows until one is changed.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "move(1)"), Binding("up", "move(-1)")]
    AUTO_FOCUS = "Input"

    def __init__(
        self,
        title: str,
        options: Mapping[str, Option],
        values: Mapping[str, Any],
        make: Callable[..., Made],
        fields: Sequence["FieldCensus"] = (),
        problem: str = "",
    ) -> None:
        super().__init__(title)
        self._options = options
        self._make = make
        self._problem = problem
        self._offers = {name: _offers(name, option, fields) for name, option in options.items()}
        self.boxes = {name: box_for(option, values.get(name)) for name, option in options.items()}
        self._paths = [box for box in self.boxes.values() if isinstance(box, PathBox)]
        self._list = Options(compact=True)
        self._list.can_focus = False
        self._listed: list[Offer] = []
        self._note = Label(id="note")
        self.set_class(len(options) > 1, "several")

    def body(self) -> ComposeResult:
        width = max(len(line_name(name, self._options)) for name in self.boxes) + 2
        with _Lines(can_focus=False):
            for name, box in self.boxes.items():
                help = naming_lines(self._options[name].help)
                if default := _DEFAULT.search(help):
                    box.placeholder = default[1]
                elif self._options[name].choices:
                    box.placeholder = "not set"
                with Horizontal(classes="line"):
                    yield Label(content(line_name(name, self._options).ljust(width)))
                    yield box
                    yield Label(content(_DEFAULT.sub("", help)), classes="help")
        yield self._note
        yield self._list
        yield from (box.listing for box in self._paths)

    def on_mount(self) -> None:
        """The focus starts on the line that the problem quotes."""
        for box in self.boxes.values():
            if self._problem and box.value and box.value.rpartition("=")[2] in self._problem:
                self.set_focus(box)
                break

    @property
    def _current(self) -> str:
        return next((name for name, box in self.boxes.items() if box is self.focused), next(iter(self.boxes)))

    def on_descendant_focus(self) -> None:
        self._offer("")

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input is self.focused and not event.input.selected_text:  # or it is the value that was there
            self._problem = ""
            self._offer(event.value)

    def _offer(self, typed: str) -> None:
        name = self._current
        sought = typed.rpartition(";")[2].strip().casefold()
        self._listed = [offer for offer in self._offers[name] if sought in offer.value.casefold()]
        self._list.set_options(content(f"{value}  ") + content(why, "$foreground 75%") for value, why in self._listed)
        self._list.highlighted = None
        self._list.display = bool(self._listed)
        keys = ["↑↓ choose"] if self._listed else []
        tab = "Tab next line"
        for box in self._paths:
            box.listing.display = box is self.boxes[name]
            if box.listing.display:
                box.show_matches(box.value)
                keys.append("↑↓ browse")
                tab = "Tab completes, or moves on"
        if len(self.boxes) > 1:
            keys.append(tab)
        hint = " · ".join([*keys, "Enter accepts"])
        if self._problem:
            self._refuse(self._problem)
        else:
            self._note.update(content(naming_lines(self._options[name].help)) + "\n" + content(hint, "$foreground 75%"))

    def _refuse(self, problem: str) -> None:
        self._note.update(content(f"✗ {naming_lines(problem, self._options)}", "$text-error"))

    def action_move(self, step: int) -> None:
        """Through the offers, or where there are none, through the lines."""
        if self._listed:
            at = -1 if self._list.highlighted is None else self._list.highlighted
            self._take(min(max(at + step, 0), len(self._listed) - 1))
        elif step > 0:
            self.focus_next()
        else:
            self.focus_previous()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._take(event.option_index)

    def _take(self, at: int) -> None:
        """Conditions before the last semicolon stay."""
        box = self.boxes[self._current]
        earlier, semicolon, _ = box.value.rpartition(";")
        with box.prevent(Input.Changed):
            box.value = f"{earlier}{semicolon} {self._listed[at].value}".lstrip()
        box.action_end()
        self._list.highlighted = at
        self._problem = ""

    def on_input_submitted(self) -> None:
        values = {}
        try:
            for name, box in self.boxes.items():
                if typed := box.value.strip():
                    values[name] = self._options[name].checked(name, typed, None)
            self.dismiss(self._make(**values))
        except W2VError as error:
            self._refuse(str(error))
