"""Tells which kind of table a file is, and opens it.

`expected` are the columns that will be asked for, by heading or by number. They mark the header, should there be a
title above it. With `comment`, the table is loose, as one typed by hand is: lines that match are left out, and rows
need not be equally wide.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from w2vtui.decoding import TextFile
from w2vtui.files.streams import has_suffix, small_file
from w2vtui.tables.delimited import Delimited
from w2vtui.tables.input_table import InputTable, LineBuffer
from w2vtui.tables.records import Records, of_lines, of_values

PARQUET_START = rb"PAR1\x15"


def read_table(path: Path, expected: Sequence[str] = (), comment: re.Pattern[str] | None = None) -> InputTable:
    """A small table, such as one of titles or of spellings."""
    return table_in(small_file(path), expected, comment)


def table_in(file: TextFile, expected: Sequence[str], comment: re.Pattern[str] | None = None) -> InputTable:
    name = file.name
    if re.match(PARQUET_START, file.head):
        from w2vtui.tables.arrow import Parquet

        return Parquet(name, file.stream)
    start = file.start().lstrip()
    if re.match(r"\[\s*\{", start) or (start.startswith("[") and has_suffix(name, ".json")):
        return Records(name, of_values(name, file.read), "row")  # it may be all on one line, of any length
    return text_table(name, file, expected, comment)


def text_table(
    name: str, text: TextFile | IO[str], expected: Sequence[str], comment: re.Pattern[str] | None = None
) -> Delimited | Records:
    lines = LineBuffer(name, text, comment)
    first = next((line.strip() for line in lines.head if line.strip()), "")
    if first in ("[", "{"):
        return Records(name, of_values(name, lines.read), "row")
    if first.startswith("{") or (first and has_suffix(name, ".jsonl", ".ndjson")):
        return Records(name, of_lines(name, lines), "line")
    return Delimited(name, lines, expected, is_loose=comment is not None)
