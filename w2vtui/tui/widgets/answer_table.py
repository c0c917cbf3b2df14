"""An answer as a table, with bars."""

from typing import Any

from rich.text import Text

from w2vtui.display import short_number
from w2vtui.tui.text import Palette, bar, palette, plain, word
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.answers import Answer


def _axis_bar(share: float, width: int) -> str:
    """A mark on a line whose middle is zero."""
    cells = ["─"] * width
    cells[width // 2] = "┼"
    cells[round((share + 1) / 2 * (width - 1))] = "●"
    return "".join(cells)


class AnswerTable(ResultTable):
    def show_answer(self, answer: Answer, keep_place: bool) -> None:
        colours, rows = palette(self), answer.table.rows
        if answer.kind == "grid":
            self.show(
                answer.table, answer.title, cells=lambda row: self._grid_cells(row, colours), keep_place=keep_place
            )
            return
        if answer.kind == "similarity":
            self.show(answer.table, answer.title, ("word", "other", "cosine", ""), self._pair_cells)
            return
        is_chance = answer.kind in ("predict", "fill", "basket")
        largest = max([abs(row[1]) for row in rows] + [1e-9 if is_chance or answer.axis else 1.0])
        has_labels, replicas = "label" in answer.table.columns, answer.facts.get("replicas")
        room = self.size.width - 17 - 15 * bool(replicas)  # for the word and its bar
        longest = max((plain(row[3 * has_labels]).cell_len for row in rows), default=4)
        word_width = min(longest, max(min(self.size.width // 2 - 3, room), 6))
        width = min(room - max(word_width, 4) - 2, 24)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name, score, count = row[:3]
            label = word(name, shown=row[3 * has_labels])
            label.truncate(word_width, overflow="ellipsis")
            picture = (
                [Text((_axis_bar if answer.axis else bar)(score / largest, width), colours.primary)]
                if width > 2
                else []
            )
            stability = (
                [Text(f"{row[-2]}/{replicas}", justify="right"), Text("" if row[-1] is None else f"±{row[-1]:.2f}")]
                if replicas
                else []
            )
            return [
                label,
                Text(f"{score:.1%}" if is_chance else f"{score:.3f}", justify="right"),
                *picture,
                Text("" if count is None else short_number(count), colours.muted, justify="right"),
                *stability,
            ]

        counts = "count" if any(row[2] is not None for row in rows) else ""
        headings = ["word", "score", *[""] * (width > 2), counts, *["top10", "spread"] * bool(replicas)]
        self.show(answer.table, answer.title, headings, cells, keep_place)

    def _pair_cells(self, row: tuple[Any, ...]) -> list[Text]:
        return [word(row[0]), word(row[1]), Text(f"{row[2]:.3f}"), Text(bar(row[2], 8), palette(self).primary)]

    def _grid_cells(self, row: tuple[Any, ...], colours: Palette) -> list[Text]:
        def style(cosine: float) -> str:
            if cosine > 0.9999:
                return colours.faint
            if cosine > 0.6:
                return f"bold {colours.accent}"
            return "" if cosine > 0.3 else colours.muted

        return [word(row[0], "bold"), *(Text(f"{cosine:.2f}", style(cosine), justify="right") for cosine in row[1:])]
