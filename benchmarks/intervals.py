"""Whether 95% intervals hold the truth 95% of the time, and what the paired test says of runs that differ by seed."""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from pathlib import Path

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.evaluation.categories import CategorySet
from w2vtui.evaluation.intervals import numbered, spearman, spread_of_share
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.score import Measure, Score
from w2vtui.evaluation.standings import difference_interval
from w2vtui.evaluation.tasks import read_set
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors

Draw = Callable[[], tuple[Score, Score]]  # two equally good models' scores on a fresh sample of questions
random = np.random.default_rng(0)


def shares(units: np.ndarray, sections: np.ndarray, weight: float, are_independent: bool = False) -> Draw:
    """A question is as hard as its two units are, by `weight`, and its section."""
    ease = np.linspace(0.5, -1, sections.max() + 1)[sections]

    def score(common: np.ndarray) -> Score:
        hardness = weight * (common + random.normal(size=len(common)) / 2)[units]
        right = (hardness[:, 0] / 2 + hardness[:, 1] + random.normal(size=len(units)) < ease).astype(float)
        spread = None if are_independent else spread_of_share(right, units, sections)
        return Score("", "", right.mean(), len(right), len(right), outcomes=right, spread=spread)

    return lambda: (score(common := random.normal(size=units.max() + 1)), score(common))


def analogies(count: int, pairs: int, are_independent: bool = False) -> Draw:
    units = [((at, a), (at, b)) for at in range(count) for a, b in permutations(range(pairs), 2)]
    return shares(numbered(units), np.repeat(np.arange(count), pairs * (pairs - 1)), 1, are_independent)


def groups(count: int, size: int, weight: float) -> Draw:
    return shares(numbered((at // size, at // size) for at in range(count * size)), np.zeros(count * size, int), weight)


def rated(count: int, words: int) -> Draw:
    """Some words are rated high, or placed near, whatever their partner."""

    def draw() -> tuple[Score, Score]:
        units = np.sort(random.integers(words, size=(count, 2)))
        ratings = np.round(random.normal(size=count) + random.normal(size=words)[units].sum(axis=1) / 2, 1)
        scores = []
        for _ in range(2):
            cosines = ratings + random.normal(size=count) + random.normal(size=words)[units].sum(axis=1) / 2
            value, spread, _ = spearman(cosines, ratings, units)
            scores.append(
                Score("", "", value, count, count, measure=Measure("", "", is_correlation=True), spread=spread)
            )
        return scores[0], scores[1]

    return draw


def categories(count: int, size: int) -> Draw:
    centres, words = random.normal(size=(count, 20)), [f"w{at}" for at in range(size)]

    def draw() -> tuple[Score, Score]:
        labels = random.integers(count, size=size)
        questions = CategorySet("", list(zip(map(str, labels), words, strict=True)))
        common = centres[labels] + random.normal(size=(size, 20)) * 1.2
        matrices = ((common + random.normal(size=common.shape) / 2).astype(np.float32) for _ in range(2))
        first, second = (evaluate(Vectors(Lexicon(Vocabulary(words)), matrix), questions) for matrix in matrices)
        return first, second

    return draw


def coverage() -> Iterator[tuple[str, int, float, float]]:
    cases = {
        "analogies, 14 sections of 30 pairs": (analogies(14, 30), 300),
        "the same, as if independent": (analogies(14, 30, True), 100),
        "analogies, one section of 20 pairs": (analogies(1, 20), 1000),
        "350 pairs of 430 words": (rated(350, 430), 1000),
        "3,500 pairs of 800 words": (rated(3500, 800), 300),
        "30 pairs of 50 words": (rated(30, 50), 1000),
        "500 sentence pairs": (rated(500, 5000), 500),
        "outliers, 8 groups of 8": (groups(8, 8, 0.5), 1000),
        "hits, 300 baskets": (groups(300, 1, 0), 1000),
        "120 words in 8 categories": (categories(8, 120), 150),
    }
    for name, (draw, count) in cases.items():
        samples = [draw() for _ in range(count)]
        truth = np.mean([score.score for pair in samples for score in pair])
        held = np.mean([score.interval[0] <= truth <= score.interval[1] for pair in samples for score in pair])
        alarms = np.mean([not low <= 0 <= high for low, high in (difference_interval(*pair) for pair in samples)])
        yield name, count, 100 * held, 100 * alarms


def seeds(models: list[Path], data: Path) -> Iterator[tuple[str, float, float, str]]:
    for name in ("questions-words.txt", "wordsim353.tsv", "simverb-3500.csv", "stsb-dev.csv", "ap.csv", "8-8-8.csv"):
        questions = read_set(data / "eval" / name)
        scores = [evaluate(w2vtui.load(model).vectors, questions, 30_000) for model in models]
        intervals = [found for pair in combinations(scores, 2) if (found := difference_interval(*pair))]
        values, beyond = [score.score for score in scores], sum(not low <= 0 <= high for low, high in intervals)
        yield name, float(np.mean(values)), float(np.std(values, ddof=1)), f"{beyond} of {len(intervals)}"


def measure(bench: Bench) -> None:
    table(("Simulated", "Samples", "Held the truth %", "Equal models told apart %"), list(coverage()))
    models = [bench.work / f"seed-{seed}.w2v" for seed in range(1, 7)]
    for seed, model in enumerate(models, 1):
        bench.command("train", bench.wiki, "-o", model, "--epochs=1", "--threads=1", f"--seed={seed}")
    table(("Set", "Mean", "SD over seeds", "Pairs of seeds told apart"), list(seeds(models, bench.data)))
