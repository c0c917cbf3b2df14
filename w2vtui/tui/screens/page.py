"""What every full screen shares: the bars, polling, clicks on words, and taking results away."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui import requests
from w2vtui.tui.background import Background
from w2vtui.tui.panel_results import Result, is_showing, panel_results
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.widgets.bars import KeyBar, TopBar
from w2vtui.tui.widgets.task_bar import TaskBar

if TYPE_CHECKING:
    from w2vtui.storage.outputs import Inputs
    from w2vtui.vectors.embedding import Embedding
    from w2vtui.vectors.vectors import Vectors


class Page(Screen[None]):
    HELP = ""
    matrix: str | None = None  # the vectors that its questions use, if not the model's own
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Leave the box", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.background = Background(self)
        self.state = state_of(self)
        self.saved_figures: dict[tuple[str, ...], dict[str, str]] = {}  # by result, the flags that draw it again
        self._top_bar, self._key_bar = TopBar(), KeyBar(self.shows_save)

    def request(self, message: Message) -> None:
        """Ask the app for something in `requests`."""
        self.app.post_message(message)

    def compose(self) -> ComposeResult:
        yield self._top_bar
        yield from self.body()
        yield self._key_bar

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(0.25, self._catch_up)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self.redraw))

    @on(events.ScreenResume)
    def _resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # the app restyles a page if the theme has changed
        if self.outer_size and self.outer_size != self.app.size:  # Textual tells only the top two screens of a resize
            self.post_message(events.Resize(self.app.size, self.app.size))
        self._catch_up()

    def on_screen_suspend(self) -> None:
        """A dialog shows the notices itself. Textual brings these back as the page resumes."""
        self._top_bar.poll()  # or work that has just ended would stay in it
        for child in self.children:
            if child.id == "textual-toastrack":
                child.display = False

    def _catch_up(self) -> None:
        if self.is_active:  # drawing under a dialog is slow
            self.poll()
            self._top_bar.poll()
            self._key_bar.poll()

    def about(self) -> str:
        """For the help."""
        return self.HELP

    def examples(self) -> dict[str, list[tuple[str, str]]]:
        """More tables for the help."""
        return {}

    def poll(self) -> None:
        """Called four times a second while the page shows."""

    def redraw(self) -> None:
        """Called when the theme has changed."""

    def action_leave(self) -> None:
        if isinstance(self.focused, Input):
            self.set_focus(None)

    def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if "query" in meta or "word" in meta:
            self.word_clicked(meta.get("query") or meta["word"], is_word="query" not in meta)

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.request(requests.Explore(text, is_word))

    def inputs(self) -> "Inputs":
        """What a save from this page must not overwrite."""
        from w2vtui.tui.state.inputs import inputs_of

        return inputs_of(self.state)

    def current_table(self) -> Table | None:
        """A table that no panel holds."""
        return None

    def other_findings(self) -> list[Finding]:
        """Results that no panel holds, such as charts, which take no focus."""
        return []

    def shown_results(self) -> list[Result]:
        """The one with the focus first."""
        table, name = self.current_table(), type(self).__name__.removesuffix("Page")
        return [
            *([Result(name, table)] if table else panel_results(self)),
            *(Result(found.subject, found.table, found) for found in self.other_findings() if found.table.rows),
        ]

    def shows_save(self) -> bool:
        """In the key bar. The menu has it whenever there is anything to save."""
        return True

    def model_path(self) -> Path | None:
        """Of the model that this page's findings come from."""
        return self.state.opened.path

    def work_in_view(self) -> list[TaskBar]:
        """The bars that say "Esc cancels"."""
        return [bar for bar in self.walk_children(TaskBar) if bar.shows_progress and is_showing(bar)]


class SidePage(Page):
    """A page over another; Esc goes back."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Back", tooltip="Go back")]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__()
        self.matrix = matrix
        self._first = self.state.opened.embedding

    @property
    def embedding(self) -> "Embedding":
        """The latest. A run that has just replaced the model has none yet."""
        embedding = self.state.opened.embedding or self._first
        assert embedding
        return embedding

    def shows_save(self) -> bool:
        return bool(self.shown_results())

    def vectors(self) -> "Vectors":
        """It may be slow, so it is called in the background."""
        return self.embedding.vectors(self.matrix)

    def action_leave(self) -> None:
        if self.is_active:
            self.app.pop_screen()
