"""From what the user asked for to what a trainer takes, afresh or going on from an earlier model."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.locations import sample_named
from w2vtui.corpus.reopening import is_text_of, reopen_corpus
from w2vtui.corpus.selection import as_trained, selected
from w2vtui.corpus.side_files import read_labels, stop_words
from w2vtui.corpus.sources import open_corpus
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.subwords import Subwords
from w2vtui.model.vocabulary import Vocabulary, from_positions, ranked, select
from w2vtui.presets import resolve
from w2vtui.settings import OPTIONS, Settings
from w2vtui.storage.paths import partial_path
from w2vtui.training.training_input import TrainingInput

_SPELLING = ("tokenizer", "keep_case")


def _is_about_files(name: str) -> bool:
    return OPTIONS[name].affects_ids or name in ("fields_from", "metadata", "where")


def inherited_choices(parent: Model, sources: Sequence[str] | Corpus, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The earlier run's settings, less those that described its machine or its own files."""
    dim = parent.dim
    if choices.get("dim", dim) != dim:
        raise UsageError(f"The model has {dim} dimensions, so --dim cannot be {choices['dim']}.", "Leave --dim out.")
    if parent.record is None:
        return {"dim": dim, "matrix": "in"}
    old = parent.record.settings.as_dict()
    earlier = parent.record.origin.sources
    same_files = not isinstance(sources, Corpus) and earlier in (
        list(sources),
        [str(Path(s).absolute()) for s in sources],
    )
    names = [
        name
        for name in old
        if not OPTIONS[name].per_run and name != "labels" and (same_files or not _is_about_files(name))
    ]
    if "preset" in choices:
        names = [name for name in names if _is_about_files(name)]
    elif any(choices.get(name, old[name]) != old[name] for name in ("architecture", "objective")):
        names = [name for name in names if name not in ("lr", "min_lr", "matrix")]
    elif "lr" in choices:
        names.remove("min_lr")
    inherited = {name: old[name] for name in (*names, *_SPELLING, "dim")}
    if Settings(**{**inherited, **choices}).obstacle_to_positions():
        inherited.pop("positions", None)
    return inherited


def kept_stop_words(vocabulary: Vocabulary) -> list[str]:
    """A note, if the earlier model has words that the list names."""
    kept = sorted(word for word in vocabulary.stop_words or () if word in vocabulary.index)
    note = (
        f"The earlier model has {counted(len(kept), 'stop word')}, which it keeps and goes on training: {listed(kept)}."
    )
    return [f"{note} To leave them out, train from the start."] if kept else []


def merged_vocabulary(parent: Model, corpus: Corpus, settings: Settings, stop_words: frozenset[str]) -> Vocabulary:
    """Every old word, and the new ones that are common enough. Counts add up, unless the text is the same again."""
    old = parent.vocabulary
    totals = dict(zip(old.words, [0] * len(old) if old.counts is None else old.counts.tolist(), strict=True))
    totals |= zip(old.dropped_words, old.dropped_counts.tolist(), strict=True)
    same_text = is_text_of(parent, corpus.origin)
    for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True):
        totals[word] = totals.get(word, count) if same_text else totals.get(word, 0) + count
    words = list(totals)
    counts = np.fromiter(totals.values(), np.int64, len(totals))
    in_text = set(corpus.words).difference(stop_words)
    common = np.flatnonzero(counts >= settings.min_count).tolist()
    new = np.array([at for at in common if at >= len(old) and words[at] in in_text], np.intp)
    room = None if settings.max_vocab is None else max(0, settings.max_vocab - len(old))
    kept = np.concatenate([np.arange(len(old)), ranked(words, counts, new)[:room]])
    # Imported words that the text lacks keep their order, which is all that is known of their frequency.
    order = np.concatenate([ranked(words, counts, kept[counts[kept] > 0]), kept[counts[kept] == 0]])
    vocabulary = replace(from_positions(words, counts, order), stop_words=stop_words)
    return replace(vocabulary, labels=[old.label(word) for word in vocabulary.words]) if old.labels else vocabulary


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
        return {**(sample.settings if sample else {}), **inherited, **self.defaults, **self.choices}

    def read_text(self, progress: OnProgress = lambda _: None) -> tuple[Corpus, Settings]:
        """The corpus as it was written, and every setting resolved to suit it."""
        if self.stopped and self.stopped.record:
            settings = replace(self.stopped.record.settings, **self.choices).check()
            return reopen_corpus(self.stopped, progress), settings
        choices = self.all_choices()
        given = self.sources
        corpus = given if isinstance(given, Corpus) else open_corpus(given, resolve(choices), progress)
        if not (isinstance(given, Corpus) and given.origin.sources):  # which was selected already
            corpus = selected(corpus, resolve(choices))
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
            vocabulary = merged_vocabulary(self.parent, corpus, settings, left_out)
        else:
            vocabulary = select(corpus.words, corpus.counts, settings.min_count, settings.max_vocab, left_out)
        if settings.subwords:
            earlier = self.parent.vocabulary.subwords if self.parent else None
            subwords = Subwords.of(vocabulary.words, settings.min_n, settings.max_n, earlier)
            vocabulary = replace(vocabulary, subwords=subwords)
        if settings.labels and len(vocabulary):
            return replace(vocabulary, labels=read_labels(Path(settings.labels), vocabulary.words))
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
