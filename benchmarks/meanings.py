"""Timelines on shuffled dates, where every period's truth is the word's value in all the text."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import w2vtui
from benchmarks.bench import Bench, table
from benchmarks.findings import FIELDS
from w2vtui.analysis.course import Course
from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.analysis.timeline import Timeline
from w2vtui.corpus.fields import Column

_WORDS, _PERIODS = 60, 12
_UNEQUAL = np.array([1, 10, 3, 1, 10, 3])  # the periods' shares of the text
COLUMNS = (
    *("Corpus", "Shuffled", "Periods", "Similarity held", "Under 40 uses"),
    *("Bias", "Under 40 uses", "Uncorrected", "Rate held", "Called changed"),
)


def _dates(owners: NDArray[np.integer], shares: NDArray[np.integer], chance: np.random.Generator) -> Column:
    """Each owner's documents get one period, drawn at random."""
    _, owners = np.unique(owners, return_inverse=True)
    places = (chance.permutation(owners.max() + 1) + 0.5) / (owners.max() + 1)
    periods = np.searchsorted(np.cumsum(shares) / shares.sum(), places)
    return Column(["", *map(str, range(len(shares)))], (periods[owners] + 1).astype(np.uint32))


def _course(study: Study, subject: Subject, word: str, dates: Column, **options: object) -> Course:
    name = f"drawn{time.perf_counter_ns()}"  # groups are remembered by their field's name
    study.documents.fields.columns[name] = dates
    course: Course = replace(Timeline(word, name), **options).answer_from(study, subject, lambda _: None).details
    del study.documents.fields.columns[name]
    return course


def trials(model: w2vtui.Model, corpus: str, unit: str, count: int = _WORDS, seed: int = 1) -> Iterator[list[object]]:
    from w2vtui.analysis.meanings import meanings_of

    subject, chance = model._subject, np.random.default_rng(seed)
    study, vectors = Study(subject.embedding), subject.embedding.vectors()
    documents, common = np.arange(len(study.lengths)), int((vectors.lexicon.vocabulary.known_counts >= 200).sum())
    words = [vectors.words[int(row)] for row in np.exp(chance.uniform(np.log(100), np.log(common), count))]
    whole = {}
    for word in words:
        near = [other for other, _ in vectors.most_similar(word, topn=100)]
        anchors = (near[0], near[int(chance.integers(1, 100))], vectors.words[int(chance.integers(common))])
        together = _dates(documents, np.ones(1, int), chance)
        whole[word] = anchors, _course(study, subject, word, together, near=anchors, unit=unit).periods[0]
    for shuffled, owners in (("document", documents), (unit, study.documents.fields.columns[unit].codes)):
        for name, shares in (("12 equal", np.ones(_PERIODS, int)), ("6, tenfold apart", _UNEQUAL)):
            points, rates, changes = [], [], []
            for word, (anchors, truth) in whole.items():
                course = _course(study, subject, word, _dates(owners, shares, chance), near=anchors)
                changes.append(course.has_changed)
                rates += [p.low <= truth.per_million <= p.high for p in course.periods if p.low is not None]
                term = study.term(word)
                for period in (period for period in course.periods if period.similar):
                    among = np.isin(documents, period.members)
                    found = term.found[among[study.documents.holding(term.found[:, 0])]]
                    plain = meanings_of(study, vectors).vector(found, among) if period.uses < 40 else None
                    for at, (near, true) in enumerate(zip(period.near, truth.near, strict=True)):
                        raw = 0 if plain is None else plain @ vectors.resolve(near.to).unit / np.linalg.norm(plain)
                        holds = near.low <= true.score <= near.high
                        points.append((holds, near.score - true.score, raw - true.score, period.uses < 40, at == 0))
            holds, error, raw, is_few, is_nearest = np.array(points).T
            few, nearest = is_few > 0, is_nearest > 0
            biases = (error[nearest], error[nearest & few], raw[nearest & few])
            yield [
                *(corpus, f"by {shuffled}", name, f"{holds.mean():.1%}", f"{holds[few].mean():.1%}"),
                *(f"{bias.mean():+.3f}" for bias in biases),
                *(f"{np.mean(rates):.1%}", f"{sum(changes)} of {len(changes)}"),
            ]


def measure(bench: Bench) -> None:
    addresses = w2vtui.train(bench.addresses, metadata=bench.data / "corpora/sotu.csv")
    novels = w2vtui.train(bench.all_novels, fields_from=FIELDS)
    table(COLUMNS, [*trials(addresses, "Addresses", "president"), *trials(novels, "Novels", "author")])
