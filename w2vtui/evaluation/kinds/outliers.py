"""Which word does not belong among the others."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from w2vtui.errors import W2VError
from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import numbered, spread_of_share
from w2vtui.evaluation.kinds.base import CATEGORY, QuestionSet, tally
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_table import SetTable
from w2vtui.tables.cells import number

_HEADINGS = ("words|members|inliers|cluster(words)?", "outliers?")
_MEASURE = Measure(
    "accuracy",
    "An outlier counts as found if its mean cosine to a group's known words is lower than that of any of them; its "
    "interval is over groups.",
    "Outliers missed in {}",
    ("expected", "answer", "category"),
    "{} ~ {}",
)


@dataclass(frozen=True)
class OutlierSet(QuestionSet):
    groups: list[tuple[str, list[str], list[str]]]  # a name, its words and its outliers

    def score(self, candidates: Candidates) -> Score:
        results, chances, mistakes = [], [], []
        for name, words, outliers in self.groups:
            members = list(dict.fromkeys(candidates.known(words)))
            for outlier in map(candidates.row, outliers):
                if outlier is None or outlier in members or len(members) < 2:
                    results.append(np.nan)
                    continue
                units = candidates.vectors.units(rows := [*members, outlier])
                answer = rows[int((units @ units.sum(axis=0)).argmin())]
                results.append(float(answer == outlier))
                chances.append(1 / len(rows))
                mistakes += [(candidates.words[outlier], candidates.words[answer], name)] * (answer != outlier)
        outcomes = np.array(results)
        groups = numbered((tuple(words), tuple(words)) for _, words, outliers in self.groups for _ in outliers)
        found = Score(self.name, "outliers", *tally(outcomes), mistakes=mistakes, outcomes=outcomes, measure=_MEASURE)
        chance = float(np.mean(chances)) if chances else None
        return replace(found, baselines={"chance": chance}, spread=spread_of_share(outcomes, groups))


def _words(text: str) -> list[str]:
    """A list as Python prints it, or words with commas or spaces between them."""
    text = " ".join(text.split())
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if text.startswith("["):
            return [str(word) for word in ast.literal_eval(text) if word]
    words = re.split(r"[,;|]" if re.search(r"[,;|]", text) else r"\s+", text)
    return [bare for word in words if (bare := word.strip(" []'\"‘’“”"))]


def read(table: SetTable) -> OutlierSet | None:
    records = table.records(f"{CATEGORY}|name", *_HEADINGS) or (not table.columns and table.records(*_HEADINGS))
    if not records or (table.columns and any(number(cells[-1]) is not None for _, cells in records)):
        return None
    groups = []
    for line, (*name, listed, odd) in records:
        words, outliers = _words(listed), _words(odd)
        if len(words) < 2 or not outliers:
            raise W2VError(f"Line {line} of {table.path} needs two or more words, and an outlier.", "Fill it in.")
        groups.append(("".join(name) or f"line {line}", words, outliers))
    return OutlierSet(table.name, groups)
