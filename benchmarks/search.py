"""Text vectors beside the plain mean, and searching the novels and ten times their text."""

import csv
import shutil
import tarfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from scipy.stats import spearmanr

from benchmarks.bench import Bench, table, timed
from w2vtui.analysis.question import Subject
from w2vtui.analysis.search import Search, open_index
from w2vtui.analysis.study import Study
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

_TIMES = 10
_QUERIES = ("a storm at sea", "she refused his offer of marriage", "a child dying of fever", "debts", "a ball in town")
# The file is in order of genre.
_PARTS = {"All": slice(None), "Captions": slice(625), "Forums": slice(625, 1000), "News": slice(1000, None)}


def similarity(bench: Bench, model: Path) -> None:
    with (bench.data / "eval/stsb-dev.csv").open(newline="") as file:
        firsts, seconds, ratings = zip(*csv.reader(file), strict=True)
    vectors = Embedding(load_model(model)).vectors()

    def plain_mean(text: str) -> np.ndarray:
        rows = vectors.lexicon.vocabulary.rows(vectors.lexicon.tokenizer.tokens(text))
        total = vectors.matrix[rows[rows >= 0]].sum(axis=0)
        return total / (np.linalg.norm(total) or 1)

    rows, texts = [], vectors.text_vectors
    for name, embed in (("Plain mean", plain_mean), ("embed", texts.vector)):
        cosines = [embed(first) @ embed(second) for first, second in zip(firsts, seconds, strict=True)]
        rows.append([name, *(spearmanr(cosines[part], np.array(ratings, float)[part])[0] for part in _PARTS.values())])
    table(("Spearman on stsb-dev", *_PARTS), rows)


def searching(bench: Bench, model: Path) -> list[object]:
    first, peak = bench.peak_memory("search", model, _QUERIES[0])
    again = median(timed(partial(bench.command, "search", model, query)) for query in _QUERIES)
    embedding = Embedding(load_model(model))
    study = Study(embedding)
    index = open_index(study, embedding.vectors().text_vectors)
    size = sum(part.nbytes for part in (index.rows, index.factors, index.starts, index.spans, index.scales))
    asks = (partial(Search(query).answer_from, study, Subject(embedding), lambda _: None) for query in _QUERIES)
    each = median(map(timed, asks))
    return [f"{len(study.ids):,}", first - again, round(peak / 1e6), round(size / 1e6), each, again]


def measure(bench: Bench) -> None:
    bench.command("train", bench.wiki, "-o", bench.model)
    similarity(bench, bench.model)
    folder, rows = bench.work / "search", []
    for copy in range(_TIMES):
        if copy:
            shutil.copytree(folder / "0", folder / str(copy))
        else:
            shutil.rmtree(folder, ignore_errors=True)
            for name in ("novels", "more-novels"):
                with tarfile.open(bench.data / f"corpora/{name}.tar.xz") as archive:
                    archive.extractall(folder / "0", filter="data")
    # The cost of a search does not depend on how well the model is trained. Both have the same vocabulary.
    for name, corpus, times in (("The 100 novels", folder / "0", 1), (f"{_TIMES} times them", folder, _TIMES)):
        flags = f"--dim 192 --epochs 1 --sample 1e-7 --min-count {5 * times}".split()
        bench.command("train", corpus, "-o", bench.model, *flags)
        rows.append([name, *searching(bench, bench.model)])
    shutil.rmtree(folder)
    shutil.rmtree(bench.work / "home/cache/corpora", ignore_errors=True)
    table(("Corpus", "Tokens", "Index s", "Peak MB", "Index MB", "A search s", "The whole command s"), rows)
