"""Which reader a file gets. Its kind follows from its name and its first bytes, by one table."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from w2vtui.corpus.patterns import value_for
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError
from w2vtui.decoding import HEAD_BYTES
from w2vtui.errors import W2VError
from w2vtui.files.streams import has_suffix, unpacked_name
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.detection import PARQUET_START, TABLE_SUFFIXES, TWITTER_START, is_workbook, text_table
from w2vtui.tables.input_table import possible_columns

WHOLE_FILE = "*"
_JSON_START = r'(\[\s*)?\{\s*"[^"\n]*"\s*:'
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class FileKind:
    module: str  # in this package, imported when a file needs it
    suffixes: tuple[str, ...] = ()
    # A regular expression for how it begins, after any white space: of bytes for a binary format, else of text.
    start: str | bytes = ""
    # A library parses it, which could take any time or memory. Parquet goes to a child by blocks, since its rows may
    # be events.
    in_child: bool = False
    may_be_gutenberg: bool = False


_PROLOG = r"(?is)(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+"  # what may come before a root element
_HTML_START = _PROLOG + r"<(!doctype\s+html|html|head|body)[\s>]"
_WIKI_START = _PROLOG + r'<((!doctype\s+)?mediawiki[\s>]|doc\s+id="[^>]*\stitle=")'
_OFFICE_START = rb"(?s)PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|customXml/|word/|xl/|ppt/)"
_TEI_START = _PROLOG + r"<(!doctype\s+)?(\w+:)?(TEI|TEI\.2|teiCorpus)[\s>]"
_XML_START = r"<\?xml\s|<!DOCTYPE\s|<(rss|pmc-articleset|PubmedArticleSet|FictionBook)[\s>]"
_MIMETYPE = rb"(?s)PK\x03\x04.{26}mimetype.{0,90}"
# The first whose `start` fits wins; failing that, the first with the file's suffix.
KINDS = {
    "pdf": FileKind("pdf", (), rb"%PDF-", in_child=True, may_be_gutenberg=True),
    "docx": FileKind("docx", (), _OFFICE_START, in_child=True, may_be_gutenberg=True),
    "odt": FileKind("odt", (".odt",), _MIMETYPE + rb"opendocument\.text", in_child=True, may_be_gutenberg=True),
    "epub": FileKind("epub", (".epub",), _MIMETYPE + rb"epub\+zip", in_child=True, may_be_gutenberg=True),
    "html": FileKind("html", (".html", ".htm", ".xhtml"), _HTML_START, in_child=True, may_be_gutenberg=True),
    "mediawiki": FileKind("mediawiki", (), _WIKI_START, in_child=True),
    "tei": FileKind("xml", (".tei",), _TEI_START, in_child=True),
    "xml": FileKind("xml", (".xml", ".nxml", ".rss", ".atom", ".fb2"), _XML_START, in_child=True),
    "subtitles": FileKind("subtitles", (".srt", ".vtt"), r"WEBVTT\b|\d+[ \t]*\n\d+:\d+:\d+[,.]\d+ *-->", in_child=True),
    "conllu": FileKind("conllu", (".conllu",), r"(#.*\n)*+1(-\d+)?(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\n"),
    "json": FileKind("text_column", (".jsonl", ".ndjson", ".json"), f"{_JSON_START}|{TWITTER_START}"),
    "table": FileKind("text_column", TABLE_SUFFIXES, PARQUET_START),
    "text": FileKind("text", may_be_gutenberg=True),
}
# Formats that are known and not read: their first bytes, what they are, and how to convert them.
_NOT_READ: list[tuple[bytes, str, str]] = [
    (rb"\{\\rtf", "an RTF file", "Convert it first: soffice --convert-to docx FILE"),
    (
        rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "an old Office file (.doc or .ppt), or one with a password",
        "Save it as .docx, CSV or PDF first: soffice --convert-to docx FILE",
    ),
    (
        _MIMETYPE + rb"opendocument\.(?!text)",
        "an OpenDocument presentation or drawing",
        "Save it as .docx, CSV or PDF first: soffice --convert-to docx FILE",
    ),
]


_STARTS: dict[str, re.Pattern[Any]] = {name: re.compile(kind.start) for name, kind in KINDS.items() if kind.start}
_BY_SUFFIX = {suffix: name for name, kind in reversed(KINDS.items()) for suffix in kind.suffixes}
# No format above begins so, which spares most prose their patterns.
_PLAIN_START = re.compile(rb"(?!PK|PAR1|WEBVTT|window)[A-Za-z]")


def _is_binary(source: UnpackedFile) -> bool:
    """A file that is named as text is never skipped: its zero bytes deserve advice about --encoding."""
    return "\0" in source.start and not source.name.lower().endswith(_TEXT_SUFFIXES)


def _has_column(source: UnpackedFile, column: str) -> bool:
    """So that a folder's tables are found whatever they are called, and its other files stay text."""
    start = source.start if len(source.head) < HEAD_BYTES else source.start.rpartition("\n")[0]
    with suppress(W2VError):
        table = text_table(source.name, io.StringIO(start), [column, *possible_columns(source.settings.text_column)])
        column = table.columns_in(column)[0]
        if not isinstance(table, Delimited):
            return table.holds(column)
        if table.is_position(column):  # prose has commas too, but not as many in every line
            return table.layout.is_even() and not table.layout.above and len(table.layout.rows) > 1
        return table.has(column) and len(table.headings) > 1
    return False


def kind_of(source: UnpackedFile) -> str:
    """The kind that the user chose, or that the file's first bytes show, or that its name and the settings suggest."""
    settings, head = source.settings, source.head[:2048].removeprefix(codecs.BOM_UTF8).lstrip()
    is_text = not (source.head.startswith(b"%PDF-") or _is_binary(source))
    if chosen := value_for(source.name, source.place, settings.read_as):
        if chosen == "text" and not (is_text or source.named):
            raise UnreadableError("not text", "Save it as text first.")
        return chosen
    if is_text and settings.text_column == WHOLE_FILE and not settings.group_by:
        return "text"
    if not _PLAIN_START.match(head):
        if is_workbook(source.name, source.head):
            return "table"
        for start, what, remedy in _NOT_READ:
            if re.match(start, head):
                raise UnreadableError(what, remedy)
        text = source.start[:2048].lstrip()
        for name, start_of_kind in _STARTS.items():
            if start_of_kind.match(head if isinstance(start_of_kind.pattern, bytes) else text):
                return name
    if not is_text and not (head.startswith(b"PK") and has_suffix(source.name, ".epub", ".odt")):  # zipped out of order
        raise UnreadableError("not text", "Save it as text or CSV first; if it is UTF-16, add --encoding utf-16-le.")
    _, dot, ending = unpacked_name(source.name).lower().rpartition(".")
    suffix = dot + ending
    column = settings.group_by or settings.text_column
    if is_text and column and suffix not in (".jsonl", ".ndjson") and (source.named or _has_column(source, column)):
        return "table"
    return _BY_SUFFIX.get(suffix, "text")


@cache
def reader(kind: str) -> Callable[[UnpackedFile], Iterator[ExtractedText]]:
    read: Callable[[UnpackedFile], Iterator[ExtractedText]] = import_module(
        f"w2vtui.corpus.readers.{KINDS[kind].module}"
    ).read
    return read
