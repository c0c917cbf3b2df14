"""The part of `Word2Vec` that chooses the words and gives them their first weights."""

import logging
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.counting import (
    Sentences,
    Text,
    TrimRule,
    check_source,
    count_that_leaves,
    count_words,
    is_kept,
    read_text,
)
from w2vtui.compat.layout import Layout, counts_of
from w2vtui.model.huffman import build_tree
from w2vtui.model.record import Record
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import noise_probabilities

logger = logging.getLogger(__name__)


class WordModel:
    wv: Any
    syn1neg: Floats
    syn1: Floats
    vector_size: int
    seed: int
    hs: int
    negative: int
    ns_exponent: float
    min_count: int
    sample: float
    sorted_vocab: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    raw_vocab: dict[Any, int]
    corpus_count: int
    corpus_total_words: int
    _record: Record | None

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Under `update`, old words keep their indices and vectors, and new ones follow them."""
        self.scan_vocab(corpus_iterable, corpus_file, trim_rule=trim_rule)
        self.prepare_vocab(update, keep_raw_vocab, trim_rule, **kwargs)
        self.prepare_weights(update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        self.raw_vocab, self.corpus_count = dict(word_freq), corpus_count or 0
        self.prepare_vocab(update, keep_raw_vocab, trim_rule)
        self.prepare_weights(update)

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: Any = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`. Returns the number of tokens and of sentences."""
        check_source(corpus_iterable, corpus_file, passes=1)
        self._scan(read_text(corpus_iterable, corpus_file), trim_rule)
        return self.corpus_total_words, self.corpus_count

    def _scan(self, text: Text, trim_rule: TrimRule | None) -> None:
        self.raw_vocab = count_words(text.corpus, self.max_vocab_size, trim_rule)
        self.corpus_total_words, self.corpus_count = len(text.corpus.ids), text.sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`."""
        if update and not len(self.wv):
            raise RuntimeError("There is no vocabulary to update. Call build_vocab without update first.")
        raw = self.raw_vocab
        least = self.effective_min_count = max(
            min_count or self.min_count, count_that_leaves(raw, self.max_final_vocab)
        )
        kept = {word: count for word, count in raw.items() if is_kept(word, count, least, trim_rule)}
        report = {
            "drop_unique": len(raw) - len(kept),
            "retain_total": sum(kept.values()),
            "num_retained_words": len(kept),
        }
        if dry_run:
            return report
        self.min_count, self.sample = min_count or self.min_count, sample or self.sample
        if update:
            old = dict(zip(self.wv.index_to_key, counts_of(self.wv).tolist(), strict=True))
            kept = old | {word: old.get(word, 0) + count for word, count in kept.items()}
        self._set_words(list(kept), np.array(list(kept.values()), np.int64), update)
        if self.sorted_vocab and not update:
            self.wv.sort_by_descending_frequency()
        self.raw_vocab = raw if keep_raw_vocab else {}
        logger.info("The vocabulary has %d words.", len(kept))
        return report

    def _set_words(self, keys: list[Any], counts: NDArray[np.int64], update: bool = False) -> None:
        wv = self.wv
        if not update:
            wv.vectors, wv.expandos = np.zeros((0, self.vector_size), np.float32), {}
        wv.index_to_key, wv.key_to_index = keys, {key: row for row, key in enumerate(keys)}
        wv.allocate_vecattrs()
        wv.expandos["count"], wv.next_index, wv.norms = counts, len(keys), None

    def prepare_weights(self, update: bool = False) -> None:
        """Give every word a row. New counts make a new tree, so `syn1` always starts again."""
        shape = (len(self.wv.index_to_key), self.vector_size)
        vectors = (np.random.default_rng(self.seed).random(shape, np.float32) * 2 - 1) / self.vector_size
        self.wv.vectors, self.wv.norms = grown(self.wv.vectors, vectors) if update else vectors, None
        if self.negative:
            zeros = np.zeros(shape, np.float32)
            self.syn1neg = grown(getattr(self, "syn1neg", zeros), zeros) if update else zeros
        if self.hs:
            self.syn1 = np.zeros(shape, np.float32)
            self._note_paths()
        self._record = self._record if update else None

    def _note_paths(self) -> None:
        """Each word's rows of `syn1` from the root down, and the branch that it takes at each."""
        if len(self.wv) < 2:
            return
        layout = Layout(self)
        tree, rows = build_tree(layout.vocabulary.known_counts), np.argsort(layout.order)
        steps: dict[str, Any] = {"point": tree.nodes.astype(np.uint32), "code": (tree.signs < 0).astype(np.uint8)}
        for name, values in steps.items():
            self.wv.expandos[name] = np.fromiter(np.split(values, tree.starts[1:-1]), "O")[rows]

    def reset_from(self, other_model: "WordModel") -> None:
        """Take another model's vocabulary, with untrained weights."""
        self._set_words(list(other_model.wv.index_to_key), counts_of(other_model.wv))
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.prepare_weights()

    def _require_vocabulary(self) -> None:
        if not self.wv.key_to_index:
            raise RuntimeError("The vocabulary is empty. Call build_vocab first, or lower min_count.")

    @property
    def cum_table(self) -> NDArray[np.uint32]:
        """The running total of the words' chances of being drawn as noise, out of 2**31 - 1."""
        chances = noise_probabilities(counts_of(self.wv), self.ns_exponent)
        return np.asarray(np.rint(np.cumsum(chances) * (2**31 - 1)), np.uint32)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """The bytes that the model holds. Training needs a second copy of the matrices."""
        wv, words = self.wv, vocab_size or len(self.wv)
        held = sum(map(sys.getsizeof, (wv.index_to_key, wv.key_to_index, *wv.index_to_key)))
        report = {**(report or {}), "vocab": held * words // max(len(wv), 1)}
        report |= {name: 4 * self.vector_size * rows for name, rows in self._matrix_rows(words).items()}
        return report | {"total": sum(report.values())}

    def _matrix_rows(self, words: int) -> dict[str, int]:
        return dict.fromkeys(["vectors"] + ["syn1"] * bool(self.hs) + ["syn1neg"] * bool(self.negative), words)


def grown(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    new[: len(old)] = old[: len(new)]
    return new
