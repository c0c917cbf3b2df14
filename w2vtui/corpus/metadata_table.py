"""Joins a table of metadata to the documents: by the names of their files, or by a field that both have."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import LONGEST_VALUE, Column, Fields
from w2vtui.corpus.names import folded, plain
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import unpacked_name
from w2vtui.tables.cells import blanks_among
from w2vtui.tables.detection import read_table
from w2vtui.tables.input_table import InputTable

_ENDING = re.compile(r"(?i)\.(tei\.xml|[a-z]\w{0,6})$")
_WHOLE_NUMBER = re.compile(r"0*(\d+?)(?:\.0+)?")
_NEXT_PATH = re.compile(r"; (?=/|[A-Za-z]:\\)")  # as Zotero parts attachments
_ROW_NUMBERS = re.compile(r"(?i)|unnamed: \d+|x|\.\.\.1|index|#")  # headings that R, pandas and people give them
_FILES = re.compile(r"(?i).*(file|path|datei|fichier|archivo).*")


def without_ending(name: str) -> str:
    return _ENDING.sub("", unpacked_name(name))


def _as_path(name: str) -> str:
    return folded(name).replace("\\", "/").removeprefix("./")


def _as_id(name: str) -> str:
    """A spreadsheet makes 1 of 001, and pandas makes 1.0."""
    return number[1] if (number := _WHOLE_NUMBER.fullmatch(name)) else name


def _stem(path: str) -> str:
    return _as_id(without_ending(path.rpartition("/")[2]))


def _spellings(path: str) -> Iterator[str]:
    """What a table may call a file, the most exact first."""
    folders = path.split("/")
    for start in range(len(folders)):
        yield from (tail := "/".join(folders[start:]), without_ending(tail))


def _sole(keyed: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The keys that stand for only one name."""
    names: dict[str, str] = {}
    for key, name in keyed:
        names[key] = name if names.get(key, name) == name else ""
    return names


class _Table:
    def __init__(self, table: InputTable) -> None:
        self.name = table.name
        rows = table.all_cells()
        self.headings = [heading.strip() for heading in next(rows, (0, []))[1]]
        filled = [(line, row) for line, row in rows if "".join(row).strip()]
        self.lines = [line for line, _ in filled]
        self.columns = [[row[at].strip() for _, row in filled] for at in range(len(self.headings))]
        for cells in self.columns:
            if blanks := blanks_among(set(cells)) - {""}:
                cells[:] = ["" if cell in blanks else cell for cell in cells]

    def counts_rows(self, at: int) -> bool:
        return bool(_ROW_NUMBERS.fullmatch(self.headings[at])) and "".join(self.columns[at]).isdecimal()

    def named(self, key: int) -> list[int]:
        """The columns that are fields."""
        return [at for at, heading in enumerate(self.headings) if heading and at != key]

    def rows_by(self, at: int, keyed: Iterable[tuple[str, int]]) -> tuple[dict[str, int], W2VError | None]:
        """Each key's row, and what to say if a key has two that differ."""
        rows: dict[str, int] = {}
        clash, others = None, [self.columns[other] for other in self.named(at) if not self.counts_rows(other)]
        for key, row in keyed:
            first = rows.setdefault(key, row)
            if key and first != row and not clash and any(cells[first] != cells[row] for cells in others):
                cause = (
                    f"Line {self.lines[row]:,} of {self.name} is a second, different row for {self.columns[at][row]}."
                )
                clash = W2VError(cause, "Keep one of them.")
        rows.pop("", None)
        return rows, clash

    def fields(self, key: int, rows: NDArray[np.intp]) -> Fields:
        """Of documents that have these rows, or -1."""
        if not self.named(key):
            raise W2VError(f"{self.name} has no fields.", "One column names the files, and each other has a heading.")
        used, places = np.unique(np.append(-1, rows), return_inverse=True)
        columns = {}
        for at in self.named(key):
            cells = [self.columns[at][row] for row in used[1:].tolist()]
            cells = ["", *(cell if len(cell) <= LONGEST_VALUE else "" for cell in cells)]
            if any(cells):
                columns[self.headings[at]] = Column(cells, places[1:].astype(np.uint32)).renamed(cells)
        return Fields(len(rows), columns)


class _Join(NamedTuple):
    """A way to give documents their rows."""

    column: int
    noun: str  # what a row stands for
    names: list[str]  # of those things
    rows: list[int]  # of each, or -1
    of_document: NDArray[np.integer]  # its thing
    fault: W2VError | None  # if this is the way that was meant
    is_plainly_meant: bool

    def matches(self) -> int:
        return len(set(self.rows) - {-1})

    def documents(self) -> int:
        """How many get a row."""
        return int((np.array(self.rows)[self.of_document] >= 0).sum())


