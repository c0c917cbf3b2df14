"""Notices fields that a corpus could have: in a table near its files that names them, or in the names themselves."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.fields import Fields
from w2vtui.corpus.metadata import fields_from_names, with_metadata
from w2vtui.corpus.metadata_table import fields_by_file, without_ending
from w2vtui.corpus.names import folded
from w2vtui.corpus.patterns import encoding_of
from w2vtui.corpus.source_files import SourceFile, SourceFiles
from w2vtui.display import listed, shell_line
from w2vtui.errors import W2VError
from w2vtui.settings import Settings, flag
from w2vtui.tables.detection import TABLE_SUFFIXES

_MOST_FILES = 20_000  # that are given fields on trial; an even sample of more
_MOST_NAMES = 500  # on which a pattern is tried
_MOST_OPENED = 5  # of the files that a table names
_MOST_ENTRIES = 100_000  # of a folder
_MOST_TABLES, _MOST_BYTES, _SECONDS = 8, 4_000_000, 1  # no further table is begun after that time
_LEAST_NAMED, _LEAST_DATED = 0.5, 0.8  # shares of the files
_ABOUT_FILES = re.compile(r"(?i)meta|catalog|manifest|index")
_YEAR = r"(1[4-9]|20)\d\d"
_DATE = rf"{_YEAR}-[01]\d-[0-3]\d"


class Noticed(NamedTuple):
    """A setting that would give the documents fields."""

    setting: str  # "metadata" or "fields_from"
    value: str
    documents: Documents  # the files on which it was tried, with those fields
    files: int  # in all

    def sentence(self) -> str:
        columns = self.documents.fields.columns
        named = int(np.any([column.codes for column in columns.values()], axis=0).sum())
        files = "the files" if named == len(self.documents) else f"{100 * named // len(self.documents)}% of the files"
        if self.setting == "metadata":
            return f"{Path(self.value).name} has fields for {files}: {listed(list(columns), 6)}."
        return f"The names of {files} seem to hold fields: {listed(list(columns))}."

    def flags(self) -> str:
        value = self.value
        if self.setting == "metadata" and Path(value).is_relative_to(Path.cwd()):
            value = os.path.relpath(value)
        return shell_line([flag(self.setting), value])


def _one_each(texts: list[TextEntry]) -> Documents:
    numbers = np.arange(len(texts) + 1)
    return Documents(texts, numbers[:-1], numbers, numbers[:-1] * 0, numbers[:-1] * 0, Fields(len(texts), {}))


def _sample(texts: list[TextEntry], most: int) -> list[TextEntry]:
    return texts[:: -(-len(texts) // most) or 1]


def _unread(files: Sequence[SourceFile]) -> list[TextEntry]:
    return [TextEntry(file.name, file.path, "", "", "", "", False, "", 0) for file in files]


def unread_files(sources: Sequence[str], settings: Settings) -> Documents:
    """A document for each file, known only by its name."""
    return _one_each(_unread(SourceFiles([Path(source) for source in sources], settings).files))


def _is_named_for(table: Path, sources: list[Path]) -> bool:
    name = table.stem.casefold()
    return bool(_ABOUT_FILES.search(name)) or any(without_ending(path.name).casefold() in name for path in sources)


def _tables_near(sources: list[Path]) -> list[Path]:
    """Inside the sources and beside them, the likeliest first."""
    tables = []
    for folder in islice(dict.fromkeys(place for path in sources for place in (path, path.parent)), _MOST_TABLES):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in islice(entries, _MOST_ENTRIES):
                is_table = entry.name.lower().endswith(TABLE_SUFFIXES) and not entry.name.startswith((".", "~$"))
                if is_table and entry.is_file() and entry.stat().st_size <= _MOST_BYTES:
                    tables.append(Path(entry))
    return sorted(tables, key=lambda table: (not _is_named_for(table, sources), table.parent not in sources, table))


@lru_cache(_MOST_TABLES)  # Setup asks again after each change of a setting
def _described(texts: tuple[TextEntry, ...], table: Path, encoding: str, is_meant: bool, _: int) -> Documents | None:
    """The files with a table's fields, if it names enough of them. The last argument is when the table was changed."""
    others = _one_each([text for text in texts if text.path != str(table)])
    fields, named = fields_by_file(others, table, encoding, trusts_numbers=is_meant)
    return replace(others, fields=fields) if fields.columns and named >= max(2, _LEAST_NAMED * len(others)) else None


def _described_by(table: Path, sample: tuple[TextEntry, ...], is_meant: bool, settings: Settings) -> Documents | None:
    with suppress(W2VError, OSError):  # nobody asked for this table
        encoding = encoding_of(table.name, str(table), settings)
        return _described(sample, table, encoding, is_meant, table.stat().st_mtime_ns)
    return None


