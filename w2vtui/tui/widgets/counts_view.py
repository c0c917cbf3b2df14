"""Explore's tab of a word's counts, by document or by a field."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.content import Content

from w2vtui.analysis.counts import Counts, Presence
from w2vtui.results.finding import Finding
from w2vtui.tui.keys import key
from w2vtui.tui.text import bar, plain
from w2vtui.tui.widgets.results import Cell, ResultTable
from w2vtui.tui.widgets.word_views import Topic, WordView, rate_text, short_name


class CountsView(WordView):
    BINDINGS: ClassVar[list[BindingType]] = [key("edit", "edit", "Edit groups", "Group by another field, or in steps")]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.table = ResultTable(title, elastic=0)

    def question_for(self, topic: Topic, last: Counts | None) -> Counts:
        return replace(last or Counts(topic.word), word=topic.word)

    def draw(self, finding: Finding) -> None:
        presence: Presence = finding.details
        width = max(min(self.size.width // 3 - 8, 40), 5)
        is_narrow = self.size.width < 60 and presence.by == "document"

        def cells(row: tuple[Any, ...]) -> list[Cell]:
            name, uses, rate, *_ = row
            top = presence.highest_rate or 1
            return [
                plain(short_name(name) if is_narrow else name),
                Text(f"{uses:,}", justify="right"),
                Content.assemble(rate_text(rate, top), " ", (bar(rate / top, width), "$primary")),
            ]

        headings = (presence.by, "seen", "per million")
        self.table.show(finding.table, self.titled(presence.word), headings, cells, keep_place=True)
        self.table.border_subtitle = f"in {presence.having:,} of {presence.total:,}"
