"""CoNLL-U treebanks: the FORM column, by sentence."""

import re
from collections.abc import Iterator
from itertools import chain

from w2vtui.corpus.readers.base import NEXT_PARAGRAPH, ExtractedText, UnpackedFile, in_parts, one_line
from w2vtui.errors import W2VError

# An ID is a word's number, a range of words that are written as one (2-3), or an empty node's (2.1).
_ID = r"(?P<first>[0-9]{1,9})(?:-(?P<last>[0-9]{1,9})|(?P<empty>\.[0-9]+))?"
_WORD_LINE = re.compile(_ID + r"\t(?P<form>[^\t]*)(?:\t[^\t]*){8}")


def _word_line(source: UnpackedFile, number: int, line: str) -> re.Match[str]:
    if match := _WORD_LINE.fullmatch(line):
        return match
    raise W2VError(
        f"Line {number:,} of {source.name} is not CoNLL-U.", "A word's line has ten columns with tabs between."
    )


def _sentences(source: UnpackedFile) -> Iterator[str]:
    """Each is put on the line of its first word, since a line end may end a sentence."""
    words: list[str] = []
    written = first = 1
    covered = 0
    for number, line in enumerate(chain(source.text(), [""]), 1):
        if not line.strip():
            if words:
                yield "\n" * (first - written) + one_line(" ".join(words)) + NEXT_PARAGRAPH
                words = []
                written = first + 1
                covered = 0
        elif not line.startswith("#"):
            first = first if words else number
            word = _word_line(source, number, line)
            if word["last"]:
                words.append(word["form"])
                covered = int(word["last"])
            elif not word["empty"] and int(word["first"]) > covered:
                words.append(word["form"])


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    yield ExtractedText(in_parts(_sentences(source)))
