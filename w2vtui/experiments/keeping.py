"""Keeps a sweep's trial as a model that has learned from all the data."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from w2vtui.display import listed, shell_line
from w2vtui.errors import CancelledError, UsageError, W2VError
from w2vtui.experiments.ranking import Trial
from w2vtui.experiments.run_index import note_saved
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import is_begun_run_of, is_named_by
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.pipeline.run_files import RunFiles, check_name
from w2vtui.storage.model_file import read_model
from w2vtui.storage.outputs import MODEL, Claim, Inputs, Output, Policy, replace_any
from w2vtui.storage.paths import partial_path

# The settings under which a run does not see all its text, and what it then lacks.
_WITHHOLDING = {"hold_out": "the held-out items", "validate": "the withheld words", "resample": "some documents"}


def unseen_by(trial: Trial) -> str:
    """What of the data a trial's models have not learned from, if anything."""
    return " and ".join(lacks for name, lacks in _WITHHOLDING.items() if trial.runs[0].settings.get(name))


def _named(sweep: Sweep, choose: str) -> Trial:
    found = [trial for trial in sweep.trials if is_named_by(trial.varied, choose)]
    if len(found) != 1:
        names = listed([shell_line([trial.label()]) for trial in found or sweep.trials])
        raise UsageError(f"{choose} names {len(found) or 'none'} of the trials.", f"Choose one of: {names}.")
    return found[0]


def check_keeping(sweep: Sweep, output: Path | None, choose: str, inputs: Inputs) -> None:
    """Refuse before the sweep what would be refused after it."""
    if choose and not output:
        raise UsageError("--choose says which trial to keep.", "Add --keep and a name for the model.")
    if choose:
        _named(sweep, choose)
    if output:
        check_name(output)
        Claim([Output(output, MODEL)], sweep.with_files(inputs).with_file(sweep.claim.path, "the table"), replace_any)


def trial_to_keep(sweep: Sweep, choose: str) -> Trial:
    """The one that is named, or else the winner. Among ties the choice is the user's."""
    ranking = sweep.ranking()
    found = [_named(sweep, choose)] if choose else ranking.contenders()
    if len(found) > 1:
        example = shell_line([found[0].label()])
        raise W2VError(
            "There is no winner, so no model was kept.",
            f"Add --choose {example}, or another of the ties. No trial is trained again.",
        )
    return found[0] if found else ranking.trials[0]


class Keeping:
    """Saves a trial's model under a name. One that had data withheld is first trained again, on all of it."""

    def __init__(self, sweep: Sweep, trial: Trial, output: Path, inputs: Inputs, policy: Policy) -> None:
        plan = trial.runs[0].plan
        if plan is None or trial.path is None:
            raise W2VError(f"{trial.label()} did not finish, so it cannot be kept.", trial.error)
        self.sweep, self.trial, self.output = sweep, trial, output
        self.replaced: list[Path] = []
        self._source = trial.path
        choices = {**plan.choices, **dict.fromkeys(_WITHHOLDING, False), "hold_out_latest": 0.0}
        self._plan = replace(plan, choices=choices, output=output)
        self._inputs, self._policy = sweep.with_files(inputs), policy
        self._run: Run | None = None
        self._is_stopping = False

    def stop(self) -> None:
        self._is_stopping = True
        if self._run:
            self._run.stop()

    def status(self) -> str:
        share = self._run.status()[1] if self._run and not self.trial.kept else None
        return f"keeping {self.output.name}" + (f": {share:.0%}" if share else "")

    def outcome(self) -> str:
        how = "trained again on all the data" if unseen_by(self.trial) else "which has learned from all the data"
        return f"Kept {self.trial.label()}, {how}, as {self.output}."

    def _resumed(self) -> Plan:
        with suppress(W2VError):
            stopped = read_model(partial_path(self.output))
            if is_begun_run_of(stopped, self._plan):
                return resuming(stopped, self.output, {})
        return self._plan

    def execute(self) -> None:
        """Raises CancelledError if it is stopped."""
        self.trial.kept = None
        files: RunFiles | None
        if unseen_by(self.trial):
            self._run = run = Run(self._resumed(), note_saved, policy=self._policy, inputs=self._inputs)
            if self._is_stopping or not run.execute().complete:
                raise CancelledError
            files = run.files
        else:
            files = RunFiles(self._plan, self._inputs, self._policy, note_saved)
            files.save(read_model(self._source))
        self.trial.kept = self.output
        self.replaced = files.claim.replaced if files else []
