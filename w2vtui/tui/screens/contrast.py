"""Contrast: which words two groups of documents use differently."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from w2vtui.analysis.contrast import CAUTION, LEVEL, Contrast, contrast
from w2vtui.analysis.sides import choose_sides
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import Condition, with_condition
from w2vtui.display import short_number
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.conditions import ask_for_condition
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.screens.scoping import offer_scope_menu, with_fields
from w2vtui.tui.text import palette, plain, word
from w2vtui.tui.widgets.empty_state import EmptyState
from w2vtui.tui.widgets.passages import Passages
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.task_bar import TaskBar

_UNIT_NAMES = ("author", "writer", "speaker", "user", "customer", "source")
_INVITATION = "See which words two groups use differently, such as early and late books."
_NO_FIELDS = "Groups need fields, such as a year or an author, and there are none."
_KEY = "z is the size of the difference; * marks one unlikely to be chance (q)."


class ContrastPage(SidePage):
    HELP = """
Every common word is tested for whether two groups of documents put different things around it. z is the size of the \
difference. q is the share of false findings to expect among the words down to that one; a * marks those under 0.05.

Books by one author are alike, so whole units are shuffled between the groups to see what chance would give. Choose \
the largest thing that your documents share, such as their author. With the wrong unit, one author's habits pass for \
a difference between the groups.
"""
    DEFAULT_CSS = """
    ContrastPage {
        #groups { height: auto; max-height: 2; padding: 0 1; }
        #differing { width: 29; overflow-x: hidden; }
        &.wide #differing { width: 50; }
        .near { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """
    AUTO_FOCUS = "#differing"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "choose(0)", "Group A", tooltip="Choose the first group"),
        Binding("b", "choose(1)", "Group B", tooltip="Choose the second group; at first it is all the rest"),
        Binding("u", "choose_unit", "Compare by", tooltip="Choose what is shuffled whole, such as the author"),
        Binding("w", "choose_word", "Word", tooltip="Show a word of your choice"),
        Binding("F", "scope", "Fields", show=False, tooltip="Give the documents fields, or use only some of them"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.groups, self.unit = ["", ""], ""
        self.result: Contrast | None = None
        self.differing, self.task_bar = ResultTable("Words that differ", "differing"), TaskBar()
        self.near, self.passages = [Static(classes="near") for _ in "AB"], [Passages() for _ in "AB"]
        self.nothing = EmptyState("", "")
        self._fields: Sequence[FieldCensus] = []
        self._shower = Background(self)

    def body(self) -> ComposeResult:
        yield Static(id="groups")
        yield self.nothing
        with Horizontal(id="contrast"):
            yield self.differing
            with Vertical():
                for near, passages in zip(self.near, self.passages, strict=True):
                    yield from (near, passages)
        yield self.task_bar

    def on_mount(self) -> None:
        self._show_groups()
        self._begin()

    def _begin(self) -> None:
        def ask(fields: Sequence[FieldCensus]) -> None:
            self._fields = fields
            likely = [field.name for name in _UNIT_NAMES for field in fields if name in field.name.lower()]
            self.unit = self.unit or next(iter(likely), "")
            if not fields:
                self.nothing.say(_NO_FIELDS, "Press F to add some.")
            elif self.groups[0]:
                self._test()
            else:
                self.nothing.say(_INVITATION, "Press a to choose the first group.")
                self.action_choose(0)

        with_fields(self, self.embedding, ask)

    def action_scope(self) -> None:
        offer_scope_menu(self, self.embedding, self._begin)

    def _set(self, side: int, conditions: str) -> None:
        self.groups[side] = conditions
        self._test()

    def action_choose(self, side: int) -> None:
        def ask(kept: str) -> None:
            def add(condition: Condition) -> None:
                self._set(side, with_condition(kept, condition))

            ask_for_condition(self.app, self._fields, add, f"Group {'AB'[side]}: by which field?")

        if not self._fields:
            self.action_scope()
        elif not self.groups[side]:
            ask("")
        else:
            menu: dict[str, Callable[[], object]] = {
                "Choose it anew…": partial(ask, ""),
                "Add a value or a condition…": partial(ask, self.groups[side]),
            }
            rest = {"All the rest": partial(self._set, 1, "")} if side else {}
            offer_menu(self.app, f"Group {'AB'[side]}: {self.groups[side]}", menu | rest)

    def action_choose_unit(self) -> None:
        def use(unit: str) -> None:
            self.unit = unit
            self._test()

        menu = {f"{field.name:<16} {field.distinct:,} values": partial(use, field.name) for field in self._fields}
        offer_menu(
            self.app,
            "Compare by: what do your documents share, such as an author?",
            menu | {"Each document": partial(use, "")},
        )

    def _show_groups(self) -> None:
        colours, sides = palette(self), self.result.sides if self.result else None
        names = (self.groups[0] or "not chosen", self.groups[1] or "the rest")
        parts = [
            plain(f"{'AB'[side]} ", f"bold {colours.series[side]}")
            + plain(name)
            + plain(f" ({sides.counted(side)})" if sides else "", colours.muted)
            for side, name in enumerate(names)
        ]
        unit = plain("compared by ", colours.muted) + plain(self.unit or "document")
        self.query_one("#groups", Static).update(Text("   ").join([*parts, unit] * bool(self.groups[0])))
        self.query_one("#contrast").display, self.nothing.display = bool(sides), not sides

    def _test(self) -> None:
        embedding, (a, b), unit, self.result = self.embedding, self.groups, self.unit, None

        def work(progress: Callable[[float], None]) -> Contrast:
            study = self.state.studies.open(embedding, progress)
            return contrast(study, embedding.vectors(self.matrix), choose_sides(study, a, b, unit), progress=progress)

        self._shower.cancel()
        self.differing.empty("Words that differ")
        for near, passages in zip(self.near, self.passages, strict=True):
            near.update("")
            passages.forget()
        self._show_groups()
        if a:
            self.nothing.say("Testing each common word…", "")
            hint = "Press a or b to change a group, or u to change what is compared."
            self.task_bar.start(
                "Testing", work, self._show, lambda _: self.nothing.say("These cannot be compared.", hint)
            )

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def redraw(self) -> None:
        if self.result:
            self._show(self.result, keep_place=True)

    def _show(self, result: Contrast, keep_place: bool = False) -> None:
        self.result, colours, is_wide = result, palette(self), self.has_class("wide")
        label = result.study.lexicon.vocabulary.label

        def cells(row: tuple[Any, ...]) -> list[Text]:
            name, z, _, q, *counts = row
            shown, style = word(name, shown=label(name)), "" if q < LEVEL else colours.muted
            shown.truncate(18 if is_wide else 11, overflow="ellipsis")
            return [
                shown,
                Text(f"{z:.1f}", style, justify="right"),
                Text(f"{max(q, 0.001):.3f}" + "*" * (q < LEVEL), style),
                *(Text(short_number(count), colours.muted, justify="right") for count in counts * is_wide),
            ]

        title = result.summary() if is_wide else f"{result.flagged:,} of {len(result.table.rows):,} differ"
        self.differing.finding = result.finding().with_matrix(self.matrix)
        self.differing.show(result.table, title, ("word", "z", "q", *["in A", "in B"] * is_wide), cells, keep_place)
        self.task_bar.say(" ".join([*result.sides.notes, _KEY, CAUTION]))
        self._show_groups()
        self._follow_cursor()

    @on(ResultTable.RowHighlighted, "#differing")
    def _follow_cursor(self) -> None:
        if row := self.differing.current:
            self.show_word(row[0])

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.show_word(text, say=True)

    def action_choose_word(self) -> None:
        ask_for(self.app, "Side by side", {"Word": ""}, partial(self.show_word, say=True))

    def _fitted(self, words: list[str]) -> Text:
        """As many whole words as the line holds."""
        label, room, line = (
            self.embedding.vocabulary.label,
            self.size.width - self.differing.outer_size.width - 13,
            Text(),
        )
        for name in words:
            if not line or line.cell_len + word(label(name)).cell_len < room:
                line += word(name, shown=label(name)) + " "
        return line

    def show_word(self, typed: str, say: bool = False) -> None:
        if not (result := self.result):
            return

        def find() -> tuple[str, tuple[list[str], list[str]]]:
            return (name := result.study.term(typed).name), result.near(name)

        def show(found: tuple[str, tuple[list[str], list[str]]]) -> None:
            name, colours = found[0], palette(self)
            for side, words in enumerate(found[1]):
                heading = plain(f"In {'AB'[side]}, near ", f"bold {colours.series[side]}")
                self.near[side].update(heading + (self._fitted(words) or plain("nothing of its own")))
                self.passages[side].prefix = result.sides.names()[side]
                self.passages[side].list_from(partial(result.passages, name, side))
            if say:
                self.task_bar.say(result.verdict(name))

        self._shower.start(find, show)
