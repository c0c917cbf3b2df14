"""How often a model, and how often each baseline, recommends the item that was held out of a basket."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.ancestry import saw_answers
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.selection import held_out, starts_of, without_held_out
from w2vtui.errors import W2VError
from w2vtui.evaluation import item_models
from w2vtui.evaluation.score import HIT_RATE, Score
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START, select
from w2vtui.vectors.ease import MOST_ITEMS
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.prediction import MOST_SCORES, has_outputs, recommender_of, require_outputs, weighed
from w2vtui.vectors.top_k import Rows

_PAIRS_AT_ONCE = 2**22
Tally = tuple[NDArray[np.int64], NDArray[np.float64]]  # keys of pairs, and their weights
_MOST_BASKETS = 50_000
_RECOMMENDED = replace(
    HIT_RATE,
    method=f"{HIT_RATE.method} For recommend@k, items were ranked by what the model predicts from the rest of the "
    "basket; its baselines had that basket too. Item-kNN (cosine) and EASE (Steck 2019, on at most the "
    f"{MOST_ITEMS:,} commonest items) were tuned on last items of the training baskets.",
)


@dataclass(frozen=True)
class PairRule:
    """Which pairs count."""

    places: int  # apart, at most. With none, popularity decides alone.
    both_ways: bool = True
    shares_weight: bool = False  # among an item's partners, or else long baskets would outweigh the rest


def _summed(tallies: Sequence[Tally]) -> Tally:
    keys, places = np.unique(np.concatenate([keys for keys, _ in tallies]), return_inverse=True)
    return keys, np.bincount(places, np.concatenate([weights for _, weights in tallies])).astype(np.float64)


def _tallies(corpus: Corpus, row_of: Rows, wanted: NDArray[np.bool_], rule: PairRule) -> Iterator[Tally]:
    starts = starts_of(corpus, SENTENCE_START)
    step = _PAIRS_AT_ONCE // (2 * rule.places)
    for first in range(0, len(corpus.ids), step):
        rows = row_of[corpus.ids[first : first + step + rule.places] & ID_MASK]
        at = np.arange(min(step, len(rows)))
        basket = np.searchsorted(starts, first + at, "right")
        ends = starts[basket] - first
        partners = starts[basket] - starts[basket - 1] - 1
        weights = 1 / np.clip(partners, 1, 2 * rule.places if rule.shares_weight else 1)
        found = []
        for offset in range(1, rule.places + 1):
            at = at[at + offset < ends[at]]
            earlier, later = rows[at], rows[at + offset]
            for item, other in [(earlier, later), (later, earlier)] if rule.both_ways else [(earlier, later)]:
                kept = (item >= 0) & (other >= 0) & wanted[item]
                found.append((item[kept] * len(wanted) + other[kept], weights[at[kept]]))
        yield _summed(found)


class PairCounts:
    """For each wanted row, the share of its pairs that each other row has."""

    def __init__(self, corpus: Corpus, row_of: Rows, wanted: NDArray[np.bool_], rule: PairRule) -> None:
        tallies: list[Tally] = [(np.zeros(0, np.int64), np.zeros(0))]
        for tally in _tallies(corpus, row_of, wanted, rule) if rule.places else ():
            tallies.append(tally)
            if sum(len(keys) for keys, _ in tallies) > 2 * len(tallies[0][0]):  # so that merging stays cheap
                tallies = [_summed(tallies)]
        keys, counts = _summed(tallies)
        items, self._others = np.divmod(keys, len(wanted))
        self._shares = counts / np.bincount(items, counts)[items]
        self._starts = np.searchsorted(items, np.arange(len(wanted) + 1)).tolist()
        self._scores = np.zeros(len(wanted))  # all zero between questions

    def recommends(self, target: int, k: int, asked: Rows, weights: Floats, excluded: Rows) -> bool:
        """Whether it is among the k with the highest weighted shares. Ties go to the more popular, an earlier row."""
        scores = self._scores
        spans = [slice(self._starts[row], self._starts[row + 1]) for row in asked.tolist()]
        touched = np.concatenate([self._others[span] for span in spans])
        shares = [weight * self._shares[span] for weight, span in zip(weights.tolist(), spans, strict=True)]
        np.add.at(scores, touched, np.concatenate(shares))
        scores[excluded] = -1
        own = scores[target]
        is_hit = False
        if own >= 0:
            # Of the rows that score nothing, only the most popular can matter.
            rivals = np.concatenate([touched, np.arange(min(target, k + len(excluded)))])
            theirs = scores[rivals]
            ahead = rivals[(theirs > own) | ((theirs == own) & (rivals < target))]
            # A row is listed at most once for each item asked with, and once as popular.
            is_hit = len(ahead) < k * (len(asked) + 1) and len(set(ahead.tolist())) < k
        scores[touched] = scores[excluded] = 0
        return is_hit


_BASELINES = {"popular": PairRule(0), "next": PairRule(1, both_ways=False), "together": PairRule(3)}
_SAME_BASKET = PairRule(50, shares_weight=True)


@dataclass(frozen=True)
class HitRate:
    """The task of having the held-out item among the first k."""

    k: int
    predicts: bool = False  # from the rest of the basket, or else it ranks by cosine

    @property
    def name(self) -> str:
        return f"{'recommend' if self.predicts else 'hit'}@{self.k}"

    def __str__(self) -> str:
        return self.name


def hit_task(name: str) -> HitRate | None:
    found = re.fullmatch(r"(?:(recommend)|hit(?:[-_]?rate)?)(?:@([1-9]\d{0,5}))?", name)
    return HitRate(int(found[2] or 10), bool(found[1])) if found else None


def usual_tasks(embedding: Embedding) -> list[HitRate]:
    """What to show of a model without being asked, the better ranking first."""
    if not (embedding.settings and embedding.settings.hold_out):
        return []
    return [HitRate(10, predicts=True), HitRate(10)] if has_outputs(embedding) else [HitRate(10)]


class _Basket(NamedTuple):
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


_fitted: dict[bytes, dict[str, float]] = {}  # by all that they follow from, since a sweep asks once for each trial


def _fitted_baselines(
    seen: Corpus, row_of: Rows, questions: list[item_models.Question], k: int, is_ordered: bool, progress: OnProgress
) -> dict[str, float]:
    rows, starts = row_of[seen.ids & ID_MASK], starts_of(seen, SENTENCE_START)
    digest = hashlib.sha256(f"{k} {is_ordered} {[(len(asked), target) for asked, target in questions]}".encode())
    for part in (rows, starts, *(asked for asked, _ in questions)):
        digest.update(part.data)
    if (key := digest.digest()) not in _fitted:
        _fitted[key] = item_models.hit_rates(rows, starts, questions, k, is_ordered, progress)
    return _fitted[key]


def _baselines(
    seen: Corpus, baskets: list[Rows], task: HitRate, is_ordered: bool, fitting: OnProgress | None
) -> dict[str, float | None]:
    """Baskets are ids, with the answer last. Every item is counted, so no model's vocabulary has a say."""
    items = select(seen.words, seen.counts, 1)
    row_of = items.rows(seen.words)
    # Under a hold-out by time, a basket may have items that training never met.
    questions = [(rows[:-1][rows[:-1] >= 0], int(rows[-1])) for rows in map(row_of.take, baskets)]
    wanted = np.zeros(len(items), bool)
    wanted[np.concatenate([asked for asked, _ in questions])] = True

    def share_of_hits(rule: PairRule) -> float:
        counts = PairCounts(seen, row_of, wanted, rule)
        return sum(
            counts.recommends(target, task.k, *weighed(asked, is_ordered), asked)
            for asked, target in questions
            if target >= 0 and len(asked)
        ) / len(questions)

    rules = _BASELINES | ({"basket": _SAME_BASKET} if task.predicts and not is_ordered else {})
    rates: dict[str, float | None] = {name: share_of_hits(rule) for name, rule in rules.items()}
    if task.predicts and fitting:
        rates |= _fitted_baselines(seen, row_of, questions, task.k, is_ordered, fitting)
    return rates


