"""The place beside Explore's answers, which shows one of three views."""

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget
from textual.widgets import Static

from w2vtui.tui.text import palette
from w2vtui.tui.widgets.map_panel import MapPanel
from w2vtui.tui.widgets.word_views import CountsView, TimelineView, WordView

_NAMES, _SHORT_NAMES = ("Map", "Over time", "Documents"), ("Map", "Time", "Docs")


class Views(Container):
    DEFAULT_CSS = """
    Views {
        width: 1fr; layers: panels tabs; align-horizontal: right;
        .panel { layer: panels; width: 100%; height: 100%; }
        #tabs { layer: tabs; width: auto; height: 1; margin-right: 2; background: $background; }
    }
    """

    def __init__(self, map: MapPanel) -> None:
        super().__init__()
        self.timeline, self.counts = TimelineView("timeline"), CountsView("counts")
        self.panels: tuple[Widget, ...] = (map, self.timeline, self.counts)
        self.current: Widget = map
        self._tabs = Static(id="tabs")
        self.timeline.display = self.counts.display = False

    def compose(self) -> ComposeResult:
        yield from (*self.panels, self._tabs)

    def set_has_text(self, has_text: bool) -> None:
        """Without a corpus there is only the map."""
        self._tabs.display = has_text
        if not has_text:
            self.choose(0)

    def choose(self, at: int) -> None:
        had_focus, self.current = self.current.has_focus, self.panels[at % len(self.panels)]
        for panel in self.panels:
            panel.display = panel is self.current
        if had_focus:
            self.current.focus()
        if isinstance(self.current, WordView):
            self.call_after_refresh(self.current.update)
        self.draw_tabs()
        self.refresh_bindings()

    def choose_next(self) -> None:
        self.choose(self.panels.index(self.current) + 1)

    def on_resize(self) -> None:
        self.draw_tabs()

    def draw_tabs(self) -> None:
        colours = palette(self)
        tabs = [
            Text.assemble(
                (
                    name,
                    Style.parse(f"bold underline {colours.primary}" if panel is self.current else colours.muted)
                    + Style(meta={"tab": at}),
                )
            )
            for at, (name, panel) in enumerate(
                zip(_NAMES if self.size.width > 60 else _SHORT_NAMES, self.panels, strict=True)
            )
        ]
        self._tabs.update(Text.assemble(" ", Text(" │ ", colours.faint).join(tabs), " "))

    def on_click(self, event: events.Click) -> None:
        if "tab" in event.style.meta:
            self.choose(event.style.meta["tab"])
