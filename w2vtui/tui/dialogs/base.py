"""What every dialog shares."""

import asyncio
import time
from collections.abc import Iterable
from typing import ClassVar, TypeVar

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.color import Color
from textual.containers import Vertical
from textual.renderables.background_screen import BackgroundScreen
from textual.screen import ModalScreen
from textual.strip import Strip

from w2vtui.tui.background import DismissedError
from w2vtui.tui.text import plain

Reply = TypeVar("Reply")


class _Backdrop(BackgroundScreen):
    """The page behind a dialog. It dims each style once, where Textual would dim every segment."""

    @classmethod
    def process_segments(cls, segments: Iterable[Segment], color: Color) -> Iterable[Segment]:
        dimmed: dict[Style | None, Style | None] = {}
        for text, style, control in segments:
            if style not in dimmed:
                dimmed[style] = next(iter(super().process_segments([Segment("", style)], color))).style
            yield Segment(text, dimmed[style], control)


class Dialog(ModalScreen[Reply | None]):
    """A box with a title. Esc closes it with no reply."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]
    # No dialog's style depends on these, and with them each would be styled and drawn twice as it opens.
    HORIZONTAL_BREAKPOINTS = VERTICAL_BREAKPOINTS = []  # noqa: RUF012

    def __init__(self, title: str) -> None:
        super().__init__(classes="dialog")
        self._heading = title
        self._reply: Reply | None = None
        self._has_closed = asyncio.Event()
        self._opened = time.monotonic()
        self._backdrop: list[Strip] = []
        self._backdrop_for: object = None  # a size, and the second in which it was drawn
        self._first_size = self.app.size
        self._was_resized = False

    async def reply(self) -> Reply:
        """Shows the dialog. Await it in an `exchange`, which ends if there is no reply."""
        self.app.push_screen(self)
        await self._has_closed.wait()
        if self._reply is None:
            raise DismissedError
        return self._reply

    def dismiss(self, result: Reply | None = None) -> AwaitComplete:
        """Only once: Textual closes whichever screen is on top, and a double click replies twice."""
        if not (self.is_active and self.is_mounted):
            return AwaitComplete()
        self._reply = result
        self._has_closed.set()
        return super().dismiss(result)

    def on_unmount(self) -> None:
        self._has_closed.set()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False

    def render_line(self, y: int) -> Strip:
        """The page behind, dimmed. Textual would draw it afresh for each of the layouts with which a dialog opens."""
        self._was_resized |= self.app.size != self._first_size
        if self._was_resized:  # the page catches up over several layouts, so no copy of it will do
            return super().render_line(y)
        if self._backdrop_for != (state := (self.size, int(time.monotonic() - self._opened))):
            behind = self.render()
            if not isinstance(behind, BackgroundScreen):
                return super().render_line(y)
            options = self.app.console_options.update_dimensions(*self.size)
            self._backdrop = list(
                map(Strip, self.app.console.render_lines(_Backdrop(behind.screen, behind.color), options))
            )
            self._backdrop_for = state
        return self._backdrop[y] if y < len(self._backdrop) else Strip.blank(self.size.width)

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = plain(self._heading), "esc closes"
            yield from self.body()

    def body(self) -> ComposeResult:
        raise NotImplementedError
