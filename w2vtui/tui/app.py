"""The app: its keys, the way between its pages, and every way in which it ends."""

import asyncio
import gc
import signal
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, cast

from rich.console import Console, RenderableType
from textual import events, on
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.screen import Screen
from textual.widget import AwaitMount
from textual.widgets import Input

from w2vtui import system
from w2vtui.files.preferences import recall, remember
from w2vtui.machine import STOP_SIGNALS
from w2vtui.tui import requests, terminal
from w2vtui.tui.background import exchange, in_background, notify
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.pickers import PathPicker
from w2vtui.tui.dialogs.questions import confirm, pick
from w2vtui.tui.failures import write_log
from w2vtui.tui.keys import KEYS, entry, key
from w2vtui.tui.menu import Help, open_menu
from w2vtui.tui.opening import Opener, start_run
from w2vtui.tui.screens.page import Page
from w2vtui.tui.spare_core import SpareCore
from w2vtui.tui.state.app_state import AppState
from w2vtui.tui.typed_keys import TypedKeys, caught_up
from w2vtui.tui.widgets.bars import PAGES

_IDLE_SECONDS = 0.3
# A full collection stops every Python thread for a third of a second, so it waits until the user has paused.
_COLLECTION_THRESHOLDS = (1000, 10, 1000)
_PAUSE_SECONDS = 5
_PARTIAL_COLLECTIONS = 60


def _page_class(name: str) -> type[Page]:
    """Pages are imported late, so that the first is up quickly."""
    match name:
        case "setup":
            from w2vtui.tui.screens.setup import SetupPage

            return SetupPage
        case "train":
            from w2vtui.tui.screens.train import TrainPage

            return TrainPage
        case "explore":
            from w2vtui.tui.screens.explore import ExplorePage

            return ExplorePage
        case "runs":
            from w2vtui.tui.screens.runs import RunsPage

            return RunsPage
    from w2vtui.tui.screens.learn import LearnPage

    return LearnPage


def _new_page(name: str) -> Page:
    return _page_class(name)()


