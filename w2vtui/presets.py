"""Presets, and how they combine with what the user chose."""

from collections.abc import Mapping
from typing import Any

from w2vtui import limits
from w2vtui.machine import usable_cores
from w2vtui.settings import Settings

_TYPICAL_TOKENS = 17_000_000
# For a corpus of that size. docs/performance.md has their scores. Four targets and the noise fill whole tiles.
_TUNED: dict[str, dict[str, Any]] = {
    "quick": {"dim": 192, "window": 8, "negative": 12, "epochs": 4},
    "balanced": {"dim": 192, "window": 8, "negative": 12, "epochs": 9},
    "best": {"dim": 256, "window": 8, "negative": 20, "epochs": 12},
}
EVERYDAY = tuple(_TUNED)
_LARGE, _SMALL = 8_000_000, 2_000_000  # tokens. On less text, wide vectors and a heavier `out` score worse.
_HUGE, _WIDEST_MERGED = 100_000_000, 512  # tokens and dimensions, past which merging would take too much memory
SIZES = (1, _SMALL + 1, 2 * _SMALL + 1, _LARGE, _HUGE + 1)  # tokens at which a preset may change its shape
# The runs to merge, for a corpus of up to so many tokens.
_RUNS = {
    "balanced": {_SMALL: 8, 2 * _SMALL: 4, _LARGE: 2},
    "best": {_SMALL: 16, 2 * _SMALL: 8, _HUGE: 4},
}
# IDs are taken as they are. Rare items matter to a recommender, so fewer are dropped and noise is drawn nearly evenly.
_ITEMS = {
    "tokenizer": "whitespace",
    "sentences": "line",
    "dim": 96,
    "window": 3,
    "negative": 15,
    "ns_exponent": 0.25,
    "min_count": 2,
    "sample": 1e-3,
    "matrix": "mean",
}
_WHOLE_BASKETS = {"dim": 192, "negative": 7, "reweight": True}  # they have many more pairs to hold, and need less noise
_FEW_EVENTS = 200_000  # on fewer, wide vectors learn chance pairs


def _runs(asked: Settings, tokens: int) -> int:
    """Each has one thread. A small corpus needs them; a larger one is merged only if that keeps every thread busy."""
    runs = next((runs for most, runs in _RUNS.get(asked.preset, {}).items() if tokens <= most), 1)
    if runs == 1 or asked.dim > _WIDEST_MERGED or asked.device != "cpu" or asked.objective == "softmax":
        return 1
    if tokens <= _SMALL:
        return min(max(runs, asked.threads), limits.MERGE)
    return runs if runs >= asked.threads else 1


def _preset(name: str, tokens: int, runs: int) -> dict[str, Any]:
    if name == "classic":
        return {"sentences": "line"}
    # A smaller corpus needs more passes, and can spare fewer of its tokens.
    smallness = _TYPICAL_TOKENS / tokens
    if name == "items":
        most = 40 if tokens < 50_000 else 30  # a tiny corpus needs the steps; in others, rare items would overfit
        return {**_ITEMS, "epochs": min(max(5, round(10 * smallness**0.33)), most)}
    tuned, passes = _TUNED[name], min(smallness**0.33, 5)
    if runs > 1:  # they gain more from each other than from further passes or wider vectors
        tuned = _TUNED["balanced" if name == "best" else name]
        passes = min(passes, max(_SMALL / tokens, 1))
    epochs = max(2, round(tuned["epochs"] * passes))
    sample = float(f"{min(max(1e-4 * smallness**0.9, 3e-5), 1e-3):.0e}")
    return {
        **tuned,
        "dim": min(tuned["dim"], 256 if tokens >= _LARGE else 192 if tokens > _SMALL else 128),
        "architecture": "cbow",
        "ns_exponent": 0.5,
        "matrix": "mean",
        "epochs": epochs,
        "sample": sample,
    }


def _rate(values: Mapping[str, Any]) -> float:
    """Each kind of update has its own best rate, so the rate follows whatever was chosen."""
    cbow = values.get("architecture") == "cbow"
    usual = (0.075 if values.get("cbow_update") == "exact" else 0.05) if cbow else 0.025
    if values["preset"] not in _TUNED or values.get("objective", "negative") != "negative":
        return usual
    # A short run with thinned text gains from larger steps.
    if values.get("positions"):
        return round(usual * min(max(13 / values["epochs"], 0.7), 1.5), 4)
    return usual if values["epochs"] > 12 else round(usual * (1.5 if cbow else 2), 4)


def resolve(choices: Mapping[str, Any], tokens: int = _TYPICAL_TOKENS) -> Settings:
    """Fill in what was not chosen, to suit a corpus of so many tokens."""
    name = choices.get("preset", Settings.preset)
    values = {"preset": name, "threads": usable_cores(), **choices}
    values.setdefault("merge", _runs(Settings(**values), tokens))
    values = _preset(name, max(tokens, 1), values["merge"]) | values
    if values.get("group_by"):
        values |= {"tokenizer": choices.get("tokenizer", "whitespace"), "sentences": "line"}
    if values.get("hold_out_latest"):
        values["hold_out"] = True
    if values.get("whole_basket"):
        values |= {"window": limits.WINDOW, "fixed_window": True}
        whole = _WHOLE_BASKETS | ({"dim": 64} if tokens < _FEW_EVENTS else {})
        values |= {key: value for key, value in whole.items() if name == "items" and key not in choices}
    if name in _TUNED:
        asked = Settings(**values)
        values.setdefault("positions", asked.objective == "negative" and not asked.obstacle_to_positions())
        if values["positions"] and tokens >= _LARGE and "matrix" not in choices:
            values["matrix"] = "tapered"
    values.setdefault("lr", _rate(values))
    values.setdefault("min_lr", min(Settings.min_lr, values["lr"]))
    if values.get("objective") == "hierarchical" and "matrix" not in choices:
        values["matrix"] = "in"
    return Settings(**values).check()
