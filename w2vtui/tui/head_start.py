"""Has the kernel that Enter would need compiled while the user is still choosing."""

from typing import TYPE_CHECKING

from textual.timer import Timer
from textual.widget import Widget

from w2vtui.settings import Settings
from w2vtui.tui.background import Background
from w2vtui.tui.state.app_state import state_of

if TYPE_CHECKING:
    from w2vtui.pipeline.precompile import Precompiler

_SETTLED_SECONDS = 0.3  # so that nothing starts for a choice that is only passed over


class HeadStart:
    def __init__(self, owner: Widget) -> None:
        self._owner, self._background = owner, Background(owner)
        self._timer: Timer | None = None
        self._precompiler: Precompiler | None = None

    def is_wanted(self) -> bool:
        """Not when a program drives the app, nor when a run needs the cores."""
        return not (self._owner.app.is_headless or state_of(self._owner).runs.is_training)

    def aim_at(self, settings: Settings, windows: int | None = None) -> None:
        def work() -> None:
            from w2vtui.pipeline.precompile import Precompiler, variant_for

            self._precompiler = self._precompiler or Precompiler()
            self._background.check()
            self._precompiler.want(variant_for(settings, windows) if settings.device == "cpu" else None)

        def start() -> None:
            if self.is_wanted():
                self._background.start(work, lambda _: None)

        if self._timer:
            self._timer.stop()
        self._timer = self._owner.set_timer(_SETTLED_SECONDS, start)

    def close(self) -> None:
        self._background.cancel()
        if self._precompiler:
            self._precompiler.close()
