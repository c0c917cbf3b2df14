"""Analogies as BATS gives them: a file lists the pairs of one relation, and any two pairs make a question."""

import re
from itertools import permutations
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.evaluation.kinds.analogies import AnalogySet, is_section
from w2vtui.evaluation.set_table import FORMATS, SetTable, UnclearColumnsError, read_set_table
from w2vtui.tables.cells import number

_MOST_PAIRS = 500  # in a file; they make 250,000 questions
_FORM = "In BATS, a line holds a word and its answers, with / between them: car cars/autos."
_NO_SECTION = re.compile(r"(^|/)(\.|__MACOSX|(readme|licen[cs]e)[^/]*$)", re.IGNORECASE)


def _questions(table: SetTable) -> list[list[str]]:
    for line, cells in table.rows:
        if len(cells) != 2 or not all(cells):
            raise W2VError(f"Line {line} of {table.path} is not a pair of words.", _FORM)
    pairs = dict.fromkeys((a, b) for _, (a, b) in table.rows)
    if not 2 <= len(pairs) <= _MOST_PAIRS:
        raise W2VError(f"A relation needs 2 to {_MOST_PAIRS} pairs, and {table.path} has {len(pairs):,}.", _FORM)
    return [[*first, *second] for first, second in permutations(pairs, 2)]


def read(table: SetTable) -> AnalogySet | None:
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
    return AnalogySet(table.name, {table.name: _questions(table)}, has_alternatives=True)


def read_folder(folder: Path) -> AnalogySet:
    """Each .txt file in it, at any depth, is a section."""
    files = [file for file in sorted(folder.rglob("*.txt")) if not _NO_SECTION.search(str(file.relative_to(folder)))]
    if not files:
        raise W2VError(f"{folder} has no .txt files.", "A folder is read as BATS, with a file for each relation.")
    sections: dict[str, list[list[str]]] = {}
    for table in map(read_set_table, files):
        name = str(table.path.relative_to(folder)) if table.name in sections else table.name
        sections[name] = _questions(table)
    return AnalogySet(folder.resolve().name, sections, has_alternatives=True)
