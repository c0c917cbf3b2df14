"""Model format 1, as release 0.1.0 wrote it. Every key and value is spelled out, and none of them may change."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.model.model import Model
from w2vtui.model.progress import Progress, Schedule
from w2vtui.model.record import Origin, Phrase, Record
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings

Arrays = dict[str, NDArray[Any]]

TABLES = ("in", "out")
# Each setting, and its value where a file lacks it.
SETTINGS: dict[str, Any] = {
    "preset": "balanced", "architecture": "skipgram", "objective": "negative", "dim": 100, "window": 5, "epochs": 5,
    "min_count": 5, "negative": 5, "sample": 0.001, "lr": 0.025, "min_lr": 0.0001, "fixed_window": False,
    "share_negatives": True, "ns_exponent": 0.75, "cbow_update": "classic", "max_vocab": None, "matrix": "in",
    "tokenizer": "words", "keep_case": False, "sentences": "auto", "encoding": "utf-8", "include": "", "exclude": "",
    "text_column": "", "stop_words": "", "phrases": 0, "phrase_score": "word2phrase", "phrase_threshold": None,
    "group_by": "", "order_by": "", "whole_basket": False, "hold_out": False, "labels": "", "device": "cpu",
    "resample": False, "threads": 1, "seed": 1, "checkpoint_every": 60.0,
}  # fmt: skip


def pack_words(words: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join([*words, ""]).encode(), np.uint8)


def unpack_words(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\0")[:-1]


def pack_json(value: Any) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def _describe(record: Record) -> dict[str, Any]:
    origin, progress, settings = record.origin, record.progress, record.settings.as_dict()
    return {
        "settings": {name: settings[name] for name in SETTINGS},
        "origin": {
            "name": origin.name,
            "sources": origin.sources,
            "digest": origin.digest,
            "tokens": origin.tokens,
            "sentences": origin.sentences,
            "sentence_rule": origin.sentence_rule,
            "synthetic": origin.synthetic,
            "notes": origin.notes,
            "rule_was_guessed": origin.rule_was_guessed,
        },
        "progress": {
            "next_ticket": progress.next_ticket,
            "unfinished": progress.unfinished,
            "tokens_done": progress.tokens_done,
            "seconds": progress.seconds,
            "tokens": progress.schedule.tokens,
        },
        "started": record.started,
        "continued": record.continued,
    }


def encode(model: Model) -> Arrays:
    vocabulary, record = model.vocabulary, model.record
    arrays: dict[str, NDArray[Any] | None] = {
        "in": model.tables["in"],
        "out": model.tables.get("out"),
        "counts": vocabulary.counts if record else None,
        "dropped_counts": vocabulary.dropped_counts if record else None,
        "loss": record.progress.loss_bins if record else np.zeros((0, 2)),
        "words": pack_words(vocabulary.words),
        "dropped_words": pack_words(vocabulary.dropped_words) if record else None,
        "labels": pack_words(vocabulary.labels) if vocabulary.labels else None,
        "phrases": pack_json([[[p.first, p.second, p.seen, p.score] for p in found] for found in model.phrases])
        if model.phrases
        else None,
        "record": pack_json(record and _describe(record)),
    }
    return {name: array for name, array in arrays.items() if array is not None}


def decode_record(arrays: Arrays, later_settings: Mapping[str, Any]) -> Record | None:
    """From the tensors `record` and `loss`."""
    stored = json.loads(arrays["record"].tobytes())
    if stored is None:
        return None
    values = {name: stored["settings"].get(name, absent) for name, absent in SETTINGS.items()}
    settings, origin, done = Settings(**{**values, **later_settings}), stored["origin"], stored["progress"]
    progress = Progress(
        Schedule(tokens=done["tokens"], epochs=settings.epochs),
        loss_bins=np.array(arrays["loss"]),
        next_ticket=done["next_ticket"],
        unfinished=[(ticket, cursor) for ticket, cursor in done["unfinished"]],
        tokens_done=done["tokens_done"],
        seconds=done["seconds"],
    )
    # Kernels check no bounds, and use these as they are.
    places = [progress.next_ticket, *(number for pair in progress.unfinished for number in pair)]
    if progress.loss_bins.shape != (max(progress.bins_per_epoch, 1) * settings.epochs, 2) or min(places) < 0:
        raise ValueError
    return Record(
        settings,
        Origin(
            name=origin["name"],
            sources=origin["sources"],
            digest=origin["digest"],
            tokens=origin["tokens"],
            sentences=origin["sentences"],
            sentence_rule=origin["sentence_rule"],
            synthetic=origin.get("synthetic", False),
            notes=origin.get("notes", []),
            rule_was_guessed=origin.get("rule_was_guessed", False),
            reading=1,
        ),
        progress,
        started=stored["started"],
        continued=stored.get("continued", False),
    )


def decode(arrays: Arrays, record: Record | None) -> Model:
    words = unpack_words(arrays["words"])
    labels = unpack_words(arrays["labels"]) if "labels" in arrays else None
    if record is None:
        return Model(Vocabulary(words, labels=labels), {"in": arrays["in"]})
    vocabulary = Vocabulary(
        words,
        counts=arrays["counts"],
        dropped_words=unpack_words(arrays["dropped_words"]),
        dropped_counts=arrays["dropped_counts"],
        labels=labels,
        stop_words=None if record.settings.stop_words else frozenset(),
    )
    passes = json.loads(arrays["phrases"].tobytes()) if "phrases" in arrays else []
    phrases = [[Phrase(first=a, second=b, seen=seen, score=score) for a, b, seen, score in rows] for rows in passes]
    return Model(vocabulary, {name: arrays[name] for name in TABLES if name in arrays}, record, phrases)