def _by_file(table: _Table, at: int, documents: Documents) -> _Join:
    texts = documents.texts
    paths = [_as_path(text.path) for text in texts]
    keyed = ((_as_path(name), row) for row, cell in enumerate(table.columns[at]) for name in _NEXT_PATH.split(cell))
    rows, fault = table.rows_by(at, keyed)
    keys = [next((name for name in _spellings(path) if name in rows), "") for path in paths]
    if not all(keys):  # a row may give the whole path that a file had before its folder was moved
        taken = set(keys)
        by_end = _sole((end, key) for key in rows if key not in taken for end in _spellings(key) if "/" in end)
        keys = [key or by_end.get(_as_path(text.file), "") for key, text in zip(keys, texts, strict=True)]
    # A row may name another folder or another ending, as long as that leaves no doubt.
    taken, by_stem = set(keys), _sole((_stem(key), key) for key in rows)
    by_stem = {stem: key for stem, key in by_stem.items() if key not in taken}
    keys = [key or by_stem.get(_stem(path), "") for key, path in zip(keys, paths, strict=True)]
    answering = defaultdict[str, dict[str, str]](dict)  # a file of each folder, by key
    for key, text, path in zip(keys, texts, paths, strict=True):
        answering[key].setdefault(posixpath.dirname(path), text.file)
    for key, files in answering.items():
        if key and len(files) > 1:
            named = [file for file in files.values() if key in (_as_path(file), without_ending(_as_path(file)))]
            if named:  # it lies at the top, so the row has all the folders that it could
                keys = [own if own != key or text.file in named else "" for own, text in zip(keys, texts, strict=True)]
            elif not fault:
                fault = W2VError(
                    f"In {table.name}, {table.columns[at][rows[key]]} could be any of {listed(list(files.values()))}.",
                    "Give each a row, with its folder before its name.",
                )
    is_plain = bool(_FILES.fullmatch(table.headings[at])) or any(key != without_ending(key) for key in keys)
    names = [text.file if text.path else "" for text in texts]
    return _Join(at, "file", names, [rows.get(key, -1) for key in keys], documents.text_of, fault, is_plain)


def _by_field(table: _Table, at: int, name: str, column: Column) -> _Join:
    rows, fault = table.rows_by(at, ((plain(cell), row) for row, cell in enumerate(table.columns[at])))
    keys = list(map(plain, column.values))
    if not all(key in rows for key in keys[1:]):
        taken, loose = set(keys), _sole((_as_id(key.casefold()), key) for key in rows)
        loose = {spelling: key for spelling, key in loose.items() if not (key in taken and key.isdecimal())}
        keys = [key if key in rows else loose.get(_as_id(key.casefold()), "") for key in keys]
    return _Join(at, name, column.values, [rows.get(key, -1) for key in keys], column.codes, fault, False)


def _joins(table: _Table, documents: Documents) -> Iterator[_Join]:
    fields = {folded(name): name for name in documents.fields.columns}
    stems = {_stem(_as_path(text.path)) for text in documents.texts} - {""}
    stems |= {_as_id(_as_path(text.path).rpartition("/")[2]) for text in documents.texts if text.path}
    if len(documents.texts) == 1 and len(documents) > 1 and fields.keys() & set(map(folded, table.headings)):
        stems.clear()  # one table needs no row for its file
    has_files = any(map(_FILES.fullmatch, table.headings))
    for at, cells in enumerate(table.columns):
        if table.counts_rows(at) and has_files:
            continue
        names = (_as_path(name) for cell in set(cells) for name in _NEXT_PATH.split(cell))
        if stems and any(_stem(name) in stems or name in stems for name in names):
            yield _by_file(table, at, documents)
        if name := fields.get(folded(table.headings[at])):
            yield _by_field(table, at, name, documents.fields.columns[name])


def _best_join(table: _Table, documents: Documents) -> _Join | None:
    are_rows = all(text.has_rows for text in documents.texts)

    def fitness(join: _Join) -> tuple[bool, bool, bool, int]:
        """Numbers in any column may happen to be the names of files. A tie goes to the first column."""
        is_by_row = are_rows and join.noun != "file"
        return join.is_plainly_meant, not table.counts_rows(join.column), is_by_row, join.matches()

    return max((join for join in _joins(table, documents) if join.matches()), key=fitness, default=None)


def fields_by_file(documents: Documents, path: Path, encoding: str, trusts_numbers: bool) -> tuple[Fields, int]:
    """What a table that nobody named would give, and to how many files. Any table may have numbers like their names."""
    for table in map(_Table, read_table(path, encoding=encoding).tables()):
        if (join := _best_join(table, documents)) and not join.fault:
            are_numbers = all(_as_id(cell).isdecimal() for cell in table.columns[join.column] if cell)
            if join.is_plainly_meant or trusts_numbers or not are_numbers:
                return table.fields(join.column, np.array(join.rows, np.intp)), join.documents()
    return Fields(len(documents), {}), 0


def joined_fields(documents: Documents, path: Path, encoding: str, notes: list[str]) -> Fields:
    tables = list(map(_Table, read_table(path, encoding=encoding).tables()))
    found = [(table, join) for table in tables if (join := _best_join(table, documents))]
    if not found:
        files = listed([text.file for text in documents.texts], 2)
        remedy = f"One of its columns must hold names such as {files}"
        if documents.fields.columns:
            remedy += f", or have the heading and values of a field: {listed(list(documents.fields.columns), 12)}"
        raise W2VError(f"No row of {path} names a file or a row of the corpus.", f"{remedy}.")
    table, join = max(found, key=lambda way: (way[1].documents(), way[1].is_plainly_meant, not way[1].fault))
    if len(tables) > 1:
        notes.append(f"The fields are from {Path(table.name).name}.")
    if join.fault:
        raise join.fault
    is_file = join.noun == "file"
    if lacking := list(
        dict.fromkeys(name for name, row in zip(join.names, join.rows, strict=True) if name and row < 0)
    ):
        things = counted(len(lacking), "file") if is_file else f"{counted(len(lacking), 'value')} of {join.noun}"
        notes.append(f"{path.name} has no row for {things}: {listed(lacking)}.")
    cells = table.columns[join.column]
    used = {"", *(cells[row] for row in join.rows if row >= 0)}
    thing = "file" if is_file else "document"
    if unused := [cell for cell in dict.fromkeys(cells) if cell not in used]:
        notes.append(f"{path.name} has {counted(len(unused), 'row')} with no {thing}: {listed(unused)}.")
    return table.fields(join.column, np.array(join.rows, np.intp)[join.of_document])
