"""The window, and the pairs that it makes."""

from collections import Counter

from rich.cells import cell_len

from w2vtui.display import counted
from w2vtui.training.toy import Place, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import sentence, tint
from w2vtui.tui.lessons.sheet import Sheet, around, padded


class WindowLesson(Lesson):
    NAME, TITLE = "Window", "The text becomes pairs"
    SAYS = (
        "A word is learned from its company. A *window* slides along each sentence: the word in the middle is the "
        "*centre*, and those within reach are its *context*. The centre makes a *pair* with each, and pairs are all "
        "that the model ever sees."
    )
    TRY = "Slide the centre, then widen the window."
    NOTES = (
        "A window never crosses the end of a sentence.",
        "A narrow window finds words that could replace each other; a wide one, words on the same topic.",
        "Real runs draw a reach for each centre, up to the window, so near words make more pairs than far ones.",
    )
    MORE = "Every pair, counted: words whose rows are alike will get vectors that are alike"
    SHARE = 0.6
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.place = self.place_knob()
        self.reach = self.knob("window", (1, 2, 3, 4), 1, "{} each side".format)

    def step(self) -> None:
        self.place.turn(1)

    def _pairs(self) -> Counter[tuple[int, int]]:
        return Counter((place.word, word) for place in self.text.places for word in place.context(self.reach.value))

    def draw(self, sheet: Sheet) -> None:
        chosen, reach, words = self.place.value, self.reach.value, self.text.words
        names, _ = sheet.names(words)
        is_airy = sheet.height >= 2 * len(chosen.sentence) + 6
        for at in around(range(len(chosen.sentence)), chosen.at, sheet.height - 7):
            place, is_chosen = Place(chosen.sentence, at), at == chosen.at
            style, context = ("bold" if is_chosen else sheet.muted), place.context(reach)
            start = f"{' ▶'[is_chosen]} {counted(len(context), 'pair'):8}"
            sheet.say((start, style), *sentence(sheet, words, place, reach, sheet.width - 10, not is_chosen))
            sheet.y += is_airy
        sheet.y += not is_airy
        sheet.say(("The pairs of this window", "bold"), (" (centre → context)", sheet.muted))
        centre = names[chosen.word], sheet.given
        sheet.flow([[centre, " → ", (names[word], sheet.wanted)] for word in chosen.context(reach)], 3, gap=3)
        sheet.y += 1
        sheet.say(
            f"The text's {self.text.counts.sum():,} words make ", (f"{self._pairs().total():,} pairs", sheet.good), "."
        )

    def draw_more(self, sheet: Sheet) -> None:
        (names, width), pairs, centre = sheet.names(self.text.words), self._pairs(), self.place.value.word
        cell = max(width + 1, (sheet.width - width - 3) // len(names))
        columns, most = range(min(len(names), (sheet.width - width - 3) // cell)), max(pairs.values())
        headings = (padded(" " * ((cell - cell_len(names[word])) // 2) + names[word], cell) for word in columns)
        sheet.say(" " * (width + 3), ("".join(headings), sheet.muted))
        for row in around(range(len(names)), centre, sheet.left):
            counts = [pairs[row, word] for word in columns]
            cells = [
                (str(count or "·").center(cell), tint(sheet, -((count / most) ** 0.5)) if count else sheet.faint)
                for count in counts
            ]
            sheet.say((padded(f"{' ▶'[row == centre]} {names[row]}", width + 3), sheet.given * (row == centre)), *cells)
