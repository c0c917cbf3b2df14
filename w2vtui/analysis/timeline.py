"""A word through periods or categories: how common it is, and the company that it keeps."""

from typing import Any

import numpy as np

from w2vtui.analysis.contexts import REACH, Contexts
from w2vtui.analysis.counts import by_document, described
from w2vtui.analysis.grouping import group_by, round_step
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.stats import rate_interval
from w2vtui.vectors.vectors import Vectors

_FEWEST_DOCUMENTS = 5
_FEWEST_EXPECTED = 5  # uses, at the word's rate in all the periods
_MOST_PERIODS = 1000
_COLUMNS = ("period", "label", "documents", "count", "per_million", "low", "high", "tokens", "thin", "neighbours")
THIN = f"fewer than {_FEWEST_DOCUMENTS} documents, or too little text to expect {_FEWEST_EXPECTED} uses"


def _chart(name: str, field: str, records: list[dict[str, Any]]) -> Bars:
    bars = [
        Bar(
            record["label"] + "*" * record["thin"],
            record["per_million"],
            None if record["low"] is None else (record["low"], record["high"]),
            ", ".join(record["neighbours"][:4]),
            record["thin"],
        )
        for record in records
    ]
    hollow = f" A period with * has {THIN}." * any(bar.is_doubtful for bar in bars)
    footnote = f"Lines are 95% intervals from resampling documents. Beside each bar are the nearest contexts.{hollow}"
    return Bars(f"{name}, by {field}", field, "per million tokens", bars, footnote)


def timeline(
    study: Study, vectors: Vectors, word: str, field: str, step: str = "", progress: OnProgress = lambda _: None
) -> Finding:
    groups, term = group_by(study, field, step), study.term(word)
    if len(groups.names) > _MOST_PERIODS:
        better = round_step(study, field)
        raise UsageError(
            f"{groups.field} has {len(groups.names):,} values, and a timeline holds {_MOST_PERIODS:,}.",
            f"Try --step {better}." if better else "Use `w2vtui counts`, or choose some with --where.",
        )
    counts, contexts, records = by_document(study, term), Contexts(study, vectors, term), list[dict[str, Any]]()
    uses, tokens = groups.sums(counts), groups.sums(study.lengths)
    for at, (name, label) in enumerate(zip(groups.names, groups.labels, strict=True)):
        progress(at / len(groups.names))
        members = np.flatnonzero(groups.of_document == at)
        units = np.full(len(counts), -1)
        units[members] = members
        interval, nearest = (
            rate_interval(counts[members], study.lengths[members]),
            contexts.nearest(contexts.company(units)),
        )
        low, high = (1e6 * end for end in interval) if interval else (None, None)
        is_thin = len(members) < _FEWEST_DOCUMENTS or tokens[at] * uses.sum() / max(tokens.sum(), 1) < _FEWEST_EXPECTED
        rate = float(1e6 * uses[at] / max(tokens[at], 1))
        values = (name, label, len(members), int(uses[at]), rate, low, high, int(tokens[at]), bool(is_thin))
        records.append(
            dict(zip(_COLUMNS, (*values, [near for near, _ in nearest]), strict=True))
            | {"stability": [share for _, share in nearest]}
        )
    return Finding(
        f"{term.name} timeline",
        Table(_COLUMNS, [(*map(record.get, _COLUMNS[:-1]), " ".join(record["neighbours"])) for record in records]),
        f"The frequency of {described(term)} was taken by {groups.field}{f', in steps of {step},' * bool(step)} in "
        f"{study.description()}, with 95% intervals from 2,000 resamples of the documents. Its nearest contexts are "
        f"the words that occur within {REACH} tokens of it at least twice as often as in the corpus, ranked by that "
        "excess and by the excess of words with similar word2vec vectors.",
        ["timeline", term.name, "--by", groups.field, *["--step", step] * bool(step), *study.scope.arguments()],
        _chart(term.name, groups.field, records),
        records,
        [*term.notes, *groups.notes],
    )
