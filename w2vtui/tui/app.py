"""The app: moving between pages, opening files, and quitting without losing a run."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Input

from w2vtui.corpus.samples import samples
from w2vtui.errors import W2VError, explain
from w2vtui.files.catalog import CATALOG, locate
from w2vtui.files.preferences import recall, remember
from w2vtui.machine import STOP_SIGNALS
from w2vtui.tui.background import Background, notify
from w2vtui.tui.desk import Desk, Job
from w2vtui.tui.screens.dialogs import Confirm
from w2vtui.tui.screens.help import Help
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import manage_cache
from w2vtui.tui.widgets.top_bar import PAGES

if TYPE_CHECKING:
    from w2vtui.pipeline.plan import Plan
    from w2vtui.vectors.embedding import Embedding


def _page_class(name: str) -> Any:
    """Pages are imported late, so that the first is up quickly."""
    return getattr(import_module(f"w2vtui.tui.screens.{name}"), f"{name.title()}Page")


def _page_maker(name: str) -> Callable[[], Screen[Any]]:
    return lambda: _page_class(name)()


def _own_bindings(owner: object) -> list[Binding]:
    """The keys that this project declares for a widget, a screen or the app."""
    ours = [kind for kind in type(owner).__mro__ if kind.__module__.startswith("w2vtui.")]
    return [binding for kind in ours for binding in vars(kind).get("BINDINGS", []) if binding.tooltip]


class W2VApp(App[None]):
    TITLE = "w2vtui"
    CSS_PATH = "app.tcss"
    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {name: _page_maker(name) for name in PAGES}
    DEFAULT_MODE = "setup"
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
        Binding("ctrl+p", "command_palette", "Commands", priority=True, tooltip="Every action, and the themes"),
        Binding("q", "quit", "Quit", tooltip="Save the run and quit; ctrl+q works everywhere"),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True),
        Binding("ctrl+c", "copy_or_quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, path: str | None = None, limit: int | None = None) -> None:
        super().__init__()
        self.desk = Desk()
        self.interrupted = False
        self._first_path, self._limit = path, limit
        self._loader = Background(self)
        self._told = 0
        self._leaving = False
        self.animation_level = "none"
        self.theme = recall("theme") if recall("theme") in self.available_themes else "tokyo-night"

    def on_load(self) -> None:
        # From Python 3.12 Textual starts tasks eagerly, and an Input then looks for its screen before there is one.
        asyncio.get_running_loop().set_task_factory(None)

    def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # background Python, such as compiling, then delays a key by little
        self.theme_changed_signal.subscribe(self, lambda theme: remember("theme", theme.name))
        if not self.is_headless and sys.platform != "win32":
            for number in STOP_SIGNALS:
                asyncio.get_running_loop().add_signal_handler(number, self._interrupt, number)
        self.set_interval(0.25, self._tell_notes)
        self.set_timer(1, lambda: Background(self).start(lambda: list(map(_page_class, PAGES)), lambda _: None))
        if self._first_path:
            self.call_after_refresh(self.open_path, self._first_path)

    def _interrupt(self, number: int) -> None:
        self.interrupted = True
        self.desk.stop()
        if number == signal.SIGHUP and not os.isatty(0):  # the terminal is gone, and writing to it would fail
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        self.exit()

    def _tell_notes(self) -> None:
        notes = self.desk.run.notes if self.desk.run else []
        for note in notes[self._told :]:
            notify(self, note, "warning")
        self._told = len(notes)
        while self.desk.job_messages:
            notify(self, *self.desk.job_messages.pop(0))

    def start_job(self, job: Job) -> bool:
        if self.desk.is_working:
            notify(self, f"Wait for the {self.desk.job_status()}, or stop it with x on Runs.", "warning")
            return False
        self.desk.start_job(job)
        return True

    async def show_page(self, name: str) -> Any:
        while len(self.screen_stack) > 1:
            await self.pop_screen()
        await self.switch_mode(name)
        return self.screen

    async def action_page(self, name: str) -> None:
        await self.show_page(name)

    async def action_query(self) -> None:
        (await self.show_page("explore")).box.focus()

    def explore(self, text: str, is_word: bool = False) -> None:
        async def go() -> None:
            (await self.show_page("explore")).go(text, is_word)

        self.call_later(go)

    def set_up(self, names: tuple[str, ...], choices: dict[str, Any] | None = None) -> None:
        async def go() -> None:
            (await self.show_page("setup")).choose(names, choices)

        self.call_later(go)

    def train(self, plan: "Plan") -> None:
        def start(_: object = None) -> None:
            try:
                self.desk.start(plan)
            except W2VError as error:
                notify(self, str(error), "error")
            else:
                self._told = 0
                self.call_later(self.show_page, "train")

        def replace(yes: bool | None) -> None:
            if yes:
                self._loader.start(self.desk.finish, start)

        if self.desk.has_unsaved_run and not plan.stopped:
            self.push_screen(
                Confirm("Unsaved run", "The last run could not be saved. Discard it?", "Discard", True), replace
            )
        elif self.desk.is_training and not plan.stopped:
            self.push_screen(Confirm("A run is under way", "Stop and save it, and start this one?", "Start"), replace)
        else:
            replace(True)

    def action_open_file(self) -> None:
        from textual_fspicker import FileOpen

        picker = FileOpen(".", "Open a corpus, a model or a vector file")
        self.push_screen(picker, lambda path: self.open_path(str(path)) if path else None)

    def open_path(self, name: str) -> None:
        """A corpus goes to Setup; a model or vector file, to Explore."""
        path = Path(name).absolute()
        is_named = (name in samples() or name in CATALOG) and not path.exists()

        def load() -> "tuple[Embedding, Path] | None":
            from w2vtui.storage.loading import holds_vectors, load_model
            from w2vtui.storage.paths import partial_path
            from w2vtui.vectors.embedding import Embedding

            if is_named and name in CATALOG and CATALOG[name].kind == "vectors":
                found = locate(name)
            elif holds_vectors(path):
                found = path if path.exists() else partial_path(path)
            else:
                return None
            model = load_model(found, self._limit, lambda share: setattr(self.desk, "activity", f"loading {share:.0%}"))
            return Embedding(model), found

        def loaded(result: "tuple[Embedding, Path] | None") -> None:
            self.desk.activity = ""
            if result is None:
                self.set_up((name if is_named else str(path),))
                return
            self.desk.open(*result)
            for note in result[0].model.notes:
                notify(self, note, "warning")
            self.call_later(self.action_query)

        def failed(error: Exception) -> None:
            self.desk.activity = ""
            notify(self, explain(error), "error")

        self._loader.start(load, loaded, failed)

    def _keys(self, *owners: object) -> list[tuple[str, str]]:
        bindings = [binding for owner in owners for binding in _own_bindings(owner)]
        return list(dict.fromkeys((self.get_key_display(binding), binding.tooltip) for binding in bindings))

    def action_help(self) -> None:
        if isinstance(page := self.screen, Page):
            keys = {**page.EXAMPLES, "Keys here": self._keys(page, *page.query("*")), "Everywhere": self._keys(self)}
            self.push_screen(Help(page.HELP, {heading: rows for heading, rows in keys.items() if rows}))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        offered = {"Commands"}
        owners: list[Widget | App[None]] = [screen, *(panel for panel in screen.query(".panel") if panel.display), self]
        for owner in owners:
            for binding in _own_bindings(owner):
                if binding.description not in offered and owner.check_action(binding.action.partition("(")[0], ()):
                    offered.add(binding.description)
                    help = f"{binding.tooltip} ({self.get_key_display(binding)})"
                    yield SystemCommand(binding.description, help, partial(owner.run_action, binding.action))
        if isinstance(screen, Page):
            yield SystemCommand("Cache", "See the cache's size, and clear it", partial(manage_cache, screen))
        yield SystemCommand("Theme", "Change the colours; the choice is remembered", self.action_change_theme)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not (action == "query" and (isinstance(self.screen, ModalScreen) or isinstance(self.focused, Input)))

    async def action_copy_or_quit(self) -> None:
        if (
            selected := (isinstance(self.focused, Input) and self.focused.selected_text)
            or self.screen.get_selected_text()
        ):
            self.copy_to_clipboard(selected)
            self.clear_selection()
            if isinstance(self.focused, Input):
                self.focused.action_end()
            notify(self, "Copied. Press ctrl+c again to quit.")
        else:
            await self.action_quit()

    async def action_quit(self) -> None:
        def stopped(_: object) -> None:
            self.desk.activity, self._leaving = "", False
            if self.desk.has_unsaved_run:
                question = Confirm(
                    "Unsaved run", f"{self.desk.failure} On Train, S saves it elsewhere.", "Quit anyway", True
                )
                self.push_screen(question, lambda yes: self.exit() if yes else None)
            else:
                self.exit()

        if not self._leaving:
            self._leaving, self.desk.activity = True, "saving…" if self.desk.is_training else ""
            Background(self).start(self.desk.finish_all, stopped)

    def on_unmount(self) -> None:
        self.desk.finish_all()

    def farewell(self) -> list[str]:
        """For the terminal, once it is back to normal."""
        self.desk.finish_all()
        run = self.desk.run
        if not (run and run.saved_to and run.model):
            return [self.desk.failure] if self.desk.has_unsaved_run else []
        advice = "" if run.model.complete else " The app offers to finish it at the next start."
        return [f"The run is saved in {run.saved_to}.{advice}"]
