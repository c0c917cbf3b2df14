"""What Explore's tabs share: the word that they follow, and the uses that they select for the passages.

A tab is a `WordView` and a line in `view_tabs.py`:

    class CountsView(WordView):
        def question_for(self, topic, last):        # asked while the tab shows
            return replace(last or Counts(topic.word), word=topic.word)

        def selection(self):                        # the passages follow it, while the keys are in the tab or in them
            return Selection("1836–1881", among=documents)
"""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.binding import Binding
from textual.message import Message

from w2vtui.analysis.question import Question
from w2vtui.corpus.fields import NoFieldsError
from w2vtui.errors import W2VError
from w2vtui.results.finding import Finding
from w2vtui.tui.widgets.passages import Selection
from w2vtui.tui.widgets.question_panel import QuestionPanel
from w2vtui.vectors.answers import Answer
from w2vtui.vectors.query_syntax import quoted

_MOST_COMPARED = 5


def rate_text(per_million: float, largest: float) -> str:
    """A rate, as wide as the largest."""
    text = f"{per_million:,.0f}" if per_million >= 9.95 or not per_million else f"{per_million:.1f}"
    return text.rjust(max(len(f"{largest:,.0f}"), 3))


@dataclass(frozen=True)
class Topic:
    """What a query is about, for the panels that read the text."""

    word: str  # as `Study.term` takes it: a word, several in a row, @LIST, or any of them with a condition
    others: tuple[str, ...] = ()  # what the query compares it with: words, lists, or an axis such as he:she
    beside: str | None = None  # the passages are those that it shares with this word
    is_answer: bool = False  # the query has no one word, so this is its selected answer
    matrix: str | None = None

    @classmethod
    def of(cls, answer: Answer, selected: str | None, is_together: bool, matrix: str | None) -> "Topic":
        words = list(dict.fromkeys(answer.inputs))
        if answer.other:  # whose words are another text's
            return cls(words[0], matrix=matrix)
        if answer.kind == "similarity" and len(words) > 1:
            return cls(words[0], (words[1],), words[1], matrix=matrix)
        if len(words) == 1 or not selected:
            return cls(words[0], beside=selected if is_together else None, matrix=matrix)
        others: list[str] = []
        if answer.axis:
            names = [quoted(word.name) for word in answer.axis.words]
            others = [", ".join(map(":".join, zip(names[::2], names[1::2], strict=True)))]
        elif answer.kind in ("grid", "odd"):
            others = [word for word in words if word != selected][:_MOST_COMPARED]
        return cls(selected, tuple(others), is_answer=True, matrix=matrix)


class WordView(QuestionPanel):
    """A tab that asks about the query's word. What its form sets is kept from word to word of one model."""

    ALLOW_MAXIMIZE = True
    DEFAULT_CSS = "WordView ResultTable { overflow-x: hidden; }"
    # Keys for the passages, while this tab shows. Each one's action is a method here, and is given the use under their
    # cursor: `key("move", "move", …)` calls `action_move(token)`, with the place of the use's first token.
    PASSAGE_BINDINGS: ClassVar[list[Binding]] = []

    class Selected(Message):
        """Post it when `selection` has changed. A new answer and a move in a `ResultTable` need none."""

    def __init__(self, title: str) -> None:
        super().__init__(title=title)
        self.topic: Topic | None = None
        self._last: Question | None = None  # which outlasts a query that has no word
        self._lexicon: object = None
        self._lacks_fields = False

    def question_for(self, topic: Topic, last: Any) -> Question:
        """`last` is the question before, if it was of this model."""
        raise NotImplementedError

    def selection(self) -> Selection | None:
        """Called only while there is a finding. None leaves the passages as they are on the map's tab."""
        return None

    def follow(self, topic: Topic | None) -> None:
        subject = self.subject()
        lexicon = subject and subject.embedding.lexicon
        if topic != self.topic or lexicon is not self._lexicon:
            self._last = (self.question or self._last) if lexicon is self._lexicon else None
            self._lexicon = lexicon
            self.topic = topic
            self.question = self.question_for(topic, self._last) if topic else None

    def titled(self, word: str) -> str:
        """The word for a title, which says so if it is not one that was typed."""
        return f"{word} (the selected answer)" if self.topic and self.topic.is_answer else word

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
