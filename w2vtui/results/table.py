"""A table of results, for a screen, JSON or a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from w2vtui.display import counted, listed, printable


def looks_like_formula(value: Any) -> bool:
    return isinstance(value, str) and printable(value).lstrip().startswith(("=", "+", "-", "@"))


def apostrophe_notes(values: Iterable[Any], remedy: str = "Add --verbatim to get words as they are.") -> list[str]:
    found = list(dict.fromkeys(filter(looks_like_formula, values)))
    examples = listed([value[:20] for value in found], 3)
    note = f"An apostrophe keeps spreadsheets from running {counted(len(found), 'value')}: {examples}."
    return [f"{note} {remedy}"] if found else []


def _cell(value: Any, verbatim: bool) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a word as a formula."""
    if isinstance(value, str) and not verbatim:
        return "'" * looks_like_formula(value) + printable(value)
    return f"{value:.6g}" if isinstance(value, float) else value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def with_column(self, name: str, values: Iterable[Any]) -> "Table":
        return Table((*self.columns, name), [(*row, value) for row, value in zip(self.rows, values, strict=True)])

    def cells(self) -> Iterable[Any]:
        return (value for row in self.rows for value in row)

    def as_csv(self, delimiter: str = ",", header: bool = True, verbatim: bool = False) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL, lineterminator="\n")
        writer.writerows([_cell(value, verbatim) for value in row] for row in [self.columns] * header + self.rows)
        return text.getvalue()

    def as_csv_file(self, verbatim: bool = False) -> bytes:
        """With a byte-order mark, without which Excel assumes a legacy encoding."""
        return self.as_csv(verbatim=verbatim).encode("utf-8-sig", "backslashreplace")
