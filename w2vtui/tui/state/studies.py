"""The text of a model, opened once for all the panels that ask about it."""

import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from w2vtui.analysis.study import Scope, Study
    from w2vtui.corpus.corpus import OnProgress
    from w2vtui.vectors.embedding import Embedding

_TRUSTED_SECONDS = 10  # before the source is checked for changes again
_MOST_KEPT = 4


class Studies:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: dict[tuple[object, Scope], tuple[float, Study]] = {}
        self._scope: tuple[object, Scope] | None = None

    def scope_of(self, embedding: "Embedding") -> "Scope":
        """The fields and conditions that the user has added to this model."""
        from w2vtui.analysis.study import Scope

        return self._scope[1] if self._scope and self._scope[0] is embedding.lexicon else Scope()

    def set_scope(self, embedding: "Embedding", scope: "Scope") -> None:
        self._scope = (embedding.lexicon, scope)

    def open(
        self, embedding: "Embedding", progress: "OnProgress" = lambda _: None, scope: "Scope | None" = None
    ) -> "Study":
        """It may read the corpus, so it is called in the background."""
        from w2vtui.analysis.study import Study

        key = (embedding.lexicon, scope or self.scope_of(embedding))
        with self._lock:
            until, study = self._kept.pop(key, (0, None))
            if study is None or time.monotonic() > until:
                study = Study(embedding, key[1], progress)
                until = time.monotonic() + _TRUSTED_SECONDS
            self._kept = dict([*self._kept.items()][1 - _MOST_KEPT :]) | {key: (until, study)}
            return study
