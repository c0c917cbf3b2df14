"""Going on from a model with other text: what it keeps, where it puts new words, and whether new senses move.

Some words are taken out of the parent, to stand for new words whose true place is known. Others are given uses of
another word in the new text. In the placebo, the new text is of the parent's own kind, so no other word
should move.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import Bench, table
from w2vtui.corpus.corpus import Corpus, word_counts
from w2vtui.corpus.sources import open_corpus
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.tasks import read_set
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import ID_MASK, Vocabulary
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.presets import resolve
from w2vtui.stats import dots
from w2vtui.storage.model_file import read_model
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.lexicon import Lexicon
from w2vtui.vectors.vectors import Vectors

_DOSES = {1000: 6, 200: 15, 50: 15}  # uses planted: words that get so many
_NEW_WORDS, _CANDIDATES = 300, 30_000
COLUMNS = ("Parent, new text", "Vectors", "Analogy %", "New words", *(f"{dose:,} uses" for dose in _DOSES), "Moved %")


def _planted(corpus: Corpus, eligible: list[int], seed: int) -> tuple[Corpus, dict[int, list[list[str]]], list[str]]:
    """The corpus with new senses; by dose, each word and the one whose uses it got; and the words to take out."""
    rng, ids = np.random.default_rng(seed), np.array(corpus.ids)
    free = rng.permutation(eligible).tolist()

    def take(least: int, most: int, count: int) -> list[int]:
        taken = [word for word in free if least <= corpus.counts[word] < most][:count]
        free[:] = [word for word in free if word not in taken]
        return taken

    pairs: dict[int, list[list[str]]] = {dose: [] for dose in _DOSES}
    for dose, count in _DOSES.items():
        for giver, word in zip(take(dose + 100, 5 * dose + 100, count), take(5, 150, count), strict=False):
            places = rng.choice(np.flatnonzero(ids & ID_MASK == giver), dose, replace=False)
            ids[places] = ids[places] & ~np.uint32(ID_MASK) | word
            pairs[dose].append([corpus.words[word], corpus.words[giver]])
    new_words = [corpus.words[word] for word in take(10, 1000, _NEW_WORDS)]
    return replace(corpus, ids=ids, counts=word_counts(ids, len(corpus.words))), pairs, new_words


def _without(model: Model, words: list[str], is_imported: bool) -> Model:
    vocabulary = model.vocabulary
    rows = np.setdiff1d(np.arange(len(vocabulary)), vocabulary.rows(words))
    kept = [vocabulary.words[row] for row in rows]
    if is_imported:
        return Model(Vocabulary(kept), {"in": Embedding(model).vectors().matrix[rows]})
    tables = {name: rest[rows] if name in ("in", "out") else rest for name, rest in model.tables.items()}
    return Model(Vocabulary(kept, vocabulary.known_counts[rows], subwords=vocabulary.subwords), tables, model.record)


def _units(model: Model, words: list[str]) -> Any:
    vectors = Embedding(model).vectors().matrix[model.vocabulary.rows(words)]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def trial(name: str, whole: Model, text: Path, is_imported: bool, analogies: Path, seed: int = 1) -> list[list[Any]]:
    """Rows for the parent, the weights as they were trained, and the result. All are asked among the same words."""
    corpus, asked = open_corpus([str(text)], resolve({})), set(analogies.read_text().lower().split())
    rows = whole.vocabulary.rows(corpus.words)
    eligible = [at for at in np.flatnonzero((rows > 200) & (rows < 20_000)) if corpus.words[at] not in asked]
    corpus, pairs, new_words = _planted(corpus, eligible, seed)
    parent = _without(whole, new_words, is_imported)
    run = Run(Plan(corpus, {"threads": 1, "seed": seed}, parent=parent))
    settled = run.execute()
    assert run.trainer
    known = parent.vocabulary.words[:_CANDIDATES]
    planted = {word for each in pairs.values() for pair in each for word in pair}
    used = {corpus.words[at] for at in np.flatnonzero(corpus.counts >= 10)} - planted
    others = [word for word in known if word in used]

    def nearest(model: Model, words: list[str], top: int) -> list[set[str]]:
        cosines = _units(model, words) @ _units(model, known).T
        return [{known[at] for at in np.argpartition(row, -top)[-top:]} for row in cosines]

    def figures(model: Model) -> list[Any]:
        vectors = Vectors(Lexicon(Vocabulary(known)), _units(model, known))
        found = zip(nearest(model, new_words, 10), nearest(whole, new_words, 10), strict=True)
        senses = [
            sum(giver in nearest(model, [word], 11)[0] for word, giver in each) if each else 0
            for each in pairs.values()
        ]
        return [
            100 * (evaluate(vectors, read_set(analogies), _CANDIDATES).score or 0),
            float(np.mean([len(ours & true) / 10 for ours, true in found])),
            *(f"{count} of {len(each)}" for count, each in zip(senses, pairs.values(), strict=True)),
            100 * float(np.mean(dots(_units(model, others), _units(whole, others)) < 0.8)),
        ]

    models = {"parent": whole, "trained": replace(settled, tables=run.trainer.weights()), "settled": settled}
    return [[name, which, *figures(model)] for which, model in models.items()]


def measure(bench: Bench) -> None:
    def trained(corpus: Path, flags: str) -> Model:
        bench.command("train", corpus, "-o", bench.model, *flags.split())
        return read_model(bench.model)

    classic, usual, addresses = trained(bench.wiki, "--preset classic"), trained(bench.wiki, ""), bench.addresses
    head = trained(bench.wiki_head(8000), "")
    tail = bench.derived("wiki-tail.txt", lambda: "".join(bench.wiki.read_text().splitlines(keepends=True)[-1800:]))
    cases = [
        ("Imported, addresses", classic, addresses, True),
        ("Imported, novels", classic, bench.novels, True),
        ("wiki17m, addresses", usual, addresses, False),
        ("wiki17m, novels", usual, bench.novels, False),
        ("Addresses, novels", trained(addresses, ""), bench.novels, False),
        ("Placebo", head, tail, False),
        ("Placebo, imported", head, tail, True),
    ]
    table(COLUMNS, [row for case in cases for row in trial(*case, bench.analogies, bench.seeds[0])])