def _require_unseen(record: Record, corpus: Corpus) -> None:
    if (saw := record.saw_answers) is None:
        saw = saw_answers(record.known_ancestors(), corpus, record.settings)
    need = "Hit rate needs items that training never saw"
    if saw:
        raise W2VError(
            f"{need}, and a model that this one went on from saw them.",
            "Train with --hold-out from the start, or from a model that also held them out.",
        )
    if saw is None:
        raise W2VError(
            f"{need}. This model went on from another, whose text is not at hand to show what it saw.",
            "Put that model and its text back, or train with --hold-out from the start.",
        )


class HeldOut:
    """One task's questions and baselines. They hold for any weights over the model's vocabulary."""

    def __init__(
        self, model: Model, task: HitRate, most: int = _MOST_BASKETS, fitting: OnProgress | None = None
    ) -> None:
        """`fitting` hears of the baselines that take seconds to fit. Without it, as for a run under way, none are."""
        if not (model.record and model.record.settings.hold_out):
            raise W2VError(
                "Hit rate needs items that training never saw, and this model saw all.", "Train with --hold-out."
            )
        self._task = task
        settings = model.record.settings
        is_ordered = not settings.whole_basket
        corpus = join_phrases(reopen_corpus(model), settings, model.phrases, lambda _: None)
        _require_unseen(model.record, corpus)
        seen = without_held_out(corpus, settings)
        firsts, lasts = (places[:: -(-len(places) // most)] for places in held_out(corpus, settings))
        if is_ordered and not task.predicts:
            firsts = lasts - 1
        baskets = [
            (corpus.ids[first : last + 1] & ID_MASK).astype(np.intp) for first, last in zip(firsts, lasts, strict=True)
        ]
        self._total = len(baskets)
        self._baselines = _baselines(seen, baskets, task, is_ordered, fitting)
        row_of = model.vocabulary.rows(corpus.words)
        self._baskets: list[_Basket] = []  # those that the model can answer
        for place, ids in enumerate(baskets):
            rows = row_of[ids]
            asked, target = rows[:-1][rows[:-1] >= 0], int(rows[-1])
            if target >= 0 and len(asked):
                self._baskets.append(_Basket(place, asked if is_ordered else np.unique(asked), target))

    def score(self, embedding: Embedding, matrix: str | None = None) -> Score:
        """The hit rate. Nothing may recommend what it was asked with. A tie or an unknown item is a miss."""
        task = self._task
        baskets = [basket.asked for basket in self._baskets]
        if task.predicts:
            lines = recommender_of(embedding).scores(baskets)
        else:
            lines = _cosines(embedding.vectors(matrix).units(slice(None)), baskets)
        outcomes = np.zeros(self._total)
        for (place, _, target), line in zip(self._baskets, lines, strict=True):
            outcomes[place] = line[target] > -np.inf and np.count_nonzero(line >= line[target]) <= task.k
        return Score(
            task.name,
            "hits",
            float(outcomes.mean()),
            self._total,
            self._total,
            baselines=self._baselines,
            outcomes=outcomes,
            measure=_RECOMMENDED if task.predicts else HIT_RATE,
        )


def hit_rate(embedding: Embedding, task: HitRate, matrix: str | None, progress: OnProgress = lambda _: None) -> Score:
    if task.predicts:
        require_outputs(embedding)  # before the corpus is read
    return HeldOut(embedding.model, task, fitting=progress).score(embedding, matrix)


def usual_scorers(embedding: Embedding, most: int) -> list[Callable[[Embedding], Score]]:
    """Ways to score the changing weights of one run, on one sample of its baskets."""
    try:
        return [HeldOut(embedding.model, task, most).score for task in usual_tasks(embedding)]
    except W2VError:  # the text has gone, which need not disturb the run
        return []
