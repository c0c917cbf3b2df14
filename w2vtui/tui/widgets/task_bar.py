"""Long work in the background, with a line that shows how far it has got."""

from collections.abc import Callable
from typing import TypeVar

from rich.text import Text
from textual.widgets import Static

from w2vtui.errors import explain
from w2vtui.tui.background import Background
from w2vtui.tui.text import bar, palette, plain

Result = TypeVar("Result")


class TaskBar(Static):
    """Between tasks it shows what was last said. A task ends when another starts, or when its page closes."""

    DEFAULT_CSS = "TaskBar { height: auto; min-height: 1; max-height: 5; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._background = Background(self)
        self._label, self._share = "", 0.0

    @property
    def is_busy(self) -> bool:
        return self._background.is_busy

    def on_mount(self) -> None:
        self.set_interval(0.2, self._draw)

    def on_unmount(self) -> None:
        self._background.cancel()

    def start(
        self,
        label: str,
        work: Callable[[Callable[[float], None]], Result],
        done: Callable[[Result], object],
        failed: Callable[[], object] = lambda: None,
    ) -> None:
        def progress(share: float) -> None:
            self._background.check()
            self._share = share

        def finish(result: Result) -> None:
            self.say("")
            done(result)

        def refuse(error: Exception) -> None:
            self.update(plain(explain(error), palette(self).warning))
            failed()

        self._label, self._share = label, 0.0
        self._background.start(lambda: work(progress), finish, refuse)

    def cancel(self) -> None:
        self._background.cancel()
        self.say("Cancelled.")

    def say(self, text: str) -> None:
        self.update(plain(text, palette(self).muted))

    def _draw(self) -> None:
        if self.is_busy:
            colours, drawn = palette(self), bar(self._share, 20).rstrip()
            self.update(
                Text.assemble(
                    (drawn, colours.primary),
                    ("━" * (20 - len(drawn)), colours.faint),
                    plain(f" {self._label} {self._share:.0%}"),
                    (" · Esc cancels", colours.muted),
                )
            )
