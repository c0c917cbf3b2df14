"""The base of every table: results that can be copied and saved."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widgets import DataTable

from w2vtui.display import cell_text
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.text import palette, plain, word

_MOST_SHOWN = 500  # rows; more would make the table slow to fill
_NARROWEST = 12  # cells of a shortened column
_WORD_COLUMNS = {"word", "other", "a", "b", "c", "expected", "answer"}


def default_cells(table: Table, row: tuple[Any, ...]) -> list[Text]:
    return [
        word(value)
        if name in _WORD_COLUMNS and isinstance(value, str)
        else Text(cell_text(value), justify="left" if isinstance(value, str) else "right")
        for name, value in zip(table.columns, row, strict=True)
    ]


def _shortened(cell: Text, width: int) -> Text:
    """After a whole word, unless that would lose too much."""
    cell = cell.copy()
    cell.truncate(width - 1)
    if (end := cell.plain.rfind(" ")) > len(cell) * 2 // 3:
        cell = cell[: end + 1]
    return cell.append("…")


class ResultTable(DataTable[Text]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "select_cursor", "Go to", show=False)]

    class Left(Message):
        """Upwards, from the first row."""

    def __init__(self, title: str = "", id: str | None = None, elastic: int | None = None) -> None:
        """The `elastic` column is shortened, where the others would not fit beside it."""
        super().__init__(cursor_type="row", cursor_foreground_priority="renderable", id=id, classes="panel")
        self.border_title = title
        self.table = Table((), [])
        self.finding: Finding | None = None  # whoever fills the table may say how it was found
        self._is_cut = False
        self._lines: list[Sequence[Text]] = []  # the headings, and then the rows
        self._widths: list[int] = []
        self._drawn: dict[tuple[int, Style], Strip] = {}
        self._row_looks = (Style(), Style(), Style())
        self._message, self._elastic, self._fitted_to = Text(), elastic, 0

    @property
    def current(self) -> tuple[Any, ...] | None:
        return self.table.rows[self.cursor_row] if 0 <= self.cursor_row < len(self.table.rows) else None

    def action_cursor_up(self) -> None:
        if self.cursor_row <= 0:
            self.post_message(self.Left())
        super().action_cursor_up()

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

    def say(self, message: str, title: str = "", key_hint: str = "") -> None:
        """One centred sentence in place of the rows, and under it the key to press."""
        self.empty(title)
        self._message, self.border_subtitle = plain(message, palette(self).muted), ""
        if key_hint:
            self._message += Text("\n\n") + plain(key_hint, f"bold {palette(self).primary}")

    def show(
        self,
        table: Table,
        title: str | None = None,
        headings: Sequence[str] | None = None,
        cells: Callable[[tuple[Any, ...]], Sequence[Text]] | None = None,
        keep_place: bool = False,
    ) -> None:
        """`table` is what gets copied; `headings` and `cells` may dress it for the screen."""
        self.table, self._message = table, Text()
        if title is not None:
            self.border_title = plain(title)
        rows = [cells(row) if cells else default_cells(table, row) for row in table.rows[:_MOST_SHOWN]]
        if len(table.rows) > _MOST_SHOWN or self._is_cut:
            self._is_cut = len(table.rows) > _MOST_SHOWN
            self.border_subtitle = f"first {_MOST_SHOWN}; C saves all" * self._is_cut
        names = list(map(plain, table.columns if headings is None else headings))
        self._lines = [names, *rows]
        self._fill(keep_place)

    def on_resize(self) -> None:
        if self._elastic is not None and self._lines and self._fitted_to != self.size.width:
            self._fill(keep_place=True)

    def _fill(self, keep_place: bool) -> None:
        (names, *rows), self._drawn, self._fitted_to = self._lines, {}, self.size.width
        place, scroll = (self.cursor_row, self.scroll_y) if keep_place else (0, 0)
        widths = self._widths = [max(line[at].cell_len for line in self._lines) for at in range(len(names))]
        if self._elastic is not None and self._elastic < len(widths):
            excess = max(sum(widths) + 2 * len(widths) + 1 - self.size.width, 0)
            widths[self._elastic] = max(widths[self._elastic] - excess, min(widths[self._elastic], _NARROWEST))
        with self.prevent(DataTable.RowHighlighted):
            self.clear(columns=True)
            for at, heading in enumerate(names):
                heading.justify = rows[0][at].justify if rows else None
                self.add_column(heading, width=self._widths[at])
            self.add_rows([()] * len(rows))  # DataTable keeps the cursor and scrolls; it need not measure each cell
            self.move_cursor(row=place, scroll=False)
        self.call_after_refresh(self.scroll_to, y=scroll, animate=False)

    def render_lines(self, crop: Region) -> list[Strip]:
        look = self.rich_style
        header, cursor = (self.get_component_rich_style(f"datatable--{name}") for name in ("header", "cursor"))
        self._row_looks = (look, look + header, look + cursor)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        """DataTable lays each cell out through Rich, which takes several times as long as joining them here."""
        (look, header, cursor), (width, height) = self._row_looks, self.size
        if self._message:
            wrapped = self._message.wrap(self.app.console, max(width - 4, 1), justify="center")
            at = y - (height - len(wrapped)) // 2
            line = Text("  ") + wrapped[at] if 0 <= at < len(wrapped) else Text()
            return Strip(line.render(self.app.console)).adjust_cell_length(width).apply_style(look)
        if not self._lines:  # it was filled cell by cell
            return super().render_line(y)
        row = -1 if self.show_header and not y else y + self.scroll_offset.y - self.show_header
        if row + 1 >= len(self._lines):
            return Strip.blank(width, look)
        look = header if row < 0 else cursor if row == self.cursor_row else look
        if (row, look) not in self._drawn:
            self._drawn[row, look] = self._joined(row, look)
        return self._drawn[row, look].crop_extend(self.scroll_offset.x, self.scroll_offset.x + width, look)

    def _joined(self, row: int, look: Style) -> Strip:
        look, segments = look + Style(meta={"row": row, "column": 0}), []
        for cell, width in zip(self._lines[row + 1], self._widths, strict=False):
            cell = cell if cell.cell_len <= width else _shortened(cell, width)
            spare = width - cell.cell_len
            left = spare if cell.justify == "right" else 0
            whole = look + self.app.console.get_style(cell.style)
            parts = Segment.apply_style(cell.render(self.app.console), whole)
            segments += [Segment(" " * (left + 1), look), *parts, Segment(" " * (spare - left + 1), look)]
        return Strip([*segments, Segment(" " * self.app.size.width, look)])
