"""gensim's `KeyedVectors`, with its rules for queries and for scoring on analogies and word pairs."""

import logging
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from itertools import chain
from numbers import Integral
from typing import IO, Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from w2vtui.compat.script_io import PathLike, local_path, optional, reading, removed, unsupported
from w2vtui.compat.script_objects import added_to, extras_of, packed
from w2vtui.compat.vector_files import (
    Array,
    Decoding,
    holds_script_ngrams,
    load_keyed,
    read_counts,
    read_vectors,
    save_keyed,
    vector_line,
    write_lines,
)
from w2vtui.errors import UnknownWordError, UsageError
from w2vtui.vectors.vectors import best_rows

Key = str | int | np.integer[Any]
KEY_TYPES = (str, int, np.integer)
Ranking = list[tuple[Any, float]]
_log = logging.getLogger(__name__)
Question = tuple[str, ...]
Section = dict[str, Any]
_USUAL = (
    "vector_size", "mapfile_path", "index_to_key", "key_to_index", "next_index", "vectors", "norms", "expandos",
    "min_n", "max_n", "bucket", "vectors_vocab", "vectors_ngrams", "_compose",
)  # fmt: skip
_SCORES_AT_ONCE = 2**24
_MULTIPLIES = {"most_similar": False, "3CosAdd": False, "most_similar_cosmul": True, "3CosMul": True}


def unit(vector: Array) -> Array:
    """A vector of zeros stays as it is."""
    length = np.linalg.norm(vector)
    return vector / length if length else vector


def _cosine(first: Array, second: Array) -> Any:
    """One root of the product, so that a vector's similarity to itself is exactly 1."""
    wide = first.astype(np.float64), second.astype(np.float64)
    lengths = np.sqrt((wide[0] @ wide[0]) * (wide[1] @ wide[1]))
    return first.dtype.type(wide[0] @ wide[1] / lengths if lengths else 0)


def _terms(given: Any) -> list[Any]:
    if isinstance(given, KEY_TYPES) or (
        isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in "fiu"
    ):
        return [given]
    return [] if given is None else list(given)


def _wants_none(topn: int | None) -> bool:
    return isinstance(topn, Integral) and topn < 1


def _lines(source: PathLike, encoding: str, upper: bool) -> Iterator[tuple[str, str]]:
    """Each as it is written, and as it is matched."""
    with reading(source) as file:
        content = file.read()
    for line in (content if isinstance(content, str) else content.decode(encoding)).lstrip("\ufeff").split("\n"):
        yield line, line.upper() if upper else line


def _read_analogies(source: PathLike, upper: bool) -> list[tuple[str, list[Question]]]:
    sections: list[tuple[str, list[Question]]] = []
    for line, matched in _lines(source, "utf-8", upper):
        if line.startswith(": "):
            sections.append((line.lstrip(": ").strip(), []))
        elif line.strip() and not sections:
            raise UsageError(f"{source} has a question before any section.", "Begin it with a line such as ': all'.")
        elif len(words := matched.split()) == 4:
            sections[-1][1].append(tuple(words))
    return sections


