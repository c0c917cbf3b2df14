"""How each side of a contrast uses one word."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.contexts import REACH, Contexts
from w2vtui.analysis.meanings import FEWEST_USES, meanings_of
from w2vtui.analysis.passages import Uses, find_uses
from w2vtui.analysis.sides import Sides
from w2vtui.analysis.study import Study, Term
from w2vtui.errors import W2VError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors

KEY = "Words that it is used like could stand in its place; words that it is used near stand beside it."
METHOD = (
    f"Words used near it stand within {REACH} tokens at least twice as often on one side as on the other; a unit's "
    "weight levels off with its uses. Words used like it are the neighbours of its mean context on that side, which a "
    "least-squares map took into the model's space (Khodak et al. 2018)."
)
_MOST_LIKE = 8


class Usage(NamedTuple):
    """How one side uses a word."""

    group: str
    like: list[str]  # its neighbours in meaning there; none, if it has too few uses
    near: dict[str, tuple[float, float]]  # what this side puts near it more: times in 100 uses, in A and in B
    uses: Uses
    per_million: float


def _like(study: Study, vectors: Vectors, term: Term, among: NDArray[np.bool_]) -> list[str]:
    found = term.found[among[study.documents.holding(term.found[:, 0])]]
    if len(found) >= FEWEST_USES:
        with suppress(W2VError):  # the text is too short for the map, and the rest of the answer stands
            vector = meanings_of(study, vectors).vector(found, among)
            nearest = vectors.most_similar(vector, topn=_MOST_LIKE + len(term.words))
            return [word for word, _ in nearest if word not in term.words][:_MOST_LIKE]
    return []


def usages(study: Study, vectors: Vectors, sides: Sides, typed: str) -> list[Usage]:
    """A's, and then B's."""
    term = study.term(typed)
    contexts, units = Contexts(study, vectors, term), [sides.units_on(side) for side in (0, 1)]
    companies = [contexts.company(of_side) for of_side in units]

    def usage(side: int) -> Usage:
        among, near = units[side] >= 0, [word for word, _ in contexts.nearest(companies[side], companies[1 - side])]
        in_a, in_b = ((100 * company.rates(study.lexicon.vocabulary.rows(near))).tolist() for company in companies)
        rates, uses = dict(zip(near, zip(in_a, in_b, strict=True), strict=True)), find_uses(study, typed, among=among)
        per_million = 1e6 * len(uses) / int(study.lengths[among].sum())
        return Usage(sides.names()[side], _like(study, vectors, term, among), rates, uses, per_million)

    return [usage(0), usage(1)]


def company_figure(name: str, both: list[Usage], sides: Sides, caption: str) -> tuple[Bars, Table]:
    """What each side puts near the word, and the numbers of that."""
    label, groups = both[0].uses.study.lexicon.vocabulary.label, sides.plain_names()
    rows = [(side, word, *rates) for side, usage in zip("AB", both, strict=True) for word, rates in usage.near.items()]
    rows.sort(key=lambda row: row[3] - row[2])
    bars = [
        Bar(label(word), a - b, remark=f"{a:.1f} against {b:.1f}", group=groups[side == "B"])
        for side, word, a, b in rows
    ]
    likes = [
        f"Used like ({group}): {', '.join(map(label, usage.like))}."
        for group, usage in zip(groups, both, strict=True)
        if usage.like
    ]
    title, axis = sides.title(f"The words around “{label(name)}”"), "times in 100 uses: {} less {}".format(*groups)
    chart = Bars(title, "used near", axis, bars, " ".join([*likes, caption]))
    return chart, Table(("side", "near", "per_100_uses_a", "per_100_uses_b"), rows)


def rate_figure(name: str, both: list[Usage], sides: Sides, caption: str) -> tuple[Bars, Table]:
    """How often each side says the word, and the numbers of that."""
    label = both[0].uses.study.lexicon.vocabulary.label
    rows = [(usage.group, len(usage.uses), usage.per_million) for usage in both]
    bars = [
        Bar(group, rate, remark=f"{count:,} in {sides.counted(side)}")
        for side, (group, (_, count, rate)) in enumerate(zip(sides.plain_names(), rows, strict=True))
    ]
    chart = Bars(sides.title(f"How often “{label(name)}” is said"), "", "uses per million tokens", bars, caption)
    return chart, Table(("group", "count", "per_million"), rows)
