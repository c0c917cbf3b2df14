"""Learn: step through training, one example at a time."""

from typing import Any, ClassVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from w2vtui.figures.charts import Lines, Series
from w2vtui.figures.finding import Finding, lines_finding
from w2vtui.settings import OPTIONS
from w2vtui.training.lesson import Lesson
from w2vtui.tui.dialogs.questions import ask_for
from w2vtui.tui.screens.page import TABLE_BINDINGS, Page
from w2vtui.tui.text import palette, plain
from w2vtui.tui.widgets import lesson_views
from w2vtui.tui.widgets.chart import Chart, Line
from w2vtui.tui.widgets.results import ResultTable

_FORMULAS = {
    "negative": "−log p(target) − Σ log(1 − p(noise))",
    "hierarchical": "−Σ log p(the turn taken)",
    "softmax": "−log p(target)",
}
_STEPS_A_POLL = 10
_SMOOTHING = 20  # examples


class LearnPage(Page):
    HELP = """
Each word has a row in W_in and one in W_out. The input is a row of W_in (skip-gram) or the mean of several (CBOW). \
Its dot product with a row of W_out is that row's score, and the score becomes a probability p: by the sigmoid, or by \
softmax over all rows. Each row then moves by the rate times (want − p) times the other row.

Under hierarchical softmax the rows of W_out are nodes of the Huffman tree, and p is the chance of turning left. \
W_out starts at zero, so at first only it moves.

In the sentence, the centre is in [brackets], its window is underlined, and words that subsampling dropped are in \
(parentheses). ▶ marks the rows that the step changed. The numbers come from the reference implementation that the \
fast kernels are tested against.
"""
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "step", "Step", tooltip="Train on the next example"),
        Binding("r", "run", "Run", tooltip="Run on, or stop running"),
        Binding("0", "reset", "Reset", tooltip="Start again"),
        Binding("a", "turn('architecture')", "Architecture", tooltip="Switch between skip-gram and CBOW"),
        Binding("j", "turn('objective')", "Objective", tooltip="Switch between negative, hierarchical and softmax"),
        Binding("T", "type", "Text", tooltip="Type a text of your own"),
        *TABLE_BINDINGS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.lesson = Lesson()
        self.example = self.lesson.step()
        self.sentence, self.heat = Static(id="sentence", classes="panel"), Static()
        self.scores, self.loss = ResultTable(id="lesson-scores"), Chart("Loss", id="lesson-loss")
        self._runs_on = False

    def body(self) -> ComposeResult:
        yield self.sentence
        with Horizontal():
            with Vertical(id="lesson-side"):
                yield self.scores
                yield self.loss
            with VerticalScroll(id="heat", classes="panel") as panel:
                panel.border_title, panel.border_subtitle = "The matrices", "▶ moved in this step"
                yield self.heat

    def on_resize(self) -> None:
        self.call_after_refresh(self.redraw)

    def poll(self) -> None:
        if self._runs_on:
            for _ in range(_STEPS_A_POLL - 1):
                self.lesson.step()
            self._step()

    def redraw(self) -> None:
        lesson, example, colours = self.lesson, self.example, palette(self)
        name = "CBOW" if lesson.architecture == "cbow" else "Skip-gram"
        self.sentence.border_title = (
            f"{name}, {lesson.objective} · epoch {example.epoch} · example {len(lesson.losses):,}"
        )
        self.sentence.update(lesson_views.sentence(lesson, example, colours))
        self.heat.update(lesson_views.heat_maps(lesson, example, colours, self.query_one("#heat").size.width))

        def cells(row: tuple[Any, ...]) -> list[Text]:
            output, role, score, chance, want = row
            label = plain(output, f"bold {colours.primary}" if role == "target" else "")
            label.truncate(8, overflow="ellipsis")
            return [
                label,
                Text(role, colours.muted),
                Text(f"{score:+.2f}"),
                Text(f"{chance:.2f}"),
                Text(str(want), justify="right"),
            ]

        self.scores.show(lesson_views.scores(lesson, example), f"Loss {example.outcome.loss:.3f}", cells=cells)
        self.scores.border_subtitle = _FORMULAS[lesson.objective]
        curve = self._loss_curve()
        self.loss.border_title = f"Mean loss of the last {_SMOOTHING}"
        self.loss.show([curve], max(len(curve.x), 10), from_zero=True)

    def _loss_curve(self) -> Line:
        totals, ends = np.cumsum([0, *self.lesson.losses]), np.arange(1, len(self.lesson.losses) + 1)
        starts = np.maximum(ends - _SMOOTHING, 0)
        return Line(ends, (totals[ends] - totals[starts]) / (ends - starts))

    def other_findings(self) -> list[Finding]:
        curve, kind = self._loss_curve(), f"{self.lesson.architecture}, {self.lesson.objective}"
        chart = Lines(f"Loss: {kind}", "example", "loss", [Series(kind, curve.x.tolist(), curve.y.tolist())])
        return [lines_finding("lesson loss", chart, f"Each point is the mean loss of the last {_SMOOTHING} examples.")]

    def _step(self) -> None:
        self.example = self.lesson.step()
        self.redraw()

    def _begin(self, **changes: str) -> None:
        settings = {name: getattr(self.lesson, name) for name in ("text", "architecture", "objective")}
        self.lesson, self._runs_on = Lesson(**settings | changes), False
        self._step()

    def action_step(self) -> None:
        self._runs_on = False
        self._step()

    def action_run(self) -> None:
        self._runs_on = not self._runs_on

    def action_reset(self) -> None:
        self._begin()

    def action_turn(self, setting: str) -> None:
        choices = OPTIONS[setting].choices
        self._begin(**{setting: choices[(choices.index(getattr(self.lesson, setting)) + 1) % len(choices)]})

    def action_type(self) -> None:
        fields = {"A sentence or a few": self.lesson.text}
        ask_for(self.app, "A text of your own", fields, lambda text: self._begin(text=text))
