"""Quick, balanced or best, each with its time."""

from collections.abc import Mapping
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widget import Widget

from w2vtui.display import rough_duration
from w2vtui.presets import EVERYDAY
from w2vtui.settings import Settings
from w2vtui.tui.text import palette


class PresetRow(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.train", "Train"),
        Binding("right", "turn(1)", "Effort", key_display="←→", tooltip="Quick, balanced or best"),
        Binding("left", "turn(-1)", "Less effort", show=False),
        Binding("tab", "screen.settings(True)", "More settings", show=False),
    ]

    class Chosen(Message):
        def __init__(self, preset: str) -> None:
            super().__init__()
            self.preset = preset

    def __init__(self) -> None:
        super().__init__()
        self.preset = Settings.preset
        self._seconds: Mapping[str, float] = {}

    def show(self, preset: str, seconds: Mapping[str, float] | None = None) -> None:
        self.preset = preset
        self._seconds = self._seconds if seconds is None else seconds
        self.refresh()

    def _offered(self) -> list[str]:
        return list(dict.fromkeys([*EVERYDAY, self.preset]))

    def render(self) -> Text:
        colours = palette(self)
        text = Text(no_wrap=True, overflow="ellipsis")
        names = self._offered()
        width = min(self.size.width // len(names), 28)
        for name in names:
            is_chosen = name == self.preset
            look = f"bold {colours.primary}{' reverse' if self.has_focus else ''}" if is_chosen else ""
            part = Text.assemble((f" {'●' if is_chosen else '○'} {name} ", look))
            if name in self._seconds:
                part.append(f" {rough_duration(self._seconds[name])}", colours.muted)
            part.pad_right(max(width - part.cell_len, 0))
            part.stylize(Style(meta={"preset": name}))
            text += part
        return text

    def _choose(self, preset: str) -> None:
        if preset != self.preset:
            self.show(preset)
            self.post_message(self.Chosen(preset))

    def action_turn(self, step: int) -> None:
        names = self._offered()
        self._choose(names[min(max(names.index(self.preset) + step, 0), len(names) - 1)])

    def on_click(self, event: events.Click) -> None:
        self._choose(event.style.meta.get("preset", self.preset))
