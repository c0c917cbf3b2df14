"""Changing pages without a wait."""

import gc
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any, ClassVar

from textual import events
from textual.screen import Screen
from textual.widget import AwaitMount

from w2vtui.tui.quitting import SavingApp
from w2vtui.tui.spare_core import SpareCore
from w2vtui.tui.widgets.top_bar import PAGES

_IDLE_SECONDS = 0.3
# A full collection stops every Python thread for a third of a second, so it waits until the user has paused.
_COLLECTION_THRESHOLDS = (1000, 10, 1000)
_PAUSE_SECONDS, _PARTIAL_COLLECTIONS = 5, 60


def _page_class(name: str) -> Any:
    """Pages are imported late, so that the first is up quickly."""
    return getattr(import_module(f"w2vtui.tui.screens.{name}"), f"{name.title()}Page")


def _page_maker(name: str) -> Callable[[], Screen[Any]]:
    return lambda: _page_class(name)()


class SwitchingApp(SavingApp):
    """Builds the pages while the user is idle, and spares a switch the work that Textual does just in case."""

    MODES: ClassVar[dict[str, str | Callable[[], Screen[Any]]]] = {name: _page_maker(name) for name in PAGES}
    DEFAULT_MODE = "setup"

    def __init__(self) -> None:
        super().__init__()
        self._themes: dict[str, str] = {}  # for each page that is built, the one that it was styled in
        self._keeps_styles = False
        self._last_input = 0.0
        self._spare_core = SpareCore()

    def on_mount(self) -> None:
        sys.setswitchinterval(0.001)  # background Python, such as compiling, then delays a key by little
        if not self.is_headless:
            gc.set_threshold(*_COLLECTION_THRESHOLDS)
            self.set_interval(1, self._collect_if_idle)
            self.set_timer(0.5, lambda: self.state.threads.start("imports", self._import_pages))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self._last_input = time.monotonic()
            if not isinstance(event, events.MouseMove):
                self._spare_core.claim()
        await super().on_event(event)

    def _collect_if_idle(self) -> None:
        if gc.get_count()[2] >= _PARTIAL_COLLECTIONS and time.monotonic() - self._last_input > _PAUSE_SECONDS:
            gc.collect()

    def _import_pages(self) -> None:
        for name in PAGES:
            _page_class(name)
        if not self.is_leaving:
            self.call_later(self._build_next_page)

    def _build_next_page(self) -> None:
        waiting = [name for name in PAGES if name not in self._themes and name != self.current_mode]
        if waiting and not self.is_leaving:
            if len(self.screen_stack) == 1 and time.monotonic() - self._last_input > _IDLE_SECONDS:
                self.build_page(waiting[0])
            self.set_timer(_IDLE_SECONDS, self._build_next_page)

    def build_page(self, name: str) -> None:
        """There and back with nothing in between, so no key can reach the page and no frame can show it."""
        current = self.current_mode
        with self.batch_update():
            self.switch_mode(name)
            self.switch_mode(current)

    async def show_page(self, name: str) -> Any:
        with self.batch_update():
            while len(self.screen_stack) > 1:
                await self.pop_screen()
            await self.switch_mode(name)
        self.screen.refresh()
        return self.screen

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
        """Textual holds back each switch by this long. `show_page` holds it only until the page is mounted."""
