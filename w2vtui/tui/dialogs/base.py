"""What every dialog shares."""

from typing import ClassVar, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from w2vtui.tui.text import plain

Reply = TypeVar("Reply")


class RepliesOnce(ModalScreen[Reply | None]):
    """Keys that come in a burst are all on their way before the first is acted on, and each may try to reply."""

    def dismiss(self, result: Reply | None = None) -> AwaitComplete:
        # Textual closes whichever screen is on top, and cannot close one that it is still building.
        return super().dismiss(result) if self.is_active and self.is_mounted else AwaitComplete()


class Dialog(RepliesOnce[Reply]):
    """A box with a title. Esc closes it with no reply."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Cancel")]
    # No dialog's style depends on these, and with them each would be styled and drawn twice as it opens.
    HORIZONTAL_BREAKPOINTS = VERTICAL_BREAKPOINTS = []  # noqa: RUF012

    def __init__(self, title: str) -> None:
        super().__init__(classes="dialog")
        self._heading = title

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title, box.border_subtitle = plain(self._heading), "esc closes"
            yield from self.body()

    def body(self) -> ComposeResult:
        raise NotImplementedError
