"""A model, as programs see it."""

import os
from pathlib import Path
from typing import Any

from w2vtui.model import model as data
from w2vtui.storage.model_file import save_model
from w2vtui.storage.outputs import MODEL, Inputs, Output, check_outputs
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.vectors import Vectors


class Model:
    """Word vectors, trained here or imported."""

    def __init__(self, model: data.Model, path: Path | None = None) -> None:
        self._model, self._path = model, path and path.absolute()
        self._embedding = Embedding(model)

    @property
    def vectors(self) -> Vectors:
        """The vectors of the model's default matrix."""
        return self._embedding.vectors()

    def vectors_of(self, matrix: str) -> Vectors:
        """The vectors of "in", "out", "mean", "blend" or "concat"."""
        return self._embedding.vectors(matrix)

    @property
    def settings(self) -> dict[str, Any]:
        """Every resolved setting, by the name of its keyword. Empty for imported vectors."""
        return self._model.settings.as_dict() if self._model.settings else {}

    @property
    def complete(self) -> bool:
        return self._model.complete

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model atomically, though never over what it was made from."""
        check_outputs([Output(Path(path), MODEL)], Inputs().with_parent(self._model, self._path))
        save_model(self._model, Path(path))

    def __repr__(self) -> str:
        return f"<w2vtui.Model: {len(self._model.vocabulary):,} words, {self._model.dim} dimensions>"
