"""A form with a row for every setting."""

from collections.abc import Mapping
from typing import Any, ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup, VerticalScroll
from textual.message import Message
from textual.widget import Widget
from textual.widgets import Collapsible, Input, Label

from w2vtui.errors import W2VError
from w2vtui.settings import FIELDS, ITEMS, MODEL, OPTIONS, PHRASES, RUN, TEXT, TUNING, Settings, checked
from w2vtui.tui.path_box import PathBox
from w2vtui.tui.text import plain
from w2vtui.tui.typed_paths import path_of

_GROUPS = {
    TUNING: "The size of its steps, and the like.",
    TEXT: "Which files, and what counts as a word.",
    FIELDS: "Authors or years, and choosing by them.",
    PHRASES: "Joining pairs such as new york.",
    ITEMS: "Purchases or plays in place of words.",
    RUN: "Cores, the GPU, and saving as it goes.",
}
_HEADING_WIDTH = 32  # which puts a group's help above that of its settings


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


class Choice(Widget, can_focus=True):
    """One of a few values. Like an Input, it shows a placeholder until the user sets it."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,space", "turn(1)", "Change", key_display="←→"),
        Binding("left", "turn(-1)", "Previous value", show=False),
        Binding("backspace,delete", "turn(0)", "Use the preset's value", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self, choices: tuple[str, ...]) -> None:
        super().__init__()
        self._choices = choices
        self.value = self.placeholder = ""

    def render(self) -> Text:
        return plain(f"‹ {self.value or self.placeholder} ›")

    def action_turn(self, step: int) -> None:
        at = self._choices.index(self.value or self.placeholder or self._choices[0])
        self.value = self._choices[(at + step) % len(self._choices)] if step else ""
        self.refresh()
        self.post_message(self.Changed())

    def on_click(self, event: events.Click) -> None:
        self.action_turn(-1 if event.x < 2 else 1)


class Field(Horizontal):
    def __init__(self, setting: str) -> None:
        super().__init__(id=f"field-{setting}")
        self.setting, option = setting, OPTIONS[setting]
        choices = ("no", "yes") if option.kind is bool else option.choices
        self.control = Choice(choices) if choices else PathBox() if option.path else Input(compact=True)

    def compose(self) -> ComposeResult:
        yield Label(self.setting.replace("_", "-"), classes="name")
        yield self.control
        yield Label(plain(OPTIONS[self.setting].help), classes="help")


class SettingsForm(VerticalScroll, can_focus=False):
    """A field left empty follows the preset, and shows the value that the preset gives."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", "Previous setting", show=False),
        Binding("down", "app.focus_next", "Next setting", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.border_title, self.border_subtitle = "Settings", "ctrl+s hides them"
        self.choices: dict[str, Any] = {}
        self.errors: dict[str, str] = {}
        self._resolved = Settings()
        self._fields: dict[str, Field] = {}

    def _make(self, group: str) -> list[Field]:
        fields = [Field(name) for name, option in OPTIONS.items() if option.group == group]
        for field in fields:
            self._fields[field.setting] = field
            with self.prevent(Input.Changed):
                self._fill(field)
        return fields

    async def enter(self) -> None:
        """Fields are made only when wanted, which keeps the first screen quick."""
        if not self.children:
            titles = {group: f"{group:<{_HEADING_WIDTH}}[$foreground 70%]{help}" for group, help in _GROUPS.items()}
            groups = [Collapsible(VerticalGroup(), title=title, name=group) for group, title in titles.items()]
            await self.mount(*self._make(MODEL), *groups)
        self._fields[next(iter(self.errors), "preset")].control.focus()

    @on(Collapsible.Expanded)
    def _unfold(self, event: Collapsible.Expanded) -> None:
        if not (holder := event.collapsible.query_one(VerticalGroup)).children:
            holder.mount_all(self._make(str(event.collapsible.name)))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(field := event.widget.parent, Field):  # with all of its help
            self.call_after_refresh(self.scroll_to_widget, field, animate=False)

    def _fill(self, field: Field) -> None:
        field.control.value = _shown(self.choices.get(field.setting))
        self._dress(field)

    def _dress(self, field: Field) -> None:
        field.control.placeholder = _shown(getattr(self._resolved, field.setting)) or "none"
        field.control.refresh()
        field.set_class(field.setting in self.choices, "chosen")
        field.set_class(field.setting in self.errors, "invalid")

    def show_resolved(self, settings: Settings) -> None:
        self._resolved = settings
        for field in self._fields.values():
            self._dress(field)

    def load(self, choices: Mapping[str, Any]) -> None:
        self.choices, self.errors = dict(choices), {}
        for field in self._fields.values():
            self._fill(field)
        self.post_message(self.Changed())

    @on(Input.Changed)
    @on(Choice.Changed)
    def _read(self, event: Message) -> None:
        event.stop()
        before = (dict(self.choices), dict(self.errors))
        for name, field in self._fields.items():
            self.choices.pop(name, None)
            self.errors.pop(name, None)
            try:
                if typed := field.control.value.strip():
                    self.choices[name] = checked(name, str(path_of(typed)) if OPTIONS[name].path else typed)
            except W2VError as error:
                self.errors[name] = str(error).removeprefix("--")
        if before != (self.choices, self.errors):
            self.show_resolved(self._resolved)
            self.post_message(self.Changed())
