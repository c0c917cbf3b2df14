"""Contrast: which words two groups of documents use differently."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static, Tab, Tabs

from w2vtui.analysis.contrast import CAUTION, MEASURES, Contrast, Differences
from w2vtui.analysis.differences import TestedWord
from w2vtui.analysis.question import Question, Subject
from w2vtui.analysis.sides import in_words
from w2vtui.analysis.units import FEWEST_UNITS
from w2vtui.analysis.usage import KEY, Usage
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import Condition
from w2vtui.display import short_number
from w2vtui.results.finding import Finding
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.questions import ask, pick_or_type
from w2vtui.tui.keys import key
from w2vtui.tui.panel_results import Result
from w2vtui.tui.screens.scoping import TextPage
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import content, palette, plain, word
from w2vtui.tui.widgets.passages import PassageTable
from w2vtui.tui.widgets.question_panel import QuestionPanel, SteadyPanel
from w2vtui.tui.widgets.results import ResultTable

_INVITATION = "See which words two groups use differently, such as early and late books."
_NO_FIELDS = "Groups need fields, such as a year or an author, and there are none."
_STAR = "* is unlikely to be chance."
_SHORT_KEY = "“Like” could stand in its place; “near” stands beside it."
_OTHER = "Other groups…"
_STYLES = ("bold $primary", "bold $text-accent")  # of the two sides
_MOST_CATEGORIES = 12  # of a field whose two commonest values are offered


def _ready_contrasts(fields: Sequence[FieldCensus]) -> dict[str, Contrast]:
    """The two commonest values of each field that has few, and then the two halves of each that has an order."""
    ready = {}
    for field in sorted(fields, key=lambda field: field.is_ordered):
        if field.is_ordered and field.distinct > 3:
            a, b = (Condition(field.name, sign, (field.middle(),)) for sign in ("<", ">="))
        else:
            values = sorted(field.values, key=lambda value: -field.values[value])[:2]
            if not 2 <= field.distinct <= _MOST_CATEGORIES or field.values[values[1]] < FEWEST_UNITS:
                continue
            a, b = (Condition(field.name, "=", (value,)) for value in sorted(values))
        ready[f"{field.name}: {in_words(a)} against {in_words(b)}"] = Contrast(str(a), str(b))
    return ready


class _UsagePanel(QuestionPanel):
    """How each side uses one word. It asks of the vectors that were tested, so the test does not run again."""

    def __init__(self, tested: QuestionPanel) -> None:
        super().__init__(id="usage")
        self._tested = tested
        self.near = [Static(classes="near") for _ in "AB"]
        self.passages = [PassageTable() for _ in "AB"]

    def subject(self) -> Subject | None:
        return self._tested.subject()

    def body(self) -> ComposeResult:
        for near, passages in zip(self.near, self.passages, strict=True):
            yield from (near, passages)

    def _fitted(self, usage: Usage, names: Iterable[str], otherwise: str) -> Text:
        """As many whole words as the line holds."""
        line = Text()
        for name in names:
            shown = word(name, shown=usage.uses.study.lexicon.vocabulary.label(name))
            if not line or line.cell_len + shown.cell_len < self.size.width - 17:
                line += shown + " "
        return line or plain(otherwise, palette(self).muted)

    def draw(self, finding: Finding) -> None:
        for side, usage in enumerate(finding.details):
            style = f"bold {palette(self).series[side]}"
            like = plain(f"{'AB'[side]}  used like ", style) + self._fitted(usage, usage.like, "too few uses to say")
            near = plain("   used near ", style) + self._fitted(usage, usage.near, "nothing of its own")
            self.near[side].update(like + "\n" + near)
            self.passages[side].show_uses(usage.uses, usage.group)

    def clear(self, reason: str) -> None:
        for near, passages in zip(self.near, self.passages, strict=True):
            near.update("")
            passages.say(reason, "Passages")

    def remarks(self, finding: Finding) -> list[str]:
        return list(finding.headline)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return False  # the page's keys change the whole contrast


class _ContrastPanel(SteadyPanel):
    """The words that were tested, beside how each side uses the one under the cursor."""

    def __init__(self) -> None:
        super().__init__(Contrast, "Contrast")
        self.measures = Tabs(*(Tab(measure.title, id=name) for name, measure in MEASURES.items()))
        self.measures.can_focus = False
        self.groups = Static(id="groups")
        self.usage = _UsagePanel(self)
        self._wanted = ""  # a word that the form named

    def body(self) -> ComposeResult:
        yield self.measures
        yield self.groups
        yield Horizontal(self.table, self.usage)

    def validate_question(self, question: Question | None) -> Question | None:
        """The list always has every word; the one that is named is shown beside it."""
        if not isinstance(question, Contrast):
            return question
        self._wanted = question.word
        self.measures.active = question.measure
        self.usage.question = None
        return replace(question, word="")

    def draw(self, finding: Finding) -> None:
        self.add_class("answered")
        found: Differences = finding.details
        parts = [
            content(f"{'AB'[side]} ", _STYLES[side])
            + content(name)
            + content(f" ({found.sides.counted(side)})", "$foreground 75%")
            for side, name in enumerate(found.sides.names())
        ]
        unit = content("compared ", "$foreground 75%") + content(found.sides.design())
        self.groups.update(Content("   ").join([*parts, unit]))
        self._list(finding, keep_place=False)
        self.show_word(self._wanted or self.table.current[0])

    def _list(self, finding: Finding, keep_place: bool) -> None:
        found: Differences = finding.details
        is_wide = self.screen.has_class("wide")

        def cells(values: tuple[Any, ...]) -> list[Text]:
            muted, row = palette(self).muted, TestedWord._make(values[: len(TestedWord._fields)])
            name = word(row.word, shown=found.study.lexicon.vocabulary.label(row.word))
            name.truncate(18 if is_wide else 11, overflow="ellipsis")
            style, mark = ("", "*") if row.differs else (muted, "")
            effect = Text(found.effect_text(row), style, justify="right")
            shown = [name, effect, Text(f"{max(row.q, 0.001):.3f}{mark}", style)]
            if is_wide:
                shown += [Text(short_number(count), muted, justify="right") for count in (row.count_a, row.count_b)]
                if found.repeats is not None:
                    shown.append(Text(f"{found.repeats[row.word]} of {found.replicas}", muted, justify="right"))
            return shown

        title = found.summary() if is_wide else f"{found.flagged:,} of {len(found.words):,} differ"
        headings = ["word", "effect", "q"]
        if is_wide:
            headings += ["in A", "in B", "replicas"] if found.replicas else ["in A", "in B"]
        self.set_class(bool(found.replicas), "replicated")
        self.table.show(finding.table, title, headings, cells, keep_place)

    def clear(self, reason: str) -> None:
        self.remove_class("answered")
        self.usage.question = None
        self.table.say(reason, self.title, "Press e to choose the groups." if reason else "")

    def remarks(self, finding: Finding) -> list[str]:
        keys = [KEY, CAUTION] if self.screen.has_class("wide") else [_SHORT_KEY]
        return [self.which_weights(), MEASURES[finding.details.measure].key, _STAR, *keys, *finding.notes]

    def result(self) -> Result | None:
        focused = next((table for table in self.usage.passages if table.has_focus), None)
        return focused.result() if focused else super().result()

    def on_resize(self) -> None:
        if self.finding:
            self._list(self.finding, keep_place=True)

    @on(ResultTable.RowHighlighted)
    def _follow_cursor(self, event: ResultTable.RowHighlighted) -> None:
        if event.table is self.table and self.table.current:
            self.show_word(self.table.current[0])

    @on(Tabs.TabActivated)
    def _follow_tab(self) -> None:
        self.first_values["measure"] = self.measures.active
        if isinstance(self.question, Contrast) and self.question.measure != self.measures.active:
            self.question = replace(self.question, measure=self.measures.active)

    def show_word(self, typed: str) -> None:
        if self.finding and isinstance(self.question, Contrast):
            self.usage.question = replace(self.question, word=typed)

    @exchange
    async def action_edit(self) -> None:
        subject = state_of(self).subject()
        fields = await in_background(self, subject.fields) if subject else []
        if not fields:
            self.table.say(_NO_FIELDS, self.title, "Press f to add some, and then e.")
            return
        if not self.question:
            self.clear(_INVITATION)
            if ready := _ready_contrasts(fields):
                chosen, typed = await pick_or_type("Compare which groups?", {**ready, _OTHER: None}, _OTHER)
                if chosen or typed:
                    self.ask(replace(chosen or Contrast(typed), **self.first_values))
                    return
        super().action_edit()


class ContrastPage(TextPage):
    HELP = """
