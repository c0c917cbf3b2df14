"""What there is to train, whichever device does it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.model.huffman import Tree, build_tree
from w2vtui.model.progress import Schedule
from w2vtui.model.tables import Shape
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START, Vocabulary, keep_probabilities, noise_probabilities
from w2vtui.settings import Settings

_CERTAIN = 2**31


def require_words(corpus: Corpus, words: int, settings: Settings) -> None:
    """Refuse a corpus that leaves fewer than two words."""
    if len(corpus.words) == 1:
        raise W2VError(
            f"The corpus has a single distinct word, {corpus.words[0][:60]!r}.", "Training needs two or more."
        )
    if corpus.origin.sentences == len(corpus.ids):
        raise W2VError(
            "Every sentence has one word, so no word has a context.",
            "If the text has one word a line, use --sentences paragraph.",
        )
    if words < 2:
        raise W2VError(
            f"{'Only one' if words else 'No'} word is seen at least {counted(settings.min_count, 'time')}.",
            " ".join(["Lower --min-count or use more text.", *corpus.origin.notes]),
        )


@dataclass(frozen=True)
class TrainingInput:
    corpus: Corpus
    vocabulary: Vocabulary
    settings: Settings

    def __post_init__(self) -> None:
        require_words(self.corpus, int(np.count_nonzero(self._rows >= 0)), self.settings)
        if not self._has_a_pair():
            raise W2VError(
                "No sentence has two words of the vocabulary, so no word has a context.",
                "Lower --min-count, or use --sentences paragraph.",
            )

    def _has_a_pair(self) -> bool:
        for start in range(0, len(self.corpus.ids), 2**16):
            ids = self.corpus.ids[start : start + 2**16]
            sentences = np.cumsum(ids >= SENTENCE_START)[self._rows[ids & ID_MASK] >= 0]
            if (np.diff(sentences) == 0).any():
                return True
        return False

    @property
    def counts(self) -> NDArray[np.int64]:
        return self.vocabulary.known_counts

    @property
    def shape(self) -> Shape:
        return Shape(self.vocabulary, self.settings)

    @property
    def schedule(self) -> Schedule:
        return Schedule(len(self.corpus.ids), self.settings.epochs)

    @cached_property
    def _rows(self) -> NDArray[np.int64]:
        return self.vocabulary.rows(self.corpus.words)

    @cached_property
    def tree(self) -> Tree:
        return build_tree(self.counts)

    @cached_property
    def centre_shares(self) -> NDArray[np.float64]:
        """Each word's share of the tokens that subsampling leaves."""
        kept = np.zeros(len(self.vocabulary))
        kept[self._rows[self._rows >= 0]] = self.corpus.counts[self._rows >= 0]
        kept *= keep_probabilities(self.counts, self.settings.sample)
        return np.asarray(kept / kept.sum())

    @property
    def mean_neighbours(self) -> float:
        window = self.settings.window
        sentence = len(self.corpus.ids) / self.corpus.origin.sentences
        return min(2 * window if self.settings.fixed_window else window + 1, sentence)

    def first_loss(self) -> float:
        """The loss of a prediction while the output matrix is zero."""
        if self.settings.objective == "softmax":
            return math.log(len(self.vocabulary))
        if self.settings.objective == "hierarchical":
            return float(self.centre_shares @ np.diff(self.tree.starts)) * math.log(2)
        return (1 + self.settings.negative) * math.log(2)

    def lookup_table(self) -> NDArray[np.int64]:
        keep = np.ceil(keep_probabilities(self.counts, self.settings.sample) * _CERTAIN).astype(np.int64)
        return np.where(self._rows >= 0, self._rows << 32 | keep[self._rows], 0)

    def alias_table(self) -> NDArray[np.int64]:
        """Walker's method: pick a slot evenly, then its own word or its one other word."""
        weights = noise_probabilities(self.counts, self.settings.ns_exponent) * len(self.counts)
        light, heavy = np.flatnonzero(weights < 1).tolist(), np.flatnonzero(weights >= 1).tolist()
        own, other = weights.tolist(), list(range(len(weights)))
        while light and heavy:
            slot, giver = light.pop(), heavy[-1]
            other[slot] = giver
            own[giver] -= 1 - own[slot]
            if own[giver] < 1:
                light.append(heavy.pop())
        chances: NDArray[np.int64] = np.rint(np.clip(own, 0, 1) * _CERTAIN).astype(np.int64)
        return np.array(other, np.int64) << 32 | chances
