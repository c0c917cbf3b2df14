"""runs, compare, replicas and sweep."""

import shlex
from argparse import Namespace
from pathlib import Path

from w2vtui.cli.exploring import open_model, open_tasks
from w2vtui.cli.output import print_json, print_table, report, showing, showing_table, tell
from w2vtui.cli.parser import choices_of
from w2vtui.cli.signals import stopping_on_signals
from w2vtui.display import printable
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments import library
from w2vtui.experiments.replicas import Replication, load_replicas
from w2vtui.experiments.run import CancelledError
from w2vtui.experiments.search import variations
from w2vtui.experiments.sweep import Sweep
from w2vtui.files.table import Table
from w2vtui.vectors.answers import Options, ask
from w2vtui.vectors.comparison import compare
from w2vtui.vectors.query_syntax import quoted


def runs(given: Namespace) -> None:
    if given.rename:
        library.rename(library.find(given.rename[0]), given.rename[1])
    elif given.delete:
        entry = library.find(given.delete)
        if not given.yes:
            raise UsageError(f"This would delete {entry.path} and its replicas.", "Add --yes to confirm.")
        library.delete(entry)
    elif given.command:
        print(printable(library.find(given.command).command()))
    elif given.diff:
        report(given, library.differences([library.find(name) for name in given.diff]))
    else:
        entries = library.ordered(library.entries(), given.sort)
        report(given, library.overview(entries), [entry.as_json() for entry in entries])


def compare_models(given: Namespace) -> None:
    models = [open_model(name, given.limit) for name in (given.first, given.second)]
    if given.word:
        answers = [ask(model.embedding, quoted(given.word), Options(given.top, given.matrix)).table for model in models]
        rows = [(*a[:2], *b[:2]) for a, b in zip(answers[0].rows, answers[1].rows, strict=False)]
        sides = {"a": answers[0].records(), "b": answers[1].records()}
        report(given, Table(("in A", "score", "in B", "score"), rows), sides)
        return
    copies = [load_replicas(Path(name), model) for name, model in zip((given.first, given.second), models, strict=True)]
    first, second = (model.embedding.vectors(given.matrix) for model in models)
    result = compare(
        first, second, given.min_count, [[copy.vectors(given.matrix) for copy in group] for group in copies]
    )
    tell(result.describe())
    table = Table(result.table.columns, result.table.rows[: given.top])
    facts = {"method": result.method, "shared": len(result.table.rows), "min_count": result.floor}
    report(given, table, {"changed": table.records(), **facts})


def _interrupted() -> KeyboardInterrupt:
    tell("Stopped. The same command goes on from here.")
    return KeyboardInterrupt()


def replicas(given: Namespace) -> None:
    job = Replication(given.model, given.count, given.by, given.scheduler)
    try:
        with stopping_on_signals(job.stop), showing(lambda: (job.status(), None)):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    tell(f"{job.status()}. `w2vtui query {shlex.quote(str(given.model))} WORD` and `compare` now use them.")
    if given.json:
        print_json([{"model": str(path)} for path in job.outputs])


def sweep(given: Namespace) -> None:
    choices = choices_of(given)
    varied = variations(given.vary, given.random, choices.get("seed", 1))
    job = Sweep(given.corpus, choices, varied, open_tasks(given.sets), given.output, given.scheduler, given.restrict)

    def stop() -> None:
        job.stop()
        if not any(trial.plan for trial in job.trials):  # it may be waiting for input that never comes
            raise CancelledError

    try:
        with stopping_on_signals(stop), showing_table(job.table, job.status):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    for trial in job.trials:
        if trial.error:
            tell(f"Note: {trial.label()}: {trial.error}")
    if given.json or given.csv:
        report(given, job.table(), [trial.as_json() for trial in job.ranked()])
    else:
        print_table(job.table())
    if not (best := job.ranked()[0].path):
        raise W2VError("No trial finished.")
    tell(f"The best is {best}.")
