"""A word in the original text."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len
from textual.binding import BindingType
from textual.content import Content

from w2vtui.analysis.passages import ORDERS, Passages, Uses, passage_table
from w2vtui.analysis.question import Subject
from w2vtui.corpus.concordance import Passage
from w2vtui.display import counted
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.questions import Read, pick
from w2vtui.tui.keys import entry
from w2vtui.tui.panel_results import Result
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.state.subject import OpenSubject
from w2vtui.tui.text import as_text, content, plain
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.tui.widgets.results import ResultTable

_CONTEXT = 400  # characters on each side, for reading a passage in full
_MEASURED = 8  # passages, whose sources set the width of the first column


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of a word's uses: those `among` some documents, or just these `uses`, in their own order."""

    remark: str  # for the title, such as 1836–1881
    among: NDArray[np.bool_] | NDArray[np.intp] | None = None  # a mask, or their numbers
    uses: Uses | None = None
    word: str = ""  # in place of the one that is followed

    def of(self, every: Uses) -> Uses:
        uses = every if self.uses is None else self.uses
        if self.among is None:
            return uses
        documents = uses.study.documents.holding(uses.found[:, 0])
        is_among = np.zeros(len(uses.study.documents), bool)
        is_among[self.among] = True
        is_kept = is_among[documents]
        return replace(uses, found=uses.found[is_kept], documents=len(np.unique(documents[is_kept])))


def _is_year(value: str, others: list[str]) -> bool:
    """IDs and counts may have four digits too, but seldom all of them."""
    return len(value) == 4 and value.isdecimal() and all(len(other) == 4 for other in others if other.isdecimal())


def _tail(text: str, width: int) -> str:
    """The end of some text, from the start of a word, pushed right."""
    shown = whole = plain(text[-width - 1 :]).plain
    while cell_len(shown) > width:
        shown = shown[1:]
    if shown != whole and " " in shown[:25]:
        shown = shown[shown.index(" ") :]
    return " " * (width - cell_len(shown)) + shown


def _head(text: Content, width: int) -> Content:
    """The start of some text, to the end of a word."""
    if text.cell_length <= width:
        return text
    text = text.truncate(width + 1)
    end = text.plain.rfind(" ")
    return (text[:end] if end > len(text) - 15 else text).truncate(width)


def _with_both(item: Passage, other: re.Pattern[str], room: int, lead: int) -> tuple[str, str, int]:
    """The text before and after a use, and the room for the first, so that the nearest `other` is in view too."""
    before, after, room = item.before, item.after, room - len(item.match)
    back = min((len(before) - found.start() for found in other.finditer(before)), default=len(item.text))
    found = other.search(after)
    if found and found.end() <= back:
        if found.end() > room:
            after = f"{after[: max(room - len(found[0]) - 12, 0)].rpartition(' ')[0]} … {after[found.start() :]}"
        return before, after, max(min(lead, room - min(found.end(), room - 8)), 0)
    if back <= len(before) and back >= lead:
        if back >= room:
            first = other.match(before, len(before) - back)
            assert first
            before = f"{before[: first.end()]} … {before[-max(room - len(first[0]) - 12, 1) :].partition(' ')[2]}"
            back = len(before) - first.start()
        lead = back + 1
    return before, after, lead


def _titled(item: Passage, label: Callable[[str], str]) -> tuple[str, str, str]:
    """A basket, with titles in place of IDs."""
    before, after = item.before.split()[-4:], item.after.split()[:12]
    return "".join(f"{label(id)} · " for id in before), label(item.match), "".join(f" · {label(id)}" for id in after)


def read_passage(table: ResultTable, place: str, fields: dict[str, str], text: Content) -> None:
    """Show a table's passage in full, below its document's fields."""
    if fields:
        text = content(" · ".join(map(": ".join, fields.items())), "$foreground 75%") + "\n\n" + text
    if table.screen.is_active:
        table.app.push_screen(Read(place, as_text(text, table)))


