"""Tells which kind of table a file is, and opens it.

`expected` are the columns that will be asked for, by heading or by number. They mark the header, should there be a
title above it. With `comment`, the table is loose, as one typed by hand is: lines that match are left out, and rows
need not be equally wide.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from w2vtui.decoding import HEAD_BYTES, TextFile
from w2vtui.files.streams import has_suffix, small_file
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.input_table import InputTable, LineBuffer
from w2vtui.tables.json_values import of_lines, of_values
from w2vtui.tables.records import Records

PARQUET_START = rb"PAR1\x15"
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
TWITTER_START = r"window\.YTD\.[\w.]+\s*=\s*"  # before the JSON of an archive's tweets.js
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OFFICE_PART = re.compile(rb"(?s)PK\x03\x04.{26}(word/|ppt/|xl/|mimetype.{0,64}?opendocument\.\w)")


def is_workbook(name: str, head: bytes) -> bool:
    if not head.startswith((_ZIP, _OLD_OFFICE)):
        return False
    if part := _OFFICE_PART.search(head[:HEAD_BYTES]):
        return part[1].endswith((b"xl/", b".s"))
    return has_suffix(name, *WORKBOOK_SUFFIXES)


def read_table(
    path: Path, expected: Sequence[str] = (), comment: re.Pattern[str] | None = None, encoding: str = "utf-8"
) -> InputTable:
    """A small table, such as one of titles or of spellings. `encoding` is for one that is not UTF-8."""
    return table_in(small_file(path, encoding), expected, comment)


def table_in(file: TextFile, expected: Sequence[str], comment: re.Pattern[str] | None = None) -> InputTable:
    name = file.name
    if re.match(PARQUET_START, file.head):
        from w2vtui.tables.arrow import Parquet

        return Parquet(name, file.stream)
    if is_workbook(name, file.head):
        from w2vtui.tables.workbook import Workbook

        return Workbook(name, file.stream, expected, comment)
    start = file.start()
    if script := re.match(TWITTER_START, start):
        start = start[len(file.read(script.end())) :]
    start = start.lstrip()
    if re.match(r"\[\s*\{", start) or (start.startswith("[") and has_suffix(name, ".json")):
        return Records(name, of_values(name, file.read), "row", expected, [])  # it may be one line, of any length
    return text_table(name, file, expected, comment)


def text_table(
    name: str, text: TextFile | IO[str], expected: Sequence[str], comment: re.Pattern[str] | None = None
) -> Delimited | Records:
    lines = LineBuffer(name, text, comment)
    first = next((line.strip() for line in lines.head if line.strip()), "")
    notes: list[str] = []
    is_named_lines = has_suffix(name, ".jsonl", ".ndjson")
    is_one_of_many = first.endswith("}") and sum(map(bool, map(str.strip, lines.head))) > 1
    if first in ("[", "{") or (first.startswith("{") and not (is_one_of_many or is_named_lines)):
        return Records(name, of_values(name, lines.read), "row", expected, notes)
    if first.startswith("{") or (first and is_named_lines):
        return Records(name, of_lines(name, lines, notes), "line", expected, notes)
    return Delimited(name, lines, expected, is_loose=comment is not None)
