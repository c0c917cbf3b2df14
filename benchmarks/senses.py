"""Senses: against labelled sentences, on words of one sense, on merged words, and after corrections."""

import lzma
import time
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import w2vtui
from benchmarks.bench import Bench, table
from benchmarks.findings import FIELDS
from w2vtui.analysis.sense_graph import k_means
from w2vtui.analysis.sense_result import WordSenses
from w2vtui.analysis.senses import Senses
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.stats import unit_rows

TUNED, UNSEEN = ("apple", "bow", "deck", "mole", "spring"), ("bank", "club", "hood", "pound", "trunk")
PLAIN = """tuesday oxygen perhaps although seldom kitchen yesterday daughter autumn bread velvet physician coffee
quickly village ocean poet hundred winter railway taxation soldiers wheat however"""
PAIRS = """horse+letter garden+money dinner+sword ship+doctor church+kiss river+lawyer coat+poetry school+storm
tariff+soldiers harbor+children coal+judge treaty+farm"""
_FEWEST = 100  # uses of a plain word, or of each of a pair
_MOST_FOR_TF_IDF = 1200  # uses
Labels = NDArray[np.intp]


def rand_index(first: Labels, second: Labels) -> float:
    """Adjusted for chance."""
    counts = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(counts, (first, second), 1)
    both, rows, columns, every = ((n * (n - 1)).sum() for n in (counts, counts.sum(0), counts.sum(1), counts.sum()))
    return float((both - rows * columns / every) / ((rows + columns) / 2 - rows * columns / every))


def _found(model: w2vtui.Model, word: str, k: int | None = None, where: str = "") -> WordSenses:
    found: WordSenses = Senses(word, k, where=where).ask(model._subject).details
    return found


def _truth(found: WordSenses, places: NDArray[np.intp]) -> Labels:
    documents = found.study.documents
    codes = documents.fields.columns["sense"].codes[documents.holding(places[:, 0])]
    return np.unique(codes, return_inverse=True)[1]


def _corrected(found: WordSenses, moves: int = 10) -> float:
    """The score once a person has moved so many wrong passages, taken at random, to their true senses."""
    sorting, chance = found.sorting, np.random.default_rng(0)
    truth = _truth(found, sorting.uses.found)
    for _ in range(moves):
        counts = np.zeros((len(sorting.names), truth.max() + 1))
        np.add.at(counts, (sorting.labels, truth), 1)
        homes = np.full(truth.max() + 1, len(counts))  # a sense that has no group needs a new one
        while counts.any():
            group, sense = np.unravel_index(counts.argmax(), counts.shape)
            homes[sense], counts[group], counts[:, sense] = group, 0, 0
        if len(wrong := np.flatnonzero(homes[truth] != sorting.labels)):
            at = chance.choice(wrong)
            sorting = sorting.moved(sorting.uses.found[at], int(homes[truth[at]]))
    return rand_index(truth, sorting.labels)


def _by_tf_idf(found: WordSenses, truth: Labels) -> float:
    """The score of k-means on the tf-idf of each use's sentence, in 50 dimensions."""
    every = len(truth) // _MOST_FOR_TF_IDF + 1
    starts, documents = found.study.documents.starts, found.study.documents.holding(found.uses.found[::every, 0])
    sentences = [found.study.ids[starts[at] : starts[at + 1]] & ID_MASK for at in documents]
    words = np.unique(np.concatenate(sentences))
    counts = np.array([np.bincount(np.searchsorted(words, ids), minlength=len(words)) for ids in sentences], np.float32)
    rows = unit_rows(counts * np.log(len(counts) / (counts > 0).sum(axis=0), dtype=np.float32))
    variances, axes = np.linalg.eigh(rows @ rows.T)
    return rand_index(truth[::every], k_means(unit_rows(axes[:, -50:] * variances[-50:] ** 0.5), int(truth.max()) + 1))


def scores(model: w2vtui.Model, name: str) -> list[object]:
    """The mean scores of all the words, the tuned ones and the others."""
    rows = []
    for word in TUNED + UNSEEN:
        chosen = _found(model, word, None, f"word={word}")
        truth = _truth(chosen, chosen.uses.found)
        told = _found(model, word, int(truth.max()) + 1, f"word={word}")
        ours = [rand_index(truth, told.labels), rand_index(truth, chosen.labels), _corrected(chosen)]
        rows.append([*ours, _by_tf_idf(chosen, truth)])
        print(f"{name}, {word}: {len(chosen.senses)} of {truth.max() + 1} senses;", *np.round(rows[-1], 2), flush=True)
    halves = np.reshape(rows, (2, len(TUNED), -1)).mean(axis=1)
    return [name, *(f"{column.mean():.2f} ({column[0]:.2f}, {column[1]:.2f})" for column in halves.T)]


