"""Leaves out what Project Gutenberg puts before and after a book. A file may hold several books, and other text."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from w2vtui.corpus.readers.base import UnpackedFile

_NAME = r"OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
_TITLE = r"(?:[^*]{0,400}\*\*\*+|[^\n\v]{0,400})"
_SMALL_PRINT = r"END[* ]+THE SMALL PRINT!.{0,60}\s*+.{0,40}\*END\*"
# The oldest books have the small print in place of a start. Some have it last, and then it starts nothing.
_MARKER = re.compile(rf"\*(?i:\*\*\s*(?:START|(?P<end>END))\s+{_NAME}{_TITLE}|{_SMALL_PRINT}(?=\s*+\S[\s\S]{{500}}))")
_HEADER_START = re.compile(r"(?i)(?:\*+|the\s+)?Project\s+Gutenberg(?:['’]s|\s+e-?(?:book|text))|This eBook is for the")
_LAST_WORDS = re.compile(rf"(?i)End\s+{_NAME}[^*]{{0,300}}\Z")  # older books say so just before the marker
_LICENCE_END = re.compile(rf"(?i)hear\s+about\s+new\s+eBooks\.|\*{_SMALL_PRINT}")
_LAST_MENTION = re.compile(r"(?is).*Gutenberg[^\n\v]{0,400}")
_REACH = 2**15  # characters, more than any header or licence has
_SCRAP = 1000  # characters beside a marker that are too few to be another work


def _header_start(text: str, marker: int) -> int:
    if found := _HEADER_START.search(text, max(marker - _REACH, 0), marker):
        return found.start()
    return 0 if marker < _SCRAP else marker


def _licence_end(text: str, marker_end: int) -> int:
    limit = min(marker_end + _REACH, len(text))
    if next_book := _MARKER.search(text, marker_end, limit):
        limit = next_book.end()
    if found := _LICENCE_END.search(text, marker_end, limit):
        return found.end()
    limit = next_book.start() if next_book else limit
    end = found.end() if (found := _LAST_MENTION.match(text, marker_end, limit)) else marker_end
    return limit if limit - end < _SCRAP and (next_book or limit == len(text)) else end


def _boilerplate(text: str, marker: re.Match[str]) -> tuple[int, int]:
    if not marker["end"]:
        return _header_start(text, marker.start()), marker.end()
    last_words = _LAST_WORDS.search(text, max(marker.start() - 400, 0), marker.start())
    return (last_words or marker).start(), _licence_end(text, marker.end())


def without_boilerplate(parts: Iterable[str], source: UnpackedFile) -> Iterator[str]:
    """Line ends are kept, so places stay true."""
    text = ""
    has_begun = False
    for part in chain(parts, [None]):
        text += part or ""
        if part is not None and len(text) < 4 * _REACH:
            yield ""
            continue
        unsettled = 0 if part is None else _REACH + _SCRAP  # a marker there may not have all its licence yet
        while "*" in text and (marker := _MARKER.search(text)) and marker.start() < len(text) - unsettled:
            start, end = _boilerplate(text, marker)
            yield text[:start] + "\n" * text.count("\n", start, end) + "\v\v"
            text = text[end:]
            if not has_begun:
                source.report.left_out["licence (Project Gutenberg's, with its header)"] += 1
            has_begun = not marker["end"]
        cut = max(len(text) - 2 * unsettled, 0)  # and the text before that may be its header
        yield text[:cut]
        text = text[cut:]
