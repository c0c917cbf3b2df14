"""A table of results, for a screen, JSON or a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from w2vtui.display import printable
from w2vtui.files.atomic import compressing_write


def _spreadsheet_cell(value: Any) -> Any:
    """A leading apostrophe keeps a spreadsheet from running a word as a formula."""
    if isinstance(value, str):
        value = printable(value)
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return f"{value:.6g}" if isinstance(value, float) else value


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def with_column(self, name: str, values: Iterable[Any]) -> "Table":
        return Table((*self.columns, name), [(*row, value) for row, value in zip(self.rows, values, strict=True)])

    def as_csv(self, delimiter: str = ",", header: bool = True) -> str:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_MINIMAL, lineterminator="\n")
        writer.writerows([_spreadsheet_cell(value) for value in row] for row in [self.columns] * header + self.rows)
        return text.getvalue()

    def save(self, path: Path) -> None:
        with compressing_write(path) as file:
            file.write(self.as_csv().encode("utf-8-sig"))  # without the mark, Excel assumes a legacy encoding
