"""What Explore shows: the file last opened, or else the run's latest copy."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from w2vtui.display import counted
from w2vtui.tui.state.run_controller import RunController

if TYPE_CHECKING:
    from w2vtui.vectors.embedding import Embedding


class OpenFile(NamedTuple):
    embedding: "Embedding"
    path: Path


class OpenModel:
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
