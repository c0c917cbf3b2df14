"""Which words differ most between two models."""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.question import Question, Subject, argument, matrix, parameter, top
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.model.rotation import rotation
from w2vtui.model.tables import Floats
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.stats import dots
from w2vtui.vectors.answers import QueryOptions, ask
from w2vtui.vectors.embedding import Embedding, about_model
from w2vtui.vectors.query_syntax import quoted
from w2vtui.vectors.spaces import commonest_of, shared_words
from w2vtui.vectors.top_k import Rows, top_k
from w2vtui.vectors.vectors import Vectors

Distances = NDArray[np.float64]
_NEIGHBOURS = 25
_BLOCK = 256  # words worked on at once, so that no copy of a matrix is made
_TOKENS_PER_FLOOR = 50_000
_MOST_DRAWN = 40
# Fitted to n words in d dimensions, a rotation brings even unrelated vectors to a cosine of about 0.85 √(d / n).
_WORDS_PER_DIMENSION = 10
_ABOUT_NOISE = (
    "Noise is how far a word moves when one model is trained again on its own text, and the ranking is by the excess "
    "over that. It is no test: any two sets of texts give nearly every word an excess."
)


def _by_alignment(first: Vectors, first_rows: Rows, second: Vectors, second_rows: Rows) -> Distances:
    def blocks() -> Iterator[tuple[Floats, Floats]]:
        for start in range(0, len(first_rows), _BLOCK):
            yield first.units(first_rows[start : start + _BLOCK]), second.units(second_rows[start : start + _BLOCK])

    turn = rotation(blocks())
    cosines = np.concatenate([dots(ours @ turn, theirs) for ours, theirs in blocks()])
    return np.asarray(np.maximum(1 - cosines, 0))


def _neighbours(units: Floats, count: int) -> Rows:
    return np.concatenate([best for _, best, _ in top_k(units, units, count, own=np.arange(len(units)))])


