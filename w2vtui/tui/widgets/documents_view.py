"""Explore's tab of the documents that speak of a word: ranked by its meaning, or with its exact counts."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.content import Content

from w2vtui.analysis.counts import Counts, Presence
from w2vtui.analysis.document_names import short_name
from w2vtui.analysis.document_ranking import Ranking
from w2vtui.analysis.search import Search
from w2vtui.results.finding import Finding
from w2vtui.tui.keys import key
from w2vtui.tui.text import bar, plain
from w2vtui.tui.widgets.passages import Selection
from w2vtui.tui.widgets.ranked_documents import selection_of, show_ranking
from w2vtui.tui.widgets.results import Cell, ResultTable
from w2vtui.tui.widgets.word_views import Topic, WordView, rate_text
from w2vtui.vectors.query_syntax import split_part

_MOST_RANKED = 1000


class DocumentsView(WordView):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("toggle", "switch", "Meaning or counts", "Rank the documents by meaning, or count just this word"),
        key("edit", "edit", "Edit groups", "Count by another field, or in steps"),
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.table = ResultTable(title, elastic=0)
        self._wants_counts = False

    def _has_vector(self, word: str) -> bool:
        """A run of words has none, so it can only be counted."""
        if (subject := self.subject()) is None:
            return False
        lexicon = subject.embedding.lexicon
        return any(lexicon.is_list(it) or lexicon.find(it) is not None for it in (word, *(split_part(word) or ())[:1]))

    def question_for(self, topic: Topic, last: Counts | Search | None) -> Counts | Search:
        if self._has_vector(topic.word) and not self._wants_counts:
            return Search(topic.word, documents=True, top=_MOST_RANKED, matrix=topic.matrix)
        return replace(last, word=topic.word) if isinstance(last, Counts) else Counts(topic.word)

    def selection(self) -> Selection | None:
        found, row = self.finding and self.finding.details, self.table.current
        if isinstance(found, Presence) and row:
            name = short_name(row[0]) if found.by == "document" else row[0]
            return Selection(name, found.documents_of(self.table.cursor_row))
        return selection_of(found, row) if isinstance(found, Ranking) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "switch":
            return self.topic is not None and self._has_vector(self.topic.word)
        if action == "edit" and isinstance(self.question, Search):
            return False
        return super().check_action(action, parameters)

    def action_switch(self) -> None:
        assert self.topic
        self._wants_counts = not self._wants_counts
        self.question = self.question_for(self.topic, None)

    def draw(self, finding: Finding) -> None:
        if isinstance(ranking := finding.details, Ranking):
            show_ranking(
                self.table, ranking, self.titled(ranking.title), keep_place=self.table.table.rows is ranking.rows
            )
        else:
            self._draw_counts(finding)

    def _draw_counts(self, finding: Finding) -> None:
        presence: Presence = finding.details
        width = max(min(self.size.width // 3 - 8, 40), 5)

        def cells(row: tuple[Any, ...]) -> list[Cell]:
            name, uses, rate, *_ = row
            top = presence.highest_rate or 1
            return [
                plain(short_name(name) if presence.by == "document" else name),
                Text(f"{uses:,}", justify="right"),
                Content.assemble(rate_text(rate, top), " ", (bar(rate / top, width), "$primary")),
            ]

        headings = (presence.by, "seen", "per million")
        self.table.show(finding.table, self.titled(presence.word), headings, cells, keep_place=True)
        self.table.border_subtitle = f"in {presence.having:,} of {presence.total:,}"
