"""Subsampling."""

import numpy as np

from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.toy import ToyText
from w2vtui.tui.lessons.base import Lesson
from w2vtui.tui.lessons.parts import chart
from w2vtui.tui.lessons.sheet import Part, Sheet


class SubsamplingLesson(Lesson):
    NAME, TITLE = "Thinning", "Subsampling common words"
    SAYS = (
        "The commonest words are in most pairs, and say the least. *Subsampling* drops words at random before the "
        "window slides. The further a word's share of the text is above the *threshold* t, the less of it is kept."
    )
    TRY = "Lower the threshold until the rare words suffer too. Space draws again."
    NOTES = (
        "Each pass over the text draws anew, so no place is lost for good.",
        "The words that are left close up, so a window reaches further.",
        "Real texts have far more words, each with a smaller share. There t is about 0.001.",
    )
    MORE = "Where the training goes"
    SHARE = 0.6
    KEYS = ("step",)

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.threshold = self.knob("threshold", (0.001, 0.003, 0.01, 0.03, 0.1, 0.3), 3)
        self.word = self.word_knob("word", 0)
        self.seed = self.knob("draw", range(1, 10))

    def draw(self, sheet: Sheet) -> None:
        text, word, threshold = self.text, self.word.value, self.threshold.value
        keep, total = keep_probabilities(text.counts, threshold), int(text.counts.sum())
        names, _ = sheet.names(text.words)
        notes = ["count  share   ", *(f"{count:5}  {count / total:.3f}   " for count in text.counts)]
        chart(sheet, text.words, {"  kept": keep}, sheet.left - 7 - sheet.is_roomy, [word], notes)
        sheet.air()
        ratio = threshold * total / text.counts[word]
        sums = f" = √(t ÷ share) + t ÷ share = {ratio**0.5:.2f} + {ratio:.2f}"
        sheet.say(
            ("kept", "bold"), sums, " = " if keep[word] < 1 else ", but at most ", (f"{keep[word]:.1%}", sheet.wanted)
        )
        sheet.y += 1
        tokens = [token for sentence in text.sentences for token in sentence]
        is_kept = (np.random.default_rng(self.seed.value).random(total) < keep[tokens]).tolist()
        sheet.say(
            ("One draw keeps ", "bold"),
            (f"{sum(is_kept)} of {total}", sheet.good),
            (" words", "bold"),
            (", and drops those in (brackets):", sheet.muted),
        )
        stops = set(np.cumsum([len(sentence) for sentence in text.sentences]).tolist())
        groups: list[list[Part]] = [
            [names[token] if kept else (f"({names[token]})", f"strike {sheet.colours.bad}"), "." * (at in stops)]
            for at, (token, kept) in enumerate(zip(tokens, is_kept, strict=True), 1)
        ]
        sheet.flow(groups, sheet.left)

    def draw_more(self, sheet: Sheet) -> None:
        counts = self.text.counts
        left = counts * keep_probabilities(counts, self.threshold.value)
        columns = {"share of the text": counts / counts.sum(), "share of what is kept": left / left.sum()}
        chart(sheet, self.text.words, columns, sheet.left, [self.word.value])
