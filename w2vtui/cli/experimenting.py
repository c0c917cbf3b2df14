"""runs, compare, replicas and sweep."""

from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.curves import runs_finding
from w2vtui.analysis.score_findings import comparison_finding
from w2vtui.cli import flags
from w2vtui.cli.evaluating import compare_scores
from w2vtui.cli.flags import choices_of, command, count, one_of, option, positive, switch
from w2vtui.cli.opening import COLUMNS, open_model, open_tasks
from w2vtui.cli.output import insist, print_json, print_table, report, showing, showing_table, tell
from w2vtui.cli.overwriting import announcing, policy_of, with_config
from w2vtui.cli.presenting import present_from
from w2vtui.corpus.locations import as_sources
from w2vtui.display import printable, shell_line
from w2vtui.errors import CancelledError, UsageError, W2VError
from w2vtui.evaluation.standings import ABOUT_CHANCE
from w2vtui.experiments import run_index
from w2vtui.experiments.replicas import KINDS, Replication, load_replicas
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations
from w2vtui.files.catalog import locate
from w2vtui.pipeline.run import stopping_on_signals
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Inputs
from w2vtui.vectors.answers import QueryOptions, ask
from w2vtui.vectors.comparison import compare
from w2vtui.vectors.query_syntax import quoted


@command(
    option("--sort", default="date", metavar="BY", help="date, name, corpus, time, dim, or a score's name"),
    one_of(
        option("--rename", nargs=2, metavar=("RUN", "NAME"), help="RUN is a name or a path"),
        option("--delete", metavar="RUN", help="delete its model and replicas"),
        option("--command", metavar="RUN", help="print a command that trains it again"),
        option("--diff", nargs="+", metavar="RUN", help="show the settings that differ"),
        option("--curves", nargs="+", metavar="RUN", help="give their loss curves, which -o draws"),
    ),
    option("--eval", dest="sets", action="append", metavar="SET", help="with --diff, compare the runs' scores on this"),
    COLUMNS,
    switch("--yes", "confirm --delete"),
    flags.FINDING,
    flags.FIGURE,
)
def runs(args: Namespace) -> None:
    if args.sets and not args.diff:
        raise UsageError("--eval goes with --diff.")
    if (args.output or args.explain) and not (args.curves or args.sets):
        raise UsageError("-o and --explain go with --curves or --eval.")
    if args.curves:
        chosen = [run_index.find(name) for name in args.curves]
        present_from(args, run_index.with_runs(Inputs(), chosen), runs_finding(chosen))
    elif args.rename:
        run_index.rename(run_index.find(args.rename[0]), args.rename[1])
    elif args.delete:
        entry = run_index.find(args.delete)
        if not args.yes:
            raise UsageError(f"This would delete {entry.path} and its replicas.", "Add --yes to confirm.")
        run_index.delete(entry)
    elif args.command:
        print(printable(run_index.find(args.command).command()))
    elif args.diff:
        chosen, tasks = [run_index.find(name) for name in args.diff], open_tasks(args.sets or [], args.columns)
        if not tasks:
            report(args, run_index.differences(chosen))
            return
        if not (args.json or args.csv or args.output):
            print_table(run_index.differences(chosen))
            print()
        compare_scores(args, [(entry.name, str(entry.path)) for entry in chosen], tasks)
    else:
        entries = run_index.ordered(run_index.entries(), args.sort)
        report(args, run_index.detailed_overview(entries, args.csv), [entry.as_json() for entry in entries])


