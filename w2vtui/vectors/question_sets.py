"""Reads analogy and word-pair files, as people save them."""

import csv
import math
import random
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.files.streams import read_small_text

_FORMATS = "A line holds an analogy (man king woman queen), or two words and a score (cat dog 7.5)."
_FAILED_SCORE = re.compile(r"n/?a|nan|null|[-+]?inf(inity)?|#.+|.*\d[.,]\d.*", re.IGNORECASE)
_ENDINGS = re.compile(r"(\.[a-z]{3,4})?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class AnalogySet:
    name: str
    sections: dict[str, list[list[str]]]
    path: Path | None = None


@dataclass(frozen=True)
class PairSet:
    name: str
    pairs: list[tuple[str, str, float]]
    notes: list[str] = field(default_factory=list)
    path: Path | None = None


QuestionSet = AnalogySet | PairSet


def _number(cell: str) -> float | None:
    try:
        # A spreadsheet may write 7,35.
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _cells(line: str, delimiter: str) -> list[str]:
    cells = (
        line.split() if delimiter == " " else [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    )
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _rows(text: str) -> list[Row]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = [(number, line) for number, line in lines if not line.lstrip().startswith("#")]
    data = [line for _, line in lines if not line.startswith(":") and line.strip(",; \t")][:500]
    delimiter = next((mark for mark in "\t;," if 2 * sum(line.count(mark) >= 2 for line in data) > len(data)), " ")
    return [(number, cells) for number, line in lines if (cells := _cells(line, delimiter))]


def read_set(path: Path) -> QuestionSet:
    try:
        rows = _rows(read_small_text(path))
    except csv.Error as error:
        raise W2VError(f"{path} cannot be read as a table: {error}.", _FORMATS) from None
    name = _ENDINGS.sub("", path.name) or path.name
    has_sections = any(_is_section(cells) for _, cells in rows)
    scored = [cells for _, cells in rows if _has_score(cells)]
    if not has_sections and scored and 2 * len(scored) >= len(rows) - 3:
        return _pairs(path, name, rows, scored)
    return _analogies(path, name, rows)


def _has_score(cells: list[str]) -> bool:
    return any(_number(cell) is not None for cell in (cells if len(cells) == 3 else cells[2:]))


def _is_section(cells: list[str]) -> bool:
    return cells[0] == ":" or (len(cells) == 1 and cells[0].startswith(":"))


def _analogies(path: Path, name: str, rows: list[Row]) -> AnalogySet:
    sections: dict[str, list[list[str]]] = {}
    section = "all"
    for number, cells in rows:
        if _is_section(cells):
            section = " ".join(cells).lstrip(": ")
        elif len(cells) == 4:
            sections.setdefault(section, []).append(cells)
        else:
            raise W2VError(f"Line {number} of {path} has {len(cells)} fields, where an analogy has 4.", _FORMATS)
    if not sections:
        raise W2VError(f"{path} has no questions.", _FORMATS)
    return AnalogySet(name, sections, path.resolve())


def _pairs(path: Path, name: str, rows: list[Row], scored: list[list[str]]) -> PairSet:
    """The words are the first two columns of text, and the score is the first column of numbers after them, if any."""
    width = Counter(map(len, scored)).most_common(1)[0][0]
    full = [cells for cells in scored if len(cells) == width]
    numeric = [2 * sum(_number(cells[at]) is not None for cells in full) > len(full) for at in range(width)]
    texts = [at for at in range(width) if not numeric[at] and any(cells[at] for cells in full)]
    first, second = texts[:2] if len(texts) >= 2 and any(numeric[texts[1] * (width > 3) :]) else (0, 1)
    numbers = [at for at in range(width) if numeric[at] and at not in (first, second)]
    scores = [at for at in numbers if at > second] or numbers or [2]
    pairs: list[tuple[str, str, float]] = []
    below_header = False
    for number, cells in rows:
        a, b, rating = ([*cells, *[""] * width][at] for at in (first, second, scores[0]))
        if (score := _number(rating)) is not None:
            pairs += [(a, b, score)] if a and b else []  # such as a row of totals
        elif pairs or (a and b and (_FAILED_SCORE.fullmatch(rating) or (below_header and not rating))):
            raise W2VError(f"Line {number} of {path} has no score in column {scores[0] + 1}.", _FORMATS)
        below_header = len(cells) == width  # other rows above the data are titles
    if not pairs:
        raise W2VError(f"{path} has no questions.", _FORMATS)
    notes = [f"{path.name} has several columns of numbers; the scores are taken from column {scores[0] + 1}."]
    return PairSet(name, pairs, notes if len(scores) > 1 else [], path.resolve())


def with_set(sets: Sequence[QuestionSet], added: QuestionSet) -> list[QuestionSet]:
    """A set replaces an earlier reading of its own file. One from another file keeps its name."""
    others = [other for other in sets if other.path != added.path]
    is_taken = any(other.name == added.name for other in others)
    return [*others, replace(added, name=longer_name(added.path)) if is_taken and added.path else added]


def longer_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def thinned(questions: QuestionSet, most: int) -> QuestionSet:
    """About so many analogies: the same random share of each section, every time."""
    if isinstance(questions, PairSet) or (total := sum(map(len, questions.sections.values()))) <= most:
        return questions
    chance = random.Random(0).random
    kept = {name: [item for item in asked if chance() < most / total] for name, asked in questions.sections.items()}
    return replace(questions, sections=kept)
