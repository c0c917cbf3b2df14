"""A gensim model's own tables and arrays, as our trainer wants them. The kernels check no bounds, so this does."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.compat.script_weights import OUTPUTS, Rows, ScriptWeights, counts_of
from w2vtui.compat.translation import objectives_of, shared_settings
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import W2VError
from w2vtui.model.huffman import DEEPEST, Tree
from w2vtui.model.subwords import Ints, Members, Subwords
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.patch.choice import has_ngrams
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.word_tables import WordTables

_WIDEST = 2**20  # a wider window covers no more of any sentence


def _require(is_so: Any, otherwise: str) -> None:
    if not is_so:
        raise W2VError(otherwise)


def _checked(array: Any, name: str, dtype: Any, *shape: int) -> NDArray[Any]:
    is_usual = isinstance(array, np.ndarray) and array.dtype == dtype and array.shape == shape
    _require(
        is_usual and array.flags.c_contiguous, f"{name} is not an array of {np.dtype(dtype)} with the shape {shape}"
    )
    return np.asarray(array)


def _end_to_end(arrays: Any, name: str, order: Ints, below: int) -> tuple[Ints, Ints]:
    """An array of numbers for each word. Returns where each starts, and them all."""
    _require(arrays is not None and len(arrays) == len(order), f"{name} does not fit the vocabulary")
    ordered = [arrays[row] for row in order.tolist()]
    _require(set(map(type, ordered)) == {np.ndarray}, f"a word has no array for {name}")
    values = np.concatenate(ordered).astype(np.int64)
    _require(((values >= 0) & (values < below)).all(), f"{name} is out of range")
    return np.cumsum([0, *map(len, ordered)], dtype=np.int64), values


def _node_numbers(nodes: Any, words: int) -> Any:
    """gensim numbers the tree's root last, and we first. This turns either into the other."""
    return (words - 2 - nodes) % words


@dataclass(frozen=True, eq=False)
class _Tables(WordTables):
    """Read from the model, since they need not follow from its counts: an update or a script can change each."""

    model: Any
    order: Ints

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        totals = _checked(getattr(self.model, "cum_table", None), "cum_table", np.uint32, len(self.order))
        weights = np.diff(totals.astype(np.float64), prepend=0)
        _require(weights.min() >= 0 and weights.any(), "cum_table does not rise")
        return np.asarray(weights[self.order] / weights.sum())

    @cached_property
    def tree(self) -> Tree:
        words, expandos = len(self.order), self.model.wv.expandos
        starts, points = _end_to_end(expandos.get("point"), "point", self.order, words)
        code_starts, codes = _end_to_end(expandos.get("code"), "code", self.order, 2)
        depths = np.diff(starts)
        _require(np.array_equal(starts, code_starts) and 0 < depths.min() <= depths.max() < DEEPEST, "the tree is odd")
        return Tree(starts, _node_numbers(points, words).astype(np.int32), (1 - 2 * codes).astype(np.float32))

    def keep_chances(self, rows: Ints, sample: float) -> NDArray[np.float64]:
        if not sample:
            return np.ones(len(rows))
        chances = _checked(self.model.wv.expandos.get("sample_int"), "sample_int", np.uint32, len(self.order))
        return np.asarray((chances[self.order[rows]] + 1.0) / 2**32)


@dataclass(frozen=True, eq=False)
class _Buckets(Subwords):
    """Those of `buckets_word`, which need not be the hashes of the words' spellings."""

    given: Members

    def members(self, words: Any) -> Members:
        return self.given


def _buckets(wv: Any, order: Ints) -> _Buckets:
    starts, buckets = _end_to_end(wv.buckets_word, "buckets_word", order, wv.bucket)
    is_used = np.zeros(wv.bucket, bool)
    is_used[buckets] = True
    rows = (np.cumsum(is_used, dtype=np.int32) - np.int32(1))[buckets]
    return _Buckets(wv.min_n, wv.max_n, wv.bucket, np.flatnonzero(is_used), Members(starts, rows))


