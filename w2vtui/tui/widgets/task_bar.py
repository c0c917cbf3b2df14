"""Long work in the background, with a line that shows how far it has got."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import ProgressBar, Static

from w2vtui.errors import explain
from w2vtui.tui.background import Background
from w2vtui.tui.text import content

Outcome = TypeVar("Outcome")


class TaskBar(Horizontal):
    """Between tasks it shows what was last said. A task ends when another starts, or when its page closes."""

    DEFAULT_CSS = """
    TaskBar {
        height: auto; padding: 0 1;
        & > Static { width: 1fr; max-height: 5; }
        ProgressBar { display: none; margin-right: 1; }
        Bar { width: 20; }
    }
    """

    def __init__(self, hides: bool = False) -> None:
        """If it `hides`, it takes no room while it has nothing to say."""
        super().__init__()
        self._background = Background(self)
        self._bar, self._text = ProgressBar(1, show_eta=False), Static()
        self._hides = hides
        self._label = ""
        self._share = 0.0
        self._stopped: Callable[[], object] | None = None
        self.display = not hides

    @property
    def is_busy(self) -> bool:
        return self._background.is_busy

    @property
    def shows_progress(self) -> bool:
        return self.is_busy and self._bar.display

    def compose(self) -> ComposeResult:
        yield self._bar
        yield self._text

    def on_mount(self) -> None:
        self.set_interval(0.25, self._show_progress)

    def on_unmount(self) -> None:
        self._background.cancel()

    def start(
        self,
        label: str,
        work: Callable[[Callable[[float], None]], Outcome],
        done: Callable[[Outcome], object],
        failed: Callable[[Exception], object] | None = None,
        stopped: Callable[[], object] | None = None,
    ) -> None:
        """Unless `failed` or `stopped` is given, the bar itself says that the work failed or that Esc stopped it."""

        def progress(share: float) -> None:
            self._background.check()
            self._share = share

        def finish(outcome: Outcome) -> None:
            self.say("")
            done(outcome)

        def fail(error: Exception) -> None:
            self.say("" if failed else explain(error), "$text-warning")
            if failed:
                failed(error)

        self._label = label
        self._share = 0.0
        self._stopped = stopped
        self._background.start(lambda: work(progress), finish, fail)

    def cancel(self) -> None:
        self._background.cancel()
        self.say("")

    def stop(self) -> None:
        """At the user's wish."""
        self.cancel()
        self.say("Cancelled.")
        if self._stopped:
            self._stopped()

    def say(self, text: str, style: str = "$foreground 75%") -> None:
        self._bar.display = False
        self.display = bool(text) or not self._hides
        if (said := content(text, style)) != self._text.content:
            self._text.update(said)

    def _show_progress(self) -> None:
        """Work that is done within a moment shows no bar, and so moves nothing."""
        if self.is_busy and self._background.seconds_busy > 0.25:
            self.say(f"{self._label} · Esc cancels")
            self._bar.display = True
            self._bar.progress = self._share
