"""Trains variations of some settings, and ranks them by a score."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from w2vtui.display import duration
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.question_sets import RESTRICT, QuestionSet
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.standings import Standing, Standings
from w2vtui.evaluation.tasks import Task, score
from w2vtui.experiments import run_index
from w2vtui.experiments.plan_runner import PlanRunner
from w2vtui.experiments.trials import Begun, begun_trial, files_named_after, label, new_trial_path
from w2vtui.files.atomic import atomic_write
from w2vtui.model.record import Origin
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run_files import sole_use
from w2vtui.results.table import Table
from w2vtui.settings import Settings
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import RANKING, Claim, Inputs, Output, Policy, replace_any, replace_own
from w2vtui.training.trainer import DivergedError
from w2vtui.vectors.embedding import Embedding


@dataclass(eq=False)
class Trial:
    """One choice of the varied settings, and how it did."""

    varied: dict[str, Any]
    plan: Plan | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    state: str = "waiting"  # then done, diverged or failed
    error: str = ""
    seconds: float | None = None
    scores: list[Score] = field(default_factory=list)
    standing: Standing | None = None  # on the first task, and the words that all finished trials know

    @property
    def path(self) -> Path | None:
        return self.plan.output if self.plan and self.state == "done" else None

    def label(self) -> str:
        return label(self.varied)

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.path and str(self.path),
            "settings": self.settings or self.varied,
            "scores": {item.name: item.score for item in self.scores},
            "coverage": [item.as_json() for item in self.scores],
            "shared": self.standing and self.standing.as_json(),
            "state": self.state,
            "error": self.error or None,
            "seconds": self.seconds,
        }


class Sweep:
    """Trials of some settings. Their files alone say what is done, so a sweep that is run again goes on.

    Making it makes the folder, and claims its table by `policy`. `force` replaces a file in the way of a trial.
    """

    def __init__(
        self,
        sources: Sequence[str],
        choices: Mapping[str, Any],
        varied: Sequence[dict[str, Any]],
        tasks: Sequence[Task],
        folder: Path,
        scheduler: str | None = None,
        restrict: int = RESTRICT,
        inputs: Inputs | None = None,
        policy: Policy = replace_own,
        force: bool = False,
    ) -> None:
        self.trials = [Trial(values) for values in varied]
        self.tasks = tasks
        self.folder = folder
        with explaining_os_errors(f"create {folder}", "Choose another folder."):
            folder.mkdir(parents=True, exist_ok=True)
        self.runner = PlanRunner(scheduler, replace_any if force else replace_own)
        self._standings = Standings(tasks[0], restrict=restrict)
        self._compared: list[Trial] = []
        self._sources = sources
        self._restrict = restrict
        self._choices = {**choices, "hold_out": True} if any(isinstance(task, HitRate) for task in tasks) else choices
        self.claim = Claim([Output(folder / "sweep.csv", RANKING)], self.with_files(inputs or Inputs()), policy)

    def with_files(self, inputs: Inputs) -> Inputs:
        """Adds what the sweep reads, and its models."""
        inputs = inputs.with_training(self._sources, dict(self._choices))
        for task in self.tasks:
            if isinstance(task, QuestionSet):
                inputs = inputs.with_file(task.path, "a set of questions")
        for trial in self.trials:
            if trial.plan:
                inputs = inputs.with_training([], trial.settings).with_file(
                    trial.plan.output, "one of the sweep's models"
                )
        return inputs

    def stop(self) -> None:
        self.runner.stop()

    def status(self) -> str:
        ended = sum(trial.state != "waiting" for trial in self.trials)
        return f"sweep: {ended} of {len(self.trials)} trials{self.runner.hold_up}"

    def execute(self) -> None:
        """Train and score the trials. Raises CancelledError if it is stopped."""
        with sole_use(self.folder):
            begun = [self._begun(trial) for trial in self.trials]
            for trial, own in zip(self.trials, begun, strict=True):
                self._plan(trial, own, list(filter(None, begun)))
            self._compare()
            by_output = {trial.plan.output: trial for trial in self.trials if trial.plan and trial.state == "waiting"}
            plans = [trial.plan for trial in by_output.values() if trial.plan]
            self.runner.train(plans, lambda plan, error: self._end(by_output[plan.output], error))
            self.claim.write(self.claim.path, self.table().as_csv_file())

    def _read(self, trial: Trial, defaults: Mapping[str, Any]) -> tuple[Plan, Origin, Settings]:
        self.runner.check()
        plan = Plan(self._sources, {**self._choices, **trial.varied}, defaults=defaults)
        corpus, settings = plan.read_text(self.runner.check)
        self._sources = corpus.origin.sources  # standard input is now a file
        return replace(plan, sources=self._sources), corpus.origin, settings

    def _begun(self, trial: Trial) -> Begun | None:
        with suppress(UsageError):  # planning it reports that
            plan, origin, settings = self._read(trial, {})
            return begun_trial(self.folder, trial.varied, origin, settings, plan.choices)
        return None

    def _plan(self, trial: Trial, own: Begun | None, begun: list[Begun]) -> None:
        """A trial that is not begun takes the defaults that the others were given, so that they compare."""
        nearest = own or next(iter(begun), None)
        try:
            plan, origin, settings = self._read(trial, nearest.defaults if nearest else {})
            for task in self.tasks:
                if isinstance(task, HitRate) and task.predicts and settings.objective == "hierarchical":
                    raise UsageError(f"{task.name} needs output vectors, which a hierarchical model lacks.")
        except UsageError as error:  # settings that do not go together
            trial.state, trial.error = "failed", str(error)
            return
        output = own.output if own else new_trial_path(self.folder, trial.varied, origin, settings)
        trial.plan = replace(plan, output=output)
        trial.settings = settings.as_dict()
        marks = [output.with_suffix(".diverged")]
        if not own and any(other.is_of_older_format for other in begun):  # whose names cannot be worked out again
            marks += files_named_after(self.folder, trial.varied, ".diverged")
        for mark in marks:
            with suppress(OSError):
                trial.error, trial.state = mark.read_text("utf-8"), "diverged"
        with suppress(W2VError):  # missing or damaged, so it is trained
            self._score(trial, output)

    def _end(self, trial: Trial, error: W2VError | None) -> None:
        assert trial.plan and trial.plan.output
        if error is None:
            self._score(trial, trial.plan.output)
            self._compare()
            return
        trial.state = "diverged" if isinstance(error, DivergedError) else "failed"
        trial.error = str(error)
        if trial.state == "diverged":  # other failures may pass, and are tried again next time
            with atomic_write(trial.plan.output.with_suffix(".diverged")) as file:
                file.write(trial.error.encode())

    def _score(self, trial: Trial, output: Path) -> None:
        model = read_model(output)
        assert model.record
        trial.scores = [score(Embedding(model), task, restrict=self._restrict) for task in self.tasks]
        trial.settings = model.record.settings.as_dict()
        trial.seconds = model.record.progress.seconds
        trial.state = "done"
        trial.error = " ".join(model.record.warnings)
        if not run_index.entry_for(output):
            run_index.register(output, name=f"{self.folder.name}: {trial.label()}")
        run_index.add_scores(output, model, trial.scores)
        self._standings.add(trial.label(), lambda: Embedding(read_model(output)), trial.scores[0])
        self._compared.append(trial)

    def _compare(self) -> None:
        for trial, standing in zip(self._compared, self._standings.results() if self._compared else [], strict=True):
            trial.standing = standing

    def ranked(self) -> list[Trial]:
        """The trials, by the first score on the shared vocabulary, best first."""

        def merit(trial: Trial) -> tuple[float, bool]:
            first = trial.standing.score.score if trial.standing else None
            return -2 if first is None else first, trial.state in ("done", "waiting")

        return sorted(self.trials, key=merit, reverse=True)

    def table(self, ranked: Sequence[Trial] = ()) -> Table:
        facts = [self._facts(trial) for trial in ranked or self.ranked()]
        usual = ["most popular", "answered"] if isinstance(self.tasks[0], HitRate) else ["answered"]
        names = (*self.trials[0].varied, *(task.name for task in self.tasks), *usual, "time", "state")
        extras = list(dict.fromkeys(name for _, more in facts for name in more if name not in names))
        rows = [(*start, *map(more.get, [*usual, "time", "state", *extras])) for start, more in facts]
        return Table((*names, *extras), rows)

    def _facts(self, trial: Trial) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A trial's settings and scores, and the rest by column."""
        share = self.runner.share(trial.plan) if trial.plan else None
        facts: dict[str, Any] = {
            "time": None if trial.seconds is None else duration(trial.seconds),
            "state": trial.state if share is None else f"training {share:.0%}",
        }
        if standing := trial.standing:
            facts |= {"shared": standing.score.score, "verdict": standing.verdict()}
        if trial.scores:
            first = trial.scores[0]
            low, high = first.interval or (None, None)
            facts |= {"answered": first.answered, **first.named_baselines(), "low": low, "high": high}
            for other in trial.scores[1:]:
                facts |= {f"{other.name} {name}": value for name, value in other.baselines.items()}
        scores = [item.score for item in trial.scores] or [None] * len(self.tasks)
        return (*map(str, trial.varied.values()), *scores), facts
