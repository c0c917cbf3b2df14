"""A script's arrays as our tables. Its words are in any order; the trainer and the file want the commonest first."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import UsageError
from w2vtui.model.subwords import Members, Subwords
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary

OUTPUTS = {"negative": "syn1neg", "hierarchical": "syn1"}  # a model's attribute for each objective
_ROWS_AT_ONCE = 2**12  # a first write to all the buckets takes seconds, and Ctrl-C would wait for it


def counts_of(wv: Any) -> NDArray[np.int64]:
    """A word that a script added without a count has 1."""
    known = np.asarray(wv.expandos.get("count", ()))[: len(wv.index_to_key)]
    counts = np.ones(len(wv.index_to_key), np.int64)
    counts[: len(known)] = np.maximum(known, 1)
    return counts


def whole_words(own: Floats, ngram_means: Floats, members: Members) -> Floats:
    """fastText's vector is the mean of the own row and the n-grams' rows. Ours adds the own row to their mean."""
    sizes = members.sizes[:, None].astype(np.float32)
    return np.asarray((own + ngram_means * sizes) / (sizes + 1), np.float32)


def own_rows(vectors: Floats, ngram_means: Floats, members: Members) -> Floats:
    """Undoes `whole_words`."""
    return np.asarray(vectors + (vectors - ngram_means) * members.sizes[:, None].astype(np.float32), np.float32)


class Layout:
    def __init__(self, model: Any, subwords: Subwords | None = None) -> None:
        self._model, counts = model, counts_of(model.wv)
        self.order = np.argsort(-counts, kind="stable")
        words = [model.wv.index_to_key[row] for row in self.order.tolist()]
        self.vocabulary = Vocabulary(words, counts[self.order], subwords=subwords)

    def _array(self, owner: Any, name: str) -> Floats:
        array, shape = getattr(owner, name, ()), (len(self.order), self._model.vector_size)
        if np.shape(array) != shape:
            raise UsageError(
                f"{name} has the shape {np.shape(array)}, and this vocabulary needs {shape}.",
                "Add words with build_vocab(update=True).",
            )
        setattr(owner, name, array := np.require(array, np.float32, "W"))
        return array

    def _rows(self, objective: str) -> Any:
        """The nodes of the tree are not words, and keep the trainer's order."""
        return self.order if objective == "negative" else slice(None)

    def inputs(self) -> dict[str, Floats]:
        wv = self._model.wv
        if not ((subwords := self.vocabulary.subwords) and (members := self.vocabulary.ngram_members)):
            return {"in": self._array(wv, "vectors")[self.order]}
        ngrams = np.asarray(wv.vectors_ngrams[subwords.used], np.float32)
        own, means = self._array(wv, "vectors_vocab")[self.order], members.means(ngrams)
        return {"in": whole_words(own, means, members) - means, "subwords": ngrams}

    def set_inputs(self, tables: dict[str, Floats]) -> None:
        wv, vectors = self._model.wv, tables["in"]
        if (subwords := self.vocabulary.subwords) and (members := self.vocabulary.ngram_members):
            for start in range(0, len(subwords.used), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                wv.vectors_ngrams[subwords.used[part]] = tables["subwords"][part]
            means = members.means(tables["subwords"])
            self._array(wv, "vectors_vocab")[self.order] = own = own_rows(vectors + means, means, members)
            vectors = whole_words(own, means, members)
        self._array(wv, "vectors")[self.order] = vectors
        wv.norms = None

    def output(self, objective: str) -> Floats:
        return np.asarray(self._array(self._model, OUTPUTS[objective])[self._rows(objective)])

    def set_output(self, objective: str, table: Floats) -> None:
        self._array(self._model, OUTPUTS[objective])[self._rows(objective)] = table
