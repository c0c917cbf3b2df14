"""What a model's file may say beyond its format. It makes messages exact, and a reader can do without it."""

import json
from dataclasses import replace

from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.storage.format1 import Arrays, pack_json, pack_words, unpack_words


def encode(model: Model) -> Arrays:
    if (record := model.record) is None:
        return {}
    facts = {
        "text_digest": record.origin.text_digest,
        "checksums": record.origin.checksums,
        "parent": record.parent,
        "warnings": record.warnings,
        "windows_in_a_step": record.progress.schedule.windows,
    }
    arrays = {"provenance": pack_json(facts)}
    if record.settings.stop_words and (stop_words := model.vocabulary.stop_words) is not None:
        arrays["stop_words"] = pack_words(sorted(stop_words))
    return arrays


def added_to_record(arrays: Arrays, record: Record | None) -> Record | None:
    if record is None or "provenance" not in arrays:
        return record
    facts = json.loads(arrays["provenance"].tobytes())
    origin = replace(record.origin, text_digest=facts["text_digest"], checksums=facts["checksums"])
    progress = replace(record.progress, schedule=replace(record.progress.schedule, windows=facts["windows_in_a_step"]))
    return replace(record, origin=origin, progress=progress, parent=facts["parent"], warnings=facts["warnings"])


def added_to_model(arrays: Arrays, model: Model) -> Model:
    if "stop_words" not in arrays:
        return model
    stop_words = frozenset(unpack_words(arrays["stop_words"]))
    return replace(model, vocabulary=replace(model.vocabulary, stop_words=stop_words))
