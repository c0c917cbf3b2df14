"""One skip-gram step in numbers."""

from w2vtui.training.toy import Step, ToyModel, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.sheet import Sheet
from w2vtui.tui.lessons.working import draw_matrices, draw_step


class SkipgramLesson(Lesson):
    NAME, TITLE = "Step", "One step of skip-gram"
    SAYS = (
        "*Skip-gram* guesses a pair's second word, the *target*, from the first's vector *h*. Each row *u* of W_out "
        "gets a score, and *softmax* makes those probabilities *p*. Rows then move by *rate* × error, which lowers "
        "the *loss*: how bad the guess is."
    )
    TRY = "Space takes the step again: watch the target's p climb. Then change the rate."
    NOTES = (
        "*u·h*, the dot product, multiplies two rows number by number and adds up. It is high when they agree.",
        "*e^score* is 2.718 to that power, and *log* undoes it. *Σ* adds over all the rows.",
        "*want* is the p that would be right. So the target's u moves towards h, and every other u away.",
    )
    MORE = "What moved: one row of W_in, and every row of W_out"
    SHARE = 0.65
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.pair = self.pair_knob()
        self.rate = self.knob("rate", (0.025, 0.1, 0.25, 0.5, 1), 3)
        self.times = self.knob("step", range(1, 13))

    def _step(self) -> Step:
        return ToyModel(self.text).step(self.pair.value, self.rate.value, self.times.value)

    def draw(self, sheet: Sheet) -> None:
        step, pair, (names, _) = self._step(), self.pair.value, sheet.names(self.text.words)
        sheet.say(
            "The chance of ",
            (names[pair.target], sheet.wanted),
            " beside ",
            (names[pair.inputs[0]], sheet.given),
            f" goes from {step.before.chance_of(pair):.2f} to ",
            (f"{step.after.chance_of(pair):.2f}", sheet.good),
            ".",
        )
        sheet.air()
        draw_step(sheet, step, self.rate.value, in_full=True)

    def draw_more(self, sheet: Sheet) -> None:
        draw_matrices(sheet, self._step())
