"""One column of a table, or one key of JSON records. Each row is a document."""

from collections.abc import Iterator

from w2vtui.corpus.fields import FieldsBuilder
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import Source, Text
from w2vtui.corpus.tables import Rows
from w2vtui.tokenizers import SOFT_BREAK, STOP


def _column(source: Source, fields: FieldsBuilder) -> Iterator[str]:
    """Each cell is put on the line where the file has it, so that passages can give true line numbers."""
    column = source.settings.text_column
    rows = Rows(source.name, source.text(), [column or "text"], source.rules)
    if not column and len(rows.headings) > 1 and not rows.has("text"):
        raise rows.choice_error(f"{source.name} is a table, so one column must be chosen.", "--text-column")
    column = column or ("text" if rows.has("text") else rows.headings[0] if rows.is_json and rows.headings else "1")
    parts, size, line = [], 0, 1
    for start, (cell,) in rows.select({"--text-column": column}):
        if rows.is_json:
            cell = cell.replace("\r\n", "\n").replace("\n", SOFT_BREAK)
        if STOP in cell and source.rules.since(2):
            cell = cell.replace(STOP, " ")
        fields.add({})
        parts += ["\n" * (start - line), cell, STOP]
        line, size = start + cell.count("\n"), size + len(cell) + 2
        if size >= base.CHUNK:
            yield "".join(parts)
            parts, size = [], 0
    yield "".join(parts)


def read(source: Source) -> Iterator[Text]:
    fields = FieldsBuilder()
    yield Text(_column(source, fields), rows=fields.finish)
