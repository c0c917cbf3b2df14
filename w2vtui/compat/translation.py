"""From a script's trainable model to our settings, tables, trainer and model file, and back.

In the file, further tensors, which other readers pass over, hold what only a script needs.
"""

import json
import logging
import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.script_io import write_to
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.subwords import Members, Subwords
from w2vtui.model.tables import Floats, Tables
from w2vtui.model.vocabulary import Vocabulary, keep_probabilities
from w2vtui.settings import Settings, checked, flag
from w2vtui.storage.container import Arrays, holds_model, pack_json, read_container, unpack_json
from w2vtui.storage.loading import load_model
from w2vtui.training.trainer import DivergedError, Trainer
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import fresh_weights

_SEED_STEP = 0x9E3779B97F4A7C15
OUTPUTS = {"negative": "syn1neg", "hierarchical": "syn1"}  # a model's attribute for each objective
_ROWS_AT_ONCE = 2**12  # a first write to all the buckets takes seconds, and Ctrl-C would wait for it
_FACTS, _ORDER, COUNTS, _NUMBERS = "script", "script_order", "script_counts", "script_numbers"
_EXTRAS = (_FACTS, _ORDER, COUNTS, _NUMBERS, *OUTPUTS.values())


def checked_argument(argument: str, setting: str, value: Any) -> Any:
    try:
        return checked(setting, value)
    except UsageError as error:
        raise UsageError(error.cause.replace(flag(setting), argument), error.remedy) from None


def checked_rates(model: Any) -> tuple[float, float]:
    return checked_argument("alpha", "min_lr", model.alpha), checked_argument("min_alpha", "min_lr", model.min_alpha)


def objectives_of(model: Any) -> list[str]:
    return [name for name, is_on in (("hierarchical", model.hs), ("negative", model.negative)) if is_on]


def settings_of(model: Any, total_count: int = 1, earlier_runs: int = 0) -> list[Settings]:
    """Our settings for each objective. Scripts change a model's attributes, so these are read before every run."""
    if not model.hs and not model.negative:
        raise UsageError("With hs=0 and negative=0 nothing is learned.", "Set hs=1, or negative to 1 or more.")
    if not model.sg and not model.cbow_mean:
        raise UsageError("cbow_mean=0 is not supported: CBOW always takes the mean of a window.", "Leave it out.")
    if model.null_word:
        raise UsageError("null_word is not supported: no window is padded.", "Leave it out.")
    sample = model.sample or 0
    if sample >= 1:  # a count, above which words are thinned out
        sample = min(int(sample * (3 + math.sqrt(5)) / 2) / max(total_count, 1), 1)
    first_rate, last_rate = checked_rates(model)
    shared = {
        "preset": "classic",
        "architecture": "skipgram" if model.sg else "cbow",
        "dim": checked_argument("vector_size", "dim", model.vector_size),
        "window": checked_argument("window", "window", model.window),
        "epochs": checked_argument("epochs", "epochs", model.epochs),
        "min_count": max(math.ceil(model.min_count), 1),
        "negative": checked_argument("negative", "negative", model.negative),
        "sample": checked_argument("sample", "sample", sample),
        "lr": first_rate,
        "min_lr": last_rate,
        "fixed_window": not model.shrink_windows,
        "ns_exponent": checked_argument("ns_exponent", "ns_exponent", model.ns_exponent),
        "tokenizer": "whitespace",
        "sentences": "line",
        "threads": checked_argument("workers", "threads", model.workers),
        "seed": (checked_argument("seed", "seed", model.seed) + earlier_runs * _SEED_STEP) % 2**63,
    }
    return [Settings(objective=objective, **shared) for objective in objectives_of(model)]


def arguments_of(settings: Settings) -> dict[str, Any]:
    """gensim's arguments that train as these settings do."""
    hierarchical = settings.objective == "hierarchical"
    same = ("window", "epochs", "min_count", "sample", "ns_exponent", "seed")
    return {name: getattr(settings, name) for name in same} | {
        "vector_size": settings.dim,
        "sg": int(settings.architecture == "skipgram"),
        "hs": int(hierarchical),
        "negative": 0 if hierarchical else settings.negative,
        "alpha": settings.lr,
        "min_alpha": settings.min_lr,
        "shrink_windows": not settings.fixed_window,
        "workers": settings.threads,
    }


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


class ScriptWeights:
    """A script's arrays as our tables. Its words are in any order; ours have the commonest first."""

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


