"""`sweep`, as the command does it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from w2vtui.api.functions import sources_of
from w2vtui.api.model import PathLike, policy_of, warn
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError, W2VError
from w2vtui.evaluation.question_sets import RESTRICT
from w2vtui.evaluation.tasks import notes_of, open_tasks
from w2vtui.experiments.keeping import Keeping, check_keeping, trial_to_keep
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import label, split_settings, variations
from w2vtui.progress_display import showing
from w2vtui.settings import checked_choices, read_config
from w2vtui.storage.outputs import Inputs


def _as_flags(vary: Mapping[str, Any] | Sequence[str] | str) -> list[str]:
    if not isinstance(vary, Mapping):
        return split_settings(vary) if isinstance(vary, str) else list(vary)
    return [
        f"{name}={values if isinstance(values, str) or not isinstance(values, Iterable) else _joined(values)}"
        for name, values in vary.items()
    ]


def _joined(values: Iterable[Any]) -> str:
    return ",".join(map(str, values))


def sweep(
    corpus: PathLike | Iterable[Any],
    *,
    vary: Mapping[str, Any] | Sequence[str] | str,
    eval: PathLike | Sequence[PathLike],
    output: PathLike,
    seeds: int = 1,
    random: int | None = None,
    keep: PathLike | None = None,
    choose: Mapping[str, Any] | str = "",
    restrict: int = RESTRICT,
    columns: str = "",
    scheduler: str | None = None,
    config: PathLike | None = None,
    force: bool = False,
    progress: bool = False,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Train variations of the settings and rank them, as `w2vtui sweep --json` does. Keywords match the flags."""
    for name, count in {"seeds": seeds, "random": 1 if random is None else random, "restrict": restrict}.items():
        if not isinstance(count, int) or count < 1:
            raise UsageError(f"{name} must be a whole number of at least 1, not {count!r}.")
    choices = {**(read_config(Path(config)) if config else {}), **checked_choices(settings)}
    varied = variations(_as_flags(vary), random, choices.get("seed", 1))
    names = [eval] if isinstance(eval, str | os.PathLike) else eval
    tasks = open_tasks([str(name) for name in names], columns)
    if not tasks:
        raise UsageError("eval must name something to score on.")
    warn(notes_of(tasks))
    if isinstance(sources := sources_of(corpus), Corpus):
        choices.setdefault("tokenizer", "whitespace")  # as in `train`
    inputs, policy = Inputs().with_file(Path(config) if config else None, "the settings"), policy_of(force)
    job = Sweep(sources, choices, varied, tasks, Path(output), scheduler, restrict, inputs, policy, force, seeds)
    kept, chosen = Path(keep) if keep else None, choose if isinstance(choose, str) else label(choose)
    check_keeping(job, kept, chosen, inputs)

    def execute(work: Sweep | Keeping) -> None:
        with showing(lambda: (work.status(), None), leave=True) if progress else nullcontext():
            work.execute()

    execute(job)
    warn(job.notes())
    if not job.ranking().contenders():
        raise W2VError("No trial finished.", job.trials[0].error)
    if kept:
        execute(Keeping(job, trial_to_keep(job, chosen), kept, inputs, policy))
    return job.ranking().as_json()
