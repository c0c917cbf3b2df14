"""Joins what a run learned from new text to what its parent knew. docs/algorithm.md explains it.

The words that the new text uses drift together, away from those that it lacks. Settling takes that drift out, and then
moves an old word only as far as the new text gives reason to.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.anchor import UNKNOWN, Anchor
from w2vtui.model.rotation import rotation
from w2vtui.model.tables import Floats, Tables
from w2vtui.stats import dots
from w2vtui.training.training_input import TrainingInput

Rows = NDArray[np.intp]

_FEWEST_USES, _MOST_LANDMARKS = 10, 5000
_STIFFNESS = 0.1  # a map counts "no change" as so many landmarks for each dimension, and a few cannot bend it at will
_PEERS = 500  # words of like count, whose median agreement is what an unchanged word has
_LEAST_AGREEMENT = 0.5  # a median below this means that most words changed
_HALF_TRUSTED = 20  # uses
_STAYS_BELOW, _MOVES_ABOVE = 0.2, 0.4  # of the usual agreement, lost
_NEIGHBOURS, _SHARPNESS = 10, 10
_AT_ONCE = 1024


def _units(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20))


def _rigid_map(source: Floats, target: Floats) -> Callable[[Floats], Floats]:
    """A shift, a turn and one scale. Least squares would also shrink, and make every new word like the commonest."""
    count, dim = source.shape
    if count < 2 or not (source.any() and target.any()):
        return np.array
    ours, theirs = source - source.mean(axis=0), target - target.mean(axis=0)
    prior = _STIFFNESS * dim * float(np.square(target).sum()) / count
    axes = np.eye(dim) * (prior / dim) ** 0.5
    turn = rotation([(ours, theirs), (axes, axes)])
    turn *= ((np.square(theirs).sum() + prior) / (np.square(ours).sum() + prior)) ** 0.5
    shift = (target.mean(axis=0) - source.mean(axis=0) @ turn) * count / (count + _STIFFNESS * dim)
    return lambda vectors: vectors @ turn.astype(np.float32) + shift.astype(np.float32)


def _carried(source: Tables, target: Tables, landmarks: Rows) -> Tables:
    """Words' vectors, in the space of the target's."""
    return {name: _rigid_map(source[name][landmarks], target[name][landmarks])(source[name]) for name in target}


def _directions(vectors: Tables, rows: Rows, landmarks: Rows) -> Floats:
    """Seen from the landmarks' centre, since all vectors lean one way."""
    return _units(np.sum([table[rows] - table[landmarks].mean(axis=0) for table in vectors.values()], axis=0))


def _follow_neighbours(carried: Tables, target: Tables, rows: Rows, landmarks: Rows) -> None:
    """Drift differs from place to place, so these rows are shifted by what their nearest landmarks still lack."""
    if len(landmarks) <= _NEIGHBOURS:
        return
    lacking = {name: target[name][landmarks] - table[landmarks] for name, table in carried.items()}
    known, asked = _directions(carried, landmarks, landmarks), _directions(carried, rows, landmarks)
    for start in range(0, len(rows), _AT_ONCE):
        cosines = asked[start : start + _AT_ONCE] @ known.T
        nearest = np.argpartition(cosines, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:]
        weights = np.exp(_SHARPNESS * np.take_along_axis(cosines, nearest, axis=1))
        weights /= weights.sum(axis=1, keepdims=True)
        for name, table in carried.items():
            table[rows[start : start + _AT_ONCE]] += np.einsum("wn,wnd->wd", weights, lacking[name][nearest])


