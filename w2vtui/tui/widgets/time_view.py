"""Explore's tab of a word over time: each period's neighbours, and curves of its meaning and its frequency."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal

from w2vtui.analysis.course import Course, Period
from w2vtui.analysis.timeline import Timeline
from w2vtui.display import counted
from w2vtui.errors import explain
from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.background import exchange, notify
from w2vtui.tui.dialogs.form import naming_lines
from w2vtui.tui.dialogs.questions import ask, pick
from w2vtui.tui.keys import key
from w2vtui.tui.text import palette, plain, word
from w2vtui.tui.widgets.curves import Curves
from w2vtui.tui.widgets.passages import Selection
from w2vtui.tui.widgets.results import Cell, ResultTable
from w2vtui.tui.widgets.word_views import Topic, WordView, rate_text

_ROWS_TO_STACK, _COLUMNS_FOR_BOTH = 20, 100  # the curves above the table; frequency beside meaning
_MOST_LINES = 4  # of several groups in one chart
GLOSSARY = {
    "used like": "could stand in its place",
    "used near": "stands beside it",
    "a curve": "its similarity to a word, in each period",
    "* ○ and dashes": "a period with little to go on",
}
_LIKE_AND_NEAR = " · ".join(f"{term}: {GLOSSARY[term]}" for term in ("used like", "used near"))
Figures = tuple[float | None, float | None, float | None]  # a value and its interval


def _series(name: str, periods: Sequence[Period], figures: Sequence[Figures], is_doubtful: list[bool]) -> Series:
    values = [math.nan if value is None else value for value, _, _ in figures]
    intervals = [None if low is None or high is None else (low, high) for _, low, high in figures]
    return Series(name, [period.x for period in periods], values, intervals, is_doubtful)


def _groups_drawn(course: Course, selected: str) -> dict[str, list[Period]]:
    """Those that use the word most, in that order so that each keeps its colour. The selected one is among them."""
    groups, most = course.groups, max(_MOST_LINES // max(len(course.anchors), 1), 2)
    names = sorted(groups, key=lambda name: -sum(period.uses for period in groups[name]))[:most]
    if selected not in names:
        names[-1] = selected
    return {name: groups[name] for name in names}


def _charts(course: Course, selected: str, label: Callable[[str], str]) -> tuple[Lines, Lines]:
    """Of meaning and of frequency."""
    meaning, frequency = [], []
    for group, periods in _groups_drawn(course, selected).items():
        for at, anchor in enumerate(map(label, course.anchors)):
            name = f"{group} {anchor}".strip()
            scores = [(near.score, near.low, near.high) for near in (period.near[at] for period in periods)]
            meaning.append(_series(name, periods, scores, [period.is_doubtful for period in periods]))
        rates = [(period.per_million if period.tokens else None, period.low, period.high) for period in periods]
        frequency.append(_series(group, periods, rates, [period.thin for period in periods]))
    chart = partial(Lines, "", "", "", ticks=course.ticks, are_joined=course.is_ordered)
    return chart(meaning), chart(frequency)


def _row_for(periods: Sequence[Period], before: Period | None) -> int:
    """The period that was selected, if the word is used in it; or else the first that has something to say."""

    def is_same(period: Period) -> bool:
        return period is before or bool(before and period.uses and period.condition == before.condition)

    ranks = [(is_same(period), not period.is_doubtful, period.uses > 0) for period in periods]
    return ranks.index(max(ranks))


def _rows(course: Course) -> list[Period]:
    """Of the periods before the word's first use only the last, or they would push those that matter out of view."""
    rows: list[Period] = []
    for periods in course.groups.values():
        periods = [period for period in periods if period.documents]
        first = next((at for at, period in enumerate(periods) if period.uses), 0) if course.is_ordered else 0
        rows += periods[max(first - 1, 0) :]
    return rows


def _fitting(words: Sequence[Text], width: int) -> Text:
    """The first always. Terms and titles have spaces of their own, so a dot parts them."""
    gap, line = " · " if any(" " in one.plain for one in words) else " ", Text()
    for one in words:
        if line and line.cell_len + len(gap) + one.cell_len > width:
            break
        line += Text(gap if line else "") + one
    line.truncate(max(width, 1), overflow="ellipsis")
    return line


