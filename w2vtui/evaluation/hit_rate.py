"""How often a model, and how often plain counting, recommends the item that was held out of a basket."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.subsets import held_out, without_last_items
from w2vtui.errors import W2VError
from w2vtui.evaluation.pair_counts import PairCounts, Rule
from w2vtui.evaluation.score import HIT_RATE, Score
from w2vtui.model.model import Model
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import MOST_SCORES, Recommender, has_outputs, require_outputs, weighed
from w2vtui.vectors.top_k import Rows

_MOST_BASKETS = 50_000
_BASELINES = {"popular": Rule(0), "next": Rule(1, both_ways=False), "together": Rule(3)}
_SAME_BASKET = Rule(50, shares_weight=True)
_RECOMMENDED = replace(
    HIT_RATE,
    method=f"{HIT_RATE.method} For recommend@k, items were ranked by what the model predicts from the rest of the "
    "basket; its baselines had that basket too.",
)


@dataclass(frozen=True)
class HitRate:
    k: int
    predicts: bool = False  # from the rest of the basket, or else it ranks by cosine

    @property
    def name(self) -> str:
        return f"{'recommend' if self.predicts else 'hit'}@{self.k}"


def hit_task(name: str) -> HitRate | None:
    found = re.fullmatch(r"(?:(recommend)|hit(?:[-_]?rate)?)(?:@([1-9]\d{0,5}))?", name)
    return HitRate(int(found[2] or 10), bool(found[1])) if found else None


def usual_tasks(embedding: Embedding) -> list[HitRate]:
    """What to show of a model without being asked, the better ranking first."""
    if not (embedding.settings and embedding.settings.hold_out):
        return []
    return [HitRate(10, predicts=True), HitRate(10)] if has_outputs(embedding) else [HitRate(10)]


class _Question(NamedTuple):
    place: int  # among the baskets tried
    asked: Rows
    target: int


def _cosines(units: Floats, baskets: list[Rows]) -> Iterator[Floats]:
    room = max(1, MOST_SCORES // len(units))
    for start in range(0, len(baskets), room):
        part = baskets[start : start + room]
        for rows, line in zip(part, np.array([units[rows].sum(axis=0) for rows in part]) @ units.T, strict=True):
            line[rows] = -np.inf
            yield line


def _share(hits: Iterable[bool]) -> float | None:
    return sum(found) / len(found) if (found := list(hits)) else None


class HeldOut:
    """One task's questions and baselines. They hold for any weights over the model's vocabulary."""

    def __init__(self, model: Model, task: HitRate, most: int = _MOST_BASKETS) -> None:
        if not (model.record and model.record.settings.hold_out):
            raise W2VError(
                "Hit rate needs items that training never saw, and this model saw all.", "Train with --hold-out."
            )
        self._task, settings = task, model.record.settings
        self._is_ordered = not settings.whole_basket
        corpus = join_phrases(reopen_corpus(model), settings, model.phrases, lambda _: None)
        firsts, lasts = (places[:: -(-len(places) // most)].tolist() for places in held_out(corpus))
        row_of, self._questions, self._total = model.vocabulary.rows(corpus.words), [], len(lasts)
        wanted = np.zeros(len(model.vocabulary), bool)
        for place, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
            start = first if task.predicts or settings.whole_basket else last - 1
            rows = row_of[corpus.ids[start : last + 1] & ID_MASK]
            asked, target = rows[:-1][rows[:-1] >= 0], int(rows[-1])
            if target >= 0 and len(asked):
                self._questions.append(_Question(place, asked if self._is_ordered else np.unique(asked), target))
                wanted[asked] = True
        rules = _BASELINES | ({"basket": _SAME_BASKET} if task.predicts and settings.whole_basket else {})
        seen = without_last_items(corpus)
        self._baselines = {name: self._counted(PairCounts(seen, row_of, wanted, rule)) for name, rule in rules.items()}

    def _counted(self, counts: PairCounts) -> float | None:
        return _share(
            counts.recommends(target, self._task.k, *weighed(asked, self._is_ordered), asked)
            for _, asked, target in self._questions
        )

    def score(self, embedding: Embedding, matrix: str | None = None) -> Score:
        """Nothing may recommend what it was asked with. A tie counts against the model."""
        task, baskets = self._task, [question.asked for question in self._questions]
        if task.predicts:
            lines = Recommender(embedding).scores(baskets)
        else:
            lines = _cosines(embedding.vectors(matrix).units(slice(None)), baskets)
        outcomes = np.full(self._total, np.nan)
        for (place, _, target), line in zip(self._questions, lines, strict=True):
            outcomes[place] = line[target] > -np.inf and np.count_nonzero(line >= line[target]) <= task.k
        return Score(
            task.name,
            "hits",
            float(np.nanmean(outcomes)) if baskets else None,
            len(baskets),
            self._total,
            baseline=self._baselines["popular"],
            baselines=self._baselines,
            outcomes=outcomes,
            measure=_RECOMMENDED if task.predicts else HIT_RATE,
        )


def hit_rate(embedding: Embedding, task: HitRate, matrix: str | None) -> Score:
    if task.predicts:
        require_outputs(embedding)  # before the corpus is read
    return HeldOut(embedding.model, task).score(embedding, matrix)


def usual_scorers(embedding: Embedding, most: int) -> list[Callable[[Embedding], Score]]:
    """For the changing weights of one run, on one sample of its baskets."""
    try:
        return [HeldOut(embedding.model, task, most).score for task in usual_tasks(embedding)]
    except W2VError:  # the text has gone, which need not disturb the run
        return []
