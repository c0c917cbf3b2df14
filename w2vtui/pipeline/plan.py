"""From what the user asked for to what a trainer takes, afresh or going on from an earlier model."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from w2vtui.corpus import guesses
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.exclusions import check_exclusions
from w2vtui.corpus.locations import locate_source, sample_named
from w2vtui.corpus.patterns import encoding_of
from w2vtui.corpus.reopening import is_text_of, reopen_corpus
from w2vtui.corpus.selection import as_trained, selected
from w2vtui.corpus.side_files import read_labels
from w2vtui.corpus.sources import open_corpus
from w2vtui.corpus.stop_words import stop_words
from w2vtui.corpus.term_lists import read_terms, uses_of_terms
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.subwords import Subwords
from w2vtui.model.vocabulary import Vocabulary, select
from w2vtui.pipeline.parent import inherited_choices, merged_vocabulary
from w2vtui.presets import resolve
from w2vtui.settings import FILE_ORDER, Settings
from w2vtui.storage.paths import partial_path
from w2vtui.tokenizers import Tokenizer
from w2vtui.training.training_input import TrainingInput


@dataclass(frozen=True)
class Plan:
    sources: Sequence[str] | Corpus
    choices: Mapping[str, Any] = field(default_factory=dict)  # checked settings that the user chose
    output: Path | None = None
    parent: Model | None = None  # to go on from, with new text
    stopped: Model | None = None  # to finish
    parent_path: Path | None = None  # if the parent has a file
    stop_words: frozenset[str] | None = None  # in place of the file that the settings name
    given_vocabulary: Vocabulary | None = None  # chosen elsewhere, as for a cluster's worker
    defaults: Mapping[str, Any] = field(default_factory=dict)  # in place of the preset's values

    def has_parent_in(self, path: Path) -> bool:
        return self.parent_path is not None and os.path.realpath(path) == os.path.realpath(self.parent_path)

    def parent_flags(self) -> list[str]:
        """The flags that name the parent on a command line. None where it has no file, or is about to lose it."""
        if self.parent is None or self.parent_path is None:
            return []
        if self.output and (self.has_parent_in(self.output) or self.has_parent_in(partial_path(self.output))):
            return []
        flags = [f"--from={self.parent_path.absolute()}"]
        if self.parent.is_limited or self.parent.record is None:  # imported vectors do not say whether they were cut
            flags.append(f"--limit={len(self.parent.vocabulary)}")
        return flags

    def all_choices(self) -> dict[str, Any]:
        sample = None if isinstance(self.sources, Corpus) else sample_named(self.sources)
        inherited = inherited_choices(self.parent, self.sources, self.choices) if self.parent else {}
        one_run = {"merge": 1} if self.parent else {}
        return {**(sample.settings if sample else {}), **one_run, **inherited, **self.defaults, **self.choices}

    def _opened(
        self, sources: Sequence[str], choices: dict[str, Any], terms: list[str], progress: OnProgress
    ) -> Corpus:
        """Adds to the choices what the files tell of themselves."""
        settings, notes = resolve(choices), []
        sources = [locate_source(source, progress)[1] for source in sources]  # standard input can be read only once
        if "exclude" in self.choices:
            check_exclusions(sources, settings)
        needs_times = settings.group_by and (settings.hold_out_latest or not settings.whole_basket)
        is_unordered = needs_times and "order_by" not in choices
        if is_unordered and (column := guesses.time_column(sources, settings)):
            choices["order_by"] = column
            notes.append(f"Events are ordered by {column}. To keep the file's order, add --order-by {FILE_ORDER}.")
        corpus = open_corpus(sources, resolve(choices), progress, terms)
        has_lists = settings.has_items and settings.tokenizer == "whitespace" and not settings.group_by
        if has_lists and "item_separator" not in choices and (separator := guesses.item_separator(corpus)):
            choices["item_separator"] = separator
            notes.append(f"Items are parted at each {separator}. If IDs hold one, add --item-separator space.")
            corpus = open_corpus(sources, resolve(choices), progress, terms)
        return replace(corpus, origin=replace(corpus.origin, notes=corpus.origin.notes + notes))

    def _corpus(self, choices: dict[str, Any], progress: OnProgress) -> Corpus:
        settings = resolve(choices)
        if isinstance(self.sources, Corpus):
            if self.sources.origin.sources:  # it was selected already
                return self.sources
            if self.choices.get("terms"):
                raise UsageError("--terms needs text, and these tokens are split already.", "Train on files.")
            return selected(self.sources, settings)
        listed = read_terms(Path(settings.terms)) if settings.terms else []
        inherited = self.parent.record.origin.terms if self.parent and self.parent.record else []
        corpus = self._opened(self.sources, choices, [*listed, *inherited], progress)
        corpus = replace(corpus, origin=replace(corpus.origin, terms=sorted({*corpus.origin.terms, *inherited})))
        corpus = selected(corpus, resolve(choices), terms=listed)
        return replace(corpus, term_uses=uses_of_terms(listed, corpus, Tokenizer.of(settings))) if listed else corpus

    def read_text(self, progress: OnProgress = lambda _: None) -> tuple[Corpus, Settings]:
        """The corpus as it was written, and every setting resolved to suit it."""
        if self.stopped and self.stopped.record:
            settings = replace(self.stopped.record.settings, **self.choices).check()
            return reopen_corpus(self.stopped, progress), settings
        choices = self.all_choices()
        corpus = self._corpus(choices, progress)
        is_inherited = choices.get("max_vocab") and "max_vocab" not in self.choices
        if is_inherited and self.parent and not is_text_of(self.parent, corpus.origin):
            choices["max_vocab"] = None  # the parent's own words fill it, and new text would add none
        return corpus, resolve({**choices, "sentences": corpus.origin.sentence_rule}, len(corpus.ids))

    def read(self, progress: OnProgress = lambda _: None) -> tuple[Corpus, Settings]:
        """The corpus as it will be trained on."""
        corpus, settings = self.read_text(progress)
        earlier = self.stopped or self.parent
        return as_trained(corpus, settings, earlier.phrases if earlier else [], progress), settings

    def vocabulary(self, corpus: Corpus, settings: Settings) -> Vocabulary:
        if self.stopped:
            return self.stopped.vocabulary
        if self.given_vocabulary:
            return self.given_vocabulary
        left_out = stop_words(settings) if self.stop_words is None else self.stop_words
        if self.parent:
            if self.parent.record and self.parent.record.carried and "stop_words" not in self.choices:
                left_out = self.parent.vocabulary.stop_words or left_out  # a study has the words, and no file of them
            vocabulary = merged_vocabulary(self.parent, corpus, settings, left_out)
        else:
            terms = corpus.origin.term_words()
            vocabulary = select(corpus.words, corpus.counts, settings.min_count, settings.max_vocab, left_out, terms)
        if settings.subwords:
            earlier = self.parent.vocabulary.subwords if self.parent else None
            subwords = Subwords.of(vocabulary.words, settings.min_n, settings.max_n, earlier)
            vocabulary = replace(vocabulary, subwords=subwords)
        if settings.labels and len(vocabulary):
            path = Path(settings.labels)
            labels = read_labels(path, vocabulary.words, encoding_of(path.name, str(path), settings))
            return replace(vocabulary, labels=labels)
        return vocabulary

    def training_input(self, progress: OnProgress = lambda _: None) -> TrainingInput:
        corpus, settings = self.read(progress)
        return TrainingInput(corpus, self.vocabulary(corpus, settings), settings)


OnEnded = Callable[[Plan, W2VError | None], None]  # gets the error, if the plan failed


def resuming(model: Model, output: Path, choices: Mapping[str, Any]) -> Plan:
    if model.record is None or model.complete:
        raise W2VError("This is not an unfinished run, so there is nothing to resume.", "To go on, use train --from.")
    if model.is_limited:
        raise W2VError("This run has lost words to --limit, so it cannot be resumed.", "To go on, use train --from.")
    return Plan(model.record.origin.sources, choices, output, stopped=model)
