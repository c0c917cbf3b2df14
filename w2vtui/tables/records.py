"""JSON records as the rows of a table, wherever in the file they lie."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.tables.input_table import HEAD_LINES, MOST_FIELDS, Columns, InputTable, Row, heading_key
from w2vtui.tables.json_values import Numbered

Record = dict[str, Any]
_DEEPEST = 3  # levels of inner keys that become fields, or are offered
_LONGEST_TITLE = 300  # characters
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]{2}")


def _value(record: Any, column: str) -> Any:
    if column in record:
        return record[column]
    for key in map(heading_key, column.split(".")):
        if not isinstance(record, dict):
            return None
        record = next((value for name, value in record.items() if heading_key(name) == key), None)
    return record


def _holds(records: Sequence[Any], column: str) -> bool:
    values = (_value(record, column) for record in islice(records, HEAD_LINES) if isinstance(record, dict))
    return any(value is not None and not isinstance(value, dict) for value in values)


def _is_span(value: Any) -> bool:
    """A piece of text with its formatting, as Telegram and chat APIs write one."""
    return isinstance(value, dict) and len(value) <= 3 and "type" in value and isinstance(value.get("text"), str)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _cleaned(text: str) -> str:
    """JSON can spell a zero byte, and half of a surrogate pair."""
    return text.replace("\0", " ").encode(errors="replace").decode()


def _fact(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    texts = [json.dumps(part) if type(part) is bool else part for part in parts if isinstance(part, str | bool)]
    return _cleaned(", ".join(texts))


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _paths(record: Record, prefix: str = "") -> Iterator[str]:
    """The keys that could be chosen, with those of inner records."""
    for key, value in _flattened(record, prefix):
        if _are_records(value) and key.count(".") < _DEEPEST:
            yield from _paths(value[0], f"{key}.")
        else:
            yield _cleaned(key)


def _keys_of_prose(record: Record) -> list[str]:
    return [_cleaned(key) for key, value in _flattened(record) if isinstance(value, str) and _PROSE.search(value)]


def _frame_rows(frame: Record, expected: Collection[str]) -> list[Record] | None:
    """The rows of an object that is a whole table, by columns or by rows, as pandas and R write them."""
    values = list(frame.values())
    if {"columns", "data"} <= frame.keys() <= {"columns", "data", "index"}:
        if all(isinstance(part, list) for part in values) and all(isinstance(row, list) for row in frame["data"]):
            return [dict(zip(map(str, frame["columns"]), row, strict=False)) for row in frame["data"]]
        return None
    if len(values) > 1 and all(isinstance(part, list) and not _are_records(part) for part in values):
        is_even = len(set(map(len, values))) == 1
        return [dict(zip(frame, row, strict=True)) for row in zip(*values, strict=True)] if is_even else None
    if not values or not all(isinstance(part, dict) for part in values):
        return None
    inner = list(dict.fromkeys(key for part in values for key in part))
    if len(inner) * len(values) > 4 * sum(map(len, values)):  # they have little in common
        return None

    def as_headings(keys: Collection[str]) -> tuple[bool, bool, int]:
        return any(heading_key(key) in expected for key in keys), not all(map(str.isdecimal, keys)), -len(keys)

    if as_headings(frame) > as_headings(inner):
        frame = {label: {key: column.get(label) for key, column in frame.items()} for label in inner}
    elif len(values) == 1:
        return None
    is_counted = all(label == str(at) for at, label in enumerate(frame))
    return [row if is_counted else {"index": label} | row for label, row in frame.items()]


def _wrapped(record: Record) -> dict[str, list[Any]]:
    """Its lists of records, unless it has a text of its own, as an article with its comments has."""
    has_text = any(isinstance(value, str) and len(value) > _LONGEST_TITLE for value in record.values())
    return {} if has_text else {key: value for key, value in record.items() if _are_records(value)}


def _inner_records(records: Numbered, key: str, sought: Collection[str]) -> Numbered:
    """Those under this key. Each gets the outer record's plain values too, except under a key that is theirs."""
    for number, record in records:
        found = _value(record, key)
        members = [member for member in (found if isinstance(found, list) else [found]) if isinstance(member, dict)]
        theirs = {heading_key(name) for name in set().union(*members)}.union(sought)
        outer = {
            name: value
            for name, value in _flattened(record)
            if not (_are_records(value) or heading_key(name) in theirs or name.startswith(f"{key}."))
        }
        yield from ((number, member | outer) for member in members)


