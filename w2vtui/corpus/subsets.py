"""Corpora made of parts of another: without its held-out items, or with its documents drawn afresh."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import STEP, Corpus, OnProgress, temporary_ids, word_counts
from w2vtui.corpus.phrases import join_phrases
from w2vtui.errors import W2VError
from w2vtui.model.record import Phrase
from w2vtui.model.vocabulary import DOCUMENT_START, SENTENCE_START
from w2vtui.settings import Settings

_SHORTEST_HELD_OUT = 3  # so that a pair is left to train on
_FEWEST_DOCUMENTS = 10
_STAND_IN_DOCUMENTS = 1000


def starts_of(corpus: Corpus, flag: int) -> NDArray[np.intp]:
    """Where each sentence or document starts, and then the corpus's end."""
    parts = [at + np.flatnonzero(corpus.ids[at : at + STEP] & flag) for at in range(0, len(corpus.ids), STEP)]
    return np.concatenate([*parts, [len(corpus.ids)]])


def held_out(corpus: Corpus) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last positions of each sentence that gives up its last token."""
    starts = starts_of(corpus, SENTENCE_START)
    long_enough = np.diff(starts) >= _SHORTEST_HELD_OUT
    return starts[:-1][long_enough], starts[1:][long_enough] - 1


def _made_of(corpus: Corpus, parts: Iterator[NDArray[np.uint32]]) -> Corpus:
    ids = temporary_ids(parts)
    return replace(corpus, ids=ids, counts=word_counts(ids, len(corpus.words)), folder=None, whole=corpus.as_read)


def without_last_items(corpus: Corpus) -> Corpus:
    lasts = held_out(corpus)[1]
    if not len(lasts):
        raise W2VError(f"No basket has {_SHORTEST_HELD_OUT} or more items, so there is nothing to hold out.")
    steps = range(0, len(corpus.ids), STEP)
    return _made_of(
        corpus, (np.delete(corpus.ids[at : at + STEP], lasts[(lasts >= at) & (lasts < at + STEP)] - at) for at in steps)
    )


def as_trained(corpus: Corpus, settings: Settings, phrases: Sequence[list[Phrase]], progress: OnProgress) -> Corpus:
    """With phrases joined, the last items held out and the documents drawn, as the settings ask."""
    corpus = join_phrases(corpus, settings, phrases, progress)
    if settings.hold_out:
        corpus = without_last_items(corpus)
    return resampled(corpus, settings.seed) if settings.resample else corpus


def resampled(corpus: Corpus, seed: int) -> Corpus:
    """As many documents, drawn with replacement. With too few to draw from, runs of sentences stand in for them."""
    starts = starts_of(corpus, DOCUMENT_START)
    if len(starts) <= _FEWEST_DOCUMENTS:
        sentences = starts_of(corpus, SENTENCE_START)
        starts = np.append(sentences[: -1 : -(-len(sentences) // _STAND_IN_DOCUMENTS)], len(corpus.ids))
    if len(starts) <= 2:
        raise W2VError("The corpus is a single sentence, so there is nothing to resample.", "Vary the seed instead.")
    drawn = np.random.default_rng(seed).integers(len(starts) - 1, size=len(starts) - 1)
    return _made_of(corpus, (corpus.ids[starts[document] : starts[document + 1]] for document in drawn))
