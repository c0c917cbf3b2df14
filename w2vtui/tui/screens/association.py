"""The association test."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import OptionList, Static

from w2vtui.analysis.association_finding import association_finding, short_name
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.experiments.replicas import load_replicas
from w2vtui.files.preferences import recall_list, remember
from w2vtui.lists.list_text import written
from w2vtui.lists.saved_lists import find_list, overview, read_or_split
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.options import Options
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.text import lines, palette, plain, word
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.task_bar import TaskBar
from w2vtui.vectors.query_syntax import word_list

_ROLES = ("Targets X", "Targets Y", "Attributes A", "Attributes B")
_EXAMPLES = ("flowers", "insects", "pleasant words", "unpleasant words")


def _two_way_bar(share: float, side: int) -> str:
    drawn = "━" * round(abs(share) * side)
    return f"{drawn * (share < 0):>{side}}│{drawn * (share > 0):<{side}}"


class AssociationPage(SidePage):
    HELP = """
Does X go with A, and Y with B? Enter picks each of the four lists. A word's association is its mean cosine to \
A less that to B. The effect is the gap between X's mean and Y's, in standard deviations; it is at most 2 for lists of \
one size.

p is the share of ways to split the targets in two that give as large a gap. Words of one topic move together, so that \
p is often small for any attributes; shuffling the attributes shows whether yours matter. With replicas (made on \
Runs), the test is repeated on each.
"""
    DEFAULT_CSS = """
    AssociationPage Options.panel { height: 6; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
    AssociationPage Options.panel > .option-list--option-highlighted { background: $foreground 8%; color: $foreground; }
    AssociationPage Options.panel:focus > .option-list--option-highlighted { background: $primary 30%; }
    AssociationPage #verdict { height: auto; padding: 0 1; }
    AssociationPage ResultTable { overflow-x: hidden; }
    """
    AUTO_FOCUS = "Options"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "swap", "Swap X, Y", tooltip="Swap the two lists of targets, to test the other direction"),
        Binding("r", "run", "Again", tooltip="Test again, with the lists and the vectors as they are now"),
        Binding("z", "enlarge", "Enlarge", tooltip="Give the words the whole screen, or undo that"),
    ]

    def __init__(self, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.lists = [*recall_list("association"), "", "", "", ""][:4]  # each as the command takes it
        self.chooser, self.words, self.task_bar = Options(classes="panel"), ResultTable("Words"), TaskBar()
        self.chooser.border_title = "Does X go with A, and Y with B?"
        self.verdict = Static(id="verdict")
        self._result: tuple[Finding, list[str]] | None = None

    def body(self) -> ComposeResult:
        yield self.chooser
        yield self.verdict
        yield self.task_bar
        yield self.words

    def on_mount(self) -> None:
        self.action_run()

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def _line(self, at: int) -> Text:
        colours, given, role = palette(self), self.lists[at], f"{_ROLES[at]:<14}"
        if not given:
            return Text.assemble(role, (f"such as {_EXAMPLES[at]}", colours.muted))
        try:
            words = read_or_split(given)
        except W2VError as error:
            return Text.assemble(role, plain(error.cause, colours.warning))
        return Text.assemble(role, plain(short_name(given), "bold"), plain(f"  {listed(words, 4)}", colours.muted))

    def redraw(self) -> None:
        place = self.chooser.highlighted or 0
        self.chooser.set_options(map(self._line, range(4))).highlighted = place
        self.verdict.display = self._result is not None
        if self._result is None:
            sentence = "Does your text tie two kinds of word (X, Y) to two qualities (A, B)?"
            self.words.say(sentence, "Words", "" if all(self.lists) else "Press Enter to pick each of the four lists.")
            return
        finding, (verdict, *figures) = self._result
        self.verdict.update(lines(plain(verdict, "bold"), *map(plain, figures)))
        self._show_words(finding.table)
        self.words.finding = finding

    def _show_words(self, table: Table) -> None:
        colours, label = palette(self), self.embedding.vocabulary.label
        largest, has_replicas = max(abs(row[3]) for row in table.rows), "low" in table.columns
        word_width = min(max(plain(label(row[0])).cell_len for row in table.rows), 24)
        side = max(min((self.size.width - max(word_width, 4) - 24 - 18 * has_replicas) // 2, 40), 3)

        def cells(row: tuple[Any, ...]) -> list[Text]:
            colour, name = colours.primary if row[1] == "x" else colours.accent, word(row[0], shown=label(row[0]))
            name.truncate(word_width, overflow="ellipsis")
            picture = Text(_two_way_bar(row[3] / largest, side), colour)
            shown = [name, Text(row[1].upper(), colour), Text(f"{row[3]:+.3f}"), picture]
            if has_replicas:
                shown.append(Text("" if row[4] is None else f"{row[4]:+.3f} to {row[5]:+.3f}", colours.muted))
            return shown

        a, b = (short_name(given)[: max(side - 3, 1)] for given in self.lists[2:])
        headings = ["word", "in", "leans", f"{'← ' + b:>{side - 1}}   {a} →", *["in replicas"] * has_replicas]
        self.words.show(table, "Words", headings, cells, keep_place=True)

    @on(OptionList.OptionSelected)
    def _pick(self, event: OptionList.OptionSelected) -> None:
        at = event.option_index
        menu: dict[str, Callable[[], object]] = {
            "Type the words…": partial(self._ask_words, at),
            "A file of words…": partial(self._ask_file, at),
            **{f"@{name}  {begins}": partial(self._set, at, f"@{name}") for name, _, begins, _ in overview().rows},
        }
        if self.is_active:
            offer_menu(self.app, _ROLES[at], menu)

    def _ask_words(self, at: int) -> None:
        def typed(text: str) -> None:
            if len(words := word_list(text)) < 2:
                raise W2VError("Give two or more words; eight or more is usual.")
            self._set(at, ",".join(map(written, words)))

        given = self.lists[at]
        earlier = given if "," in given and not find_list(given) else ""
        ask_for(self.app, _ROLES[at], {"Words, with commas between them": earlier}, typed)

    def _ask_file(self, at: int) -> None:
        from w2vtui.tui.dialogs.pickers import FilePicker, pick

        pick(self.app, FilePicker(_ROLES[at]), lambda path: self._set(at, str(path)))

    def _set(self, at: int, given: str) -> None:
        self.lists[at] = given
        self.chooser.highlighted = self.lists.index("") if "" in self.lists else at
        self.action_run()

    def action_swap(self) -> None:
        self.lists[:2] = self.lists[1::-1]
        self.action_run()

    def action_enlarge(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.maximize(self.words.focus(), container=False)

    def action_run(self) -> None:
        remember("association", self.lists)
        self._result = None
        self.redraw()
        if not all(self.lists):
            self.task_bar.say("")
            return
        embedding, lists, opened = self.embedding, list(self.lists), self.state.opened
        path = None if opened.is_live else opened.path

        def test(progress: Callable[[float], None]) -> tuple[Finding, list[str]]:
            return association_finding(embedding, lists, self.matrix, load_replicas(path, embedding.model), progress)

        self.task_bar.start("Shuffling", test, self._found)

    def _found(self, result: tuple[Finding, list[str]]) -> None:
        self._result = result
        self.task_bar.say(" ".join(result[0].notes))
        self.redraw()
