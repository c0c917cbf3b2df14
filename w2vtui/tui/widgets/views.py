"""The place beside Explore's answers, which shows one of three views."""

from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget
from textual.widgets import Static

from w2vtui.tui.text import palette
from w2vtui.tui.widgets.map_panel import MapPanel
from w2vtui.vectors.embedding import Embedding

if TYPE_CHECKING:
    from w2vtui.tui.widgets.word_views import WordPanel

_NAMES, _SHORT_NAMES = ("Map", "Over time", "Documents"), ("Map", "Time", "Docs")


class Views(Container):
    """The two views of a word are built when they are first chosen."""

    DEFAULT_CSS = """
    Views {
        width: 1fr; layers: panels tabs; align-horizontal: right;
        .panel { layer: panels; width: 100%; height: 100%; }
        #tabs { layer: tabs; width: auto; height: 1; margin-right: 2; background: $background; }
    }
    """

    def __init__(self, map: MapPanel) -> None:
        super().__init__()
        self.at = 0
        self._map, self._tabs = map, Static(id="tabs")
        self._word_views: dict[int, WordPanel] = {}
        self._subject: tuple[Embedding, str | None, str | None] | None = None

    @property
    def word_view(self) -> "WordPanel | None":
        return self._word_views.get(self.at)

    @property
    def current(self) -> Widget:
        return self._word_views.get(self.at, self._map)

    def compose(self) -> ComposeResult:
        yield from (self._map, self._tabs)

    def set_has_text(self, has_text: bool) -> None:
        """Without a corpus there is only the map."""
        self._tabs.display = has_text
        if not has_text:
            self.choose(0)
        self.draw_tabs()

    def follow(self, embedding: Embedding, matrix: str | None, term: str | None) -> None:
        self._subject = (embedding, matrix, term)
        self.update()

    def update(self) -> None:
        if self._subject and (view := self.word_view) and view.is_mounted:
            view.follow(self._subject[2], self._subject[1])

    def choose(self, at: int, focus: bool = False) -> None:
        focus, self.at = focus or self.current.has_focus, at % len(_NAMES)
        if self.at and self.at not in self._word_views:
            from w2vtui.tui.widgets.word_views import CountsPanel, TimelinePanel

            self._word_views[self.at] = TimelinePanel("timeline") if self.at == 1 else CountsPanel("counts")
            self.mount(self.current, before=self._tabs)
        for panel in (self._map, *self._word_views.values()):
            panel.display = panel is self.current
        if focus:
            self.screen.set_focus(self.current)
        self.call_after_refresh(self.update)
        self.draw_tabs()

    def on_resize(self) -> None:
        self.draw_tabs()

    def draw_tabs(self) -> None:
        colours, names = palette(self), _NAMES if self.size.width > 60 else _SHORT_NAMES
        looks = [f"bold underline {colours.primary}" if at == self.at else colours.muted for at in range(len(names))]
        tabs = [
            Text.assemble((name, Style.parse(looks[at]) + Style(meta={"tab": at}))) for at, name in enumerate(names)
        ]
        if (text := Text.assemble(" ", Text(" │ ", colours.faint).join(tabs), " ")) != self._tabs.content:
            self._tabs.update(text)
        self._map.leave_room(text.cell_len * self._tabs.display)

    def on_click(self, event: events.Click) -> None:
        if "tab" in event.style.meta:
            self.choose(event.style.meta["tab"])