class GensimWeights(ScriptWeights):
    """Raises a W2VError, here or in `trainings`, for a model that we would not train as gensim does."""

    def __init__(self, model: Any) -> None:
        wv, keys = model.wv, model.wv.index_to_key
        self._is_fasttext = hasattr(wv, "vectors_ngrams")
        self.plain_inputs = "vectors_vocab" if self._is_fasttext else "vectors"
        is_in_step = len(wv.key_to_index) == len(keys) and [*map(wv.key_to_index.get, keys)] == [*range(len(keys))]
        _require(is_in_step, "key_to_index and index_to_key disagree")
        _require(0 <= model.negative <= limits.NEGATIVE and model.window >= 1, "negative or window is out of range")
        _require(model.workers >= 1 and model.vector_size <= limits.DIM, "workers or vector_size is out of range")
        _require(model.alpha >= 0 and model.min_alpha >= 0, "alpha is negative")
        matrices = [(wv, self.plain_inputs, len(keys)), *((model, OUTPUTS[o], len(keys)) for o in objectives_of(model))]
        if has_ngrams(model):
            matrices.append((wv, "vectors_ngrams", wv.bucket))
        for owner, name, rows in matrices:
            matrix = _checked(getattr(owner, name, None), name, np.float32, rows, model.vector_size)
            _require(matrix.flags.writeable, f"{name} is read-only")
        counts = counts_of(wv)
        order = np.argsort(-counts, kind="stable")
        subwords = _buckets(wv, order) if has_ngrams(model) else None
        self._model, self.order = model, order
        self.vocabulary = Vocabulary([keys[row] for row in order.tolist()], counts[order], subwords=subwords)
        self._tables = _Tables(counts[order], model.ns_exponent, model, order)
        self._shares = self._own_shares()

    def _locks(self, name: str) -> NDArray[np.float32]:
        locks: Any = getattr(self._model.wv, name, None)
        locks = _checked(locks, name, np.float32, np.size(locks))
        _require(len(locks) and np.isin(locks, (0, 1)).all(), f"{name} has values other than 0 and 1")
        return np.asarray(locks)

    def _own_shares(self) -> NDArray[np.float64] | None:
        if not self._is_fasttext:
            return self.shares_of_locks(self._locks("vectors_lockf"))
        for name in ("vectors_vocab_lockf", "vectors_ngrams_lockf"):
            _require(self._locks(name).all(), f"{name} locks some of FastText's vectors")
        members = self.vocabulary.ngram_members
        return 1 / (members.sizes + 1) if members else None  # so that an own row moves as far as each n-gram

    def _from_own(self, own: Floats, ngrams: Floats, members: Members, words: Ints) -> Floats:
        """Ours plus the n-grams' mean is then the input of gensim's skip-gram, and a pooled mean is its CBOW's."""
        return np.asarray(own / np.maximum(members.sizes[words, None], 1), np.float32)

    def _to_own(self, inputs: Floats, ngrams: Floats, members: Members, words: Ints) -> Floats:
        return np.asarray(inputs * np.maximum(members.sizes[words, None], 1), np.float32)

    def _output_rows(self, objective: str, rows: Rows) -> Rows:
        words = len(self.order)
        return self.order[rows] if objective == "negative" else _node_numbers(np.arange(words)[rows], words)

    def _adjust_vectors(self, compose: Any) -> None:
        """gensim does, at the end of `train`."""

    def trainings(self, corpus: Corpus, seed: int) -> list[TrainingInput]:
        model = self._model
        shared = replace(
            shared_settings(model),
            window=min(model.window, _WIDEST),
            sample=float(model.sample != 0),  # `sample_int` says how much
            subwords=has_ngrams(model),
            seed=seed,
        )
        return [
            TrainingInput(
                corpus,
                self.vocabulary,
                replace(shared, objective=objective),
                self._shares,
                is_pooled=True,
                kept_tables=self._tables,
            )
            for objective in objectives_of(model)
        ]
