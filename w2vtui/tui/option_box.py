"""The box in which an option's value is given, in Setup's settings and in every form."""

from typing import Any, ClassVar

from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widgets import Input

from w2vtui.settings import Option
from w2vtui.tui.path_box import PathBox


def as_typed(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)


def choices_of(option: Option) -> tuple[str, ...]:
    return ("no", "yes") if option.kind is bool else option.choices


class ChoiceBox(Input):
    """One of a few values, which is typed, or turned to with the arrows or a click."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "Change", key_display="←→"),
        Binding("left", "turn(-1)", show=False),
    ]

    def __init__(self, choices: tuple[str, ...], value: str) -> None:
        super().__init__(value, compact=True)
        self._choices = choices

    def render_line(self, y: int) -> Strip:
        text = super().render_line(y).crop(0, len(self.value or self.placeholder) + 1)
        line = Strip([Segment("‹ ", self.rich_style), *text, Segment("›", self.rich_style)])
        return line.adjust_cell_length(self.size.width, self.rich_style)

    def action_turn(self, step: int) -> None:
        shown = self.value or self.placeholder
        at = self._choices.index(shown) + step if shown in self._choices else 0
        self.value = self._choices[at % len(self._choices)]
        self.select_all()

    def on_click(self, event: events.Click) -> None:
        self.action_turn(-1 if event.x < 2 else 1)


def box_for(option: Option, value: Any = None) -> Input:
    typed = as_typed(value)
    if choices := choices_of(option):
        return ChoiceBox(choices, typed)
    return PathBox(typed) if option.path else Input(typed, compact=True)
