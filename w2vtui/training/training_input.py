"""What there is to train, whichever device does it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.ancestry import unseen_tokens
from w2vtui.corpus.corpus import STEP, Corpus, temporary_ids
from w2vtui.corpus.repeats import with_copies
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.model.huffman import Tree, build_tree
from w2vtui.model.progress import Schedule
from w2vtui.model.record import Ancestor
from w2vtui.model.tables import Shape
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START, Vocabulary, keep_probabilities
from w2vtui.settings import Settings
from w2vtui.training.pace import Pace, pace_for
from w2vtui.training.word_tables import CERTAIN, WordTables

_WITHHOLD_ONE_IN, _MOST_WITHHELD = 50, 20_000
_SAMPLED_WORDS = 100
_FEW_WORDS, _NEARLY_ALL = 1000, 0.9  # words, and their share of the tokens
_WIDEST_SHARED = 32  # neighbours. Several windows of more would be too large a step.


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


def neighbours_in(sentence: float, settings: Settings) -> float:
    """About how many words a centre has in its window, in sentences of this length."""
    return min(2 * settings.window if settings.fixed_window else settings.window + 1, sentence)


def windows_in_a_step(settings: Settings, mean_neighbours: float) -> int:
    if settings.objective != "negative" or not settings.share_negatives or mean_neighbours > _WIDEST_SHARED:
        return 1
    return 4 if settings.architecture == "cbow" and settings.negative > 5 else 3


@dataclass(frozen=True)
class TrainingInput:
    corpus: Corpus
    vocabulary: Vocabulary
    settings: Settings
    # By word, how much of an update its own row takes. N-grams take the rest; without any, a share of 0 locks the word.
    own_shares: NDArray[np.float64] | None = None
    is_adapting: bool = False
    ancestors: Sequence[Ancestor] = ()
    withholds_copies: bool = True
    is_paced: bool = True
    is_pooled: bool = False  # see Variant.pooled
    kept_tables: WordTables | None = None  # from an earlier run with the same counts

    def __post_init__(self) -> None:
        require_words(self.corpus, int(np.count_nonzero(self.rows >= 0)), self.settings)
        if not self._has_a_pair():
            raise W2VError(
                "No sentence has two words of the vocabulary, so no word has a context.",
                "Lower --min-count, or use --sentences paragraph.",
            )

    def _has_a_pair(self) -> bool:
        for start in range(0, len(self.corpus.ids), 2**16):
            ids = self.corpus.ids[start : start + 2**16]
            sentences = np.cumsum(ids >= SENTENCE_START)[self.rows[ids & ID_MASK] >= 0]
            if (np.diff(sentences) == 0).any():
                return True
        return False

    @property
    def counts(self) -> NDArray[np.int64]:
        """For subsampling and noise. An adapting run leaves alone the words that its text lacks."""
        return self.text_counts if self.is_adapting else self.vocabulary.known_counts

    @cached_property
    def text_counts(self) -> NDArray[np.int64]:
        """Each word's count in this corpus alone."""
        counts = np.zeros(len(self.vocabulary), np.int64)
        counts[self.rows[self.rows >= 0]] = self.corpus.counts[self.rows[:-1] >= 0]
        return counts

    @property
    def shape(self) -> Shape:
        return Shape(self.vocabulary, self.settings)

    @property
    def schedule(self) -> Schedule:
        windows = 1 if self.pace.is_careful else windows_in_a_step(self.settings, self.mean_neighbours)
        return Schedule(len(self.corpus.ids), self.settings.epochs, windows, self.settings.merge)

    @property
    def withheld(self) -> NDArray[np.intp]:
        """The places of the tokens that the held-out loss is taken on."""
        return self._withheld_and_copies[0]

    @cached_property
    def _withheld_and_copies(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Scattered tokens that no ancestor saw, picked as subsampling would pick them; and those with their copies.

        A stopped run picks them again, so they follow from arithmetic alone, whatever the seed or NumPy's version.
        """
        ids = self.corpus.ids
        stride = max(_WITHHOLD_ONE_IN, len(ids) // _MOST_WITHHELD)
        steps = np.arange(len(ids) // stride, dtype=np.int64)
        places = steps * stride + (steps * 2**0.5 % 1 * stride).astype(np.int64)
        rows = self.rows[ids[places] & ID_MASK]
        keep = keep_probabilities(self.text_counts if self.withholds_copies else self.counts, self.settings.sample)
        places = places[(rows >= 0) & (steps * 3**0.5 % 1 < keep[rows])]
        if not self.withholds_copies:
            return places, places
        return with_copies(self.corpus, unseen_tokens(self.ancestors, self.corpus, self.settings, places))

    @cached_property
    def ids(self) -> NDArray[np.uint32]:
        """What is trained on. A withheld token is neither a target nor a context, wherever its passage recurs."""
        if not self.settings.validate:
            return self.corpus.ids
        hidden = self._withheld_and_copies[1]

        def without_withheld(start: int) -> NDArray[np.uint32]:
            part = self.corpus.ids[start : start + STEP].copy()
            places = hidden[(hidden >= start) & (hidden < start + STEP)] - start
            part[places] = part[places] & ~np.uint32(ID_MASK) | len(self.corpus.words)
            return part

        return temporary_ids(map(without_withheld, range(0, len(self.corpus.ids), STEP)))

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """By id, or -1. One id more stands for a withheld token."""
        return np.append(self.vocabulary.rows(self.corpus.words), -1)

    @cached_property
    def text_rows(self) -> NDArray[np.int64]:
        """Of the words that this corpus has, in rising order."""
        return np.sort(self.rows[self.rows >= 0])

    @cached_property
    def word_tables(self) -> WordTables:
        return self.kept_tables or WordTables(self.counts, self.settings.ns_exponent)

    @property
    def alias_table(self) -> NDArray[np.int64]:
        return self.word_tables.alias

    @cached_property
    def tree(self) -> Tree:
        return build_tree(self.vocabulary.known_counts) if self.is_adapting else self.word_tables.tree

    def keep_chances(self, rows: NDArray[np.int64]) -> NDArray[np.float64]:
        """That subsampling keeps each of these words."""
        return self.word_tables.keep_chances(rows, self.settings.sample)

    @cached_property
    def _kept_counts(self) -> NDArray[np.float64]:
        """For each of `text_rows`, the tokens that subsampling is expected to leave."""
        return np.asarray(self.text_counts[self.text_rows] * self.keep_chances(self.text_rows))

    @cached_property
    def _pacemakers(self) -> NDArray[np.intp]:
        """Places in `text_rows`, rarest first: all, unless a few words make up nearly the whole text."""
        by_count = np.argsort(self.text_counts[self.text_rows], kind="stable")
        tokens = np.cumsum(self._kept_counts[by_count])
        commonest = by_count[tokens > (1 - _NEARLY_ALL) * tokens[-1]]
        return commonest if len(commonest) <= _FEW_WORDS else by_count

    def _successors(self) -> float:
        """How many distinct words follow a word of middling count."""
        by_count = self._pacemakers
        middle = by_count[len(by_count) * 2 // 5 : len(by_count) * 3 // 5 + 1]
        chosen = self.text_rows[middle[:: len(middle) // _SAMPLED_WORDS + 1]]
        is_chosen, pairs = np.isin(self.rows, chosen), []
        for start in range(0, len(self.corpus.ids), STEP):
            ids = self.corpus.ids[start : start + STEP]
            places = np.flatnonzero(is_chosen[ids[:-1] & ID_MASK] & (ids[1:] < SENTENCE_START))
            pairs.append(np.unique((ids[places] & ID_MASK).astype(np.int64) << 32 | ids[places + 1] & ID_MASK))
        return len(np.unique(np.concatenate(pairs))) / len(chosen)

    @cached_property
    def pace(self) -> Pace:
        sentence = float(self._kept_counts.sum()) / self.corpus.origin.sentences
        uses = float(np.median(self._kept_counts[self._pacemakers]))
        paced = pace_for(self.settings, len(self.corpus.ids), sentence, uses, self._successors)
        return paced if self.is_paced else Pace(self.settings)

    @cached_property
    def centre_shares(self) -> NDArray[np.float64]:
        """Each word's share of the tokens that subsampling leaves."""
        shares = np.zeros(len(self.vocabulary))
        shares[self.text_rows] = self._kept_counts / self._kept_counts.sum()
        return shares

    @property
    def mean_neighbours(self) -> float:
        return neighbours_in(len(self.corpus.ids) / self.corpus.origin.sentences, self.settings)

    def first_loss(self) -> float:
        """The loss of a prediction while the output matrix is zero. Noise that is the target is left out."""
        if self.settings.objective == "softmax":
            return math.log(len(self.vocabulary))
        rows = self.text_rows
        if self.settings.objective == "hierarchical":
            return float(self.centre_shares[rows] @ self.tree.depths[rows]) * math.log(2)
        is_target = float(self.centre_shares[rows] @ self.word_tables.noise[rows])
        return (1 + self.settings.negative * (1 - is_target)) * math.log(2)

    @cached_property
    def lookup_table(self) -> NDArray[np.int64]:
        keep = np.ceil(self.keep_chances(self.rows) * CERTAIN).astype(np.int64)
        return np.where(self.rows >= 0, self.rows << 32 | keep, 0)
