"""Choosing the settings: the row of presets, and a form with every setting."""

from collections.abc import Mapping
from typing import Any, ClassVar

from textual import events, on
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalGroup, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.style import Style
from textual.widget import AwaitMount, Widget
from textual.widgets import Collapsible, Input, Label

from w2vtui.display import rough_duration
from w2vtui.errors import W2VError
from w2vtui.presets import EVERYDAY, resolve
from w2vtui.settings import FIELDS, ITEMS, MODEL, OPTIONS, PHRASES, RUN, TEXT, TUNING, Settings, checked
from w2vtui.tui.option_box import as_typed, box_for
from w2vtui.tui.text import content
from w2vtui.tui.typed_paths import path_of

_GROUPS = {
    TUNING: "The size of its steps, and the like.",
    TEXT: "Which files, and what counts as a word.",
    FIELDS: "Authors or years, and choosing by them.",
    PHRASES: "Your own terms; pairs such as new york.",
    ITEMS: "Purchases or plays in place of words.",
    RUN: "Cores, the GPU, and saving as it goes.",
}
_HEADING_WIDTH = 32  # which puts a group's help above that of its settings


class PresetRow(Widget, can_focus=True):
    """Quick, balanced or best, each with its time."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.train", "Train"),
        Binding("right", "turn(1)", "Effort", key_display="←→", tooltip="Quick, balanced or best"),
        Binding("left", "turn(-1)", "Less effort", show=False),
        Binding("tab", "screen.settings(True)", "More settings", show=False),
    ]

    preset = reactive(Settings.preset)
    seconds = reactive[Mapping[str, float]](dict)  # by preset

    class Chosen(Message):
        def __init__(self, preset: str) -> None:
            super().__init__()
            self.preset = preset

    def _offered(self) -> list[str]:
        return list(dict.fromkeys([*EVERYDAY, self.preset]))

    def render(self) -> Content:
        names = self._offered()
        width = min(self.size.width // len(names), 28)
        marked = "bold $primary reverse" if self.has_focus else "bold $primary"
        parts = []
        for name in names:
            part = content(f" ● {name} ", marked) if name == self.preset else content(f" ○ {name} ")
            if name in self.seconds:
                part += content(f" {rough_duration(self.seconds[name])}", "$foreground 75%")
            parts.append(part.pad_right(max(width - part.cell_length, 0)).stylize(Style.from_meta({"preset": name})))
        return Content().join(parts)

    def _choose(self, preset: str) -> None:
        if preset != self.preset:
            self.preset = preset
            self.post_message(self.Chosen(preset))

    def action_turn(self, step: int) -> None:
        names = self._offered()
        self._choose(names[min(max(names.index(self.preset) + step, 0), len(names) - 1)])

    def on_click(self, event: events.Click) -> None:
        self._choose(event.style.meta.get("preset", self.preset))


class SettingRow(Horizontal):
    def __init__(self, setting: str, value: Any) -> None:
        self.setting = setting
        self.box = box_for(OPTIONS[setting], value)
        name = Label(setting.replace("_", "-"), classes="name")
        super().__init__(name, self.box, Label(content(OPTIONS[setting].help), classes="help"), id=f"setting-{setting}")


class SettingsForm(VerticalScroll, can_focus=False):
    """Every setting. One left empty follows the preset, and shows the value that the preset gives."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "app.focus_previous", "Previous setting", show=False),
        Binding("down", "app.focus_next", "Next setting", show=False),
    ]

    class Changed(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.border_title = "Settings"
        self.border_subtitle = "ctrl+s hides them"
        self.choices: dict[str, Any] = {}
        self.errors: dict[str, str] = {}
        self._resolved = resolve({})
        self._rows: dict[str, SettingRow] = {}
        self._building: AwaitMount | None = None

    def _make(self, group: str) -> list[SettingRow]:
        rows = [SettingRow(name, self.choices.get(name)) for name, option in OPTIONS.items() if option.group == group]
        self._rows |= {row.setting: row for row in rows}
        self.show_resolved(self._resolved)
        return rows

    async def build(self) -> None:
        """Make the first rows. They are not made with the page, which keeps the first screen quick."""
        if not self._building:
            titles = {group: f"{group:<{_HEADING_WIDTH}}[$foreground 70%]{help}" for group, help in _GROUPS.items()}
            groups = [Collapsible(VerticalGroup(), title=title, name=group) for group, title in titles.items()]
            self._building = self.mount(*self._make(MODEL), *groups)
        await self._building

    async def enter(self) -> None:
        await self.build()
        self.screen.set_focus(self._rows[next(iter(self.errors), "preset")].box)

    @on(Collapsible.Expanded)
    def _unfold(self, event: Collapsible.Expanded) -> None:
        if not (holder := event.collapsible.query_one(VerticalGroup)).children:
            holder.mount_all(self._make(str(event.collapsible.name)))

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(row := event.widget.parent, SettingRow):  # with all of its help
            self.call_after_refresh(self.scroll_to_widget, row, animate=False)

    def show_resolved(self, settings: Settings) -> None:
        self._resolved = settings
        for name, row in self._rows.items():
            row.box.placeholder = as_typed(getattr(settings, name)) or "none"
            row.set_class(name in self.choices, "chosen")
            row.set_class(name in self.errors, "invalid")

    def load(self, choices: Mapping[str, Any]) -> None:
        self.choices = dict(choices)
        self.errors = {}
        with self.prevent(Input.Changed):
            for name, row in self._rows.items():
                row.box.value = as_typed(self.choices.get(name))
        self._announce()

    def _announce(self) -> None:
        self.show_resolved(self._resolved)
        self.post_message(self.Changed())

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        before = (dict(self.choices), dict(self.errors))
        for name, row in self._rows.items():
            self.choices.pop(name, None)
            self.errors.pop(name, None)
            try:
                if typed := row.box.value.strip():
                    self.choices[name] = checked(name, str(path_of(typed)) if OPTIONS[name].path else typed)
            except W2VError as error:
                self.errors[name] = str(error).removeprefix("--")
        if before != (self.choices, self.errors):
            self._announce()
