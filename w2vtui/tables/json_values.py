"""Parses JSON of any length into numbered records: one a line, or the members of an array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from w2vtui import limits
from w2vtui.errors import LimitError, W2VError

Numbered = Iterator[tuple[int, dict[str, Any]]]
# Numbers stay as they are written. NaN is how Python writes a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_SPACE = re.compile(r"[ \t\r\n]*")
_RECORD_START = re.compile(r'\s*\{\s*("|$)')
_BLOCK = 2**18
_MARGIN = 16  # characters. A block's end can spoil a number, a word such as `false` or an escape this far back.


def _too_deep(name: str, place: str) -> LimitError:
    return LimitError(name, f"is nested too deeply in {place}", "Flatten or delete that record.")


def of_lines(name: str, lines: Iterable[str], notes: list[str]) -> Numbered:
    filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    for count, (number, line) in enumerate(filled):
        try:
            record = _DECODER.decode(line.lstrip("\ufeff"))
        except RecursionError:
            raise _too_deep(name, f"line {number:,}") from None
        except ValueError:
            if count and _RECORD_START.match(line) and next(filled, None) is None:  # its writer was stopped
                notes.append(f"The last line of {name} is cut short, and was left out.")
                return
            record = None
        if not isinstance(record, dict):
            raise W2VError(f"Line {number:,} of {name} is not a JSON object.", "JSON Lines has one a line.")
        yield number, record


class _Values:
    """JSON text of any length, of which little more than one value is held."""

    def __init__(self, name: str, read: Callable[[int], str]) -> None:
        self._name, self._read = name, read
        self._text = ""
        self._at = 0
        self.count = 0  # of the values taken

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held > limits.RECORD_CHARACTERS + _MARGIN:
            reason = (
                f"has over {limits.RECORD_CHARACTERS:,} characters in record {self.count + 1:,}, the limit for a table"
            )
            raise LimitError(self._name, reason, "Split or delete that record.")
        # A long value is decoded from its start at each try, so the tries must be few.
        more = self._read(min(max(_BLOCK, 3 * held), limits.RECORD_CHARACTERS + _MARGIN + 1 - held))
        if more:
            self._text = self._text[self._at :] + more
            self._at = 0
        return bool(more)

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def skip(self, mark: str) -> bool:
        is_there = self.peek() == mark
        if is_there:
            self._at += 1
        return is_there

    def take(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except RecursionError:
                raise _too_deep(self._name, f"record {self.count + 1:,}") from None
            except json.JSONDecodeError as error:
                may_be_cut = error.pos + _MARGIN > len(self._text) or error.msg.startswith("Unterminated string")
                if not (may_be_cut and self._read_more()):
                    raise self.invalid(error.msg.removesuffix(" at").removesuffix(" starting")) from None
            else:
                if end + _MARGIN <= len(self._text) or not self._read_more():
                    self._at = end
                    self.count += 1
                    return value

    def invalid(self, reason: str) -> W2VError:
        return W2VError(
            f"{self._name} is not valid JSON at record {self.count + 1:,}: {reason}.",
            "Mend it, or add --read-as text if it is not meant to be JSON.",
        )


def _members(values: _Values) -> Iterator[Any]:
    while values.peek():
        if not values.skip("["):
            yield values.take()
        elif not values.skip("]"):
            yield values.take()
            while values.skip(","):
                yield values.take()
            if not values.skip("]"):
                raise values.invalid("Expecting ',' or ']'")


def of_values(name: str, read: Callable[[int], str]) -> Numbered:
    """An array's members, or objects that each take many lines. A member that is no object is taken for the text."""
    for number, value in enumerate(_members(_Values(name, read)), 1):
        yield number, value if isinstance(value, dict) else {"text": value}
