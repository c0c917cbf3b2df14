"""How well a model's vectors, and how well plain counts of words, predict a field of its documents."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from w2vtui.corpus.corpus import Corpus, OnProgress, word_counts
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.selection import derived, scoped_documents
from w2vtui.errors import UsageError, W2VError
from w2vtui.evaluation import tf_idf
from w2vtui.evaluation.field_sample import FOLDS, PASSAGE, FieldSample, field_sample
from w2vtui.evaluation.field_units import renumbered
from w2vtui.evaluation.intervals import Numbers, Spread, spearman
from w2vtui.evaluation.score import Measure, Score
from w2vtui.model.added_fields import AddedFields
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import DOCUMENT_START, ID_MASK, SENTENCE_START
from w2vtui.settings import Settings
from w2vtui.vectors.embedding import Embedding

_PREFIX = "field:"
_PENALTY = 2.0  # on passages of length 1, whose weights average 1
_MOST_STEPS, _TOLERANCE, _TINY = 200, 1e-3, 1e-30
_HOW = (
    f"Passages of up to {PASSAGE} words were sampled from the documents, less any near-copies. Ridge regression on "
    f"their text vectors predicted the field, in {FOLDS}-fold cross-validation that held out {{}} whole, and the "
    "interval is over those. The baseline had the passages' words, weighted by tf-idf, in place of vectors."
)
_ACCURACY = Measure(
    "balanced accuracy",
    f"{_HOW} The score is the share of passages placed rightly, in which each document of a value, and each value, "
    "counts equally; so always naming the majority scores as chance does.",
    "Mostly misplaced in {}",
    ("document", "value", "taken for"),
)
_CORRELATION = Measure(
    "Spearman's ρ",
    f"{_HOW} The score is the rank correlation of the passages' predicted and true values.",
    "Furthest off in {}",
    ("document", "value", "taken for"),
    is_correlation=True,
)
Kernel = Callable[[Floats], Floats]  # multiplies by the matrix of the passages' cosines
_tf_idf_scores: dict[int, float | None] = {}  # by a hash of the questions; it is most of the work, and needs no model


def _ridge(kernel: Kernel, is_known: NDArray[np.bool_], weights: Numbers, targets: Numbers) -> Floats:
    """Predictions for the passages that are not known, from the weights and the targets of those that are.

    It solves the dual form by conjugate gradients, which need only products with the kernel, and a dozen or so of them.
    """

    def predictions(coefficients: Numbers) -> Floats:
        padded = np.zeros((len(is_known), targets.shape[1]), np.float32)
        padded[is_known] = coefficients
        return np.asarray(kernel(padded) + padded.sum(axis=0))  # the sum is the intercept

    penalties = _PENALTY / weights[:, None]
    solution, direction, residual = np.zeros_like(targets), np.zeros_like(targets), targets.copy()
    earlier = np.ones(targets.shape[1])
    for _ in range(_MOST_STEPS):
        if np.sum(residual**2) <= _TOLERANCE**2 * np.sum(targets**2):
            break
        scaled = residual / (1 + penalties)
        size = np.sum(residual * scaled, axis=0) + _TINY
        direction = scaled + size / earlier * direction
        change = predictions(direction)[is_known] + penalties * direction
        step = size / (np.sum(direction * change, axis=0) + _TINY)
        solution += step * direction
        residual -= step * change
        earlier = size
    return predictions(solution)[~is_known]


def _predicted(sample: FieldSample, kernel: Kernel, progress: OnProgress) -> Numbers:
    """For each passage, a category or a number, by a regression that saw nothing of its unit."""
    values, folds = sample.values[sample.owners], sample.folds()[sample.owners]
    targets = np.eye(len(sample.categories))[values.astype(np.intp)] if sample.categories else values[:, None]
    predicted = np.zeros(len(values))
    for fold in range(FOLDS):
        progress(fold / FOLDS)
        is_known = folds != fold
        weights = 1 / np.bincount(sample.owners)[sample.owners[is_known]]
        if sample.categories:
            weights /= targets[is_known] @ (weights @ targets[is_known])
        weights /= weights.mean()
        # The mean is not added back: it lies opposite to that of the fold, which would score below chance.
        found = _ridge(kernel, is_known, weights, targets[is_known] - np.average(targets[is_known], 0, weights))
        predicted[~is_known] = found.argmax(axis=1) if sample.categories else found[:, 0]
    return predicted


def _accuracy(sample: FieldSample, predicted: Numbers) -> Score:
    values, owners = sample.values.astype(np.intp), sample.owners
    outcomes = np.bincount(owners, predicted == values[owners]) / np.bincount(owners)
    sizes = np.bincount(values)
    recalls = np.bincount(values, outcomes) / sizes
    # Not from its own category's mean: two units of a category predict each other, and so agree whatever it is worth.
    influence = (outcomes - recalls.mean()) / (sizes[values] * len(sizes))
    spread = Spread(influence, np.column_stack([sample.units] * 2), values)
    whole = Score("", "field", float(recalls.mean()), len(values), len(values), measure=_ACCURACY)
    sections = [
        replace(whole, name=category, score=recall, answered=size, total=size)
        for category, recall, size in zip(sample.categories, recalls.tolist(), sizes.tolist(), strict=True)
    ]
    return replace(whole, sections=sections, outcomes=outcomes, spread=spread)


def _correlation(sample: FieldSample, predicted: Numbers) -> Score:
    units, count = np.column_stack([sample.units] * 2), len(sample.values)
    correlation, spread, _ = spearman(predicted, sample.values[sample.owners], units[sample.owners])
    if spread:  # by document, since another tokenizer cuts other passages
        spread = Spread(np.bincount(sample.owners, spread.influence).astype(float), units, np.zeros(count, np.intp))
    return Score("", "field", correlation, count, count, measure=_CORRELATION, spread=spread)


def _judged(sample: FieldSample, kernel: Kernel, progress: OnProgress) -> tuple[Score, Numbers]:
    predicted = _predicted(sample, kernel, progress)
    return (_accuracy if sample.categories else _correlation)(sample, predicted), predicted


def by_vectors(sample: FieldSample, vectors: Floats) -> tuple[Score, Numbers]:
    """The bare score of some vectors of the passages, and what was predicted for each."""
    return _judged(sample, lambda factors: vectors @ (vectors.T @ factors), lambda _: None)


def _by_tf_idf(sample: FieldSample, progress: OnProgress) -> float | None:
    key = hash((sample.values.tobytes(), sample.units.tobytes(), *(ids.tobytes() for ids in sample.passages)))
    if key not in _tf_idf_scores:
        kernel = partial(np.matmul, tf_idf.cosines(renumbered([ids & np.uint32(ID_MASK) for ids in sample.passages])))
        _tf_idf_scores[key] = _judged(sample, kernel, progress)[0].score
    return _tf_idf_scores[key]


def _mistakes(sample: FieldSample, predicted: Numbers, documents: Documents, name: str) -> list[tuple[str, str, str]]:
    """The documents that were mostly placed wrongly or, for numbers, all of them, the furthest off first."""
    if sample.categories:
        votes = np.zeros((len(sample.values), len(sample.categories)))
        np.add.at(votes, (sample.owners, predicted.astype(np.intp)), 1)
        own = sample.values.astype(np.intp)
        leads = votes.max(axis=1) - votes[np.arange(len(own)), own]
        order = np.argsort(-leads / votes.sum(axis=1), kind="stable")[: np.count_nonzero(leads)]
        written, guesses = [sample.categories[at] for at in own], [sample.categories[at] for at in votes.argmax(axis=1)]
    else:
        column = documents.fields.columns[name]
        means = np.bincount(sample.owners, predicted) / np.bincount(sample.owners)
        placed_at = np.argsort(sample.values)[np.argsort(np.argsort(means))]  # the document that truly has that rank
        order = np.argsort(-abs(sample.values[placed_at] - sample.values), kind="stable")
        written = [column.values[code] for code in column.codes[sample.documents]]
        guesses = [written[at] for at in placed_at]
    return [(documents.name(sample.documents[at]), written[at], guesses[at]) for at in order]


def passage_vectors(embedding: Embedding, matrix: str | None, corpus: Corpus, sample: FieldSample) -> Floats:
    """Of the passages, in the model's own spellings and phrases. One with no known word is still asked, as zeros."""
    assert embedding.settings
    ids = np.concatenate(sample.passages) & ~np.uint32(DOCUMENT_START)
    ids[np.cumsum([0, *map(len, sample.passages[:-1])])] |= np.uint32(DOCUMENT_START | SENTENCE_START)
    words = corpus.as_read.words
    text = derived(Corpus(ids, words, word_counts(ids, len(words)), corpus.origin), [], corpus.origin.replacements)
    text = join_phrases(text, embedding.settings, embedding.model.phrases, lambda _: None)
    used, places = np.unique(text.ids & ID_MASK, return_inverse=True)
    rows = embedding.vocabulary.rows([text.words[at] for at in used.tolist()])
    rows, by_row = np.unique(rows, return_inverse=True)  # so that sums do not depend on how the text numbers words
    table = embedding.vectors(matrix).text_vectors.word_table(np.maximum(rows, 0))[0] * (rows >= 0)[:, None]
    passages = np.split(by_row[places], np.flatnonzero(text.ids & DOCUMENT_START)[1:])
    sums = tf_idf.Bags.of(passages).sums(table)
    return np.asarray(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12))


