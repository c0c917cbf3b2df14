"""The app: moving between pages, and acting on what they ask."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary

from textual import events, on
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import ModalScreen, Screen
from textual.widgets import Input

from w2vtui.files.preferences import recall, remember
from w2vtui.tui import requests
from w2vtui.tui.background import Background, notify, notifying_refusals
from w2vtui.tui.clipboard import copy
from w2vtui.tui.commands import commands_for, help_for
from w2vtui.tui.dialogs.palette import offer_commands
from w2vtui.tui.dialogs.questions import Confirm
from w2vtui.tui.filters import DropControls, EnsureStyle
from w2vtui.tui.opening import Opener
from w2vtui.tui.screens.page import Page
from w2vtui.tui.switching import SwitchingApp
from w2vtui.tui.widgets.top_bar import PAGES

if TYPE_CHECKING:  # the first screen is drawn before these load
    from w2vtui.pipeline.run import Run
    from w2vtui.storage.outputs import Obstacle
# A line caches its result for each filter, so there is one of each.
_DROP_CONTROLS = DropControls()
_ENSURE_STYLE = EnsureStyle()


class W2VApp(SwitchingApp):
    TITLE = "w2vtui"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours takes its place
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (34, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        *(
            Binding(str(number), f"page('{name}')", name.title(), show=False, tooltip=f"Go to {name.title()}")
            for number, name in enumerate(PAGES, 1)
        ),
        Binding("slash", "query", "Query", tooltip="Ask the open model a question"),
        Binding("o", "open_file", "Open file", show=False, tooltip="Open a corpus, a model or a vector file"),
        Binding("f1", "help", "Help", priority=True, tooltip="Help for this screen; ? does the same"),
        Binding("question_mark", "help", "Help", show=False),
        Binding("ctrl+p", "commands", "Commands", priority=True, tooltip="Every action, and the themes"),
        Binding("q", "quit", "Quit", tooltip="Save the run and quit; ctrl+q works everywhere"),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True),
        Binding("ctrl+c", "copy_or_quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, path: str | None = None, limit: int | None = None) -> None:
        super().__init__()
        self._first_path = path
        self._opener, self._starter = Opener(self, limit), Background(self)
        self._sent_to = WeakKeyDictionary[events.Key, Screen[Any]]()
        self.animation_level = "none"
        self.theme = recall("theme") if recall("theme") in self.available_themes else "tokyo-night"

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, and an Input then looks for its screen before there is one.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, lambda theme: remember("theme", theme.name))
        self.set_interval(0.25, self._tell_messages)
        if self._first_path:
            self.state.opened.opening = self._first_path
            self.call_after_refresh(self._opener.open, self._first_path)

    async def on_event(self, event: events.Event) -> None:
        """A key goes to a screen, and comes back to be matched with the bindings of whichever is then on top."""
        if isinstance(event, events.InputEvent) and self.return_code is not None:  # nothing more can be built
            return
        if isinstance(event, events.Key):
            screen = self._sent_to.setdefault(event, self.screen)
            if isinstance(screen, ModalScreen) and not screen.is_active:  # it was meant for a dialog that has replied
                return
        if isinstance(event, events.MouseDown) and not event.is_forwarded:
            widget = self.screen.get_widget_and_offset_at(event.x, event.y)[0]
            if widget and widget.parent is None:  # removed but still drawn, and Textual would select text in it
                return
        await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        ours = (_DROP_CONTROLS, _ENSURE_STYLE) if self.no_color else (_DROP_CONTROLS,)
        return [*ours, *super().get_line_filters()]

    def _tell_messages(self) -> None:
        if self.is_leaving:  # they are printed on the terminal instead
            return
        for note in self.state.runs.new_notes():
            notify(self, note, "warning")
        while self.state.messages:
            notify(self, *self.state.messages.popleft())

    async def action_page(self, name: str) -> None:
        await self.show_page(name)

    async def action_query(self) -> None:
        (await self.show_page("explore")).box.expect_text()

    @on(requests.Explore)
    async def _explore(self, request: requests.Explore) -> None:
        if request.text is None:
            (await self.show_page("explore")).box.focus()
        else:
            (await self.show_page("explore")).go(request.text, request.is_word)

    @on(requests.MapClusters)
    async def _map_clusters(self, request: requests.MapClusters) -> None:
        (await self.show_page("explore")).map_clusters(request.count)

    @on(requests.SetUp)
    async def _set_up(self, request: requests.SetUp) -> None:
        (await self.show_page("setup")).choose(request.names, request.choices)

    @on(requests.Open)
    def _open(self, request: requests.Open) -> None:
        self._opener.open(request.name)

    @on(requests.Train)
    def _train(self, request: requests.Train) -> None:
        runs, stopped = self.state.runs, request.plan.stopped

        def go(run: "Run") -> None:
            runs.start(run)
            self.state.opened.follow_run()
            self.call_later(self.show_page, "train")

        def start() -> None:
            from w2vtui.tui.dialogs.saving import confirm_replacing

            obstacles: list[Obstacle] = []
            with notifying_refusals(self):
                run = runs.prepare(request.plan, obstacles.append)
                assert run.files
                confirm_replacing(self, "Finish the run", run.files.claim, obstacles, lambda: go(run))

        def finished(was_unsaved: bool) -> None:
            if runs.is_unsaved and not was_unsaved:  # stopping it has just failed to save it
                self._train(request)
            elif not self.is_leaving:
                start()

        def replace(yes: bool | None) -> None:
            if yes:
                was_unsaved = runs.is_unsaved
                self._starter.start(runs.finish, lambda _: finished(was_unsaved))

        goes_on = bool(stopped and runs.run and stopped is runs.run.model)
        if runs.is_unsaved and not goes_on:
            self.push_screen(
                Confirm("Unsaved run", "The last run could not be saved. Discard it?", "Discard", True), replace
            )
        elif runs.is_training and not goes_on:
            self.push_screen(Confirm("A run is under way", "Stop and save it, and start this one?", "Start"), replace)
        else:
            replace(True)

    def action_open_file(self) -> None:
        from w2vtui.tui.dialogs.pickers import PathPicker, pick

        pick(self, PathPicker("Open a corpus, a model or a vector file"), lambda path: self._opener.open(str(path)))

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            self.push_screen(help_for(self.screen))

    async def action_commands(self) -> None:
        if isinstance(self.screen, Page):
            await offer_commands(self, "Commands", commands_for(self.screen))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "query" and (isinstance(self.screen, ModalScreen) or isinstance(self.focused, Input)))

    async def action_copy_or_quit(self) -> None:
        if (
            selected := (isinstance(self.focused, Input) and self.focused.selected_text)
            or self.screen.get_selected_text()
        ):
            copy(self, selected, "the selection. Press ctrl+c again to quit.")
            self.clear_selection()
            if isinstance(self.focused, Input):
                self.focused.action_end()
        else:
            await self.action_quit()
