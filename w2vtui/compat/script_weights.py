"""A script's words and arrays as our vocabulary and tables. Its words are in any order, ours commonest first."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import UsageError
from w2vtui.model.subwords import Ints, Members, Subwords
from w2vtui.model.tables import Floats, Tables
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.training.word_tables import WordTables

OUTPUTS = {"negative": "syn1neg", "hierarchical": "syn1"}  # a model's attribute for each objective
_ROWS_AT_ONCE = 2**12  # a first write to all the buckets takes seconds, and Ctrl-C would wait for it
Rows = NDArray[np.integer[Any]] | slice
ALL = slice(None)


def counts_of(wv: Any) -> NDArray[np.int64]:
    """A word that a script added without a count has 1."""
    known = np.asarray(wv.expandos.get("count", ()))[: len(wv.index_to_key)]
    counts = np.ones(len(wv.index_to_key), np.int64)
    counts[: len(known)] = np.maximum(known, 1)
    return counts


def whole_words(own: Floats, ngram_means: Floats, ngram_counts: Ints) -> Floats:
    """fastText's vector is the mean of the own row and the n-grams' rows. Ours adds the own row to their mean."""
    sizes = ngram_counts[:, None].astype(np.float32)
    return np.asarray((own + ngram_means * sizes) / (sizes + 1), np.float32)


def own_rows(vectors: Floats, ngram_means: Floats, ngram_counts: Ints) -> Floats:
    """Undoes `whole_words`."""
    return np.asarray(vectors + (vectors - ngram_means) * ngram_counts[:, None].astype(np.float32), np.float32)


def _all_whole_words(own: Floats, buckets: Floats, order: Ints, used: Ints, members: Members) -> Floats:
    vectors = np.empty_like(own)
    vectors[order] = whole_words(own[order], members.means(buckets[used]), members.sizes)
    return vectors


def _hashing(wv: Any) -> list[int | None]:
    return [getattr(wv, name, None) for name in ("min_n", "max_n", "bucket")]


class ScriptWords:
    """All that follows from a model's words and counts, and that one call of `train` can leave to the next."""

    def __init__(self, model: Any, subwords: Subwords | None = None) -> None:
        wv, counts = model.wv, counts_of(model.wv)
        self._keys, self._counts = list(wv.index_to_key), np.array(wv.expandos.get("count", ()))
        self._hashing = _hashing(wv)
        self.order = np.argsort(-counts, kind="stable")
        words = [self._keys[row] for row in self.order.tolist()]
        self.vocabulary = Vocabulary(words, counts[self.order], subwords=subwords)
        self._thresholds = np.array(wv.expandos.get("sample_int", ()))  # which only an update leaves
        chances = (self._thresholds[self.order] + 1.0) / 2**32 if len(self._thresholds) == len(counts) else None
        self.tables = WordTables(self.vocabulary.known_counts, model.ns_exponent, chances=chances)

    def still_fit(self, model: Any) -> bool:
        """A script may change anything in place, so all is compared. That takes nanoseconds a word."""
        return (
            (self._hashing, self.tables.ns_exponent) == (_hashing(model.wv), model.ns_exponent)
            and self._keys == model.wv.index_to_key
            and np.array_equal(self._counts, model.wv.expandos.get("count", ()))
            and np.array_equal(self._thresholds, model.wv.expandos.get("sample_int", ()))
        )


class ScriptWeights:
    """Copies rows between a script's arrays and our tables. Rows are given by our numbers."""

    plain_inputs = "vectors"  # the attribute that is trained where there are no n-grams

    def __init__(self, model: Any, words: ScriptWords) -> None:
        self._model, self.order, self.vocabulary = model, words.order, words.vocabulary

    def shares_of_locks(self, locks: Any) -> NDArray[np.float64] | None:
        """As in gensim, a short `vectors_lockf` is repeated."""
        locks = np.asarray(locks, np.float64)
        return np.resize(locks, len(self.order))[self.order] if (locks != 1).any() else None

    def _array(self, owner: Any, name: str) -> Floats:
        array, shape = getattr(owner, name, ()), (len(self.order), self._model.vector_size)
        if np.shape(array) != shape:
            raise UsageError(
                f"{name} has the shape {np.shape(array)}, and this vocabulary needs {shape}.",
                "Add words with build_vocab(update=True).",
            )
        setattr(owner, name, array := np.require(array, np.float32, "W"))
        return array

    def _output_rows(self, objective: str, rows: Rows) -> Rows:
        """The nodes of the tree are not words, and keep the trainer's order."""
        return self.order[rows] if objective == "negative" else rows

    def inputs(self) -> Tables:
        counts = {"in": len(self.order)}
        if subwords := self.vocabulary.subwords:
            counts["subwords"] = len(subwords.used)
        tables = {name: np.empty((count, self._model.vector_size), np.float32) for name, count in counts.items()}
        self.read_inputs(tables, {"in": np.arange(len(self.order)), "subwords": ALL})
        return tables

    def read_inputs(self, tables: Tables, rows: dict[str, Any]) -> None:
        wv, words = self._model.wv, rows["in"]
        if (subwords := self.vocabulary.subwords) and (members := self.vocabulary.ngram_members):
            tables["subwords"][rows["subwords"]] = wv.vectors_ngrams[subwords.used[rows["subwords"]]]
            own = self._array(wv, "vectors_vocab")[self.order[words]]
            tables["in"][words] = self._from_own(own, tables["subwords"], members, words)
        else:
            tables["in"][words] = self._array(wv, self.plain_inputs)[self.order[words]]

    def write_inputs(self, tables: Tables, rows: dict[str, Any]) -> None:
        wv, words = self._model.wv, rows["in"]
        if (subwords := self.vocabulary.subwords) and (members := self.vocabulary.ngram_members):
            for part in np.array_split(rows["subwords"], 1 + len(rows["subwords"]) // _ROWS_AT_ONCE):
                wv.vectors_ngrams[subwords.used[part]] = tables["subwords"][part]
            own = self._array(wv, "vectors_vocab")
            own[self.order[words]] = self._to_own(tables["in"][words], tables["subwords"], members, words)
            self._adjust_vectors(partial(_all_whole_words, own, wv.vectors_ngrams, self.order, subwords.used, members))
        else:
            self._array(wv, self.plain_inputs)[self.order[words]] = tables["in"][words]
        wv.norms = None

    def _from_own(self, own: Floats, ngrams: Floats, members: Members, words: Ints) -> Floats:
        """Our input rows for these words, from their rows of `vectors_vocab`."""
        means = members.means(ngrams, words)
        return whole_words(own, means, members.sizes[words]) - means

    def _to_own(self, inputs: Floats, ngrams: Floats, members: Members, words: Ints) -> Floats:
        means = members.means(ngrams, words)
        return own_rows(inputs + means, means, members.sizes[words])

    def _adjust_vectors(self, compose: Callable[[], Floats]) -> None:
        self._model.wv.adjust_later(compose)

    def output(self, objective: str, rows: Rows = ALL) -> Floats:
        return np.asarray(self._array(self._model, OUTPUTS[objective])[self._output_rows(objective, rows)])

    def set_output(self, objective: str, rows: Rows, values: Floats) -> None:
        self._array(self._model, OUTPUTS[objective])[self._output_rows(objective, rows)] = values
