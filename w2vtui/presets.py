"""Presets, and how they combine with what the user chose."""

from collections.abc import Mapping
from typing import Any

from w2vtui.machine import usable_cores
from w2vtui.settings import Settings

_TYPICAL_TOKENS = 17_000_000


def _preset(name: str, tokens: int) -> dict[str, Any]:
    if name == "classic":
        return {"sentences": "line"}
    epochs = min(50, max(3, round(10 * (_TYPICAL_TOKENS / tokens) ** 0.35)))
    return {"epochs": epochs, "sample": 1e-4 if tokens > 1_000_000 else 1e-3, "matrix": "mean"}


def _rate(values: Mapping[str, Any]) -> float:
    """Each kind of update has its own best rate, so the rate follows whatever was chosen."""
    if values.get("architecture") == "cbow":
        return 0.075 if values.get("cbow_update") == "exact" else 0.05
    return 0.025 if values["preset"] == "classic" or values.get("objective", "negative") != "negative" else 0.05


def resolve(choices: Mapping[str, Any], tokens: int = _TYPICAL_TOKENS) -> Settings:
    """Fill in what was not chosen, to suit a corpus of so many tokens."""
    name = choices.get("preset", Settings.preset)
    values = {"preset": name, "threads": usable_cores(), **_preset(name, max(tokens, 1)), **choices}
    values.setdefault("lr", _rate(values))
    values.setdefault("min_lr", min(Settings.min_lr, values["lr"]))
    if values.get("objective") == "hierarchical" and "matrix" not in choices:
        values["matrix"] = "in"
    return Settings(**values)