def _change(old: Tables, new: Tables, uses: NDArray[np.int64], rows: Rows, landmarks: Rows) -> Floats:
    """From 0 to 1: the evidence that each of these rows has a new sense. They come in order of their uses."""
    if not len(landmarks):
        return np.zeros(len(rows), np.float32)
    agreement = dots(_directions(old, rows, landmarks), _directions(new, rows, landmarks))
    groups = np.array_split(np.arange(len(rows)), max(1, len(rows) // _PEERS))
    usual = np.concatenate([np.full(len(peers), np.median(agreement[peers])) for peers in groups])
    lost = (1 - agreement / np.maximum(usual, _LEAST_AGREEMENT)) * uses[rows] / (uses[rows] + _HALF_TRUSTED)
    return np.asarray(np.clip((lost - _STAYS_BELOW) / (_MOVES_ABOVE - _STAYS_BELOW), 0, 1), np.float32)


def _word_vectors(tables: Tables, training: TrainingInput, names: list[str], rows: Rows) -> Tables:
    """Copies of these rows, with their n-grams."""
    vectors = {name: tables[name][rows] for name in names}
    if members := training.vocabulary.ngram_members:
        vectors["in"] += members.means(tables["subwords"], rows)
    return vectors


def _outputs_for(settled_inputs: Floats, trained_inputs: Floats, outputs: Floats) -> Floats:
    """Output rows that give the settled inputs the scores that the trained ones had, as nearly as a linear map can."""
    gram, eye = settled_inputs.T @ settled_inputs, np.eye(outputs.shape[1])
    prior = eye * (1e-3 * np.trace(gram) / len(eye) + 1e-20)
    back = np.linalg.solve(gram + prior, settled_inputs.T @ trained_inputs + prior)
    result = outputs @ back.T.astype(np.float32)
    if (is_trained := np.asarray(outputs.any(axis=1))).any():
        result[~is_trained] = result[is_trained].mean(axis=0)  # a score of zero would beat nearly every trained one
    return np.asarray(result)


def settle(anchor: Anchor, trained: Tables, training: TrainingInput) -> Tables:
    """New tables, which share nothing with the trained ones."""
    is_counted = anchor.elsewhere != UNKNOWN
    # The words that have moved take their places among those that know more text.
    keeps_space = not is_counted.all() or anchor.elsewhere.sum() > training.counts.sum()
    rows = np.argsort(-training.counts, kind="stable")[: np.count_nonzero(training.counts) if keeps_space else None]
    uses, elsewhere = training.counts[rows], anchor.elsewhere[rows]
    tables = {name: np.array(anchor.tables.get(name, now) if keeps_space else now) for name, now in trained.items()}
    names = [name for name in anchor.tables if name in ("in", "out")]
    old = _word_vectors(anchor.tables, training, names, rows)
    new = _word_vectors(trained, training, names, rows)
    if not all(np.isfinite(np.square(table).sum()) for table in new.values()):
        return tables  # the trainer is about to say that the run diverged
    trained_inputs = new["in"]

    known = np.flatnonzero((elsewhere != 0) & (uses > 0))
    landmarks = known[uses[known] >= _FEWEST_USES][:_MOST_LANDMARKS]
    in_old_space = _carried(new, old, landmarks)
    change = (elsewhere == 0).astype(np.float32)
    change[known] = _change(old, in_old_space, uses, known, landmarks)
    steady = landmarks[change[landmarks] == 0]
    if keeps_space:
        new = in_old_space
        _follow_neighbours(new, old, np.flatnonzero(change), steady)
    else:
        old = _carried(old, new, landmarks)
        _follow_neighbours(old, new, np.flatnonzero((elsewhere != 0) & (uses < _FEWEST_USES)), steady)
    of_uses = np.where(elsewhere > 0, uses / np.maximum(uses + elsewhere, 1), 0)
    shares = np.maximum(change, of_uses if keeps_space else np.minimum(2 * of_uses, 1)).astype(np.float32)
    settled = {name: old[name] + (new[name] - old[name]) * shares[:, None] for name in names}

    if keeps_space and "out" not in names:
        tables["out"] = _outputs_for(settled["in"], trained_inputs, tables["out"])
    if members := training.vocabulary.ngram_members:
        if keeps_space:
            _add_new_ngrams(tables, trained["subwords"], training)
        settled["in"] -= members.means(tables["subwords"], rows)
    for name in names:
        tables[name][rows] = settled[name]
    return tables


def _add_new_ngrams(tables: Tables, trained: Floats, training: TrainingInput) -> None:
    """Those that the parent lacked keep what they learned. Words' own rows make up the difference."""
    assert training.vocabulary.ngram_members
    learned = np.where(tables["subwords"].any(axis=1, keepdims=True), 0, trained)
    tables["subwords"] += learned
    tables["in"] -= training.vocabulary.ngram_members.means(learned)
