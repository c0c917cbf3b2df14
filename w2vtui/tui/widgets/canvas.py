"""Shows what a function draws on a sheet."""

from collections.abc import Callable

from rich.segment import Segment
from textual.geometry import Size
from textual.strip import Strip
from textual.widget import Widget

from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.tui.text import palette


class Canvas(Widget):
    def __init__(
        self, draw: Callable[[Sheet], None], id: str, least: tuple[int, int] = (1, 1), classes: str = ""
    ) -> None:
        """Below its `least` size, it shows a corner of the picture."""
        super().__init__(id=id, classes=classes)
        self._draw, self._least = draw, least
        self._drawn_at: Size | None = None
        self._lines: list[list[Segment]] = []

    def redraw(self) -> None:
        self._drawn_at = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if self._drawn_at != self.size:
            self._drawn_at = self.size
            width, height = map(max, self.size, self._least)
            self.sheet = Sheet(width, height, palette(self))
            self._draw(self.sheet)
            self._lines = self.sheet.segments()
        line = self._lines[y] if y < len(self._lines) else []
        return Strip(line).adjust_cell_length(self.size.width).apply_style(self.rich_style)
