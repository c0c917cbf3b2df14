"""Quick, balanced or best, each with its time."""

from collections.abc import Mapping
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from w2vtui.display import rough_duration
from w2vtui.presets import EVERYDAY
from w2vtui.settings import Settings
from w2vtui.tui.text import content


class PresetRow(Widget, can_focus=True):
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
                part += content(f" {rough_duration(self.seconds[name])}", "$text-muted")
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
