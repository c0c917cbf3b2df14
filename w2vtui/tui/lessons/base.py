"""What a lesson is: a few words, some knobs, and pictures that follow them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.training.reference import Prediction
from w2vtui.training.toy import Place, ToyText
from w2vtui.tui.lessons.sheet import Sheet, shortened

Value = TypeVar("Value")


@dataclass
class Knob(Generic[Value]):
    """Something to change."""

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
    KEYS: ClassVar[tuple[str, ...]] = ()  # which of the page's actions apply: step, run, reset, variant, take_away

    def __init__(self, text: ToyText) -> None:
        self.text = text
        self.knobs: list[Knob[Any]] = []
        self.is_running = False

    def draw(self, sheet: Sheet) -> None:
        """It has at least 76×15 cells."""
        raise NotImplementedError

    def draw_more(self, sheet: Sheet) -> None:
        """It has at least 76×11."""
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
        """Each pair of next-door words, once."""
        pairs = dict.fromkeys((place.word, word) for place in self.text.places for word in place.context(1))
        predictions = [Prediction([centre], word) for centre, word in pairs]
        return self.knob("pair", predictions, 4, lambda it: f"{self._name(it.inputs[0])} → {self._name(it.target)}")
