"""Documents' likeness beside tf-idf, their ranking by a concept beside counts of the word, and what both cost."""

import csv
import lzma
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.analysis.document_index import DocumentIndex
from w2vtui.analysis.document_ranking import by_concept
from w2vtui.analysis.study import Study
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.stats import unit_rows
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

_MOST_ASKED = 3000  # documents whose nearest is sought
_WORDS = 200


def _opened(model: Path) -> DocumentIndex:
    embedding = Embedding(load_model(model))
    return DocumentIndex(Study(embedding), embedding.vectors(), lambda _: None)


def _tf_idfs(study: Study) -> list[sparse.csr_array]:
    """Of every token, by none of our code: sublinear, with a smoothed or a plain idf, with or without single words."""
    owners = study.documents.holding(np.arange(len(study.ids)))
    counts = sparse.csr_array((np.ones(len(owners), np.float32), (owners, (study.ids & ID_MASK).astype(int))))
    counts.data = 1 + np.log(counts.data)
    spans, size = np.bincount(counts.indices), counts.shape[0]
    idfs = [1 + np.log((size + 1) / (spans + 1)), np.log(size / np.maximum(spans, 1))]
    weighted = [counts @ sparse.diags_array(idf * (spans >= least)) for idf in idfs for least in (1, 2)]
    return [sparse.diags_array(1 / np.sqrt((rows * rows).sum(axis=1) + 1e-12)) @ rows for rows in weighted]


def likeness(model: Path, *names: str) -> list[object]:
    """The share of documents whose nearest other has the same values of some fields."""
    index, opened = _opened(model), w2vtui.load(model)
    fields = index.study.documents.fields
    labels = np.unique([fields.columns[name].codes for name in names], axis=1, return_inverse=True)[1].ravel()
    asked = index.sample(_MOST_ASKED)

    def share(cosines: np.ndarray) -> float:
        cosines[np.arange(len(asked)), asked] = -np.inf
        return float(np.mean(labels[cosines.argmax(axis=1)] == labels[asked]))

    baselines = [share((rows[asked] @ rows.T).toarray()) for rows in _tf_idfs(index.study)]
    ours = np.full((len(asked), len(labels)), -np.inf, np.float32)
    ours[:, index.with_words] = [index.likeness_to(document, lambda _: None) for document in asked]
    means, exported = unit_rows(index.counts.sums(index.table)), opened.embed(documents=True)
    points = opened.map(documents=True)
    places = np.array([(point["x"], point["y"]) for point in points])
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag([np.inf] * len(places))
    drawn = np.array(["|".join(point["fields"][name] for name in names) for point in points])
    on_map = float(np.mean(drawn[distances.argmin(axis=1)] == drawn))
    others = [share(vectors[asked] @ vectors.T) for vectors in (exported, means)]
    return [baselines[0], max(baselines), share(ours), others[0], on_map, others[1]]


def concepts(model: Path) -> list[object]:
    """For words drawn by chance: where the best five documents stand by length, from 0 to 1, under three rankings."""
    index = _opened(model)
    study, vocabulary = index.study, index.study.lexicon.vocabulary
    standing = (rankdata(study.lengths) - 0.5) / len(study.lengths)
    rows = np.flatnonzero((vocabulary.known_counts >= 30) & (vocabulary.known_counts <= 3000))
    found = []
    for row in np.random.default_rng(0).choice(rows, _WORDS, replace=False):
        term = study.term(vocabulary.words[row])
        ranking = by_concept(index, term.name, term, 5, lambda _: None).details
        by_count, by_rate = (np.argsort(-ranking.counts / by)[:5] for by in (1, np.maximum(study.lengths, 1)))
        found.append([standing[best].mean() for best in (ranking.documents, by_count, by_rate)])
        found[-1].append(np.mean(ranking.counts[ranking.documents] > 0))
    return np.mean(found, axis=0).tolist()


def costs(bench: Bench, model: Path) -> list[object]:
    asked = [
        ("search", model, "the sea and ships", "--documents"),
        ("search", model, "--like", "#1"),
        ("map", model, "--documents"),
        ("embed", model, "--documents", "-o", bench.work / "documents.npy", "--force"),
    ]
    bench.command("documents", model, "--top=1")  # so that the text is in the cache
    return [
        f"{seconds:.1f}, {peak / 1e6:.0f}" for seconds, peak in (bench.peak_memory(*it) for it in (asked[0], *asked))
    ]


def sentence_pairs(bench: Bench) -> Path:
    """Each sentence of a pair that people rated 4 or more, with the pair's number."""
    with (bench.data / "eval/stsb-dev.csv").open(newline="") as file:
        pairs = [row[:2] for row in csv.reader(file) if float(row[2]) >= 4]
    with (path := bench.work / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("pair", "text"), *((at, text) for at, pair in enumerate(pairs) for text in pair)])
    return path


def measure(bench: Bench) -> None:
    corpora = {
        "Addresses, by president": (bench.addresses, ["--fields-from", "{year}_{president}_{party}"], ["president"]),
        "Novels, by author": (bench.all_novels, ["--fields-from", "{author}_{title}_{year}"], ["author"]),
        "Paraphrases, by pair": (sentence_pairs(bench), ["--text-column", "text"], ["pair"]),
    }
    alike, ranked, cost = [], [], []
    for name, (corpus, flags, fields) in corpora.items():
        bench.command("train", corpus, "-o", bench.model, *flags)
        if corpus == bench.all_novels:
            cost.append(["The 100 novels", *costs(bench, bench.model)])
        alike.append([name, *likeness(bench.model, *fields)])
        if fields != ["pair"]:
            ranked.append([name.partition(",")[0], *concepts(bench.model)])
    table(("Nearest is of the same kind", "tf-idf", "The best tf-idf", "--like", "embed", "map", "Mean vector"), alike)
    table(("Length of the best five", "--documents", "By count", "By rate", "Have the word"), ranked)

    # The cost does not depend on how well the model is trained.
    header, _, rows = lzma.decompress((bench.data / "eval/senses.csv.xz").read_bytes()).decode().partition("\n")
    million = bench.derived("million-rows.csv", lambda: f"{header}\n{rows * 105}")
    for name, corpus, flags in (
        ("Ten times them", bench.tenfold_novels, ["--min-count", 50]),
        ("A million sentences", million, ["--min-count", 525, "--text-column", "text"]),
    ):
        bench.command(
            "train", corpus, "-o", bench.model, "--dim=192", "--epochs=1", "--sample=1e-7", "--merge=1", *flags
        )
        cost.append([name, *costs(bench, bench.model)])
    table(("Seconds, and peak MB", "First search", "Next", "--like", "map", "embed"), cost)
