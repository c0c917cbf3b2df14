"""The text's columns of a table, or keys of JSON records. Each row is a document, and the rest of it is its fields."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from w2vtui.corpus.fields import Column, Fields, FieldsBuilder
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError
from w2vtui.errors import NoTextColumnError, W2VError
from w2vtui.files.streams import has_suffix
from w2vtui.tables.cells import blanks_among, is_blank, list_as_items, without_escapes, without_markup
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.detection import WORKBOOK_SUFFIXES, table_in
from w2vtui.tables.input_table import InputTable, possible_columns
from w2vtui.tables.records import Records
from w2vtui.tokenizers import SOFT_BREAK, STOP

_USUAL = ("text", "full_text")  # the second is Twitter's


def open_table(source: UnpackedFile, expected: Sequence[str]) -> InputTable:
    table = table_in(source.text(), expected)
    is_misnamed = isinstance(table, Delimited) and table.headings and has_suffix(source.name, ".json")
    if is_misnamed and not source.settings.read_as:
        raise W2VError(
            f"{source.name} is not JSON: it begins {source.start.lstrip()[:20]!r}.",
            "Delete what precedes it, or add --read-as text.",
        )
    return table


def is_other_json(source: UnpackedFile, table: InputTable, column: str) -> bool:
    """Such as settings or a manifest, which lie in many folders."""
    is_meant = source.named or has_suffix(source.name, ".jsonl", ".ndjson", ".csv", ".tsv")
    return not is_meant and isinstance(table, Records) and not table.holds(column)


def _text_columns(source: UnpackedFile, table: InputTable) -> list[str]:
    if source.settings.text_column:
        return table.columns_in(source.settings.text_column)
    if usual := list(filter(table.has, _USUAL)):
        return usual[:1]
    if len(table.headings) > 1:
        error = table.choice_error(f"{source.name} is a table, so one column must be chosen.", "--text-column")
        remedy = error.remedy
        if source.settings.tokenizer == "whitespace" and isinstance(table, Delimited):
            remedy += " If each line is a basket, add --read-as text."
        if source.named:
            raise NoTextColumnError(error.cause, remedy, tuple(table.choices()))
        remedy += " If it describes the other files, name it with --metadata."
        raise UnreadableError("a table, so one column must be chosen", remedy)
    return ["1"] if table.is_position("1") and table.separator else table.headings[:1] or ["1"]


def _parts(source: UnpackedFile, table: InputTable, columns: list[str], fields: FieldsBuilder) -> Iterator[str]:
    """Each cell is put on the line where the file has it, so that passages can give true line numbers."""
    has_items, has_lines = source.settings.tokenizer == "whitespace", isinstance(table, Delimited)
    tidy = list_as_items if has_items else without_markup
    parts = []
    size = 0
    line = 1
    tidied = placeholders = 0
    flags = ["--text-column", *(f"--text-column (its value {at})" for at in range(2, len(columns) + 1))]
    for start, cells, others in table.select(dict(zip(flags, columns, strict=True))):
        for at, cell in enumerate(cells):
            if is_blank(cell):
                cells[at] = "\n" * cell.count("\n")
                placeholders += bool(cell.strip())
        cell = cells[0]
        for later in cells[1:]:
            cell += 2 * SOFT_BREAK + later.replace("\n", SOFT_BREAK)
        if not has_lines:
            cell = cell.replace("\r\n", "\n").replace("\n", SOFT_BREAK)
        if (plain := tidy(cell)) != cell:
            cell, tidied = plain, tidied + 1
        cell = (cell if has_items else without_escapes(cell)).replace(STOP, " ")
        fields.add(others)
        parts += ["\n" * (start - line), cell, STOP]
        line, size = start + cell.count("\n"), size + len(cell) + 2
        if size >= base.CHUNK:
            yield "".join(parts)
            parts, size = [], 0
    yield "".join(parts)
    source.report.notes += table.notes
    source.report.left_out["cell (only a placeholder such as NA)"] += placeholders
    if tidied and not has_items:
        source.report.left_out["cell (only its HTML markup)"] += tidied


def _without_blanks(fields: Fields) -> Fields:
    columns = {}
    for name, column in fields.columns.items():
        blanks = blanks_among(column.values)
        is_kept = np.array([value not in blanks for value in column.values])
        if is_kept.any():
            codes = (np.cumsum(is_kept) * is_kept).astype(np.uint32)
            columns[name] = Column(["", *compress(column.values, is_kept)], codes[column.codes])
    return Fields(fields.length, columns)


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    asked = source.settings.text_column or "text"
    expected = possible_columns(source.settings.text_column) or _USUAL
    table = open_table(source, expected)
    if all(is_other_json(source, table, column) for column in expected):
        raise UnreadableError(f"JSON with no key {asked!r}", "Name the key of its text with --text-column.")
    has_text = any(table.has(column) or table.is_position(column) for column in expected)
    if not (source.named or has_text) and has_suffix(source.name, *WORKBOOK_SUFFIXES):
        raise UnreadableError(f"a spreadsheet with no column {asked!r}", "Name its text with --text-column.")
    fields = FieldsBuilder()
    parts = _parts(source, table, _text_columns(source, table), fields)
    yield ExtractedText(parts, unit=table.unit, rows=lambda: _without_blanks(fields.finish()))
