"""What the lessons draw. Numbers are read off the pictures, and worked out again here without the reference."""

import math
import random
import re
from itertools import product

import numpy as np
import pytest

from w2vtui.training.toy import ToyText
from w2vtui.tui.lessons.board import Board
from w2vtui.tui.lessons.course import COURSE, TEXT
from w2vtui.tui.lessons.lesson import draw_knobs, draw_words
from w2vtui.tui.lessons.live_training import FreePlay
from w2vtui.tui.text import Palette

COLOURS = Palette(*["#808080"] * 8, ())
FIBONACCI = (1, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377)  # the deepest tree that a text can have
TEXTS = {
    "usual": TEXT,
    "two words": "Alone. Alone together",
    "long": " ".join(f"{'Donaudampfschiff' * 3}{end}" for end in "abcdefghijkl"),
    "scripts": "猫 が 吾輩は猫である名前はまだ無い を 見た。 [/b] [bold]x[/] \\ e\u0301te\u0301 שלום हिन्दी",
    "most words": " ".join(f"w{n}" for n in range(60)),
    "deep": " ".join(f"longishword{n} " * count for n, count in enumerate(FIBONACCI)),
}


def begin(name, text=TEXT, **values):
    lesson = next(kind for kind in COURSE if name == kind.NAME)(ToyText(text))
    for attribute, value in values.items():
        knob = getattr(lesson, attribute)
        lesson.turn(knob, knob.values.index(value) - knob.at)
    return lesson


def drawn(draw, width=76, height=15):
    draw(board := Board(width, height, COLOURS))
    picture = "\n".join(row.plain for row in board.rows())
    assert not board.lost, f"{board.lost} did not fit in\n{picture}"
    return picture


def figures(line):
    return [float(figure.replace("−", "-")) for figure in re.findall(r"[+−]?\d+(?:\.\d+)?", line)]


def rows(picture, start):
    return [figures(line) for line in picture.split("\n") if line.startswith(start)]


def near(values, by=0.0051):
    return pytest.approx(np.asarray(values).tolist(), abs=by)


def sigmoid(score):
    return 1 / (1 + np.exp(-score))


def matrices():
    """As the first lesson shows them. Tenths, so nothing is lost by rounding."""
    found = re.findall(r"(\w+) +[01] +× (.*)", drawn(begin("Vectors").draw))
    return [{word: np.array(figures(line)[part]) for word, line in found} for part in (slice(3), slice(3, 6))]


def test_the_one_hot_row_picks_out_the_vector():
    picture, (w_in, _) = drawn(begin("Vectors").draw), matrices()
    assert rows(picture, "  king")[0] == [word == "king" for word in w_in]
    assert figures(picture.split("\n")[-1]) == near(w_in["king"])


@pytest.mark.parametrize("radius", [1, 2, 3, 4])
def test_the_window_makes_the_true_pairs(radius):
    sentences = [sentence.split() for sentence in TEXT.lower().split(".")]
    picture = drawn(begin("Window", radius=radius).draw)
    context = [word for at, word in enumerate(sentences[0]) if 0 < abs(at - 3) <= radius]
    assert re.findall(r"rules → (\w+)", picture) == context
    total = sum(0 < abs(a - b) <= radius for words in sentences for a, b in product(range(len(words)), repeat=2))
    assert f"make {total} pairs" in picture


@pytest.mark.parametrize(("rate", "times"), [(0.5, 1), (0.1, 4)])
def test_the_softmax_step_is_true(rate, times):
    w_in, w_out = matrices()
    words, after = list(w_out), (w_in["king"], np.array(list(w_out.values())))
    want = np.array([word == "rules" for word in words])
    for _ in range(times):
        h, u = after
        p = np.exp(u @ h) / np.exp(u @ h).sum()
        after = h - rate * (p - want) @ u, u - rate * np.outer(p - want, h)
    picture = drawn(begin("Step", rate=rate, times=times).draw, height=24)
    assert rows(picture, "h king") == [near([*h, *after[0]])]
    for at, word in enumerate(words):
        assert rows(picture, f"u {word} ") == [
            near([*u[at], u[at] @ h, p[at], want[at], p[at] - want[at], *after[1][at]])
        ]
    powers, later = np.exp(u @ h), np.exp(after[1] @ after[0])
    assert rows(picture, "p  ") == [near([*powers[want], powers.sum(), *p[want]])]
    assert rows(picture, "loss") == [near([*-np.log(p[want]), *-np.log(later[want] / later.sum()), 0])]


def test_the_cbow_step_is_true():
    (w_in, w_out), context = matrices(), ["old", "king", "the", "land"]
    u, h = np.array(list(w_out.values())), np.mean([w_in[word] for word in context], axis=0)
    want, p = np.array([word == "rules" for word in w_out]), np.exp(u @ h) / np.exp(u @ h).sum()
    move, picture = -0.25 * (p - want) @ u, drawn(begin("CBOW").draw)
    for label, before in [*((f"v {word}", w_in[word]) for word in context), ("h mean", h)]:
        assert rows(picture, label) == [near([*before, *(before + move), *move])]
    powers = {word: math.exp(row @ w_in["rules"]) for word, row in w_out.items()}
    assert figures(re.search(r"▶ king .*", picture)[0])[::2] == near([powers["king"] / sum(powers.values()), *p[want]])


