"""Which file holds a sweep's trial. One that was begun is known by its stored settings, whatever presets give today."""

import glob
import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from w2vtui.corpus.reopening import is_text_of
from w2vtui.corpus.side_files import stop_words
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Origin, Record
from w2vtui.settings import RESUMABLE, Settings
from w2vtui.storage.model_file import read_model, read_record
from w2vtui.storage.paths import finished_path

# What a preset or a sample may have given, in a trial whose format does not say which settings were chosen.
_FROM_PRESETS = {
    "architecture", "dim", "window", "negative", "epochs", "sample", "ns_exponent", "matrix", "lr", "min_lr",
    "positions", "tokenizer_version",
}  # fmt: skip


class Begun(NamedTuple):
    output: Path
    defaults: dict[str, Any]  # that it was given, where today's are others
    is_of_older_format: bool


def label(varied: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in varied.items())


def files_named_after(folder: Path, varied: Mapping[str, Any], ending: str) -> list[Path]:
    return sorted(folder.glob(f"{glob.escape(_stem(varied))}-{'?' * 8}{ending}"))


def _stem(varied: Mapping[str, Any]) -> str:
    return re.sub(r"[^\w.=]+", "_", label(varied))[:80]


def _decisive(settings: Settings) -> dict[str, Any]:
    return {name: value for name, value in settings.as_dict().items() if name not in RESUMABLE}


def new_trial_path(folder: Path, varied: Mapping[str, Any], origin: Origin, settings: Settings) -> Path:
    """The hash only keeps trials of other text or settings apart."""
    identity = json.dumps([origin.digest, _decisive(settings), sorted(stop_words(settings))], sort_keys=True)
    return folder / f"{_stem(varied)}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}.w2v"


def _other_defaults(record: Record, settings: Settings, choices: Mapping[str, Any]) -> dict[str, Any] | None:
    """The stored settings that differ from these. None if the user chose any of them, then or now."""
    wanted = _decisive(settings)
    others = {name: value for name, value in _decisive(record.settings).items() if value != wanted[name]}
    defaults = _FROM_PRESETS if record.chosen is None else wanted.keys() - set(record.chosen)
    return others if others.keys() <= defaults - choices.keys() else None


def _had_the_same_words(model: Model, origin: Origin, settings: Settings) -> bool:
    """The text, the stop words and the spellings are files, which may have been edited."""
    assert model.record
    earlier = model.record.origin
    return (
        (earlier.files is None or earlier.replacements == origin.replacements)
        and model.vocabulary.was_made_with(stop_words(settings), model.record.settings.min_count, settings.max_vocab)
        and is_text_of(model, origin)
    )


def begun_trial(
    folder: Path, varied: Mapping[str, Any], origin: Origin, settings: Settings, choices: Mapping[str, Any]
) -> Begun | None:
    """The finished or stopped trial of this text and these choices. One with today's very settings comes first."""
    found = []
    for path in (*files_named_after(folder, varied, ".w2v"), *files_named_after(folder, varied, ".w2v.partial")):
        with suppress(W2VError):
            record = read_record(path)
            defaults = _other_defaults(record, settings, choices) if record else None
            if record and defaults is not None and _had_the_same_words(read_model(path), origin, settings):
                found.append(Begun(finished_path(path), defaults, record.chosen is None))
    return min(found, key=lambda begun: len(begun.defaults), default=None)
