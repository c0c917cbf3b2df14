"""Whether a call of `train` is ours or gensim's. It loads nothing heavy, so a job that is left costs no more."""

import logging
import os
import sys
from collections import defaultdict
from typing import Any

TRIED_RELEASES = ("4.3.2", "4.3.3", "4.4.0")
logger = logging.getLogger("w2vtui.patch")

# What gensim calls to train an epoch, and we do not.
_HOOKS = (
    "_do_train_job", "_do_train_epoch", "_train_epoch", "_train_epoch_corpusfile", "_worker_loop",
    "_worker_loop_corpusfile", "_job_producer", "_get_next_alpha", "_raw_word_count",
)  # fmt: skip
_ROUTINES = ("train_batch_sg", "train_batch_cbow", "train_batch_any", "train_epoch_sg", "train_epoch_cbow")
_GENSIMS_OWN = ("gensim.models.word2vec", "gensim.models.fasttext")

# Rough costs in seconds. They need only be right within a factor of two.
_IMPORTING, _COMPILING = 0.3, 2.0  # ours, once
_OUR_EPOCH, _OUR_WORD, _OUR_NUMBER = 0.01, 2e-6, 5e-9  # in each epoch, for a word of the vocabulary and its vector
_THEIR_TOKEN, _THEIR_ROW, _THEIR_NUMBER = 1e-7, 3e-8, 4e-10  # to look a token up, and to score and move a row
_NGRAMS = 20  # of a usual word
_SENTENCE = 20  # tokens, where nothing tells


def has_ngrams(model: Any) -> bool:
    return bool(getattr(model.wv, "bucket", 0))


def _foreign_code(model: Any) -> str | None:
    """The name of a training hook that a subclass, or another patch, has replaced."""
    owners = [(model, _HOOKS), *((sys.modules.get(module), _ROUTINES) for module in _GENSIMS_OWN)]
    for owner, names in owners:
        for name in names:
            if not (function := getattr(owner, name, None)):
                continue
            home = getattr(function, "__globals__", {}).get("__name__") or getattr(function, "__module__", None)
            if not str(home).startswith((*_GENSIMS_OWN, "w2vtui.patch")):
                return name
    return None


def _size(model: Any, source: Any, options: dict[str, Any]) -> tuple[float, float]:
    """About how many tokens an epoch has, and a sentence."""
    if type(source) in (list, tuple) and source:
        sample = source[:: len(source) // 200 + 1]
        length = sum(map(len, sample)) / len(sample)
        return length * len(source), length
    words, sentences = options.get("total_words"), options.get("total_examples")
    if words and sentences:
        return words, words / sentences
    length = (model.corpus_total_words or 0) / model.corpus_count if model.corpus_count else 0
    return words or (sentences or 0) * (length or _SENTENCE), length or _SENTENCE


def _their_epoch(model: Any, tokens: float, sentence: float) -> float:
    """About how many seconds gensim would take."""
    neighbours = min(model.window + 1 if model.shrink_windows else 2 * model.window, sentence)
    outputs = (model.negative + 1 if model.negative else 0) + (0.6 * len(model.wv).bit_length() if model.hs else 0)
    inputs = _NGRAMS if has_ngrams(model) else 1
    rows = neighbours * (outputs if model.sg else 0) + outputs + neighbours * inputs / 2
    threads = max(min(model.workers, os.cpu_count() or 1, tokens / model.batch_words), 1)
    return float(tokens * (_THEIR_TOKEN + rows * (_THEIR_ROW + _THEIR_NUMBER * model.vector_size) / threads))


def _kernel(model: Any) -> tuple[Any, ...]:
    """Models that agree in these mostly share their compiled code."""
    return bool(model.sg), bool(model.hs), model.negative, model.vector_size, has_ngrams(model)


class Choice:
    """Start-up is paid once, so it is weighed against all the jobs so far that it would have helped."""

    def __init__(self, small_jobs: bool) -> None:
        self._small_jobs = small_jobs
        self._their_seconds: dict[Any, float] = defaultdict(float)  # by kernel
        self._warned: set[str] = set()

    def takes(self, model: Any, arguments: Any, options: dict[str, Any]) -> bool:
        """The arguments and options are those of gensim's first epoch."""
        if hook := _foreign_code(model):
            self.leave(f"{type(model).__name__} has its own {hook}")
        elif not model.sg and not model.cbow_mean:
            self.leave("w2vtui has no cbow_mean=0")
        elif not self._small_jobs and not self._repays(model, *_size(model, arguments[0], options)):
            self.leave_small()
        else:
            return True
        return False

    def _repays(self, model: Any, tokens: float, sentence: float) -> bool:
        theirs = _their_epoch(model, tokens, sentence)
        numbers = model.vector_size * (_NGRAMS if has_ngrams(model) else 1)
        if theirs < 2 * (_OUR_EPOCH + len(model.wv) * (_OUR_WORD + _OUR_NUMBER * numbers)):
            return False
        if model.workers == 1:  # its result must repeat, so earlier jobs and the cache of kernels may have no say
            return bool(theirs * model.epochs > _COMPILING)
        self._their_seconds[_kernel(model)] += theirs * model.epochs
        return self._their_seconds[_kernel(model)] > _IMPORTING

    def may_compile(self, model: Any) -> bool:
        return self._small_jobs or model.workers == 1 or self._their_seconds[_kernel(model)] > _COMPILING

    def leave(self, reason: str) -> None:
        """A loop of calls is warned once."""
        logger.log(logging.INFO if reason in self._warned else logging.WARNING, "Left to gensim: %s.", reason)
        self._warned.add(reason)

    def leave_small(self) -> None:
        logger.info("Left to gensim: the job is too small to repay w2vtui's start-up.")
