"""What Setup shows before a run starts."""

from contextlib import suppress
from dataclasses import dataclass, replace

from w2vtui.corpus.census import Census, take_census
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.errors import W2VError
from w2vtui.model.record import Origin
from w2vtui.model.tables import Shape
from w2vtui.pipeline import estimate
from w2vtui.pipeline.continuation import kept_stop_words
from w2vtui.pipeline.plan import Plan
from w2vtui.presets import EVERYDAY, resolve
from w2vtui.settings import Settings
from w2vtui.training.cuda_layout import require_gpu
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import require_room, table_bytes

_TOY, _SMALL = 1000, 8_000_000  # tokens
_MANY_FORMS = 100  # distinct words over the root of the tokens; English Wikipedia has about 60


@dataclass(frozen=True)
class Preview:
    origin: Origin
    census: Census
    settings: Settings
    sentences: list[list[str]]
    distinct: int
    words: int
    top_words: list[tuple[str, int | None]]
    phrases: list[tuple[str, int]]  # what gets joined, commonest first
    memory: int
    seconds: float
    preset_seconds: dict[str, float]  # what each everyday preset would take instead
    windows: int | None  # in a step of the kernel
    warnings: list[str]
    advice: str
    refusal: str  # why this cannot be trained, if it cannot


def _about_subwords(corpus: Corpus, settings: Settings) -> str:
    tokens, is_prose = len(corpus.ids), settings.tokenizer == "words" and not corpus.origin.synthetic
    if settings.subwords or settings.device == "cuda" or not is_prose or tokens < _TOY:
        return ""
    if corpus.distinct > _MANY_FORMS * tokens**0.5:
        return "Words have many forms here. The subwords setting learns from their parts."
    return "A small text: the subwords setting learns rare words from their parts." if tokens < _SMALL else ""


def _preset_seconds(plan: Plan, training: TrainingInput) -> dict[str, float]:
    """On the text as it has been read now."""
    seconds, tokens = {}, len(training.corpus.ids)
    for name in () if plan.stopped else EVERYDAY:
        with suppress(W2VError):  # the other choices do not go with it
            choices = replace(plan, choices={**plan.choices, "preset": name}).all_choices()
            seconds[name] = estimate.seconds(replace(training, settings=resolve(choices, tokens)))
    return seconds


def preview(plan: Plan, progress: OnProgress) -> Preview:
    corpus, settings = plan.read(progress)
    vocabulary = plan.vocabulary(corpus, settings)
    seconds, warnings, refusal = 0.0, list(corpus.origin.notes), ""
    preset_seconds, windows = {}, None
    try:
        training = TrainingInput(corpus, vocabulary, settings)
        earlier = plan.stopped.record.progress if plan.stopped and plan.stopped.record else training.schedule.start()
        seconds, windows = estimate.seconds(training) * (1 - earlier.share), training.schedule.windows
        preset_seconds = _preset_seconds(plan, training) | {settings.preset: seconds}
        warnings += filter(None, [estimate.slow_warning(training)])
        warnings += kept_stop_words(vocabulary) if plan.parent else []
        require_room(training.shape)
        if settings.device == "cuda":
            require_gpu()
    except W2VError as error:
        refusal = str(error)
    top_words = [(word, vocabulary.count(row)) for row, word in enumerate(vocabulary.words[:60])]
    phrases = sorted(
        ((item.joined, item.seen) for found in corpus.phrases for item in found), key=lambda item: -item[1]
    )
    documents = documents_of(corpus, replace(settings, metadata="") if plan.stopped else settings)[0]
    census = take_census(documents, is_chosen(corpus, documents))
    advice = _about_subwords(corpus, settings)
    memory = table_bytes(Shape(vocabulary, settings))
    sentences, sizes = corpus.first_sentences(1500), (corpus.distinct, len(vocabulary))
    return Preview(
        corpus.origin,
        census,
        settings,
        sentences,
        *sizes,
        top_words,
        phrases,
        memory,
        seconds,
        preset_seconds,
        windows,
        warnings,
        advice,
        refusal,
    )
