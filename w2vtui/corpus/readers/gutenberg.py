"""Leaves out what Project Gutenberg puts before and after a book."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from w2vtui.corpus.readers.base import UnpackedFile

_NAME = r"OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT\s+GUTENBERG"
_START = re.compile(rf"(?i)\*\*\*\s*START\s+{_NAME}(?:[^*]{{0,400}}\*\*\*+|[^\n\v]{{0,400}})")
# The oldest books have this instead. Some have it last, and then it starts nothing.
_SMALL_PRINT = re.compile(r"(?i)\*END[* ]+THE SMALL PRINT!.{0,60}\s*+.{0,40}\*END\*(?=\s*+\S[\s\S]{500})")
_END = re.compile(rf"(?i)\*\*\*\s*END\s+{_NAME}")
_LAST_WORDS = re.compile(rf"(?i)End\s+{_NAME}[^*]{{0,300}}\Z")  # older books say so just before the marker
_LONGEST_HEADER = 2**15
_MARGIN = 1000  # characters, more than any marker has


def _blank(text: str) -> str:
    return "\n" * text.count("\n")


def _books(parts: Iterator[str], inside: bool, start: re.Pattern[str] = _START) -> Iterator[str]:
    """One file may hold several books, end to end."""
    text = ""
    for part in chain(parts, [None]):
        text += part or ""
        settled = len(text) if part is None else len(text) - _MARGIN
        while (found := (_END if inside else start).search(text)) and found.start() < settled:
            end = found.start()
            if inside and (last_words := _LAST_WORDS.search(text, max(end - 400, 0), end)):
                end = last_words.start()
            kept = text[:end] if inside else ""
            yield kept + _blank(text[len(kept) : found.end()]) + "\v\v"
            text = text[found.end() :]
            settled = settled - found.end()
            inside = not inside
        cut = len(text) if part is None else max(settled - _MARGIN, 0)
        yield text[:cut] if inside else _blank(text[:cut])
        text = text[cut:]


def without_boilerplate(parts: Iterable[str], source: UnpackedFile) -> Iterator[str]:
    """Line ends are kept, so places stay true. Without a marker, the parts come out exactly as they went in."""
    rest = iter(parts)
    held = []
    head = ""
    for part in rest:
        if not part:
            yield part
            continue
        held.append(part)
        if len(head := head + part[:_LONGEST_HEADER]) >= _LONGEST_HEADER:
            break
    rest = chain(held, rest)
    if "*" in head and (start := _START.search(head) or _SMALL_PRINT.search(head)):
        source.report.left_out["licence (Project Gutenberg's, with its header)"] += 1
        yield from _books(rest, bool(_END.search(head, 0, start.start())), start.re)
        return
    for part in rest:
        if "*" in part and _END.search(part):  # someone has cut off the header only
            source.report.left_out["licence (Project Gutenberg's)"] += 1
            yield from _books(chain([part], rest), inside=True)
            return
        yield part
