"""Words as one-hot rows, and the two matrices."""

import numpy as np
from rich.cells import cell_len

from w2vtui.training.toy import ToyModel, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import signed, tinted
from w2vtui.tui.lessons.sheet import Part, Sheet, around, padded


class MatricesLesson(Lesson):
    NAME, TITLE = "Vectors", "Words become rows of numbers"
    SAYS = (
        "A word starts as a *one-hot* row: 1 in its own place, 0 elsewhere. Times the table *W_in*, that picks out "
        "its *vector*. *W_out* has a second row for it, as a neighbour. Both tables start random, and are all that "
        "word2vec learns."
    )
    TRY = "Change the word, and follow its 1 down to its row."
    NOTES = (
        "A *matrix* is a table of numbers. Multiplying by a one-hot row only looks up one of its rows.",
        "The numbers in a vector are its *dimensions*. Real vectors have 100 to 300.",
        "When training ends, W_in is what you explore: words that are used alike have rows that are alike.",
    )
    MORE = "The text as one-hot rows, which say nothing of what words mean"

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.word = self.word_knob("word", text.places[:3][-1].word)
        self.dim = self.knob("numbers in a vector", (2, 3, 4), 1)

    def _one_hot(self, sheet: Sheet, word: int, width: int, cell: int) -> list[Part]:
        size = len(self.text.words)
        shown = around(range(size), word, (width - 4) // cell)
        digits = [
            ("1".center(cell), f"reverse {sheet.given}") if at == word else ("0".center(cell), sheet.muted)
            for at in shown
        ]
        return ["[" + "…" * (shown[0] > 0), *digits, "…" * (shown[-1] < size - 1) + "]"]

    def draw(self, sheet: Sheet) -> None:
        chosen, dim, size = self.word.value, self.dim.value, len(self.text.words)
        model, (names, width) = ToyModel(self.text, dim=dim), sheet.names(self.text.words)
        cell = min((sheet.width - width - 18) // (2 * dim), 18)
        name = padded(f"  {names[chosen]}", width + 3), sheet.given
        sheet.say(name, "= ", *self._one_hot(sheet, chosen, sheet.width - width - 5, 3))
        sheet.air()
        rows = around(range(size), chosen, sheet.left - 2 - sheet.is_roomy)
        count = f"{len(rows)} of {size} rows" if len(rows) < size else f"{size}×{dim}"
        titles = (
            padded(f"{title}, {count}"[: None if dim * cell > 18 else len(title)], dim * cell)
            for title in ("W_in", "W_out")
        )
        sheet.say(" " * (width + 3), ("one-hot   " + "    ".join(titles), "bold"))
        for row in rows:
            style = sheet.given if row == chosen else sheet.muted
            label = padded(f"{' ▶'[row == chosen]} {names[row]}", width + 3) + f"   {int(row == chosen)}    × "
            sheet.say(
                (label, style), *tinted(sheet, model.w_in[row], cell), "    ", *tinted(sheet, model.w_out[row], cell)
            )
        sheet.air()
        vector = np.eye(size)[chosen] @ model.w_in
        total = "".join(signed(value).center(cell) for value in vector)
        sheet.say(
            ("added up = ".rjust(width + 13), "bold"),
            (total, f"reverse {sheet.given}"),
            f" ← the vector of {names[chosen]}",
        )

    def draw_more(self, sheet: Sheet) -> None:
        names, width = sheet.names(self.text.words)
        cell = min(max((sheet.width - width - 7) // len(names), 2), width + 2)
        if len(names) * cell <= sheet.width - width - 7 and cell > max(map(cell_len, names)):
            sheet.say(
                " " * (width + 4),
                *((padded(" " * ((cell - cell_len(name)) // 2) + name, cell), sheet.muted) for name in names),
            )
        for word in [word for sentence in self.text.sentences for word in sentence][: sheet.left]:
            label = padded(f"  {names[word]}", width + 3), sheet.given * (word == self.word.value)
            sheet.say(label, *self._one_hot(sheet, word, sheet.width - width - 3, cell))