@command(
    option("first", metavar="A"),
    option("second", metavar="B"),
    option("--min-count", type=count, metavar="N", help="the frequency floor (default: by corpus size)"),
    option("--word", help="show this word's neighbours side by side"),
    flags.top(20, "words"),
    flags.LIMIT,
    flags.MATRIX,
    flags.FINDING,
    flags.FIGURE,
)
def compare_models(args: Namespace) -> None:
    if args.word and (args.output or args.explain):
        raise UsageError("-o and --explain do not go with --word.", "Use `w2vtui query` on each model.")
    embeddings = [open_model(name, args.limit) for name in (args.first, args.second)]
    if args.word:
        answers = [
            ask(embedding, quoted(args.word), QueryOptions(args.top, args.matrix)).table for embedding in embeddings
        ]
        rows = [(*a[:2], *b[:2]) for a, b in zip(answers[0].rows, answers[1].rows, strict=False)]
        sides = {"a": answers[0].records(), "b": answers[1].records()}
        report(args, Table(("in A", "score", "in B", "score"), rows), sides)
        return
    copies = [
        load_replicas(Path(name), embedding.model)
        for name, embedding in zip((args.first, args.second), embeddings, strict=True)
    ]
    first, second = (embedding.vectors(args.matrix) for embedding in embeddings)
    result = compare(first, second, args.min_count, [[copy.vectors(args.matrix) for copy in group] for group in copies])
    tell(result.describe())
    names, inputs = (args.first, args.second), Inputs()
    for name, embedding in zip(names, embeddings, strict=True):
        inputs = inputs.with_model(embedding.model, locate(name))
    present_from(args, inputs, comparison_finding(names, embeddings, args.matrix, result, args.top))


def _interrupted() -> KeyboardInterrupt:
    insist("Stopped. The same command goes on from here.")
    return KeyboardInterrupt()


@command(
    option("model", type=Path, metavar="MODEL"),
    option("-n", "--count", type=positive, default=5, metavar="N", help="how many (default: 5)"),
    option("--by", choices=KINDS, default="seed", help="documents also resamples the text"),
    flags.SCHEDULER,
    flags.JSON,
)
def replicas(args: Namespace) -> None:
    job = Replication(args.model, args.count, args.by, args.scheduler)
    try:
        with stopping_on_signals(job.stop), showing(lambda: (job.status(), None)):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    tell(f"{job.status()}. `w2vtui query {shell_line([str(args.model)])} WORD` and `compare` now use them.")
    if args.json:
        print_json([{"model": str(path)} for path in job.outputs])


@command(
    flags.CORPUS,
    option("--vary", action="append", required=True, metavar="NAME=VALUES", help="dim=50,100 or lr=0.01..0.1"),
    option("--random", type=positive, metavar="N", help="try N random points, not the whole grid"),
    option(
        "--eval", dest="sets", action="append", required=True, metavar="SET", help=f"{flags.SET_HELP}; the first ranks"
    ),
    option("-o", "--output", type=Path, required=True, metavar="DIR", help="a folder for the models"),
    flags.RESTRICT,
    COLUMNS,
    flags.SCHEDULER,
    flags.FORCE,
    flags.TABLE,
    flags.settings(),
)
def sweep(args: Namespace) -> None:
    choices = choices_of(args)
    varied = variations(args.vary, args.random, choices.get("seed", 1))
    # The sweep's own folder, from an earlier run, is no corpus even if it has a sample's name.
    sources = [
        name if Path(name) == args.output else source
        for name, source in zip(args.corpus, as_sources(args.corpus), strict=True)
    ]
    tasks = open_tasks(args.sets, args.columns)
    inputs = with_config(args, Inputs([(Path(name), "a set of questions") for name in args.sets]))
    job = Sweep(
        sources, choices, varied, tasks, args.output, args.scheduler, args.restrict, inputs, policy_of(args), args.force
    )

    def stop() -> None:
        job.stop()
        if not any(trial.plan for trial in job.trials):  # it may be waiting for input that never comes
            raise CancelledError

    try:
        with announcing(job.claim), stopping_on_signals(stop), showing_table(job.table, job.status):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    for trial in job.trials:
        if trial.error:
            insist(f"Note: {trial.label()}: {trial.error}")
    if args.json or args.csv:
        report(args, job.table(), [trial.as_json() for trial in job.ranked()])
    else:
        print_table(job.table())
    if not (best := job.ranked()[0].path):
        raise W2VError("No trial finished.")
    ties = sum(bool(trial.standing and trial.standing.within_chance) for trial in job.trials)
    tell(f"The best is {best}." + f" Within chance of it: {ties} of the others. {ABOUT_CHANCE}" * (len(job.trials) > 1))
