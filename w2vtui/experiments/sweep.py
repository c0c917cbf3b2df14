"""Trains variations of some settings, each from one seed or several, and ranks them by a score."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.evaluation.fields import FieldTask
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.question_sets import RESTRICT, QuestionSet
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.seeds import SeedNoise, compared_settings, mean_score
from w2vtui.evaluation.standings import Standings
from w2vtui.evaluation.tasks import Task, score
from w2vtui.experiments import run_index
from w2vtui.experiments.plan_runner import PlanRunner
from w2vtui.experiments.ranking import Ranking, Trial, TrialRun
from w2vtui.experiments.trials import Begun, begun_trial, files_named_after, label, new_trial_path, with_seeds
from w2vtui.files.atomic import atomic_write
from w2vtui.model.model import Model
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run_files import sole_use
from w2vtui.settings import Settings
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import RANKING, Claim, Inputs, Output, Policy, replace_any, replace_own
from w2vtui.training.trainer import DivergedError
from w2vtui.vectors.embedding import Embedding


class Sweep:
    """Trials of some settings. Their files alone say what is done, so a sweep that is run again goes on.

    Making it makes the folder, and claims its table by `policy`. `force` replaces a file in the way of a trial.
    """

    def __init__(
        self,
        sources: Sequence[str] | Corpus,
        choices: Mapping[str, Any],
        varied: Sequence[dict[str, Any]],
        tasks: Sequence[Task],
        folder: Path,
        scheduler: str | None = None,
        restrict: int = RESTRICT,
        inputs: Inputs | None = None,
        policy: Policy = replace_own,
        force: bool = False,
        seeds: int = 1,
    ) -> None:
        by_trial = with_seeds(varied, choices.get("seed", Settings.seed), seeds)
        self.trials = [Trial([TrialRun(values) for values in runs]) for runs in by_trial]
        self.runs = [run for trial in self.trials for run in trial.runs]
        self.tasks = tasks
        self.folder = folder
        self.is_finished = False
        with explaining_os_errors(f"create {folder}", "Choose another folder."):
            folder.mkdir(parents=True, exist_ok=True)
        self.runner = PlanRunner(scheduler, replace_any if force else replace_own)
        self._standings = Standings(tasks[0], restrict=restrict)
        self._compared: list[Trial] = []
        self._sources = sources
        self._restrict = restrict
        self._seeds = seeds
        self._choices = {**choices, "hold_out": True} if any(isinstance(task, HitRate) for task in tasks) else choices
        self.claim = Claim([Output(folder / "sweep.csv", RANKING)], self.with_files(inputs or Inputs()), policy)

    def with_files(self, inputs: Inputs) -> Inputs:
        """Adds what the sweep reads, and its models."""
        inputs = inputs.with_training([] if isinstance(self._sources, Corpus) else self._sources, dict(self._choices))
        for task in self.tasks:
            if isinstance(task, QuestionSet):
                inputs = inputs.with_file(task.path, "a set of questions")
        for run in self.runs:
            if run.plan:
                inputs = inputs.with_training([], run.settings).with_file(run.plan.output, "one of the sweep's models")
        return inputs

    def stop(self) -> None:
        self.runner.stop()

    def status(self) -> str:
        ended = sum(trial.state != "waiting" for trial in self.trials)
        seeds = f" × {self._seeds} seeds" if self._seeds > 1 else ""
        return f"sweep: {ended} of {len(self.trials)} trials{seeds}{self.runner.hold_up}"

    def ranking(self) -> Ranking:
        return Ranking(self.trials, self.tasks, self._progress)

    def notes(self) -> list[str]:
        """What went wrong in any trial, and what the scores of the first leave out."""
        scored = [note for item in self.ranking().trials[0].scores for note in item.notes]
        return [*(f"{trial.label()}: {trial.error}" for trial in self.trials if trial.error), *scored]

    def _progress(self, trial: Trial) -> str:
        for done, run in enumerate(trial.runs):
            if run.plan and (share := self.runner.share(run.plan)) is not None:
                return f"training {(done + share) / len(trial.runs):.0%}"
        return ""

    def execute(self) -> None:
        """Train and score the trials. Raises CancelledError if it is stopped."""
        with sole_use(self.folder):
            self._check_fields()
            begun = {run: found for run in self.runs if (found := self._begun(run))}
            for trial in self.trials:
                # A run that is not begun takes the defaults that others were given, so that they compare.
                nearest = [*(begun[run] for run in trial.runs if run in begun), *begun.values()]
                for run in trial.runs:
                    self._plan(run, begun.get(run), nearest)
            self._compare()
            waiting = {
                run.plan.output: run
                for trial in self.trials
                for run in trial.runs
                if run.plan and run.state == trial.state == "waiting"
            }
            plans = [run.plan for run in waiting.values() if run.plan]
            self.runner.train(plans, lambda plan, error: self._end(waiting[plan.output], error))
            for trial in self.trials:  # only now, since a later trial could have tied with a winner
                trial.verdict = trial.standing.verdict() if trial.standing else ""
            self.is_finished = True
            self.claim.write(self.claim.path, self.ranking().table().as_csv_file())

    def _read(self, run: TrialRun, defaults: Mapping[str, Any]) -> tuple[Plan, Corpus, Settings]:
        self.runner.check()
        plan = Plan(self._sources, {**self._choices, **run.varied}, defaults=defaults)
        corpus, settings = plan.read_text(self.runner.check)
        self._sources = corpus.origin.sources or self._sources  # standard input is now a file
        return replace(plan, sources=self._sources), corpus, settings

    def _check_fields(self) -> None:
        """A field that cannot be predicted is refused before anything is trained."""
        for task in self.tasks:
            if isinstance(task, FieldTask):
                task.questions(*self._read(self.runs[0], {})[1:])

    def _begun(self, run: TrialRun) -> Begun | None:
        with suppress(UsageError):  # planning it reports that
            plan, corpus, settings = self._read(run, {})
            return begun_trial(self.folder, run.varied, corpus.origin, settings, plan.choices)
        return None

    def _plan(self, run: TrialRun, own: Begun | None, begun: list[Begun]) -> None:
        nearest = own or next(iter(begun), None)
        try:
            plan, corpus, settings = self._read(run, nearest.defaults if nearest else {})
            for task in self.tasks:
                if isinstance(task, HitRate) and task.predicts and settings.objective == "hierarchical":
                    raise UsageError(f"{task.name} needs output vectors, which a hierarchical model lacks.")
        except UsageError as error:  # settings that do not go together
            run.state, run.error = "failed", str(error)
            return
        output = own.output if own else new_trial_path(self.folder, run.varied, corpus.origin, settings)
        run.plan = replace(plan, output=output)
        run.settings = settings.as_dict()
        marks = [output.with_suffix(".diverged")]
        if not own and any(other.is_of_older_format for other in begun):  # whose names cannot be worked out again
            marks += files_named_after(self.folder, run.varied, ".diverged")
        for mark in marks:
            with suppress(OSError):
                run.error, run.state = mark.read_text("utf-8"), "diverged"
        try:
            model = read_model(output)
        except W2VError:  # missing or damaged, so it is trained
            return
        self._score(run, output, model)

    def _end(self, run: TrialRun, error: W2VError | None) -> None:
        assert run.plan and run.plan.output
        if error is None:
            self._score(run, run.plan.output, read_model(run.plan.output))
            self._compare()
            return
        run.state = "diverged" if isinstance(error, DivergedError) else "failed"
        run.error = str(error)
        if run.state == "diverged":  # other failures may pass, and are tried again next time
            with atomic_write(run.plan.output.with_suffix(".diverged")) as file:
                file.write(run.error.encode())

    def _score(self, run: TrialRun, output: Path, model: Model) -> None:
        assert model.record
        run.scores = [score(Embedding(model), task, restrict=self._restrict) for task in self.tasks]
        run.settings = model.record.settings.as_dict()
        run.seconds = model.record.progress.seconds
        run.state = "done"
        run.error = " ".join(model.record.warnings)
        if not run_index.entry_for(output):
            run_index.register(output, name=f"{self.folder.name}: {label(run.varied)}")
        run_index.add_scores(output, model, run.scores)

    def _enter(self, trial: Trial) -> None:
        for run in trial.runs:
            assert run.path
            self._standings.add(trial.label(), partial(_embedding, run.path), run.scores[0])
        trial.scores = [mean_score(scores) for scores in zip(*(run.scores for run in trial.runs), strict=True)]
        self._compared.append(trial)

    def _compare(self) -> None:
        """Rank the trials that are done, if there are new ones."""
        if not (new := [trial for trial in self.trials if trial.state == "done" and not trial.scores]):
            return
        for trial in new:
            self._enter(trial)
        entered = iter(self._standings.entered())
        means, texts = [], []
        alike: defaultdict[str, list[Score]] = defaultdict(list)  # the scores of runs that differ only by seed
        for trial in self._compared:
            standings, own_texts = zip(*islice(entered, self._seeds), strict=True)
            scores = [standing.score for standing in standings]
            means.append(replace(standings[0], score=mean_score(scores)))
            texts.append(own_texts[0])
            alike[label(trial.varied | {"seed": ""})] += scores
        compared = compared_settings(means, texts, self._seeds, SeedNoise.of(list(alike.values())))
        for trial, standing in zip(self._compared, compared, strict=True):
            trial.standing = standing


def _embedding(path: Path) -> Embedding:
    return Embedding(read_model(path))
