"""A document's text: all of it, or one column of a table."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass

from w2vtui.corpus.documents import Document, SourceFiles
from w2vtui.corpus.events import Events
from w2vtui.corpus.rules import Rules
from w2vtui.corpus.tables import Rows, is_table
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import Settings
from w2vtui.tokenizers import SOFT_BREAK, STOP

CHUNK = 2**18  # characters. It is format: the digest of reading version 1 depends on where chunks are cut.
WHOLE_FILE = "*"


@dataclass(frozen=True)
class Text:
    name: str
    parts: Iterator[str]  # raises UnicodeError if the encoding is wrong


def _plain(document: Document) -> Iterator[str]:
    for text in iter(lambda: document.text.read(CHUNK), ""):
        if "\0" in text:
            raise UnicodeError("zero bytes")
        yield text


def _column(document: Document, column: str, rules: Rules) -> Iterator[str]:
    """Each cell is put on the line where the file has it, so that passages can give true line numbers."""
    rows = Rows(document.name, document.text, [column or "text"], rules)
    if not column and len(rows.headings) > 1 and not rows.has("text"):
        raise rows.choice_error(f"{document.name} is a table, so one column must be chosen.", "--text-column")
    column = column or ("text" if rows.has("text") else rows.headings[0] if rows.is_json and rows.headings else "1")
    parts, size, line = [], 0, 1
    for start, (cell,) in rows.select({"--text-column": column}):
        if rows.is_json:
            cell = cell.replace("\r\n", "\n").replace("\n", SOFT_BREAK)
        parts += ["\n" * (start - line), cell, STOP]
        line, size = start + cell.count("\n"), size + len(cell) + 2
        if size >= CHUNK:
            yield "".join(parts)
            parts, size = [], 0
    yield "".join(parts)


def _parts(document: Document, settings: Settings, rules: Rules) -> Iterator[str]:
    column = settings.text_column
    tabular = column != WHOLE_FILE and (is_table(document.name) or (column and document.named))
    with explaining_read_errors(document.name):
        yield from _column(document, column, rules) if tabular else _plain(document)


def texts(files: SourceFiles, settings: Settings) -> Generator[Text, None, None]:
    with closing(files.documents()) as documents:
        if not settings.group_by:
            yield from (Text(document.name, _parts(document, settings, files.rules)) for document in documents)
            return
        events = Events(settings, files.rules)
        for document in documents:
            if document.named or is_table(document.name):
                yield Text(document.name, events.gather(document))
            else:
                files.skipped[document.name] = "not a table"
        yield Text(f"events by {settings.group_by}", events.baskets(CHUNK))
