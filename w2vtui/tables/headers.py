"""Which row of a table is its header: the one with the headings sought, or else a first row that stands out."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from w2vtui.tables.cells import number

_QUANTITY = re.compile(r"(?i)[-+]?[$€£]?\.?\d[-+\d.,:/ etz]*(%|[ap]m|utc)?")  # a price, a date or a time
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W_]+")
_USUAL = re.compile(
    "(?i)(author|basket|body|category|class|comment|content|customer|date|datetime|description|doc|document|event"
    "|headline|id|index|invoice|item|label|message|movie|name|order|post|product|rating|review|score|sentence"
    "|sentiment|session|sku|song|summary|text|time|timestamp|title|track|tweet|user)(s|id)?"
)


class Header(NamedTuple):
    row: int
    places: list[int]  # of the headings that were sought


def bare(heading: str) -> str:
    """Its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", heading.casefold())


def find_header(rows: Sequence[Sequence[str]], patterns: Sequence[str]) -> Header | None:
    """The first row with a heading for each pattern, which must match its bare form."""
    for row, cells in enumerate(rows):
        found = [[at for at, cell in enumerate(cells) if re.fullmatch(pattern, bare(cell))] for pattern in patterns]
        if all(found):
            return Header(row, [places[0] for places in found])
    return None


def is_quantity(cell: str) -> bool:
    return number(cell) is not None or bool(_QUANTITY.fullmatch(cell.strip()))


def _is_usual(cell: str) -> bool:
    words = _WORDS.findall(cell)
    return bool(words) and all(map(_USUAL.fullmatch, words))


def _is_code(cell: str) -> bool:
    return " " not in cell and any(map(str.isdigit, cell))


def _stands_out(top: str, below: list[str]) -> bool:
    if below and all(map(is_quantity, below)):
        return not _is_code(top) or len(below) > 2
    return len(below) > 2 and not _is_code(top) and all(map(_is_code, below))


def _columns(rows: list[list[str]]) -> list[tuple[str, list[str]]]:
    """Each filled cell of the first row, and those below it."""
    first, *rest = ([cell.strip() for cell in row] for row in rows)
    rest = [row for row in rest if row != first]
    return [(top, [row[at] for row in rest if at < len(row) and row[at]]) for at, top in enumerate(first) if top]


def could_be_header(rows: list[list[str]]) -> bool:
    """Headings are short words that do not come again in their columns."""
    return all(len(top.split()) <= 5 and not is_quantity(top) and top not in below for top, below in _columns(rows))


def is_header(rows: list[list[str]]) -> bool:
    columns = _columns(rows)
    if len(columns) > 1 and [top for top, _ in columns] == [str(at) for at in range(len(columns))]:  # as pandas saves
        return not rows[0][0] or any(below and not any(map(is_quantity, below)) for _, below in columns[:2])
    if not columns or not could_be_header(rows):
        return False
    mostly_usual = 2 * sum(_is_usual(top) for top, _ in columns) >= len(columns)
    return mostly_usual or any(_stands_out(top, below) for top, below in columns)
