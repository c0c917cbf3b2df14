"""The Huffman tree, with a word's path and its probabilities."""

import numpy as np

from w2vtui.training.reference import Matrix, Outcome, Prediction
from w2vtui.training.toy import ToyModel, ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import chart, signed
from w2vtui.tui.lessons.sheet import Part, Sheet
from w2vtui.tui.lessons.tree_drawing import TreeDrawing

_RATE = 0.5
_SUMS = 28  # columns


def _turn_lines(sheet: Sheet, outcome: Outcome, turns: Matrix, most: int) -> list[list[Part]]:
    lines: list[list[Part]] = [
        [
            f"{signed(outcome.scores[at])}  {'up' if outcome.labels[at] else 'down':6}{' ×'[at > 0]} ",
            (f"{turns[at]:.2f}", sheet.wanted),
            (f"  = {product:.3f}", sheet.muted),
        ]
        for at, product in enumerate(np.cumprod(turns))
    ]
    if (merged := len(lines) - most + 1) > 1:
        lines[:merged] = [[(f"the first {merged} turns".ljust(19), sheet.muted), lines[merged - 1][-1]]]
    return lines


class TreeLesson(Lesson):
    NAME, TITLE = "Tree", "Hierarchical softmax"
    SAYS = (
        "*Hierarchical softmax*, another short cut, hangs the words on a *Huffman tree*: the commonest nearest the "
        "root. Each *fork* has a row u of W_out, which gives the chance of turning up. Multiply a word's turns to get "
        "its p."
    )
    TRY = "Change the target to follow another path. Space trains on the pair, and each turn gets likelier."
    NOTES = (
        "The *root* is the dot on the left. *×2* is how often a word is in the text.",
        "The tree is built by joining the two rarest words or branches, again and again.",
        "A million words need only about 20 turns, in place of a million rows.",
    )
    MORE = "Every word's path, and its probability by the same rule"
    SHARE = 0.65
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        pair = text.places[:4][-1]
        self.target = self.word_knob("target", pair.word)
        self.centre = self.word_knob("centre", pair.context(1)[0])
        self.times = self.knob("steps trained", range(9))

    def _model(self) -> ToyModel:
        model = ToyModel(self.text, "hierarchical")
        for _ in range(self.times.value):
            model.learn([Prediction([self.centre.value], self.target.value)], _RATE)
        return model

    def _chances(self) -> Matrix:
        model, words = self._model(), range(len(self.text.words))
        return np.array([model.chance_of(Prediction([self.centre.value], word)) for word in words])

    def draw(self, sheet: Sheet) -> None:
        target, (names, _), chances = self.target.value, sheet.names(self.text.words), self._chances()
        outcome = self._model().predict(Prediction([self.centre.value], target))
        turns = np.where(outcome.labels, outcome.probabilities, 1 - outcome.probabilities)
        TreeDrawing(sheet, self.text, target, turns.tolist(), sheet.width - _SUMS - 1).draw()
        lines: list[list[Part]] = [
            [("score", "bold"), " = u·h"],
            [("up", "bold"), "    = 1 ÷ (1 + e^−score)"],
            [("down", "bold"), "  = 1 − up"],
            [],
            [("score  turn  chance   so far", sheet.muted)],
            *_turn_lines(sheet, outcome, turns, sheet.height - 9),
            ["p(", (names[target], sheet.wanted), ") = ", (f"{chances[target]:.3f}", sheet.good)],
            [],
            [(f"Rows scored: {len(turns)}, not {len(names)}.", sheet.muted)],
            [(f"All words' p add up to {chances.sum():.2f}.", sheet.muted)],
        ]
        for y, line in enumerate(lines, (sheet.height - len(lines)) // 2 * sheet.is_roomy):
            sheet.put(sheet.width - _SUMS, y, *line)

    def draw_more(self, sheet: Sheet) -> None:
        text = self.text
        paths = [
            "".join("↑" if sign > 0 else "↓" for sign in text.tree.path(word)[1]) for word in range(len(text.words))
        ]
        notes = [path.ljust(max(4, *map(len, paths)) + 2) for path in ["path", *paths]]
        chart(sheet, text.words, {"     p": self._chances()}, sheet.left, [self.target.value], notes)