class Epochs:
    """One call of `train`, an epoch at a time. Two objectives share the input rows, and each has its own pass."""

    def __init__(self, weights: ScriptWeights, trainings: Sequence[TrainingInput], continued: bool) -> None:
        from w2vtui.training.cpu import CpuEngine  # loads Numba

        self._weights = weights
        self._trainings = trainings
        self._continued = continued
        self._started = datetime.now(UTC).isoformat(timespec="seconds")
        self._dim = trainings[0].settings.dim
        self._seconds = 0.0
        self._done = 0
        self.has_subwords = trainings[0].settings.subwords
        tables = [fresh_weights(training.shape) for training in trainings]
        self._engines = [
            CpuEngine(training, tables[0] | {"out": own["out"]}, training.schedule.start())
            for training, own in zip(trainings, tables, strict=True)
        ]
        for engine in self._engines:
            engine.compile()

    def _tables(self) -> dict[str, Tables]:
        """By objective, without their padding."""
        return {
            training.settings.objective: {name: table[:, : self._dim] for name, table in engine.weights().items()}
            for training, engine in zip(self._trainings, self._engines, strict=True)
        }

    def take_weights(self) -> None:
        inputs = self._weights.inputs()
        for objective, tables in self._tables().items():
            for name, values in (inputs | {"out": self._weights.output(objective)}).items():
                tables[name][:] = values

    def give_weights(self) -> None:
        for objective, tables in self._tables().items():
            self._weights.set_output(objective, tables["out"])
        self._weights.set_inputs(tables)

    def train_one(self, first_rate: float, last_rate: float) -> None:
        for training, engine in zip(self._trainings, self._engines, strict=True):
            engine.set_rates(first_rate, last_rate)
            trainer = Trainer(training, engine)
            try:
                trainer.run(after_epoch=trainer.stop)
            except DivergedError as error:
                raise DivergedError(error.cause, f"Lower alpha, which is {first_rate:g}.") from None
            self._seconds += trainer.snapshot.progress.seconds
        self._done += 1

    def total_loss(self) -> float:
        return sum(engine.total_loss() for engine in self._engines)

    def kept_tokens(self) -> int:
        """How many tokens of an epoch subsampling is expected to leave."""
        training = self._trainings[0]
        rows, keep = training.rows[:-1], keep_probabilities(training.counts, training.settings.sample)
        return round(float(np.dot(training.corpus.counts[rows >= 0], keep[rows[rows >= 0]])))

    def record(self) -> Record:
        """Of the epochs so far, as a finished run: only the script could go on with it."""
        training, progress = self._trainings[-1], self._engines[-1].progress()
        progress = replace(
            progress,
            schedule=replace(progress.schedule, epochs=self._done),
            loss_bins=progress.loss_bins[: progress.bins_per_epoch * self._done],
            seconds=self._seconds,
        )
        settings = replace(training.settings, epochs=self._done)
        return Record(settings, training.corpus.origin, progress, self._started, self._continued)


class NotTrainableError(W2VError, AttributeError):
    """Also an AttributeError, as it is in gensim."""


@dataclass(frozen=True)
class Saved:
    """A trainable model as its file holds it. The rows are in the script's order."""

    model: Model
    facts: dict[str, Any]  # "arguments" of the constructor, and other "attributes"
    keys: list[Any]
    counts: NDArray[np.int64]
    vectors: Floats
    outputs: dict[str, Floats]  # by attribute


def _spelling(key: Any) -> str:
    word = str(key)
    is_text = "\0" not in word and word.encode(errors="replace").decode() == word
    if not (is_text and isinstance(key, str | numbers.Integral)) or isinstance(key, bool):
        raise UsageError(f"The key {key!r:.60} cannot be saved.", "Use whole numbers, or text without NUL.")
    return word


def write_saved(target: Any, weights: ScriptWeights, record: Record | None, objectives: list[str], facts: Any) -> None:
    """Without a record, as before any training, others open the file as plain vectors."""
    keys = weights.vocabulary.words
    vocabulary = replace(weights.vocabulary, words=list(map(_spelling, keys)))
    tables = weights.inputs()
    extras: Arrays = {OUTPUTS[objective]: weights.output(objective) for objective in objectives}
    if record and record.settings.objective in objectives and record.settings.subwords == bool(vocabulary.subwords):
        tables["out"] = extras.pop(OUTPUTS[record.settings.objective])
    else:
        record = None
        if members := vocabulary.ngram_members:
            tables["in"] += members.means(tables["subwords"])
    extras |= {
        _FACTS: pack_json(json.loads(json.dumps(facts, default=_plain))),
        _ORDER: weights.order.astype(np.int64),
        COUNTS: vocabulary.known_counts,
        _NUMBERS: np.array([row for row, key in enumerate(keys) if not isinstance(key, str)], np.int64),
    }
    write_to(target, Model(vocabulary, tables, record), extras)


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else str(value)


def warn_if_mapped(mmap: str | None) -> None:
    """No error, since only the use of memory differs."""
    if mmap:
        logging.getLogger(__name__).warning("This model is read into memory. Only KeyedVectors.load can use mmap.")


def read_saved(path: Path) -> Saved:
    path.stat()  # scripts catch FileNotFoundError
    model = load_model(path)
    extras = read_container(path, _EXTRAS) if holds_model(path) else {}
    facts = unpack_json(extras[_FACTS]) if _FACTS in extras else _facts_of_run(path, model)
    keys: list[Any] = list(model.vocabulary.words)
    for row in extras.get(_NUMBERS, ()):
        keys[row] = int(keys[row])
    rows = np.argsort(extras[_ORDER]) if _ORDER in extras else np.arange(len(keys))
    outputs = {name: extras[name] for name in OUTPUTS.values() if name in extras}
    counts: Any = model.vocabulary.counts
    if model.settings:
        outputs[OUTPUTS[model.settings.objective]] = model.tables["out"]
    return Saved(
        model,
        facts,
        [keys[row] for row in rows.tolist()],
        extras.get(COUNTS, counts)[rows],
        model.inputs[rows],
        {name: table[rows] if name == "syn1neg" else table.copy() for name, table in outputs.items()},
    )


def _facts_of_run(path: Path, model: Model) -> dict[str, Any]:
    """Of a model that the app or a command trained."""
    remedy = "Open its vectors with KeyedVectors.load."
    if not (record := model.record) or model.is_limited:
        raise NotTrainableError(f"{path} holds only vectors, not a model that can train.", remedy)
    if record.settings.positions or record.settings.objective not in OUTPUTS:
        raise NotTrainableError(f"{path} has position weights or a full softmax, which Word2Vec lacks.", remedy)
    arguments = arguments_of(record.settings)
    if subwords := model.vocabulary.subwords:
        arguments |= {"min_n": subwords.min_n, "max_n": subwords.max_n, "bucket": subwords.buckets}
    origin = record.origin
    attributes = {"corpus_count": origin.sentences, "corpus_total_words": origin.tokens, "train_count": 1, "_runs": 1}
    return {"arguments": arguments, "attributes": attributes}