class W2VApp(App[None]):
    TITLE = "w2vtui"
    CSS_PATH = "app.tcss"
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {name: partial(_new_page, name) for name in PAGES}
    DEFAULT_MODE = "setup"
    ENABLE_COMMAND_PALETTE = False  # it searches in the background, and so loses an Enter that comes soon after
    HORIZONTAL_BREAKPOINTS = [(0, "narrow"), (120, "wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "short"), (34, "tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("save", "save", "Save", "Save the figure, the numbers, the method or the open model"),
        key("copy", "copy", "Copy", "Copy the table, ready to paste into a spreadsheet", show=False),
        key("type", "query", "Query", "Ask the open model a question"),
        key("open", "open_file", "Open", "Open a text, a model or a vector file", show=False),
        *(
            Binding(str(number), f"page('{name}')", name.title(), show=False, tooltip=f"Go to {name.title()}")
            for number, name in enumerate(PAGES, 1)
        ),
        entry("export", "Export", "Share a study file, a web page or the vectors"),
        entry("sweep_results", "Sweep results", "Return to the last sweep: its trials, its verdict, and Keep"),
        entry("cache", "Cache", "See the cache's size, and clear it"),
        entry("theme", "Theme", "Change the colours; the choice is remembered"),
        key("help", "help", "Help", "Help for this page; ? does the same"),
        key("quit", "quit", "Quit", "Save the run and quit; ctrl+q works everywhere"),
        # These work in a box and over a dialog too.
        Binding(KEYS["menu"], "menu", "Menu", priority=True, tooltip="All that can be done here; ctrl+t does the same"),
        Binding("f1", "help", "Help", priority=True),
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "copy_or_quit", show=False, priority=True),
        Binding(KEYS["leave"], "stop_work", show=False, priority=True),
    ]

    def __init__(self, path: str | None = None, limit: int | None = None) -> None:
        if path and path.endswith((".w2v", ".w2v.partial", ".study")):  # before the first frame, only its name tells
            self.DEFAULT_MODE = "explore"  # type: ignore[misc]
        super().__init__()
        self.state = AppState()
        self.typed_keys = TypedKeys(self, lambda: self.state.awaited > 0)
        self.interrupted = False
        self.failure = ""
        self.is_leaving = False
        self._first_path = path
        self.state.opened.opening = path or ""
        self._opener = Opener(self, limit, lambda: self.typed_keys.are_waiting)
        self._spare_core = SpareCore()
        self._last_input = 0.0
        self._themes: dict[str, str] = {}  # for each page that is built, the one that it was styled in
        self._keeps_styles = False
        self.animation_level = "none"
        self.theme = recall("theme") if recall("theme") in self.available_themes else "tokyo-night"

    def run_on_terminal(self) -> None:
        terminal.tolerate_any_input()
        try:
            with terminal.forgiving_output():
                self.run()
        except Exception as error:  # Textual catches nothing while it shuts down
            self._fail(error)
        finally:
            self.state.close()

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, and an Input then looks for its screen before there is one.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # background Python, such as compiling, then delays a key by little
        self.theme_changed_signal.subscribe(self, lambda theme: remember("theme", theme.name))
        self.set_interval(0.25, self._tell_messages)
        if not self.is_headless:
            self.listen_for_the_end()
            gc.set_threshold(*_COLLECTION_THRESHOLDS)
            self.set_interval(1, self._collect_if_idle)
            self._preparing = self.set_interval(_IDLE_SECONDS, self._prepare_explore)
            self.set_timer(0.5, lambda: self.state.threads.start("imports", self._import_pages))
        if self._first_path:
            self.call_after_refresh(self._opener.open, self._first_path)
            if self.current_mode == "explore":
                self.typed_keys.wait_for(self._first_model_opens)

    async def _first_model_opens(self) -> bool:
        opened = self.state.opened
        while opened.opening:
            await asyncio.sleep(0.01)
        self.page.poll()
        return opened.embedding is not None

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            if self.return_code is not None:  # nothing more can be built
                return
            self._last_input = time.monotonic()
            if not isinstance(event, events.MouseMove):
                self._spare_core.claim()
        if isinstance(event, events.MouseDown) and not event.is_forwarded:
            widget = self.screen.get_widget_and_offset_at(event.x, event.y)[0]
            if widget and widget.parent is None:  # removed but still drawn, and Textual would select text in it
                return
        if not self.typed_keys.holds(event):
            await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*terminal.line_filters(self.no_color), *super().get_line_filters()]

    def _tell_messages(self) -> None:
        if self.is_leaving:  # they are printed on the terminal instead
            return
        for note in self.state.runs.new_notes():
            notify(self, note, "warning")
        while self.state.messages:
            notify(self, *self.state.messages.popleft())

    def _collect_if_idle(self) -> None:
        if gc.get_count()[2] >= _PARTIAL_COLLECTIONS and time.monotonic() - self._last_input > _PAUSE_SECONDS:
            gc.collect()

    # Pages are built while the user is idle, and a switch is spared the work that Textual does just in case.

    def _is_user_idle(self) -> bool:
        return len(self.screen_stack) == 1 and time.monotonic() - self._last_input > _IDLE_SECONDS

    def _import_pages(self) -> None:
        for name in PAGES:
            _page_class(name)
        if not self.is_leaving:
            self.call_later(self._build_next_page)
        import w2vtui.tui.screens.analyses  # noqa: F401 (so that the menu opens at once)

    def _build_next_page(self) -> None:
        waiting = [name for name in PAGES if name not in self._themes and name != self.current_mode]
        if waiting and not self.is_leaving:
            if self._is_user_idle():
                self.build_page(waiting[0])
            self.set_timer(_IDLE_SECONDS, self._build_next_page)

    def _prepare_explore(self) -> None:
        """Its panels first show with a model, and their first layout would otherwise slow the first visit."""
        is_built_and_hidden = "explore" in self._themes and self.current_mode != "explore"
        if self._is_user_idle() and self.state.opened.embedding and is_built_and_hidden:
            page = cast(Page, self.get_screen_stack("explore")[0])
            if page.is_mounted:  # on a busy machine its widgets may still be on their way
                self._preparing.stop()
                page.poll()
                self.build_page("explore")

    def build_page(self, name: str) -> None:
        """There and back with nothing in between, so no key can reach the page and no frame can show it."""
        current = self.current_mode
        with self.batch_update():
            self.switch_mode(name)
            self.switch_mode(current)

    async def show_page(self, name: str) -> Any:
        """Nothing is painted until the page has caught up with the app's state."""
        with self.batch_update():
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            await self.switch_mode(name)
            page = self.screen
            await caught_up(page)
        page.refresh()
        return page

    def switch_mode(self, mode: str) -> AwaitMount:
        self._themes[self.current_mode] = self.theme
        self._keeps_styles = self._themes.setdefault(mode, self.theme) == self.theme
        try:
            return super().switch_mode(mode)
        finally:
            self._keeps_styles = False

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse every rule again, twice, on the way to a new page."""
        if not self._keeps_styles:
            super().refresh_css(animate)

    def delay_update(self, delay: float = 0.05) -> None:
        """Textual holds back each switch by this long. `show_page` holds it only until the page is ready."""

    # What pages ask of the app.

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

    @on(requests.GoOn)
    async def _go_on(self) -> None:
        (await self.show_page("setup")).go_on_from_open_model()

    @on(requests.Open)
    def _open(self, request: requests.Open) -> None:
        self._opener.open(request.name)

    @on(requests.Train)
    def _train(self, request: requests.Train) -> None:
        start_run(self, request.plan, lambda: self.is_leaving)

    # Keys.

    @property
    def page(self) -> Page:
        """The one that shows, though a dialog may be over it."""
        return next(screen for screen in reversed(self.screen_stack) if isinstance(screen, Page))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if not isinstance(page := self.screen, Page):
            return action not in ("menu", "help", "stop_work")
        has_model = self.state.opened.embedding is not None
        match action:
            case "page":
                return parameters != (self.current_mode,) or len(self.screen_stack) > 1
            case "query":
                return has_model and not isinstance(self.focused, Input)
            case "save":
                return has_model or self.state.runs.is_unsaved or bool(page.shown_results())
            case "export":
                return has_model
            case "copy":
                return bool(page.shown_results())
            case "sweep_results":
                return self.state.last_sweep is not None and page.title != "Sweep results"
            case "stop_work":
                return bool(page.work_in_view())
        return True

    async def action_page(self, name: str) -> None:
        await self.show_page(name)

    async def action_query(self) -> None:
        (await self.show_page("explore")).box.expect_text()

    def action_save(self) -> None:
        from w2vtui.tui.screens.saving import offer_saves

        offer_saves(self.page)

    def action_export(self) -> None:
        from w2vtui.tui.screens.exporting import export_model

        export_model(self.page, self.page.matrix)

    def action_copy(self) -> None:
        from w2vtui.tui.screens.saving import copy_table

        copy_table(self.page, self.page.shown_results()[0])

    def action_stop_work(self) -> None:
        self.page.work_in_view()[0].stop()

    @exchange
    async def action_open_file(self) -> None:
        self._opener.open(str((await PathPicker("Open a text, a model or a vector file").reply()).absolute()))

    def action_help(self) -> None:
        self.push_screen(Help(self.page))

    @exchange
    async def action_menu(self) -> None:
        await open_menu(self.page)

    def action_sweep_results(self) -> None:
        from w2vtui.tui.screens.sweep import show_last_sweep

        show_last_sweep(self.page)

    def action_cache(self) -> None:
        from w2vtui.tui.screens.shared_actions import manage_cache

        manage_cache(self)

    @exchange
    async def action_theme(self) -> None:
        self.theme = await pick("Theme", {name: name for name in sorted(self.available_themes)})

    async def action_copy_or_quit(self) -> None:
        box = self.focused if isinstance(self.focused, Input) else None
        if selected := (box and box.selected_text) or self.screen.get_selected_text():
            copy(self, selected, "the selection. Press ctrl+c again to quit.")
            self.clear_selection()
            if box:
                box.action_end()
        else:
            await self.action_quit()

    # The ways to end: a key, a signal, a closed terminal or a failure. Each saves first.

    async def action_quit(self) -> None:
        if not self.is_leaving:
            self.is_leaving = True
            self._save_and_exit()

    @exchange
    async def _save_and_exit(self) -> None:
        state = self.state
        state.activity = "saving…" if state.runs.is_training or state.threads.is_writing else ""
        await in_background(self, state.finish)
        if state.runs.is_unsaved:
            state.activity = ""
            self.is_leaving = False
            if not await confirm(
                "Unsaved run", f"{state.runs.failure} Press s to save it elsewhere.", "Quit anyway", True
            ):
                return
        self.exit()

    def listen_for_the_end(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, context: write_log(context.get("exception") or context["message"]))
        if system.IS_WINDOWS:  # whose event loop takes no signal handlers
            for number in STOP_SIGNALS:
                signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(self._interrupt))
        else:
            for number in STOP_SIGNALS:
                loop.add_signal_handler(number, self._interrupt)
            # SIGHUP reaches the shell, which need not pass it on.
            self.set_interval(0.25, lambda: self._interrupt() if terminal.is_gone() else None)

    def on_unmount(self) -> None:
        self.state.close()

    def _interrupt(self) -> None:
        self.interrupted = self.is_leaving = True
        self.state.stop()
        self.exit()

    def _fail(self, details: Exception | str) -> None:
        if self.return_code is None:  # or it was ending already, when Textual leaves pages half built
            log = write_log(details)
            where = f"; the details are in {log}" if log else ", and no log could be written"
            self.failure = self.failure or f"The app stopped on an unexpected error{where}."
        self.is_leaving = True
        self.state.stop()

    def _handle_exception(self, error: Exception) -> None:
        self._fail(error)
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own would print a traceback, and take seconds to draw it."""
        self.panic()

    def panic(self, *renderables: RenderableType) -> None:
        """Textual's input thread fails straight to here, as it may when the terminal closes."""
        if self.return_code is None:
            if not self.is_headless and terminal.is_gone():
                self._interrupt()
                return
            with (console := Console(color_system=None)).capture() as details:
                console.print(*renderables)
            self._fail(details.get())
        super().panic()

    def farewell(self) -> list[str]:
        """For the terminal, once it is back to normal."""
        runs, untold = self.state.runs, [message for message, _ in self.state.messages]
        if not (runs.run and runs.run.saved_to and runs.run.model):
            return [*untold, runs.failure] if runs.is_unsaved else untold
        advice = "" if runs.run.model.complete else " The app offers to finish it at the next start."
        return [*untold, *runs.new_notes(), f"The run is saved in {runs.run.saved_to}.{advice}"]
