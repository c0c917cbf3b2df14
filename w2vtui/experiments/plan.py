"""From what the user asked for to a problem to train."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.sources import Progress, open_corpus, reopen_corpus, sample_named
from w2vtui.corpus.subsets import resampled, without_last_items
from w2vtui.corpus.word_lists import read_labels, stop_words
from w2vtui.errors import W2VError
from w2vtui.experiments.continuation import inherited_choices, merged_vocabulary
from w2vtui.presets import resolve
from w2vtui.settings import Settings
from w2vtui.storage.model import Model
from w2vtui.training.problem import Problem
from w2vtui.vocabulary import Vocabulary, select


@dataclass(frozen=True)
class Plan:
    sources: Sequence[str] | Corpus
    choices: Mapping[str, Any] = field(default_factory=dict)  # checked settings that the user chose
    output: Path | None = None
    parent: Model | None = None  # to go on from, with new text
    stopped: Model | None = None  # to finish
    listed: bool = True  # in the library of runs
    given_stop_words: frozenset[str] | None = None  # where the files that settings name are out of reach

    def all_choices(self) -> dict[str, Any]:
        sample = None if isinstance(self.sources, Corpus) else sample_named(self.sources)
        inherited = inherited_choices(self.parent, self.sources, self.choices) if self.parent else {}
        return {**(sample.settings if sample else {}), **inherited, **self.choices}

    def read_text(self, progress: Progress = lambda _: None) -> tuple[Corpus, Settings]:
        """The corpus as it was written, and every setting resolved to suit it."""
        if self.stopped and self.stopped.record:
            settings = replace(self.stopped.record.settings, **self.choices)
            return reopen_corpus(self.stopped.record.origin, settings, progress), settings
        choices = self.all_choices()
        given = self.sources
        corpus = given if isinstance(given, Corpus) else open_corpus(given, resolve(choices), progress)
        return corpus, resolve({**choices, "sentences": corpus.origin.sentence_rule}, len(corpus.ids))

    def read(self, progress: Progress = lambda _: None) -> tuple[Corpus, Settings]:
        """The corpus as it will be trained on."""
        corpus, settings = self.read_text(progress)
        earlier = self.stopped or self.parent
        corpus = join_phrases(corpus, settings, earlier.phrases if earlier else [], progress)
        corpus = without_last_items(corpus) if settings.hold_out else corpus
        return resampled(corpus, settings.seed) if settings.resample else corpus, settings

    def vocabulary(self, corpus: Corpus, settings: Settings) -> Vocabulary:
        if self.stopped:
            return self.stopped.embedding.vocabulary
        left_out = stop_words(settings) if self.given_stop_words is None else self.given_stop_words
        if self.parent:
            vocabulary = merged_vocabulary(self.parent, corpus, settings, left_out)
        else:
            vocabulary = select(corpus.words, corpus.counts, settings.min_count, settings.max_vocab, left_out)
        if settings.labels and len(vocabulary) and self.given_stop_words is None:
            return replace(vocabulary, labels=read_labels(Path(settings.labels), vocabulary.words))
        return vocabulary

    def problem(self, progress: Progress = lambda _: None) -> Problem:
        corpus, settings = self.read(progress)
        return Problem(corpus, self.vocabulary(corpus, settings), settings)


def resuming(model: Model, output: Path, choices: Mapping[str, Any]) -> Plan:
    if model.record is None or model.complete:
        raise W2VError("This is not an unfinished run, so there is nothing to resume.", "To go on, use train --from.")
    return Plan(model.record.origin.sources, choices, output, stopped=model)
