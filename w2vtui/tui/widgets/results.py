"""The table in which every result is shown. It makes and draws only the rows in view, so its length costs nothing."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any, ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from w2vtui.display import cell_text
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.panel_results import Result, ResultSource
from w2vtui.tui.text import as_text, content, plain, word

Cell = Text | Content  # `Content` follows the theme by itself; `Text` can be justified to the right
_MOST_MEASURED = 500  # rows. The columns of a longer table widen as its rows come into view.
_NARROWEST = 12  # cells of a shortened column
_WORD_COLUMNS = {"word", "other", "a", "b", "c", "expected", "answer"}
_HEADINGS = -1  # their row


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


def _is_right(cell: Cell) -> bool:
    return isinstance(cell, Text) and cell.justify == "right"


class ResultTable(ScrollView, ResultSource, can_focus=True):
    """Rows under a cursor. The page's Save and Copy offer its `finding`, or else its `table`."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {"table--headings", "table--cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "select", "Go to", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", f"move({-(2**62)})", show=False),
        Binding("end", f"move({2**62})", show=False),
    ]

    @dataclass
    class _AtRow(Message):
        table: "ResultTable"
        cursor_row: int

        @property
        def control(self) -> "ResultTable":
            return self.table

    class RowHighlighted(_AtRow):
        """The cursor has moved. Showing a table does not send it."""

    class RowSelected(_AtRow):
        """By Enter, or by a click on the cursor's row."""

    class Left(Message):
        """Upwards, from the first row."""

    def __init__(self, title: str = "", id: str | None = None, elastic: int | None = None) -> None:
        """The `elastic` column is shortened, where the others would not fit beside it."""
        super().__init__(id=id, classes="panel")
        self.border_title = plain(title)
        self.table = Table((), [])
        self.finding: Finding | None = None  # whoever fills the table may say how it was found
        self.show_header = True
        self.cursor_row = 0
        self._elastic = elastic
        self._message = Content()
        self._headings: list[Text] = []
        self._cells_of: Callable[[int], Sequence[Cell]] = lambda _: ()
        self._tops: Sequence[int] = [0]  # the first line of each row, and then the line after the last
        self._widths: list[int] = []  # that the columns need
        self._fitted: list[int] = []  # that they get
        self._frame = (Style(), Size(0, 0))
        self._drawn: dict[tuple[int, int, Style], Strip] = {}

    @property
    def current(self) -> Any:
        """The cursor's row, or None."""
        return self.table.rows[self.cursor_row] if self.cursor_row < len(self.table.rows) else None

    def result(self) -> Result | None:
        if self.finding:
            return Result.of(self.finding)
        return Result(Content.from_markup(self.border_title or "").plain, self.table)

    def empty(self, title: str) -> None:
        self.finding = None
        self.show(Table((), []), title)

    def say(self, message: str, title: str = "", key_hint: str = "") -> None:
        """One centred sentence in place of the rows, and under it the key to press."""
        self.empty(title)
        self.border_subtitle = ""
        self._message = content(message, "$foreground 75%")
        if key_hint:
            self._message += Content("\n\n") + content(key_hint, "bold $primary")

    def show(
        self,
        table: Table,
        title: str | None = None,
        headings: Sequence[str] | None = None,
        cells: Callable[[Any], Sequence[Cell]] | None = None,
        keep_place: bool = False,
    ) -> None:
        """`table` is what gets copied; `headings` and `cells` may dress it for the screen.

        A list of up to 500 rows goes through `cells` at once and in order, and its cells may have several lines. Of a
        longer or a lazy one, a row goes through when it comes into view.
        """
        self.table = table
        self._message = Content()
        if title is not None:
            self.border_title = plain(title)
        dress = cells or (lambda row: default_cells(table, row))
        if isinstance(table.rows, list) and len(table.rows) <= _MOST_MEASURED:
            measured = [dress(row) for row in table.rows]
            self._cells_of = measured.__getitem__
            heights = (1 + max((cell.plain.count("\n") for cell in row), default=0) for row in measured)
            self._tops = [0, *accumulate(heights)]
        else:
            self._cells_of = lru_cache(_MOST_MEASURED)(lambda at: dress(table.rows[at]))
            self._tops = range(len(table.rows) + 1)
            measured = [self._cells_of(0)] if table.rows else []
        self._headings = [plain(name) for name in (table.columns if headings is None else headings)]
        for heading, cell in zip(self._headings, measured[0] if measured else (), strict=False):
            heading.justify = "right" if _is_right(cell) else None
        self._widths = [heading.cell_len for heading in self._headings]
        self._widen(measured)
        self._lay_out()
        self.cursor_row = max(min(self.cursor_row, len(table.rows) - 1), 0) if keep_place else 0
        if not keep_place:
            self.scroll_to(0, 0, animate=False, immediate=True)

    def _widen(self, rows: Sequence[Sequence[Cell]]) -> bool:
        """Returns whether any column had to."""
        before = list(self._widths)
        for row in rows:
            for at, cell in enumerate(row[: len(before)]):
                self._widths[at] = max(self._widths[at], *map(cell_len, cell.plain.split("\n")))
        return self._widths != before

    def _fitted_widths(self) -> list[int]:
        widths, elastic = list(self._widths), self._elastic
        if elastic is not None and elastic < len(widths):
            excess = max(sum(widths) + 2 * len(widths) + 1 - self.size.width, 0)
            widths[elastic] = max(widths[elastic] - excess, min(widths[elastic], _NARROWEST))
        return widths

    def _lay_out(self) -> None:
        self._drawn.clear()
        self._fitted = self._fitted_widths()
        needed = sum(width + 2 for width in self._fitted)
        # A change of size has the whole page laid out again, so a width that fits is not told.
        self.virtual_size = Size(0 if needed < self.size.width else needed, self._tops[-1] + self._top_lines)
        self.refresh()

    @property
    def _top_lines(self) -> int:
        """Those of the headings, which do not scroll."""
        return 1 if self.show_header and any(self._headings) else 0

    def _row_at(self, line: int) -> int:
        return bisect_right(self._tops, line) - 1

    def on_resize(self) -> None:
        self._lay_out()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._drawn.clear()

    def move_cursor(self, row: int) -> None:
        if not self.table.rows:
            return
        row = min(max(row, 0), len(self.table.rows) - 1)
        if row != self.cursor_row:
            self.cursor_row = row
            self.post_message(self.RowHighlighted(self, row))
        top, bottom = self._tops[row], self._tops[row + 1] + self._top_lines
        lines = Region(self.scroll_offset.x, top, 1, bottom - top)
        self.scroll_to_region(lines, animate=False, immediate=True, force=True)
        self.refresh()

    def action_move(self, rows: int) -> None:
        if rows == -1 and self.cursor_row == 0:
            self.post_message(self.Left())
        self.move_cursor(self.cursor_row + rows)

    def action_turn(self, pages: int) -> None:
        self.move_cursor(self._row_at(self._tops[self.cursor_row] + pages * max(self.size.height - 1, 1)))

    def action_select(self) -> None:
        if self.table.rows:
            self.post_message(self.RowSelected(self, self.cursor_row))

    def on_click(self, event: events.Click) -> None:
        place = event.get_content_offset(self)
        if place is None or place.y < self._top_lines:
            return
        if (row := self._row_at(place.y - self._top_lines + self.scroll_offset.y)) < len(self.table.rows):
            event.stop()
            if row == self.cursor_row:
                self.action_select()
            else:
                self.move_cursor(row)

    def render_lines(self, crop: Region) -> list[Strip]:
        if isinstance(self._tops, range):
            in_view = range(len(self.table.rows))[self.scroll_offset.y :][: self.size.height]
            if self._widen([self._cells_of(at) for at in in_view]) or len(self._drawn) > _MOST_MEASURED:
                self._lay_out()
        self._frame = (self.rich_style, self.size)  # each takes longer to find than a line takes to draw
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        look, (width, height) = self._frame
        if self._message:
            wrapped = as_text(self._message, self).wrap(self.app.console, max(width - 4, 1), justify="center")
            at = y - (height - len(wrapped)) // 2
            text = Text("  ") + wrapped[at] if 0 <= at < len(wrapped) else Text()
            return Strip(text.render(self.app.console)).adjust_cell_length(width).apply_style(look)
        if y < self._top_lines:
            row, line = _HEADINGS, 0
            look += self.get_component_rich_style("table--headings")
        else:
            row = self._row_at(place := y - self._top_lines + self.scroll_offset.y)
            if row >= len(self.table.rows):
                return Strip.blank(width, look)
            line = place - self._tops[row]
            if row == self.cursor_row:
                look += self.get_component_rich_style("table--cursor")
        if (row, line, look) not in self._drawn:
            self._drawn[row, line, look] = self._joined(row, line, look)
        return self._drawn[row, line, look].crop_extend(self.scroll_offset.x, self.scroll_offset.x + width, look)

    def _joined(self, row: int, line: int, look: Style) -> Strip:
        segments = []
        cells = self._headings if row == _HEADINGS else self._cells_of(row)
        for cell, width in zip(cells, self._fitted, strict=False):
            text = as_text(cell, self)
            if line or "\n" in text.plain:
                lines = text.split(allow_blank=True)
                text = lines[line] if line < len(lines) else Text()
            if text.cell_len > width:
                text = _shortened(text, width)
            spare = width - text.cell_len
            left = spare if _is_right(cell) else 0
            parts = Segment.apply_style(text.render(self.app.console), look + self.app.console.get_style(text.style))
            segments += [Segment(" " * (left + 1), look), *parts, Segment(" " * (spare - left + 1), look)]
        return Strip(segments).simplify()
