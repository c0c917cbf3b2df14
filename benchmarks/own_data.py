"""Tries the scores on lists and fields on placebos: python benchmarks/own_data.py MODEL [FIELD[:UNIT] ...].

The lists are random words. A field's values are shuffled among the documents, or among the values of UNIT.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from w2vtui.analysis.study import Study
from w2vtui.evaluation.field_sample import field_sample
from w2vtui.evaluation.fields import by_vectors, passage_vectors
from w2vtui.evaluation.lists import ListSet
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.score import Score
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

PLACEBOS = 40
rng = np.random.default_rng(1)


def report(name: str, scores: list[Score], chances: list[float]) -> None:
    above = sum(found.interval[0] > chance for found, chance in zip(scores, chances, strict=True))
    below = sum(found.interval[1] < chance for found, chance in zip(scores, chances, strict=True))
    mean = np.mean([found.score for found in scores])
    print(
        f"{name}: {mean:.3f}, chance {np.mean(chances):.3f}; of {len(scores)} intervals, {above} above, {below} below"
    )


def random_lists(embedding: Embedding, sizes: tuple[int, ...]) -> None:
    scores = []
    for _ in range(PLACEBOS):
        words = rng.choice(embedding.vocabulary.words[:10_000], sum(sizes), replace=False)
        lists = {f"@{at}": part.tolist() for at, part in enumerate(np.split(words, np.cumsum(sizes)[:-1]))}
        scores.append(evaluate(embedding.vectors(), ListSet("random", lists)))
    report(f"lists of {sizes}", scores, [found.baselines["shuffled"] for found in scores])


def shuffled_field(embedding: Embedding, study: Study, field: str, unit: str) -> None:
    columns = study.documents.fields.columns
    units = columns[unit].codes if unit else np.arange(len(study.documents))
    _, firsts, places = np.unique(units, return_index=True, return_inverse=True)
    scores, chances = [], []
    for _ in range(PLACEBOS):
        shuffled = replace(columns[field], codes=rng.permutation(columns[field].codes[firsts])[places])
        documents = replace(
            study.documents, fields=replace(study.documents.fields, columns=columns | {field: shuffled})
        )
        sample = field_sample(study.corpus, documents, study.is_chosen, field)
        scores.append(by_vectors(sample, passage_vectors(embedding, None, study.corpus, sample))[0])
        chances.append(1 / len(sample.categories) if sample.categories else 0)
    report(f"{field} shuffled by {unit or 'document'}", scores, chances)


def main(model: str, *fields: str) -> None:
    embedding = Embedding(load_model(Path(model)))
    for sizes in ((8, 8), (5, 60), (10, 20, 40)):
        random_lists(embedding, sizes)
    study = Study(embedding) if fields else None
    for field, _, unit in (name.partition(":") for name in fields):
        shuffled_field(embedding, study, field, unit)


if __name__ == "__main__":
    main(*sys.argv[1:])
