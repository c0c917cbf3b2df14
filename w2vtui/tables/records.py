"""JSON records: one a line, or in an array."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from w2vtui import limits
from w2vtui.errors import LimitError, W2VError
from w2vtui.tables.input_table import HEAD_LINES, MOST_FIELDS, Columns, InputTable, Row, heading_key

Numbered = Iterator[tuple[int, dict[str, Any]]]
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str)  # numbers stay as they are written
_SPACE = re.compile(r"[ \t\r\n]*")
_BLOCK = 2**18
_MARGIN = 16  # characters. A block's end can spoil a number, a word such as `false` or an escape this far back.


def _too_deep(name: str, place: str) -> LimitError:
    return LimitError(name, f"is nested too deeply in {place}", "Flatten or delete that record.")


def of_lines(name: str, lines: Iterable[str]) -> Numbered:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = _DECODER.decode(line.lstrip("\ufeff"))
            except RecursionError:
                raise _too_deep(name, f"line {number:,}") from None
            except ValueError:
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


def _value(record: Any, column: str) -> Any:
    if column in record:
        return record[column]
    for key in map(heading_key, column.split(".")):
        if not isinstance(record, dict):
            return None
        record = next((value for name, value in record.items() if heading_key(name) == key), None)
    return record


def _cleaned(text: str) -> str:
    """JSON can spell a zero byte, and half of a surrogate pair."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def _fact(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    texts = [json.dumps(part) if type(part) is bool else part for part in parts if isinstance(part, str | bool)]
    return _cleaned(", ".join(texts))


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 3:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


class Records(InputTable):
    def __init__(self, name: str, records: Numbered, unit: str) -> None:
        head = list(islice(records, HEAD_LINES))
        in_reach = [record for number, record in head if number <= HEAD_LINES]
        super().__init__(name, list(dict.fromkeys(key for record in in_reach for key in record)), unit)
        self._head, self._records = head, chain(head, records)

    def is_position(self, column: str) -> bool:
        return False

    def holds(self, column: str) -> bool:
        """Whether one of the first records has this key, which may be an inner one."""
        return any(_value(record, column) is not None for _, record in self._head)

    def all_cells(self) -> Iterator[tuple[int, list[str]]]:
        yield 1, self.headings
        for number, record in self._records:
            yield number, [_fact(record.get(key)) for key in self.headings]

    def select(self, columns: Columns) -> Iterator[Row]:
        unseen, chosen = dict(columns), {heading_key(column) for column in columns.values()}
        names: dict[str, str] = {}  # of the fields, by their keys; "" for a chosen one
        for number, record in self._records:
            values = [_value(record, column) for column in columns.values()]
            for flag, value in zip(columns, values, strict=True):
                if value is not None:
                    unseen.pop(flag, None)
            others = {}
            for key, value in _flattened(record):
                if key not in names and len(names) < MOST_FIELDS + len(chosen):
                    names[key] = "" if heading_key(key) in chosen else _cleaned(key)
                if name := names.get(key):
                    is_plain = type(value) is str and value.isprintable()
                    others[name] = value if is_plain else _fact(value)
                elif name is None:
                    self._note_many_fields()
            yield number, [self._text(number, value) for value in values], others
        if unseen:
            flag, column = next(iter(unseen.items()))
            raise self.choice_error(f"No record of {self.name} has the key {column!r}.", flag)

    def _text(self, number: int, value: Any) -> str:
        parts = [] if value is None else value if isinstance(value, list) else [value]
        if all(type(part) is str for part in parts):
            return _cleaned(" ".join(parts))
        raise W2VError(
            f"On {self.unit} {number:,} of {self.name}, the value is not text.",
            "Save its list of records as a file of its own."
            if isinstance(value, list)
            else "Name an inner key as outer.inner.",
        )
