"""From a script's trainable model to our settings and model file, and back.

In the file, further tensors, which other readers pass over, hold what only a script needs.
"""

import json
import logging
import math
import numbers
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.script_io import USE_THE_PATCH, load_own, unsupported, write_to
from w2vtui.compat.script_weights import OUTPUTS, ScriptWeights
from w2vtui.compat.vector_files import COUNTS
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.tables import Floats
from w2vtui.settings import Settings, checked, flag
from w2vtui.storage.container import Arrays, holds_model, pack_json, read_container, unpack_json

_SEED_STEP = 0x9E3779B97F4A7C15
# Arguments, and the settings whose limits they have.
_CHECKED = {"vector_size": "dim", "workers": "threads"}
_CHECKED |= {name: name for name in ("window", "epochs", "negative", "ns_exponent")}
_FACTS, _ORDER, _NUMBERS = "script", "script_order", "script_numbers"
_EXTRAS = (_FACTS, _ORDER, COUNTS, _NUMBERS, *OUTPUTS.values())


def checked_argument(argument: str, setting: str, value: Any) -> Any:
    try:
        return checked(setting, value)
    except UsageError as error:
        raise UsageError(
            error.cause.replace(flag(setting), argument), f"{error.remedy} {USE_THE_PATCH}".lstrip()
        ) from None


def checked_rates(model: Any) -> tuple[float, float]:
    return checked_argument("alpha", "min_lr", model.alpha), checked_argument("min_alpha", "min_lr", model.min_alpha)


def objectives_of(model: Any) -> list[str]:
    return [name for name, is_on in (("hierarchical", model.hs), ("negative", model.negative)) if is_on]


def settings_of(model: Any, total_count: int = 1, earlier_runs: int = 0) -> list[Settings]:
    """Our settings for each objective. Scripts change a model's attributes, so these are read before every run."""
    if not model.hs and not model.negative:
        raise UsageError("With hs=0 and negative=0 nothing is learned.", "Set hs=1, or negative to 1 or more.")
    if not model.sg and not model.cbow_mean:
        raise unsupported("cbow_mean=0", "CBOW always takes the mean of a window, so leave it out.")
    if model.null_word:
        raise unsupported("null_word", "No window is padded, so leave it out.")
    sample = model.sample or 0
    if sample >= 1:  # a count, above which words are thinned out
        sample = min(int(sample * (3 + math.sqrt(5)) / 2) / max(total_count, 1), 1)
    checked_rates(model)
    for argument, setting in _CHECKED.items():
        checked_argument(argument, setting, getattr(model, argument))
    shared = replace(
        shared_settings(model),
        min_count=max(math.ceil(model.min_count), 1),
        sample=checked_argument("sample", "sample", sample),
        seed=(checked_argument("seed", "seed", model.seed) + earlier_runs * _SEED_STEP) % 2**63,
    )
    return [replace(shared, objective=objective) for objective in objectives_of(model)]


def shared_settings(model: Any) -> Settings:
    """What the arguments of a `Word2Vec` say, whether it is ours or gensim's. Nothing is checked."""
    return Settings(
        preset="classic",
        architecture="skipgram" if model.sg else "cbow",
        dim=int(model.vector_size),
        window=int(model.window),
        epochs=int(model.epochs),
        negative=int(model.negative),
        lr=float(model.alpha),
        min_lr=float(model.min_alpha),
        fixed_window=not model.shrink_windows,
        ns_exponent=float(model.ns_exponent),
        tokenizer="whitespace",
        sentences="line",
        threads=int(model.workers),
    )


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
        raise UsageError(
            f"The key {key!r:.60} cannot be saved.", f"Use whole numbers, or text without NUL. {USE_THE_PATCH}"
        )
    return word


def write_saved(
    target: Any, weights: ScriptWeights, record: Record | None, objectives: list[str], facts: Any, added: Arrays
) -> None:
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
    extras |= added | {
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
    model = load_own(path)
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
