"""From gensim's arguments to our settings."""

import math
from typing import Any

from w2vtui.errors import UsageError
from w2vtui.settings import Settings, checked, flag

_SEED_STEP = 0x9E3779B97F4A7C15


def checked_argument(argument: str, setting: str, value: Any) -> Any:
    try:
        return checked(setting, value)
    except UsageError as error:
        raise UsageError(error.cause.replace(flag(setting), argument), error.remedy) from None


def checked_rates(model: Any) -> tuple[float, float]:
    return checked_argument("alpha", "min_lr", model.alpha), checked_argument("min_alpha", "min_lr", model.min_alpha)


def settings_of(model: Any, total_count: int = 1, earlier_runs: int = 0) -> list[Settings]:
    """One for each objective. Scripts change a model's attributes, so these are read before every run."""
    if not model.hs and not model.negative:
        raise UsageError("With hs=0 and negative=0 nothing is learned.", "Set hs=1, or negative to 1 or more.")
    if not model.sg and not model.cbow_mean:
        raise UsageError("cbow_mean=0 is not supported: CBOW always takes the mean of a window.", "Leave it out.")
    if model.null_word:
        raise UsageError("null_word is not supported: no window is padded.", "Leave it out.")
    sample = model.sample or 0
    if sample >= 1:  # a count, above which words are thinned out
        sample = min(int(sample * (3 + math.sqrt(5)) / 2) / max(total_count, 1), 1)
    first_rate, last_rate = checked_rates(model)
    shared = {
        "preset": "classic",
        "architecture": "skipgram" if model.sg else "cbow",
        "dim": checked_argument("vector_size", "dim", model.vector_size),
        "window": checked_argument("window", "window", model.window),
        "epochs": checked_argument("epochs", "epochs", model.epochs),
        "min_count": max(math.ceil(model.min_count), 1),
        "negative": checked_argument("negative", "negative", model.negative),
        "sample": checked_argument("sample", "sample", sample),
        "lr": first_rate,
        "min_lr": last_rate,
        "fixed_window": not model.shrink_windows,
        "ns_exponent": checked_argument("ns_exponent", "ns_exponent", model.ns_exponent),
        "tokenizer": "whitespace",
        "sentences": "line",
        "threads": checked_argument("workers", "threads", model.workers),
        "seed": (checked_argument("seed", "seed", model.seed) + earlier_runs * _SEED_STEP) % 2**63,
    }
    objectives = ["hierarchical"] * bool(model.hs) + ["negative"] * bool(model.negative)
    return [Settings(objective=objective, **shared) for objective in objectives]


def arguments_of(settings: Settings) -> dict[str, Any]:
    """Those that train as these settings do."""
    hierarchical = settings.objective == "hierarchical"
    same = ("window", "epochs", "min_count", "sample", "ns_exponent", "seed")
    return {name: getattr(settings, name) for name in same} | {
        "vector_size": settings.dim,
        "sg": int(settings.architecture == "skipgram"),
        "hs": int(hierarchical),
        "negative": 0 if hierarchical else settings.negative,
        "alpha": settings.lr,
        "min_alpha": settings.min_lr,
        "shrink_windows": not settings.fixed_window,
        "workers": settings.threads,
    }
