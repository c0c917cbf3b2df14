"""Recommendations beside their baselines, their speed, and their export beside the bare matrix product."""

import csv
import lzma
import time
import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from statistics import mean

import numpy as np
from threadpoolctl import threadpool_limits

import w2vtui
from benchmarks.bench import Bench, table, timed
from w2vtui.corpus.reopening import reopen_corpus

_ITEMS = 200_000
_TILES = ((512, 512), (2048, 2048), (256, _ITEMS))  # the fastest stands for the bare product
_SAMPLED = 8192  # rows of it that are timed


def _lines(baskets: Iterable[Iterable[object]]) -> str:
    return "".join(" ".join(map(str, basket)) + "\n" for basket in baskets)


def shuffled_invoices(bench: Bench) -> str:
    """Sets of up to 60 items, whose order tells nothing."""
    invoices, chance = defaultdict(list), np.random.default_rng(0)
    with lzma.open(bench.data / "corpora/retail.csv.xz", "rt", newline="") as file:
        for row in csv.DictReader(file):
            invoices[row["InvoiceNo"]].append(row["StockCode"].replace(" ", "_"))
    return _lines(chance.permutation(sorted(set(items))) for items in invoices.values() if len(items) <= 60)


def simulated_sessions() -> str:
    """Short and sparse. An item is drawn by its popularity, and its nearness to a taste and to the item before."""
    chance, items = np.random.default_rng(1), 8000
    places = chance.normal(size=(items, 8))
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    popularity, sessions = (np.arange(items) + 10) ** -0.9, []
    for taste in places[chance.integers(items, size=25_000)]:
        session: list[int] = []
        for _ in range(2 + chance.geometric(0.2)):
            odds = popularity * np.exp(places @ (7 * (taste + (places[session[-1]] if session else taste))))
            odds[session] = 0
            session.append(int(np.searchsorted(odds.cumsum(), chance.random() * odds.sum())))
        sessions.append(session)
    return _lines(sessions)


def batch_speed(bench: Bench) -> list[object]:
    """`Model.recommend` for the model's own baskets, in CPU time on one thread."""
    model = w2vtui.load(bench.model)
    baskets = reopen_corpus(model._model).first_sentences(10**6)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        times = [time.process_time()]
        for asked in (baskets[:1], baskets):
            model.recommend(asked)
            times.append(time.process_time())
    return [f"{len(model.vectors):,}", times[1] - times[0], f"{round(len(baskets) / (times[2] - times[1]), -2):,.0f}"]


def quality(bench: Bench) -> None:
    retail, films = bench.data / "corpora/retail.csv.xz", bench.data / "corpora/movielens.csv"
    corpora = {
        "Retail by invoice": (retail, "--text-column StockCode --group-by InvoiceNo"),
        "The latest tenth": (retail, "--text-column StockCode --group-by InvoiceNo --hold-out-latest 0.1"),
        "Retail by customer": (retail, "--text-column StockCode --group-by CustomerID --order-by InvoiceDate"),
        "Shuffled invoices": (bench.derived("shuffled.txt", partial(shuffled_invoices, bench)), "--whole-basket"),
        "Simulated sessions": (bench.derived("sessions.txt", simulated_sessions), ""),
    }
    if films.exists():
        corpora["MovieLens"] = (films, "--text-column movieId --group-by userId --order-by timestamp")
    rows, baselines = [], ("popular", "next", "together", "basket", "knn", "ease")
    speeds = []
    for name, (path, flags) in corpora.items():
        runs = []
        for seed in bench.seeds:
            settings = f"--preset items --hold-out --threads 1 --seed {seed} {flags}"
            bench.command("train", path, "-o", bench.model, *settings.split())
            runs.append(bench.command("eval", bench.model, "recommend@10", "hit@10"))
        speeds.append([name, *batch_speed(bench)])
        for scores in zip(*runs, strict=True):
            first, rate = scores[0], mean(score["score"] for score in scores)
            ours = f"{100 * rate:.1f} ± {50 * (first['high'] - first['low']):.1f}"
            theirs = [f"{100 * first['baselines'][key]:.1f}" if key in first["baselines"] else "" for key in baselines]
            rows.append([name, first["name"], f"{first['answered']:,}", ours, *theirs])
    table(("Data", "Task", "Baskets", "w2vtui %", *baselines), rows)
    table(("Data", "Items", "First call s", "Baskets a second"), speeds)


def bare_product(width: int) -> float:
    """Seconds to multiply all the items by all, keeping nothing."""
    rows = np.random.default_rng(0).standard_normal((_ITEMS, width), np.float32)

    def multiply(down: int, across: int) -> None:
        for start in range(0, _SAMPLED, down):
            for first in range(0, _ITEMS, across):
                np.matmul(rows[start : start + down], rows[first : first + across].T)

    return min(timed(partial(multiply, *tile)) for tile in _TILES) * _ITEMS / _SAMPLED


def exports(bench: Bench) -> None:
    chance = np.random.default_rng(0)
    aisles = chance.permutation(_ITEMS).reshape(-1, 50)
    baskets = (basket for _ in range(5) for basket in chance.permuted(aisles, axis=1).reshape(-1, 10))
    catalogue = bench.derived("catalogue.txt", lambda: _lines(baskets))
    bench.command("train", catalogue, "-o", bench.model, "--preset", "items", "--epochs", 5)
    dim, rows = w2vtui.load(bench.model).vectors.dim, []
    # A recommendation takes both directions of a pair, so its product is twice as wide.
    for format, width in (("neighbours", dim), ("recommendations", 2 * dim)):
        output = bench.work / f"{format}.csv"
        seconds, peak = bench.peak_memory("export", bench.model, output, "--format", format)
        bare = bare_product(width)
        rows.append([format, width, seconds, bare, seconds / bare, round(peak / 1e6)])
    table((f"Export for {_ITEMS:,} items", "Width", "Command s", "Bare product s", "Ratio", "Peak MB"), rows)


def measure(bench: Bench) -> None:
    quality(bench)
    exports(bench)