class TimeView(WordView):
    DEFAULT_CSS = """
    TimeView {
        #periods { layout: horizontal; }
        ResultTable { width: 45%; max-width: 60; }
        Horizontal { width: 1fr; }
        #meaning { width: 2fr; height: 1fr; }
        #frequency { width: 1fr; height: 1fr; }
        &.stacked #periods { layout: vertical; }
        &.stacked ResultTable { dock: bottom; width: 100%; max-width: 100%; height: auto; max-height: 50%; }
        &.empty Horizontal { display: none; }
        &.empty ResultTable { width: 100%; max-width: 100%; height: 100%; max-height: 100%; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("add", "add", "Add a curve", "Compare the word with another, a list or an axis, in each period"),
        key("toggle", "switch(True)", "Frequency", "Show how common the word is, and the words that stand near it"),
        key("toggle", "switch(False)", "Meaning", "Show what the word is used like"),
        key("edit", "edit", "Edit periods", "Choose the field, its steps or breaks, and a field to split by"),
        key("delete", "delete", "Delete a curve", "Stop comparing with a word", show=False),
        Binding("left", "move(-1)", show=False),
        Binding("right", "move(1)", show=False),
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.fixed = ("word", "near", "matrix")
        self.meaning, self.frequency = Curves("meaning"), Curves("frequency")
        self._wants_frequency = False
        self._asked_about: Topic | None = None
        self._drawn: Timeline | None = None  # the question whose answer shows
        self.add_class("empty")

    def body(self) -> ComposeResult:
        yield Container(self.table, Horizontal(self.meaning, self.frequency), id="periods")

    def question_for(self, topic: Topic, last: Timeline | None) -> Timeline:
        """Curves that were added stay while the word does, or while the answers of one query are gone through."""
        before, self._asked_about = self._asked_about, topic
        near = topic.others
        if last and before and before.others == near:
            near = last.near if before.word == topic.word or (before.is_answer and topic.is_answer) else near
        return replace(last or Timeline(topic.word), word=topic.word, near=near, matrix=topic.matrix)

    @property
    def course(self) -> Course | None:
        return self.finding.details if self.finding else None

    def selection(self) -> Selection:
        period: Period = self.table.current
        return Selection(f"{period.group} {period.label}".strip(), among=period.members)

    # Drawing

    @property
    def _has_both(self) -> bool:
        return self.has_class("stacked") and self.size.width >= _COLUMNS_FOR_BOTH

    @property
    def _shows_frequency(self) -> bool:
        """In place of meaning."""
        return bool(self.course and not self.course.anchors) or (self._wants_frequency and not self._has_both)

    def _label(self, name: str) -> str:
        subject = self.subject()
        return subject.embedding.vocabulary.label(name) if subject else name

    def draw(self, finding: Finding) -> None:
        course: Course = finding.details
        if isinstance(self.question, Timeline) and not self.is_busy:
            self._drawn = self.question
        self.remove_class("empty")
        self.set_class(self.size.height >= _ROWS_TO_STACK, "stacked")
        self.meaning.display = not self._shows_frequency
        self.frequency.display = self._shows_frequency or self._has_both
        name = self._label(course.word)
        self.meaning.border_title = plain(f"Meaning: similarity to {name}")
        is_steady = course.change is not None and not course.has_changed
        self.meaning.border_subtitle = "no clear change in its use" if is_steady else "with 95% intervals"
        self.frequency.border_title = plain("Frequency" if self.meaning.display else f"Frequency of {name}")
        self.frequency.border_subtitle = "per million" + (" words" if course.anchors else " · too rare for a meaning")
        self._draw_table(course, self.titled(name))
        self._mark()
        self.refresh_bindings()

    def _words(self, period: Period, is_near: bool, width: int) -> Text:
        muted = palette(self).muted
        if is_near:
            styles = ["" if share >= 0.5 else f"italic {muted}" for share in period.stability]
        else:
            styles = [muted if period.is_doubtful else ""] * len(period.similar)
        names = period.neighbours if is_near else period.similar
        words = [word(name, style, shown=self._label(name)) for name, style in zip(names, styles, strict=True)]
        return _fitting(words or [plain("too few uses" if period.uses else "not used", f"italic {muted}")], width)

    def _draw_table(self, course: Course, name: str) -> None:
        is_stacked, muted = self.has_class("stacked"), palette(self).muted
        width = self.size.width if is_stacked else min(self.size.width * 45 // 100, 60)
        labels = {period.marked: plain(period.marked).cell_len for period in course.periods}
        label_width = min(max(labels.values()), max(width // 4, 10))
        group_width = min(max(plain(group).cell_len for group in course.groups), width // 6)
        room = width - label_width - (group_width and group_width + 2) - 7
        top = max(period.per_million for period in course.periods)

        def cut(text: str, most: int, style: str = "") -> Text:
            return _fitting([plain(text, style)], most)

        def cells(period: Period) -> list[Cell]:
            mark = "*" if period.is_doubtful else ""
            first: list[Cell] = [cut(period.group, group_width, muted)] if course.split else []
            first.append(cut(period.label, label_width - len(mark), muted) + mark)
            if not is_stacked:
                return [*first, self._words(period, self._shows_frequency, room)]
            each = (room - 24) // 2
            numbers = (Text(text, justify="right") for text in (f"{period.uses:,}", rate_text(period.per_million, top)))
            return [*first, self._words(period, False, each), self._words(period, True, each), *numbers]

        headings = [*([course.split] if course.split else []), course.field, "used like"]
        if is_stacked:
            title, headings = f"{name} by {course.field}", [*headings, "used near", "uses", "per million"]
        else:
            title, headings = f"Used {'near' if self._shows_frequency else 'like'} {name}", [""] * len(headings)
        periods = _rows(course)
        row = _row_for(periods, self.table.current)
        self.table.show(Table(tuple(headings), periods), title, headings, cells, keep_place=True)
        self.table.move_cursor(row)

    @on(ResultTable.RowHighlighted)
    def _mark(self) -> None:
        if (period := self.table.current) is None or not self.course:
            return
        self.meaning.chart, self.frequency.chart = _charts(self.course, period.group, self._label)
        for curves in (self.meaning, self.frequency):
            curves.mark(period.x)
        doubt = " · * little to go on" if period.is_doubtful else ""
        about = _LIKE_AND_NEAR if self.has_class("stacked") else counted(period.uses, "use")
        self.table.border_subtitle = about + (doubt if self.size.width > 90 or not self.has_class("stacked") else "")

    def clear(self, reason: str) -> None:
        self.add_class("empty")
        super().clear(reason)

    def remarks(self, finding: Finding) -> list[str]:
        if self.has_class("stacked"):
            return [finding.details.verdict(), *finding.notes]
        is_answer = self.topic and self.topic.is_answer  # which so short a title may not have room to say
        return ["This is of the selected answer." if is_answer else "", *finding.notes]

    def refuse(self, error: Exception) -> None:
        """A curve or periods that cannot be drawn leave the word's last timeline in view."""
        drawn, asked = self._drawn, self.question
        if self.finding and drawn and isinstance(asked, Timeline) and asked != drawn and asked.word == drawn.word:
            notify(self, naming_lines(explain(error), Timeline.options()), "error")
            self.question = drawn
        else:
            super().refuse(error)

    # Keys and clicks

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        course = self.course
        match action:
            case "add" | "move":
                return course is not None
            case "delete":
                return bool(course and len(course.anchors) > course.are_chosen)
            case "switch":
                return bool(course and course.anchors) and not self._has_both and parameters[0] != self._wants_frequency
        return super().check_action(action, parameters)

    def action_switch(self, to_frequency: bool) -> None:
        assert self.finding
        self._wants_frequency = to_frequency
        self.draw(self.finding)

    def action_move(self, step: int) -> None:
        self.table.move_cursor(self.table.cursor_row + step)

    @on(Curves.Clicked)
    def _go_to_clicked(self, event: Curves.Clicked) -> None:
        if self.course:
            group = self.table.current.group
            misfits = [(abs(period.x - event.x), period.group != group) for period in self.table.table.rows]
            self.table.focus()
            self.table.move_cursor(misfits.index(min(misfits)))

    def _curves(self) -> dict[str, str]:
        """Each one's name, and how it is asked for."""
        assert self.course and self._drawn
        names = self.course.anchors
        return dict(zip(names, self._drawn.near if len(self._drawn.near) == len(names) else names, strict=True))

    def _compare_with(self, near: Sequence[str]) -> None:
        if isinstance(self.question, Timeline):
            self._wants_frequency = False
            self.question = replace(self.question, near=tuple(dict.fromkeys(near)))

    @exchange
    async def action_add(self) -> None:
        shown = self._curves().values()
        if typed := await ask("Add a curve", "A word, a list such as @fuels, or an axis such as poor:rich"):
            self._compare_with([*shown, typed])

    @exchange
    async def action_delete(self) -> None:
        curves = self._curves()
        unwanted = await pick("Delete a curve", curves) if len(curves) > 1 else next(iter(curves.values()))
        self._compare_with([near for near in curves.values() if near != unwanted])
