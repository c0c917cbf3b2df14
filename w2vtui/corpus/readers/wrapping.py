"""Whether a text's lines were wrapped to a width, or each was meant to end, as posts, titles and headlines are."""

import re
from itertools import pairwise

from w2vtui.languages import is_unspaced

BOTH = "punctuation+line"  # the sentence rule under which such lines end sentences too
_FEWEST = 5  # lines that end with no stop, below which it is not worth a guess
_WIDEST = 160  # characters to which anyone wraps
_FULL = 0.8  # of the width; type set in proportion varies that much
_STOP = r"[.!?…。！？؟।][\"'”’»)\]_*]*"
_LAST_STOP, _INNER_STOP = re.compile(rf"{_STOP}$"), re.compile(rf"{_STOP} |[。！？](?=\w)")

_Break = tuple[str, str]  # a line and the next, neither blank


def _size(breaks: list[_Break]) -> int:
    """Lines count by their length, so that a table of contents does not speak for a book."""
    return sum(len(line) for line, _ in breaks)


def _going_on_in_lower_case(breaks: list[_Break]) -> list[_Break]:
    return [(line, after) for line, after in breaks if after[0].islower()]


def _first_word(line: str) -> int:
    """The room that it needs. Chinese and Japanese are wrapped after any character."""
    return 1 if is_unspaced(line[0]) else len(line.partition(" ")[0])


def is_unwrapped(text: str) -> bool:
    """The evidence is in the lines that run into the next with no stop."""
    if text.count("\n") < _FEWEST:
        return False
    lines = [line.strip() for line in text.split("\n")]
    breaks = [(line, after) for line, after in pairwise(lines) if line and after]
    closed: list[_Break] = []
    running: list[_Break] = []
    for line, after in breaks:
        (closed if _LAST_STOP.search(line[-4:]) else running).append((line, after))
    # Stops or blank lines may do nearly all the parting already, as in a novel with a paragraph on each line.
    size = sum(map(len, lines))
    if len(running) < _FEWEST or 10 * _size(running) < size or 2 * _size(breaks) < size:
        return False
    has_capitals = 5 * len(_going_on_in_lower_case(closed)) < len(closed)
    if has_capitals and 2 * _size(_going_on_in_lower_case(running)) > _size(running):
        return False
    width = sorted(len(line) for line, _ in breaks)[len(breaks) * 19 // 20]
    with_room = [(line, after) for line, after in running if len(line) + _first_word(after) < _FULL * width]
    if width > _WIDEST or 2 * _size(with_room) > _size(running):
        return True
    # Lines of about one length give themselves away by their stops, which wrapping would put anywhere.
    return len(closed) > _FEWEST + 5 * sum(len(_INNER_STOP.findall(line)) for line, _ in breaks)
