"""Explore's tabs, and the passages that follow what is selected in them."""

from dataclasses import replace
from typing import ClassVar

from textual import events, on
from textual.binding import BindingType
from textual.widgets import TabbedContent, TabPane, Tabs

from w2vtui.tui.widgets.documents_view import DocumentsView
from w2vtui.tui.widgets.map_panel import MapPanel
from w2vtui.tui.widgets.passages import PassagesPanel
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.senses_view import SensesView
from w2vtui.tui.widgets.time_view import TimeView
from w2vtui.tui.widgets.word_views import Topic, WordView

# After the map: each tab's name, its title, its panel, and its line in the menu.
TABS: dict[str, tuple[str, type[WordView], str]] = {
    "time": ("Over time", TimeView, "How did this word's meaning and frequency change?"),
    "senses": ("Senses", SensesView, "Has this word several senses, and when is each used?"),
    "documents": ("Documents", DocumentsView, "Which documents use this word, or speak of it?"),
}


class ViewPassages(PassagesPanel):
    """Passes keys on to the tab that shows."""

    BINDINGS: ClassVar[list[BindingType]] = [
        replace(binding, action=f"in_tab('{name}', '{binding.action}')")
        for name, (_, view, _) in TABS.items()
        for binding in view.PASSAGE_BINDINGS
    ]

    def __init__(self, tabs: "ViewTabs") -> None:
        super().__init__("passages")
        self._tabs = tabs

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "in_tab":
            return super().check_action(action, parameters)
        name, own = map(str, parameters)
        has_use = self.selection is not None and self.table.token is not None
        return has_use and self._tabs.active == name and self._tabs.views[name].check_action(own, ())

    async def action_in_tab(self, name: str, action: str) -> None:
        await self.app.run_action(f"{action}({self.table.token})", self._tabs.views[name])


class ViewTabs(TabbedContent):
    """The page places the `passages`."""

    def __init__(self) -> None:
        super().__init__()
        self.map = MapPanel()
        self.views = {name: view(title) for name, (title, view, _) in TABS.items()}
        self.passages = ViewPassages(self)
        self.topic: Topic | None = None
        self._is_entered = False  # the keys are in a tab, or went from there to the passages
        self.compose_add_child(TabPane("Map", self.map, id="map"))
        for name, view in self.views.items():
            self.compose_add_child(TabPane(view.title, view, id=name))

    def on_mount(self) -> None:
        for tabs in self.query(Tabs):  # there are none, if the app closes while the page is built
            tabs.can_focus = False

    @property
    def panel(self) -> QuestionPanel:
        """The one that shows."""
        return self.views.get(self.active, self.map)

    def suit(self, has_text: bool) -> None:
        """Vectors without their text have only the map."""
        self.passages.display = self.query_one(Tabs).display = has_text
        if not has_text:
            self.active = "map"

    def follow(self, topic: Topic | None, anywhere: bool = False) -> None:
        """With `anywhere`, two words are together wherever they share a sentence."""
        if topic != self.topic:
            self.passages.select(None)
        self.topic = topic
        self.passages.follow(topic.word if topic else None, topic.beside if topic else None, anywhere)
        for view in self.views.values():
            view.follow(topic)

    def enter(self, name: str) -> None:
        """Show a tab, and give it the keys."""
        self.active = name
        widgets = self.get_pane(name).query("*")
        self.screen.set_focus(next(widget for widget in widgets if widget.can_focus and widget.display))

    def enter_next(self) -> None:
        names = ["map", *self.views]
        self.enter(names[(names.index(self.active) + 1) % len(names)])

    @on(events.Click)
    def _enter_clicked(self, event: events.Click) -> None:
        for name in ("map", *self.views):
            if self.get_tab(name).region.contains_point(event.screen_offset):
                self.enter(name)

    def follow_focus(self) -> None:
        if not self.passages.has_focus_within:
            self._is_entered = self.has_focus_within
        self._select()

    @on(WordView.Selected)
    @on(QuestionPanel.Answered)
    @on(ResultTable.RowHighlighted)
    def _select(self) -> None:
        view = self.views.get(self.active)
        if not (view and view.finding and self._is_entered):
            self.passages.select(None)
        elif not view.is_busy:  # or its finding is not of its question
            self.passages.select(view.selection())
