"""Lessons 1 to 4: the two matrices, the window, and one step of skip-gram and of CBOW."""

from collections import Counter

import numpy as np
from rich.cells import cell_len

from w2vtui.display import counted
from w2vtui.training.toy import Place, Step, ToyModel, ToyText
from w2vtui.tui.lessons.board import Board, around, centred, numbers, padded, row_label, sentence, signed, tint, tinted
from w2vtui.tui.lessons.lesson import Lesson
from w2vtui.tui.lessons.working import draw_matrices, draw_step
from w2vtui.tui.widgets.canvas import Part


class MatricesLesson(Lesson):
    NAME = "Vectors"
    TITLE = "Words become rows of numbers"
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
    KEYS = ()

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.word = self.word_knob("word", text.places[:3][-1].word)
        self.dim = self.knob("numbers in a vector", (2, 3, 4), 1)

    def _one_hot(self, board: Board, word: int, width: int, cell: int) -> list[Part]:
        size = len(self.text.words)
        shown = around(range(size), word, (width - 4) // cell)
        digits = [
            ("1".center(cell), f"reverse {board.given}") if at == word else ("0".center(cell), board.muted)
            for at in shown
        ]
        return ["[…" if shown[0] > 0 else "[", *digits, "…]" if shown[-1] < size - 1 else "]"]

    def draw(self, board: Board) -> None:
        chosen = self.word.value
        dim = self.dim.value
        size = len(self.text.words)
        model = ToyModel(self.text, dim=dim)
        names, width = board.names(self.text.words)
        cell = min((board.width - width - 18) // (2 * dim), 18)
        name = padded(f"  {names[chosen]}", width + 3), board.given
        board.say(name, "= ", *self._one_hot(board, chosen, board.width - width - 5, 3))
        board.air()
        rows = around(range(size), chosen, board.left - 2 - board.gap)
        count = f"{len(rows)} of {size} rows" if len(rows) < size else f"{size}×{dim}"
        titles = (padded(f"{title}, {count}" if dim * cell > 18 else title, dim * cell) for title in ("W_in", "W_out"))
        board.say(" " * (width + 3), ("one-hot   " + "    ".join(titles), "bold"))
        for row in rows:
            label = row_label(names[row], width, row == chosen, board.given, board.muted)
            factor = ("   1    × ", board.given) if row == chosen else ("   0    × ", board.muted)
            w_in, w_out = (tinted(board, matrix[row], cell) for matrix in (model.w_in, model.w_out))
            board.say(label, factor, *w_in, "    ", *w_out)
        board.air()
        vector = np.eye(size)[chosen] @ model.w_in
        total = "".join(signed(value).center(cell) for value in vector)
        board.say(
            ("added up = ".rjust(width + 13), "bold"),
            (total, f"reverse {board.given}"),
            f" ← the vector of {names[chosen]}",
        )

    def draw_more(self, board: Board) -> None:
        names, width = board.names(self.text.words)
        cell = min(max((board.width - width - 7) // len(names), 2), width + 2)
        if len(names) * cell <= board.width - width - 7 and cell > max(map(cell_len, names)):
            board.say(" " * (width + 4), *((centred(name, cell), board.muted) for name in names))
        for word in self.text.tokens[: board.left]:
            label = padded(f"  {names[word]}", width + 3), board.given if word == self.word.value else ""
            board.say(label, *self._one_hot(board, word, board.width - width - 3, cell))


class WindowLesson(Lesson):
    NAME = "Window"
    TITLE = "The text becomes pairs"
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

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.place = self.place_knob()
        self.radius = self.knob("window", (1, 2, 3, 4), 1, "{} each side".format)

    def step(self) -> None:
        self.place.turn(1)

    def _pairs(self) -> Counter[tuple[int, int]]:
        return Counter((place.word, word) for place in self.text.places for word in place.context(self.radius.value))

    def draw(self, board: Board) -> None:
        chosen = self.place.value
        radius = self.radius.value
        words = self.text.words
        names, _ = board.names(words)
        gap = 1 if board.height >= 2 * len(chosen.sentence) + 6 else 0
        for at in around(range(len(chosen.sentence)), chosen.at, board.height - 7):
            place = Place(chosen.sentence, at)
            is_chosen = at == chosen.at
            style = "bold" if is_chosen else board.muted
            context = place.context(radius)
            start = f"{'▶' if is_chosen else ' '} {counted(len(context), 'pair'):8}"
            board.say((start, style), *sentence(board, words, place, radius, board.width - 10, not is_chosen))
            board.y += gap
        board.y += 1 - gap
        board.say(("The pairs of this window", "bold"), (" (centre → context)", board.muted))
        centre = names[chosen.word], board.given
        board.flow([[centre, " → ", (names[word], board.wanted)] for word in chosen.context(radius)], 3, gap=3)
        board.y += 1
        board.say(
            f"The text's {self.text.counts.sum():,} words make ", (f"{self._pairs().total():,} pairs", board.good), "."
        )

    def draw_more(self, board: Board) -> None:
        names, width = board.names(self.text.words)
        pairs = self._pairs()
        centre = self.place.value.word
        cell = max(width + 1, (board.width - width - 3) // len(names))
        columns = range(min(len(names), (board.width - width - 3) // cell))
        most = max(pairs.values())
        board.say(" " * (width + 3), *((centred(names[word], cell), board.muted) for word in columns))
        for row in around(range(len(names)), centre, board.left):
            counts = [pairs[row, word] for word in columns]
            cells = [
                (str(count or "·").center(cell), tint(board, -((count / most) ** 0.5)) if count else board.faint)
                for count in counts
            ]
            board.say(row_label(names[row], width, row == centre, board.given), *cells)


class SkipgramLesson(Lesson):
    NAME = "Step"
    TITLE = "One step of skip-gram"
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

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.pair = self.pair_knob()
        self.rate = self.knob("rate", (0.025, 0.1, 0.25, 0.5, 1), 3)
        self.times = self.knob("step", range(1, 13))

    def _step(self) -> Step:
        return ToyModel(self.text).step(self.pair.value, self.rate.value, self.times.value)

    def draw(self, board: Board) -> None:
        step = self._step()
        pair = self.pair.value
        names, _ = board.names(self.text.words)
        words = (names[pair.target], board.wanted), " beside ", (names[pair.inputs[0]], board.given)
        was, now = (model.probability(pair) for model in (step.before, step.after))
        board.say("The chance of ", *words, f" goes from {was:.2f} to ", (f"{now:.2f}", board.good), ".")
        board.air()
        draw_step(board, step, self.rate.value, in_full=True)

    def draw_more(self, board: Board) -> None:
        draw_matrices(board, self._step())


def _branch(at: int, count: int, glyphs: str) -> str:
    """One of four glyphs: for an only branch, the first, one in the middle or the last."""
    return glyphs[0 if count == 1 else 1 if at == 0 else 3 if at == count - 1 else 2]


class CbowLesson(Lesson):
    NAME = "CBOW"
    TITLE = "CBOW turns the guess round"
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

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.place = self.place_knob()
        self.radius = self.knob("window", (1, 2), 1, "{} each side".format)
        self.rate = self.knob("rate", (0.025, 0.1, 0.25, 0.5), 2)

    def step(self) -> None:
        self.place.turn(1)

    def _step(self) -> Step:
        (prediction,) = self.place.value.predictions(self.radius.value, "cbow")
        return ToyModel(self.text).step(prediction, self.rate.value)

    def draw(self, board: Board) -> None:
        board.say(*sentence(board, self.text.words, self.place.value, self.radius.value, board.width))
        board.y += 1
        step = self._step()
        self._draw_both(board, step)
        board.y += 1
        names, width = board.names(self.text.words)
        prediction, before, after = step
        board.say((f"{'CBOW':{width + 3}}", "bold"), (f"{'before':21}{'after':20}moved by", board.muted))
        rows = [(f"v {names[word]}", before.w_in[word], after.w_in[word]) for word in prediction.inputs]
        for label, old, new in [*rows, ("h mean", before.hidden(prediction), after.hidden(prediction))]:
            name = padded(label, width + 3), "bold" if label == "h mean" else board.wanted
            board.say(name, *tinted(board, old), " → ", *tinted(board, new), "  ", (numbers(new - old), board.muted))
        board.air()
        board.say(("Each v gets the same move, once for each time that it is in the window.", board.muted))

    def _draw_both(self, board: Board, step: Step) -> None:
        place = self.place.value
        names, width = board.names(self.text.words)
        pairs = place.predictions(self.radius.value, "skipgram")
        learned = step.before.copy()
        learned.learn(pairs, self.rate.value)
        centre = names[place.word]
        count = len(pairs)
        guesses = "1 guess" if count == 1 else f"{count} guesses"
        half = board.width // 2 + 2
        board.put(half, board.y, ("CBOW", "bold"), (": 1 guess", board.muted))
        board.say(("Skip-gram", "bold"), (f": {guesses}, p before → after", board.muted))
        top = board.y
        start = board.put(0, top, (centre, board.given), " ")
        for at, pair in enumerate(pairs):
            name = padded(names[pair.target], width + 1), board.wanted
            chances = f"{step.before.probability(pair):.2f} → {learned.probability(pair):.2f}"
            board.put(start, top + at, (_branch(at, count, "─┬├╰") + "▶ ", board.muted), name, chances)
            board.put(half, top + at, name, ("─" + _branch(at, count, "─┬┤╯"), board.muted))
        board.put(
            half + width + 3, top, ("▶ ", board.muted), ("mean", "bold"), (" ▶ ", board.muted), (centre, board.given)
        )
        was, now = (model.probability(step.prediction) for model in (step.before, step.after))
        board.put(half + width + 12, top + 1, f"{was:.2f} → {now:.2f}")
        board.y = top + 2 * self.radius.value

    def draw_more(self, board: Board) -> None:
        draw_step(board, self._step(), self.rate.value)
