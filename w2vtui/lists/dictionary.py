"""A dictionary of two languages, as people save one: MUSE's pairs, or a table with any other columns."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise, permutations, zip_longest
from pathlib import Path
from typing import NamedTuple

from w2vtui.errors import W2VError
from w2vtui.tables.cells import number
from w2vtui.tables.detection import read_table

Find = Callable[[str], int | None]  # a word's row in a model
_NO_ROW = re.compile(r"\s*#\s|sep=")
_HEADING = re.compile(
    r"(?i)(source|src|target|tgt|trg|translations?|english|german|french|spanish)([ _-]?(word|term)s?)?|(word|term)s?"
)
_ALTERNATIVES = re.compile(r"[,;|/]")
_MOST_COLUMNS = 12
_CLEARLY_MORE = 1.25  # pairs that other columns must give, to be read in place of earlier ones


class Dictionary(NamedTuple):
    translations: dict[int, set[int]]  # the rows of the second model for a row of the first
    entries: int  # rows of the file
    unknown: int  # of those, that gave no pair
    is_reversed: bool  # the second model's words come first


def _is_figures(cells: list[str]) -> bool:
    """Row numbers or scores. Other whole numbers may be the IDs of items."""
    values = [value for value in map(number, cells) if value is not None]
    are_in_turn = all(later == earlier + 1 for earlier, later in pairwise(values))
    return 2 * len(values) > len(cells) and (are_in_turn or any(value % 1 for value in values))


def _rows_by_cell(cells: list[str], find: Find) -> list[set[int]]:
    """A cell is one word or, failing that, several alternatives."""

    @cache
    def rows(cell: str) -> set[int]:
        if (row := find(cell) if cell else None) is not None:
            return {row}
        parts = _ALTERNATIVES.split(cell)
        return {row for part in parts for row in rows(part.strip())} if len(parts) > 1 else set()

    return list(map(rows, cells))


def _variety(sources: list[set[int]], targets: list[set[int]]) -> int:
    """How many different words the poorer column pairs. One of parts of speech has few."""
    pairs = [pair for pair in zip(sources, targets, strict=True) if all(pair)]
    return min((len(set().union(*side)) for side in zip(*pairs, strict=True)), default=0)


def _holds_more(cells: list[str], rows: list[set[int]], first: list[str], first_rows: list[set[int]]) -> bool:
    """Whether a later column holds more translations: it has about as many known words a cell as the first."""

    def density(cells: list[str], rows: list[set[int]]) -> float:
        return len(set(map(frozenset, filter(None, rows)))) / max(sum(map(bool, cells)), 1)

    return 2 * density(cells, rows) > density(first, first_rows)


def read_dictionary(path: Path, find_source: Find, find_target: Find) -> Dictionary:
    """Its columns are told apart by which model knows their words."""
    rows = [cells for _, cells in read_table(path, ("1", "2"), _NO_ROW).written_rows() if sum(map(bool, cells)) > 1]
    rows = rows[1:] if rows and any(map(_HEADING.fullmatch, rows[0])) else rows
    columns = [list(cells) for cells in zip_longest(*(row[:_MOST_COLUMNS] for row in rows), fillvalue="")]
    wordy = [cells for cells in columns if not _is_figures(cells)]
    columns = wordy if len(wordy) > 1 else columns
    if len(columns) < 2:
        raise W2VError(f"{path} has no pairs of words.", "Put a word and its translation on each line.")
    sources, targets = ([_rows_by_cell(cells, find) for cells in columns] for find in (find_source, find_target))
    variety = {(a, b): _variety(sources[a], targets[b]) for a, b in permutations(range(len(columns)), 2)}
    source, target = next(way for way, found in variety.items() if found * _CLEARLY_MORE >= max(variety.values()))

    def with_more(at: int, found: list[list[set[int]]]) -> list[set[int]]:
        """The later of the two columns may run on into further ones, as in "dog,Hund,Köter"."""
        later = range(at + 1, len(columns)) if at == max(source, target) else ()
        more = [found[other] for other in later if _holds_more(columns[other], found[other], columns[at], found[at])]
        return [set().union(*cells) for cells in zip(found[at], *more, strict=True)]

    pairs = [pair for pair in zip(with_more(source, sources), with_more(target, targets), strict=True) if all(pair)]
    translations: dict[int, set[int]] = {}
    for words, meanings in pairs:
        for word in words:
            translations.setdefault(word, set()).update(meanings)
    return Dictionary(translations, len(rows), len(rows) - len(pairs), source > target)
