"""a is to b as c is to d, by gensim's rules so that figures compare."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.candidates import Candidates
from w2vtui.evaluation.intervals import Numbers, numbered, spread_of_share
from w2vtui.evaluation.kinds.base import CATEGORY, QuestionSet, tally
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_table import FORMATS, SetTable
from w2vtui.model.tables import Floats

_MOST_COSINES = 2**26  # held at once
_HEADINGS = ("w(ord)?(1|a)|a", "w(ord)?(2|b)|b", "w(ord)?(3|c)|c", "w(ord)?(4|d)|d|target|answer|expected")
_SECTION = "type|section|category|relation"
_MEASURE = Measure(
    "accuracy",
    "Analogies were solved by 3CosAdd, leaving out the question's own words; their interval is over word pairs.",
    "Wrong in {}: a is to b as c is to ?",
    query="{} : {} :: {} : {}",
)


@dataclass(frozen=True)
class AnalogySet(QuestionSet):
    sections: dict[str, list[list[str]]]
    has_alternatives: bool = False  # with / between them, in b and d

    def thinned(self, most: int) -> Self:
        """The same random share of each section."""
        if (total := sum(map(len, self.sections.values()))) <= most:
            return self
        chance = random.Random(0).random
        kept = {name: [item for item in asked if chance() < most / total] for name, asked in self.sections.items()}
        return replace(self, sections=kept)

    def _rows(self, candidates: Candidates, question: list[str]) -> list[int] | None:
        """Those of a, b and c, and then of each right answer."""
        a, b, c, d = question
        if not self.has_alternatives:
            return rows if len(rows := candidates.known(question)) == 4 else None
        given = [*candidates.known([a]), *candidates.known(b.split("/"))[:1], *candidates.known([c])]
        return given + right if len(given) == 3 and (right := candidates.known(d.split("/"))) else None

    def score(self, candidates: Candidates) -> Score:
        words, folded = candidates.words, candidates.folded
        units = candidates.vectors.units(slice(len(words)))
        sections, every_outcome = [], []
        for name, asked in self.sections.items():
            known = {at: rows for at, question in enumerate(asked) if (rows := self._rows(candidates, question))}
            outcomes, mistakes = np.full(len(asked), np.nan), []
            for (at, rows), answer in zip(known.items(), _answers(units, candidates, [*known.values()]), strict=True):
                outcomes[at] = answer is not None and any(folded[answer] == folded[row] for row in rows[3:])
                if not outcomes[at]:
                    mistakes.append((*(words[row] for row in rows[:4]), "" if answer is None else words[answer]))
            sections.append(_accuracy(name, [asked], outcomes, mistakes))
            every_outcome.append(outcomes)
        wrong = [mistake for part in sections for mistake in part.mistakes]
        whole = _accuracy(self.name, [*self.sections.values()], np.concatenate(every_outcome), wrong)
        return replace(whole, sections=sections)


def _accuracy(name: str, sections: list[list[list[str]]], outcomes: Numbers, mistakes: list[Any]) -> Score:
    pairs = numbered(((a, b), (c, d)) for asked in sections for a, b, c, d in asked)
    spread = spread_of_share(outcomes, pairs, np.repeat(np.arange(len(sections)), list(map(len, sections))))
    return Score(name, "analogies", *tally(outcomes), [], mistakes, outcomes=outcomes, measure=_MEASURE, spread=spread)


def _batches(questions: list[list[int]], most_words: int) -> Iterator[tuple[list[int], list[list[int]]]]:
    words: set[int] = set()
    start = 0
    for position, question in enumerate(questions):
        if len(words) + 3 > most_words:
            yield sorted(words), questions[start:position]
            words, start = set(), position
        words.update(question[:3])
    yield sorted(words), questions[start:]


def _answers(units: Floats, candidates: Candidates, questions: list[list[int]]) -> Iterator[int | None]:
    """(b - a + c) . w is a sum of three cosines. Few words recur in many questions, so each word's are taken once."""
    offset, scores = np.empty((2, len(units)), np.float32)
    variants, barred = candidates.variants, np.flatnonzero(~candidates.usable)
    for words, batch in _batches(questions, max(8, _MOST_COSINES // len(units))):
        cosines = dict(zip(words, units[words] @ units.T, strict=True))
        last_pair = None
        for a, b, c, *_ in batch:
            if (a, b) != last_pair:
                np.subtract(cosines[b], cosines[a], out=offset)
                offset[[a, b, *variants.get(a, ()), *variants.get(b, ())]] = offset[barred] = -np.inf
                last_pair = (a, b)
            np.add(offset, cosines[c], out=scores)
            for row in (c, *variants.get(c, ())):
                scores[row] = -np.inf
            best = int(scores.argmax())
            yield best if scores[best] > -np.inf else None


def is_section(cells: list[str]) -> bool:
    return cells[0] == ":" or (len(cells) == 1 and cells[0].startswith(":"))


def read_table(table: SetTable) -> AnalogySet | None:
    """Four columns with headings, and perhaps one that names the section."""
    if not table.columns:
        found = table.headed(*_HEADINGS)
        is_question = found and table.separator == " " and found[1].rows[0][1] == list("abcd")
        if is_question or any(is_section(cells) for _, cells in table.rows):
            return None
    if not (records := table.records(*_HEADINGS, _SECTION) or table.records(*_HEADINGS)):
        return None
    sections: dict[str, list[list[str]]] = {}
    for line, cells in records:
        if not all(cells[:4]):
            raise W2VError(f"Line {line} of {table.path} lacks one of an analogy's 4 words.", "Fill it in.")
        sections.setdefault("".join(cells[4:]) or "all", []).append(cells[:4])
    return AnalogySet(table.name, sections)


def read(table: SetTable) -> AnalogySet | None:
    """Four words a line, under lines such as `: family`."""
    sections: dict[str, list[list[str]]] = {}
    section = "all"
    if table.columns:
        return None
    first = replace(table, rows=table.rows[:1])
    if first.headed("(word|sentence)[1-4]") or first.headed(CATEGORY, "words?|outliers"):
        raise W2VError(
            f"{table.path} has no questions under its headings: {listed(table.rows[0][1], 20)}.",
            "Analogies need word1, word2, word3 and target; pairs need word1, word2 and score.",
        )
    for line, cells in table.rows:
        if is_section(cells):
            section = " ".join(cells).lstrip(": ")
        elif len(cells) == 4:
            sections.setdefault(section, []).append(cells)
        elif all(len(others) == 1 for _, others in table.rows):
            raise W2VError(f"{table.path} is a list of words, not of questions.", FORMATS)
        else:
            raise W2VError(f"Line {line} of {table.path} has {len(cells)} fields, where an analogy has 4.", FORMATS)
    return AnalogySet(table.name, sections) if sections else None
