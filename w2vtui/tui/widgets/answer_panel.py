"""The answer to a query, as a table with bars."""

from dataclasses import replace
from typing import Any

from rich.text import Text

from w2vtui.analysis.query import NEVER, Query
from w2vtui.display import short_number
from w2vtui.results.finding import Finding
from w2vtui.tui.text import bar, palette, plain, word
from w2vtui.tui.widgets.question_panel import QuestionPanel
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
    if answer.is_reweighted:
        return answer.title, "score", "higher is likelier"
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


class AnswerPanel(QuestionPanel):
    def __init__(self, id: str) -> None:
        super().__init__(Query, id=id)
        self._drawn: Query | None = None  # the question whose answer shows

    @property
    def selected(self) -> str | None:
        """The word under the cursor."""
        return row[0] if (row := self.table.current) else None

    def draw(self, finding: Finding) -> None:
        assert isinstance(self.question, Query)
        is_same = self._drawn is not None and replace(self._drawn, top=self.question.top) == self.question
        self._drawn = self.question
        self.redraw(keep_place=is_same)

    def on_resize(self) -> None:
        self.redraw()

    def redraw(self, keep_place: bool = True) -> None:
        if not (self.finding and self._drawn and (subject := self.subject())):
            return
        answer: Answer = self.finding.details
        has_items = subject.embedding.has_items
        self.set_class(
            answer.kind == "grid" or bool({"spread", "label", "together"} & {*answer.table.columns}), "broad"
        )
        title, measure, self.table.border_subtitle = _wording(answer, self._drawn.method, has_items)
        if answer.kind == "grid":
            self.table.show(answer.table, title, cells=self._grid_cells, keep_place=keep_place)
        elif answer.kind == "similarity":
            self.table.show(answer.table, title, ("", "", measure), self._pair_cells)
        else:
            self._show_ranking(answer, title, ["item" if has_items else "word", measure], keep_place)

    def _show_ranking(self, answer: Answer, title: str, headings: list[str], keep_place: bool) -> None:
        colours = palette(self)
        entries = answer.table.records()
        is_probability = answer.kind in _PROBABILITIES
        replicas = answer.facts.get("replicas")
        name = "label" if "label" in answer.table.columns else "word"
        full_bar = max([abs(entry["score"]) for entry in entries] + [1e-9 if is_probability or answer.axis else 1.0])
        style = ".3f" if answer.is_reweighted else ".1%" if is_probability else ".2f"

        figure_width = max((len(format(entry["score"], style)) for entry in entries), default=4)
        longest = max([plain(entry[name]).cell_len for entry in entries] + [4])
        room = self.table.size.width - (21 if replicas else 5)  # for the word, its figure with a bar, and its count
        has_together = "together" in answer.table.columns
        room -= 10 if has_together else 0
        has_counts = any(entry["count"] is not None for entry in entries)
        has_counts &= room - 7 >= min(longest, 32 if name == "label" else 12) + 10
        if has_counts:
            room -= 7
            headings.append("seen")
        word_width = min(longest, max(room - 10, 6))
        width = min(room - word_width - figure_width - 1, 56)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            entry = dict(zip(answer.table.columns, row, strict=True))
            label = plain(entry[name])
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
            if has_together:
                times = entry["together"]
                shown.append(
                    Text(short_number(times) if times else NEVER, "" if times else colours.accent, justify="right")
                )
            return shown

        if replicas:
            self.table.border_subtitle = f"top 10 in how many of {replicas} replicas"
            headings += ["top 10", "spread"]
        if has_together:
            self.table.border_subtitle = "together: sentences shared with yours"
            headings.append("together")
        self.table.show(answer.table, title, headings, cells, keep_place)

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
