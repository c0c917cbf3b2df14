"""Going on from an earlier model, or from imported vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.reopening import is_text_of
from w2vtui.display import counted, listed
from w2vtui.errors import UsageError
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary, from_positions, ranked
from w2vtui.settings import OPTIONS, Settings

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
    old, earlier = parent.record.settings.as_dict(), parent.record.origin.sources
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
    words, counts = list(totals), np.fromiter(totals.values(), np.int64, len(totals))
    in_text = set(corpus.words).difference(stop_words)
    common = np.flatnonzero(counts >= settings.min_count).tolist()
    new = np.array([at for at in common if at >= len(old) and words[at] in in_text], np.intp)
    room = None if settings.max_vocab is None else max(0, settings.max_vocab - len(old))
    kept = np.concatenate([np.arange(len(old)), ranked(words, counts, new)[:room]])
    # Imported words that the text lacks keep their order, which is all that is known of their frequency.
    order = np.concatenate([ranked(words, counts, kept[counts[kept] > 0]), kept[counts[kept] == 0]])
    vocabulary = replace(from_positions(words, counts, order), stop_words=stop_words)
    return replace(vocabulary, labels=[old.label(word) for word in vocabulary.words]) if old.labels else vocabulary
