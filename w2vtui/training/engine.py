"""What the trainer needs of a device."""

from typing import Protocol

from w2vtui.training.problem import Floats
from w2vtui.training.progress import Progress


class Engine(Protocol):
    def compile(self) -> None: ...

    def start(self) -> None:
        """Train in the background until the work is done or `halt` is called."""

    def halt(self) -> None:
        """Ask the work to stop. Returns at once, and may be called from any thread."""

    def wait(self, seconds: float | None) -> bool:
        """Whether the work stopped within the time."""

    def progress(self) -> Progress:
        """Exact once the work has stopped; good enough to show before that."""

    def weights(self) -> tuple[Floats, Floats]:
        """Both padded matrices. They may change while the work goes on."""
