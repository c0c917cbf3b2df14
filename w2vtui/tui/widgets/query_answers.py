"""The answers on Explore, which its other panels follow."""

from collections.abc import Callable
from functools import partial

from textual.widget import Widget

from w2vtui.analysis.query import Query
from w2vtui.analysis.question import Question, Subject
from w2vtui.analysis.study import Study
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UnknownWordError, W2VError
from w2vtui.results.finding import Finding
from w2vtui.tui.panel_results import is_showing
from w2vtui.tui.widgets.answer_panel import AnswerPanel
from w2vtui.tui.widgets.word_views import Topic
from w2vtui.vectors.query_syntax import Similarity, Sum, parse
from w2vtui.vectors.vectors import Vectors


class OnlyInTextError(W2VError):
    """A query is about a rare word or a run of words. That has no vector, but the tabs and passages can follow it."""

    def __init__(self, topic: Topic, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.topic = topic


def _raise_if_only_in_text(query: Query, vectors: Vectors, study: Callable[[], Study], error: W2VError) -> None:
    """For `florins`, `soviet union` and `soviet union ~ russia`."""
    matrix = query.matrix
    match parse(query.expression, lambda word: vectors.lexicon.find(word) is not None):
        case Sum([(_, word)]):
            topic = Topic(word, matrix=matrix)
        case Similarity(word, other):
            topic = Topic(word, (other,), matrix=matrix)
        case _:
            return
    unknown = [word for word in (topic.word, *topic.others) if not vectors.can_resolve(word)]
    try:
        is_in_text = all(len(study().term(run).found) for run in unknown)
    except W2VError:
        return
    if not (unknown and is_in_text):
        return
    if " " in (run := unknown[0]):
        raise OnlyInTextError(
            topic, f"“{run}” has no vector of its own.", "Over time finds the words that are used like it."
        )
    raise OnlyInTextError(topic, error.cause, error.remedy)


class QueryAnswers(AnswerPanel):
    """Leaves notes and mistakes to the page, which has a line for them under the box."""

    def __init__(self, answered: Callable[[Query, Finding], None], refused: Callable[[Exception], bool]) -> None:
        """`refused` says whether the last answer stays."""
        super().__init__("answers")
        self._answered = answered
        self._refused = refused

    @property
    def is_wanted(self) -> bool:
        """Also while a tab has its room, for that tab follows it."""
        return isinstance(self.parent, Widget) and is_showing(self.parent)

    def work(self, question: Question, subject: Subject, progress: OnProgress) -> Finding:
        assert isinstance(question, Query)
        try:
            return super().work(question, subject, progress)
        except UnknownWordError as error:
            study = partial(question.study_of, subject, progress)
            _raise_if_only_in_text(question, subject.embedding.vectors(), study, error)
            raise

    def draw(self, finding: Finding) -> None:
        super().draw(finding)
        assert isinstance(self.question, Query)
        self._answered(self.question, finding)

    def remarks(self, finding: Finding) -> list[str]:
        return []

    def refuse(self, error: Exception) -> None:
        if not self._refused(error):
            super().refuse(error)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("edit", "ask_again")  # the page does both
