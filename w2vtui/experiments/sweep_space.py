"""Which settings a sweep tries."""

import itertools
import math
import random
from collections.abc import Sequence
from typing import Any

from w2vtui.errors import UsageError
from w2vtui.settings import OPTIONS, checked, checked_choices, parts

MOST_TRIALS = 10_000
Values = list[Any] | tuple[float, float]  # to choose from, or a range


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


def _draw(name: str, values: Values, chance: random.Random) -> Any:
    if isinstance(values, list):
        return chance.choice(values)
    low, high = values
    # A range of tenfold or more is about orders of magnitude.
    value = (
        math.exp(chance.uniform(math.log(low), math.log(high))) if 0 < 10 * low <= high else chance.uniform(low, high)
    )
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
    chance = random.Random(seed)
    points = dict.fromkeys(
        tuple(_draw(name, values, chance) for name, values in space.items()) for _ in range(20 * draws)
    )
    return [dict(zip(space, point, strict=True)) for point in list(points)[:draws]]
