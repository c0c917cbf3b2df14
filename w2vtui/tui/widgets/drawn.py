"""The base of widgets that redraw while a run trains."""

from collections.abc import Sequence

from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Drawn(Widget):
    """Its lines go straight to the screen, without Textual's text layout, and are kept until something changes."""

    ALLOW_SELECT = False
    _strips: Sequence[Strip] = ()
    _strips_for: object = None

    def draw(self, width: int, height: int) -> Sequence[Text]:
        raise NotImplementedError

    def draw_again(self) -> None:
        self._strips_for = None
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if not 0 <= y < len(self._strips):
            return Strip.blank(self.size.width, self.rich_style)
        return self._strips[y]

    def render_lines(self, crop: Region) -> list[Strip]:
        size, look = self.size, self.rich_style
        if self._strips_for != (state := (size, look, self.app.theme)):
            self._strips_for = state
            self._strips = [
                Strip(line.render(self.app.console)).adjust_cell_length(size.width).apply_style(look)
                for line in (self.draw(*size) if size else ())
            ]
        return super().render_lines(crop)
