"""How a sweep's trials did: their order, their tables, and what may be concluded."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from w2vtui.display import counted, duration
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.standings import BEST, TIED, UNKNOWN, Standing
from w2vtui.evaluation.tasks import Task
from w2vtui.experiments.trials import label
from w2vtui.pipeline.plan import Plan
from w2vtui.results.table import Table


@dataclass(eq=False)
class TrialRun:
    """A trial's settings with one seed, and the model that they gave."""

    varied: dict[str, Any]
    plan: Plan | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    state: str = "waiting"  # then done, diverged or failed
    error: str = ""
    seconds: float = 0.0
    scores: list[Score] = field(default_factory=list)

    @property
    def path(self) -> Path | None:
        return self.plan.output if self.plan and self.state == "done" else None

    def as_json(self) -> dict[str, Any]:
        return {
            "seed": self.settings.get("seed"),
            "model": self.path and str(self.path),
            "scores": {item.name: item.score for item in self.scores},
            "state": self.state,
        }


@dataclass(eq=False)
class Trial:
    """One choice of the varied settings, and how it did. It is done when all its runs are."""

    runs: list[TrialRun]
    scores: list[Score] = field(default_factory=list)  # the means of its runs'
    standing: Standing | None = None  # on the first task, and the questions that all finished trials have
    verdict: str = ""  # given when the sweep ends
    kept: Path | None = None

    @property
    def varied(self) -> dict[str, Any]:
        return self.runs[0].varied

    @property
    def state(self) -> str:
        states = {run.state for run in self.runs}
        return next(state for state in ("diverged", "failed", "waiting", "done") if state in states)

    @property
    def error(self) -> str:
        return " ".join(dict.fromkeys(run.error for run in self.runs if run.error))

    @property
    def path(self) -> Path | None:
        return self.runs[0].path if self.state == "done" else None

    @property
    def seconds(self) -> float | None:
        """Of one run, on average."""
        return sum(run.seconds for run in self.runs) / len(self.runs) if self.state == "done" else None

    def label(self) -> str:
        return label(self.varied)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.path and str(self.path),
            "settings": self.runs[0].settings or self.varied,
            "scores": {item.name: item.score for item in self.scores},
            "coverage": [item.as_json() for item in self.scores],
            "shared": self.standing and self.standing.as_json(),
            "verdict": self.verdict or None,
            "state": self.state,
            "error": self.error or None,
            "seconds": self.seconds,
            "runs": [run.as_json() for run in self.runs],
            "kept": self.kept and str(self.kept),
        }


def _merit(trial: Trial) -> tuple[float, bool]:
    first = trial.standing.score.score if trial.standing else None
    return -2 if first is None else first, trial.state in ("done", "waiting")


class Ranking:
    """The trials, with the highest mean score first. `progress` tells the state of one that is training."""

    def __init__(self, trials: Sequence[Trial], tasks: Sequence[Task], progress: Callable[[Trial], str]) -> None:
        self.trials = sorted(trials, key=_merit, reverse=True)
        self._tasks = tasks
        self._states = {trial: progress(trial) or trial.state for trial in trials}

    def as_json(self) -> list[dict[str, Any]]:
        return [trial.as_json() for trial in self.trials]

    def contenders(self) -> list[Trial]:
        """Those that are not known to be worse than another: the winner alone, or the ties."""
        first = self.trials[:1] if self.trials[0].path else []
        return first + [trial for trial in self.trials[1:] if trial.verdict in (TIED, UNKNOWN)]

    def conclusion(self) -> str:
        """Which trial won, if any did, and how the highest score stands to the strongest baseline."""
        top, task = self.trials[0], self._tasks[0].name
        if top.standing is None:
            return "No trial finished."
        score, seeds = top.standing.score, len(top.runs)
        level = sum(trial.verdict == top.verdict for trial in self.trials)
        alike = f"the {level} trials" if level == len(self.trials) else f"{level} of the {len(self.trials)} trials"
        if score.score is None:
            return f"No winner: the trials have too few of the words of {task} to be scored."
        if top.verdict == BEST:
            outcome = f"The best is {top.label()}, by more than chance."
        elif top.verdict == TIED:
            outcome = f"No winner: {alike} are tied, within chance of the highest."
        elif top.verdict == UNKNOWN:
            outcome = f"No winner: {alike} cannot be told apart, on so few questions in common."
        else:
            outcome = f"Only {top.label()} was scored, so nothing was compared."
        highest = f"The highest {task} is {score.figure(score.score)}"
        if seeds > 1:
            highest += f", a mean of {counted(seeds, 'seed')}"
        if baseline := score.strongest_baseline():
            name, value = baseline
            highest += f"; the baseline ({name}) {'beats it with' if value > score.score else 'has'} "
            highest += score.figure(value)
        return f"{outcome} {highest}."

    def shown(self) -> Table:
        """The columns that a person needs, which fit a narrow terminal."""
        top = self.trials[0].standing
        baseline = top.score.strongest_baseline() if top else None
        first, *others = (task.name for task in self._tasks)
        rows = []
        for trial in self.trials:
            cells = {"verdict": trial.verdict or self._states[trial]}
            if standing := trial.standing:
                score = standing.score
                cells |= {other.name: other.text() for other in trial.scores[1:]}
                cells |= {name: score.figure(value) for name, value in score.named_baselines().items()}
                cells |= {first: score.figure(score.score), "time": duration(trial.seconds or 0)}
                cells["gap ± chance"] = standing.gap_text() if trial.verdict else ""
            rows.append((trial.varied.values(), cells))
        names = ["verdict", first, *(baseline[:1] if baseline else ()), "gap ± chance", *others, "time"]
        columns = (*self.trials[0].varied, *names)
        return Table(columns, [(*map(str, values), *(cells.get(name, "") for name in names)) for values, cells in rows])

    def table(self) -> Table:
        """Every figure, for a file."""
        facts = [self._facts(trial) for trial in self.trials]
        usual = ["most popular", "answered"] if isinstance(self._tasks[0], HitRate) else ["answered"]
        names = (*self.trials[0].varied, *(task.name for task in self._tasks), *usual, "time", "state")
        extras = list(dict.fromkeys(name for _, more in facts for name in more if name not in names))
        rows = [(*start, *map(more.get, [*usual, "time", "state", *extras])) for start, more in facts]
        return Table((*names, *extras), rows)

    def _facts(self, trial: Trial) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A trial's settings and scores, and the rest by column."""
        facts: dict[str, Any] = {
            "time": None if trial.seconds is None else duration(trial.seconds),
            "state": self._states[trial],
        }
        if standing := trial.standing:
            first = trial.scores[0]
            low, high = first.interval or (None, None)
            facts |= {"shared": standing.score.score, "verdict": trial.verdict}
            facts |= {"answered": first.answered, **first.named_baselines(), "low": low, "high": high}
            for other in trial.scores[1:]:
                facts |= {f"{other.name} {name}": value for name, value in other.baselines.items()}
            facts |= {"margin": standing.as_json()["margin"], "seeds": len(trial.runs)}
        scores = [item.score for item in trial.scores] or [None] * len(self._tasks)
        return (*map(str, trial.varied.values()), *scores), facts
