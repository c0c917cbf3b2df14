"""The text of a model, opened once for all the questions about it."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from w2vtui.errors import W2VError

if TYPE_CHECKING:
    from w2vtui.analysis.study import Scope, Study
    from w2vtui.corpus.corpus import OnProgress
    from w2vtui.vectors.embedding import Embedding
    from w2vtui.vectors.starters import Tokens

_MOST_KEPT = 4


class _Kept(NamedTuple):
    study: "Study"
    stamp: list[object]
    checked: float


def _stamp(study: "Study") -> list[object]:
    """The sizes and times of the files that a study reads: its sources, its table of fields and its cached text."""
    from w2vtui.corpus.corpus import TEXT
    from w2vtui.corpus.locations import place_of
    from w2vtui.corpus.source_files import SourceFiles

    folder = study.corpus.as_read.folder
    table = study.scope.metadata or study.settings.metadata
    stamp: list[object] = []
    for path in filter(None, (*map(place_of, study.origin.sources), table, folder and folder / TEXT)):
        with suppress(W2VError):  # a file that has gone is missed from the stamp
            stamp += SourceFiles([Path(path)], study.settings).files
    return stamp


class Studies:
    def __init__(self, trusted_seconds: float = 0) -> None:
        """`trusted_seconds` may pass before a text's files are checked for changes again."""
        self._trusted_seconds = trusted_seconds
        self._lock = threading.Lock()
        self._kept: dict[tuple[object, Scope, bytes], _Kept] = {}
        self._scope: tuple[object, Scope] | None = None

    def __reduce__(self) -> tuple[type["Studies"], tuple[float]]:
        return Studies, (self._trusted_seconds,)  # a copy of a model opens its text for itself

    def scope_of(self, embedding: "Embedding") -> "Scope":
        """The fields and conditions that the user has added to this model."""
        from w2vtui.analysis.study import Scope

        return self._scope[1] if self._scope and self._scope[0] is embedding.lexicon else Scope()

    def set_scope(self, embedding: "Embedding", scope: "Scope") -> None:
        self._scope = (embedding.lexicon, scope)

    def reading(self, embedding: "Embedding") -> "Embedding":
        """The same, in which a word may have a condition. The text is opened only for such a word."""
        from w2vtui.analysis.meanings import word_in_part

        return embedding.reading(lambda vectors, typed: word_in_part(self.open(embedding), vectors, typed))

    def cached_tokens(self, embedding: "Embedding") -> "Tokens | None":
        """The model's text, unless it would have to be read."""

        def refuse(_: float) -> None:
            raise W2VError("The text is not in the cache.")

        if not embedding.has_items:
            with suppress(W2VError, OSError):
                corpus = self.open(embedding, refuse).corpus
                return corpus.ids, embedding.vocabulary.rows(corpus.words)
        return None

    def open(
        self, embedding: "Embedding", progress: "OnProgress" = lambda _: None, scope: "Scope | None" = None
    ) -> "Study":
        """It may read the corpus, so it is called in the background."""
        from w2vtui.analysis.study import Study

        key = (embedding.lexicon, scope or self.scope_of(embedding), embedding.model.added_fields.content)
        with self._lock:
            kept = self._kept.pop(key, None)
            if kept and time.monotonic() >= kept.checked + self._trusted_seconds:
                kept = kept._replace(checked=time.monotonic()) if _stamp(kept.study) == kept.stamp else None
            if kept is None:
                study = Study(embedding, key[1], progress)
                kept = _Kept(study, _stamp(study), time.monotonic())
            self._kept = dict([*self._kept.items()][1 - _MOST_KEPT :]) | {key: kept}
            return kept.study
