"""Finds the layout of vectors in a table, as pandas, R and spreadsheets write them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from w2vtui.results.table import looks_like_formula
from w2vtui.storage.importers import CONTROL_BYTE, HEADER, Split, VectorLayout, is_number, mark_length
from w2vtui.tables.sniffing import find_layout

_QUOTED = re.compile(rb'"((?:[^"\\]|""|\\"|\\)*)"[\s,;|]')
_BRACKETS = re.compile(rb'([ \t,;|])"?\[[^\[\]]+\]"?\s*$')  # a vector in one cell, and what comes before it
_WORD_HEADINGS = (b"", b"word", b"words", b"token", b"term", b"item", b"id", b"key", b"label")
_DECIMAL_COMMAS = bytes.maketrans(b',;|"[]', b".     ")
_DECIMAL_POINTS = bytes.maketrans(b',;|"[]', b"      ")
_SAMPLE_ROWS = 20


def _are_text(cells: tuple[bytes, ...]) -> bool:
    """Mostly, so that one flawed number is reported as such."""
    return 2 * sum(not all(map(is_number, cell.split())) for cell in cells) > len(cells)


def _are_values(cells: tuple[bytes, ...]) -> bool:
    return all(map(is_number, cells)) and b"." in b"".join(cells)


def _are_ids(cells: tuple[bytes, ...]) -> bool:
    """Not whole values that happen to differ, such as 1 and 0."""
    return all(map(bytes.isdigit, cells)) and len(set(cells)) == len(cells) and max(map(len, cells)) > 2


class _Style(NamedTuple):
    separator: bytes  # after the word; a space stands for any white space
    plain: bytes  # translates the rest of a line into numbers between spaces
    is_quoted: bool
    word_at: int = 0  # its column; -1 is the last
    has_index: bool = False  # the first column counts the rows

    def cells(self, line: bytes) -> list[bytes]:
        """With their quotes."""
        separator = re.escape(self.separator)
        return re.findall(rb'("(?:[^"]|"")*"|[^%b]*)%b' % (separator, separator), line.strip(b"\r\n") + self.separator)

    def arranged(self, rows: list[bytes]) -> "_Style":
        """The words may be in the last column, or follow an index."""
        table = [[cell.strip(b'" ').translate(self.plain) for cell in self.cells(row)] for row in rows]
        is_plain = self.separator == b" " and not self.is_quoted  # its words may hold spaces
        if is_plain or len(table[0]) < 3 or any(len(row) != len(table[0]) for row in table):
            return self
        first, second, *_, last = zip(*table, strict=True)
        if _are_values(first) and (_are_text(last) or _are_ids(last)):
            return self._replace(word_at=-1)
        if all(cell.isdigit() and len(cell) < 20 for cell in first):
            is_counting = all(int(after) == int(before) + 1 for before, after in pairwise(first))
            for at, column in ((1, second), (-1, last)):
                if _are_text(column) or (is_counting and _are_ids(column)):
                    return self._replace(word_at=at, has_index=True)
        return self

    def split(self, line: bytes) -> tuple[bytes, bytes]:
        """A line's word and numbers. It works on bytes, since a word may be broken UTF-8."""
        if self.word_at and len(cells := self.cells(line)) > 2:
            word = cells.pop(self.word_at).strip(b" ")
            line = self.separator.join([word, *cells[self.has_index :]])
        if self.is_quoted and (match := _QUOTED.match(line)):
            return re.sub(rb'["\\]"', b'"', match[1]), line[match.end() :].translate(self.plain)
        word, rest, *_ = [*line.split(None if self.separator == b" " else self.separator, 1), b""]
        return word, rest.translate(self.plain)

    def dim(self, rows: list[bytes]) -> int:
        """How many numbers it finds in each row. 0 if the rows differ, or hold only counts or IDs."""
        words, rests = zip(*map(self.split, rows), strict=True)
        numbers = [rest.split() for rest in rests]
        fields = [field for row in numbers for field in row]
        is_even = any(words) and all(len(row) == len(numbers[0]) for row in numbers)
        return len(numbers[0]) if is_even and all(map(is_number, fields)) and b"." in b"".join(fields) else 0


def _styles(rows: list[bytes]) -> Iterator[_Style]:
    """The word may also end at a space, whatever parts the numbers."""
    found = find_layout([row.decode("latin-1") for row in rows], ["2"], is_loose=True).dialect.separator.encode()
    cuts_numbers = all(re.search(rb"\s-?\d*\.\d", row.partition(found)[0]) for row in rows)  # as in "cat 0.5,0.25"
    separators = [b" "] if cuts_numbers else [found, b" "]
    if in_brackets := _BRACKETS.search(rows[0]):
        separators = [in_brackets[1]]
    for separator in separators:
        is_quoted = not separator.isspace() or all(map(_QUOTED.match, rows))
        if separator != b",":
            yield _Style(separator, _DECIMAL_COMMAS, is_quoted).arranged(rows)
        yield _Style(separator, _DECIMAL_POINTS, is_quoted).arranged(rows)


def _names_columns(line: bytes, split: Split, dim: int) -> bool:
    word, rest = split(line)
    names = rest.split()
    if len(names) not in (1, dim - 1, dim):  # one cell may hold a whole vector, and R gives the words' column no name
        return False
    is_counting = any(names == [b"%d" % (start + at) for at in range(dim)] for start in (0, 1))
    return not any(map(is_number, names)) or (is_counting and (dim > 2 or word.lower() in _WORD_HEADINGS))


def _without_apostrophes(split: Split) -> Split:
    """For our own CSV, where one keeps a spreadsheet from running a word as a formula."""

    def as_written(line: bytes) -> tuple[bytes, bytes]:
        word, numbers = split(line)
        is_guarded = word.startswith(b"'") and looks_like_formula(word[1:].decode(errors="replace"))
        return word[is_guarded:], numbers

    return as_written


def detect_table(head: bytes) -> VectorLayout | None:
    """The layout of vectors with named columns, quoted words or commas. None for any other file."""
    skip = mark_length(head)
    lines = head[skip:].splitlines(keepends=True)
    rows = [line for line in lines[1:-1][:_SAMPLE_ROWS] or lines[1:] if line.strip()]
    if not rows or CONTROL_BYTE.search(head[:4096]):
        return None
    if not (style := next((style for style in _styles(rows) if style.dim(rows)), None)):
        return None
    layout, header = VectorLayout(style.dim(rows), None, False, skip, style.split), HEADER.match(lines[0])
    if _names_columns(lines[0], style.split, layout.dim) and (lines[0][:1] == b"\t" or not header):
        is_ours = style.split(lines[0])[1].split() == [b"v%d" % (at + 1) for at in range(layout.dim)]
        split = _without_apostrophes(style.split) if is_ours else style.split
        return replace(layout, skip=skip + len(lines[0]), has_names=True, split=split)
    if not (style.is_quoted or style.word_at) and all(row.endswith(style.split(row)[1]) for row in rows):
        return None  # plain text, which has a faster reader
    if header is None:
        return layout
    return replace(layout, rows=int(header[1]), skip=skip + header.end()) if int(header[2]) == layout.dim else None