def reading(model: w2vtui.Model, other: w2vtui.Model) -> w2vtui.Model:
    """One model's vectors, with another's text."""
    return w2vtui.Model(replace(model._model, record=other._model.record))


def _split(names: list[str], counts: list[int]) -> str:
    several = [name for name, count in zip(names, counts, strict=True) if count > 1]
    return f"{len(several)} of {len(names)}: {', '.join(several)}"


def single_senses(model: w2vtui.Model) -> str:
    parts = []
    for word in TUNED + UNSEEN:
        uses = model.counts(word, "sense", where=f"word={word}")
        parts += [(word, row["name"]) for row in uses if row["count"] >= _FEWEST // 2]
    counts = [len(_found(model, word, None, f"word={word}; sense={sense}").senses) for word, sense in parts]
    return _split([word + sense for word, sense in parts], counts)


def _is_common(model: w2vtui.Model, word: str) -> bool:
    vocabulary = model._model.vocabulary
    return word in vocabulary.index and bool(vocabulary.known_counts[vocabulary.index[word]] >= _FEWEST)


def plain_words(model: w2vtui.Model) -> str:
    words = [word for word in PLAIN.split() if _is_common(model, word)]
    return _split(words, [len(_found(model, word).senses) for word in words])


def shuffled_words(model: w2vtui.Model, addresses: Path, folder: Path) -> str:
    """The placebo: the addresses with all their words in random order, read with their true vectors."""
    tokens = np.array(
        [token for path in sorted(addresses.rglob("*.txt")) for token in path.read_text().split()], object
    )
    np.random.default_rng(0).shuffle(tokens)
    (path := folder / "shuffled.txt").write_text("\n".join(map(" ".join, np.array_split(tokens, len(tokens) // 30))))
    placebo = reading(model, w2vtui.train(path, dim=8, epochs=1, merge=1))
    words = model.vectors.words[100:3100:50]
    return _split(words, [len(_found(placebo, word).senses) for word in words])


def merged_words(model: w2vtui.Model, folder: Path) -> str:
    """A list of two words stands for one word with two senses."""
    outcomes = []
    for pair in (pair.split("+") for pair in PAIRS.split()):
        if all(_is_common(model, word) for word in pair):
            (path := folder / "pair.txt").write_text("\n".join(pair))
            found = _found(model, f"@{path}")
            truth = np.unique(found.study.rows_at(found.uses.found[:, 0]), return_inverse=True)[1]
            outcomes.append((len(found.senses) > 1, rand_index(truth, found.labels)))
    return f"{sum(split for split, _ in outcomes)} of {len(outcomes)}; index {np.mean(outcomes, axis=0)[1]:.2f}"


def _times(bench: Bench, model: w2vtui.Model) -> Iterator[list[object]]:
    model.save(bench.model)
    for word, k in (("ball", None), ("the", 3)):
        seconds, peak = bench.peak_memory("senses", bench.model, word, *(["-k", k] if k else []))
        began = time.perf_counter()
        _found(model, word, k)
        yield [word, k or "chosen", seconds, time.perf_counter() - began, round(peak / 1e6)]


def measure(bench: Bench) -> None:
    warnings.simplefilter("ignore")
    (sentences := bench.work / "senses.csv").write_bytes(
        lzma.decompress((bench.data / "eval/senses.csv.xz").read_bytes())
    )
    wiki, alone = w2vtui.train(bench.wiki), w2vtui.train(sentences)
    both = w2vtui.train([bench.wiki, sentences])
    set_ups = {"wiki17m": reading(wiki, alone), "Both": reading(both, alone), "The sentences": alone}
    rows = [scores(model, name) for name, model in set_ups.items()]
    table(("Trained on", "True number", "Chosen number", "And ten moves", "tf-idf, true number"), rows)
    table(("Model", "Single senses that were split"), [[name, single_senses(model)] for name, model in set_ups.items()])
    novels = w2vtui.train(bench.all_novels, fields_from=FIELDS)
    corpora = {"wiki17m": wiki, "Novels": novels, "Addresses": w2vtui.train(bench.addresses)}
    rows = [[name, plain_words(model), merged_words(model, bench.work)] for name, model in corpora.items()]
    table(("Corpus", "Plain words that were split", "Merged pairs that were split"), rows)
    print("Shuffled words that were split:", shuffled_words(corpora["Addresses"], bench.addresses, bench.work))
    table(("Word", "Senses", "Command", "Afterwards", "Peak MB"), list(_times(bench, novels)))
