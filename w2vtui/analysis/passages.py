"""A model's words in the text that it was trained on."""

from dataclasses import dataclass

from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Passage
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.phrases import spellings
from w2vtui.errors import W2VError
from w2vtui.files.table import Table
from w2vtui.tokenizers import Tokenizer
from w2vtui.vectors.embedding import Embedding

_SHORTEST_REACH = 10  # tokens within which two words count as together


@dataclass(frozen=True)
class PassagePage:
    words: list[str]
    total: int
    passages: list[Passage]

    def table(self) -> Table:
        return Table(("file", "line", "text"), [(item.file, item.line, item.text) for item in self.passages])

    def places(self) -> list[str]:
        return [item.place for item in self.passages]


class PassageFinder:
    def __init__(self, embedding: Embedding, progress: OnProgress = lambda _: None) -> None:
        """Raises if the source has moved or changed, for its line numbers would then mislead."""
        if embedding.record is None:
            raise W2VError("Passages need the original text, and imported vectors do not say what that was.")
        settings = embedding.record.settings
        self._embedding, self._reach = embedding, min(max(settings.window, _SHORTEST_REACH), 50)
        self._tokenizer = Tokenizer(settings.tokenizer, settings.keep_case, embedding.record.origin.reading)
        self._concordance = Study(embedding, None, progress).concordance

    def _spelled(self, typed: str) -> tuple[str, list[tuple[str, ...]]]:
        """Rare words and runs of words have no vector, but are in the text all the same."""
        lexicon = self._embedding.lexicon
        if (row := lexicon.find(typed)) is not None:
            word = lexicon.vocabulary.words[row]
            return word, spellings(word, self._embedding.model.phrases)
        tokens = tuple(self._tokenizer.tokens(typed))
        is_composed = self._embedding.vectors().composed(typed) if lexicon.vocabulary.subwords else None
        if not (tokens and (is_composed or len(self._concordance.occurrences([tokens])))):
            lexicon.row(typed)  # raises, with suggestions
        return typed, [tokens]

    def find(
        self, word: str, neighbour: str | None = None, most: int = 20, skip: int = 0, context: int = 80
    ) -> PassagePage:
        spelled = [self._spelled(typed) for typed in (word, neighbour) if typed is not None]
        rows, *others = (self._concordance.occurrences(runs) for _, runs in spelled)
        if others:
            rows = self._concordance.near(rows, others[0], self._reach)
        page = [
            self._concordance.passage(token, length, context) for token, length in rows[skip : skip + most].tolist()
        ]
        return PassagePage([name for name, _ in spelled], len(rows), page)
