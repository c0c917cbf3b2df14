"""The association test."""

from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList, Static

from w2vtui.analysis.association import Weat, short_name
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.preferences import recall_list, remember
from w2vtui.lists.saved_lists import find_list, read_or_split
from w2vtui.results.finding import Finding
from w2vtui.tui.background import exchange
from w2vtui.tui.dialogs.word_lists import pick_list
from w2vtui.tui.keys import entry, key
from w2vtui.tui.options import Options
from w2vtui.tui.screens.question_page import QuestionPage
from w2vtui.tui.text import content, palette, plain, word
from w2vtui.tui.widgets.question_panel import QuestionPanel

_ROLES = ("Targets X", "Targets Y", "Attributes A", "Attributes B")
_EXAMPLES = ("flowers", "insects", "pleasant words", "unpleasant words")


def _two_way_bar(share: float, side: int) -> str:
    drawn = "━" * round(abs(share) * side)
    return f"{drawn:>{side}}│{'':{side}}" if share < 0 else f"{'':{side}}│{drawn:<{side}}"


class AssociationPanel(QuestionPanel):
    """The verdict, and how far each target word leans."""

    DEFAULT_CSS = """
    AssociationPanel #verdict { height: auto; padding: 0 1; }
    AssociationPanel ResultTable { height: 1fr; overflow-x: hidden; }
    """

    def __init__(self) -> None:
        super().__init__(title="Words")
        self.verdict = Static(id="verdict")

    def body(self) -> ComposeResult:
        yield self.verdict
        yield self.table

    def on_resize(self) -> None:
        if self.finding:
            self.draw(self.finding)

    def clear(self, reason: str) -> None:
        self.verdict.display = False
        sentence = reason or "Does your text tie two kinds of word (X, Y) to two qualities (A, B)?"
        self.table.say(sentence, "Words", "" if self.question else "Press Enter to pick each of the four lists.")

    def draw(self, finding: Finding) -> None:
        assert isinstance(self.question, Weat)
        verdict, *figures = finding.headline
        self.verdict.display = True
        self.verdict.update(Content("\n").join([content(verdict, "bold"), *map(content, figures)]))
        table = finding.table
        colours = palette(self)
        label = subject.embedding.vocabulary.label if (subject := self.subject()) else str
        targets = table.records()
        largest = max(abs(target["association"]) for target in targets)
        word_width = min(max(plain(label(target["word"])).cell_len for target in targets), 24)
        last_headings = ["in replicas"] if "low" in table.columns else []
        side = max(min((self.size.width - max(word_width, 4) - 24 - 18 * len(last_headings)) // 2, 40), 3)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            target, role, _, leaning, *span = row
            colour = colours.primary if role == "x" else colours.accent
            name = word(target, shown=label(target))
            name.truncate(word_width, overflow="ellipsis")
            picture = Text(_two_way_bar(leaning / largest, side), colour)
            shown = [name, Text(role.upper(), colour), Text(f"{leaning:+.3f}"), picture]
            if span:
                shown.append(Text("" if None in span else "{:+.3f} to {:+.3f}".format(*span), colours.muted))
            return shown

        a, b = (short_name(given)[: max(side - 3, 1)] for given in (self.question.a, self.question.b))
        headings = ["word", "in", "leans", f"{'← ' + b:>{side - 1}}   {a} →", *last_headings]
        self.table.show(table, "Words", headings, cells, keep_place=True)

    def action_edit(self) -> None:
        """The page picks the lists."""
        self.screen.query_one(Options).focus().action_select()


class AssociationPage(QuestionPage):
    HELP = """
Does X go with A, and Y with B? Enter picks each of the four lists. A word's association is its mean cosine to \
A less that to B. The effect is the gap between X's mean and Y's, in standard deviations; it is at most 2.

p is the share of ways to split the targets in two that give as large a gap, or of ways to split the attributes, \
whichever is larger. Words of one topic move together, so either alone would pass too often. With replicas (made on \
Runs), the test is repeated on each.
"""
    DEFAULT_CSS = """
    AssociationPage Options.panel { height: 6; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    AssociationPage Options.panel > .option-list--option-highlighted { background: $foreground 8%; color: $foreground; }
    AssociationPage Options.panel:focus > .option-list--option-highlighted { background: $primary 30%; }
    """
    AUTO_FOCUS = "Options"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enlarge", "enlarge", "Enlarge", "Give the words the whole screen, or undo that"),
        entry("swap", "Swap X and Y", "Swap the two lists of targets, to test the other direction"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(AssociationPanel(), matrix)
        self.lists = [*recall_list("association"), "", "", "", ""][:4]  # each as the command takes it
        self.chooser = Options(classes="panel")
        self.chooser.border_title = "Does X go with A, and Y with B?"

    def body(self) -> ComposeResult:
        yield self.chooser
        yield self.panel

    def begin(self) -> None:
        self._test()

    def _line(self, at: int) -> Content:
        role = content(f"{_ROLES[at]:<14}")
        if not (given := self.lists[at]):
            return role + content(f"such as {_EXAMPLES[at]}", "$foreground 75%")
        try:
            words = read_or_split(given)
        except W2VError as error:
            return role + content(error.cause, "$text-warning")
        if not find_list(given):
            return role + content(listed(words, 6))
        return role + content(short_name(given), "bold") + content(f"  {listed(words, 4)}", "$foreground 75%")

    def _test(self) -> None:
        remember("association", self.lists)
        place = self.lists.index("") if "" in self.lists else self.chooser.highlighted or 0
        self.chooser.set_options(map(self._line, range(4))).highlighted = place
        if all(self.lists):
            x, y, a, b = self.lists
            self.panel.question = Weat(x, y, a, b, matrix=self.matrix)
        else:
            self.panel.clear("")

    @on(OptionList.OptionSelected)
    def _selected(self, event: OptionList.OptionSelected) -> None:
        self._pick(event.option_index)

    @exchange
    async def _pick(self, at: int) -> None:
        self.lists[at] = await pick_list(_ROLES[at], self.lists[at])
        self._test()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("swap", "enlarge"):
            return all(self.lists)
        return super().check_action(action, parameters)

    def action_edit(self) -> None:
        self._pick(self.chooser.highlighted or 0)

    def action_swap(self) -> None:
        self.lists[:2] = reversed(self.lists[:2])
        self._test()

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.maximize(self.panel.table.focus(), container=False)
