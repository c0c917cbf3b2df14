"""What a run will cost, before it starts."""

import math
from contextlib import suppress

import numpy as np

from w2vtui.display import duration
from w2vtui.files.preferences import recall, remember
from w2vtui.machine import worth_of
from w2vtui.model.progress import Progress
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import padded_width

# Seconds on one core, fitted to real runs (docs/performance.md): for a pair of numbers multiplied and updated, for a
# number that CBOW adds to a mean, and for one that is fetched, from the CPU's cache or from beyond it.
_PER_PRODUCT = 0.067e-9
_PER_SUM = 0.095e-9
_PER_NEAR_FETCH, _PER_FAR_FETCH = 0.15e-9, 0.275e-9
_PER_TOKEN = 2e-9
_FAR_BYTES = 32e6  # of weights
_TOO_LONG = 1800
_TELLING_SECONDS = 2  # a shorter run says little about the machine
_PACES = 0.1, 10


def seconds(training: TrainingInput) -> float:
    """Good to a factor of two or so, and better once the app has timed a run on this machine."""
    return _usual_seconds(training) * (_pace() or 1)


def _pace() -> float | None:
    with suppress(ValueError):
        if _PACES[0] <= (pace := float(recall("pace"))) <= _PACES[1]:
            return pace
    return None


def note_pace(training: TrainingInput, progress: Progress) -> None:
    """Remember how this machine compares, with more weight on later runs."""
    settings = training.settings
    is_usual = settings.device == "cpu" and settings.objective != "softmax"
    if is_usual and progress.seconds >= _TELLING_SECONDS and progress.share:
        pace = min(max(progress.seconds / progress.share / _usual_seconds(training), _PACES[0]), _PACES[1])
        remember("pace", f"{math.sqrt(pace * (_pace() or pace)):.3f}")


def _usual_seconds(training: TrainingInput) -> float:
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
    width, summed = padded_width(settings.dim), neighbours * (settings.architecture == "cbow")
    per_fetch = float(
        np.interp(8 * width * len(training.vocabulary), (0, _FAR_BYTES), (_PER_NEAR_FETCH, _PER_FAR_FETCH))
    )
    per_centre = width * (inputs * outputs * _PER_PRODUCT + summed * _PER_SUM + fetched * per_fetch)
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
