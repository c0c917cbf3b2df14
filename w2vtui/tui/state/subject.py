"""The open model as questions see it."""

from pathlib import Path

from w2vtui.analysis.question import Subject
from w2vtui.analysis.studies import Studies
from w2vtui.corpus.census import FieldCensus
from w2vtui.vectors.embedding import Embedding


class OpenSubject(Subject):
    """A subject whose text is opened once for all the panels."""

    def __init__(self, embedding: Embedding, path: Path | None, studies: Studies, version: object) -> None:
        super().__init__(embedding, path)
        self.version = version
        self._studies = studies

    def fields(self) -> list[FieldCensus]:
        """With the values that the chosen documents have. It may read the corpus."""
        return self._studies.open(self.embedding).fields
