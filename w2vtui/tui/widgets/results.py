"""The base of every table: results that can be copied and saved."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import DataTable

from w2vtui.display import cell_text
from w2vtui.figures.finding import Finding
from w2vtui.files.table import Table
from w2vtui.tui.text import plain, word

_MOST_SHOWN = 500  # rows; more would make the table slow to fill
_WORD_COLUMNS = {"word", "other", "a", "b", "c", "expected", "answer"}


def default_cells(table: Table, row: tuple[Any, ...]) -> list[Text]:
    return [
        word(value)
        if name in _WORD_COLUMNS and isinstance(value, str)
        else Text(cell_text(value), justify="left" if isinstance(value, str) else "right")
        for name, value in zip(table.columns, row, strict=True)
    ]


class ResultTable(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select_cursor", "Go to", show=False)]

    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable", id=id, classes="panel")
        self.border_title = title
        self.table = Table((), [])
        self.finding: Finding | None = None  # whoever fills the table may say how it was found
        self._is_cut = False

    @property
    def current(self) -> tuple[Any, ...] | None:
        return self.table.rows[self.cursor_row] if 0 <= self.cursor_row < len(self.table.rows) else None

    def on_click(self, event: events.Click) -> None:
        """DataTable trusts what was drawn under the pointer, though an empty table has a header and no columns."""
        meta = event.style.meta
        if meta.get("column", 0) >= len(self.columns) or meta.get("row", -1) >= self.row_count:
            event.prevent_default()

    def on_data_table_row_selected(self, event: DataTable.RowSelected) -> None:
        if self.current is None:
            event.stop()

    def empty(self, title: str) -> None:
        self.finding = None
        self.show(Table((), []), title)

    def show(
        self,
        table: Table,
        title: str | None = None,
        headings: Sequence[str] | None = None,
        cells: Callable[[tuple[Any, ...]], Sequence[Text]] | None = None,
        keep_place: bool = False,
    ) -> None:
        """`table` is what gets copied; `headings` and `cells` may dress it for the screen."""
        place, scroll = (self.cursor_row, self.scroll_y) if keep_place else (0, 0)
        self.table = table
        if title is not None:
            self.border_title = plain(title)
        rows = [cells(row) if cells else default_cells(table, row) for row in table.rows[:_MOST_SHOWN]]
        if len(table.rows) > _MOST_SHOWN or self._is_cut:
            self._is_cut = len(table.rows) > _MOST_SHOWN
            self.border_subtitle = f"{_MOST_SHOWN} of {len(table.rows):,}; C saves all" * self._is_cut
        with self.prevent(DataTable.RowHighlighted):
            self.clear(columns=True)
            for at, heading in enumerate(map(plain, table.columns if headings is None else headings)):
                heading.justify = rows[0][at].justify if rows else None
                self.add_column(heading, width=max(text.cell_len for text in [heading, *(row[at] for row in rows)]))
            self.add_rows(rows)
            self.move_cursor(row=place, scroll=False)
        self.call_after_refresh(self.scroll_to, y=scroll, animate=False)
