"""The parts of the app's state, together."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from w2vtui.analysis.studies import Studies
from w2vtui.display import counted
from w2vtui.lists import saved_lists
from w2vtui.tui.failures import reported
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.state.threads import Exports, JobRunner, Threads

if TYPE_CHECKING:
    from w2vtui.experiments.sweep import Sweep
    from w2vtui.tui.state.subject import OpenSubject
    from w2vtui.vectors.embedding import Embedding


class OpenFile(NamedTuple):
    embedding: "Embedding"
    path: Path


class OpenModel:
    """What Explore shows and Save saves: the file last opened, or else the run's latest copy."""

    def __init__(self, runs: RunController) -> None:
        self.opening = ""  # the name of what is being opened
        self._runs = runs
        self.file: OpenFile | None = None

    @property
    def embedding(self) -> "Embedding | None":
        file, monitor = self.file, self._runs.monitor
        return file.embedding if file else monitor.embedding if monitor else None

    @property
    def path(self) -> Path | None:
        file, run = self.file, self._runs.run
        return file.path if file else run.saved_to if run else None

    @property
    def has_text(self) -> bool:
        embedding = self.embedding
        return bool(embedding and embedding.record and embedding.record.origin.sources)

    def lists_at_hand(self) -> saved_lists.AtHand | None:
        embedding = self.embedding
        return embedding.record.lists_at_hand() if embedding and embedding.record else None

    @property
    def is_live(self) -> bool:
        return self._runs.is_training and not self.file

    def open(self, embedding: "Embedding", path: Path) -> None:
        self.file = OpenFile(embedding, path)

    def follow_run(self) -> None:
        self.file = None

    def status(self) -> list[str]:
        if not self.file:
            return []
        model, path = self.file.embedding.model, self.file.path
        noun = "item" if model.settings and model.settings.has_items else "word"
        return [
            f"{path.name} (synthetic)" if model.synthetic else path.name,
            counted(len(model.vocabulary), f"different {noun}"),
        ]


class AppState:
    def __init__(self) -> None:
        self.messages: deque[tuple[str, SeverityLevel]] = deque()  # from any thread, for the user
        self.activity = ""  # other work under way, for the top bar
        self.awaited = 0  # pieces of background work for which an exchange is waiting
        self.being_saved: set[str] = set()  # the `path_key` of each file
        self.threads = Threads(lambda error: self.tell(reported(error), "error"))
        self.studies = Studies(trusted_seconds=10)
        self.runs = RunController(self.threads, self.studies)
        self.opened = OpenModel(self.runs)
        self.exports = Exports()
        self.jobs = JobRunner(self.threads, self.tell)
        self.last_sweep: Sweep | None = None  # under way or ended
        self._subject: OpenSubject | None = None
        saved_lists.follow(self.opened.lists_at_hand)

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
        saved_lists.follow(None)
        self.finish()
        self.threads.close()


class _HasState(Protocol):
    state: AppState


def state_of(node: DOMNode) -> AppState:
    return cast(_HasState, node.app).state
