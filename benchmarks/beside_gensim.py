"""Quality beside gensim's at the same arguments, through `compat`, on text, graphs and baskets.

A cell is flagged if we diverge, or if our mean is below gensim's by more than the seeds' noise: twice the standard
error of the difference. gensim's scores are kept in the work folder.
"""

import csv
import json
import lzma
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import mannwhitneyu, spearmanr

from benchmarks.bench import PEERS, Bench, table
from w2vtui import compat
from w2vtui.training.trainer import DivergedError

Array = NDArray[Any]
Cell = tuple[str, float, int, float]  # the variant, alpha, window and sample

EVERY_CELL = list(product(PEERS, (0.025, 0.05, 0.1), (5, 25), (1e-3, 0)))
# gensim is slow on the larger corpora, so they get the corners and little more.
CORNERS = [*product(PEERS, [0.025], [5], [1e-3]), *product(PEERS, [0.1], [25], [0])]
SOME_CELLS = [*CORNERS, ("skipgram", 0.025, 10, 0), ("skipgram", 0.05, 10, 1e-3), ("skipgram", 0.1, 10, 1e-3)]


@dataclass(frozen=True)
class Task:
    name: str
    sentences: list[list[str]]
    score: Callable[[Any], float]  # of a model's `wv`
    cells: Sequence[Cell]
    epochs: int = 1
    min_count: int = 1


def walks(edges: Array, each: int = 10, steps: int = 40) -> list[list[str]]:
    """Uniform walks, in rounds that start once from every node."""
    generator, arcs = np.random.default_rng(0), np.unique(np.vstack([edges, edges[:, ::-1]]), axis=0)
    nodes, starts, degrees = np.unique(arcs[:, 0], return_index=True, return_counts=True)
    path = [np.concatenate([generator.permutation(nodes) for _ in range(each)])]
    while len(path) < steps:
        at = np.searchsorted(nodes, path[-1])
        path.append(arcs[starts[at] + generator.integers(degrees[at]), 1])
    return np.transpose(path).astype(str).tolist()


def unit(rows: Array) -> Array:
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def accuracy(features: Array, labels: Array) -> float:
    """Of logistic regression, trained on each half of two splits and tested on the other."""
    features, wanted = np.column_stack([features, np.ones(len(labels))]), np.eye(labels.max() + 1)[labels]

    def loss(flat: Array, rows: Array) -> tuple[float, Array]:
        logs = log_softmax(features[rows] @ flat.reshape(features.shape[1], -1), axis=1)
        gradient = features[rows].T @ (np.exp(logs) - wanted[rows])
        return flat @ flat / 2 - (logs * wanted[rows]).sum(), gradient.ravel() + flat

    def tested(known: Array, asked: Array) -> float:
        start = np.zeros(features.shape[1] * wanted.shape[1])
        fit = minimize(loss, start, (known,), "L-BFGS-B", jac=True, options={"maxiter": 40}).x
        return float(np.mean((features[asked] @ fit.reshape(features.shape[1], -1)).argmax(axis=1) == labels[asked]))

    splits = [np.array_split(np.random.default_rng(seed).permutation(len(labels)), 2) for seed in range(2)]
    return float(np.mean([tested(*halves[::order]) for halves in splits for order in (1, -1)]))


def graph(name: str, edges: Array, cells: Sequence[Cell]) -> Task:
    """The score is the AUC with which the cosine tells edges from other pairs of nodes."""
    nodes = np.unique(edges)
    linked = np.zeros((len(nodes), len(nodes)), bool)
    linked[tuple(np.searchsorted(nodes, edges).T)] = True
    pairs = np.triu_indices(len(nodes), 1)
    is_edge = (linked | linked.T)[pairs]

    def score(wv: Any) -> float:
        vectors = unit(wv[nodes.astype(str).tolist()])
        cosines = (vectors @ vectors.T)[pairs]
        return float(mannwhitneyu(cosines[is_edge], cosines[~is_edge]).statistic / is_edge.sum() / (~is_edge).sum())

    return Task(name, walks(edges), score, cells)


