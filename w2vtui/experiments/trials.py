"""Which settings a sweep tries, and which file holds each trial."""

import glob
import hashlib
import itertools
import json
import math
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from w2vtui.corpus.reopening import is_text_of
from w2vtui.corpus.stop_words import stop_words
from w2vtui.errors import UsageError, W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Origin, Record
from w2vtui.pipeline.plan import Plan
from w2vtui.settings import OPTIONS, RESUMABLE, Settings, checked, checked_choices, parts
from w2vtui.storage.model_file import read_model, read_record
from w2vtui.storage.paths import finished_path

MOST_TRIALS = 10_000
Values = list[Any] | tuple[float, float]  # to choose from, or a range
# What a preset or a sample may have given, in a trial whose format does not say which settings were chosen.
_FROM_PRESETS = {
    "architecture", "dim", "window", "negative", "epochs", "sample", "ns_exponent", "matrix", "lr", "min_lr",
    "positions", "tokenizer_version", "merge",
}  # fmt: skip


def _parse(text: str) -> tuple[str, Values]:
    name, _, values = text.partition("=")
    if not parts(values):
        raise UsageError(f"Cannot vary {text!r}.", "Write dim=50,100 or, for a random search, lr=0.01..0.1.")
    name = name.strip().removeprefix("--").replace("-", "_")
    if ".." in values and name in OPTIONS and OPTIONS[name].kind in (int, float):
        low, high = sorted(checked(name, end.strip() or "?") for end in values.split("..", 1))
        return name, (low, high)
    chosen = [checked_choices({name: value}).popitem() for value in parts(values)]
    return chosen[0][0], list(dict.fromkeys(value for _, value in chosen))


def _draw(name: str, values: Values, rng: random.Random) -> Any:
    if isinstance(values, list):
        return rng.choice(values)
    low, high = values
    # A range of tenfold or more is about orders of magnitude.
    value = math.exp(rng.uniform(math.log(low), math.log(high))) if 0 < 10 * low <= high else rng.uniform(low, high)
    return round(value) if OPTIONS[name].kind is int else min(max(float(f"{value:.3g}"), low), high)


def variations(vary: Sequence[str], draws: int | None = None, seed: int = 1) -> list[dict[str, Any]]:
    """The whole grid, or so many different random points."""
    space = dict(map(_parse, vary))
    if not space or len(space) < len(vary):
        raise UsageError("Name each setting to vary once.", "Write dim=50,100.")
    if (draws or math.prod(map(len, space.values()))) > MOST_TRIALS:
        raise UsageError(f"A sweep may have at most {MOST_TRIALS:,} trials.", "Vary less, or use --random N.")
    if draws is None:
        if any(isinstance(values, tuple) for values in space.values()):
            raise UsageError("A range such as 0.01..0.1 is for a random search.", "Add --random N, or list the values.")
        return [dict(zip(space, point, strict=True)) for point in itertools.product(*space.values())]
    rng = random.Random(seed)
    points = dict.fromkeys(tuple(_draw(name, values, rng) for name, values in space.items()) for _ in range(20 * draws))
    return [dict(zip(space, point, strict=True)) for point in list(points)[:draws]]


def with_seeds(varied: Sequence[dict[str, Any]], first_seed: int, seeds: int) -> list[list[dict[str, Any]]]:
    """What varies in each run of each trial. A first run is as in a sweep of one seed, so that more can be added."""
    if seeds < 1 or seeds * len(varied) > MOST_TRIALS:
        raise UsageError(f"A sweep may have 1 to {MOST_TRIALS:,} runs, not {seeds * len(varied):,}.", "Change --seeds.")
    firsts = [values.get("seed", first_seed) for values in varied]
    stride = max(firsts) - min(firsts) + 1  # where the seed is itself varied, no two trials share one
    return [
        [values, *({**values, "seed": (first + more * stride) % 2**63} for more in range(1, seeds))]
        for values, first in zip(varied, firsts, strict=True)
    ]


def is_named_by(varied: Mapping[str, Any], names: str) -> bool:
    """Whether a trial has the values of a text such as "dim=50 window=2"."""
    return all([varied.get(name)] == values for name, values in map(_parse, split_settings(names)))


def split_settings(text: str) -> list[str]:
    """Several NAME=VALUES on one line."""
    return re.split(r"\s+(?=[\w-]+=)", text.strip())


class Begun(NamedTuple):
    """A trial that has a file. It is known by its stored settings, whatever presets give today."""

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
    """A name for a trial's file. The hash only keeps trials of other text or settings apart."""
    identity = json.dumps(
        [origin.digest, _decisive(settings), sorted(stop_words(settings)), origin.terms], sort_keys=True
    )
    return folder / f"{_stem(varied)}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}.w2v"


def _other_defaults(record: Record, settings: Settings, choices: Mapping[str, Any]) -> dict[str, Any] | None:
    """The stored settings that differ from these. None if the user chose any of them, then or now."""
    wanted = _decisive(settings)
    others = {name: value for name, value in _decisive(record.settings).items() if value != wanted[name]}
    defaults = _FROM_PRESETS if record.chosen is None else wanted.keys() - set(record.chosen)
    return others if others.keys() <= defaults - choices.keys() else None


def _had_the_same_words(model: Model, origin: Origin, settings: Settings) -> bool:
    """Whether its text, stop words, terms and spellings are as they were. Their files may have been edited."""
    assert model.record
    earlier, terms = model.record.origin, origin.term_words()
    return (
        (earlier.files is None or (earlier.replacements, earlier.terms) == (origin.replacements, origin.terms))
        and model.vocabulary.was_made_with(
            stop_words(settings), model.record.settings.min_count, settings.max_vocab, terms
        )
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


def is_begun_run_of(stopped: Model, plan: Plan) -> bool:
    corpus, settings = plan.read_text()
    record = stopped.record
    is_alike = record is not None and _decisive(record.settings) == _decisive(settings)
    return is_alike and _had_the_same_words(stopped, corpus.origin, settings)
