"""The open model as questions see it."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Scope, Study
from w2vtui.corpus.census import FieldCensus, take_census
from w2vtui.corpus.corpus import OnProgress
from w2vtui.tui.state.studies import Studies
from w2vtui.vectors.embedding import Embedding


class OpenSubject(Subject):
    """A subject whose text is opened once for all the panels."""

    def __init__(self, embedding: Embedding, path: Path | None, studies: Studies, version: object) -> None:
        super().__init__(embedding, path)
        self.version = version
        self._studies = studies

    def study(self, scope: Scope, progress: OnProgress) -> Study:
        return self._studies.open(self.embedding, progress, scope)

    def fields(self) -> list[FieldCensus]:
        """With the values that the chosen documents have. It may read the corpus."""
        study = self._studies.open(self.embedding)
        documents = replace(study.documents, fields=study.documents.fields.taken(np.flatnonzero(study.is_chosen)))
        return [field for field in take_census(documents, study.is_chosen).fields if field.values]
