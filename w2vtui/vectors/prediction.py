"""What the model itself predicts, from its output matrix: words in a context, and items that join a basket."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.errors import W2VError
from w2vtui.model import positions
from w2vtui.model.huffman import build_tree
from w2vtui.model.model import Model
from w2vtui.model.tables import Floats, Tables
from w2vtui.model.vocabulary import noise_probabilities
from w2vtui.vectors.ease import MOST_ITEMS, ease_of_scores
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.top_k import QUERIES_AT_ONCE, Rows, best_of, top_k

MOST_SCORES = 2**24  # held at once
_LATEST = 20  # items of an ordered basket that have a say
_FADING = 1.5  # the best for the model and for counting alike


def _placed(vectors: Floats, tables: Tables, shares: NDArray[Any]) -> Floats:
    """Input vectors times their position weights, if they stand at each offset with these chances."""
    shares = shares.astype(np.float32)
    placed = vectors * (shares @ tables["positions"])
    if "mixing" in tables:
        placed += vectors @ np.tensordot(shares, tables["mixing"].reshape(len(shares), -1, vectors.shape[-1]), 1)
    return np.asarray(placed)


def probabilities(embedding: Embedding, context: Sequence[str], offsets: Sequence[int] = ()) -> NDArray[np.float64]:
    """P(word | these words), for every word. Without their offsets from it, they may be anywhere in its window."""
    settings = embedding.settings
    counts = embedding.vocabulary.counts
    tables = embedding.model.tables
    if settings is None or counts is None:
        raise W2VError("Predictions need the output matrix, which imported vectors lack.", "Train a model here.")
    if "out" not in tables:
        raise W2VError("Predictions need the whole tree of a hierarchical model.", "Open it without --limit.")
    inputs = np.array([embedding.vectors("in").resolve(word).vector for word in context])
    if "positions" in tables:
        places = positions.offsets(settings.window)
        reached = np.array([1 if settings.fixed_window else settings.window + 1 - abs(offset) for offset in places])
        shares = [np.equal(places, offset) for offset in offsets] or [reached / reached.sum()] * len(inputs)
        inputs = np.array([_placed(vector, tables, share) for vector, share in zip(inputs, shares, strict=True)])
    scores = (tables["out"] @ inputs.mean(axis=0)).astype(np.float64)
    if settings.objective == "hierarchical":
        tree = build_tree(counts)
        return np.exp(np.add.reduceat(-np.logaddexp(0, -tree.signs * scores[tree.nodes]), tree.starts[:-1]))
    weights = np.exp(scores - scores.max())
    if settings.objective == "negative":  # there a score estimates the log of a ratio to the noise distribution
        weights *= noise_probabilities(counts, settings.ns_exponent)
    return np.asarray(weights / weights.sum())


def weighed(basket: Rows, is_ordered: bool) -> tuple[Rows, Floats]:
    """The items that have a say, and their shares of it. In an ordered basket the latest count most."""
    rows = basket[-_LATEST:] if is_ordered else np.unique(basket)
    return rows, _shares(len(rows), _FADING if is_ordered else 0)


@lru_cache(256)
def _shares(count: int, fading: float) -> Floats:
    weights = np.arange(count, 0, -1, dtype=np.float32) ** np.float32(-fading)
    return np.asarray(weights / weights.sum())


def has_outputs(embedding: Embedding) -> bool:
    return "out" in embedding.matrices


def offers_baskets(embedding: Embedding) -> bool:
    """Whether recommendations are worth offering. A model of text can give them too, when it is asked."""
    return embedding.has_items and has_outputs(embedding)


def require_outputs(embedding: Embedding) -> None:
    if not has_outputs(embedding):
        lacking = "a hierarchical model lacks" if embedding.settings else "imported vectors lack"
        raise W2VError(
            f"Recommending needs each item's output vector, which {lacking}.",
            "Use neighbours instead, or train with --objective negative.",
        )


def _normalise(scores: Floats) -> Floats:
    """Turns each line of logarithms into probabilities, in place."""
    scores -= np.nan_to_num(scores.max(axis=1, keepdims=True))
    np.exp(scores, out=scores)
    scores /= np.maximum(scores.sum(axis=1, keepdims=True), 1)  # a line with no item left stays at zero
    return scores


class Recommender:
    """Ranks items by how likely the model thinks them to join a basket."""

    def __init__(self, embedding: Embedding) -> None:
        require_outputs(embedding)
        model, settings = embedding.model, embedding.settings
        assert settings
        inputs, outputs = model.inputs, model.tables["out"]
        self._is_ordered = not settings.whole_basket
        # Skip-gram learns from one item at a time, and a mean of many would blur what each knows.
        self._mixes = settings.whole_basket and settings.architecture == "skipgram"
        if "positions" in model.tables:
            inputs = _placed(inputs, model.tables, np.equal(positions.offsets(settings.window), -1))
        self._asking, self._answering = inputs, outputs  # the basket's table, and the candidates'
        self._popularity = np.zeros(len(inputs), np.float32)
        if settings.objective == "negative":  # there a score estimates the log of a ratio to the noise distribution
            with np.errstate(divide="ignore"):
                self._popularity[:] = np.log(noise_probabilities(model.vocabulary.known_counts, settings.ns_exponent))
            if settings.architecture == "skipgram":  # which learns each pair twice, once in each direction
                self._asking, self._answering = np.hstack([inputs, outputs]), np.hstack([outputs, inputs])
                self._asking /= 2
        can_reweight = self._mixes and settings.objective == "negative" and 1 < len(inputs) <= MOST_ITEMS
        self.is_reweighted = settings.reweight and can_reweight
        self._table = self._reweighted(model) if self.is_reweighted else None

    def _reweighted(self, model: Model) -> Floats:
        """What each item adds to each other's score, so that items that say the same count once."""
        assert model.record
        origin = model.record.origin
        # An item is more often in a long basket: twice as long as the mean, if lengths are geometric.
        partners = max(2 * (origin.tokens / origin.sentences - 1), 1)
        return ease_of_scores(self._asking @ self._answering.T, model.vocabulary.known_counts, partners)

    def for_each_item(self, top: int) -> Iterator[tuple[int, Rows, Floats]]:
        """`top_k` for every basket of one. Unless reweighted, a score is a log of probability plus a constant."""
        if self._table is not None:
            return self._best_of_table(self._table, top)
        return top_k(self._asking, self._answering, top, bias=self._popularity, own=np.arange(len(self._asking)))

    @staticmethod
    def _best_of_table(table: Floats, top: int) -> Iterator[tuple[int, Rows, Floats]]:
        for start in range(0, len(table), QUERIES_AT_ONCE):
            block = table[start : start + QUERIES_AT_ONCE].copy()
            np.fill_diagonal(block[:, start:], -np.inf)
            yield start, *best_of(block, top)

    def probabilities(self, baskets: Sequence[Rows], repeats: bool = False) -> Iterator[Floats]:
        """Of every item, for each basket. Those in it get -inf, unless they may be repeated.

        Reweighted scores are a regression's estimates, which may be negative and have no set sum.
        """
        for basket, scores in zip(baskets, self.scores(baskets, repeats), strict=True):
            if self._table is None:
                if self._mixes:
                    np.maximum(scores, 0, out=scores)
                elif (highest := scores.max()) > -np.inf:
                    np.exp(np.subtract(scores, highest, out=scores), out=scores)
                scores /= np.float32(max(scores.sum(), 1e-30))
                if not repeats:
                    scores[basket] = -np.inf
            yield scores

    def scores(self, baskets: Sequence[Rows], repeats: bool = False) -> Iterator[Floats]:
        """For each basket, numbers that rank the items as their probabilities do."""
        room = max(1, MOST_SCORES // len(self._popularity))
        if (table := self._table) is not None:
            lines: Iterator[Floats] = (table[sorted(set(basket.tolist()))].sum(axis=0) for basket in baskets)
        elif self._mixes:
            lines = self._mixed(baskets, room, repeats)
        else:
            lines = self._pooled(baskets, min(room, QUERIES_AT_ONCE))
        for basket, line in zip(baskets, lines, strict=True):
            if not repeats:
                line[basket] = -np.inf
            yield line

    def _logits(self, queries: Floats) -> Floats:
        scores: Floats = queries @ self._answering.T
        scores += self._popularity
        return scores

    def _pooled(self, baskets: Sequence[Rows], room: int) -> Iterator[Floats]:
        """One prediction from the basket's mean."""
        for start in range(0, len(baskets), room):
            block = [weighed(basket, self._is_ordered) for basket in baskets[start : start + room]]
            yield from self._logits(np.array([weights @ self._asking.take(rows, 0) for rows, weights in block]))

    def _mixed(self, baskets: Sequence[Rows], room: int, repeats: bool) -> Iterator[Floats]:
        """The sum of what each item predicts. Baskets in one block share that work."""
        for start in range(0, len(baskets), room):
            block = [np.unique(basket) for basket in baskets[start : start + room]]
            items = np.unique(np.concatenate(block))
            sums = np.zeros((len(block), len(self._popularity)), np.float32)
            for part in np.split(items, range(room, len(items), room)):
                logits = self._logits(self._asking[part])
                if not repeats:
                    logits[np.arange(len(part)), part] = -np.inf
                predicted = _normalise(logits)
                for line, rows in zip(sums, block, strict=True):
                    line += predicted[np.searchsorted(part, rows[(rows >= part[0]) & (rows <= part[-1])])].sum(axis=0)
            yield from sums


def recommender_of(embedding: Embedding) -> Recommender:
    """It is kept, since reweighting takes a second or two."""
    if "recommender" not in embedding.derived:
        embedding.derived["recommender"] = Recommender(embedding)
    found: Recommender = embedding.derived["recommender"]
    return found
