"""JSON records: one a line, or in an array."""

import json
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

from w2vtui.errors import W2VError
from w2vtui.tables.lines import HEAD_LINES
from w2vtui.tables.table import MOST_FIELDS, Columns, Row, Table, heading_key

Numbered = Iterator[tuple[int, dict[str, Any]]]
_SCALARS = (str, int, Decimal)
_BLOCK = 2**16


def of_lines(name: str, lines: Iterable[str]) -> Numbered:
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = decode(line.lstrip("\ufeff"))
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise W2VError(f"Line {number:,} of {name} is not a JSON object.", "JSON Lines has one a line.")
            yield number, record


def of_values(name: str, read: Callable[[int], str]) -> Numbered:
    """An array's members, or objects that each take many lines. A member that is no object is taken for the text."""
    import ijson

    start, number = [read(_BLOCK)], 0
    prefix = "item" if start[0].lstrip().startswith("[") else ""

    def encoded(size: int) -> bytes:
        text = start.pop() if start and size else read(size) if size else ""
        if "\0" in text:
            raise UnicodeError("zero bytes")
        return text.encode()

    try:
        for number, value in enumerate(ijson.items(SimpleNamespace(read=encoded), prefix, multiple_values=True), 1):
            yield number, value if isinstance(value, dict) else {"text": value}
    except ijson.JSONError as error:
        reason = str(error).removeprefix("b'").replace("\\n", "\n").partition("\n")[0].rstrip(".")
        raise W2VError(
            f"{name} is not valid JSON at record {number + 1:,}: {reason}.",
            "Mend it, or add --read-as text if it is not meant to be JSON.",
        ) from None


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
    texts = [json.dumps(part) if type(part) is bool else str(part) for part in parts if isinstance(part, _SCALARS)]
    return _cleaned(", ".join(texts))


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 3:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


class Records(Table):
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
        for flag, column in unseen.items():
            raise self.choice_error(f"No record of {self.name} has the key {column!r}.", flag)

    def _text(self, number: int, value: Any) -> str:
        parts = [] if value is None else value if isinstance(value, list) else [value]
        if all(type(part) in _SCALARS for part in parts):
            return _cleaned(" ".join(map(str, parts)))
        raise W2VError(
            f"On {self.unit} {number:,} of {self.name}, the value is not text.",
            "Save its list of records as a file of its own."
            if isinstance(value, list)
            else "Name an inner key as outer.inner.",
        )
