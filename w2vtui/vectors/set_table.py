"""A file of questions as rows of cells, before its kind is known."""

import csv
import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import read_small_text

FORMATS = "A line holds an analogy (man king woman queen), or two words and a score (cat dog 7.5)."
_ENDINGS = re.compile(r"(\.[a-z]{3,4})?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
_WORD_LISTS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[\s*"')
_TITLE_ROWS = 10  # that may stand above the headings
Row = tuple[int, list[str]]  # its line, and its cells


class UnclearColumnsError(W2VError):
    """The file could be read in several ways. `choices` holds, for each in words, the columns that ask for it."""

    def __init__(self, cause: str, choices: Mapping[str, Sequence[str]], means: str = "--columns") -> None:
        ways = [f"{','.join(columns)} for {way}" for way, columns in choices.items()]
        super().__init__(cause, f"Choose with {means}: {'; '.join(ways[:12])}.")
        self.choices = choices


def number(cell: str) -> float | None:
    try:
        # A spreadsheet may write 7,35.
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""


@dataclass(frozen=True)
class SetTable:
    path: Path
    name: str
    rows: list[Row]
    delimiter: str
    columns: tuple[str, ...] = ()  # the user's choice, by heading or by number

    def headed(self, *patterns: str) -> tuple[list[int], "SetTable"] | None:
        """The columns whose headings match, and the table from its row of headings on."""
        for at, (_, cells) in enumerate(self.rows[:_TITLE_ROWS]):
            found = [[n for n, text in enumerate(cells) if re.fullmatch(pattern, key(text))] for pattern in patterns]
            if all(found):
                return [places[0] for places in found], replace(self, rows=self.rows[at:])
        return None

    def chosen(self) -> tuple[list[int], "SetTable"]:
        """The user's columns. The table begins with its headings if one of them was named."""
        names = [name for name in self.columns if not name.isdecimal()]
        if not (found := self.headed(*(re.escape(key(name)) for name in names))):
            headings = max((cells for _, cells in self.rows[:_TITLE_ROWS]), key=len)
            raise W2VError(f"{self.path} lacks one of: {listed(names)}.", f"Its columns are: {listed(headings, 20)}.")
        named, width = iter(found[0]), max(len(cells) for _, cells in self.rows)
        places = [int(name) - 1 if name.isdecimal() else next(named) for name in self.columns]
        if len(set(places)) < len(places) or not all(0 <= place < width for place in places):
            raise W2VError(f"{self.path} has columns 1 to {width}.", "Choose each of them at most once.")
        return places, found[1]

    def records(self, *patterns: str) -> list[Row] | None:
        """The cells under these headings, or in as many columns of the user's choice."""
        if not self.columns:
            found = self.headed(*patterns)
            return list(found[1].below_headings(found[0])) if found else None
        if len(self.columns) != len(patterns):
            return None
        places, table = self.chosen()
        first = [key(cell(table.rows[0][1], at)) for at in places]
        is_headed = not "".join(self.columns).isdecimal() or any(map(re.fullmatch, patterns, first))
        return list(table.below_headings(places, int(is_headed)))

    def below_headings(self, places: Sequence[int], skip: int = 1) -> Iterator[Row]:
        for line, cells in self.rows[skip:]:
            if not (skip and cells == self.rows[0][1]) and any(found := [cell(cells, at) for at in places]):
                yield line, found


def _cells(line: str, delimiter: str) -> list[str]:
    cells = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter))
    if delimiter == "\t" and len(cells) <= line.count("\t"):  # a quotation mark that opens a sentence
        cells = line.split("\t")
    return _trimmed(cells)


def _rows(lines: list[tuple[int, str]], delimiter: str) -> list[Row]:
    """In well-formed CSV a quoted cell may span lines. Elsewhere a quotation mark spoils no line but its own."""
    if delimiter in ",;":
        with suppress(csv.Error):
            reader = csv.reader((f"{line}\n" for _, line in lines), delimiter=delimiter, strict=True)
            return [(lines[reader.line_num - 1][0], _trimmed(cells)) for cells in reader]
    return [(at, _cells(line, delimiter)) for at, line in lines]


def _trimmed(cells: list[str]) -> list[str]:
    cells = [text.strip().replace("\n", " ") for text in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _delimiter(lines: list[str]) -> str:
    def is_usual(matches: Iterator[bool]) -> bool:
        return 2 * sum(matches) > len(lines)

    is_spaced = is_usual(len(line.split()) >= 3 for line in lines)
    for least in (2,) if is_spaced else (2, 1):
        for mark in "\t;,":
            if is_usual(line.count(mark) >= least for line in lines):
                return mark
    return " "


def _refuse_json(path: Path, text: str) -> None:
    if _WORD_LISTS.match(text):
        raise W2VError(f"{path} holds lists of words in JSON, not questions.", "`w2vtui weat` tests lists of words.")
    if _JSON.match(text):
        raise W2VError(f"{path} is JSON, not a table of questions.", "Save it as CSV, with headings.")


def read_table(path: Path, columns: Sequence[str] = ()) -> SetTable:
    _refuse_json(path, text := read_small_text(path))
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines = [(at, line) for at, line in lines if not line.lstrip().startswith("#")]
    delimiter = _delimiter([line for _, line in lines if not line.startswith(":") and line.strip(",; \t")][:500])
    try:
        rows = [(at, cells) for at, cells in _rows(lines, delimiter) if cells]
    except csv.Error as error:
        raise W2VError(f"{path} cannot be read as a table: {error}.", FORMATS) from None
    if not rows:
        raise W2VError(f"{path} has no questions.", FORMATS)
    return SetTable(path, _ENDINGS.sub("", path.name) or path.name, rows, delimiter, tuple(columns))