class Records(InputTable):
    def __init__(self, name: str, records: Numbered, unit: str, expected: Sequence[str], notes: list[str]) -> None:
        super().__init__(name, [], unit)
        self.notes = notes
        self._outer: list[str] = []  # the keys that lead to the records
        self._take(records)
        expected = [column for column in expected if not column.isdecimal()]
        if not any(map(self.holds, expected)) or (self._is_lone and self._has_lists(expected)):
            self._unwrap(expected)
        for column in expected:
            self._reach(column)

    def _take(self, records: Numbered) -> None:
        if self.unit == "row":
            records = enumerate((record for _, record in records), 1)
        head = list(islice(records, HEAD_LINES))
        self._head, self._records = [record for _, record in head], chain(head, records)
        self._is_lone = len(head) == 1
        self.headings = [_cleaned(key) for key in dict.fromkeys(chain.from_iterable(self._head))]

    def _has_lists(self, columns: Sequence[str]) -> bool:
        """Of texts, and not of one text's tokens."""
        lists = (found for column in columns if isinstance(found := _value(self._head[0], column), list))
        return any(isinstance(member, str) and " " in member for member in chain.from_iterable(lists))

    def _enter(self, key: str, sought: Sequence[str]) -> None:
        self._outer.append(key)
        self.unit = "row" if self._is_lone else self.unit
        self._take(_inner_records(self._records, key, [heading_key(self._inner(column)) for column in sought]))

    def _unwrap(self, expected: Sequence[str]) -> None:
        """Goes into an object that only holds the table, or into the only key that each record has."""
        if self._is_lone and (rows := _frame_rows(self._head[0], set(map(heading_key, expected)))):
            self.unit = "row"
            self._take(enumerate(rows))
        elif any(map(self._list_on_the_way, expected)) or any(map(self.holds, expected)):
            return
        elif self._is_lone and (lists := _wrapped(self._head[0])):
            keys = [key for key, found in lists.items() if any(_holds(found, column) for column in expected)]
            if len(keys := keys or list(lists)) == 1:
                self._enter(keys[0], expected)
                self.notes.append(f"Read the records under {_cleaned(keys[0])!r} in {self.name}.")
        elif len(self.headings) == 1 and all(isinstance(record.get(self.headings[0]), dict) for record in self._head):
            self._enter(self.headings[0], expected)

    def _inner(self, column: str) -> str:
        """Without the keys that led to the records."""
        for key in self._outer:
            if column.casefold().startswith(f"{key.casefold()}."):
                column = column[len(key) + 1 :]
        return column

    def _list_on_the_way(self, column: str) -> str:
        keys = self._inner(column).split(".")
        starts = (".".join(keys[:end]) for end in range(1, len(keys)))
        return next((key for key in starts if any(_are_records(_value(row, key)) for row in self._head)), "")

    def _reach(self, column: str) -> None:
        """Where it lies in a list of records, those become the rows."""
        while not self.holds(column) and (key := self._list_on_the_way(column)):
            self._enter(key, [column])

    def is_position(self, column: str) -> bool:
        return False

    def holds(self, column: str) -> bool:
        """Whether one of the first records has a value under this key, which may be an inner one."""
        return _holds(self._head, self._inner(column))

    def has(self, column: str) -> bool:
        return self.holds(column) or super().has(self._inner(column))

    def columns_in(self, setting: str) -> list[str]:
        columns = super().columns_in(setting)
        if len({self._inner(column) == column for column in columns}) > 1:  # the outer text would count many times
            cause = f"In {self.name}, {listed(columns)} are keys of different records."
            raise W2VError(cause, "Choose keys of the same list, each with its whole path.")
        return columns

    def choices(self) -> list[str]:
        paths = dict.fromkeys(path for record in self._head for path in _paths(record))
        prose = {key for record in self._head for key in _keys_of_prose(record)}
        return sorted(paths, key=lambda path: (path not in prose, path.count(".")))

    def all_cells(self) -> Iterator[tuple[int, list[str]]]:
        yield 1, self.headings
        for number, record in self._records:
            yield number, [_fact(record.get(key)) for key in self.headings]

    def select(self, columns: Columns) -> Iterator[Row]:
        for column in columns.values():
            self._reach(column)
        keys = {flag: self._inner(column) for flag, column in columns.items()}
        unseen, chosen = dict(columns), set(map(heading_key, keys.values()))
        names: dict[str, str] = {}  # of the fields, by their keys; "" for a chosen one
        elsewhere: Counter[str] = Counter()  # the keys of prose, in records that lack the chosen ones
        count = lacking = 0
        for number, record in self._records:
            values = [_value(record, key) for key in keys.values()]
            if unseen:
                unseen = {
                    flag: unseen[flag]
                    for flag, value in zip(columns, values, strict=True)
                    if value is None and flag in unseen
                }
            count += 1
            if values.count(None) == len(values) and chosen.isdisjoint(
                heading_key(key) for key, _ in _flattened(record)
            ):
                elsewhere.update(prose := _keys_of_prose(record))
                lacking += bool(prose)
            others = {}
            for key, value in _flattened(record):
                if key not in names and len(names) < MOST_FIELDS + len(chosen):
                    names[key] = "" if heading_key(key) in chosen else _cleaned(key)
                if name := names.get(key):
                    is_plain = type(value) is str and value.isprintable()
                    others[name] = value if is_plain else _fact(value)
                elif name is None:
                    self._note_many_fields()
            yield number, [self._text(number, *cell) for cell in zip(columns.items(), values, strict=True)], others
        if unseen:
            flag, column = next(iter(unseen.items()))
            raise self.choice_error(f"No record of {self.name} has the key {column!r}.", flag)
        if 2 * lacking > count:
            sought, found = " or ".join(map(repr, columns.values())), [key for key, _ in elsewhere.most_common()]
            raise W2VError(
                f"{lacking:,} of the {count:,} records of {self.name} have no {sought}, and would give nothing.",
                f"They have text under {listed(found, 6)}. Choose that with --text-column, which can be repeated.",
            )

    def _text(self, number: int, choice: tuple[str, str], value: Any) -> str:
        if type(value) is str:
            return _cleaned(value)
        parts = [] if value is None else value if isinstance(value, list) else [value]
        if all(type(part) is str for part in parts):
            return _cleaned(" ".join(parts))
        if all(part is None or type(part) is str or _is_span(part) for part in parts):
            between = "" if any(map(_is_span, parts)) and str in map(type, parts) else " "
            return _cleaned(between.join(part["text"] if _is_span(part) else part for part in parts if part))
        flag, column = choice
        raise self.choice_error(f"On {self.unit} {number:,} of {self.name}, {column!r} is not text.", flag)