def _answers(units: Array, rows: dict[str, list[int]], questions: list[Question], multiply: bool) -> Iterator[int]:
    """The best row for each question, other than those of the three words that it gives."""
    step = max(1, _SCORES_AT_ONCE // max(len(units), 1))
    for start in range(0, len(questions), step):
        batch = questions[start : start + step]
        a, b, c = (units[[rows[question[place]][0] for question in batch]] for place in range(3))
        if multiply:
            scores = (1 + b @ units.T) * (1 + c @ units.T) / (1 + a @ units.T + 2e-6)
        else:
            scores = (b + c - a) @ units.T
        for question, line in zip(batch, scores, strict=True):
            line[[row for word in question[:3] for row in rows[word]]] = -np.inf
            best = int(line.argmax())
            yield best if line[best] > -np.inf else -1


def _counts_by_rank(keys: int) -> dict[str, Array]:
    """Made-up counts that keep the rows in their order."""
    return {"count": np.arange(keys, 0, -1)}


class KeyedVectors:
    """Vectors by key. Lookup is exact: no case is folded and no spelling is mended.

    A script may change the keys, rows and attributes at any time. Queries use `get_vector` and `in` for each key, so
    that a subclass can compose the keys that have no row.
    """

    vectors_lockf: Array  # set by a model that trains these vectors
    vocab = removed("vocab", "key_to_index, index_to_key, get_vecattr(key, name) and set_vecattr(key, name, value)")
    index2word = removed("index2word", "index_to_key")
    index2entity = removed("index2entity", "index_to_key")
    vectors_norm = removed("vectors_norm", "get_normed_vectors()")

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: str | None = None
    ) -> None:
        """`count` rows are set aside for `add_vector`."""
        if mapfile_path is not None:
            raise unsupported("mapfile_path", "Save the vectors, then load them with mmap='r'.")
        self.vector_size, self.mapfile_path = vector_size, None
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.next_index = 0
        self.vectors: Array = np.zeros((count, vector_size), dtype)
        self.norms: Array | None = None
        self.expandos: dict[str, Array] = {}

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __getitem__(self, key_or_keys: Key | Iterable[Key]) -> Array:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return np.vstack([self.get_vector(key) for key in key_or_keys])

    def __setitem__(self, keys: Key | Sequence[Key], weights: ArrayLike) -> None:
        self.add_vectors(keys, weights, replace=True)

    def _set_keys(self, keys: list[Any]) -> None:
        self.index_to_key = keys
        self.next_index = len(keys)
        self.norms = None
        self.key_to_index = dict(zip(keys, range(len(keys)), strict=True))

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_index(self, key: Any, default: int | None = None) -> int:
        """A whole number that is not a key stands for that row."""
        if (row := self.key_to_index.get(key)) is not None:
            return row
        if isinstance(key, int | np.integer) and 0 <= key < len(self.index_to_key):
            return int(key)
        if default is None:
            raise UnknownWordError(f"Key '{key}' not present")
        return default

    def get_vector(self, key: Key, norm: bool = False) -> Array:
        """A read-only view of the row, or with `norm` the row at length 1."""
        row = self.get_index(key)
        vector: Array = self.vectors[row] / self._lengths()[row] if norm else self.vectors[row]
        vector.flags.writeable = False
        return vector

    def word_vec(self, *args: Any, **kwargs: Any) -> Array:
        warnings.warn("word_vec is an old name. Use get_vector.", DeprecationWarning, stacklevel=2)
        return self.get_vector(*args, **kwargs)

    def _lengths(self) -> Array:
        if self.norms is None:
            self.norms = np.linalg.norm(self.vectors, axis=1)
        return self.norms

    def fill_norms(self, force: bool = False) -> None:
        """Use `force` after writing to `vectors` directly."""
        if force:
            self.norms = None
        self._lengths()

    def get_normed_vectors(self) -> Array:
        return np.asarray(self.vectors / self._lengths()[:, None])

    def unit_normalize_all(self) -> None:
        self.vectors /= self._lengths()[:, None]
        self.norms = np.ones(len(self.vectors), self.vectors.dtype)

    def init_sims(self, replace: bool = False) -> None:
        warnings.warn("init_sims is an old name. Use fill_norms or unit_normalize_all.", DeprecationWarning, 2)
        self.fill_norms()
        if replace:
            self.unit_normalize_all()

    def allocate_vecattrs(self, attrs: Sequence[str] | None = None, types: Sequence[Any] | None = None) -> None:
        """Give these attributes, or all there are, a value for each key. New values are zero."""
        if attrs is None:
            attrs, types = list(self.expandos), [values.dtype for values in self.expandos.values()]
        for name, kind in zip(attrs, types or (), strict=True):
            if kind is str or np.dtype(kind).kind == "U":  # NumPy's own strings would cut longer values short
                kind = object
            old = self.expandos.get(name, np.zeros(0, kind))
            if not np.issubdtype(kind, old.dtype) and old.dtype != object:
                raise TypeError(f"The attribute {name!r} holds {old.dtype}, so it cannot take {np.dtype(kind)}.")
            if len(old) != len(self) or name not in self.expandos:
                self.expandos[name] = np.zeros(len(self), old.dtype)
                self.expandos[name][: len(old)] = old[: len(self)]

    def get_vecattr(self, key: Key, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Key, attr: str, val: Any) -> None:
        self.allocate_vecattrs([attr], [type(val)])
        self.expandos[attr][self.get_index(key)] = val

    def add_vector(self, key: Key, vector: ArrayLike) -> int:
        """Fill the next row that was set aside, or else add one. Returns the row."""
        row = self.next_index
        if row < len(self) and self.index_to_key[row] is None:
            self.vectors[row] = vector
            self.index_to_key[row], self.key_to_index[key] = key, row
            self.next_index, self.norms = row + 1, None
            return row
        warnings.warn("Each add_vector copies all the vectors. Use add_vectors, or give a count.", stacklevel=2)
        self.add_vectors(key, vector)
        return self.key_to_index[key]

    def add_vectors(
        self,
        keys: Key | Sequence[Key],
        weights: ArrayLike,
        extras: dict[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Keys that are already here keep their vectors, unless `replace`. `extras` are attributes, by name."""
        rows = np.asarray(weights, self.vectors.dtype)
        if isinstance(keys, KEY_TYPES):
            keys, rows = [keys], rows.reshape(1, -1)
        keys = list(keys)
        if rows.shape != (len(keys), self.vector_size) and (keys or rows.size):
            raise UsageError(f"The weights have the shape {rows.shape}, not {(len(keys), self.vector_size)}.")
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if any(len(values) != len(keys) for values in columns.values()):
            raise UsageError("Each of the extras needs one value for each key.")
        self.allocate_vecattrs(list(columns), [values.dtype for values in columns.values()])
        places = {key: at for at, key in enumerate(keys) if replace or key not in self.key_to_index}
        if new := [key for key in places if key not in self.key_to_index]:
            self.vectors = np.pad(self.vectors, ((0, len(new)), (0, 0)))
            self.key_to_index.update(zip(new, range(len(self), len(self) + len(new)), strict=True))
            self.index_to_key += new
            self.allocate_vecattrs()
        if places:
            targets, sources = [self.key_to_index[key] for key in places], list(places.values())
            self.vectors[targets], self.norms = rows[sources], None
            for name, values in columns.items():
                self.expandos[name][targets] = values[sources]

    def resize_vectors(self, seed: int = 0) -> None:
        """Give `vectors` a row for each key of `index_to_key`. New rows are small and random."""
        old = self.vectors
        if old.shape != (shape := (len(self), self.vector_size)):
            self.vectors = (np.random.default_rng(seed).random(shape, np.float32) * 2 - 1) / self.vector_size
            self.vectors[: len(old), : old.shape[1]] = old[: len(self), : self.vector_size]
        self.allocate_vecattrs()
        self.norms = None

    def sort_by_descending_frequency(self) -> None:
        if not len(self):
            return
        order = np.argsort(self.expandos["count"], kind="stable")[::-1]  # of ties the last comes first, as in gensim
        self.allocate_vecattrs()
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        if len(self.vectors):
            self.vectors = self.vectors[order]
        self._set_keys([self.index_to_key[row] for row in order])

    def get_mean_vector(
        self,
        keys: Sequence[Key | Array],
        weights: Sequence[float] | Array | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Array:
        """The weighted sum, divided by the sum of the weights' sizes. An array among the keys is taken as it is."""
        if not len(keys):
            raise UsageError("There is nothing to take the mean of.", "Give at least one key or vector.")
        if weights is not None and len(weights) != len(keys):
            raise UsageError(f"There are {len(keys)} keys but {len(weights)} weights.")
        total, size = np.zeros(self.vector_size, self.vectors.dtype), 0.0
        for key, weight in zip(keys, np.ones(len(keys)) if weights is None else weights, strict=True):
            if isinstance(key, np.ndarray) or key in self:
                total += weight * (key if isinstance(key, np.ndarray) else self.get_vector(key, norm=pre_normalize))
                size += abs(float(weight))
            elif not ignore_missing:
                raise UnknownWordError(f"Key '{key}' not present in vocabulary")
        mean = total / size if size else total
        return unit(mean) if post_normalize else mean

    def _cosines(self, target: Array, rows: slice) -> Array:
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.asarray(self.vectors[rows] @ target / self._lengths()[rows])

    def _best(self, scores: Array, topn: int, terms: Iterable[Any], first_row: int = 0) -> Ranking:
        """Leaves out the keys among the terms, and vectors of zeros."""
        given = {self.get_index(term, -1) for term in terms if isinstance(term, KEY_TYPES)}
        best = best_rows(np.where(np.isnan(scores), -np.inf, scores), int(topn) + len(given))
        kept = [at for at in best if first_row + at not in given][:topn]
        return [(self.index_to_key[first_row + at], float(scores[at])) for at in kept]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """(key, cosine) pairs, nearest first. With `topn=None`, an array of every row's cosine."""
        if _wants_none(topn):
            return []
        weighted = [
            (term, sign) if isinstance(term, (*KEY_TYPES, np.ndarray)) else term
            for sign, given in ((1.0, positive), (-1.0, negative))
            for term in _terms(given)
        ]
        terms, weights = [term[0] for term in weighted], [term[1] for term in weighted]
        target = self.get_mean_vector(terms, weights, post_normalize=True, ignore_missing=False)
        if indexer is not None and topn is not None:
            return indexer.most_similar(target, topn)
        rows = slice(0, restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        scores = self._cosines(target, rows)
        return scores if topn is None else self._best(scores, topn, terms, rows.start)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        """As `most_similar`, by Levy and Goldberg's 3CosMul."""
        if _wants_none(topn):
            return []
        positive, negative = _terms(positive), _terms(negative)
        if not positive:
            raise UsageError("3CosMul needs at least one positive term.")

        def product(terms: list[Any]) -> Any:
            vectors = [self.get_vector(term, norm=True) if isinstance(term, KEY_TYPES) else term for term in terms]
            return np.prod([(1 + self._cosines(vector, slice(restrict_vocab or None))) / 2 for vector in vectors], 0)

        scores = product(positive) / (product(negative) + 1e-6)
        return scores if topn is None else self._best(scores, topn, positive + negative)

    def similar_by_key(self, key: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Key, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(self, vector: Array, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([vector], topn=topn, restrict_vocab=restrict_vocab)

    def similarity(self, w1: Key, w2: Key) -> Any:
        return _cosine(self[w1], self[w2])

    def distance(self, w1: Key, w2: Key) -> Any:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Sequence[Key], ws2: Sequence[Key]) -> Any:
        """The cosine of the two sets' means."""
        if not (len(ws1) and len(ws2)):
            raise ZeroDivisionError("An empty list of keys has no mean to compare.")
        return _cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: Array, vectors_all: Array) -> Array:
        lengths = np.linalg.norm(vector_1) * np.linalg.norm(vectors_all, axis=1)
        return np.asarray(np.dot(vectors_all, vector_1) / lengths)

    def distances(self, word_or_vector: Key | Array, other_words: Iterable[Key] = ()) -> Array:
        """To the other words, or to every row if none is given."""
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        rows = [self.get_index(word) for word in (() if other_words is None else other_words)]
        return 1 - self.cosine_similarities(vector, self.vectors[rows] if rows else self.vectors)

    def closer_than(self, key1: Key, key2: Key) -> list[Any]:
        """The keys that are nearer to the first than the second is."""
        distances, own = self.distances(key1), self.get_index(key1)
        nearer = np.flatnonzero(distances < distances[self.get_index(key2)])
        return [self.index_to_key[row] for row in nearer if row != own]

    def words_closer_than(self, word1: Key, word2: Key) -> list[Any]:
        warnings.warn("words_closer_than is an old name. Use closer_than.", DeprecationWarning, stacklevel=2)
        return self.closer_than(word1, word2)

    def rank(self, key1: Key, key2: Key) -> int:
        return 1 + len(self.closer_than(key1, key2))

    def most_similar_to_given(self, key1: Key, keys_list: Sequence[Key]) -> Key:
        return max(keys_list, key=lambda key: float(self.similarity(key1, key)))

    def rank_by_centrality(self, words: Iterable[Key], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """(similarity to the words' mean, word) pairs, most central first. Unknown words are left out."""
        words = list(words)
        known = [word for word in words if word in self]
        if len(known) < len(words):
            _log.warning("Left out, having no vector: %s", [word for word in words if word not in self])
        if not known:
            raise UsageError("None of the words has a vector.")
        vectors = np.array([self.get_vector(word, norm=use_norm) for word in known], np.float32)
        return sorted(zip(vectors @ unit(vectors.mean(axis=0)), known, strict=True), reverse=True)

    def doesnt_match(self, words: Iterable[Key]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Key, wb: Key, topn: int = 10) -> float:
        """The similarity, as a share of the sum of the first word's `topn` highest."""
        if not (nearest := self.similar_by_word(wa, topn)):
            raise UsageError(f"{wa!r} has no neighbours to compare with.")
        return float(self.similarity(wa, wb)) / float(sum(cosine for _, cosine in nearest))

    def wmdistance(self, document1: Iterable[Key], document2: Iterable[Key], norm: bool = True) -> float:
        """The word mover's distance. It is infinite if a document has no known word."""
        transport = optional("ot", "wmdistance")
        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return float("inf")
        first, second = (np.array([self.get_vector(word, norm=norm) for word in bag], np.float64) for bag in bags)
        shares = [np.array(list(bag.values())) / bag.total() for bag in bags]
        return float(transport.emd2(*shares, optional("scipy.spatial.distance", "wmdistance").cdist(first, second)))

    def _rows_by_spelling(self, restrict_vocab: int | None, upper: bool) -> dict[str, list[int]]:
        """Of the keys that differ only in case, the first stands for the word and any is a right answer."""
        rows = defaultdict(list)
        for row, key in enumerate(self.index_to_key[:restrict_vocab]):
            rows[key.upper() if upper else key].append(row)
        return dict(rows)

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[Section]]:
        """The share that is right, and each section's correct and incorrect questions, with their total last."""
        if similarity_function not in _MULTIPLIES:
            raise unsupported(f"similarity_function={similarity_function!r}", f"Choose from {', '.join(_MULTIPLIES)}.")
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        read = _read_analogies(analogies, case_insensitive)
        asked = [question for _, questions in read for question in questions if all(word in rows for word in question)]
        lengths = self._lengths()[:restrict_vocab, None]
        units = self.vectors[:restrict_vocab] / np.where(lengths > 0, lengths, 1)
        answers = _answers(units, rows, asked, _MULTIPLIES[similarity_function])
        is_right = {question: row in rows[question[3]] for question, row in zip(asked, answers, strict=True)}
        sections: list[Section] = [
            {
                "section": name,
                "correct": [question for question in questions if is_right.get(question)],
                "incorrect": [question for question in questions if not is_right.get(question, not dummy4unknown)],
            }
            for name, questions in [*read, ("Total accuracy", [question for _, part in read for question in part])]
        ]
        right, wrong = len(sections[-1]["correct"]), len(sections[-1]["incorrect"])
        return right / max(right + wrong, 1), sections

    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300_000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's correlations, each with its p-value, and the percentage of unknown pairs."""
        statistics = optional("scipy.stats", "evaluate_word_pairs")
        rows = self._rows_by_spelling(restrict_vocab, case_insensitive)
        scored = []
        known = 0
        total = 0
        for line, _ in _lines(pairs, encoding, False):
            try:
                *words, number = line.split(delimiter)
                first, second = (word.upper() if case_insensitive else word for word in words)
                rating = float(number)
            except ValueError:  # such as the line of headings
                continue
            if line.startswith("#"):
                continue
            total += 1
            if first in rows and second in rows:
                known += 1
                keys = (self.index_to_key[rows[word][0]] for word in (first, second))
                scored.append((rating, float(self.similarity(*keys))))
            elif dummy4unknown:
                scored.append((rating, 0.0))
        if not scored:
            raise UsageError(f"No pair of {pairs} can be scored.", "Check the delimiter, and that its words are known.")
        ratings, cosines = zip(*scored, strict=True)
        unknown = (total - known) / total * 100
        return statistics.pearsonr(ratings, cosines), statistics.spearmanr(ratings, cosines), unknown

    @classmethod
    def _holding(cls, keys: list[Any], vectors: Array, attributes: dict[str, Array]) -> Self:
        keyed = cls(vectors.shape[1])
        keyed._set_keys(keys)
        keyed.vectors, keyed.expandos = vectors, attributes
        return keyed

    def vectors_for_all(
        self, keys: Iterable[Key], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """Those of the keys that have a vector, in their order. `allow_inference` admits composed ones."""
        kept = [key for key in dict.fromkeys(keys) if key in (self if allow_inference else self.key_to_index)]
        vectors = np.array([self[key] for key in kept], self.vectors.dtype).reshape(len(kept), self.vector_size)
        subset = KeyedVectors._holding(kept, vectors, _counts_by_rank(len(kept)))
        for name in self.expandos if copy_vecattrs else ():
            for key in filter(self.has_index_for, kept):
                subset.set_vecattr(key, name, self.get_vecattr(key, name))
        return subset

    def save(self, fname_or_handle: PathLike | IO[bytes], *args: Any, **kwargs: Any) -> None:
        """In w2vtui's model format, which the app and the commands open too."""
        if args or kwargs:
            raise unsupported(
                f"{', '.join(kwargs) or 'further arguments'} in save",
                "It writes one file that is no pickle, and load(mmap='r') can map it. Give only the name.",
            )
        if self.vectors.shape != (len(self), self.vector_size):
            raise UsageError(f"There are {len(self):,} keys, but vectors of the shape {self.vectors.shape}.")
        save_keyed(fname_or_handle, self.index_to_key, self.vectors, self.expandos, extras_of(wv=self._added()))

    def _added(self) -> dict[str, list[Any]]:
        """A script's own attributes, and any locks that it set."""
        unlocked = [
            name for name, value in vars(self).items() if name.endswith("_lockf") and np.array_equal(value, [1])
        ]
        return packed(vars(self), (*_USUAL, *unlocked))

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None) -> Self:
        """What `save` wrote, or the vectors of any w2vtui model. As in gensim, the file decides the class."""
        if holds_script_ngrams(path := local_path(fname)):
            subclass = import_module("w2vtui.compat.fasttext_vectors").FastTextKeyedVectors  # which imports this module
            return cast(Self, subclass.load(path, mmap))
        keyed = cls._holding(*load_keyed(path, mmap))
        vars(keyed).update(added_to(path, "wv"))
        return keyed

    @classmethod
    def load_word2vec_format(
        cls,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """`fvocab` lists the words' counts. Without it they fall by one from row to row."""
        decoding = Decoding(encoding, unicode_errors)
        words, vectors = read_vectors(fname, binary, decoding, limit, datatype, no_header)
        if fvocab is None:
            return cls._holding(words, vectors, _counts_by_rank(len(words)))
        counts = read_counts(fvocab, decoding)
        return cls._holding(words, vectors, {"count": np.array([counts.get(word, 0) for word in words], np.int64)})

    def save_word2vec_format(
        self,
        fname: PathLike,
        fvocab: PathLike | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """The keys go by falling `sort_attr`, where they have it. `total_vec` is what the header will claim."""
        keys: Sequence[Any] = [key for key in self.index_to_key if key is not None]
        if sort_attr in self.expandos:
            keys = sorted(keys, key=lambda key: self.get_vecattr(key, sort_attr), reverse=True)
        elif fvocab is not None:
            raise UsageError(f"The keys have no {sort_attr!r} to write to fvocab.", "Set it, or leave fvocab out.")
        header = f"{len(keys) if total_vec is None else total_vec} {self.vector_size}\n".encode()
        lines = (vector_line(f"{prefix}{key}", self[key], binary) for key in keys)
        write_lines(fname, chain([header] if write_header else [], lines), append)
        if fvocab is not None:
            counts = (f"{prefix}{key} {self.get_vecattr(key, sort_attr)}\n".encode() for key in keys)
            write_lines(fvocab, counts, append)

    def intersect_word2vec_format(
        self,
        fname: PathLike,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here, and set `vectors_lockf` to `lockf` for them."""
        words, vectors = read_vectors(fname, binary, Decoding(encoding, unicode_errors))
        if vectors.shape[1] != self.vector_size:
            raise UsageError(f"{fname} has {vectors.shape[1]} dimensions, and these vectors have {self.vector_size}.")
        shared = [at for at, word in enumerate(words) if word in self.key_to_index]
        rows = [self.key_to_index[words[at]] for at in shared]
        self.vectors[rows], self.norms = vectors[shared], None
        self.vectors_lockf = np.resize(getattr(self, "vectors_lockf", np.ones(1, np.float32)), len(self))
        self.vectors_lockf[rows] = lockf
