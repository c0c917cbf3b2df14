"""An answer as a table, with bars."""

from typing import Any

from rich.text import Text

from w2vtui.display import short_number
from w2vtui.tui.text import Palette, bar, palette, plain, word
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.answers import Answer

_CHANCES = ("predict", "fill", "basket")
_SAME_USE = "1 = used the same way"


def _axis_bar(share: float, width: int) -> str:
    """A mark on a line whose middle is zero."""
    cells = ["─"] * width
    cells[width // 2] = "┼"
    cells[round((share + 1) / 2 * (width - 1))] = "●"
    return "".join(cells)


def _wording(answer: Answer, method: str, has_items: bool) -> tuple[str, str, str]:
    """The title, the name of the figures, and what they mean."""
    if answer.axis:
        return answer.title, "leaning", "0 = leans neither way"
    if answer.kind in _CHANCES:
        return answer.title, "chance", "the model's own guess"
    if answer.kind == "odd":
        return answer.title, "similarity", "to the group as a whole"
    if answer.kind != "nearest":
        return answer.title, "similarity", _SAME_USE
    if len(answer.inputs) == 1:
        return f"{'Items' if has_items else 'Words used'} like {answer.title}", "similarity", _SAME_USE
    return answer.title, *(
        ("3CosMul", "higher is better") if method == "3cosmul" else ("similarity", "1 = a perfect fit")
    )


class AnswerTable(ResultTable):
    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(title, id)
        self._shown: tuple[Answer, str, bool] | None = None
        self._drawn_for = 0

    def empty(self, title: str) -> None:
        self._shown, self.border_subtitle = None, ""
        super().empty(title)

    def on_resize(self) -> None:
        if self._drawn_for != self.size.width:
            self.redraw()

    def redraw(self) -> None:
        if self._shown:
            self.show_answer(self._shown[0], True, *self._shown[1:])

    def show_answer(self, answer: Answer, keep_place: bool, method: str = "", has_items: bool = False) -> None:
        self._shown, self._drawn_for, colours = (answer, method, has_items), self.size.width, palette(self)
        title, measure, self.border_subtitle = _wording(answer, method, has_items)
        if answer.kind == "grid":
            self.show(answer.table, title, cells=lambda row: self._grid_cells(row, colours), keep_place=keep_place)
        elif answer.kind == "similarity":
            self.show(answer.table, title, ("", "", measure), self._pair_cells)
        else:
            self._show_ranking(answer, title, ("item" if has_items else "word", measure), keep_place)

    def _show_ranking(self, answer: Answer, title: str, names: tuple[str, str], keep_place: bool) -> None:
        colours, rows, is_chance = palette(self), answer.table.rows, answer.kind in _CHANCES
        largest = max([abs(row[1]) for row in rows] + [1e-9 if is_chance or answer.axis else 1.0])
        has_labels, replicas = "label" in answer.table.columns, answer.facts.get("replicas")
        figures = [f"{row[1]:.1%}" if is_chance else f"{row[1]:.2f}" for row in rows]
        figure_width = max(map(len, figures), default=4)
        longest = max([plain(row[3 * has_labels]).cell_len for row in rows] + [4])
        room = self.size.width - 5 - 16 * bool(replicas)  # for the word, its figure with a bar, and its count
        has_counts = any(row[2] is not None for row in rows) and room - 7 >= min(longest, 12 + 20 * has_labels) + 10
        room -= 7 * has_counts
        word_width = min(longest, max(room - 10, 6))
        width, texts = min(room - word_width - figure_width - 1, 56), iter(figures)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            label = word(row[0], shown=row[3 * has_labels])
            label.truncate(word_width, overflow="ellipsis")
            picture = (_axis_bar if answer.axis else bar)(row[1] / largest, width) if width > 2 else ""
            shown = [label, Text.assemble(next(texts).rjust(figure_width), " ", (picture, colours.primary))]
            if has_counts:
                shown.append(Text("" if row[2] is None else short_number(row[2]), colours.muted, justify="right"))
            if replicas:
                spread = "" if row[-1] is None else f"±{row[-1]:.2f}"
                shown += [Text(f"{row[-2]}/{replicas}", justify="right"), Text(spread)]
            return shown

        if replicas:
            self.border_subtitle = f"top 10 in how many of {replicas} replicas"
        headings = [*names, *["seen"] * has_counts, *["top 10", "spread"] * bool(replicas)]
        self.show(answer.table, title, headings, cells, keep_place)

    def _pair_cells(self, row: tuple[Any, ...]) -> list[Text]:
        return [word(row[0]), word(row[1]), Text.assemble(f"{row[2]:.2f} ", (bar(row[2], 5), palette(self).primary))]

    def _grid_cells(self, row: tuple[Any, ...], colours: Palette) -> list[Text]:
        def style(cosine: float) -> str:
            if cosine > 0.9999:
                return colours.faint
            if cosine > 0.6:
                return f"bold {colours.accent}"
            return "" if cosine > 0.3 else colours.muted

        return [word(row[0], "bold"), *(Text(f"{cosine:.2f}", style(cosine), justify="right") for cosine in row[1:])]
