"""gensim's `Word2Vec`, over our trainer."""

import logging
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.arguments import checked_argument, checked_rates, settings_of
from w2vtui.compat.counting import (
    Sentences,
    TrimRule,
    check_source,
    read_text,
)
from w2vtui.compat.epochs import Epochs
from w2vtui.compat.keyed_vectors import KeyedVectors
from w2vtui.compat.layout import OUTPUTS, Layout
from w2vtui.compat.opening import local_path
from w2vtui.compat.sentences import LineSentence, PathLineSentences, Text8Corpus
from w2vtui.compat.trainable_files import NotTrainableError, Saved, read_saved, warn_if_mapped, write_saved
from w2vtui.compat.word_model import WordModel
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.tables import Floats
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


def _load_on_instance(*_: Any, **__: Any) -> NoReturn:
    raise AttributeError("load returns a new model. Call it on the class: model = Word2Vec.load(path).")


class Word2Vec(WordModel):
    """Trains at once if it is given `sentences` or `corpus_file`; otherwise call `build_vocab` and `train`."""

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
        self.sg, self.hs, self.negative, self.ns_exponent = int(sg), int(hs), int(negative), ns_exponent
        self.window, self.shrink_windows, self.cbow_mean = int(window), bool(shrink_windows), int(cbow_mean)
        self.alpha, self.min_alpha, self.min_alpha_yet_reached = float(alpha), float(min_alpha), float(alpha)
        self.min_count = self.effective_min_count = min_count
        self.max_vocab_size, self.max_final_vocab, self.sorted_vocab = max_vocab_size, max_final_vocab, sorted_vocab
        self.sample, self.seed, self.workers, self.epochs = sample, seed, int(workers), epochs
        self.hashfxn, self.null_word, self.batch_words, self.comment = hashfxn, null_word, batch_words, comment
        self.compute_loss, self.running_training_loss = bool(compute_loss), 0.0
        self.corpus_count = self.corpus_total_words = self.train_count = self._runs = 0
        self.total_train_time = 0.0
        self.raw_vocab, self._record = {}, None
        vars(self)["load"] = _load_on_instance
        settings_of(self)  # refused before a long read
        if self.hs and self.negative:
            logger.warning("Both objectives will train, which takes longer. For the tree alone, pass negative=0.")
        self.wv = self._new_vectors()
        if sentences is None and corpus_file is None:
            for name in ["trim_rule"] * bool(trim_rule) + ["callbacks"] * bool(callbacks):
                logger.warning("Without a corpus the constructor has no use for %s. Pass it with the corpus.", name)
            return
        check_source(sentences, corpus_file, passes=2)
        text = read_text(sentences, corpus_file)
        self._scan(text, trim_rule)
        self.prepare_vocab(trim_rule=trim_rule)
        self.prepare_weights()
        self._require_vocabulary()
        self._train(text.corpus, callbacks)

    def _new_vectors(self) -> Any:
        wv: Any = KeyedVectors(self.vector_size)
        wv.vectors_lockf = np.ones(1, np.float32)
        return wv

    def __str__(self) -> str:
        return f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"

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
            raise UsageError("word_count is not supported.", "To start at a lower rate, pass start_alpha.")
        self.epochs, self.compute_loss = checked_argument("epochs", "epochs", epochs), compute_loss
        check_source(corpus_iterable, corpus_file, passes=epochs)
        self.alpha, self.min_alpha = start_alpha or self.alpha, end_alpha or self.min_alpha
        if self.alpha > self.min_alpha_yet_reached:
            logger.info("alpha (%g) is above the rate at which earlier training ended.", self.alpha)
        text = read_text(corpus_iterable, corpus_file)
        given, found = (total_examples, text.sentences) if total_examples else (total_words, len(text.corpus.ids))
        if given != found:
            logger.warning("The corpus has %d sentences or words, not %s. The rate falls over those.", found, given)
        return self._train(text.corpus, callbacks)

    def _layout(self) -> Layout:
        return Layout(self)

    def _own_shares(self, layout: Layout) -> NDArray[np.float64] | None:
        """As in gensim, a short `vectors_lockf` is repeated."""
        locks = np.asarray(self.wv.vectors_lockf, np.float64)
        return np.resize(locks, len(layout.order))[layout.order] if (locks != 1).any() else None

    def _prepare(self, corpus: Corpus) -> Epochs | None:
        """None if the text has nothing to teach, which is no error for a script."""
        layout = self._layout()
        objectives = settings_of(self, int(layout.vocabulary.known_counts.sum()), self._runs)
        if subwords := layout.vocabulary.subwords:
            objectives = [replace(one, subwords=True, min_n=subwords.min_n, max_n=subwords.max_n) for one in objectives]
        shares = self._own_shares(layout)
        try:
            trainings = [TrainingInput(corpus, layout.vocabulary, settings, shares) for settings in objectives]
        except W2VError:
            logger.warning("No two words of the vocabulary share a sentence, so no vector changes.")
            return None
        return Epochs(layout, trainings, continued=self._runs > 0)

    def _train(self, corpus: Corpus, callbacks: Sequence[Any]) -> tuple[int, int]:
        def announce(event: str) -> None:
            for callback in callbacks:
                getattr(callback, event)(self)

        began, epochs, self.running_training_loss = time.perf_counter(), self.epochs, 0.0
        announce("on_train_begin")
        run = self._prepare(corpus)
        self._runs += 1
        counted_loss = 0.0
        for epoch in range(1, epochs + 1):
            announce("on_epoch_begin")
            if run:
                # Callbacks may read and change the weights. Without any, these are copied only at the ends.
                self._train_epoch(run, take=bool(callbacks) or epoch == 1, give=bool(callbacks) or epoch == epochs)
                if self.compute_loss:  # by adding, since callbacks often set it back to 0
                    self.running_training_loss += run.total_loss() - counted_loss
                counted_loss = run.total_loss()
            self.min_alpha_yet_reached = self.alpha + (self.min_alpha - self.alpha) * epoch / epochs
            logger.info("Epoch %d of %d ended after %.1f s.", epoch, epochs, time.perf_counter() - began)
            announce("on_epoch_end")
        self.train_count += 1
        self.total_train_time += time.perf_counter() - began
        announce("on_train_end")
        return (run.kept_tokens() if run else 0) * epochs, len(corpus.ids) * epochs

    def _train_epoch(self, run: Epochs, take: bool, give: bool) -> None:
        if take:
            run.take_weights()
        try:
            run.train_one(*checked_rates(self))
        except KeyboardInterrupt:
            if not run.has_subwords:  # a notebook keeps what was learned, unless handing it back takes seconds
                run.give_weights()
            raise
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
        weights = np.exp(scores - scores.max())
        chances = weights / weights.sum()
        return [(self.wv.index_to_key[row], chances[row]) for row in np.argsort(-chances)[:topn]]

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
            raise UsageError("ignore is not supported: a model is saved whole.", "For less, use model.wv.save.")
        facts = {"arguments": self._arguments(), "attributes": {name: getattr(self, name) for name in _ATTRIBUTES}}
        objectives = [objective for objective, name in OUTPUTS.items() if hasattr(self, name)]
        write_saved(fname_or_handle, self._layout_to_save(), self._record, objectives, facts)

    def _layout_to_save(self) -> Layout:
        return Layout(self)

    @classmethod
    def load(cls, fname: Any, mmap: str | None = None, rethrow: bool = False) -> Self:
        """Open what `save` wrote, or a plain word2vec model of the app's, to query it or to train on."""
        warn_if_mapped(mmap)
        saved = read_saved(local_path(fname))
        model = cls._with_arguments(saved.facts["arguments"])
        model._restore(saved)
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
