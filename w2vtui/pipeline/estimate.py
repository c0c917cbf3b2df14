"""What a run will cost, before it starts."""

import math

import numpy as np

from w2vtui.display import duration
from w2vtui.machine import worth_of
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import padded_width

# Seconds on one core, near those behind docs/performance.md: for a pair of numbers multiplied and updated, and
# for a number fetched from memory.
_PER_PRODUCT = 0.075e-9
_PER_FETCH = 0.16e-9
_PER_TOKEN = 20e-9
_TOO_LONG = 1800


def seconds(training: TrainingInput) -> float:
    """Good to a factor of two or so."""
    settings, neighbours = training.settings, training.mean_neighbours
    inputs = 1.0 if settings.architecture == "cbow" or settings.objective == "softmax" else neighbours
    if settings.objective == "negative":
        outputs = settings.negative + 1.0
    else:
        outputs = (
            len(training.vocabulary) if settings.objective == "softmax" else math.log2(len(training.vocabulary)) * 0.85
        )
    fetched = outputs * (1 if settings.share_negatives or settings.objective != "negative" else inputs)
    fetched = fetched / training.schedule.windows + neighbours / 3
    if members := training.vocabulary.ngram_members:
        fetched += 2 * float(training.centre_shares @ members.sizes)
    per_centre = padded_width(settings.dim) * (inputs * outputs * _PER_PRODUCT + fetched * _PER_FETCH)
    tokens, counts = len(training.corpus.ids), training.counts
    centres = tokens * float(np.average(keep_probabilities(counts, settings.sample), weights=counts))
    cores = worth_of(min(settings.threads, training.schedule.blocks))
    return settings.epochs * (centres * per_centre + tokens * _PER_TOKEN) / cores


def slow_warning(training: TrainingInput) -> str | None:
    if training.settings.objective != "softmax" or (time := seconds(training)) < _TOO_LONG:
        return None
    return (
        f"Full softmax scores all {len(training.vocabulary):,} words at every step, "
        f"which takes about {duration(time)}. Use --objective negative, or set --max-vocab."
    )
