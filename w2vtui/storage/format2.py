"""Model format 2: format 1, further tables, and a tensor `additions` that says what format 1 cannot.

Whoever reads the model must understand every addition, so a later release can add one without a new format.
"""

import json
from dataclasses import replace
from typing import Any

from w2vtui.corpus.rules import LATEST_READING
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.model.tables import DECLARATIONS
from w2vtui.storage import format1
from w2vtui.storage.format1 import Arrays

# Each setting that format 1 lacks, and the value at which it changes nothing. A file that lacks one has this value.
LATER_SETTINGS: dict[str, Any] = {}


class UnknownAdditionError(Exception):
    """The model was written by a later release."""


def later_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Those that are in use."""
    return {name: settings[name] for name, unused in LATER_SETTINGS.items() if settings[name] != unused}


def encode(model: Model) -> Arrays:
    """What must be added to format 1's tensors. Nothing, if the model fits that format."""
    tables = {name: table for name, table in model.tables.items() if name not in format1.TABLES}
    reading = model.record.origin.reading if model.record else 1
    additions = {
        "tables": list(tables),
        "settings": model.settings and later_settings(model.settings.as_dict()),
        "reading": reading > 1 and reading,
        "beyond_limit": model.vocabulary.beyond_limit,
    }
    needed = {key: value for key, value in additions.items() if value}
    return {**tables, "additions": format1.pack_json(needed)} if needed else {}


def _additions(arrays: Arrays) -> dict[str, Any]:
    additions = dict(json.loads(arrays["additions"].tobytes())) if "additions" in arrays else {}
    unknown = [
        *additions.keys() - {"tables", "settings", "reading", "beyond_limit"},
        *set(additions.get("tables", ())) - DECLARATIONS.keys(),
        *set(additions.get("settings", ())) - LATER_SETTINGS.keys(),
        *["later reading rules"] * (additions.get("reading", 1) > LATEST_READING),
    ]
    if unknown:
        raise UnknownAdditionError(", ".join(sorted(unknown)))
    return additions


def decode_record(arrays: Arrays) -> Record | None:
    additions = _additions(arrays)
    record = format1.decode_record(arrays, LATER_SETTINGS | additions.get("settings", {}))
    return record and replace(record, origin=replace(record.origin, reading=additions.get("reading", 1)))


def decode(arrays: Arrays, record: Record | None) -> Model:
    additions, model = _additions(arrays), format1.decode(arrays, record)
    return replace(
        model,
        vocabulary=replace(model.vocabulary, beyond_limit=additions.get("beyond_limit", 0)),
        tables=model.tables | {name: arrays[name] for name in additions.get("tables", ())},
    )
