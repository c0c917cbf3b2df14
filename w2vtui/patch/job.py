"""One call of gensim's `train`, an epoch at a time. Between epochs the weights are in gensim's arrays."""

import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from gensim.models.word2vec import MAX_WORDS_IN_BATCH, LineSentence, Text8Corpus

from w2vtui.compat.epochs import Epochs, NotCompiledError
from w2vtui.compat.passes import Part, Passes, file_state, list_state, read_parts, reader_state
from w2vtui.errors import W2VError
from w2vtui.patch.arrays import GensimWeights
from w2vtui.patch.choice import Choice, logger

PART_TOKENS = 2**24  # that are encoded, and then trained. It bounds what a stream holds.
_KEPT_PART_TOKENS = 2**27  # of a list or a file, which is kept whole anyway
_OVERSHOOT = 0.05  # of a part, that may lie past the point where the rate stops falling


def _file_parts(path: str) -> Iterator[Part]:
    """As gensim's own reader of `corpus_file`, which parts tokens only at ASCII's white space."""
    with Path(path).open("rb") as file:
        lines, longest = map(bytes.split, file), MAX_WORDS_IN_BATCH
        sentences = (line[start : start + longest] for line in lines for start in range(0, len(line), longest))
        for part in read_parts(sentences, _KEPT_PART_TOKENS):
            spellings: list[Any] = part.corpus.words
            words = [word.decode(errors="surrogateescape") for word in spellings]
            yield replace(part, corpus=replace(part.corpus, words=words))


class Job:
    def __init__(self, model: Any, source: Any, is_file: bool, choice: Choice, their_epoch: Callable[..., Any]) -> None:
        self._model, self._source, self._is_file = model, source, is_file
        self._choice, self._their_epoch = choice, their_epoch
        self._passes = Passes(self._read, self._state)
        self._weights: GensimWeights | None = None
        self._part: Part | None = None  # the last, and its run, which goes on if that part is also the next
        self._run: Epochs | None = None
        # From a copy, so that a job which gensim takes over gives just what it would without the patch.
        self._seed = int(deepcopy(model.random).randint(2**31 - 1))
        self._has_callbacks = self._is_left = self._has_trained = False

    def _read(self) -> Iterator[Part]:
        if self._is_file:
            return _file_parts(self._source)
        return read_parts(self._source, _KEPT_PART_TOKENS if self._passes.is_kept else PART_TOKENS)

    def _state(self) -> Any:
        source = self._source
        if self._is_file:
            return file_state(source)
        if type(source) in (LineSentence, Text8Corpus):
            return reader_state(source)
        return list_state(source, self._has_callbacks)

    def train_epoch(
        self,
        cur_epoch: int,
        total_examples: int | None,
        total_words: int | None,
        callbacks: Any,
        queue_factor: int = 2,
        report_delay: float = 1.0,
    ) -> tuple[int, int, int] | None:
        """Returns the tokens trained, the tokens read and the parts; or None if gensim is to train this epoch."""
        model, began = self._model, time.perf_counter()
        self._has_callbacks = bool(callbacks)
        if self._is_left:
            return None
        try:
            if callbacks or not self._weights:  # a callback may change anything
                self._weights = GensimWeights(model)
        except W2VError as error:
            self._leave(error)
            return None
        trained = tokens = sentences = count = 0
        done = 0.0
        for part in (parts := iter(self._passes)):
            size = len(part.corpus.ids)
            share = part.sentences / total_examples if total_examples else size / (total_words or size or 1)
            try:
                trained += self._train_part(self._weights, part, cur_epoch, done, done + share) if size else 0
            except W2VError as error:
                self._leave(error)
                if not count and self._passes.is_kept:
                    return None
                # A stream cannot be wound back. Nothing of this part has reached the model, so gensim starts with it.
                rest = chain(part, chain.from_iterable(parts))
                theirs = self._their_epoch(model, rest, cur_epoch + done, total_examples, total_words)
                return trained + theirs[0], tokens + theirs[1], count + theirs[2]
            tokens, sentences, count, done = tokens + size, sentences + part.sentences, count + 1, done + share
        if not count:  # gensim has a warning for that
            return tuple(self._their_epoch(model, [], cur_epoch, total_examples, total_words))
        seconds = time.perf_counter() - began
        model._log_epoch_end(cur_epoch, sentences, total_examples, tokens, total_words, trained, seconds, self._is_file)
        model.total_train_time += seconds
        return trained, tokens, count

    def _leave(self, error: W2VError) -> None:
        self._is_left, self._run = True, None
        if isinstance(error, NotCompiledError):
            self._choice.leave_small()
        else:
            self._choice.leave(error.cause[0].lower() + error.cause[1:].rstrip("."))

    def _train_part(self, weights: GensimWeights, part: Part, epoch: int, start: float, end: float) -> int:
        """It lies between these shares of the epoch. Returns the tokens that subsampling is expected to leave."""
        model = self._model
        floor = model.epochs - epoch
        if model.alpha > model.min_alpha and start < floor < end - _OVERSHOOT * (end - start):
            raise W2VError("the corpus is longer than total_examples or total_words says")
        run = self._run if part is self._part and not self._has_callbacks else None
        self._part = self._run = None
        if not run:
            seed = self._seed + int(start * 2**30)
            may_compile = self._choice.may_compile(model)
            run = Epochs(weights, weights.trainings(part.corpus, seed), first_epoch=epoch, may_compile=may_compile)
            run.take_weights()
        first, last = model._get_next_alpha(start, epoch), model._get_next_alpha(end, epoch)
        # The kernel's rate falls along one line through all the epochs. This line has those two rates in this one.
        loss = run.train_one(first + (first - last) * epoch, first + (last - first) * floor)
        run.give_weights()
        if self._passes.is_kept:
            self._part, self._run = part, run
        if model.compute_loss and not hasattr(model.wv, "vectors_ngrams"):  # gensim's FastText has none
            model.running_training_loss += loss
        if not self._has_trained:
            logger.info("Training on w2vtui's kernels.")
            model.random.randint(2**31 - 1)  # the seed is spent
        self._has_trained = True
        return run.kept_tokens()
