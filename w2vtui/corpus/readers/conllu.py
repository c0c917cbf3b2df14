"""CoNLL-U treebanks: the FORM column, by sentence."""

from collections.abc import Iterator
from itertools import chain

from conllu.exceptions import ParseException
from conllu.parser import parse_line

from w2vtui.corpus.readers.base import Source, Text
from w2vtui.corpus.readers.extraction import NEXT_PARAGRAPH, in_parts, one_line
from w2vtui.errors import W2VError


def _token(source: Source, number: int, line: str) -> tuple[int | tuple[int, str, int], str]:
    try:
        token = parse_line(line, ["id", "form"])
    except ParseException:
        token = None
    if not token or token["id"] is None or line.count("\t") != 9:
        if "\0" in line:
            raise UnicodeError("zero bytes")
        raise W2VError(
            f"Line {number:,} of {source.name} is not CoNLL-U.", "A word's line has ten columns with tabs between."
        )
    return token["id"], token["form"]


def _sentences(source: Source) -> Iterator[str]:
    """Each is put on the line of its first word, since a line end may end a sentence."""
    words: list[str] = []
    written = first = 1
    covered = 0
    for number, line in enumerate(chain(source.text(), [""]), 1):
        if not line.strip():
            if words:
                yield "\n" * (first - written) + one_line(" ".join(words)) + NEXT_PARAGRAPH
                words, written, covered = [], first + 1, 0
        elif not line.startswith("#"):
            first = first if words else number
            match _token(source, number, line.rstrip("\n")):
                case (_, "-", int(last)), form:  # written as one word, and analysed as the next few
                    words.append(form)
                    covered = last
                case int(position), form if position > covered:
                    words.append(form)


def read(source: Source) -> Iterator[Text]:
    yield Text(in_parts(_sentences(source)))
