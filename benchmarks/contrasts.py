"""Contrasts with no unit named: on groups that differ only by chance, on planted changes, and on real groups."""

import csv
import math
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table, timed
from benchmarks.findings import FIELDS
from w2vtui.analysis.contrast import Contrast, Differences
from w2vtui.analysis.differences import by_context
from w2vtui.model.tables import Floats
from w2vtui.stats import dots, false_discovery_rates

_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_SPLITS, _DEALS = 40, 4
_PIECE = 1369  # words
# For each side, its units and the pieces in each.
_DEALT = ((8, 20, 60, 20), (8, 100, 60, 20), (8, 100, 60, 5), (12, 100, 100, 2), (8, 8, 60, 40))

Row = list[object]


def _contrast(model: w2vtui.Model, field: str, values: Sequence[str], **options: str) -> Differences:
    found: Differences = Contrast(f"{field}={','.join(values)}", **options).ask(model._subject).details
    return found


def _placebo(name: str, model: w2vtui.Model, field: str, groups: Sequence[Sequence[str]], **options: str) -> Row:
    return _summed_up(name, model, [(field, group) for group in groups], **options)


def _level(p: list[Any]) -> str:
    """Given each split's p-values: the share under 0.05, the splits that flag any word, and the most flagged."""
    flagged = [int((false_discovery_rates(np.array(of_split)) < 0.05).sum()) for of_split in p]
    share = np.mean([np.mean(np.array(of_split) < 0.05) for of_split in p])
    return f"{share:.1%}; {np.count_nonzero(flagged)} of {len(p)}; {max(flagged):,}"


def _log_likelihood(split: Differences) -> list[float]:
    """The usual test of keywords (Dunning 1993), which takes each token as independent evidence."""
    seen = np.array([(word.count_a, word.count_b) for word in split.words])
    sizes = np.bincount(~split.sides.is_a, split.sides.by_unit(split.study.lengths))
    expected = seen.sum(axis=1, keepdims=True) * sizes / sizes.sum()
    halves = (seen * np.log(np.maximum(seen, 1) / expected)).sum(axis=1)
    return [math.erfc(max(half, 0) ** 0.5) for half in halves.tolist()]


def _summed_up(name: str, model: w2vtui.Model, groups: list[tuple[str, Sequence[str]]], **options: str) -> Row:
    contexts, rates = (
        [_contrast(model, *group, measure=measure, **options) for group in groups]
        for measure in ("context", "frequency")
    )
    levels = [_level([[word.p for word in split.words] for split in splits]) for splits in (contexts, rates)]
    effect = np.mean([word.effect for split in contexts for word in split.words])
    return [name, levels[0], f"{effect:z.3f}", levels[1], _level(list(map(_log_likelihood, rates)))]


def _ranks(values: Any) -> Any:
    return np.argsort(np.argsort(values))


def _plain_cosine(vectors: Floats, trust: Floats, cells: Floats) -> Floats:
    a, b = (((trust * side)[:, None] @ vectors)[:, 0] for side in cells.sum(axis=1))
    return np.asarray(1 - dots(a, b) / np.sqrt(dots(a, a) * dots(b, b)))


def _rankings(model: w2vtui.Model, found: Differences) -> list[Any]:
    """Each word's effect, its z, and 1 − its cosine with the noise left in."""
    with mock.patch("w2vtui.analysis.group_test.change_of_context", _plain_cosine):
        again = by_context(found.study, model._embedding.vectors(), found.sides, 6000, lambda _: None)
    plain = {word.word: word.effect for word in again}
    return list(np.array([(word.effect, word.z, plain[word.word]) for word in found.words]).T)


def _with_frequency(name: str, model: w2vtui.Model, question: Contrast) -> Row:
    """Pearson's correlation with the log count, and Spearman's."""
    found: Differences = question.ask(model._subject).details
    counts = np.array([word.count_a + word.count_b for word in found.words])

    def both(values: Any) -> str:
        pairs = (values, np.log(counts[: len(values)])), (_ranks(values), _ranks(counts[: len(values)]))
        return ", ".join(f"{np.corrcoef(pair)[0, 1]:+z.2f}" for pair in pairs) if len(values) > 9 else ""

    effects, *others = _rankings(model, found)
    leading = ", ".join(word.word for word in found.words[: min(found.flagged, 8)])
    return [name, both(effects), both(effects[: found.flagged]), *map(both, others), leading]


def _random_groups(names: list[str], size: int, chance: np.random.Generator) -> list[list[str]]:
    return [chance.permutation(names)[:size].tolist() for _ in range(_SPLITS)]


