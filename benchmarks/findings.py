"""Contrasts and timelines on the 100 novels: chance results on random groups, planted changes, time and memory."""

import csv
import re
import shutil
from collections import Counter
from pathlib import Path

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.analysis.contrast import Contrast, Differences
from w2vtui.analysis.study import Study
from w2vtui.stats import rate_interval

_FIELDS = "{author}_{title}_{year}"
_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")


def _split(model: w2vtui.Model, authors: list[str]) -> Differences:
    found: Differences = Contrast(f"author={','.join(authors)}", unit="author").ask(model._subject).details
    return found


def _planted(
    bench: Bench, words: list[str], authors: list[str], share: float, chance: np.random.Generator
) -> list[str]:
    """In some authors' books, a share of the uses of 40 words is renamed to 40 others. A model is trained on that."""
    pairs = chance.permutation(words[500:3000])[:80].reshape(40, 2).tolist()
    becomes, folder = {donor: target for target, donor in pairs}, bench.work / "planted"

    def renamed(match: re.Match[str]) -> str:
        return becomes[word] if (word := match[0].lower()) in becomes and chance.random() < share else match[0]

    shutil.copytree(bench.all_novels, folder, dirs_exist_ok=True)
    for path in (path for path in folder.iterdir() if path.name.partition("_")[0] in authors):
        path.write_text(_WORD.sub(renamed, path.read_text()))
    model = w2vtui.train(folder, fields_from=_FIELDS)
    found = Counter((word.word in becomes.values(), word.differs) for word in _split(model, authors).words)
    return [
        f"{share:.0%} of a word's uses renamed",
        f"{found[True, True]} of {found[True, True] + found[True, False]} found, and {found[False, True]} other words",
    ]


def _coverage(study: Study, words: list[str], size: int, chance: np.random.Generator) -> list[str]:
    """How often the interval from some novels, drawn at random, holds a word's rate in all of them."""
    hits, is_spread = [], []
    for word in chance.choice(words[100:6000], 200).tolist():
        counts = study.counts(study.term(word))
        for drawn in chance.integers(len(counts), size=(5, size)):
            low, high = rate_interval(counts[drawn], study.lengths[drawn]) or (0, 0)
            hits.append(low <= counts.sum() / study.lengths.sum() <= high)
            is_spread.append(2 * np.count_nonzero(counts) >= len(counts))
    shares = f"{np.average(hits, weights=is_spread):.0%} for words in half the novels, {np.mean(hits):.0%} for all"
    return [f"Intervals from {size} random novels that hold the true rate", shares]


def _times(bench: Bench, name: str, model: Path) -> list[list[object]]:
    questions = {
        "contrast, first": ["contrast", model, "--a=year<1880", "--unit=author"],
        "contrast, another split": ["contrast", model, "--a=year<1900", "--unit=author"],
        "timeline": ["timeline", model, "vessel", "--by=year", "--step=10"],
        "counts": ["counts", model, "vessel"],
        "passages": ["passages", model, "vessel", "--order=left"],
    }
    for kernel in (bench.work / "home/cache/kernels").glob("*/**/*add_contexts*"):
        kernel.unlink()
    measured = {question: bench.peak_memory(*words) for question, words in questions.items()}
    return [[name, question, seconds, round(peak / 1e6)] for question, (seconds, peak) in measured.items()]


def measure(bench: Bench) -> None:
    chance, model = np.random.default_rng(0), w2vtui.train(bench.all_novels, fields_from=_FIELDS)
    study, words = Study(model._embedding), model.vectors.words
    with (bench.data / "corpora/novels.csv").open(encoding="utf-8-sig") as file:
        authors = sorted({row[0].partition("_")[0] for row in list(csv.reader(file))[1:]})
    groups = [chance.permutation(authors)[:14].tolist() for _ in range(20)]
    splits = [_split(model, group) for group in groups]
    shares = [np.mean([word.p < 0.05 for word in split.words]) for split in splits]
    rows = [
        ["20 random splits: words with p < 0.05", f"{np.mean(shares):.1%} ({min(shares):.1%} to {max(shares):.1%})"],
        ["Of those, splits that flag any word", sum(split.flagged > 0 for split in splits)],
        *(_planted(bench, words, group, share, chance) for group, share in zip(groups, (1, 0.3), strict=False)),
        *(_coverage(study, words, size, chance) for size in (5, 15, 40)),
    ]
    table(("Trial", "Result"), rows)
    model.save(bench.model)
    times = _times(bench, "100 novels", bench.model)
    w2vtui.train(bench.tenfold_novels, fields_from=_FIELDS, epochs=1, min_count=50).save(bench.model)
    table(("Corpus", "Command", "Seconds", "Peak MB"), times + _times(bench, "Ten times them", bench.model))
