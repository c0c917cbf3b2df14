"""Fields that come from beside the text: from files' names, and from a table of metadata."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.fields import Column, Fields, FieldsBuilder
from w2vtui.corpus.metadata_table import joined_fields, without_ending
from w2vtui.corpus.names import folded, tidied
from w2vtui.corpus.patterns import encoding_of
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.added_fields import StoredFields
from w2vtui.settings import Settings

Found = dict[str, dict[str, str]]  # each file's fields, by its path
_SECONDS = 2  # many fields can share a long name out in countless ways


def _name_pattern(template: str) -> tuple["regex.Pattern[str]", list[str]]:
    """`{author}_{title}_{year}` reads `Eliot_Adam_Bede_1859` as the title `Adam_Bede`."""
    pieces = re.split(r"\{([^{}]*)\}", without_ending(tidied(template)))
    literals, names = pieces[::2], [name.strip() for name in pieces[1::2]]
    if not any(names) or set("{}") & set("".join(literals)) or len(set(filter(None, names))) < sum(map(bool, names)):
        raise UsageError(f"--fields-from {template!r} must name each field once.", 'Write "{author}_{title}_{year}".')
    expression = re.escape(literals[0])
    for at, (name, literal) in enumerate(zip(names, literals[1:], strict=True)):
        is_year, is_first = name.casefold() == "year", not at or "/" in literals[at]
        expression += f"([^/{re.escape(''.join(literals))}]+)" if is_year else "([^/]+?)" if is_first else "([^/]+)"
        expression += re.escape(literal)
    return regex.compile(f"(?:^|/){expression}$"), names


def fields_from_names(files: dict[str, str], template: str, notes: list[str]) -> Found:
    pattern, names = _name_pattern(template)
    try:
        matched = {
            path: pattern.search(without_ending(tidied(path).replace("\\", "/")), timeout=_SECONDS) for path in files
        }
    except TimeoutError:
        cause = f"--fields-from {template!r} takes over {_SECONDS} s to try on a name, which is the limit."
        raise UsageError(cause, "Use fewer fields, or --metadata.") from None
    if missed := [files[path] for path, match in matched.items() if not match]:
        if len(missed) == len(files):
            raise W2VError(f"--fields-from {template!r} fits no file's name.", f"The files are {listed(missed, 3)}.")
        notes.append(f"--fields-from does not fit {counted(len(missed), 'file')}: {listed(missed)}.")
    found = {
        path: {name: value for name, value in zip(names, match.groups(), strict=True) if name}
        for path, match in matched.items()
        if match
    }
    years = [value for fields in found.values() for name, value in fields.items() if name.casefold() == "year"]
    if years and not re.search(r"\d", "".join(years)):
        notes.append(f"--fields-from gives years that are not numbers: {listed(list(dict.fromkeys(years)))}.")
    return found


def _overlaid(fields: Fields, added: Fields) -> Fields:
    """A blank keeps the earlier value."""
    columns = dict(fields.columns)
    for name, new in added.columns.items():
        name = next((known for known in columns if folded(known) == folded(name)), name)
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


def with_stored(documents: Documents, stored: StoredFields, is_trained_on: NDArray[np.bool_]) -> Documents:
    """With a model's added fields. A document is known by its key, or by its place if files were renamed."""
    trained_on = np.flatnonzero(is_trained_on)
    keys, rows = documents.keys()[trained_on].tolist(), np.full(len(documents), -1)
    row_of = {key: row for row, key in enumerate(stored.keys)}
    rows[trained_on] = [row_of.get(key, -1) for key in keys]
    if len(keys) == len(stored.keys) and (keys == stored.keys or -1 in rows[trained_on]):
        rows[trained_on] = np.arange(len(keys))
    columns = {
        name: Column(column.values, np.array([*column.codes, 0], np.uint32)[rows])
        for name, column in stored.columns.items()
    }
    return replace(documents, fields=_overlaid(documents.fields, Fields(len(documents), columns)))


def with_metadata(documents: Documents, settings: Settings) -> tuple[Documents, list[str]]:
    """Also returns notes. The table wins over the names, and those over what the files say of themselves."""
    files, fields = {text.path: text.file for text in documents.texts if text.path}, documents.fields
    notes: list[str] = []
    if settings.fields_from:
        found = fields_from_names(files, settings.fields_from, notes)
        fields = _overlaid(fields, _by_text(found, documents.texts).taken(documents.text_of))
    if settings.metadata:
        path = Path(settings.metadata)
        fields = _overlaid(
            fields,
            joined_fields(replace(documents, fields=fields), path, encoding_of(path.name, str(path), settings), notes),
        )
    columns = {name: column.without_lookalikes() for name, column in fields.columns.items()}
    return replace(documents, fields=Fields(fields.length, columns)), notes
