"""The vocabulary as a list to search and sort."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from w2vtui.analysis.question import Question, Subject, matrix, parameter, top
from w2vtui.corpus.corpus import OnProgress
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table, lazily
from w2vtui.vectors.embedding import about_vectors
from w2vtui.vectors.lexicon import matching

ORDERS = {"rank": "commonest first", "norm": "longest vector first", "word": "alphabetically"}


@dataclass(frozen=True)
class Words(Question):
    """List the words, each with its rank, its count and the length of its vector."""

    pattern: str = parameter("", "only words that match", metavar="REGEX")
    _: KW_ONLY
    sort: str = parameter("rank", "by count, by the length of the vector or by spelling", choices=tuple(ORDERS))
    top: int | None = top(None, "words")
    matrix: str | None = matrix()

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        vocabulary = subject.embedding.vocabulary
        norms = subject.embedding.vectors(self.matrix).norms
        rows = np.arange(len(vocabulary))
        if self.pattern:
            is_match = matching(vocabulary.words, self.pattern)
            if vocabulary.labels:
                is_match |= matching(vocabulary.labels, self.pattern)
            rows = rows[is_match]
        if self.sort == "norm":
            rows = rows[np.argsort(-norms[rows], kind="stable")]
        elif self.sort == "word":
            rows = np.array(sorted(rows.tolist(), key=vocabulary.words.__getitem__), np.intp)

        def entry(row: int) -> tuple[str, int, int | None, float]:
            return vocabulary.words[row], int(row) + 1, vocabulary.count(row), float(norms[row])

        entries = lazily(entry, rows[: self.top])
        method = f"A word's norm is the length of its vector. {about_vectors(subject.embedding, self.matrix)}"
        return Finding("words", Table(("word", "rank", "count", "norm"), entries), method)