Every common word is tested for whether two groups of documents put different things around it or, on the second tab, \
for whether one says it more. The effect is how large the difference is. q is the share of false findings to expect \
among the words that are as sure as that one; a * marks those under 0.05. They come first, the largest effect leading.

Beside the list is how each group uses the word under the cursor. It is “used like” the words that could stand in its \
place there, and “used near” those that this group puts beside it more than the other does.

Books by one author are alike, so whole units are shuffled between the groups to see what chance would give. The \
unit is found from the fields, and named above the words: it is the largest thing that documents share and that keeps \
to one group, such as their author. If the groups also differ in era or genre, name that field beside “within”, and \
like is compared only with like.
"""
    DEFAULT_CSS = """
    ContrastPage {
        #groups { height: auto; max-height: 2; padding: 0 1; }
        #groups, #usage { display: none; }
        .answered #groups, .answered #usage { display: block; }
        .answered > Horizontal > ResultTable { width: 32; overflow-x: hidden; }
        &.wide .answered > Horizontal > ResultTable { width: 54; }
        &.wide .answered.replicated > Horizontal > ResultTable { width: 64; }
        .near { height: 2; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("view", "next_measure", "Measure", "Words that are used differently, or words that are said more"),
        key("word", "choose_word", "Word", "Show a word of your choice"),
    ]
    panel: _ContrastPanel

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(_ContrastPanel(), matrix)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return bool(self.panel.finding) if action == "choose_word" else super().check_action(action, parameters)

    def other_findings(self) -> list[Finding]:
        return [found] if (found := self.panel.usage.finding) else []

    def action_next_measure(self) -> None:
        self.panel.measures.action_next_tab()

    def word_clicked(self, text: str, is_word: bool) -> None:
        self.panel.show_word(text)

    @exchange
    async def action_choose_word(self) -> None:
        self.panel.show_word(await ask("Side by side", "A word"))
