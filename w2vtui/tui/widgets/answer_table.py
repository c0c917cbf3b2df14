"""The answer to a query as a table with bars, and the panel that asks for it."""

from typing import Any

from rich.text import Text

from w2vtui.analysis.query import Query
from w2vtui.display import short_number
from w2vtui.results.finding import Finding
from w2vtui.tui.text import bar, palette, plain, word
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.vectors.answers import Answer

_PROBABILITIES = ("predict", "fill", "basket")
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
    if answer.kind in _PROBABILITIES:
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
        self._shown = None
        self.border_subtitle = ""
        super().empty(title)

    def on_resize(self) -> None:
        if self._drawn_for != self.size.width:
            self.redraw()

    def redraw(self) -> None:
        if self._shown:
            self.show_answer(self._shown[0], True, *self._shown[1:])

    def show_answer(self, answer: Answer, keep_place: bool, method: str = "", has_items: bool = False) -> None:
        self._shown = (answer, method, has_items)
        self._drawn_for = self.size.width
        title, measure, self.border_subtitle = _wording(answer, method, has_items)
        if answer.kind == "grid":
            self.show(answer.table, title, cells=self._grid_cells, keep_place=keep_place)
        elif answer.kind == "similarity":
            self.show(answer.table, title, ("", "", measure), self._pair_cells)
        else:
            self._show_ranking(answer, title, ["item" if has_items else "word", measure], keep_place)

    def _show_ranking(self, answer: Answer, title: str, headings: list[str], keep_place: bool) -> None:
        colours = palette(self)
        entries = answer.table.records()
        is_probability = answer.kind in _PROBABILITIES
        replicas = answer.facts.get("replicas")
        name = "label" if "label" in answer.table.columns else "word"
        full_bar = max([abs(entry["score"]) for entry in entries] + [1e-9 if is_probability or answer.axis else 1.0])
        style = ".1%" if is_probability else ".2f"

        figure_width = max((len(format(entry["score"], style)) for entry in entries), default=4)
        longest = max([plain(entry[name]).cell_len for entry in entries] + [4])
        room = self.size.width - (21 if replicas else 5)  # for the word, its figure with a bar, and its count
        has_counts = any(entry["count"] is not None for entry in entries)
        has_counts &= room - 7 >= min(longest, 32 if name == "label" else 12) + 10
        if has_counts:
            room -= 7
            headings.append("seen")
        word_width = min(longest, max(room - 10, 6))
        width = min(room - word_width - figure_width - 1, 56)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            entry = dict(zip(answer.table.columns, row, strict=True))
            label = word(entry["word"], shown=entry[name])
            label.truncate(word_width, overflow="ellipsis")
            picture = (_axis_bar if answer.axis else bar)(entry["score"] / full_bar, width) if width > 2 else ""
            figure = format(entry["score"], style).rjust(figure_width)
            shown = [label, Text.assemble(figure, " ", (picture, colours.primary))]
            if has_counts:
                count = "" if entry["count"] is None else short_number(entry["count"])
                shown.append(Text(count, colours.muted, justify="right"))
            if replicas:
                spread = "" if entry["spread"] is None else f"±{entry['spread']:.2f}"
                shown += [Text(f"{entry['in_top_ten']}/{replicas}", justify="right"), Text(spread)]
            return shown

        if replicas:
            self.border_subtitle = f"top 10 in how many of {replicas} replicas"
            headings += ["top 10", "spread"]
        self.show(answer.table, title, headings, cells, keep_place)

    def _pair_cells(self, row: tuple[Any, ...]) -> list[Text]:
        first, second, cosine = row
        return [word(first), word(second), Text.assemble(f"{cosine:.2f} ", (bar(cosine, 5), palette(self).primary))]

    def _grid_cells(self, row: tuple[Any, ...]) -> list[Text]:
        colours = palette(self)

        def style(cosine: float) -> str:
            if cosine > 0.9999:
                return colours.faint
            if cosine > 0.6:
                return f"bold {colours.accent}"
            return "" if cosine > 0.3 else colours.muted

        return [word(row[0], "bold"), *(Text(f"{cosine:.2f}", style(cosine), justify="right") for cosine in row[1:])]


class AnswerPanel(QuestionPanel):
    table: AnswerTable

    def __init__(self, id: str) -> None:
        super().__init__(Query, id=id)
        self.table = AnswerTable()
        self._expression = ""  # of the answer that shows

    @property
    def selected(self) -> str | None:
        """The word under the cursor."""
        return row[0] if (row := self.table.current) else None

    def draw(self, finding: Finding) -> None:
        question, subject, answer = self.question, self.subject(), finding.details
        assert isinstance(question, Query)
        is_broad = answer.kind == "grid" or "replicas" in answer.facts or "label" in answer.table.columns
        self.set_class(is_broad, "broad")
        has_items = bool(subject and subject.embedding.has_items)
        self.table.show_answer(answer, question.expression == self._expression, question.method, has_items)
        self._expression = question.expression
