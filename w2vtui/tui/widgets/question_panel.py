"""The one panel that runs any question, and the form in which a question is set.

    panel = QuestionPanel(Counts)       # in a page's `body`
    panel.question = Counts("whale")    # it is asked as soon as the panel shows

The panel owns the progress bar, cancelling (Esc), errors, notes, the form (e) and asking again (r). The page's Save and
Copy find its finding by themselves. To draw more than a table, override `body`, `draw` and `clear`.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.dom import DOMNode
from textual.message import Message
from textual.reactive import var

from w2vtui.analysis.question import FieldsQuestion, Question, Subject, TextQuestion
from w2vtui.analysis.word_map import Map
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError, W2VError, explain
from w2vtui.results.finding import Finding
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.form import Form, is_condition, line_name, naming_lines
from w2vtui.tui.keys import key
from w2vtui.tui.panel_results import Result, ResultSource, is_showing
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.widgets.results import ResultTable
from w2vtui.tui.widgets.task_bar import TaskBar

_SET_FOR_THE_MODEL = ("fields_from", "metadata", "remember", "forget")  # once, under Fields, and not in each form


def _within_scope(node: DOMNode, question: Question, subject: Subject) -> Question:
    """With the fields and conditions that the user has given the model."""
    if not isinstance(question, FieldsQuestion):
        return question
    scope = state_of(node).studies.scope_of(subject.embedding)
    question = replace(
        question, fields_from=question.fields_from or scope.fields_from, metadata=question.metadata or scope.metadata
    )
    if not (isinstance(question, TextQuestion) or (isinstance(question, Map) and question.documents)):
        return question
    return replace(question, where="; ".join(dict.fromkeys(filter(None, (scope.where, question.where)))))


async def fill_in(
    node: DOMNode, kind: type[Question], title: str, values: dict[str, Any], fixed: Collection[str] = ()
) -> Any:
    """A question from its form, in which `values` stand in place of the defaults. Await it in an `exchange`.

    The `fixed` parameters keep their values, and are not in the form.
    """
    options = {name: option for name, option in kind.options().items() if name not in (*_SET_FOR_THE_MODEL, *fixed)}
    kept = {name: value for name, value in values.items() if name in kind.options() and name not in options}

    def make(**typed: Any) -> Question:
        if missing := [name for name in options if name not in typed and name not in kind.defaults()]:
            raise UsageError(f"Fill in “{line_name(missing[0], options)}”.")
        return kind(**kept, **typed)

    fields, subject = [], state_of(node).subject()
    if subject and any(option.metavar == "FIELD" or is_condition(name, option) for name, option in options.items()):
        fields = await in_background(node, subject.fields)
    problem = ""
    while True:
        question = await Form(title, options, kind.defaults() | values, make, fields, problem).reply()
        try:
            if subject and fields:
                await in_background(node, partial(_within_scope(node, question, subject).check_against, subject))
            return question
        except W2VError as error:
            values, problem = vars(question), str(error)


class QuestionPanel(Vertical, ResultSource):
    """Asks its `question` of the open model while it shows, and again when that, the model or its fields change.

    A run's newer weights are not such a change, so that an answer does not move under its reader: see `ask_again`.
    """

    DEFAULT_CSS = "QuestionPanel { width: 1fr; height: 1fr; }"
    # They work while the focus is in the panel. For the whole page, see `QuestionPage`.
    BINDINGS: ClassVar[list[BindingType]] = [
        key("edit", "edit", "Edit", "Change what is asked"),
        key("run", "ask_again", "Again", "Ask again, of the latest vectors", show=False),
    ]

    question: var[Question | None] = var(None, init=False)

    @dataclass
    class Answered(Message):
        """Sent after `draw`; or after `clear`, with no finding."""

        panel: "QuestionPanel"
        finding: Finding | None

        @property
        def control(self) -> "QuestionPanel":
            return self.panel

    def __init__(self, kind: type[Question] | None = None, title: str = "", id: str | None = None) -> None:
        """`kind` is what the form asks for while there is no question yet."""
        super().__init__(id=id)
        self.kind = kind
        self.title = title
        self.first_values: dict[str, Any] = {}  # for that form, in place of the defaults
        self.fixed: Collection[str] = ()  # parameters that the page sets, and the form leaves out
        self.held: Subject | None = None  # a copy of the weights to ask, in place of the latest
        self.finding: Finding | None = None
        self.table = ResultTable(title)
        self.task_bar = TaskBar(hides=True)
        self._asked: object = None  # all that the answer, shown or under way, depends on

    def body(self) -> ComposeResult:
        yield self.table

    def work(self, question: Question, subject: Subject, progress: OnProgress) -> Finding:
        """What runs in the background."""
        return question.ask(subject, progress)

    def draw(self, finding: Finding) -> None:
        self.table.show(finding.shown() if finding.shown else finding.table, finding.subject)

    def clear(self, reason: str) -> None:
        """Show that there is no answer, and why: an error, or nothing while the first answer is on its way."""
        self.table.say(reason, self.title)

    def remarks(self, finding: Finding) -> list[str]:
        """For the lines under the answer, which take no room while there are none."""
        return [finding.summary, *finding.notes]

    def subject(self) -> Subject | None:
        """Override it to ask about another model than the open one."""
        return self.held or state_of(self).subject()

    def compose(self) -> ComposeResult:
        yield from self.body()
        yield self.task_bar

    def on_mount(self) -> None:
        self.set_interval(0.25, self._keep_up)
        self.call_later(self._keep_up)

    def on_show(self) -> None:
        self._keep_up()

    def watch_question(self) -> None:
        if self.is_mounted:
            self._keep_up()

    @property
    def is_busy(self) -> bool:
        return self.task_bar.is_busy

    def ask(self, question: Question | None) -> None:
        """Even if it is the question that was asked before."""
        self.set_reactive(QuestionPanel.question, question)
        self.ask_again()

    def ask_again(self) -> None:
        """Of a run's latest weights, and of lists as they are now."""
        self._asked = None
        self._keep_up()

    @property
    def is_wanted(self) -> bool:
        """It asks nothing until it is."""
        return is_showing(self)

    def _keep_up(self) -> None:
        if not self.is_wanted:
            if self.is_busy:
                self.task_bar.cancel()
                self._asked = None
            return
        question, subject = self.question, self.subject()
        if question is None or subject is None:
            if self._asked or self.finding:
                self._asked = None
                self.task_bar.cancel()
                self._show(None)
            return
        question = _within_scope(self, question, subject)
        if self._asked != (
            asked := (question, subject.embedding.lexicon, subject.embedding.model.added_fields.content)
        ):
            self._asked = asked
            if not self.finding:  # what is said in its place is not about this question
                self.clear("")
            self.task_bar.start(
                "Working", partial(self.work, question, subject), self._show, self.refuse, self._stopped
            )

    def _show(self, finding: Finding | None, reason: str = "") -> None:
        self.finding = finding
        if finding:
            self.draw(finding)
        else:
            self.clear(reason)
        self.task_bar.say(naming_lines(" ".join(self.remarks(finding)).strip()) if finding else "")
        self.post_message(self.Answered(self, finding))

    def refuse(self, error: Exception) -> None:
        self._show(None, naming_lines(explain(error), self.kind.options() if self.kind else None))

    def _stopped(self) -> None:
        """The answer before is not that of the question, so it goes."""
        self._show(None, "Cancelled. Press r to ask again.")

    def result(self) -> Result | None:
        return Result.of(self.finding) if self.finding else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = {"edit": bool(self.question or self.kind), "ask_again": bool(self.question)}
        return applies.get(action, True)

    def action_ask_again(self) -> None:
        self.ask_again()

    @exchange
    async def action_edit(self) -> None:
        kind = type(self.question) if self.question else self.kind
        assert kind
        values = vars(self.question) if self.question else self.first_values
        self.ask(await fill_in(self, kind, self.title or kind.__name__, values, self.fixed))


class SteadyPanel(QuestionPanel):
    """While a run trains, it keeps to one copy of the weights until `ask_again`, since each copy takes slow work."""

    _held_for: Question | None = None

    def subject(self) -> Subject | None:
        latest = state_of(self).subject()
        is_same_model = self.held and latest and self.held.embedding.lexicon is latest.embedding.lexicon
        is_answered = self.question == self._held_for  # and what follows from that answer must agree with it
        if not (is_same_model and (state_of(self).opened.is_live or is_answered)):
            self.held = latest
        self._held_for = self.question
        return self.held

    def which_weights(self) -> str:
        """A remark, while the run trains."""
        if state_of(self).opened.is_live and self.held and (record := self.held.embedding.record):
            return f"These are by the weights at {record.progress.share:.0%} of the run; r takes the latest."
        return ""

    def ask_again(self) -> None:
        self.held = None
        super().ask_again()