def _names_texts(described: Documents, found: SourceFiles) -> bool:
    """A table that names recordings or pictures is itself the text."""
    by_path = {file.path: file for file in found.files}
    has_row = np.any([column.codes for column in described.fields.columns.values()], axis=0)
    named = [text for text, is_named in zip(described.texts, has_row, strict=True) if is_named]
    with suppress(W2VError):  # reading them in earnest reports it
        return any(found.has_reader(by_path[text.path]) for text in _sample(named, _MOST_OPENED))
    return False


def tables_about(found: SourceFiles, sources: list[Path], settings: Settings) -> list[SourceFile]:
    """The tables among a folder's files that name its texts, and so are not text. In a folder of tables, only
    those whose names say so are tried.
    """
    files = found.files
    tables = [file for file in files if file.name.lower().endswith(TABLE_SUFFIXES)]
    if not tables or settings.text_column or settings.group_by:
        return []
    are_few, sample = 2 * len(tables) < len(files), tuple(_sample(_unread(files), _MOST_FILES))
    is_meant = {
        file: _is_named_for(Path(file.path), sources) for file in tables if not file.named and file.size <= _MOST_BYTES
    }
    likeliest = sorted((file for file in is_meant if are_few or is_meant[file]), key=lambda file: not is_meant[file])
    described = {
        file: _described_by(Path(file.path), sample, is_meant[file], settings) for file in likeliest[:_MOST_TABLES]
    }
    return [file for file, documents in described.items() if documents and _names_texts(documents, found)]


def _table(texts: list[TextEntry], sources: list[Path], settings: Settings) -> Noticed | None:
    deadline, sample = time.monotonic() + _SECONDS, tuple(_sample(texts, _MOST_FILES))
    for table in _tables_near(sources)[:_MOST_TABLES]:
        if described := _described_by(table, sample, _is_named_for(table, sources), settings):
            return Noticed("metadata", str(table), described, sum(text.path != str(table) for text in texts))
        if time.monotonic() > deadline:
            break
    return None


def _patterns() -> Iterator[str]:
    """The most telling first. Each has a year or a date, since nothing else in a name says what it is."""
    yield from ("{year}", "{date}")
    for gap in ("_", " - ", " ", "-", "."):
        shapes = "author title year", "author year title", "year group", "group year", "year title", "title year"
        for shape in (*shapes, "year ", " year", " year ", "date ", " date"):
            yield gap.join(f"{{{name}}}" for name in shape.split(" "))
    yield from ("{author} - {title} ({year})", "{title} ({year})", "{year}/{}")


def _is_plausible(name: str, values: list[str], files: int) -> bool:
    distinct = len(set(values))
    if name in ("year", "date"):
        dated = sum(bool(re.fullmatch(_YEAR if name == "year" else _DATE, value)) for value in values)
        return distinct > 1 and dated >= _LEAST_DATED * files
    worded = sum(value[0].isupper() if name == "author" else value[0].isalpha() for value in values)
    is_own = distinct > _LEAST_DATED * len(values)  # a title is a file's own, and a group is shared
    return distinct > 1 and worded >= _LEAST_DATED * len(values) and (name == "author" or is_own == (name == "title"))


def _pattern(texts: list[TextEntry]) -> Noticed | None:
    texts = [text for text in texts if text.kind or not text.file.lower().endswith(TABLE_SUFFIXES)]
    files = {text.path: text.file for text in _sample(texts, _MOST_NAMES)}
    if not any(re.search(_YEAR, name) for name in files.values()):
        return None
    for pattern in _patterns():
        with suppress(W2VError):  # it fits no name
            found = list(fields_from_names(files, pattern, []).values())
            if all(_is_plausible(name, [one[name] for one in found], len(files)) for name in found[0]):
                described, _ = with_metadata(_one_each(_sample(texts, _MOST_FILES)), Settings(fields_from=pattern))
                return Noticed("fields_from", pattern, described, len(texts))
    return None


def notice_fields(documents: Documents, sources: Sequence[str], settings: Settings) -> Noticed | None:
    """A table, or else a pattern, unless the settings give fields. It reads no text, and only a few small tables."""
    by_path = {text.path: text for text in documents.texts if text.path}
    texts = [text._replace(title="", has_rows=False) for text in by_path.values()]
    places = [Path(source) for source in sources if Path(source).is_absolute()]
    if len(texts) < 2 or not places or settings.group_by or settings.metadata or settings.fields_from:
        return None
    if (table := _table(texts, places, settings)) or {"year", "date"} & set(map(folded, documents.fields.columns)):
        return table
    return _pattern(texts)
