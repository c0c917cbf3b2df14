"""Position weights as bars: their size at each offset from the centre."""

import numpy as np
from rich.text import Text
from textual.widget import Widget

from w2vtui.model.positions import offsets, placed_dimensions
from w2vtui.model.tables import Floats
from w2vtui.tui.text import Palette, lines, palette

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def position_bars(table: Floats, width: int, height: int, colours: Palette) -> Text:
    """A bar is the root mean square of an offset's weights. Where not all fit, the nearest are shown."""
    sizes = np.sqrt(np.square(table[:, : placed_dimensions(table.shape[1])]).mean(axis=1))
    size_at = dict(zip(offsets(len(table) // 2), np.nan_to_num(sizes, posinf=0).tolist(), strict=True))
    reach = max(1, min(len(table) // 2, (width - 1) // 2))
    step, top, rows = max(1, min(width // (2 * reach + 1), 4)), max(*size_at.values(), 1e-9), max(height - 1, 1)

    def cell(offset: int, row: int) -> str:
        eighths = round((size_at.get(offset, 0) / top * rows - row) * 8)
        return (_EIGHTHS[min(max(eighths, 0), 8)] * max(step - 1, 1)).ljust(step)

    bars = ["".join(cell(offset, row) for offset in range(-reach, reach + 1)) for row in reversed(range(rows))]
    half = reach * step
    scale = f"{f'−{reach}':<{half}}{'•':^{max(step - 1, 1)}}{f'+{reach}':>{half}}"
    return lines(
        *(Text(line, colours.primary, no_wrap=True) for line in bars), Text(scale, colours.muted, no_wrap=True)
    )


class PositionChart(Widget):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title, self.display = "Position weights", False
        self.border_subtitle = "how much each nearby place counts"
        self._table: Floats | None = None

    def show(self, table: Floats | None) -> None:
        if table is not self._table:
            self._table, self.display = table, table is not None
            self.refresh()

    def render(self) -> Text:
        return Text() if self._table is None else position_bars(self._table, *self.size, palette(self))
