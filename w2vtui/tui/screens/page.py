"""What every full screen shares: the bars, polling, clicks on words, and taking results away."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input

from w2vtui.display import counted
from w2vtui.results.finding import Finding, file_name
from w2vtui.results.table import Table, apostrophe_notes
from w2vtui.tui import requests
from w2vtui.tui.background import Background, notify
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.method import Method
from w2vtui.tui.dialogs.questions import offer_menu
from w2vtui.tui.panel_results import Result, panel_results
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.widgets.key_bar import KeyBar
from w2vtui.tui.widgets.task_bar import TaskBar
from w2vtui.tui.widgets.top_bar import TopBar

if TYPE_CHECKING:
    from w2vtui.storage.outputs import Claim, Inputs, Output
    from w2vtui.vectors.embedding import Embedding
    from w2vtui.vectors.vectors import Vectors

TABLE_BINDINGS: list[BindingType] = [
    Binding("t", "take_away", "Save result", tooltip="Save or copy a figure, its numbers, its method or its command"),
    Binding(
        "M", "save_figure", "Save figure", show=False, tooltip="Save a figure as PDF, SVG or PNG, with its numbers"
    ),
    Binding("c", "copy_table", "Copy", show=False, tooltip="Copy the table, ready to paste into a spreadsheet"),
    Binding("C", "save_table", "Save CSV", show=False, tooltip="Save the table as CSV"),
]


class Page(Screen[None]):
    HELP = ""
    matrix: str | None = None  # the vectors that its questions use, if not the model's own
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Leave the box", show=False)]

    def __init__(self) -> None:
        super().__init__()
        self.background = Background(self)
        self.state = state_of(self)

    def request(self, message: Message) -> None:
        """Ask the app for something in `requests`."""
        self.app.post_message(message)

    def compose(self) -> ComposeResult:
        yield TopBar(self.state)
        yield from self.body()
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(0.25, lambda: self.poll() if self.is_active else None)  # drawing under a dialog is slow
        self.app.theme_changed_signal.subscribe(self, lambda _: self.call_after_refresh(self.redraw))

    @on(events.ScreenResume)
    def _keep_styles(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # the app restyles a page if the theme has changed

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.poll)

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

    def ask_where(
        self,
        title: str,
        suggestion: str,
        outputs: Callable[[Path], Sequence["Output"]],
        save: Callable[["Claim"], Sequence[str] | None],
    ) -> None:
        from w2vtui.tui.dialogs.saving import ask_where

        ask_where(self.app, title, suggestion, outputs, self.inputs, save)

    def save_table(
        self, title: str, suggestion: str, make: Callable[[], Table], finding: Finding | None = None
    ) -> None:
        """`make` runs in the background."""
        from w2vtui.storage.outputs import TABLE, Output
        from w2vtui.tui.dialogs.saving import ask_where

        def inputs() -> "Inputs":
            return self.inputs().with_finding(finding) if finding else self.inputs()

        def save(claim: "Claim") -> list[str]:
            table = make()
            claim.write(claim.path, table.as_csv_file())
            return [
                f"It holds {counted(len(table.rows), 'row')}.",
                *apostrophe_notes(table.cells(), "The commands leave it out with --csv --verbatim."),
            ]

        ask_where(self.app, title, suggestion, lambda path: [Output(path, TABLE)], inputs, save)

    def save_figure(self, finding: Finding) -> None:
        from w2vtui.tui.dialogs.saving import ask_where_to_draw

        ask_where_to_draw(self.app, finding, self.inputs)

    def current_table(self) -> Table | None:
        """A table that no panel holds."""
        return None

    def other_findings(self) -> list[Finding]:
        """Results that no panel holds, such as charts, which take no focus."""
        return []

    def _results(self) -> list[Result]:
        """The one with the focus first."""
        table, name = self.current_table(), type(self).__name__.removesuffix("Page")
        return [
            *([Result(name, table)] if table else panel_results(self)),
            *(Result(found.subject, found.table, found) for found in self.other_findings() if found.table.rows),
        ]

    def action_take_away(self) -> None:
        if results := self._results():
            self._offer(results[0], results)
        else:
            notify(self, "There is nothing to take away yet.")

    def _offer(self, result: Result, results: Sequence[Result]) -> None:
        finding, menu = result.finding, dict[str, Callable[[], object]]()
        if finding and finding.chart:
            menu["Save the figure, with its numbers…"] = partial(self.save_figure, finding)
        menu["Save the numbers as CSV…"] = partial(self._save_numbers, result)
        menu["Copy the table"] = partial(self._copy, result)
        if finding:
            menu["Method and command…"] = partial(self._explain, finding)
        for other in results:
            if other is not result and other.finding:
                menu.setdefault(f"Another result: {other.title}…", partial(self._offer, other, results))
        offer_menu(self.app, f"Save: {result.title}", menu)

    def model_path(self) -> Path | None:
        """Of the model that this page's findings come from."""
        return self.state.opened.path

    def _explain(self, finding: Finding) -> None:
        embedding, path = self.state.opened.embedding, self.model_path()
        is_limited = embedding and embedding.model.is_limited and path == self.state.opened.path
        limit = len(embedding.vocabulary) if embedding and is_limited and finding.takes_model else None
        self.app.push_screen(Method(finding.method, finding.command(path, limit=limit)))

    def action_save_figure(self) -> None:
        results = self._results()
        figures = {result.title: result.finding for result in results if result.finding and result.finding.chart}
        if not figures:
            notify(self, "There is no figure to save here yet.")
        elif len(figures) == 1 or (results[0].has_focus and results[0].title in figures):
            self.save_figure(next(iter(figures.values())))
        else:
            menu = {title: partial(self.save_figure, finding) for title, finding in figures.items()}
            offer_menu(self.app, "Save which figure?", menu)

    def _copy(self, result: Result) -> None:
        copy(self, result.table.as_csv("\t"), f"{counted(len(result.table.rows), 'row')}.", "C saves a file instead.")

    def _save_numbers(self, result: Result) -> None:
        make = result.whole_table or (lambda: result.table)
        self.save_table("Save the table", file_name(result.subject, ".csv"), make, result.finding)

    def action_copy_table(self) -> None:
        if results := self._results():
            self._copy(results[0])
        else:
            notify(self, "There is no table to copy yet.")

    def action_save_table(self) -> None:
        if results := self._results():
            self._save_numbers(results[0])
        else:
            notify(self, "There is no table to save yet.")


class SidePage(Page):
    """A page over another; Esc goes back."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "leave", "Back", tooltip="Go back"), *TABLE_BINDINGS]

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

    def vectors(self) -> "Vectors":
        """It may be slow, so it is called in the background."""
        return self.embedding.vectors(self.matrix)

    def action_leave(self) -> None:
        if busy := [bar for bar in self.query(TaskBar) if bar.is_busy]:
            busy[0].stop()
        elif self.is_active:
            self.app.pop_screen()
