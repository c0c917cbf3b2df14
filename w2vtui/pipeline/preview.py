"""What can be told before a run starts: how the text is read, and what training will cost."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from w2vtui.corpus.census import Census, take_census
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.noticing import Noticed, notice_fields
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.corpus.stop_words import stop_words_notes
from w2vtui.display import duration
from w2vtui.errors import W2VError
from w2vtui.files.preferences import recall, remember
from w2vtui.machine import effective_cores
from w2vtui.model.progress import Progress
from w2vtui.model.record import Origin
from w2vtui.model.tables import Shape
from w2vtui.model.vocabulary import keep_probabilities
from w2vtui.pipeline.parent import copy_bytes, require_room_for_copies, uses_elsewhere
from w2vtui.pipeline.plan import Plan
from w2vtui.presets import EVERYDAY, resolve
from w2vtui.settings import Settings
from w2vtui.training.cuda_layout import require_gpu
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import padded_width, require_room, table_bytes, training_bytes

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
_TOY, _SMALL = 1000, 8_000_000  # tokens
_MANY_FORMS = 100  # distinct words over the root of the tokens; English Wikipedia has about 60


def estimated_seconds(training: TrainingInput) -> float:
    """A run's time: good to a factor of two or so, and better once the app has timed a run on this machine."""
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
    settings = training.settings
    neighbours = training.mean_neighbours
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
    width = padded_width(settings.dim)
    summed = neighbours if settings.architecture == "cbow" else 0
    per_fetch = float(
        np.interp(8 * width * len(training.vocabulary), (0, _FAR_BYTES), (_PER_NEAR_FETCH, _PER_FAR_FETCH))
    )
    per_centre = width * (inputs * outputs * _PER_PRODUCT + summed * _PER_SUM + fetched * per_fetch)
    tokens = len(training.corpus.ids)
    counts = training.counts
    centres = tokens * float(np.average(keep_probabilities(counts, settings.sample), weights=counts))
    cores = effective_cores(min(settings.threads, settings.merge if settings.merge > 1 else training.schedule.blocks))
    return settings.merge * settings.epochs * (centres * per_centre + tokens * _PER_TOKEN) / cores


def slow_warning(training: TrainingInput) -> str | None:
    if training.settings.objective != "softmax" or (time := estimated_seconds(training)) < _TOO_LONG:
        return None
    return (
        f"Full softmax scores all {len(training.vocabulary):,} words at every step, "
        f"which takes about {duration(time)}. Use --objective negative, or set --max-vocab."
    )


@dataclass(frozen=True)
class Preview:
    origin: Origin
    census: Census
    settings: Settings
    sentences: list[list[str]]
    words: int
    top_words: list[tuple[str, int | None]]
    phrases: list[tuple[str, int]]  # what gets joined, commonest first
    terms: dict[str, int]  # that are listed, with their uses, commonest first
    memory: int
    copies: int  # further bytes, for adapting a model or merging runs
    seconds: float
    preset_seconds: dict[str, float]  # what each everyday preset would take instead
    windows: int | None  # in a step of the kernel
    warnings: list[str]
    notes: list[str]
    advice: str
    noticed: Noticed | None  # fields that the documents could have
    refusal: str  # why this cannot be trained, if it cannot


def _about_subwords(corpus: Corpus, settings: Settings) -> str:
    tokens = len(corpus.ids)
    is_prose = settings.tokenizer == "words" and not corpus.origin.synthetic
    if settings.subwords or settings.device == "cuda" or not is_prose or tokens < _TOY:
        return ""
    if corpus.distinct > _MANY_FORMS * tokens**0.5:
        return "Words have many forms here. The subwords setting learns from their parts."
    return "A small text: the subwords setting learns rare words from their parts." if tokens < _SMALL else ""


def _preset_seconds(plan: Plan, training: TrainingInput) -> dict[str, float]:
    """The time of each everyday preset, on the text as it has been read."""
    seconds = {}
    tokens = len(training.corpus.ids)
    for name in () if plan.stopped else EVERYDAY:
        with suppress(W2VError):  # the other choices do not go with it
            choices = replace(plan, choices={**plan.choices, "preset": name}).all_choices()
            seconds[name] = estimated_seconds(replace(training, settings=resolve(choices, tokens)))
    return seconds


def _copies(plan: Plan, training: TrainingInput) -> int:
    if plan.stopped and plan.stopped.unsettled:
        return table_bytes(training.shape, plan.stopped.unsettled.anchor.tables) + table_bytes(training.shape)
    if plan.parent and uses_elsewhere(plan.parent, training) is not None:
        return copy_bytes(plan.parent, training.shape)
    return 0


def preview(plan: Plan, progress: OnProgress) -> Preview:
    corpus, settings = plan.read(progress)
    vocabulary = plan.vocabulary(corpus, settings)
    seconds = 0.0
    warnings = list(corpus.origin.notes)
    refusal = ""
    preset_seconds = {}
    windows = None
    copies = 0
    try:
        training = TrainingInput(corpus, vocabulary, settings)
        earlier = plan.stopped.record.progress if plan.stopped and plan.stopped.record else training.schedule.start()
        seconds = estimated_seconds(training) * (1 - earlier.share)
        windows = training.schedule.windows
        preset_seconds = _preset_seconds(plan, training) | {settings.preset: seconds}
        warnings += filter(None, [slow_warning(training)])
        require_room(training.shape)
        if adapting := _copies(plan, training):
            require_room_for_copies(training_bytes(training.shape) + adapting)
        copies = adapting + training_bytes(training.shape) - table_bytes(training.shape)
        if settings.device == "cuda":
            require_gpu()
    except W2VError as error:
        refusal = str(error)
    phrases = [(item.joined, item.seen) for found in corpus.phrases for item in found]
    documents = documents_of(corpus, replace(settings, metadata="") if plan.stopped else settings)[0]
    return Preview(
        origin=corpus.origin,
        census=take_census(documents, is_chosen(corpus, documents)),
        settings=settings,
        sentences=corpus.first_sentences(1500),
        words=len(vocabulary),
        top_words=[(word, vocabulary.count(row)) for row, word in enumerate(vocabulary.words[:60])],
        phrases=sorted(phrases, key=lambda phrase: -phrase[1]),
        terms=corpus.term_uses,
        memory=table_bytes(Shape(vocabulary, settings)),
        copies=copies,
        seconds=seconds,
        preset_seconds=preset_seconds,
        windows=windows,
        warnings=warnings,
        notes=[] if plan.stopped else stop_words_notes(settings),
        advice=_about_subwords(corpus, settings),
        noticed=None if plan.stopped else notice_fields(documents, corpus.origin.sources, settings),
        refusal=refusal,
    )
