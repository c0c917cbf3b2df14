"""Fields that come from beside the text: from files' names, and from a table that names the files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import regex

from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.fields import Column, Fields, FieldsBuilder
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import unpacked_name
from w2vtui.settings import Settings
from w2vtui.tables.detection import read_table

Found = dict[str, dict[str, str]]  # each file's fields, by its path
_SECONDS = 2  # many fields can share a long name out in countless ways
_ENDING = re.compile(r"(?i)\.(tei\.xml|[a-z]\w{0,6})$")


def _without_ending(name: str) -> str:
    return _ENDING.sub("", unpacked_name(name))


def _name_pattern(template: str) -> tuple["regex.Pattern[str]", list[str]]:
    """`{author}_{title}_{year}` reads `Eliot_Adam_Bede_1859` as the title `Adam_Bede`."""
    pieces = re.split(r"\{([^{}]*)\}", _without_ending(template))
    literals, names = pieces[::2], [name.strip() for name in pieces[1::2]]
    if not any(names) or set("{}") & set("".join(literals)) or len(set(filter(None, names))) < sum(map(bool, names)):
        raise UsageError(f"--fields-from {template!r} must name each field once.", 'Write "{author}_{title}_{year}".')
    expression = re.escape(literals[0])
    for at, (name, literal) in enumerate(zip(names, literals[1:], strict=True)):
        is_year, is_first = name.casefold() == "year", not at or "/" in literals[at]
        expression += f"([^/{re.escape(''.join(literals))}]+)" if is_year else "([^/]+?)" if is_first else "([^/]+)"
        expression += re.escape(literal)
    return regex.compile(f"(?:^|/){expression}$"), names


def _from_names(files: dict[str, str], template: str, notes: list[str]) -> Found:
    pattern, names = _name_pattern(template)
    try:
        matched = {path: pattern.search(_without_ending(path.replace("\\", "/")), timeout=_SECONDS) for path in files}
    except TimeoutError:
        cause = f"--fields-from {template!r} takes over {_SECONDS} s to try on a name, which is the limit."
        raise UsageError(cause, "Use fewer fields, or --metadata.") from None
    if missed := [files[path] for path, match in matched.items() if not match]:
        if len(missed) == len(files):
            raise W2VError(f"--fields-from {template!r} fits no file's name.", f"The files are {listed(missed, 3)}.")
        notes.append(f"--fields-from does not fit {counted(len(missed), 'file')}: {listed(missed)}.")
    return {
        path: {name: value for name, value in zip(names, match.groups(), strict=True) if name}
        for path, match in matched.items()
        if match
    }


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/").strip().removeprefix("./")


def _stem(name: str) -> str:
    return _without_ending(name.rpartition("/")[2])


def _spellings(path: str) -> Iterator[str]:
    """What a table may call a file, the most exact first."""
    folders = _folded(path).split("/")
    for start in range(len(folders)):
        yield from (tail := "/".join(folders[start:]), _without_ending(tail))


def _table(path: Path, files: Iterable[str]) -> dict[str, tuple[str, dict[str, str]]]:
    """By the folded name in each row: that name as it is written, and the row's fields."""
    rows = read_table(path).all_cells()
    headings = [heading.strip() for heading in next(rows, (0, []))[1]]
    cells = [(line, row) for line, row in rows if any(cell.strip() for cell in row)]
    # The names are first, unless something else was put before them, as pandas puts the rows' numbers.
    stems = {_stem(_folded(file)) for file in files}
    matches = [
        sum(_stem(name := _folded(row[at])) in stems or name in stems for _, row in cells)
        for at in range(len(headings))
    ]
    first = max(range(len(headings)), key=matches.__getitem__, default=0)
    named = [at for at, heading in enumerate(headings) if heading and at != first]
    if not named:
        raise W2VError(f"{path} has no fields.", "Its first column names the files, and each other has a heading.")
    table: dict[str, tuple[str, dict[str, str]]] = {}
    for line, row in cells:
        name, fields = row[first].strip(), {headings[at]: row[at].strip() for at in named}
        if name and table.setdefault(_folded(name), (name, fields))[1] != fields:
            raise W2VError(f"Line {line:,} of {path} is a second, different row for {name}.", "Keep one of them.")
    return table


def _from_table(files: dict[str, str], path: Path, notes: list[str]) -> Found:
    table = _table(path, files)
    # A row may name another folder or another ending, as long as that leaves no doubt.
    stems = Counter(_stem(key) for key in table)
    by_stem = {stem: key for key in table if stems[stem := _stem(key)] == 1}
    keys = {file: next((name for name in _spellings(file) if name in table), None) for file in files}
    taken = set(keys.values())
    for file in (file for file, key in keys.items() if key is None):
        key = by_stem.get(_stem(_folded(file)))
        keys[file] = None if key in taken else key
    if not any(keys.values()):
        examples = listed(list(files.values()), 2)
        raise W2VError(
            f"No row of {path} names a file of the corpus.", f"Its first column must hold names such as {examples}."
        )
    if without_row := [files[file] for file, key in keys.items() if key is None]:
        notes.append(f"{path.name} has no row for {counted(len(without_row), 'file')}: {listed(without_row)}.")
    uses = Counter(filter(None, keys.values()))
    if without_file := [name for key, (name, _) in table.items() if key not in uses]:
        notes.append(f"{path.name} has {counted(len(without_file), 'row')} with no file: {listed(without_file)}.")
    if shared := [table[key][0] for key, count in uses.items() if count > 1]:
        notes.append(
            f"In {path.name}, more than one file answers to {listed(shared)}. Add folders or endings to part them."
        )
    return {file: table[key][1] for file, key in keys.items() if key}


def _overlaid(fields: Fields, added: Fields) -> Fields:
    """A blank keeps the earlier value."""
    columns = dict(fields.columns)
    for name, new in added.columns.items():
        name = next((known for known in columns if known.casefold() == name.casefold()), name)
        if old := columns.get(name):
            values = list(dict.fromkeys(old.values + new.values))
            number = {value: at for at, value in enumerate(values)}
            renumbered = np.array([number[value] for value in new.values], np.uint32)
            new = Column(values, np.where(new.codes > 0, renumbered[new.codes], old.codes))
        columns[name] = new
    return Fields(fields.length, columns)


def _by_text(found: Found, texts: Sequence[TextEntry]) -> Fields:
    builder = FieldsBuilder()
    for text in texts:
        builder.add(found.get(text.path, {}))
    return builder.finish()


def with_metadata(documents: Documents, settings: Settings) -> tuple[Documents, list[str]]:
    """Also returns notes. The table wins over the names, and those over what the files say of themselves."""
    files, fields = {text.path: text.file for text in documents.texts if text.path}, documents.fields
    notes: list[str] = []
    layers = [_from_names(files, settings.fields_from, notes)] if settings.fields_from else []
    layers += [_from_table(files, Path(settings.metadata), notes)] if settings.metadata else []
    for found in layers:
        fields = _overlaid(fields, _by_text(found, documents.texts).taken(documents.text_of))
    return replace(documents, fields=fields), notes
