"""Ten times the corpus, a million vectors, and the questions that people wait for."""

import shutil
from statistics import median

import numpy as np
from gensim.models import KeyedVectors

import w2vtui
from benchmarks.bench import CLASSIC, Bench, table, timed
from w2vtui.analysis.passages import find_uses
from w2vtui.analysis.study import Study
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.tasks import read_set
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.storage.model_file import save_model


def _in_gensim(vectors: w2vtui.Vectors) -> KeyedVectors:
    keyed = KeyedVectors(vectors.dim)
    keyed.add_vectors(vectors.words, np.array(vectors.matrix))
    return keyed


def _ten_times(bench: Bench) -> None:
    rows, tenfold = [], bench.derived("wiki170m.txt", lambda: bench.wiki.read_text() * 10)
    for corpus, least in ((bench.wiki, 5), (tenfold, 50)):  # so that the vocabulary is the same
        shutil.rmtree(bench.work / "home/cache/corpora", ignore_errors=True)
        flags = f"{CLASSIC} --epochs 1 --min-count {least}".split()
        seconds, peak = bench.peak_memory("train", corpus, "-o", bench.model, *flags)
        matrices = 2 * 4 * 112 * len(w2vtui.load(bench.model).vectors)  # rows of 100 floats are padded to 112
        rows.append([corpus.stem, seconds, round((peak - matrices) / 1e6)])
    tenfold.unlink()
    table(("Read and train one epoch", "Seconds", "MB beyond the matrices"), rows)


def _million_vectors(bench: Bench) -> list[list[object]]:
    chance, path = np.random.default_rng(0), bench.work / "million.w2v"
    letters = chance.integers(97, 123, (10**6, 10), np.uint8).view("S10").ravel()
    words = [word.decode() for word in letters]
    save_model(Model(Vocabulary(words), {"in": chance.standard_normal((10**6, 300), np.float32)}), path)
    first = median(timed(lambda: bench.command("query", path, words[-1])) for _ in range(3))
    vectors = w2vtui.load(path).vectors
    keyed = _in_gensim(vectors)
    pairs = [
        [timed(lambda side=side, word=word: side.most_similar(word)) for side in (vectors, keyed)]
        for word in words[:31]
    ]
    vectors.lexicon.prepare_completion()
    completion = max(timed(lambda end=end: vectors.lexicon.completions(words[0][:end])) for end in range(1, 8))
    path.unlink()
    return [
        ["1M × 300: start, open and answer a query", first, ""],
        ["1M × 300: a later query", *map(median, zip(*pairs, strict=True))],
        ["1M × 300: completion, slowest key", completion, ""],
    ]


def _passages(bench: Bench) -> float:
    one_line = bench.derived("one-line.txt", lambda: bench.wiki.read_text().replace("\n", " "))
    bench.command("train", one_line, "-o", bench.model, *f"{CLASSIC} --epochs 1 --sample 1e-7 --phrases 1".split())
    model = w2vtui.load(bench.model)
    asked = [("the",), ("aardvark",), ("hong_kong",), ("king", "queen")]
    return max(
        median(timed(lambda words=words: find_uses(Study(model._embedding), *words).passages()[:20]) for _ in range(3))
        for words in asked
    )


def measure(bench: Bench) -> None:
    bench.command("train", bench.wiki_head(100), "-o", bench.model, *CLASSIC.split())  # compiles
    _ten_times(bench)
    vectors = w2vtui.load(bench.model).vectors
    keyed = _in_gensim(vectors)
    analogies = [
        "The analogy set, top 30,000 words",
        timed(lambda: evaluate(vectors, read_set(bench.analogies), 30_000)),
        timed(lambda: keyed.evaluate_word_analogies(str(bench.analogies), restrict_vocab=30_000)),
    ]
    passages = ["Passages: slowest first page, 17M tokens on one line", _passages(bench), ""]
    table(("Question", "Seconds", "gensim"), [*_million_vectors(bench), analogies, passages])
