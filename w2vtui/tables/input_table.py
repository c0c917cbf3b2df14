"""What all kinds of table in users' files share."""

import io
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import IO

from w2vtui import limits
from w2vtui.decoding import TextFile
from w2vtui.display import listed
from w2vtui.errors import W2VError

Columns = dict[str, str]  # a heading, or a number from 1, by the flag that chose it
Row = tuple[int, list[str], dict[str, str]]  # its place, its chosen cells, and the others by name
Cells = tuple[int, list[str]]  # a row's place, and all its cells
MOST_FIELDS = 100  # more are a matrix, or keys that are data
HEAD_LINES = 200


def heading_key(heading: str) -> str:
    return " ".join(heading.split()).casefold()


def possible_columns(setting: str) -> list[str]:
    """Commas part the columns of a setting, but a heading may have them too. So any run of its parts may be one."""
    parts = setting.split(",")
    runs = (",".join(parts[start:end]) for start, end in combinations(range(len(parts) + 1), 2))
    return [run.strip() for run in runs if run.strip()]


class InputTable(ABC):
    """A table in a user's file. It is read once, by `select`, `all_cells` or `written_rows`."""

    separator = ""  # of a table in plain text

    def __init__(self, name: str, headings: list[str], unit: str) -> None:
        self.name, self.headings = name, headings
        self.unit = unit  # what a row's place counts
        self.notes: list[str] = []  # complete after the last row

    @abstractmethod
    def select(self, columns: Columns) -> Iterator[Row]: ...

    def all_cells(self) -> Iterator[Cells]:
        """The header, if there is one, and the rows below it, all equally wide."""
        yield 1, self.headings
        for place, cells, _ in self.select({str(at): str(at) for at in range(1, len(self.headings) + 1)}):
            yield place, cells

    def tables(self) -> Sequence["InputTable"]:
        """All that its file holds, the likeliest first."""
        return [self]

    def _uneven_rows(self) -> Iterator[Cells]:
        return self.all_cells()

    def written_rows(self) -> list[Cells]:
        """Each row that holds anything, even a title. It ends with its last filled cell."""
        rows = []
        for place, cells in self._uneven_rows():
            cells = [cell.strip().replace("\n", " ") for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append((place, cells))
        return rows

    def has(self, column: str) -> bool:
        return heading_key(column) in map(heading_key, self.headings)

    def columns_in(self, setting: str) -> list[str]:
        """Those that a setting names: at each point, the longest run of its parts that is a heading."""
        parts, columns = setting.split(","), []
        while parts:
            end = next((end for end in range(len(parts), 1, -1) if self.has(",".join(parts[:end]))), 1)
            columns.append(",".join(parts[:end]).strip())
            parts = parts[end:]
        return list(dict.fromkeys(filter(None, columns))) or [setting]

    def is_position(self, column: str) -> bool:
        """A larger number, such as a year, can only be a heading."""
        return column.isdecimal() and 0 < int(column) <= len(self.headings)

    def place(self, column: str, flag: str) -> int:
        return int(column) - 1 if self.is_position(column) else self._place_of_heading(column, flag)

    def _place_of_heading(self, column: str, flag: str) -> int:
        places = [at for at, heading in enumerate(self.headings) if heading_key(heading) == heading_key(column)]
        if len(places) > 1:
            raise W2VError(f"{self.name} has {len(places)} columns called {column!r}.", "Rename all but one.")
        if not places:
            raise self.choice_error(f"{self.name} has no column {column!r}.", flag)
        return places[0]

    def name_of(self, column: str) -> str:
        """What a chosen column is called, once reading has begun."""
        return (self.is_position(column) and self.headings[int(column) - 1]) or column

    def choices(self) -> list[str]:
        """What a column can be asked for by."""
        return [name for name in self.headings if name]

    def choice_error(self, cause: str, flag: str) -> W2VError:
        return W2VError(cause, f"Choose with {flag} from: {listed([name[:60] for name in self.choices()], 12)}.")

    def _note_many_fields(self) -> None:
        if (note := f"Only the first {MOST_FIELDS} other columns of {self.name} are fields.") not in self.notes:
            self.notes.append(note)


class LineBuffer:
    """The text of a table, by lines or in blocks. What was taken can be put back."""

    def __init__(self, name: str, text: TextFile | IO[str], comment: re.Pattern[str] | None = None) -> None:
        self._name = name
        self._text = text
        self._comment = comment
        self.waiting: deque[str] = deque()
        self.head = list(islice(self, HEAD_LINES))
        self.put_back(self.head)

    def __iter__(self) -> Iterator[str]:
        while line := self.waiting.popleft() if self.waiting else self._rest_of_line():
            yield "\n" if self._comment and self._comment.match(line) else line

    def _rest_of_line(self) -> str:
        line = self._text.readline(limits.RECORD_CHARACTERS + 1)
        if len(line) > limits.RECORD_CHARACTERS:
            limit = f"{limits.RECORD_CHARACTERS:,}"
            raise W2VError(f"{self._name} has a line of over {limit} characters, the limit for a table.")
        return line

    def put_back(self, lines: Sequence[str]) -> None:
        self.waiting.extendleft(reversed(lines))

    def put_back_text(self, text: str) -> None:
        self.put_back(io.StringIO(text).readlines())

    def read(self, size: int) -> str:
        """Whole lines: those that wait, or else about so many characters."""
        if self.waiting:
            return "".join(self.waiting.popleft() for _ in range(len(self.waiting)))
        return self._text.read(size) + self._rest_of_line()