class PassageTable(ResultTable):
    """A concordance: a line for each use, with the word in a column. Enter reads on."""

    DEFAULT_CSS = "PassageTable { overflow-x: hidden; }"

    def __init__(self) -> None:
        super().__init__("Passages")
        self.uses: Uses | None = None
        self._drawn_for = 0  # a width

    @property
    def token(self) -> int | None:
        """The place of the first token of the use under the cursor."""
        return int(self.uses.found[self.cursor_row, 0]) if self.uses else None

    def show_uses(self, uses: Uses, prefix: str = "", remark: str = "", keep_place: bool = False) -> None:
        """Its title is the prefix, the words and the remark."""
        self.uses = uses
        self._passages = Table(("", ""), uses.passages(_CONTEXT))
        prefix = prefix or ("Baskets" if uses.study.settings.has_items else "Passages")
        words = " with ".join(map(uses.study.lexicon.vocabulary.label, uses.words))
        title = f"{prefix}: {words}{remark}"
        if len(uses):
            self.border_title = plain(title)
            self._draw(uses, keep_place)
        else:
            self.say("Not found in these documents.", title)

    def empty(self, title: str) -> None:
        self.uses = None
        super().empty(title)

    def result(self) -> Result | None:
        if self.uses is None:
            return None
        return Result(f"{' '.join(self.uses.words)} passages", passage_table(self.uses.study, self.table.rows))

    def _source_of(self, uses: Uses, item: Passage) -> tuple[str, str]:
        """Its document's fields, or else its place: a part that may be cut, and one that may not."""
        fields = uses.study.documents.fields
        own = fields.of(item.document)
        values = list(own.values())
        if not values:
            return item.file.rpartition("/")[2], f":{item.line}" if item.line > 1 else ""
        years = [value for name, value in own.items() if _is_year(value, fields.columns[name].values)]
        years = ([year for year in years if year != values[0]] or years)[:1] if len(values) > 1 else []
        names = [value for value in values if value not in years][: 2 if self.size.width > 100 else 1]
        return ", ".join(names), "".join(f", {year}" for year in years)

    def _draw(self, uses: Uses, keep_place: bool) -> None:
        vocabulary, has_items = uses.study.lexicon.vocabulary, uses.study.settings.has_items
        width = self._drawn_for = self.size.width
        first = (self._passages.rows[at] for at in range(min(len(uses), _MEASURED)))
        needed = max((cell_len("".join(self._source_of(uses, item))) for item in first), default=0)
        place_width = min(needed, max(width // 4, min(width // 3, 15)))
        room = max(width - place_width - 5, 20)
        spellings = (r"[\W_]+".join(map(re.escape, vocabulary.label(word).split("_"))) for word in uses.neighbours)
        other = re.compile(rf"(?i)\b(?:{'|'.join(spellings)})\b") if uses.neighbours else None

        def cells(item: Passage) -> list[Content]:
            if vocabulary.labels:
                (before, match, after), lead = _titled(item, vocabulary.label), room // 4
            else:
                (before, match, after), lead = (item.before, item.match, item.after), room * 2 // 5
                if other:
                    before, after, lead = _with_both(item, other, room, lead)
            text = Content(_tail(before, lead)) + content(match, "bold $text-accent") + content(after[:room])
            if other:
                text = text.highlight_regex(other, style="bold $primary")
            start, end = map(content, self._source_of(uses, item))
            source = start.truncate(max(place_width - len(end), 1), ellipsis=True) + end
            return [source.stylize("$foreground 75%"), _head(text, room)]

        self.show(self._passages, None, ("", ""), cells, keep_place)
        subtitle = (
            f"{len(uses):,} in {counted(uses.documents, 'basket' if uses.study.settings.group_by else 'document')}"
        )
        if width > 70 and len(uses) > 1 and not has_items:
            subtitle += f" · {ORDERS.get(uses.order, uses.order)}"
        self.border_subtitle = subtitle

    def on_resize(self) -> None:
        if self.uses is not None and self._drawn_for != self.size.width:
            self._draw(self.uses, keep_place=True)

    def on_result_table_row_selected(self, event: ResultTable.RowSelected) -> None:
        event.stop()
        if self.uses is not None and (item := self.current):
            text = content(item.before) + content(item.match, "bold $text-accent") + content(item.after)
            read_passage(self, item.place, self.uses.study.documents.fields.of(item.document), text)


class PassagesPanel(QuestionPanel):
    """The passages of the word that it is told to `follow`, or those of them that it is told to `select`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        entry("choose_order", "Order of the passages", "Spread the passages out, or sort them by their context")
    ]

    def __init__(self, id: str | None = None) -> None:
        super().__init__(title="Passages", id=id)
        self.table: PassageTable = PassageTable()
        self.selection: Selection | None = None
        self._prefix = ""
        self._order = "spread"
        self._followed: tuple[str | None, str | None, bool] = (None, None, False)

    def ask_of(self, model: Subject) -> None:
        """Show the text of another model than the open one, under its name."""
        self.held = OpenSubject(model.embedding, model.path, state_of(self).studies, None)
        self._prefix = model.name

    def follow(self, word: str | None, neighbour: str | None = None, anywhere: bool = False) -> None:
        """With a neighbour: where the two are together or, if they never are, the neighbour alone."""
        if self._followed != (followed := (word, neighbour, anywhere and bool(neighbour))):
            self._followed = followed
            self._ask_followed()

    def select(self, selection: Selection | None) -> None:
        """It is of all the word's uses, whatever the neighbour."""
        if selection is not self.selection:
            before, self.selection = self.selection, selection
            self._ask_followed()
            if self.finding and not self.is_busy:
                self.draw(self.finding, keep_place=bool(before and selection and self.has_focus_within))

    def _ask_followed(self) -> None:
        word, neighbour, anywhere = self._followed
        asked = partial(Passages, all=True, order=self._order, context=_CONTEXT)
        if self.selection:
            word, neighbour, anywhere = self.selection.word or word, None, False
        self.question = asked(word, neighbour, anywhere=anywhere) if word else None

    def result(self) -> Result | None:
        return self.table.result() if self.selection else super().result()

    def draw(self, finding: Finding, keep_place: bool = False) -> None:
        uses: Uses = finding.details
        word, neighbour, _ = self._followed
        if self.selection:
            self.table.show_uses(self.selection.of(uses), self._prefix, f" · {self.selection.remark}", keep_place)
        elif not len(uses) and isinstance(self.question, Passages) and self.question.neighbour:
            self.question = replace(self.question, word=self.question.neighbour, neighbour=None)
        elif word and neighbour and len(uses.words) == 1:
            self.table.show_uses(uses, self._prefix, f" (never beside {uses.study.lexicon.vocabulary.label(word)})")
        else:
            self.table.show_uses(uses, self._prefix)

    def remarks(self, finding: Finding) -> list[str]:
        return []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "edit" and super().check_action(action, parameters)

    @exchange
    async def action_choose_order(self) -> None:
        self._order = await pick("Order of the passages", {words.capitalize(): name for name, words in ORDERS.items()})
        if isinstance(self.question, Passages):
            self.question = replace(self.question, order=self._order)
