"""A `Word2Vec` in our model file. Further tensors, which other readers pass over, hold what only a script needs."""

import json
import logging
import numbers
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.compat.arguments import arguments_of
from w2vtui.compat.layout import OUTPUTS, Layout
from w2vtui.compat.opening import write_to
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.tables import Floats
from w2vtui.storage.container import Arrays, holds_model, pack_json, read_container
from w2vtui.storage.loading import load_model

_FACTS, _ORDER, COUNTS, _NUMBERS = "script", "script_order", "script_counts", "script_numbers"
_EXTRAS = (_FACTS, _ORDER, COUNTS, _NUMBERS, *OUTPUTS.values())


class NotTrainableError(W2VError, AttributeError):
    """Also an AttributeError, as it is in gensim."""


@dataclass(frozen=True)
class Saved:
    """The rows are in the script's order."""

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


def write_saved(target: Any, layout: Layout, record: Record | None, objectives: list[str], facts: Any) -> None:
    """Without a record, as before any training, others open the file as plain vectors."""
    keys = layout.vocabulary.words
    vocabulary = replace(layout.vocabulary, words=list(map(_spelling, keys)))
    tables = layout.inputs()
    extras: Arrays = {OUTPUTS[objective]: layout.output(objective) for objective in objectives}
    if record and record.settings.objective in objectives and record.settings.subwords == bool(vocabulary.subwords):
        tables["out"] = extras.pop(OUTPUTS[record.settings.objective])
    else:
        record = None
        if members := vocabulary.ngram_members:
            tables["in"] += members.means(tables["subwords"])
    extras |= {
        _FACTS: pack_json(json.loads(json.dumps(facts, default=_plain))),
        _ORDER: layout.order.astype(np.int64),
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
    facts = json.loads(extras[_FACTS].tobytes()) if _FACTS in extras else _facts_of_run(path, model)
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
