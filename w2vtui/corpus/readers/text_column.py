"""One column of a table, or one key of JSON records. Each row is a document, and the rest of it is its fields."""

from collections.abc import Iterator, Sequence

from w2vtui.corpus.fields import FieldsBuilder
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError
from w2vtui.errors import W2VError
from w2vtui.files.streams import has_suffix
from w2vtui.tables.cells import list_as_items, without_markup
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.detection import table_in
from w2vtui.tables.input_table import InputTable
from w2vtui.tables.records import Records
from w2vtui.tokenizers import SOFT_BREAK, STOP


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


def _text_column(source: UnpackedFile, table: InputTable) -> str:
    if source.settings.text_column or table.has("text"):
        return source.settings.text_column or "text"
    if len(table.headings) > 1:
        error = table.choice_error(f"{source.name} is a table, so one column must be chosen.", "--text-column")
        if source.settings.tokenizer == "whitespace" and isinstance(table, Delimited):
            baskets = "If each line is a basket, put spaces between its items and add --read-as text."
            raise W2VError(error.cause, f"{error.remedy} {baskets}")
        raise error
    return table.headings[0] if table.headings and not isinstance(table, Delimited) else "1"


def _parts(source: UnpackedFile, table: InputTable, column: str, fields: FieldsBuilder) -> Iterator[str]:
    """Each cell is put on the line where the file has it, so that passages can give true line numbers."""
    has_items, has_lines = source.settings.tokenizer == "whitespace", isinstance(table, Delimited)
    tidy = list_as_items if has_items else without_markup
    parts = []
    size = 0
    line = 1
    tidied = 0
    for start, (cell,), others in table.select({"--text-column": column}):
        if not has_lines:
            cell = cell.replace("\r\n", "\n").replace("\n", SOFT_BREAK)
        if (plain := tidy(cell)) != cell:
            cell, tidied = plain, tidied + 1
        cell = cell.replace(STOP, " ")
        fields.add(others)
        parts += ["\n" * (start - line), cell, STOP]
        line, size = start + cell.count("\n"), size + len(cell) + 2
        if size >= base.CHUNK:
            yield "".join(parts)
            parts, size = [], 0
    yield "".join(parts)
    source.report.notes += table.notes
    if tidied and not has_items:
        source.report.left_out["cell (only its HTML markup)"] += tidied


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    asked = source.settings.text_column or "text"
    table, fields = open_table(source, [asked]), FieldsBuilder()
    if is_other_json(source, table, asked):
        raise UnreadableError(f"JSON with no key {asked!r}", "Name the key of its text with --text-column.")
    yield ExtractedText(_parts(source, table, _text_column(source, table), fields), unit=table.unit, rows=fields.finish)
