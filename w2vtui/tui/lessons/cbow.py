"""CBOW beside skip-gram, on one window."""

from w2vtui.training.toy import Step, ToyModel, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import numbers, sentence, tinted
from w2vtui.tui.lessons.sheet import Sheet, padded
from w2vtui.tui.lessons.working import draw_step


def _branch(at: int, count: int, glyphs: str) -> str:
    """The glyphs are for an only branch, the first, one in the middle and the last."""
    return glyphs[0 if count == 1 else 1 if at == 0 else 3 if at == count - 1 else 2]


class CbowLesson(Lesson):
    NAME, TITLE = "CBOW", "CBOW turns the guess round"
    SAYS = (
        "Skip-gram guesses each context word from the centre. *CBOW* (continuous bag of words) guesses the centre "
        "from the mean of the context's vectors *v*. One guess a window is faster, but it blurs a rare word with its "
        "neighbours."
    )
    TRY = "Change the window: skip-gram's work grows with it, and CBOW still makes one guess."
    NOTES = (
        "The *mean* adds the rows and divides by how many there are. Their order is lost, as in a bag.",
        "Strictly, each v is owed only its share of the move. word2vec gives each all of it.",
        "The two are word2vec's *architectures*. Skip-gram is the usual choice for a small text.",
    )
    MORE = "CBOW's step in full: from h on, it is skip-gram's"
    SHARE = 0.5
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.place = self.place_knob()
        self.reach = self.knob("window", (1, 2), 1, "{} each side".format)
        self.rate = self.knob("rate", (0.025, 0.1, 0.25, 0.5), 2)

    def step(self) -> None:
        self.place.turn(1)

    def _step(self) -> Step:
        (prediction,) = self.place.value.predictions(self.reach.value, "cbow")
        return ToyModel(self.text).step(prediction, self.rate.value)

    def draw(self, sheet: Sheet) -> None:
        sheet.say(*sentence(sheet, self.text.words, self.place.value, self.reach.value, sheet.width))
        sheet.y += 1
        step = self._step()
        self._draw_both(sheet, step)
        sheet.y += 1
        names, width = sheet.names(self.text.words)
        before, after, prediction = step.before, step.after, step.prediction
        sheet.say((f"{'CBOW':{width + 3}}", "bold"), (f"{'before':21}{'after':20}moved by", sheet.muted))
        rows = [(f"v {names[word]}", before.w_in[word], after.w_in[word]) for word in prediction.inputs]
        for label, old, new in [*rows, ("h mean", before.hidden(prediction), after.hidden(prediction))]:
            name = padded(label, width + 3), "bold" if label == "h mean" else sheet.wanted
            sheet.say(name, *tinted(sheet, old), " → ", *tinted(sheet, new), "  ", (numbers(new - old), sheet.muted))
        sheet.air()
        sheet.say(("Each v gets the same move, once for each time that it is in the window.", sheet.muted))

    def _draw_both(self, sheet: Sheet, step: Step) -> None:
        place, (names, width) = self.place.value, sheet.names(self.text.words)
        pairs, learned, half = place.predictions(self.reach.value, "skipgram"), step.before.copy(), sheet.width // 2 + 2
        learned.learn(pairs, self.rate.value)
        centre, count = names[place.word], len(pairs)
        sheet.put(half, sheet.y, ("CBOW", "bold"), (": 1 guess", sheet.muted))
        sheet.say(("Skip-gram", "bold"), (f": {count} guess{'es' * (count > 1)}, p before → after", sheet.muted))
        top = sheet.y
        start = sheet.put(0, top, (centre, sheet.given), " ")
        for at, pair in enumerate(pairs):
            name = padded(names[pair.target], width + 1), sheet.wanted
            chances = f"{step.before.chance_of(pair):.2f} → {learned.chance_of(pair):.2f}"
            sheet.put(start, top + at, (_branch(at, count, "─┬├╰") + "▶ ", sheet.muted), name, chances)
            sheet.put(half, top + at, name, ("─" + _branch(at, count, "─┬┤╯"), sheet.muted))
        sheet.put(
            half + width + 3, top, ("▶ ", sheet.muted), ("mean", "bold"), (" ▶ ", sheet.muted), (centre, sheet.given)
        )
        was, now = (model.chance_of(step.prediction) for model in (step.before, step.after))
        sheet.put(half + width + 12, top + 1, f"{was:.2f} → {now:.2f}")
        sheet.y = top + 2 * self.reach.value

    def draw_more(self, sheet: Sheet) -> None:
        draw_step(sheet, self._step(), self.rate.value)
