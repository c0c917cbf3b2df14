"""Going on from an earlier model, or from imported vectors."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError
from w2vtui.huffman import build_tree
from w2vtui.settings import OPTIONS, RUN, Settings
from w2vtui.storage.model import Model
from w2vtui.training.problem import Floats, Problem
from w2vtui.vocabulary import Vocabulary, from_positions, ranked

_SPELLING = ("tokenizer", "keep_case")


def inherited_choices(parent: Model, sources: Sequence[str] | Corpus, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The earlier run's settings, less those that described its machine or its own files."""
    dim = parent.embedding.w_in.shape[1]
    if choices.get("dim", dim) != dim:
        raise UsageError(f"The model has {dim} dimensions, so --dim cannot be {choices['dim']}.", "Leave --dim out.")
    if parent.record is None:
        return {"dim": dim, "matrix": "in"}
    old, earlier = parent.settings, parent.record.origin.sources
    same_files = not isinstance(sources, Corpus) and earlier in (
        list(sources),
        [str(Path(s).absolute()) for s in sources],
    )
    names = [
        name
        for name in old
        if OPTIONS[name].group != RUN and name != "labels" and (same_files or not OPTIONS[name].rereads)
    ]
    if "preset" in choices:
        names = [name for name in names if OPTIONS[name].rereads]
    elif any(choices.get(name, old[name]) != old[name] for name in ("architecture", "objective")):
        names = [name for name in names if name not in ("lr", "min_lr", "matrix")]
    elif "lr" in choices:
        names.remove("min_lr")
    return {name: old[name] for name in (*names, *_SPELLING, "dim")}


def merged_vocabulary(
    parent: Model, corpus: Corpus, settings: Settings, stop_words: Collection[str] = ()
) -> Vocabulary:
    """Every old word, and the new ones that are common enough. Counts add up, unless the text is the same again."""
    old = parent.embedding.vocabulary
    totals = dict(zip(old.words, [0] * len(old) if old.counts is None else old.counts.tolist(), strict=True))
    totals |= zip(old.dropped_words, old.dropped_counts.tolist(), strict=True)
    same_text = parent.record is not None and parent.record.origin.digest == corpus.origin.digest != ""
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
    vocabulary = from_positions(words, counts, order)
    return replace(vocabulary, labels=[old.label(word) for word in vocabulary.words]) if old.labels else vocabulary


def copy_weights(earlier: Model, problem: Problem, w_in: Floats, w_out: Floats) -> None:
    """Start each old word where it was."""
    old, dim = earlier.embedding, problem.settings.dim
    rows = problem.vocabulary.rows(old.vocabulary.words)
    w_in[rows, :dim] = old.w_in
    if old.w_out is None or old.settings is None or old.vocabulary.counts is None:
        return
    trees = [settings.objective == "hierarchical" for settings in (old.settings, problem.settings)]
    if not any(trees):
        w_out[rows, :dim] = old.w_out
    elif all(trees) and old.vocabulary.words == problem.vocabulary.words:
        tree = build_tree(old.vocabulary.counts)  # a node means something only in its own tree
        if np.array_equal(tree.nodes, problem.tree.nodes) and np.array_equal(tree.signs, problem.tree.signs):
            w_out[:, :dim] = old.w_out
