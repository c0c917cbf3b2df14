"""gensim's `Word2Vec`, over our trainer."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NoReturn, Self
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.epochs import Epochs
from w2vtui.compat.keyed_vectors import KeyedVectors
from w2vtui.compat.passes import Part, Passes
from w2vtui.compat.script_io import local_path, unsupported
from w2vtui.compat.script_objects import added_to, extras_of, packed, refuse_hooks
from w2vtui.compat.script_weights import OUTPUTS, ScriptWeights, ScriptWords, counts_of
from w2vtui.compat.sentences import (
    LineSentence,
    PathLineSentences,
    Sentences,
    Text8Corpus,
    TrimRule,
    check_source,
    count_that_leaves,
    count_words,
    is_kept,
    passes_over,
    read_corpus,
)
from w2vtui.compat.translation import (
    NotTrainableError,
    Saved,
    checked_argument,
    checked_rates,
    objectives_of,
    read_saved,
    settings_of,
    warn_if_mapped,
    write_saved,
)
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.record import Record
from w2vtui.model.subwords import Subwords
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import keep_probabilities, noise_probabilities
from w2vtui.training.training_input import TrainingInput

__all__ = ["LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]  # as gensim's module of this name has

logger = logging.getLogger(__name__)

_ARGUMENTS = (
    "vector_size", "alpha", "window", "min_count", "max_vocab_size", "sample", "seed", "workers", "min_alpha", "sg",
    "hs", "negative", "ns_exponent", "cbow_mean", "epochs", "sorted_vocab", "batch_words", "max_final_vocab",
    "shrink_windows",
)  # fmt: skip
_ATTRIBUTES = (
    "comment", "compute_loss", "corpus_count", "corpus_total_words", "effective_min_count", "min_alpha_yet_reached",
    "running_training_loss", "total_train_time", "train_count", "_runs",
)  # fmt: skip
_STEPS = ("build_vocab", "scan_vocab", "train")  # that the constructor calls only where a subclass has its own
_USUAL = (
    *_ARGUMENTS, *_ATTRIBUTES, *OUTPUTS.values(), "wv", "layer1_size", "hashfxn", "null_word", "raw_vocab", "load",
    "_record", "_ngram_sizes",
)  # fmt: skip

_kept_words: WeakKeyDictionary[Any, ScriptWords] = WeakKeyDictionary()  # apart, so that no copy or pickle takes them


def _load_on_instance(*_: Any, **__: Any) -> NoReturn:
    raise AttributeError("load returns a new model. Call it on the class: model = Word2Vec.load(path).")


def grown(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    new[: len(old)] = old[: len(new)]
    return new


class Word2Vec:
    """Trains at once if it is given `sentences` or `corpus_file`; otherwise call `build_vocab` and `train`."""

    syn1neg: Floats
    syn1: Floats

    def __init__(
        self,
        sentences: Sentences | None = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
        comment: Any = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
    ) -> None:
        self.vector_size = self.layer1_size = int(vector_size)
        self.sg = int(sg)
        self.hs = int(hs)
        self.negative = int(negative)
        self.ns_exponent = ns_exponent
        self.window = int(window)
        self.shrink_windows = bool(shrink_windows)
        self.cbow_mean = int(cbow_mean)
        self.alpha = float(alpha)
        self.min_alpha = float(min_alpha)
        self.min_alpha_yet_reached = float(alpha)
        self.min_count = self.effective_min_count = min_count
        self.max_vocab_size = max_vocab_size
        self.max_final_vocab = max_final_vocab
        self.sorted_vocab = sorted_vocab
        self.sample = sample
        self.seed = seed
        self.workers = int(workers)
        self.epochs = epochs
        self.hashfxn = hashfxn
        self.null_word = null_word
        self.batch_words = batch_words
        self.comment = comment
        self.compute_loss, self.running_training_loss = bool(compute_loss), 0.0
        self.corpus_count = self.corpus_total_words = self.train_count = self._runs = 0
        self.total_train_time = 0.0
        self.raw_vocab: dict[Any, int] = {}
        self._record: Record | None = None
        vars(self)["load"] = _load_on_instance
        settings_of(self)  # refused before a long read
        if self.hs and self.negative:
            logger.warning("Both objectives will train, which takes longer. For the tree alone, pass negative=0.")
        self.wv = self._new_vectors()
        if sentences is None and corpus_file is None:
            for name, given in (("trim_rule", trim_rule), ("callbacks", callbacks)):
                if given:
                    logger.warning("Without a corpus the constructor has no use for %s. Pass it with the corpus.", name)
            return
        check_source(sentences, corpus_file, passes=2)
        refuse_hooks(self)
        if any(getattr(type(self), step) is not getattr(Word2Vec, step) for step in _STEPS):
            source = {"corpus_iterable": sentences, "corpus_file": corpus_file}
            self.build_vocab(**source, trim_rule=trim_rule)
            totals: Any = {"total_examples": self.corpus_count, "total_words": self.corpus_total_words}
            self.train(**source, **totals, epochs=epochs, compute_loss=self.compute_loss, callbacks=callbacks)
            return
        passes = passes_over(sentences, corpus_file, bool(callbacks))  # a list or a file is read once for both steps
        (text,) = passes
        self._scan(text, trim_rule)
        self.prepare_vocab(trim_rule=trim_rule)
        self.prepare_weights()
        self._require_vocabulary()
        self._train(passes, callbacks)

    def _new_vectors(self) -> Any:
        wv: Any = KeyedVectors(self.vector_size)
        wv.vectors_lockf = np.ones(1, np.float32)
        return wv

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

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
        self._scan(read_corpus(corpus_iterable, corpus_file), trim_rule)
        return self.corpus_total_words, self.corpus_count

    def _scan(self, text: Part, trim_rule: TrimRule | None) -> None:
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
            chances = self._chances_after(kept)
            old = dict(zip(self.wv.index_to_key, counts_of(self.wv).tolist(), strict=True))
            kept = {word: old.get(word, 0) + raw.get(word, 0) for word in old | kept}
        self._set_words(list(kept), np.array(list(kept.values()), np.int64), update)
        if update:
            self.wv.expandos["sample_int"] = np.array([chances[word] * (2**32 - 1) for word in kept], np.uint32)
        elif self.sorted_vocab:
            self.wv.sort_by_descending_frequency()
        self.raw_vocab = raw if keep_raw_vocab else {}
        logger.info("The vocabulary has %d words.", len(kept))
        return report

    def _chances_after(self, new: dict[Any, int]) -> dict[Any, float]:
        """That subsampling keeps each word. As in gensim, those of an update follow from its own text alone."""

        def by_counts(counts: NDArray[np.int64]) -> NDArray[np.float64]:
            return keep_probabilities(counts, settings_of(self, int(counts.sum()))[0].sample)

        wv = self.wv
        wv.allocate_vecattrs()
        old = wv.expandos["sample_int"] / (2**32 - 1) if "sample_int" in wv.expandos else by_counts(counts_of(wv))
        chances = dict(zip(wv.index_to_key, old.tolist(), strict=True))
        return chances | dict(zip(new, by_counts(np.array(list(new.values()), np.int64)).tolist(), strict=True))

    def _set_words(self, keys: list[Any], counts: NDArray[np.int64], update: bool = False) -> None:
        wv = self.wv
        if not update:
            wv.vectors, wv.expandos = np.zeros((0, self.vector_size), np.float32), {}
        wv._set_keys(keys)
        wv.allocate_vecattrs()
        wv.expandos["count"] = counts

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
        if len(self.wv):  # what is slow is made now, as in gensim, so that a small `train` is quick from the first
            words = self._words()
            _ = words.vocabulary.index, words.vocabulary.ngram_members
            _ = self.negative and words.tables.alias, self.hs and len(self.wv) > 1 and words.tables.tree.turns

    def _note_paths(self) -> None:
        """Each word's rows of `syn1` from the root down, and the branch that it takes at each."""
        if len(self.wv) < 2:
            return
        words = self._words()
        tree, rows = words.tables.tree, np.argsort(words.order)
        steps: dict[str, Any] = {"point": tree.nodes.astype(np.uint32), "code": (tree.signs < 0).astype(np.uint8)}
        for name, values in steps.items():
            self.wv.expandos[name] = np.fromiter(np.split(values, tree.starts[1:-1]), "O")[rows]

    def reset_from(self, other_model: "Word2Vec") -> None:
        """Take another model's vocabulary, with untrained weights."""
        self._set_words(list(other_model.wv.index_to_key), counts_of(other_model.wv))
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.prepare_weights()

    def _require_vocabulary(self) -> None:
        if not self.wv.key_to_index:
            raise RuntimeError("The vocabulary is empty. Call build_vocab first, or lower min_count.")

    @property
    def cum_table(self) -> NDArray[np.uint32]:
        """The running total of the words' probabilities of being drawn as noise, out of 2**31 - 1."""
        probabilities = noise_probabilities(counts_of(self.wv), self.ns_exponent)
        return np.asarray(np.rint(np.cumsum(probabilities) * (2**31 - 1)), np.uint32)

    def estimate_memory(self, vocab_size: int | None = None, report: dict[str, int] | None = None) -> dict[str, int]:
        """The bytes that the model holds. Training needs a second copy of the matrices."""
        wv, words = self.wv, vocab_size or len(self.wv)
        held = sum(map(sys.getsizeof, (wv.index_to_key, wv.key_to_index, *wv.index_to_key)))
        report = {**(report or {}), "vocab": held * words // max(len(wv), 1)}
        report |= {name: 4 * self.vector_size * rows for name, rows in self._matrix_rows(words).items()}
        return report | {"total": sum(report.values())}

    def _matrix_rows(self, words: int) -> dict[str, int]:
        return dict.fromkeys(["vectors", *(OUTPUTS[objective] for objective in objectives_of(self))], words)

    def train(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Sequence[Any] = (),
    ) -> tuple[int, int]:
        """Returns the tokens that subsampling is expected to have left, and all tokens, over all the epochs."""
        self._require_vocabulary()
        if total_examples is None and total_words is None:
            raise UsageError("train needs total_examples or total_words.", "Pass total_examples=model.corpus_count.")
        if epochs is None:
            raise UsageError("train needs epochs.", "Pass epochs=model.epochs.")
        if word_count:
            raise unsupported("word_count", "To start at a lower rate, pass start_alpha.")
        self.epochs, self.compute_loss = checked_argument("epochs", "epochs", epochs), compute_loss
        check_source(corpus_iterable, corpus_file, passes=epochs)
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        if self.alpha > self.min_alpha_yet_reached:
            logger.info("alpha (%g) is above the rate at which earlier training ended.", self.alpha)
        return self._train(
            passes_over(corpus_iterable, corpus_file, bool(callbacks)), callbacks, total_examples, total_words
        )

    def _words(self) -> ScriptWords:
        if not ((words := _kept_words.get(self)) and words.still_fit(self)):
            words = _kept_words[self] = ScriptWords(self, self._subwords())
        return words

    def _subwords(self, with_all_learned: bool = False) -> Subwords | None:
        """`with_all_learned` adds the n-grams, if there are any, that no word of the vocabulary has."""
        return None

    def _own_shares(self, weights: ScriptWeights) -> NDArray[np.float64] | None:
        return weights.shares_of_locks(self.wv.vectors_lockf)

    def _prepare(self, corpus: Corpus, first_epoch: int) -> Epochs | None:
        """None if the text has nothing to teach, which is no error for a script."""
        words = self._words()
        weights, objectives = ScriptWeights(self, words), settings_of(self, words.tables.total, self._runs - 1)
        if subwords := weights.vocabulary.subwords:
            objectives = [replace(one, subwords=True, min_n=subwords.min_n, max_n=subwords.max_n) for one in objectives]
        shares = self._own_shares(weights)
        try:
            trainings = [
                TrainingInput(corpus, weights.vocabulary, settings, shares, kept_tables=words.tables)
                for settings in objectives
            ]
        except W2VError:
            logger.warning("No two words of the vocabulary share a sentence, so no vector changes.")
            return None
        return Epochs(weights, trainings, self._runs > 1, first_epoch)

    def _train(
        self,
        passes: Passes,
        callbacks: Sequence[Any],
        total_examples: int | None = None,
        total_words: int | None = None,
    ) -> tuple[int, int]:
        def announce(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        refuse_hooks(self)
        refuse_hooks(self.wv)
        began = time.perf_counter()
        epochs = self.epochs
        self.running_training_loss = 0.0
        announce("on_train_begin")
        self._runs += 1
        run, corpus = None, None
        kept_tokens = tokens = 0
        for epoch in range(1, epochs + 1):
            announce("on_epoch_begin")
            (text,) = passes
            given, found = (total_examples, text.sentences) if total_examples else (total_words, len(text.corpus.ids))
            if epoch == 1 and given not in (None, found):
                logger.warning("The corpus has %d sentences or words, not %s. The rate falls over those.", found, given)
            if is_new := not corpus or (corpus.origin, corpus.words) != (text.corpus.origin, text.corpus.words):
                if run and not callbacks:
                    run.give_weights()
                run, corpus = self._prepare(text.corpus, epoch - 1), text.corpus
            if run:
                # Callbacks may read and change the weights. Without any, these are copied only at the ends.
                self._run_epoch(run, take=bool(callbacks) or is_new, give=bool(callbacks) or epoch == epochs)
                kept_tokens += run.kept_tokens()
            tokens += len(text.corpus.ids)
            self.min_alpha_yet_reached = self.alpha + (self.min_alpha - self.alpha) * epoch / epochs
            logger.info("Epoch %d of %d ended after %.1f s.", epoch, epochs, time.perf_counter() - began)
            announce("on_epoch_end")
        self.train_count += 1
        self.total_train_time += time.perf_counter() - began
        announce("on_train_end")
        return kept_tokens, tokens

    def _run_epoch(self, run: Epochs, take: bool, give: bool) -> None:
        if take:
            run.take_weights()
        try:
            loss = run.train_one(*checked_rates(self))
        except KeyboardInterrupt:
            if not run.has_subwords:  # a notebook keeps what was learned, unless handing it back takes seconds
                run.give_weights()
            raise
        if self.compute_loss:  # by adding, since callbacks often set it back to 0
            self.running_training_loss += loss
        if give:
            run.give_weights()
            self._record = run.record()

    def get_latest_training_loss(self) -> float:
        """Summed over the latest call of `train` so far, if it had `compute_loss`."""
        return self.running_training_loss

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.wv.unit_normalize_all()

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> list[tuple[Any, Any]] | None:
        """The likeliest words amid these, or None if none of them is known."""
        if not self.negative or not hasattr(self, "syn1neg"):
            raise RuntimeError("predict_output_word needs a model that was trained with negative above 0.")
        rows = [self.wv.get_index(word) for word in context_words_list if self.wv.has_index_for(word)]
        if not rows:
            logger.warning("None of the context words is in the vocabulary.")
            return None
        scores = self.syn1neg @ (self.wv.vectors[rows].sum(axis=0) / (len(rows) if self.cbow_mean else 1))
        probabilities = np.exp(scores - scores.max())
        probabilities /= probabilities.sum()
        return [(self.wv.index_to_key[row], probabilities[row]) for row in np.argsort(-probabilities)[:topn]]

    def score(
        self,
        sentences: Sentences,
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """The log probability of each sentence, over whole windows. Unknown words are left out."""
        self._require_vocabulary()
        if not self.hs:
            raise RuntimeError("score needs a model that was trained with hs=1.")
        scores = [self._log_probability(sentence) for sentence in islice(sentences, int(total_sentences))]
        return np.array(scores, np.float32)

    def _log_probability(self, sentence: Iterable[Any]) -> float:
        wv = self.wv
        rows = [wv.key_to_index[word] for word in sentence if word in wv.key_to_index]
        vectors, total = wv.vectors[rows], 0.0
        for at, row in enumerate(rows if len(rows) > 1 else []):
            context = np.vstack([vectors[max(at - self.window, 0) : at], vectors[at + 1 : at + 1 + self.window]])
            scores = (context if self.sg else context.mean(axis=0)) @ self.syn1[wv.expandos["point"][row]].T
            total -= np.logaddexp(0, np.where(wv.expandos["code"][row], scores, -scores)).sum()
        return total

    def _arguments(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _ARGUMENTS}

    def save(
        self,
        fname_or_handle: Any,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Any = (),
        pickle_protocol: Any = 4,
    ) -> None:
        """Write one model file, which the app and the commands open too. It is never split, and never a pickle."""
        if ignore:
            raise unsupported("ignore in save", "A model is saved whole. For less, use model.wv.save.")
        facts = {"arguments": self._arguments(), "attributes": {name: getattr(self, name) for name in _ATTRIBUTES}}
        objectives = [objective for objective, name in OUTPUTS.items() if hasattr(self, name)]
        weights = ScriptWeights(self, ScriptWords(self, self._subwords(with_all_learned=True)))
        self.wv.allocate_vecattrs()
        by_key = {name: values for name, values in self.wv.expandos.items() if name not in ("count", "code", "point")}
        added = extras_of(model=packed(vars(self), _USUAL), model_wv=self.wv._added(), model_keys=packed(by_key))
        write_saved(fname_or_handle, weights, self._record, objectives, facts, added)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None, rethrow: bool = False) -> Self:
        """Open what `save` wrote, or a plain word2vec model of the app's, to query it or to train on."""
        warn_if_mapped(mmap)
        saved = read_saved(path := local_path(fname))
        model = cls._with_arguments(saved.facts["arguments"])
        model._restore(saved)
        vars(model).update(added_to(path, "model"))
        vars(model.wv).update(added_to(path, "model_wv"))
        model.wv.expandos |= added_to(path, "model_keys")
        return model

    @classmethod
    def _with_arguments(cls, arguments: dict[str, Any]) -> Self:
        if "bucket" in arguments:
            raise NotTrainableError("This model has subwords.", "Open it with FastText.load.")
        return cls(**arguments)

    def _restore(self, saved: Saved) -> None:
        self._set_words(saved.keys, saved.counts)
        self.wv.vectors, self._record = saved.vectors, saved.model.record
        attributes = saved.facts["attributes"]
        vars(self).update({name: attributes[name] for name in _ATTRIBUTES if name in attributes}, **saved.outputs)
        if self.hs:
            self._note_paths()
