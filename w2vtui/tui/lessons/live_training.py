"""Lesson 8 and free play, which train a model as the user watches its words move on a map."""

from collections.abc import Sequence
from itertools import count, islice
from typing import Any

import numpy as np
from rich.cells import cell_len

from w2vtui.results.charts import Lines, Series
from w2vtui.results.finding import Finding, lines_finding
from w2vtui.results.table import Table
from w2vtui.settings import OPTIONS
from w2vtui.training.reference import Matrix
from w2vtui.training.toy import DIM, ToyModel, ToyText
from w2vtui.tui.lessons.board import Board, draw_losses, meter, sentence, signed, smoothed
from w2vtui.tui.lessons.lesson import Knob, Lesson
from w2vtui.tui.lessons.working import draw_matrices, draw_step, output_names
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors

_EASE = 0.15  # of the way to the best view, in one frame
_PEOPLE = ("king", "queen", "man", "woman", "boy", "girl")
_ANALOGIES = (  # a − b + c ≈ d
    ("king", "man", "woman", "queen"),
    ("boy", "king", "queen", "girl"),
    ("woman", "girl", "boy", "man"),
    ("queen", "girl", "boy", "king"),
)
_STORY = (
    "The king rules in his castle. He is a grown king. The queen rules in her castle. She is a grown queen. "
    "The man works in his town. He is a grown man. The woman works in her town. She is a grown woman. "
    "The boy plays in his town. He is a young boy. The girl plays in her town. She is a young girl."
)
_STORY_DIM = 20
_STORY_RADIUS = 5
_RATE = 0.15
_EPOCHS = 30
_FRAMES = 100
_PAIRS_A_STEP = 8
_PANEL = 24  # columns

_PLAY_RADIUS = 2
_PLAY_NOISE = 3
_STEPS_A_FRAME = 8
_STEP_LINES = 17  # enough for most steps; the map has the rest
_SMOOTHING = 50  # examples


def units(matrix: Matrix) -> Matrix:
    return np.asarray(matrix / np.linalg.norm(matrix, axis=1, keepdims=True))


class Plane:
    """The map's axes. They lean towards the two principal components, which found afresh would flip and spin."""

    def __init__(self, dim: int) -> None:
        self.axes = np.eye(dim, 2)

    def follow(self, points: Matrix, level: Matrix | None = None) -> None:
        """`level` is a direction that should come to run from left to right."""
        covariance = np.cov(points.T)
        step = 4 * _EASE * covariance @ self.axes / (np.trace(covariance) or 1)  # of power iteration
        # The nearest pair of unit axes at right angles: it adds no turn of its own.
        left, _, right = np.linalg.svd(self.axes + step, full_matrices=False)
        self.axes = left @ right
        if level is not None:
            x, y = level @ self.axes
            angle = np.clip(np.arctan2(y, x), -0.5, 0.5) * _EASE
            self.axes = self.axes @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]


