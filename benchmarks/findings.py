"""Questions about the text of the 100 novels: how often a timeline's intervals hold, time and memory."""

from pathlib import Path

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.analysis.study import Study
from w2vtui.stats import dispersion, rate_interval

FIELDS = "{author}_{title}_{year}"


def _coverage(study: Study, words: list[str], size: int, chance: np.random.Generator) -> list[str]:
    """How often the intervals of five periods of random novels hold a word's rate in all the novels."""
    hits, is_spread = [], []
    for word in chance.choice(words[100:6000], 200).tolist():
        counts = study.counts(study.term(word))
        periods = chance.integers(len(counts), size=(5, size))
        burst = dispersion(counts[periods.ravel()], study.lengths[periods.ravel()], np.arange(5).repeat(size))
        for drawn in periods if counts[periods].any() else []:  # a word that the corpus lacks has no timeline
            low, high = rate_interval(counts[drawn], study.lengths[drawn], burst) or (0, 0)
            hits.append(low <= counts.sum() / study.lengths.sum() <= high)
            is_spread.append(2 * np.count_nonzero(counts) >= len(counts))
    shares = f"{np.average(hits, weights=is_spread):.0%} for words in half the novels, {np.mean(hits):.0%} for all"
    return [f"Intervals from {size} random novels that hold the true rate", shares]


def _times(bench: Bench, name: str, model: Path) -> list[list[object]]:
    questions = {
        "contrast, first": ["contrast", model, "--a=year<1880"],
        "contrast, another split": ["contrast", model, "--a=year<1900"],
        "timeline": ["timeline", model, "vessel", "--by=year", "--step=10"],
        "counts": ["counts", model, "vessel"],
        "passages": ["passages", model, "vessel", "--order=left"],
    }
    for kernel in (bench.work / "home/cache/kernels").glob("*/**/*add_contexts*"):
        kernel.unlink()
    measured = {question: bench.peak_memory(*words) for question, words in questions.items()}
    return [[name, question, seconds, round(peak / 1e6)] for question, (seconds, peak) in measured.items()]


def measure(bench: Bench) -> None:
    chance, model = np.random.default_rng(0), w2vtui.train(bench.all_novels, fields_from=FIELDS)
    study, words = Study(model._embedding), model.vectors.words
    table(("Trial", "Result"), [_coverage(study, words, size, chance) for size in (5, 15, 40)])
    model.save(bench.model)
    times = _times(bench, "100 novels", bench.model)
    w2vtui.train(bench.tenfold_novels, fields_from=FIELDS, epochs=1, min_count=50).save(bench.model)
    table(("Corpus", "Command", "Seconds", "Peak MB"), times + _times(bench, "Ten times them", bench.model))