@dataclass(frozen=True)
class FieldTask:
    """The task of predicting a field. The rest are fields and conditions that were added after training."""

    field_name: str
    fields_from: str = ""
    metadata: str = ""
    where: str = ""

    @property
    def name(self) -> str:
        return f"{_PREFIX}{self.field_name}[{self.where}]" if self.where else _PREFIX + self.field_name

    def __str__(self) -> str:
        return self.name

    def within(self, fields_from: str, metadata: str, where: str) -> "FieldTask":
        return FieldTask(self.field_name, fields_from, metadata, "; ".join(filter(None, (self.where, where))))

    def questions(
        self, corpus: Corpus, settings: Settings, added: AddedFields | None = None
    ) -> tuple[FieldSample, Documents]:
        """Raises if the field cannot be predicted. That needs no model, so a sweep can ask before it trains."""
        notes: list[str] = []
        documents, is_chosen = scoped_documents(
            corpus, settings, self.fields_from, self.metadata, self.where, notes, added
        )
        sample = field_sample(corpus, documents, is_chosen, self.field_name)
        return replace(sample, notes=[*notes, *sample.notes]), documents

    def score(self, embedding: Embedding, matrix: str | None, progress: OnProgress) -> Score:
        if embedding.settings is None:
            raise W2VError(f"{self} needs the original text, and imported vectors do not say what that was.")
        corpus = reopen_corpus(embedding.model, lambda _: progress(0))
        sample, documents = self.questions(corpus, embedding.settings, embedding.model.added_fields)
        with threadpool_limits(1, "blas"):  # its threads spin, and on a busy machine take many times as long
            baseline = _by_tf_idf(sample, progress)
            found, predicted = by_vectors(sample, passage_vectors(embedding, matrix, corpus, sample))
        mistakes = _mistakes(sample, predicted, documents, documents.fields.name_of(self.field_name))
        chance = {"majority": 1 / len(sample.categories)} if sample.categories else {"chance": 0.0}
        unit = f"each {sample.unit_field or 'document'}"
        return replace(
            found,
            name=self.name,
            sections=[
                replace(part, mistakes=[row for row in mistakes if row[1] == part.name]) for part in found.sections
            ],
            mistakes=mistakes,
            baselines={"tf-idf": baseline, **chance},
            measure=replace(found.measure, method=found.measure.method.format(unit)),
            notes=sample.notes,
        )


def field_task(name: str) -> FieldTask | None:
    """The task of a name such as field:party, or field:party[year>1900]."""
    if not (found := re.fullmatch(rf"{_PREFIX}\s*(.*?)\s*(?:\[(.*[=<>].*)\])?", name, re.IGNORECASE)):
        return None
    if not found[1]:
        raise UsageError("field: needs the name of a field, as in field:author.", "`w2vtui documents` lists them.")
    return FieldTask(found[1], where=found[2] or "")