def draw_map(board: Board, places: Matrix, marks: Sequence[tuple[str, str, str]], width: int) -> Matrix:
    """Draw marks (a symbol, a label and a style) and return their cells. The first have first claim on the room."""
    span = np.ptp(places, axis=0)
    shares = 0.5 + (places - places.min(axis=0) - span / 2) / np.where(span > 1e-9, span, 1)
    margin = np.array([9, board.gap])
    room = np.array([width, board.left]) - 1 - 2 * margin
    cells = np.round(shares * room + margin + np.array([0, board.y]))
    spots = cells.astype(int).tolist()
    for (x, y), (symbol, _, style) in zip(spots, marks, strict=True):
        if board.is_free(x, y, 1):
            board.put(x, y, (symbol, style))
    for (x, y), (_, label, style) in zip(spots, marks, strict=True):
        if not label:
            continue
        size = cell_len(label) + 2
        sides = [(x - size, y), (x + 1, y)][:: 1 if x < width / 2 else -1]  # outwards, clear of the lines
        for left, line in [*sides, (x - size // 2, y - 1), (x - size // 2, y + 1)]:
            if line >= board.y and left + size <= width and board.is_free(left, line, size):
                board.put(left, line, (f" {label} ", style))
                break
    return np.asarray(cells + 0.5)


def draw_arrow(board: Board, start: Matrix, end: Matrix, style: str) -> None:
    """An arrow. Its head is half-way, where no word hides it."""
    x, y = ((start + end) / 2).astype(int).tolist()
    across, down = end - start
    if board.is_free(x, y, 1):
        board.put(x, y, ("◀▶"[int(across > 0)] if abs(across) > 2 * abs(down) else "▲▼"[int(down > 0)], style))
    board.line([start, end], style)


class AnalogyLesson(Lesson):
    NAME = "Map"
    TITLE = "An analogy appears"
    SAYS = (
        "Skip-gram now reads twelve sentences over and over; each pass is an *epoch*. The *map* is a flat shadow of "
        "six vectors. Watch for an *analogy*: the step from man to woman becomes the same as the step from king to "
        "queen."
    )
    TRY = "Change the seed, which picks the random start. The words take other roads to the same shape."
    NOTES = (
        "King and queen differ only in “he, his” and “she, her”. So do the other two couples: hence one step for all.",
        "Each vector has 20 numbers. The map shows the two directions in which these six differ most.",
        "The answer does not come from the map. It is a real query, over every word of the text.",
    )
    MORE = "What it reads, and how the loss falls"
    SHARE = 0.68
    KEYS = ("step", "run", "reset")

    def __init__(self, text: ToyText) -> None:
        super().__init__(ToyText(_STORY))  # few other texts this short hold an analogy
        self.analogy = self.knob("ask", _ANALOGIES, 0, lambda words: "{} − {} + {}".format(*words))
        self.seed = self.knob("seed", range(1, 10))
        self.reset()

    def reset(self) -> None:
        self.model = ToyModel(self.text, dim=_STORY_DIM, seed=self.seed.value)
        self.model.w_in *= 0.15
        self.model.w_out[:] = 0
        self.plane = Plane(_STORY_DIM)
        self.losses = list[float]()
        self.is_running = True
        self._pairs = [example.prediction for example in self.model.epoch("skipgram", _STORY_RADIUS, 0)]
        self._order = (at for _ in range(_EPOCHS) for at in self.model.rng.permutation(len(self._pairs)).tolist())
        self._done = 0
        self._total = _EPOCHS * len(self._pairs)

    def turn(self, knob: Knob[Any], by: int) -> None:
        knob.turn(by)
        if knob is self.seed:
            self.reset()

    def run_or_pause(self) -> None:
        if self.share_done == 1:
            self.reset()
        else:
            super().run_or_pause()

    @property
    def share_done(self) -> float:
        return self._done / self._total

    def step(self) -> None:
        for _ in range(3):
            self.tick()

    def tick(self) -> None:
        """Train for one frame. Most is learned early, so the first frames are slow motion."""
        if self.share_done == 1:
            self.is_running = False
            return
        share = (len(self.losses) + 1) / _FRAMES
        losses = list[float]()
        while self.share_done < (share + 9 * share**2) / 10:
            batch = [self._pairs[at] for at in islice(self._order, _PAIRS_A_STEP)]
            losses += [outcome.loss for outcome in self.model.learn(batch, _RATE * (1 - self.share_done))]
            self._done += len(batch)
        self.losses.append(float(np.mean(losses)))
        points = self.points()
        self.plane.follow(np.array(list(points.values())), points["woman"] - points["man"])

    def points(self) -> dict[str, Any]:
        """The six words' vectors, at length 1 as queries take them."""
        return dict(zip(_PEOPLE, units(self.model.w_in[self.text.vocabulary.rows(_PEOPLE)]), strict=True))

    def answers(self, count: int) -> list[tuple[str, float]]:
        a, b, c, _ = self.analogy.value
        vectors = Vectors(Lexicon(self.text.vocabulary), self.model.w_in.astype(np.float32))
        return vectors.most_similar([a, c], [b], count)

    def draw(self, board: Board) -> None:
        a, b, c, d = self.analogy.value
        points = self.points()
        answers = self.answers(min(board.height - 11, 10))
        is_right = answers[0][0] == d
        order = [a, b, c, d, *(word for word in _PEOPLE if word not in (a, b, c, d))]
        verdict = board.good if is_right else f"bold {board.colours.warning}"
        styles = [board.given, board.wanted, board.wanted, verdict if is_right else "bold", board.muted, board.muted]
        marks = [*(("●", word, style) for word, style in zip(order, styles, strict=True)), ("✕", "", verdict)]
        places = np.array([*(points[word] for word in order), points[a] - points[b] + points[c]]) @ self.plane.axes
        cells = draw_map(board, places, marks, board.width - _PANEL - 2)
        board.line([cells[1], cells[0]], board.muted, dashed=True)
        board.line([cells[2], cells[-1]], board.muted, dashed=True)
        draw_arrow(board, cells[1], cells[2], board.colours.primary)
        draw_arrow(board, cells[0], cells[-1], verdict)
        self._draw_answers(board, answers, verdict)

    def _draw_answers(self, board: Board, answers: list[tuple[str, float]], verdict: str) -> None:
        a, b, c, d = self.analogy.value
        x = board.width - _PANEL
        epoch = self._done // len(self._pairs)
        board.put(x, 0, (f"epoch {epoch} of {_EPOCHS}", "bold"))
        board.put(x, 1, *meter(board, self.share_done, _PANEL, board.colours.primary))
        board.put(x, 3, ("✕", verdict), " = ", (a, board.given), " − ", (b, board.wanted), " + ", (c, board.wanted))
        board.put(x, 4, ("nearest to ✕  likeness", board.muted))
        for y, (word, cosine) in enumerate(answers, 5):
            style = verdict if y == 5 else board.muted
            board.put(x, y, (f"{word:7}", style), *meter(board, cosine, 9, style), (f" {signed(cosine)}", style))
        board.put(x, 6 + len(answers), (f"✓ It answers {d}." if answers[0][0] == d else f"It is not {d} yet.", verdict))
        for y, line in enumerate(("Likeness is the cosine:", "1 points the same way.", "Words asked are skipped."), -3):
            board.put(x, 11 + len(answers) + y, (line, board.muted))

    def draw_more(self, board: Board) -> None:
        sentences = [f"{sentence.strip()}." for sentence in _STORY.split(".")[:-1]]
        board.y = (board.height - len(_PEOPLE)) // 2
        for person, first, second in zip(_PEOPLE, sentences[::2], sentences[1::2], strict=True):
            before, middle, after = f"{first:32}{second}".split(person)
            board.say(before, (person, board.wanted), middle, (person, board.wanted), after)
        board.y = 0
        draw_losses(board, self.losses, 56, _FRAMES, 5)


class FreePlay(Lesson):
    NAME = "Play"
    TITLE = "Free play"
    SAYS = (
        "Train on sentences of your own: *e* types them, and lessons 1 to 7 then use them too. *Space* takes one "
        "step, *r* runs on and *0* starts again. Two ways to guess and three ways to score make word2vec's six "
        "variants."
    )
    TRY = "Show the map and press r: words that keep the same company draw together."
    NOTES = (
        "The way to guess is called the *architecture*, and the way to score the *objective*.",
        "*s* saves the step's numbers, or the curve of the loss.",
    )
    MORE = "The matrices, and the loss"
    SHARE = 0.66
    KEYS = ("step", "run", "reset")

    def __init__(self, text: ToyText) -> None:
        super().__init__(text)
        names = {"skipgram": "skip-gram", "cbow": "CBOW"}
        self.view = self.knob("show", ("step", "matrices", "map", "loss"))
        self.architecture = self.knob("guess", OPTIONS["architecture"].choices, 0, names.__getitem__)
        self.objective = self.knob("score", OPTIONS["objective"].choices)
        self.rate = self.knob("rate", (0.025, 0.05, 0.1, 0.25), 2)
        self.reset()

    def reset(self) -> None:
        self.model = ToyModel(self.text, self.objective.value)
        self.plane = Plane(DIM)
        self.losses = list[float]()
        self.is_running = False
        self._examples = (
            (epoch, example)
            for epoch in count(1)
            for example in self.model.epoch(self.architecture.value, _PLAY_RADIUS, _PLAY_NOISE)
        )
        self.step()

    def turn(self, knob: Knob[Any], by: int) -> None:
        knob.turn(by)
        if knob is self.architecture or knob is self.objective:
            self.reset()

    def step(self) -> None:
        self.epoch, (self.place, prediction) = next(self._examples)
        self.last = self.model.step(prediction, self.rate.value)
        self._last_rate = self.rate.value
        self.losses.append(self.last.outcome.loss)

    def tick(self) -> None:
        for _ in range(_STEPS_A_FRAME):
            self.step()
        self.plane.follow(units(self.model.w_in))

    def draw(self, board: Board) -> None:
        progress = f"epoch {self.epoch:,} · step {len(self.losses):,}"
        board.put(board.width - len(progress), 0, (progress, "bold"))
        board.say(*sentence(board, self.text.words, self.place, _PLAY_RADIUS, board.width - len(progress) - 1))
        board.air()
        if self.view.value == "step":
            draw_step(board, self.last, self._last_rate)
            if board.height >= _STEP_LINES + 9 and self.objective.value != "softmax" and board.y <= _STEP_LINES:
                board.y = _STEP_LINES
                board.say(("── The map ".ljust(board.width, "─"), board.muted))
                self._draw_map(board)
        elif self.view.value == "matrices":
            draw_matrices(board, self.last)
        elif self.view.value == "loss":
            self._draw_losses(board, 0)
        else:
            self._draw_map(board)

    def _draw_map(self, board: Board) -> None:
        names, _ = board.names(self.text.words)
        marks = [("●", name, board.given if word == self.place.word else "") for word, name in enumerate(names)]
        draw_map(board, units(self.model.w_in) @ self.plane.axes, marks, board.width)

    def _draw_losses(self, board: Board, x: int) -> None:
        draw_losses(board, self.losses, x, max(len(self.losses), 20), _SMOOTHING)

    def draw_more(self, board: Board) -> None:
        if self.view.value == "matrices":
            self._draw_losses(board, 0)
            return
        width = 2 * (board.names(output_names(self.model) + self.text.words)[1] + 24)
        draw_matrices(board, self.last, width)
        if board.width - width > 16:
            self._draw_losses(board, width)

    def table(self) -> Table:
        outcome = self.last.outcome
        names = output_names(self.model)
        columns = (outcome.scores.tolist(), outcome.probabilities.tolist(), outcome.labels.astype(int).tolist())
        rows = zip([names[row] for row in outcome.rows], *columns, strict=True)
        return Table(("output", "score", "p", "want"), list(rows))

    def findings(self) -> list[Finding]:
        curve = smoothed(self.losses, _SMOOTHING)
        kind = f"{self.architecture.value}, {self.objective.value}"
        series = Series(kind, list(range(1, len(curve) + 1)), curve.tolist())
        chart = Lines(f"Loss: {kind}", "example", "loss", [series])
        return [lines_finding("lesson loss", chart, f"Each point is the mean loss of the last {_SMOOTHING} examples.")]
