"""A map of the words moving as they train, until an analogy appears."""

from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from w2vtui.training.toy import ToyModel, ToyText
from w2vtui.tui.lessons.base import Knob, Lesson
from w2vtui.tui.lessons.moving_map import Plane, draw_arrow, draw_map, units, vectors_of
from w2vtui.tui.lessons.parts import draw_losses, meter, signed
from w2vtui.tui.lessons.sheet import Sheet

_PEOPLE = ("king", "queen", "man", "woman", "boy", "girl")
_ANALOGIES = (  # a − b + c ≈ d
    ("king", "man", "woman", "queen"),
    ("boy", "king", "queen", "girl"),
    ("woman", "girl", "boy", "man"),
    ("queen", "girl", "boy", "king"),
)
_STORY = (
    "The king rules in his castle. He is a grown king. The queen rules in her castle. She is a grown queen. "
    "The man works in his town. He is a grown man. The woman works in her town. She is a grown woman. "
    "The boy plays in his town. He is a young boy. The girl plays in her town. She is a young girl."
)
_DIM, _REACH, _RATE, _EPOCHS = 20, 5, 0.15, 30
_FRAMES, _PAIRS_A_STEP = 100, 8
_PANEL = 24  # columns


@cache
def _story() -> ToyText:
    return ToyText(_STORY)


class AnalogyLesson(Lesson):
    NAME, TITLE = "Map", "An analogy appears"
    SAYS = (
        "Skip-gram now reads twelve sentences over and over; each pass is an *epoch*. The *map* is a flat shadow of "
        "six vectors. Watch for an *analogy*: the step from man to woman becomes the same as the step from king to "
        "queen."
    )
    TRY = "Change the seed, which picks the random start. The words take other roads to the same shape."
    NOTES = (
        "King and queen differ only in “he, his” and “she, her”. So do the other two couples: hence one step for all.",
        "Each vector has 20 numbers. The map shows the two directions in which these six differ most.",
        "The answer does not come from the map. It is a real query, over every word of the text.",
    )
    MORE = "What it reads, and how the loss falls"
    SHARE = 0.68
    KEYS = ("step", "run", "reset")

    def __init__(self, text: ToyText) -> None:
        """It has a text of its own, since few texts this short hold an analogy."""
        super().__init__(_story())
        self.analogy = self.knob("ask", _ANALOGIES, 0, lambda words: "{} − {} + {}".format(*words))
        self.seed = self.knob("seed", range(1, 10))
        self.reset()

    def reset(self) -> None:
        self.model = ToyModel(self.text, dim=_DIM, seed=self.seed.value)
        self.model.w_in *= 0.15
        self.model.w_out[:] = 0
        self.plane, self.losses, self.is_running = Plane(_DIM), list[float](), True
        self._pairs = [example.prediction for example in self.model.epoch("skipgram", _REACH, 0)]
        self._order = (at for _ in range(_EPOCHS) for at in self.model.chance.permutation(len(self._pairs)).tolist())
        self._done, self._total = 0, _EPOCHS * len(self._pairs)

    def turn(self, knob: Knob[Any], by: int) -> None:
        knob.turn(by)
        if knob is self.seed:
            self.reset()

    def run_or_pause(self) -> None:
        if self.share_done == 1:
            self.reset()
        else:
            super().run_or_pause()

    @property
    def share_done(self) -> float:
        return self._done / self._total

    def step(self) -> None:
        for _ in range(3):
            self.tick()

    def tick(self) -> None:
        """Most is learned early, so the first frames are slow motion."""
        if self.share_done == 1:
            self.is_running = False
            return
        share, losses = (len(self.losses) + 1) / _FRAMES, list[float]()
        while self.share_done < (share + 9 * share**2) / 10:
            batch = [self._pairs[at] for at in islice(self._order, _PAIRS_A_STEP)]
            losses += [outcome.loss for outcome in self.model.learn(batch, _RATE * (1 - self.share_done))]
            self._done += len(batch)
        self.losses.append(float(np.mean(losses)))
        points = self.points()
        self.plane.follow(np.array(list(points.values())), points["woman"] - points["man"])

    def points(self) -> dict[str, Any]:
        """At length 1, as queries take them."""
        return dict(zip(_PEOPLE, units(self.model.w_in[self.text.vocabulary.rows(_PEOPLE)]), strict=True))

    def answers(self, count: int) -> list[tuple[str, float]]:
        a, b, c, _ = self.analogy.value
        return vectors_of(self.text.vocabulary, self.model.w_in).most_similar([a, c], [b], count)

    def draw(self, sheet: Sheet) -> None:
        (a, b, c, d), points = self.analogy.value, self.points()
        answers = self.answers(min(sheet.height - 11, 10))
        is_right, order = answers[0][0] == d, [a, b, c, d, *(word for word in _PEOPLE if word not in (a, b, c, d))]
        verdict = sheet.good if is_right else f"bold {sheet.colours.warning}"
        styles = [sheet.given, sheet.wanted, sheet.wanted, verdict if is_right else "bold", sheet.muted, sheet.muted]
        marks = [*(("●", word, style) for word, style in zip(order, styles, strict=True)), ("✕", "", verdict)]
        places = np.array([*(points[word] for word in order), points[a] - points[b] + points[c]]) @ self.plane.axes
        cells = draw_map(sheet, places, marks, sheet.width - _PANEL - 2)
        sheet.line([cells[1], cells[0]], sheet.muted, dashed=True)
        sheet.line([cells[2], cells[-1]], sheet.muted, dashed=True)
        draw_arrow(sheet, cells[1], cells[2], sheet.colours.primary)
        draw_arrow(sheet, cells[0], cells[-1], verdict)
        self._draw_answers(sheet, answers, verdict)

    def _draw_answers(self, sheet: Sheet, answers: list[tuple[str, float]], verdict: str) -> None:
        a, b, c, d = self.analogy.value
        x, epoch = sheet.width - _PANEL, self._done // len(self._pairs)
        sheet.put(x, 0, (f"epoch {epoch} of {_EPOCHS}", "bold"))
        sheet.put(x, 1, *meter(sheet, self.share_done, _PANEL, sheet.colours.primary))
        sheet.put(x, 3, ("✕", verdict), " = ", (a, sheet.given), " − ", (b, sheet.wanted), " + ", (c, sheet.wanted))
        sheet.put(x, 4, ("nearest to ✕  likeness", sheet.muted))
        for y, (word, cosine) in enumerate(answers, 5):
            style = verdict if y == 5 else sheet.muted
            sheet.put(x, y, (f"{word:7}", style), *meter(sheet, cosine, 9, style), (f" {signed(cosine)}", style))
        sheet.put(x, 6 + len(answers), (f"✓ It answers {d}." if answers[0][0] == d else f"It is not {d} yet.", verdict))
        for y, line in enumerate(("Likeness is the cosine:", "1 points the same way.", "Words asked are skipped."), -3):
            sheet.put(x, 11 + len(answers) + y, (line, sheet.muted))

    def draw_more(self, sheet: Sheet) -> None:
        sentences = [f"{sentence.strip()}." for sentence in _STORY.split(".")[:-1]]
        sheet.y = (sheet.height - len(_PEOPLE)) // 2
        for person, first, second in zip(_PEOPLE, sentences[::2], sentences[1::2], strict=True):
            before, middle, after = f"{first:32}{second}".split(person)
            sheet.say(before, (person, sheet.wanted), middle, (person, sheet.wanted), after)
        sheet.y = 0
        draw_losses(sheet, self.losses, 56, _FRAMES, 5)