def planted(groups: int, size: int, within: float, between: float) -> Array:
    """Edges, which are likelier within a group."""
    pairs = np.transpose(np.triu_indices(groups * size, 1))
    chances = np.where(pairs[:, 0] // size == pairs[:, 1] // size, within, between)
    return pairs[np.random.default_rng(0).random(len(pairs)) < chances]


def cora(data: Path) -> Task:
    edges, labels = (np.loadtxt(data / f"corpora/cora-{part}.txt", int) for part in ("edges", "labels"))
    nodes = labels[:, 0].astype(str).tolist()
    return Task("Cora", walks(edges), lambda wv: accuracy(wv[nodes], labels[:, 1]), SOME_CELLS)


def text(bench: Bench) -> Task:
    """The score is the mean correlation over three sets of pairs."""
    with bench.wiki.open() as file:
        sentences = [line.split() for line in islice(file, 500)]
    sets = [bench.pair_sets[name].pairs for name in ("wordsim", "mturk-287", "semeval17")]

    def score(wv: Any) -> float:
        known = [[(wv.similarity(a, b), gold) for a, b, gold in pairs if a in wv and b in wv] for pairs in sets]
        return float(np.mean([spearmanr(pairs).statistic for pairs in known]))

    return Task("Text", sentences, score, SOME_CELLS, epochs=3, min_count=5)


def baskets(data: Path) -> Task:
    """Invoices of up to 20 items. The score is how often a held-out basket's last item is in the others' top ten."""
    invoices = defaultdict(list)
    with lzma.open(data / "corpora/retail.csv.xz", "rt", encoding="utf-8") as file:
        for line in csv.DictReader(file):
            invoices[line["InvoiceNo"]].append(line["StockCode"])
    short = [items for items in invoices.values() if 2 <= len(items) <= 20]

    def score(wv: Any) -> float:
        vectors, hits = unit(wv.vectors), []
        for basket in short[::4]:
            *rest, last = [wv.key_to_index[item] for item in basket if item in wv] or [0]
            if rest:
                cosines = vectors @ vectors[rest].sum(axis=0)
                cosines[rest] = -np.inf
                hits.append((cosines > cosines[last]).sum() < 10)
        return float(np.mean(hits))

    return Task("Baskets", [basket for at, basket in enumerate(short) if at % 4], score, SOME_CELLS, epochs=5)


def tasks(bench: Bench) -> Iterator[Task]:
    yield graph("36 nodes", planted(3, 12, 0.35, 0.03), EVERY_CELL)
    yield cora(bench.data)
    yield baskets(bench.data)
    yield text(bench)


def scored(library: Any, task: Task, cell: Cell, seed: int) -> float:
    """NaN if the run diverges."""
    variant, alpha, window, sample = cell
    arguments = {"alpha": alpha, "window": window, "sample": sample, "epochs": task.epochs, **PEERS[variant]}
    try:
        model = library.Word2Vec(
            task.sentences, vector_size=64, min_count=task.min_count, workers=1, seed=seed, **arguments
        )
    except DivergedError:
        return np.nan
    return task.score(model.wv) if np.isfinite(model.wv.vectors).all() else np.nan


def gensim_scores(bench: Bench, task: Task, cell: Cell) -> list[float]:
    from gensim import models

    name = "-".join(map(str, ["gensim", task.name, *cell, *bench.seeds])) + ".json"
    kept = bench.derived(name, lambda: json.dumps([scored(models, task, cell, seed) for seed in bench.seeds]))
    return json.loads(kept.read_text())


def compared(bench: Bench, task: Task, cell: Cell) -> list[Any]:
    theirs, ours = gensim_scores(bench, task, cell), [scored(compat, task, cell, seed) for seed in bench.seeds]
    noise = 2 * np.sqrt((np.var(theirs, ddof=1) + np.var(ours, ddof=1)) / len(ours))
    flag = "diverges" if np.isnan(ours).any() else "below" if np.mean(ours) < np.mean(theirs) - noise else ""
    return [task.name, *cell, *(f"{value:.3f}" for value in (np.mean(theirs), np.mean(ours), noise)), flag]


def measure(bench: Bench) -> None:
    for task in tasks(bench):
        rows = [compared(bench, task, cell) for cell in task.cells]
        table(("Corpus", "Variant", "alpha", "window", "sample", "gensim", "Ours", "Noise", "Flag"), rows)
