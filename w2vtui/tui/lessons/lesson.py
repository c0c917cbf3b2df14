"""What a lesson is (a few words, some knobs, and pictures that follow them), and the guide around it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import Any, ClassVar, Generic, TypeVar

from rich.style import Style

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.training.reference import Prediction
from w2vtui.training.toy import Place, ToyText
from w2vtui.tui.lessons.board import Board, shortened, width_of
from w2vtui.tui.widgets.canvas import Part

Value = TypeVar("Value")


@dataclass
class Knob(Generic[Value]):
    """A value that the user changes, among a few."""

    name: str
    values: Sequence[Value]
    at: int = 0
    show: Callable[[Value], str] = str

    @property
    def value(self) -> Value:
        return self.values[self.at]

    def turn(self, by: int) -> None:
        self.at = (self.at + by) % len(self.values)


class Lesson:
    NAME: ClassVar[str]  # one short word
    TITLE: ClassVar[str]
    SAYS: ClassVar[str]  # three lines of 78 columns; a term that it explains stands between asterisks
    TRY: ClassVar[str]  # shown where there is room, as are the notes and the second picture
    NOTES: ClassVar[tuple[str, ...]] = ()
    MORE: ClassVar[str]  # the second picture's title
    SHARE: ClassVar[float] = 0.55  # of the height, for the first picture
    KEYS: ClassVar[tuple[str, ...]] = ("step",)  # which of the page's actions apply: step, run, reset

    def __init__(self, text: ToyText) -> None:
        self.text = text
        self.knobs: list[Knob[Any]] = []
        self.is_running = False

    def draw(self, board: Board) -> None:
        """Draw the first picture, on a board of at least 76×15 cells."""
        raise NotImplementedError

    def draw_more(self, board: Board) -> None:
        """Draw the second picture, on a board of at least 76×11 cells."""
        raise NotImplementedError

    def turn(self, knob: Knob[Any], by: int) -> None:
        knob.turn(by)

    def step(self) -> None:
        """Space turns the last knob, unless the lesson keeps a model of its own."""
        self.turn(self.knobs[-1], 1)

    def tick(self) -> None:
        """One frame, while it runs."""
        self.step()

    def run_or_pause(self) -> None:
        self.is_running = not self.is_running

    def reset(self) -> None:
        """Train again from the start."""

    def table(self) -> Table | None:
        return None

    def findings(self) -> list[Finding]:
        return []

    def knob(self, name: str, values: Sequence[Value], at: int = 0, show: Callable[[Value], str] = str) -> Knob[Value]:
        self.knobs.append(knob := Knob(name, values, min(at, len(values) - 1), show))
        return knob

    def _name(self, word: int) -> str:
        return shortened(self.text.words[word], 12)

    def word_knob(self, name: str, word: int) -> Knob[int]:
        return self.knob(name, range(len(self.text.words)), word, self._name)

    def place_knob(self) -> Knob[Place]:
        return self.knob("centre", self.text.places, 3, lambda place: self._name(place.word))

    def pair_knob(self) -> Knob[Prediction]:
        """A knob over the distinct pairs of adjacent words."""
        pairs = dict.fromkeys((place.word, word) for place in self.text.places for word in place.context(1))
        predictions = [Prediction([centre], word) for centre, word in pairs]
        return self.knob("pair", predictions, 4, lambda it: f"{self._name(it.inputs[0])} → {self._name(it.target)}")


def _button(text: str, style: str, action: str) -> Part:
    return text, Style.parse(style or "none") + Style(meta={"action": action})


def draw_course(board: Board, course: Sequence[type[Lesson]], current: int) -> None:
    """Every lesson, with Back and Next: on one line, or as a list."""
    styles = [""] * current + [f"reverse {board.given}"] + [board.muted] * len(course)
    if board.height == 1:
        tabs = [_button(f" {lesson.NAME} ", styles[at], f"go({at})") for at, lesson in enumerate(course)]
        board.put((board.width - width_of(tabs)) // 2, 0, *tabs)
    else:
        for at, lesson in enumerate(course):
            number = at + 1 if at < len(course) - 1 else " "
            board.say(_button(f" {number} {lesson.TITLE}".ljust(board.width), styles[at], f"go({at})"))
    back, on = (board.wanted if can else board.faint for can in (current > 0, current < len(course) - 1))
    board.put(0, board.height - 1, _button("‹ Back", back, "previous"))
    board.put(board.width - 6, board.height - 1, _button("Next ›", on, "next"))


def _paragraph(board: Board, text: str, style: str = "") -> None:
    """Write a paragraph, if the whole of it fits."""
    groups: list[list[Part]] = []
    is_term = False
    for word in text.split():
        groups.append([])
        for at, piece in enumerate(word.split("*")):
            is_term ^= at > 0
            groups[-1].append((piece, board.given if is_term else style))
    if len(wrap(text.replace("*", ""), board.width, break_on_hyphens=False)) <= board.left:
        board.flow(groups, board.left + 1)


def draw_words(board: Board, lesson: Lesson) -> None:
    _paragraph(board, lesson.SAYS)
    if board.width < 76:
        board.y += 1
    _paragraph(board, f"*Try:* {lesson.TRY}")
    for note in lesson.NOTES:
        board.y += 1
        _paragraph(board, note, board.muted)


def draw_knobs(board: Board, lesson: Lesson, chosen: int) -> None:
    """The lesson's knobs, on one line or a line each."""
    knobs: list[list[Part]] = []
    for at, knob in enumerate(lesson.knobs):
        value = f" {knob.show(knob.value)} ", f"reverse {board.wanted}" if at == chosen else "bold"
        knobs.append(
            [
                _button(f"{knob.name} ", "bold" if at == chosen else board.muted, f"turn(0, {at})"),
                _button("‹", board.wanted, f"turn(-1, {at})"),
                _button(*value, f"turn(1, {at})"),
                _button("›", board.wanted, f"turn(1, {at})"),
            ]
        )
    if board.height > 1:
        for name, *rest in knobs:
            board.put(board.width - width_of(rest), board.y, *rest)
            board.say(name)
        return
    gap = min((board.width - sum(map(width_of, knobs))) // max(len(knobs) - 1, 1), 4)
    x = 0
    for parts in knobs:
        x = board.put(x, 0, *parts) + max(gap, 1)