def _presidents(model: w2vtui.Model, fields: Path, chance: np.random.Generator) -> Iterator[Row]:
    with fields.open(encoding="utf-8-sig") as file:
        years = {row["president"]: int(row["year"]) for row in csv.DictReader(file)}
    for size in (21, 7):
        groups = _random_groups(list(years), size, chance)
        yield _placebo(f"{size} random presidents against the rest", model, "president", groups)
    odds = np.interp(list(years.values()), (1790, 2021), (0.9, 0.1))
    groups = [np.array(list(years))[chance.random(len(odds)) < odds].tolist() for _ in range(_SPLITS)]
    yield _placebo("Presidents who are drawn more often the earlier they are", model, "president", groups)
    for step in ("50", "25"):
        yield _placebo(f"The same, --within year --step {step}", model, "president", groups, within="year", step=step)


def _pieces(bench: Bench, chance: np.random.Generator) -> Iterator[Row]:
    """A third of the novels' text in pieces, with a field for each way of dealing them to units."""
    pieces = []
    for path in sorted(bench.all_novels.iterdir()):
        words = path.read_text().split()
        pieces += [" ".join(words[start : start + _PIECE]) for start in range(0, len(words) - _PIECE, 3 * _PIECE)]
    columns = {"text": pieces}
    for number, (units_a, each_a, units_b, each_b) in enumerate(_DEALT):
        owners = [f"A{at}" for at in range(units_a)] * each_a + [f"B{at}" for at in range(units_b)] * each_b
        for deal in range(_DEALS):
            columns[f"deal{number}_{deal}"] = chance.permutation(owners + [""] * (len(pieces) - len(owners))).tolist()
    with (path := bench.work / "pieces.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    model = w2vtui.train(path)
    for number, sizes in enumerate(_DEALT):
        side_a = [f"A{at}" for at in range(sizes[0])]
        groups: list[tuple[str, Sequence[str]]] = [(f"deal{number}_{deal}", side_a) for deal in range(_DEALS)]
        yield _summed_up("{} units of {} random pieces against {} of {}".format(*sizes), model, groups)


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
    model = w2vtui.train(folder, fields_from=FIELDS)
    tested = _contrast(model, "author", authors)
    found = Counter((word.word in becomes.values(), word.differs) for word in tested.words)
    hit = np.array([word.word in becomes.values() for word in tested.words])
    areas = [(_ranks(values)[hit].mean() - (hit.sum() - 1) / 2) / (~hit).sum() for values in _rankings(model, tested)]
    return [
        f"{share:.0%} of a word's uses renamed",
        f"{found[True, True]} of {found[True, True] + found[True, False]} found, and {found[False, True]} other words",
        *(f"{area:.2f}" for area in areas),
    ]


def measure(bench: Bench) -> None:
    chance, model = np.random.default_rng(0), w2vtui.train(bench.all_novels, fields_from=FIELDS)
    authors = sorted({path.name.partition("_")[0] for path in bench.all_novels.iterdir()})
    rows = [
        _placebo(f"{size} random novelists against the rest", model, "author", _random_groups(authors, size, chance))
        for size in (17, 6)
    ]
    fields = bench.data / "corpora/sotu.csv"
    addresses = w2vtui.train(bench.addresses, metadata=fields)
    rows += [*_presidents(addresses, fields, chance), *_pieces(bench, chance)]
    table(("Groups", "Context", "Its mean effect", "Frequency", "Log-likelihood"), rows)
    groups, words = _random_groups(authors, 14, chance), model.vectors.words
    planted = [_planted(bench, words, group, share, chance) for group, share in zip(groups, (1, 0.3), strict=False)]
    table(("Planted", "Result", "AUC of the effect", "Of z", "Of the plain cosine"), planted)
    real = [
        _with_frequency("Addresses across 1914", addresses, Contrast("year<1914")),
        _with_frequency("Addresses by party", addresses, Contrast("party=Democratic", "party=Republican")),
        _with_frequency("Novels across 1880", model, Contrast("year<1880")),
    ]
    table(("Groups", "Effect", "Among the flagged", "z", "Plain cosine", "Leading words"), real)
    later = [Contrast("year<1890"), Contrast("year<1890", word="awfully"), Contrast("year<1890", measure="frequency")]
    times = [[" ".join(asked.arguments()), timed(partial(asked.ask, model._subject))] for asked in later]
    table(("Afterwards, in one process", "Seconds"), times)
