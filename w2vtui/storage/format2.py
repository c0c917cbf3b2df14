"""Model format 2: format 1, further tables, and a tensor `additions` that says what format 1 cannot.

Whoever reads the model must understand every addition, so a later release can add one without a new format.
"""

import json
from dataclasses import replace
from typing import Any

import numpy as np

from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.subwords import Subwords
from w2vtui.model.tables import DECLARATIONS
from w2vtui.storage import format1
from w2vtui.storage.format1 import Arrays

# Each setting that format 1 lacks, and the value at which it changes nothing. A file that lacks one has this value.
LATER_SETTINGS: dict[str, Any] = {
    "positions": False,
    "subwords": False,
    "min_n": 3,
    "max_n": 6,
    "validate": False,
    "read_as": "",
    "abbreviations": "",
    "replace": "",
    "fields_from": "",
    "metadata": "",
    "where": "",
}
_LATER_VALUES = {"matrix": ("blend",), "tokenizer": ("social",)}


class UnknownAdditionError(Exception):
    """The model was written by a later release."""


def later_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that are in use, and earlier ones with a value that format 1 lacks."""
    in_use = {name: settings[name] for name, unused in LATER_SETTINGS.items() if settings[name] != unused}
    return in_use | {name: settings[name] for name, values in _LATER_VALUES.items() if settings[name] in values}


def encode(model: Model) -> Arrays:
    """What must be added to format 1's tensors. Nothing, if the model fits that format."""
    tables = {name: table for name, table in model.tables.items() if name not in format1.TABLES}
    reading = model.record.origin.reading if model.record else 1
    subwords = model.vocabulary.subwords
    additions = {
        "tables": list(tables),
        "settings": model.settings and later_settings(model.settings.as_dict()),
        "reading": reading > 1 and reading,
        "beyond_limit": model.vocabulary.beyond_limit,
        "subwords": subwords and {"min_n": subwords.min_n, "max_n": subwords.max_n, "buckets": subwords.buckets},
        "selection": model.record and model.record.origin.selection,
        "replacements": model.record and model.record.origin.replacements,
        "held_out_loss": model.record and model.record.progress.held_out_loss,
    }
    needed = {key: value for key, value in additions.items() if value}
    buckets = {"buckets": subwords.used} if subwords else {}
    return {**tables, **buckets, "additions": format1.pack_json(needed)} if needed else {}


def _additions(arrays: Arrays) -> dict[str, Any]:
    additions = dict(json.loads(arrays["additions"].tobytes())) if "additions" in arrays else {}
    unknown = [
        *additions.keys()
        - {"tables", "settings", "reading", "beyond_limit", "subwords", "held_out_loss", "selection", "replacements"},
        *set(additions.get("tables", ())) - DECLARATIONS.keys(),
        *(
            f"{name} {value}"
            for name, value in additions.get("settings", {}).items()
            if name not in LATER_SETTINGS and value not in _LATER_VALUES.get(name, ())
        ),
        *["later reading rules"] * (additions.get("reading", 1) > 2),
    ]
    if unknown:
        raise UnknownAdditionError(", ".join(sorted(unknown)))
    return additions


def decode_record(arrays: Arrays) -> Record | None:
    additions = _additions(arrays)
    record = format1.decode_record(arrays, LATER_SETTINGS | additions.get("settings", {}))
    return record and replace(
        record,
        origin=replace(
            record.origin,
            reading=additions.get("reading", 1),
            selection=additions.get("selection", []),
            replacements=additions.get("replacements", {}),
        ),
        progress=replace(record.progress, held_out_loss=tuple(additions.get("held_out_loss", ()))),
    )


def _subwords(arrays: Arrays, stored: dict[str, int]) -> Subwords:
    used = arrays["buckets"]
    if used.dtype != np.int64 or (np.diff(used, prepend=-1, append=stored["buckets"]) <= 0).any():
        raise ValueError
    return Subwords(stored["min_n"], stored["max_n"], stored["buckets"], used)


def decode(arrays: Arrays, record: Record | None) -> Model:
    additions, model = _additions(arrays), format1.decode(arrays, record)
    subwords = _subwords(arrays, additions["subwords"]) if "subwords" in additions else None
    return replace(
        model,
        vocabulary=replace(model.vocabulary, subwords=subwords, beyond_limit=additions.get("beyond_limit", 0)),
        tables=model.tables | {name: arrays[name] for name in additions.get("tables", ())},
    )
