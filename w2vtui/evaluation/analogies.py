"""Analogies: a is to b as c is to d. They are scored by gensim's rules, so that figures compare."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path
from typing import Any, Self

import numpy as np

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.intervals import Numbers, numbered, spread_of_share
from w2vtui.evaluation.question_sets import CATEGORY, Candidates, QuestionSet, tally
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.set_files import FORMATS, SetTable, UnclearColumnsError, read_set_table
from w2vtui.model.tables import Floats
from w2vtui.tables.cells import number

_MOST_COSINES = 2**26  # held at once
_HEADINGS = ("w(ord)?(1|a)|a", "w(ord)?(2|b)|b", "w(ord)?(3|c)|c", "w(ord)?(4|d)|d|target|answer|expected")
_SECTION = "type|section|category|relation"
_MEASURE = Measure(
    "accuracy",
    "Analogies were solved by 3CosAdd, leaving out the question's own words; their interval is over word pairs.",
    "Wrong in {}: a is to b as c is to ?",
    query="{} : {} :: {} : {}",
)
_MOST_PAIRS = 500  # in a file; they make 250,000 questions
_BATS_FORM = "In BATS, a line holds a word and its answers, with / between them: car cars/autos."
_NO_SECTION = re.compile(r"(^|/)(\.|__MACOSX|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE)


@dataclass(frozen=True)
class AnalogySet(QuestionSet):
    sections: dict[str, list[list[str]]]
    has_alternatives: bool = False  # with / between them, in b and d

    def thinned(self, most: int) -> Self:
        """The same random share of each section."""
        if (total := sum(map(len, self.sections.values()))) <= most:
            return self
        rng = random.Random(0)
        kept = {name: [item for item in asked if rng.random() < most / total] for name, asked in self.sections.items()}
        return replace(self, sections=kept)

    def _rows(self, candidates: Candidates, question: list[str]) -> list[int] | None:
        """The rows of a, b and c, and then of each right answer."""
        a, b, c, d = question
        if not self.has_alternatives:
            return rows if len(rows := candidates.known(question)) == 4 else None
        given = [*candidates.known([a]), *candidates.known(b.split("/"))[:1], *candidates.known([c])]
        return given + right if len(given) == 3 and (right := candidates.known(d.split("/"))) else None

    def score(self, candidates: Candidates) -> Score:
        words = candidates.words
        units = candidates.vectors.units(slice(len(words)))
        sections, every_outcome = [], []
        for name, asked in self.sections.items():
            known = {at: rows for at, question in enumerate(asked) if (rows := self._rows(candidates, question))}
            outcomes = np.full(len(asked), np.nan)
            mistakes = []
            for (at, rows), answer in zip(known.items(), _answers(units, candidates, [*known.values()]), strict=True):
                outcomes[at] = answer is not None and any(
                    candidates.folded[answer] == candidates.folded[row] for row in rows[3:]
                )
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
    """The best row for each. (b - a + c) . w is a sum of three cosines, and each word's are taken only once."""
    offset, scores = np.empty((2, len(units)), np.float32)
    variants = candidates.variants
    barred = np.flatnonzero(~candidates.usable)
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


def read_analogy_table(table: SetTable) -> AnalogySet | None:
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


def read_analogy_lines(table: SetTable) -> AnalogySet | None:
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


def _bats_questions(table: SetTable) -> list[list[str]]:
    for line, cells in table.rows:
        if len(cells) != 2 or not all(cells):
            raise W2VError(f"Line {line} of {table.path} is not a pair of words.", _BATS_FORM)
    pairs = dict.fromkeys((a, b) for _, (a, b) in table.rows)
    if not 2 <= len(pairs) <= _MOST_PAIRS:
        raise W2VError(f"A relation needs 2 to {_MOST_PAIRS} pairs, and {table.path} has {len(pairs):,}.", _BATS_FORM)
    return [[*first, *second] for first, second in permutations(pairs, 2)]


def read_bats(table: SetTable) -> AnalogySet | None:
    """A file that lists the pairs of one relation. Any two pairs make a question."""
    pairs = [cells for _, cells in table.rows if len(cells) == 2 and not is_section(cells)]
    if table.columns or 2 * len(pairs) <= len(table.rows):
        return None
    firsts, seconds = zip(*pairs, strict=True)
    if table.headed("w(ord)?1", "w(ord)?2") or all(number(text) is not None for text in seconds[1:] or seconds):
        raise W2VError(f"{table.path} has two columns, where rated pairs have three.", FORMATS)
    is_marked = re.match(r"[IDEL]\d\d", table.name) or any("/" in answers for answers in seconds)
    if not is_marked and 2 * min(len(set(firsts)), len(set(seconds))) <= len(pairs):
        raise UnclearColumnsError(
            f"{table.path} seems to hold categories, but no headings say so.",
            {f"categories such as {firsts[-1]}": ("1", "2"), f"categories such as {seconds[-1]}": ("2", "1")},
        )
    return AnalogySet(table.name, {table.name: _bats_questions(table)}, has_alternatives=True)


def read_bats_folder(folder: Path) -> AnalogySet:
    """Each .txt file in it, at any depth, is a section."""
    files = [file for file in sorted(folder.rglob("*.txt")) if not _NO_SECTION.search(str(file.relative_to(folder)))]
    if not files:
        raise W2VError(f"{folder} has no .txt files.", "A folder is read as BATS, with a file for each relation.")
    sections: dict[str, list[list[str]]] = {}
    for table in map(read_set_table, files):
        name = str(table.path.relative_to(folder)) if table.name in sections else table.name
        sections[name] = _bats_questions(table)
    return AnalogySet(folder.resolve().name, sections, has_alternatives=True)
