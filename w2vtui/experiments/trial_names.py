"""The name of a trial's file. A sweep knows what is done by these names alone, so they are format."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vtui.corpus.word_lists import stop_words
from w2vtui.errors import W2VError
from w2vtui.settings import Settings
from w2vtui.storage import format1, format2
from w2vtui.storage.model_file import read_model
from w2vtui.storage.paths import partial_path

_INCIDENTAL = ("device", "threads", "checkpoint_every")


def label(varied: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in varied.items())


def first_release_choices(sources: Sequence[str], choices: Mapping[str, Any], tokens: int) -> dict[str, Any]:
    """With what the presets and samples of 0.1.0 added, so that a sweep which it began goes on as it began."""
    if list(sources) == ["facts"]:
        choices = {
            "architecture": "skipgram",
            "negative": 5,
            "ns_exponent": 0.75,
            "lr": 0.025,
            "matrix": "in",
            **choices,
        }
    smallness = 17_000_000 / tokens
    if choices.get("preset") == "items":
        return {"dim": 64, "negative": 7, "epochs": max(5, round(10 * min(smallness**0.33, 4))), **choices}
    sizes = {"quick": (128, 5, 7, 4), "balanced": (128, 6, 7, 11), "best": (192, 8, 11, 14)}
    if (preset := choices.get("preset", "balanced")) not in sizes:
        return dict(choices)
    dim, window, negative, epochs = sizes[preset]
    values = {
        "architecture": "cbow",
        "dim": dim if tokens >= 8_000_000 else 128,
        "window": window,
        "negative": negative,
        "epochs": max(2, round(epochs * min(smallness**0.33, 5))),
        "sample": float(f"{min(max(1e-4 * smallness**0.9, 3e-5), 1e-3):.0e}"),
        "ns_exponent": 0.5,
        "matrix": "in" if choices.get("objective") == "hierarchical" else "mean",
        "positions": False,
        **choices,
    }
    cbow = values["architecture"] == "cbow"
    rate = (0.075 if values.get("cbow_update") == "exact" else 0.05) if cbow else 0.025
    if values.get("objective", "negative") == "negative" and values["epochs"] <= 12:
        rate = round(rate * (1.5 if cbow else 2), 4)
    return {"lr": rate, **values}


def is_begun(path: Path) -> bool:
    return any(file.exists() for file in (path, partial_path(path), path.with_suffix(".diverged")))


def trial_path(folder: Path, digest: str, settings: Settings, varied: dict[str, Any]) -> Path:
    values = settings.as_dict()
    decisive = {name: values[name] for name in format1.SETTINGS if name not in _INCIDENTAL}
    identity = [digest, decisive | format2.later_settings(values), varied]

    def named(*more: Any) -> Path:
        code = hashlib.sha256(json.dumps([*identity, *more], sort_keys=True).encode()).hexdigest()[:8]
        return folder / (re.sub(r"[^\w.=]+", "_", label(varied))[:80] + f"-{code}.w2v")

    if not settings.stop_words:
        return named()
    left_out = stop_words(settings, 1)  # any one spelling will do for a name
    for path in (named(), partial_path(named())):  # the first release knew a list only by its path
        with suppress(W2VError):
            if read_model(path).vocabulary.was_made_with(left_out, settings.min_count, settings.max_vocab):
                return named()
    return named(sorted(left_out))
