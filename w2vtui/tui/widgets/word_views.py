"""Explore's views of a word in the text: over time, and by document."""

from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual.binding import BindingType
from textual.content import Content

from w2vtui.analysis.counts import Counts, Presence
from w2vtui.analysis.timeline import Course, Period, Timeline
from w2vtui.corpus.fields import NoFieldsError
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.keys import key
from w2vtui.tui.text import bar, content, palette, plain, word
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import Cell, ResultTable


def short_name(document: str) -> str:
    """The part of a document's name that tells it from others: its row or title, or else its file."""
    file, _, part = document.partition(": ")
    return part or file.rpartition("/")[2].removesuffix(".txt")


def _rate(per_million: float, largest: float) -> str:
    """A rate, as wide as the largest."""
    text = f"{per_million:,.0f}" if per_million >= 9.95 or not per_million else f"{per_million:.1f}"
    return text.rjust(max(len(f"{largest:,.0f}"), 3))


def _interval_bar(value: float, low: float | None, high: float | None, width: int) -> str:
    """A dot for a value, on a line that spans its interval. All three are shares of the width."""
    cells = [" "] * width
    if low is not None and high is not None:
        for at in range(round(low * (width - 1)), round(min(high, 1) * (width - 1)) + 1):
            cells[at] = "─"
    cells[round(value * (width - 1))] = "●"
    return "".join(cells)


class WordPanel(QuestionPanel):
    """Asks about the word that it is told to `follow`. What its form sets is kept from word to word of one model."""

    DEFAULT_CSS = "WordPanel ResultTable { overflow-x: hidden; }"
    BINDINGS: ClassVar[list[BindingType]] = [key("edit", "edit", "Edit groups", "Group by another field, or in steps")]

    def __init__(self, kind: type[Counts | Timeline], title: str, id: str | None) -> None:
        super().__init__(title=title, id=id)
        self._kind = kind
        self._last: Any = None  # a question, which outlasts a query that has no word
        self._lexicon: object = None
        self._lacks_fields = False

    def follow(self, word: str | None, matrix: str | None = None) -> None:
        subject = self.subject()
        lexicon = subject and subject.embedding.lexicon
        self._last = (self.question or self._last) if lexicon is self._lexicon else None
        self._lexicon = lexicon
        values = {"word": word, "matrix": matrix} if self._kind is Timeline else {"word": word}
        self.question = replace(self._last or self._kind(word), **values) if word else None

    def clear(self, reason: str) -> None:
        super().clear(reason if self.question else "Ask for a word, and it is shown here.")

    def refuse(self, error: Exception) -> None:
        self._lacks_fields = isinstance(error, NoFieldsError)
        if isinstance(error, NoFieldsError):
            error = W2VError(error.cause, "Fields, in the menu, gives them some.")
        super().refuse(error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "edit" and self._lacks_fields and not self.finding:
            return False
        return super().check_action(action, parameters)

    def remarks(self, finding: Finding) -> list[str]:
        return []

    def on_resize(self) -> None:
        if self.finding:
            self.draw(self.finding)


class TimelinePanel(WordPanel):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(Timeline, "Over time", id)

    def draw(self, finding: Finding) -> None:
        course: Course = finding.details
        label_width = min(max(plain(period.marked).cell_len for period in course.periods), 16)
        ends = [period.high for period in course.periods if period.high and not period.thin]
        top = max([*ends, *(period.per_million for period in course.periods)]) or 1
        room = self.size.width - label_width - 10 - len(_rate(0, top))
        width = max(min(room // 3, 30), 7)

        def cells(period: Period) -> list[Cell]:
            mark = "*" if period.thin else ""
            label = content(period.label).truncate(label_width - len(mark), ellipsis=True) + mark
            low, high = (None if end is None else end / top for end in (period.low, period.high))
            picture = _interval_bar(period.per_million / top, low, high, width)
            words = Text()
            for near, stability in zip(period.neighbours, period.stability, strict=True):
                shown = word(near, "" if stability >= 0.5 else f"italic {palette(self).muted}")
                if shown.cell_len + words.cell_len < room - width:
                    words += shown + " "
            colour = "$text-muted" if period.thin else "$primary"
            return [label, Content.assemble(_rate(period.per_million, top), " ", (picture, colour)), words]

        headings = (course.field, "per million", "used near")
        self.table.show(Table(headings, course.periods), course.word, headings, cells, keep_place=True)
        self.table.border_subtitle = "─●─ likely range · * little text" if course.caveat() else "─●─ likely range"


class CountsPanel(WordPanel):
    def __init__(self, id: str | None = None) -> None:
        super().__init__(Counts, "By document", id)
        self.table = ResultTable(self.title, elastic=0)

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
                Content.assemble(_rate(rate, top), " ", (bar(rate / top, width), "$primary")),
            ]

        self.table.show(finding.table, presence.word, (presence.by, "seen", "per million"), cells, keep_place=True)
        self.table.border_subtitle = f"in {presence.having:,} of {presence.total:,}"
