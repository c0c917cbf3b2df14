"""The parts of the app's state, together."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol, cast

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from w2vtui.tui.failures import reported
from w2vtui.tui.state.exports import Exports
from w2vtui.tui.state.job_runner import JobRunner
from w2vtui.tui.state.open_model import OpenModel
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.state.studies import Studies
from w2vtui.tui.state.threads import Threads

if TYPE_CHECKING:
    from w2vtui.tui.state.subject import OpenSubject


class AppState:
    def __init__(self) -> None:
        self.messages: deque[tuple[str, SeverityLevel]] = deque()  # from any thread, for the user
        self.activity = ""  # other work under way, for the top bar
        self.awaited = 0  # pieces of background work for which an exchange is waiting
        self.threads = Threads(lambda error: self.tell(reported(error), "error"))
        self.runs = RunController(self.threads)
        self.opened = OpenModel(self.runs)
        self.studies = Studies()
        self.exports = Exports()
        self.jobs = JobRunner(self.threads, self.tell)
        self._subject: OpenSubject | None = None

    def subject(self) -> "OpenSubject | None":
        """The open model, for a question to be asked of. The same one until the weights or the replicas change."""
        from w2vtui.tui.state.subject import OpenSubject

        if (embedding := self.opened.embedding) is None:
            return None
        version = (embedding, self.opened.path, self.jobs.ended)
        if not self._subject or self._subject.version != version:
            self._subject = OpenSubject(embedding, self.opened.path, self.studies, version)
        return self._subject

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        self.messages.append((message, severity))

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        self.activity = activity
        try:
            yield
        finally:
            self.activity = ""

    def status(self) -> list[str]:
        """Most important first."""
        if exporting := self.exports.status():
            return exporting
        if self.activity:
            return [self.activity]
        if self.runs.is_training:
            return self.runs.status()
        return [job] if (job := self.jobs.status()) else self.opened.status() or self.runs.status()

    def stop(self) -> None:
        self.jobs.stop()
        self.runs.stop()

    def finish(self) -> None:
        """Stop all training, and wait until everything is saved."""
        self.stop()
        self.runs.finish()
        self.threads.wait_for_writes()

    def close(self) -> None:
        self.finish()
        self.threads.close()


class _HasState(Protocol):
    state: AppState


def state_of(node: DOMNode) -> AppState:
    return cast(_HasState, node.app).state
