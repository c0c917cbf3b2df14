"""Why the full softmax is slow, and negative sampling."""

from math import log10

import numpy as np

from w2vtui.training.toy import Step, ToyModel, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import chart, meter
from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.tui.lessons.working import draw_step

_RATE = 0.5


def _times(ratio: float) -> str:
    return f"{ratio:,.{int(ratio < 10)}f}× the work"


class NoiseLesson(Lesson):
    NAME, TITLE = "Noise", "Negative sampling"
    SAYS = (
        "Softmax scores the whole *vocabulary* (every different word) for each pair: too slow. *Negative sampling* "
        "scores just the target and a few random *noise words*, asking of each “is this a real pair?” It wants p = 1 "
        "or p = 0."
    )
    TRY = "Grow the vocabulary: only softmax's work grows with it. Space draws other noise words."
    NOTES = (
        "p now comes from the *sigmoid*, 1 ÷ (1 + e^−score), which squeezes one score between 0 and 1.",
        "Each row is judged alone, so the p need not add up to 1, and no other row is read.",
        "Real runs use about 5 noise words, or up to 20 for a small text.",
    )
    MORE = "Noise is drawn by count to the power 0.75, which favours rare words a little"
    SHARE = 0.6
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        size = len(text.words)
        self.size = self.knob("vocabulary", (size, 1000, 10_000, 100_000, 1_000_000), 3, "{:,}".format)
        self.count = self.knob("noise", range(1, min(size, 6)), 2)
        self.pair = self.pair_knob()
        self._draw = 0

    def step(self) -> None:
        self._draw += 1

    def _step(self) -> Step:
        prediction = self.text.with_noise(self.pair.value, self.count.value, np.random.default_rng(self._draw))
        return ToyModel(self.text, "negative").step(prediction, _RATE)

    def draw(self, sheet: Sheet) -> None:
        step, size = self._step(), self.size.value
        rows = len(step.outcome.rows)
        sheet.say(
            ("Rows of W_out to score for one pair", "bold"), (" (each tenfold adds the same length)", sheet.muted)
        )
        sizes = self.size.values if sheet.is_roomy else [size]
        for name, count, style, remark in (
            *(("softmax", it, sheet.colours.warning if it == size else sheet.muted, _times(it / rows)) for it in sizes),
            ("sampling", rows, sheet.colours.good, "target + noise"),
        ):
            gauge = meter(sheet, log10(count) / log10(self.size.values[-1]), sheet.width - 38, style)
            sheet.say(f"{name:9}", *gauge, (f"{count:10,}", f"bold {style}"), (f"  {remark}", sheet.muted))
        sheet.y += 1
        draw_step(sheet, step, _RATE)

    def draw_more(self, sheet: Sheet) -> None:
        text = self.text
        columns = {
            "share of the text": text.counts / text.counts.sum(),
            "chance as noise (▶ drawn)": text.noise_chances,
        }
        chart(sheet, text.words, columns, sheet.left, self._step().prediction.noise)
