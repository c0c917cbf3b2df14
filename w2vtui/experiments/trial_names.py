"""The name of a trial's file. A sweep knows what is done by these names alone, so they are format."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vtui.corpus.word_lists import stop_words
from w2vtui.errors import W2VError
from w2vtui.settings import Settings
from w2vtui.storage.model_file import read_model
from w2vtui.storage.paths import partial_path

_INCIDENTAL = ("device", "threads", "checkpoint_every")


def label(varied: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in varied.items())


def trial_path(folder: Path, digest: str, settings: Settings, varied: dict[str, Any]) -> Path:
    values = settings.as_dict()
    identity = [digest, {name: values[name] for name in values if name not in _INCIDENTAL}, varied]

    def named(*more: Any) -> Path:
        code = hashlib.sha256(json.dumps([*identity, *more], sort_keys=True).encode()).hexdigest()[:8]
        return folder / (re.sub(r"[^\w.=]+", "_", label(varied))[:80] + f"-{code}.w2v")

    if not settings.stop_words:
        return named()
    left_out = stop_words(settings)  # any one spelling will do for a name
    for path in (named(), partial_path(named())):  # the first release knew a list only by its path
        with suppress(W2VError):
            if read_model(path).vocabulary.was_made_with(left_out, settings.min_count, settings.max_vocab):
                return named()
    return named(sorted(left_out))
