"""Explore's tab of a word's senses, in which a person can correct them."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from w2vtui.analysis.sense_result import Sense, WordSenses
from w2vtui.analysis.sense_sorting import Sorting
from w2vtui.analysis.senses import Senses, every_use
from w2vtui.display import counted
from w2vtui.model.record import Record
from w2vtui.results.charts import Lines
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.storage import kept_senses
from w2vtui.storage.kept_senses import KeptSense
from w2vtui.tui.background import exchange, in_background, notify, notifying_refusals
from w2vtui.tui.dialogs.questions import ask, confirm, pick
from w2vtui.tui.keys import entry, key
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets.curves import Curves
from w2vtui.tui.widgets.passages import Selection
from w2vtui.tui.widgets.results import Cell, ResultTable
from w2vtui.tui.widgets.word_views import Topic, WordView

_ROWS_FOR_CURVES = 12  # beside the table's own
_LEVELS = "▁▂▃▄▅▆▇█"
_LONGEST_NAME = 40
_UNDO = key("undo", "undo", "Undo", "Take back the last correction to this word's senses")


class _Before(NamedTuple):
    """What a correction replaced."""

    kept: list[KeptSense]
    k: int | None
    uncorrected: bool


def _skyline(found: WordSenses, sense: Sense, width: int) -> str:
    """Its share in each period. Periods are pooled if they are many, and drawn wider if they are few."""
    assert found.over_time
    periods, line = found.over_time.shares, ""
    step = math.ceil(len(periods) / width)
    for pooled in (periods[start : start + step] for start in range(0, len(periods), step)):
        own, uses = sum(period.shares[sense.number - 1].uses for period in pooled), sum(one.uses for one in pooled)
        line += _LEVELS[round(own / uses * (len(_LEVELS) - 1))] if uses else " "
    return "".join(sign * min(width // len(line), 3) for sign in line)


class SensesView(WordView):
    DEFAULT_CSS = """
    SensesView {
        Curves { height: 1fr; display: none; }
        &.drawn Curves { display: block; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("add", "split", "Add a sense", "Split the selected sense in two"),
        key("delete", "merge", "Delete a sense", "Merge the selected sense into another"),
        _UNDO,
        key("edit", "edit", "Edit", "Choose the number of senses, and the field and steps of their shares"),
        entry("rename", "Name this sense", "Give the selected sense a name of your own"),
        entry("forget", "Forget the corrections", "Go back to the senses that were found for this word"),
        Binding("left", "mark(-1)", show=False),
        Binding("right", "mark(1)", show=False),
    ]
    PASSAGE_BINDINGS: ClassVar[list[Binding]] = [
        key("move", "move", "Move to a sense", "Put this passage in another sense; those like it follow"),
        _UNDO,
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.fixed = ("word", "uses", "forget", "matrix")
        self.table = ResultTable(title)
        self.curves = Curves("shares")
        self._period = 0  # that the curves mark
        self._is_correcting = False
        self._history: defaultdict[tuple[object, str], list[_Before]] = defaultdict(list)

    def body(self) -> ComposeResult:
        yield from (self.table, self.curves)

    def question_for(self, topic: Topic, last: Senses | None) -> Senses:
        """The number of senses is one word's."""
        if last and last.word == topic.word:
            return replace(last, matrix=topic.matrix)
        return replace(last or Senses(topic.word), word=topic.word, k=None, uncorrected=False, matrix=topic.matrix)

    @property
    def found(self) -> WordSenses:
        assert self.finding
        found: WordSenses = self.finding.details
        return found

    def selection(self) -> Selection:
        sense: Sense = self.table.current
        return Selection(f"sense {sense.label()}", uses=sense.uses)

    # Drawing

    def draw(self, finding: Finding) -> None:
        found, colours = self.found, palette(self)
        has_shares = found.over_time is not None and len(found.senses) > 1
        self.set_class(has_shares and self.size.height >= len(found.senses) + 3 + _ROWS_FOR_CURVES, "drawn")
        self.table.styles.height = len(found.senses) + 3 if self.has_class("drawn") else None
        headings, width = ["", "uses", "share", "words"], 0
        if has_shares and found.over_time and not self.has_class("drawn"):
            groups, width = found.over_time.periods.groups, max(self.size.width // 3, 8)
            headings.insert(3, groups.extent if len(groups.extent) <= width else groups.field)
            width = len(_skyline(found, found.senses[0], width))
        room = self.size.width - 25 - (width and max(width, plain(headings[3]).cell_len) + 2)

        def cells(sense: Sense) -> list[Cell]:
            ink = colours.series[(sense.number - 1) % len(colours.series)]
            words = plain(f"{sense.name}: " if sense.name else "", "bold")
            for at, word in enumerate(map(found.study.lexicon.vocabulary.label, sense.words)):
                if not at or words.cell_len + plain(word).cell_len + 2 <= room:
                    words += plain(f", {word}" if at else word)
            numbers = (Text(text, justify="right") for text in (f"{len(sense.uses):,}", f"{sense.share:.0%}"))
            shares = [plain(_skyline(found, sense, width), ink)] if width else []
            return [plain(sense.number, f"bold {ink}"), *numbers, *shares, words]

        title = f"Senses of {self.titled(found.study.lexicon.vocabulary.label(found.word))}"
        self.table.show(Table(tuple(headings), found.senses), title, headings, cells, keep_place=True)
        moved = sum(sense.moved for sense in found.senses)
        state = f"corrected by you{f', {moved} moved' if moved else ''} · " if found.is_corrected else ""
        self.table.border_subtitle = f"{state}Enter for its passages, where t moves one"
        self.curves.chart = chart if isinstance(chart := found.chart(), Lines) else None
        self.action_mark(0)
        self.screen.refresh_bindings()

    def action_mark(self, step: int) -> None:
        if over_time := self.found.over_time:
            self._period = min(max(self._period + step, 0), len(over_time.shares) - 1)
            label, uses = over_time.periods.groups.spans[self._period], over_time.shares[self._period].uses
            self.curves.border_title = plain(f"% of uses, by {over_time.periods.groups.field}")
            self.curves.border_subtitle = plain(f"← {label}, {counted(uses, 'use')} → · (95%, by {over_time.unit})")
            self.curves.mark(over_time.periods.axis.places[self._period])

    @on(Curves.Clicked)
    def _mark_clicked(self, event: Curves.Clicked) -> None:
        if self.finding and (over_time := self.found.over_time):
            self.action_mark(list(over_time.periods.axis.places).index(event.x) - self._period)

    @on(ResultTable.RowSelected)
    def _go_to_passages(self) -> None:
        self.screen.focus_next()

    def clear(self, reason: str) -> None:
        self.remove_class("drawn")
        self.table.styles.height = None
        super().clear(reason)

    def remarks(self, finding: Finding) -> list[str]:
        """The table's border says that they were corrected, and a key does what the command's flag would."""
        notes = (note for note in finding.notes if "--uncorrected" not in note)
        return [note.replace("-k makes some anyway.", "Press a to split them anyway.") for note in notes]

    # Corrections

    @property
    def _record(self) -> Record:
        subject = self.subject()
        assert subject and subject.embedding.record
        return subject.embedding.record

    @property
    def _undoable(self) -> list[_Before]:
        return self._history[kept_senses.path_of(self._record), self.found.word]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action not in ("split", "move", "rename", "merge", "forget", "undo", "mark"):
            return super().check_action(action, parameters)
        if not (self.finding and self.subject()):
            return False
        conditions = {"merge": len(self.found.senses) > 1, "forget": self.found.is_corrected, "undo": self._undoable}
        return bool(conditions.get(action, True))

    def _is_ready(self) -> bool:
        """A correction is of the senses that show, so it cannot be made while others are on their way."""
        if is_waiting := self.is_busy or self._is_correcting:
            notify(self, "The senses are still being worked out. Try that again in a moment.")
        return not is_waiting

    def _ask_with(self, k: int | None, uncorrected: bool) -> None:
        if isinstance(self.question, Senses):
            self.ask(replace(self.question, k=k, uncorrected=uncorrected))

    async def _correct(self, change: Callable[[Sorting], Sorting | None]) -> Sorting | None:
        """Keep the changed senses, or forget them if that is None, and show them."""
        found, question, subject, record = self.found, self.question, self.subject(), self._record
        assert isinstance(question, Senses) and subject
        history = self._undoable
        unseen = {} if found.is_corrected else await in_background(self, partial(kept_senses.read_all, record))
        replacing = f"Replace your earlier corrections to {found.word}?"
        if found.word in unseen and not await confirm("Senses", replacing, "Replace", True):
            return None

        def work() -> tuple[Sorting | None, list[KeptSense]]:
            sorting = change(found.sorting)
            kept = sorting.as_kept(found.study, every_use(found.study, subject, question.word)) if sorting else []
            return sorting, kept_senses.keep(record, found.word, kept)

        self._is_correcting = True
        try:
            sorting, before = await in_background(self, work, must_finish=True)
        finally:
            self._is_correcting = False
        history.append(_Before(before, question.k, question.uncorrected))
        if self.question == question:
            self._ask_with(None, False)
        return sorting

    def _others(self, sense: Sense) -> dict[str, int]:
        return {other.label(6): other.number - 1 for other in self.found.senses if other is not sense}

    @exchange
    async def action_move(self, token: int) -> None:
        found, sense = self.found, self.table.current
        if not self._is_ready() or not len(use := sense.uses.found[sense.uses.found[:, 0] == token]):
            return
        stay = {"Keep it here, whatever else is moved": sense.number - 1}
        target = await pick("Move this passage to", self._others(sense) | {"A new sense": len(found.senses)} | stay)
        if (sorting := await self._correct(lambda sorting: sorting.moved(use[0], target))) is not None:
            before = int(np.count_nonzero(found.sorting.labels == target))
            after = int(np.count_nonzero(sorting.labels == sorting.labels_of(use)[0]))
            scale = max(len(found.uses) / len(sorting.labels), 1)  # from the sample to all the uses
            others = round(max(after - before - 1, 0) * scale)
            followed = (
                f"{'About ' if scale > 1 else ''}{counted(others, 'other')} followed" if others else "No other followed"
            )
            notify(self, "Kept." if target == sense.number - 1 else f"Moved. {followed}; u takes it back.")

    @exchange
    async def action_split(self) -> None:
        if self._is_ready():
            await self._correct(partial(Sorting.split, sense=self.table.cursor_row))

    @exchange
    async def action_merge(self) -> None:
        if self._is_ready():
            sense: Sense = self.table.current
            into = await pick(f"Merge sense {sense.number} into", self._others(sense))
            await self._correct(partial(Sorting.merged, sense=sense.number - 1, into=into))

    @exchange
    async def action_rename(self) -> None:
        if self._is_ready():
            sense: Sense = self.table.current
            name = await ask(f"Name sense {sense.number}", "Its name, or nothing for its words", sense.name)
            await self._correct(partial(Sorting.renamed, sense=sense.number - 1, name=name.strip()[:_LONGEST_NAME]))

    @exchange
    async def action_forget(self) -> None:
        if self._is_ready() and await confirm("Senses", f"Forget your corrections to {self.found.word}?", "Forget"):
            await self._correct(lambda _: None)

    def action_undo(self, token: int | None = None) -> None:
        if self._is_ready():
            with notifying_refusals(self):
                kept_senses.keep(self._record, self.found.word, self._undoable[-1].kept)
                self._ask_with(*self._undoable.pop()[1:])