def test_negative_sampling_is_true():
    (w_in, w_out), picture = matrices(), drawn(begin("Noise", count=5, size=1_000_000).draw)
    words, h = re.findall(r"^u (\w+)", picture, re.MULTILINE), w_in["king"]
    assert (words[0], len(set(words))) == ("rules", 6)
    assert "166,667× the work" in picture
    u, want = np.array([w_out[word] for word in words]), np.eye(6)[0]
    p = sigmoid(u @ h)
    expected = np.column_stack([u, u @ h, p, want, p - want, u - 0.5 * np.outer(p - want, h)])
    assert rows(picture, "u ") == [near(row) for row in expected]
    assert rows(picture, "h ") == [near([*h, *(h - 0.5 * (p - want) @ u)])]
    assert rows(picture, "loss")[0][1] == near(-math.log(p[0]) - np.log(1 - p[1:]).sum())


def test_the_turns_down_the_drawn_tree_multiply_out():
    (w_in, w_out), lesson, total = matrices(), begin("Tree"), 0
    forks = np.array(list(w_out.values()))
    for word, name in enumerate(lesson.text.words):
        lesson.target.at, (nodes, signs) = word, lesson.text.tree.path(word)
        picture, turns = drawn(lesson.draw), sigmoid(signs * (forks[nodes] @ w_in["king"]))
        on_branches = re.finditer(r"(?<=[┏┗┯━])\d\.\d\d", picture)
        by_column = sorted(on_branches, key=lambda match: match.start() - picture.rfind("\n", 0, match.start()))
        assert [float(match[0]) for match in by_column] == near(turns)
        assert re.search(rf"[━\d] {name} ×", picture)
        assert [float(it) for it in re.findall(r"\d  = (\S+)", picture)] == near(np.cumprod(turns), 0.00051)
        assert f"p({name}) = {turns.prod():.3f}" in picture
        total += turns.prod()
    assert total == pytest.approx(1)


def test_subsampling_is_true():
    tokens = re.findall(r"\w+", TEXT.lower())
    ratio, picture = 0.01 / (tokens.count("the") / len(tokens)), drawn(begin("Thinning", threshold=0.01).draw)
    assert rows(picture, "▶ the")[0][-1] == near(100 * (ratio**0.5 + ratio), 0.051)
    assert "paper has only the root" in picture
    text = picture.partition("(brackets):")[2]
    assert re.findall(r"\w+", text) == tokens
    assert f"keeps {len(tokens) - text.count('(')} of {len(tokens)}" in picture


@pytest.mark.parametrize("seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 10))])
def test_an_analogy_appears_on_a_steady_map(seed):
    lesson = begin("Map", seed=seed)
    assert max(lesson.seed.values) == 9
    while lesson.is_running:
        axes = lesson.plane.axes
        lesson.tick()
        assert np.diag(axes.T @ lesson.plane.axes).min() > 0.9
        drawn(lesson.draw)
    unit = {word: row / np.linalg.norm(row) for word, row in zip(lesson.text.words, lesson.model.w_in, strict=True)}
    for at, (a, b, c, d) in enumerate(lesson.analogy.values):
        lesson.analogy.at = at
        aim = unit[a] - unit[b] + unit[c]
        cosines = {word: unit[word] @ aim / np.linalg.norm(aim) for word in unit.keys() - {a, b, c}}
        picture = drawn(lesson.draw)
        assert cosines[d] > max(0.95, sorted(cosines.values())[-2] + 0.1)
        assert figures(re.search(rf"{d:7}━.{{14}}", picture)[0]) == near([cosines[d]])
        assert f"It answers {d}." in picture
        assert all(f" {word} " in "".join(line[:51] + " " for line in picture.split("\n")) for word in (a, b, c, d))


def each_setting(lesson, is_thorough):
    """Every combination of the knobs' values, or so many at random."""
    knobs = [knob for knob in lesson.knobs if knob.name != "seed"]
    settings = list(product(*(range(len(knob.values)) for knob in knobs)))
    random.Random(0).shuffle(settings)
    for ats in settings[: 600 if is_thorough else 10]:
        for knob, at in zip(knobs, ats, strict=True):
            lesson.turn(knob, at - knob.at)
        if isinstance(lesson, FreePlay):
            for _ in range(10 if is_thorough else 1):
                lesson.tick()
        yield


@pytest.mark.parametrize("is_thorough", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("text", TEXTS)
def test_every_lesson_fits(text, is_thorough):
    """80×24 leaves a picture 76×15 cells. A side panel has 36 columns."""
    for kind in COURSE:
        lesson = kind(ToyText(TEXTS[text]))
        for number, _ in enumerate(each_setting(lesson, is_thorough)):
            assert "nan" not in drawn(lesson.draw)
            for size in ((78, 1), (36, 4)):
                drawn(lambda board, lesson=lesson: draw_knobs(board, lesson, 0), *size)
            if number % 7 == 0:
                drawn(lesson.draw_more, 76, 11)
                drawn(lesson.draw, 116, 18 + number % 11)
                drawn(lesson.draw_more, 116, 18)


@pytest.mark.parametrize("size", [(78, 3), (36, 10)])
def test_every_lesson_says_all_that_it_has_to(size):
    for kind in COURSE:
        picture = drawn(lambda board, kind=kind: draw_words(board, kind), *size)
        assert " ".join(picture.split()).startswith(kind.SAYS.replace("*", ""))
