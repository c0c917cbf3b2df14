"""`align` on real models and on placebos, and the time to rank a list."""

import codecs
import random
import statistics
import time
import warnings
from pathlib import Path

import w2vtui
from benchmarks.bench import Bench, table

_PLACEBOS = 20
_LIST = 5000


def _disguised(text: str) -> str:
    return codecs.encode(text, "rot13")


def _row(name: str, first: w2vtui.Model, second: w2vtui.Model, dictionary: Path | None = None) -> list[object]:
    ours, *baselines = first.align(second, dictionary=dictionary).info()["alignment"]["scores"]
    return [name, ours["precision@1"], ours["precision@10"], max(score["precision@1"] for score in baselines)]


def _dictionary(folder: Path, words: list[str], meanings: list[str]) -> Path:
    path = folder / "dictionary.txt"
    path.write_text("".join(f"{a} {_disguised(b)}\n" for a, b in zip(words, meanings, strict=True)))
    return path


def two_languages(first: w2vtui.Model, second: w2vtui.Model, folder: Path) -> None:
    """The second model's text was disguised."""
    words = [word for word in first.vectors.words if _disguised(word) in second.vectors]
    rows = []
    for size in (500, 5000):
        given, accepted = words[:size], 0
        row = _row(f"{size:,} commonest", first, second, _dictionary(folder, given, given))
        for seed in range(_PLACEBOS):
            try:
                first.align(second, dictionary=_dictionary(folder, given, random.Random(seed).sample(given, size)))
                accepted += 1
            except w2vtui.W2VError as error:
                assert "chance" in error.cause
        rows.append([*row, f"{accepted} of {_PLACEBOS}"])
    table(("Dictionary", "Precision at 1", "At 10", "Best baseline at 1", "Shuffled ones accepted"), rows)


def ranking_a_list(model: w2vtui.Model, folder: Path) -> None:
    path = folder / "among.txt"
    path.write_text("\n".join(random.Random(0).sample(model.vectors.words, _LIST)))
    rows = []
    for word, top in (("seizures", 40), ("seizures", _LIST), ("the", _LIST)):
        seconds = []
        for _ in range(5):
            began = time.process_time()
            model.query(word, among=path, top=top)
            seconds.append(time.process_time() - began)
        rows.append([word, top, statistics.median(seconds)])
    table(("Query", "Answers", "CPU seconds"), rows)


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore")
    lines = bench.wiki.read_text().splitlines(keepends=True)
    halves = [
        bench.derived("first-half.txt", lambda: "".join(lines[:8400])),
        bench.derived("disguised-half.txt", lambda: _disguised("".join(lines[-8400:]))),
    ]
    first, second = (w2vtui.train(half, preset="quick", seed=seed) for seed, half in enumerate(halves, 1))
    two_languages(first, second, bench.work)
    wiki = w2vtui.train(bench.wiki)
    row = _row("novels into wiki17m", w2vtui.train(bench.all_novels), wiki)
    table(("Shared words", "Precision at 1", "At 10", "Best baseline at 1"), [row])
    ranking_a_list(wiki, bench.work)
