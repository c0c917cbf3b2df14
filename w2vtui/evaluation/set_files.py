"""A file of questions as rows of cells, whatever kind of set it holds."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import small_file, unpacked_name
from w2vtui.tables.detection import table_in
from w2vtui.tables.input_table import Cells
from w2vtui.tables.sniffing import bare, find_header

FORMATS = "A line holds an analogy (man king woman queen), or two words and a score (cat dog 7.5)."
_ENDING = re.compile(r"\.[a-z]{3,4}$", re.IGNORECASE)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*[\[{"])')
_WORD_LISTS = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\[\s*"')
_TITLE_ROWS = 10  # that may stand above the headings
_COMMENT = re.compile(r"\s*#")
# A second column, and the headings above cells that may hold other separators.
_EXPECTED = ("2", "word1", "word2", "sentence1", "sentence2", "score", "category", "words", "outliers")


class UnclearColumnsError(W2VError):
    """The file could be read in several ways. `choices` holds, for each in words, the columns that ask for it."""

    def __init__(self, cause: str, choices: Mapping[str, Sequence[str]]) -> None:
        ways = [f"{','.join(columns)} for {way}" for way, columns in choices.items()]
        super().__init__(cause, f"Choose with --columns (in Python, columns): {'; '.join(ways[:12])}.")
        self.choices = choices


def cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""


@dataclass(frozen=True)
class SetTable:
    """A file of questions as rows of cells, before its kind is known."""

    path: Path
    name: str
    rows: list[Cells]
    separator: str
    columns: tuple[str, ...] = ()  # the user's choice, by heading or by number

    def headed(self, *patterns: str) -> tuple[list[int], "SetTable"] | None:
        """The columns whose headings match, and the table from its row of headings on."""
        header = find_header([cells for _, cells in self.rows[:_TITLE_ROWS]], patterns)
        return (header.places, replace(self, rows=self.rows[header.row :])) if header else None

    def chosen(self) -> tuple[list[int], "SetTable"]:
        """The user's columns. The table begins with its headings if one of them was named."""
        names = [name for name in self.columns if not name.isdecimal()]
        if not (found := self.headed(*(re.escape(bare(name)) for name in names))):
            headings = max((cells for _, cells in self.rows[:_TITLE_ROWS]), key=len)
            raise W2VError(f"{self.path} lacks one of: {listed(names)}.", f"Its columns are: {listed(headings, 20)}.")
        named = iter(found[0])
        width = max(len(cells) for _, cells in self.rows)
        places = [int(name) - 1 if name.isdecimal() else next(named) for name in self.columns]
        if len(set(places)) < len(places) or not all(0 <= place < width for place in places):
            raise W2VError(f"{self.path} has columns 1 to {width}.", "Choose each of them at most once.")
        return places, found[1]

    def records(self, *patterns: str) -> list[Cells] | None:
        """The cells under these headings, or in as many columns of the user's choice."""
        if not self.columns:
            found = self.headed(*patterns)
            return list(found[1].below_headings(found[0])) if found else None
        if len(self.columns) != len(patterns):
            return None
        places, table = self.chosen()
        first = [bare(cell(table.rows[0][1], at)) for at in places]
        is_headed = not "".join(self.columns).isdecimal() or any(map(re.fullmatch, patterns, first))
        return list(table.below_headings(places, int(is_headed)))

    def below_headings(self, places: Sequence[int], skip: int = 1) -> Iterator[Cells]:
        for line, cells in self.rows[skip:]:
            if not (skip and cells == self.rows[0][1]) and any(found := [cell(cells, at) for at in places]):
                yield line, found


def _refuse_json(path: Path, text: str) -> None:
    if _WORD_LISTS.match(text):
        raise W2VError(f"{path} holds lists of words in JSON, not questions.", "`w2vtui weat` tests lists of words.")
    if _JSON.match(text):
        raise W2VError(f"{path} is JSON, not a table of questions.", "Save it as CSV, with headings.")


def read_set_table(path: Path, columns: Sequence[str] = ()) -> SetTable:
    file = small_file(path)
    _refuse_json(path, file.start())
    table = table_in(file, [*_EXPECTED, *columns], _COMMENT)
    if not (rows := table.written_rows()):
        raise W2VError(f"{path} has no questions.", FORMATS)
    return SetTable(path, _ENDING.sub("", unpacked_name(path.name)) or path.name, rows, table.separator, tuple(columns))
