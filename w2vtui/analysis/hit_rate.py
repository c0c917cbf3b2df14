"""How often a model recommends the item that was held out of a basket."""

import re
from dataclasses import dataclass

import numpy as np

from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.sources import reopen_corpus
from w2vtui.corpus.subsets import held_out
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.evaluation import Score

_MOST_BASKETS = 50_000
_MOST_COSINES = 2**24


@dataclass(frozen=True)
class HitRate:
    k: int

    @property
    def name(self) -> str:
        return f"hit@{self.k}"


def hit_task(name: str) -> HitRate | None:
    hits = re.fullmatch(r"hit(?:[-_]?rate)?(?:@([1-9]\d{0,5}))?", name)
    return HitRate(int(hits[1] or 10)) if hits else None


def _questions(model: Model) -> tuple[list[tuple[list[int], int]], int]:
    """(rows asked with, row held out) for the baskets whose items are known, and how many baskets were tried."""
    if not (model.record and model.record.settings.hold_out):
        raise W2VError(
            "Hit rate needs items that training never saw, and this model saw all.", "Train with --hold-out."
        )
    settings = model.record.settings
    corpus = join_phrases(reopen_corpus(model.record.origin, settings), settings, model.phrases, lambda _: None)
    firsts, lasts = (places[:: -(-len(places) // _MOST_BASKETS)].tolist() for places in held_out(corpus))
    row_of, questions = model.vocabulary.rows(corpus.words), []
    for first, last in zip(firsts, lasts, strict=True):
        *asked, target = row_of[corpus.ids[first if settings.whole_basket else last - 1 : last + 1] & ID_MASK].tolist()
        if target >= 0 and max(asked) >= 0:
            questions.append((sorted(set(asked) - {-1}), target))
    return questions, len(lasts)


def hit_rate(embedding: Embedding, task: HitRate, matrix: str | None) -> Score:
    """Is the last item among the k nearest to the one before it (or to the rest of an unordered basket)?

    The baseline recommends the k most popular. Neither may recommend what it was asked with.
    """
    questions, total = _questions(embedding.model)
    units = embedding.vectors(matrix).units(slice(None))
    hits, batch = 0, max(1, _MOST_COSINES // len(units))
    for start in range(0, len(questions), batch):
        part = questions[start : start + batch]
        for (asked, target), cosines in zip(
            part, np.array([units[asked].sum(axis=0) for asked, _ in part]) @ units.T, strict=True
        ):
            cosines[asked] = -np.inf
            hits += target not in asked and int(np.count_nonzero(cosines >= cosines[target])) <= task.k
    # Rows are in order of popularity.
    popular = sum(
        target not in asked and target - sum(row < target for row in asked) < task.k for asked, target in questions
    )
    rate, baseline = (count / len(questions) if questions else None for count in (hits, popular))
    return Score(task.name, "hits", rate, len(questions), total, baseline=baseline)
