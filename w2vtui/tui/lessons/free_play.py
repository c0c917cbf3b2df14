"""Free play: all six variants, one example at a time."""

from itertools import count
from typing import Any

from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding, lines_finding
from w2vtui.results.table import Table
from w2vtui.settings import OPTIONS
from w2vtui.training.toy import DIM, ToyModel, ToyText
from w2vtui.tui.lessons.base import Knob, Lesson
from w2vtui.tui.lessons.moving_map import Plane, draw_map, units
from w2vtui.tui.lessons.parts import draw_losses, sentence, smoothed
from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.tui.lessons.working import draw_matrices, draw_step, output_names

_REACH, _NOISE = 2, 3
_STEPS_A_FRAME = 8
_STEP_LINES = 17  # enough for most steps; the map has the rest
_SMOOTHING = 50  # examples


class FreePlay(Lesson):
    NAME, TITLE = "Play", "Free play"
    SAYS = (
        "Train on sentences of your own: *T* types them, and lessons 1 to 7 then use them too. *Space* takes one "
        "step, *r* runs on and *0* starts again. Two ways to guess and three ways to score make word2vec's six "
        "variants."
    )
    TRY = "Show the map and press r: words that keep the same company draw together."
    NOTES = (
        "*a* switches the way to guess, or architecture, and *j* the way to score, or objective.",
        "*t* saves the step's numbers, or the curve of the loss.",
    )
    MORE = "The matrices, and the loss"
    SHARE = 0.66
    KEYS = ("step", "run", "reset", "variant", "take_away")

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        names = {"skipgram": "skip-gram", "cbow": "CBOW"}
        self.view = self.knob("show", ("step", "matrices", "map", "loss"))
        self.architecture = self.knob("guess", OPTIONS["architecture"].choices, 0, names.__getitem__)
        self.objective = self.knob("score", OPTIONS["objective"].choices)
        self.rate = self.knob("rate", (0.025, 0.05, 0.1, 0.25), 2)
        self.reset()

    def reset(self) -> None:
        self.model, self.plane = ToyModel(self.text, self.objective.value), Plane(DIM)
        self.losses, self.is_running = list[float](), False
        self._examples = (
            (epoch, example)
            for epoch in count(1)
            for example in self.model.epoch(self.architecture.value, _REACH, _NOISE)
        )
        self.step()

    def turn(self, knob: Knob[Any], by: int) -> None:
        knob.turn(by)
        if knob is self.architecture or knob is self.objective:
            self.reset()

    def step(self) -> None:
        self.epoch, (self.place, prediction) = next(self._examples)
        self.last, self._last_rate = self.model.step(prediction, self.rate.value), self.rate.value
        self.losses.append(self.last.outcome.loss)

    def tick(self) -> None:
        for _ in range(_STEPS_A_FRAME):
            self.step()
        self.plane.follow(units(self.model.w_in))

    def draw(self, sheet: Sheet) -> None:
        progress = f"epoch {self.epoch:,} · step {len(self.losses):,}"
        sheet.put(sheet.width - len(progress), 0, (progress, "bold"))
        sheet.say(*sentence(sheet, self.text.words, self.place, _REACH, sheet.width - len(progress) - 1))
        sheet.air()
        if self.view.value == "step":
            draw_step(sheet, self.last, self._last_rate)
            if sheet.height >= _STEP_LINES + 9 and self.objective.value != "softmax" and sheet.y <= _STEP_LINES:
                sheet.y = _STEP_LINES
                sheet.say(("── The map ".ljust(sheet.width, "─"), sheet.muted))
                self._draw_map(sheet)
        elif self.view.value == "matrices":
            draw_matrices(sheet, self.last)
        elif self.view.value == "loss":
            self._draw_losses(sheet, 0)
        else:
            self._draw_map(sheet)

    def _draw_map(self, sheet: Sheet) -> None:
        names, _ = sheet.names(self.text.words)
        marks = [("●", name, sheet.given * (word == self.place.word)) for word, name in enumerate(names)]
        draw_map(sheet, units(self.model.w_in) @ self.plane.axes, marks, sheet.width)

    def _draw_losses(self, sheet: Sheet, x: int) -> None:
        draw_losses(sheet, self.losses, x, max(len(self.losses), 20), _SMOOTHING)

    def draw_more(self, sheet: Sheet) -> None:
        if self.view.value == "matrices":
            self._draw_losses(sheet, 0)
            return
        width = 2 * (sheet.names(output_names(self.model) + self.text.words)[1] + 24)
        draw_matrices(sheet, self.last, width)
        if sheet.width - width > 16:
            self._draw_losses(sheet, width)

    def table(self) -> Table:
        outcome, names = self.last.outcome, output_names(self.model)
        columns = (outcome.scores.tolist(), outcome.probabilities.tolist(), outcome.labels.astype(int).tolist())
        rows = zip([names[row] for row in outcome.rows], *columns, strict=True)
        return Table(("output", "score", "p", "want"), list(rows))

    def findings(self) -> list[Finding]:
        curve, kind = smoothed(self.losses, _SMOOTHING), f"{self.architecture.value}, {self.objective.value}"
        series = Series(kind, list(range(1, len(curve) + 1)), curve.tolist())
        chart = Lines(f"Loss: {kind}", "example", "loss", [series])
        return [lines_finding("lesson loss", chart, f"Each point is the mean loss of the last {_SMOOTHING} examples.")]