def _by_neighbours(first: Vectors, first_rows: Rows, second: Vectors, second_rows: Rows) -> Distances:
    count = max(1, min(_NEIGHBOURS, len(first_rows) // 5))
    both = np.hstack([_neighbours(first.units(first_rows), count), _neighbours(second.units(second_rows), count)])
    return np.asarray(1 - (np.diff(np.sort(both)) == 0).sum(axis=1) / count)


@dataclass(frozen=True)
class _Method:
    """A way to tell how far a word has moved between two models."""

    name: str
    description: str
    most_words: int  # the commonest of those shared
    measure: Callable[[Vectors, Rows, Vectors, Rows], Distances]

    def distances(self, first: Vectors, second: Vectors, words: list[str]) -> Distances:
        """Each word's distance; NaN for one that either lacks."""
        first_rows, second_rows = (vectors.lexicon.vocabulary.rows(words) for vectors in (first, second))
        present = (first_rows >= 0) & (second_rows >= 0)
        distances = np.full(len(words), np.nan)
        if present.any():
            distances[present] = self.measure(first, first_rows[present], second, second_rows[present])
        return distances


_ALIGNMENT = _Method("alignment", "1 − cosine after Procrustes alignment", 200_000, _by_alignment)
_SHARED_NEIGHBOURS = _Method("neighbours", "the share of nearest neighbours that differ", 20_000, _by_neighbours)


def _usual_floor(*models: Vectors) -> int:
    """The fewest uses for a word to be ranked. Rare words differ between any two runs, and would crowd out change."""
    totals = [int(counts.sum()) for model in models if (counts := model.lexicon.vocabulary.counts) is not None]
    return min(100, min(totals, default=0) // _TOKENS_PER_FLOOR)


def _method_for(first: Vectors, second: Vectors, shared: int, floor: int) -> _Method:
    if shared < 3 and floor > 1:
        raise W2VError(f"The models share only {shared} words that are common enough.", "Lower --min-count.")
    if shared < 3:
        raise W2VError(f"The models share only {shared} words.", "Were they read with the same tokenizer?")
    can_rotate = first.dim == second.dim and shared >= _WORDS_PER_DIMENSION * first.dim
    return _ALIGNMENT if can_rotate else _SHARED_NEIGHBOURS


@dataclass(frozen=True)
class Comparison(Question):
    """The words that this model and another share, the most changed first. `other` is a model or a file."""

    HAS_FIGURE = True

    other: str | Subject = argument("OTHER", "the model to compare it with", is_model=True)
    _: KW_ONLY
    min_count: int | None = parameter(None, "the fewest uses in each text (default: by their size)", int, low=0)
    word: str = parameter("", "show this word's neighbours side by side", metavar="WORD")
    top: int = top(20, "words")
    matrix: str | None = matrix()

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        other = subject.beside(self.other, progress)
        finding = self._side_by_side(subject, other) if self.word else self._ranking(subject, other, progress)
        return replace(finding, notes=[*other.notes(), *finding.notes], models=[(other.embedding.model, other.path)])

    def _side_by_side(self, subject: Subject, other: Subject) -> Finding:
        """The word's neighbours in each model. Its details are the two answers."""
        a, b = (
            ask(side.embedding, quoted(self.word), QueryOptions(self.top, self.matrix)) for side in (subject, other)
        )
        rows = [(*ours[:2], *theirs[:2]) for ours, theirs in zip(a.table.rows, b.table.rows, strict=False)]
        return Finding(
            f"{self.word} side by side",
            Table(("in A", "score", "in B", "score"), rows),
            f"{_about_both(subject, other)} The neighbours of “{self.word}” in each were ranked by cosine.",
            as_json={"a": a.table.records(), "b": b.table.records()},
            details=(a, b),
        )

    def _ranking(self, subject: Subject, other: Subject, progress: OnProgress) -> Finding:
        first, second = (side.embedding.vectors(self.matrix) for side in (subject, other))
        floor = _usual_floor(first, second) if self.min_count is None else self.min_count
        shared = shared_words(first, second, floor)
        method = _method_for(first, second, len(shared), floor)
        words = shared[: method.most_words]
        distances = method.distances(first, second, words)
        noise = self._noise([subject, other], method, words, progress)
        # A word that resampling lost from every replica rests on one document, so all of its change may be noise.
        noise = None if noise is None else np.where(np.isnan(noise), distances, noise)
        excess = distances if noise is None else distances - noise
        order = np.argsort(-excess, kind="stable")[: self.top]
        changed = [words[at] for at in order]
        table = Table(("word", "distance"), list(zip(changed, distances[order].tolist(), strict=True)))
        for heading, side in (("count_a", subject), ("count_b", other)):
            vocabulary = side.embedding.vocabulary
            table = table.with_column(heading, map(vocabulary.count, vocabulary.rows(changed)))

        summary = f"Ranked {commonest_of(len(words), len(shared))}"
        summary += f" seen at least {floor:,} times in each" if floor > 1 else ""
        summary += f". Distance is {method.description}."
        axis = method.description.removeprefix("the ")
        if noise is not None:
            table = table.with_column("noise", noise[order].tolist()).with_column("excess", excess[order].tolist())
            summary += f" {_ABOUT_NOISE}"
            axis += ", less noise"
        facts = {"method": method.name, "shared": len(shared), "ranked": len(words), "min_count": floor}
        bars = [Bar(subject.embedding.vocabulary.label(words[at]), float(excess[at])) for at in order[:_MOST_DRAWN]]
        footnote = f"The first {len(bars)} of {len(order):,} are shown." if len(bars) < len(order) else ""
        return Finding(
            "most changed words",
            table,
            f"{_about_both(subject, other)} {summary}",
            chart=Bars("Most changed words", "word", axis, bars, footnote),
            as_json={"changed": table.records(), **facts},
            summary=summary,
        )

    def _noise(self, sides: list[Subject], method: _Method, words: list[str], progress: OnProgress) -> Distances | None:
        """Each word's mean distance from itself in its models' replicas. None if neither has any."""
        pairs = [(side.embedding, replica) for side in sides for replica in side.replicas]
        samples = []
        for done, (embedding, replica) in enumerate(pairs):
            progress(done / len(pairs))
            # A passing embedding, so that only one replica's blended matrix is held at a time.
            vectors = Embedding(replica.model, replica.lexicon).vectors(self.matrix)
            samples.append(method.distances(embedding.vectors(self.matrix), vectors, words))
        return np.ma.masked_invalid(samples).mean(axis=0).filled(np.nan) if samples else None


def _about_both(subject: Subject, other: Subject) -> str:
    return f"A is {about_model(subject.embedding)}, and B is {about_model(other.embedding)}."
