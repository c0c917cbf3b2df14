"""Lessons 5 to 7, on what makes training fast: negative sampling, the Huffman tree and subsampling."""

from math import log10

import numpy as np

from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.reference import Matrix, Outcome, Prediction
from w2vtui.training.toy import Step, ToyModel, ToyText
from w2vtui.tui.lessons.board import Board, bar_chart, meter, signed
from w2vtui.tui.lessons.lesson import Lesson
from w2vtui.tui.lessons.working import draw_step
from w2vtui.tui.widgets.canvas import Part

_RATE = 0.5
Turns = tuple[int, ...]  # the turns from the root: 1 is up and -1 down
_SUMS = 28  # columns of the working beside the tree


def _times(ratio: float) -> str:
    return f"{ratio:,.{1 if ratio < 10 else 0}f}× the work"


class NoiseLesson(Lesson):
    NAME = "Noise"
    TITLE = "Negative sampling"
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

    def draw(self, board: Board) -> None:
        step = self._step()
        size = self.size.value
        rows = len(step.outcome.rows)
        board.say(
            ("Rows of W_out to score for one pair", "bold"), (" (each tenfold adds the same length)", board.muted)
        )
        sizes = self.size.values if board.is_roomy else [size]
        for name, count, style, remark in (
            *(("softmax", it, board.colours.warning if it == size else board.muted, _times(it / rows)) for it in sizes),
            ("sampling", rows, board.colours.good, "target + noise"),
        ):
            gauge = meter(board, log10(count) / log10(self.size.values[-1]), board.width - 38, style)
            board.say(f"{name:9}", *gauge, (f"{count:10,}", f"bold {style}"), (f"  {remark}", board.muted))
        board.y += 1
        draw_step(board, step, _RATE)

    def draw_more(self, board: Board) -> None:
        text = self.text
        columns = {
            "share of the text": text.counts / text.counts.sum(),
            "chance as noise (▶ drawn)": text.noise_probabilities,
        }
        bar_chart(board, text.words, columns, board.left, self._step().prediction.noise)


