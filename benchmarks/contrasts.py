"""Contrasts with no unit named: on groups that differ only by chance, and on planted changes."""

import csv
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from benchmarks.findings import FIELDS
from w2vtui.analysis.contrast import Contrast, Differences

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
    return _summed_up(name, [_contrast(model, field, group, **options) for group in groups])


def _summed_up(name: str, splits: list[Differences]) -> Row:
    share = np.mean([np.mean([word.p < 0.05 for word in split.words]) for split in splits])
    flagged = [split.flagged for split in splits]
    return [name, f"{share:.1%}", f"{np.count_nonzero(flagged)} of {len(splits)}", max(flagged)]


def _random_groups(names: list[str], size: int, chance: np.random.Generator) -> list[list[str]]:
    return [chance.permutation(names)[:size].tolist() for _ in range(_SPLITS)]


def _presidents(bench: Bench, chance: np.random.Generator) -> Iterator[Row]:
    fields = bench.data / "corpora/sotu.csv"
    model = w2vtui.train(bench.addresses, metadata=fields)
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
        splits = [_contrast(model, f"deal{number}_{deal}", side_a) for deal in range(_DEALS)]
        yield _summed_up("{} units of {} random pieces against {} of {}".format(*sizes), splits)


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
    tested = _contrast(model, "author", authors).words
    found = Counter((word.word in becomes.values(), word.differs) for word in tested)
    return [
        f"{share:.0%} of a word's uses renamed",
        f"{found[True, True]} of {found[True, True] + found[True, False]} found, and {found[False, True]} other words",
    ]


def measure(bench: Bench) -> None:
    chance, model = np.random.default_rng(0), w2vtui.train(bench.all_novels, fields_from=FIELDS)
    authors = sorted({path.name.partition("_")[0] for path in bench.all_novels.iterdir()})
    rows = [
        _placebo(f"{size} random novelists against the rest", model, "author", _random_groups(authors, size, chance))
        for size in (17, 6)
    ]
    rows += [*_presidents(bench, chance), *_pieces(bench, chance)]
    table(("Groups", "Words with p < 0.05", "Splits that flag any", "Most flagged"), rows)
    groups, words = _random_groups(authors, 14, chance), model.vectors.words
    planted = [_planted(bench, words, group, share, chance) for group, share in zip(groups, (1, 0.3), strict=False)]
    table(("Planted", "Result"), planted)
