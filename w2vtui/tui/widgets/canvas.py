"""A grid of character cells for text and Braille lines, on which the charts, the map and the lessons draw."""

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

Part = str | tuple[str, str | Style]  # text, or text and its style

_NO_DOTS = 0x2800  # the first Braille character
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])  # by row and column within a cell


class Canvas:
    """Text takes only cells that are free, and lines pass beneath it. Nothing is read as markup."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.lost: list[str] = []  # text that fell off the edge, or on other text
        self._texts: list[dict[int, tuple[str, str | Style]]] = [{} for _ in range(height)]  # by row, then column
        self._taken = np.zeros((height, width), bool)
        self._dots = np.zeros((height, width), int)
        self._dot_styles = np.full((height, width), "", object)

    def is_free(self, x: int, y: int, size: int) -> bool:
        return 0 <= x <= self.width - size and 0 <= y < self.height and not self._taken[y, x : x + size].any()

    def put(self, x: int, y: int, *parts: Part) -> int:
        """Write the parts side by side, and return the column after the last."""
        for part in parts:
            text, style = (part, "") if isinstance(part, str) else part
            size = cell_len(text)
            if size and self.is_free(x, y, size):
                self._taken[y, x : x + size] = True
                self._texts[y][x] = text, style
            elif text.strip():
                self.lost.append(text)
            x += size
        return x

    def line(self, points: ArrayLike, style: str, dashed: bool = False) -> None:
        """Draw a line through (x, y) points. They are in cells, so (0.5, 0.5) is the middle of the first."""
        corners = np.asarray(points, float) * [2, 4]
        along = np.append(0, np.cumsum(abs(np.diff(corners, axis=0)).max(axis=1)))
        steps = np.append(np.arange(0, along[-1], 3 if dashed else 1), along[-1])
        x, y = (np.floor(np.interp(steps, along, values)).astype(int) for values in corners.T)
        inside = (x >= 0) & (x < 2 * self.width) & (y >= 0) & (y < 4 * self.height)
        x, y = x[inside], y[inside]
        np.bitwise_or.at(self._dots, (y // 4, x // 2), _DOT_BITS[y % 4, x % 2])
        self._dot_styles[y // 4, x // 2] = style

    def rows(self) -> list[Text]:
        rows = []
        for y, texts in enumerate(self._texts):
            dotted = np.flatnonzero((self._dots[y] > 0) & ~self._taken[y]).tolist()
            cells = texts | {x: (chr(_NO_DOTS + self._dots[y, x]), self._dot_styles[y, x]) for x in dotted}
            row, end = Text(), 0
            for x, (text, style) in sorted(cells.items()):
                row.append(" " * (x - end)).append(text, style)
                end = x + cell_len(text)
            rows.append(row)
        return rows