class TreeDrawing:
    """A Huffman tree from left to right, with the branches folded that there is no room for."""

    def __init__(self, board: Board, text: ToyText, target: int, probabilities: list[float], width: int) -> None:
        """`probabilities` are those of the target's turns."""
        self._board = board
        self._text = text
        self._probabilities = probabilities
        self._paths = [tuple(int(sign) for sign in text.tree.path(word)[1]) for word in range(len(text.words))]
        self._path = self._paths[target]
        self._names, name_width = board.names(text.words)
        self._ends = self._unfolded(board.height)
        room = width - max(name_width + 3 + len(str(text.counts[0])), 10)
        self._stride = min(room // max(map(len, self._ends)), 14)
        spacing = 2 if 2 * len(self._ends) - 1 <= board.height else 1
        top = (board.height - (len(self._ends) - 1) * spacing - 1) // 2
        self._lines = {end: top + at * spacing for at, end in enumerate(sorted(self._ends, reverse=True))}

    def _unfolded(self, lines: int) -> list[Turns]:
        """The ends of the branches that are drawn. The target's forks open first, and then those nearest the root."""
        ends: list[Turns] = [()]
        while len(ends) < lines and (folded := [end for end in ends if end not in self._paths]):
            fork = min(folded, key=lambda end: (not self._is_taken(end), len(end)))
            ends = [end for end in ends if end != fork] + [(*fork, 1), (*fork, -1)]
        return ends

    def _is_taken(self, path: Turns) -> bool:
        return self._path[: len(path)] == path

    def _style(self, path: Turns) -> str:
        return self._board.wanted if self._is_taken(path) else self._board.muted

    def draw(self) -> None:
        self._board.put(0, self._draw(()), ("●", self._style(())))

    def _draw(self, path: Turns) -> int:
        """Draw a subtree, and return the line on which its parent's branch arrives."""
        board = self._board
        x = 1 + len(path) * self._stride
        if path in self._lines:
            self._draw_end(path, x)
            return self._lines[path]
        up, down = (*path, 1), (*path, -1)
        top, bottom = self._draw(up), self._draw(down)
        middle = (top + bottom) // 2
        turn = 1 if self._is_taken(up) else 2 if self._is_taken(down) else 0
        board.put(x, middle, (("┬┯┱" if middle == top else "┤┩┪")[turn], self._style(path)))
        for y in range(top, bottom + 1):
            branch = up if y < middle else down
            glyphs = "╭┏" if y == top else "╰┗" if y == bottom else "│┃"
            if y != middle:
                board.put(x, y, (glyphs[self._is_taken(branch)], self._style(branch)))
        for branch, y in ((up, top), (down, bottom)):
            is_taken = self._is_taken(branch)
            length = self._stride - 1
            label = f"{self._probabilities[len(path)]:.2f}" if is_taken and length >= 4 else ""
            board.put(x + 1, y, (label.center(length, "━" if is_taken else "─"), self._style(branch)))
        return middle

    def _draw_end(self, path: Turns, x: int) -> None:
        board = self._board
        y = self._lines[path]
        if path not in self._paths:
            board.put(
                x, y, (f" {sum(other[: len(path)] == path for other in self._paths)} words", f"italic {board.muted}")
            )
            return
        word = self._paths.index(path)
        style = f"reverse {board.wanted}" if path == self._path else ""
        board.put(x, y, (f" {self._names[word]} ", style), (f"×{self._text.counts[word]}", board.muted))


def _turn_lines(board: Board, outcome: Outcome, turns: Matrix, most: int) -> list[list[Part]]:
    lines: list[list[Part]] = [
        [
            f"{signed(outcome.scores[at])}  {'up' if outcome.labels[at] else 'down':6}{'×' if at else ' '} ",
            (f"{turns[at]:.2f}", board.wanted),
            (f"  = {product:.3f}", board.muted),
        ]
        for at, product in enumerate(np.cumprod(turns))
    ]
    if (merged := len(lines) - most + 1) > 1:
        lines[:merged] = [[(f"the first {merged} turns".ljust(19), board.muted), lines[merged - 1][-1]]]
    return lines


class TreeLesson(Lesson):
    NAME = "Tree"
    TITLE = "Hierarchical softmax"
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

    def _probabilities(self) -> Matrix:
        model = self._model()
        words = range(len(self.text.words))
        return np.array([model.probability(Prediction([self.centre.value], word)) for word in words])

    def draw(self, board: Board) -> None:
        target = self.target.value
        names, _ = board.names(self.text.words)
        probabilities = self._probabilities()
        outcome = self._model().predict(Prediction([self.centre.value], target))
        turns = np.where(outcome.labels, outcome.probabilities, 1 - outcome.probabilities)
        TreeDrawing(board, self.text, target, turns.tolist(), board.width - _SUMS - 1).draw()
        lines: list[list[Part]] = [
            [("score", "bold"), " = u·h"],
            [("up", "bold"), "    = 1 ÷ (1 + e^−score)"],
            [("down", "bold"), "  = 1 − up"],
            [],
            [("score  turn  chance   so far", board.muted)],
            *_turn_lines(board, outcome, turns, board.height - 9),
            ["p(", (names[target], board.wanted), ") = ", (f"{probabilities[target]:.3f}", board.good)],
            [],
            [(f"Rows scored: {len(turns)}, not {len(names)}.", board.muted)],
            [(f"All words' p add up to {probabilities.sum():.2f}.", board.muted)],
        ]
        for y, line in enumerate(lines, (board.height - len(lines)) // 2 if board.is_roomy else 0):
            board.put(board.width - _SUMS, y, *line)

    def draw_more(self, board: Board) -> None:
        text = self.text
        paths = [
            "".join("↑" if sign > 0 else "↓" for sign in text.tree.path(word)[1]) for word in range(len(text.words))
        ]
        notes = [path.ljust(max(4, *map(len, paths)) + 2) for path in ["path", *paths]]
        bar_chart(board, text.words, {"     p": self._probabilities()}, board.left, [self.target.value], notes)


class SubsamplingLesson(Lesson):
    NAME = "Thinning"
    TITLE = "Subsampling common words"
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

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        self.threshold = self.knob("threshold", (0.001, 0.003, 0.01, 0.03, 0.1, 0.3), 3)
        self.word = self.word_knob("word", 0)
        self.seed = self.knob("draw", range(1, 10))

    def draw(self, board: Board) -> None:
        text = self.text
        word = self.word.value
        threshold = self.threshold.value
        keep = keep_probabilities(text.counts, threshold)
        total = int(text.counts.sum())
        names, _ = board.names(text.words)
        notes = ["count  share   ", *(f"{count:5}  {count / total:.3f}   " for count in text.counts)]
        bar_chart(board, text.words, {"  kept": keep}, board.left - 8 - board.gap, [word], notes)
        board.air()
        ratio = threshold * total / text.counts[word]
        sums = f" = √(t ÷ share) + t ÷ share = {ratio**0.5:.2f} + {ratio:.2f}"
        board.say(
            ("kept", "bold"), sums, " = " if keep[word] < 1 else ", but at most ", (f"{keep[word]:.1%}", board.wanted)
        )
        board.say(("The word2vec paper has only the root. Its code, like ours, adds t ÷ share.", board.muted))
        board.y += 1
        is_kept = (np.random.default_rng(self.seed.value).random(total) < keep[text.tokens]).tolist()
        board.say(
            ("One draw keeps ", "bold"),
            (f"{sum(is_kept)} of {total}", board.good),
            (" words", "bold"),
            (", and drops those in (brackets):", board.muted),
        )
        stops = set(np.cumsum([len(sentence) for sentence in text.sentences]).tolist())
        groups: list[list[Part]] = [
            [names[token] if kept else (f"({names[token]})", f"strike {board.colours.bad}"), "." if at in stops else ""]
            for at, (token, kept) in enumerate(zip(text.tokens, is_kept, strict=True), 1)
        ]
        board.flow(groups, board.left)

    def draw_more(self, board: Board) -> None:
        counts = self.text.counts
        left = counts * keep_probabilities(counts, self.threshold.value)
        columns = {"share of the text": counts / counts.sum(), "share of what is kept": left / left.sum()}
        bar_chart(board, self.text.words, columns, board.left, [self.word.value])
