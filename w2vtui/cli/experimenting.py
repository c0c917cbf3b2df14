"""runs, replicas and sweep."""

from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.curves import runs_finding
from w2vtui.analysis.question import Subject
from w2vtui.analysis.scores import Evaluation
from w2vtui.cli import flags
from w2vtui.cli.flags import choices_of, command, one_of, option, positive, switch
from w2vtui.cli.named_files import announcing, open_model, policy_of, with_config
from w2vtui.cli.output import (
    insist,
    print_json,
    print_table,
    progress_bar,
    report,
    showing,
    showing_table,
    tell,
    tell_notes,
)
from w2vtui.cli.questions import give_answer, present
from w2vtui.corpus.locations import as_sources
from w2vtui.display import printable, shell_line
from w2vtui.errors import CancelledError, UsageError, W2VError
from w2vtui.evaluation.question_sets import RESTRICT
from w2vtui.evaluation.tasks import COLUMNS_HELP, SET_HELP, notes_of, open_tasks
from w2vtui.experiments import run_cleanup, run_index, run_ranking, run_tables
from w2vtui.experiments.keeping import Keeping, check_keeping, trial_to_keep, unseen_by
from w2vtui.experiments.ranking import Ranking
from w2vtui.experiments.replicas import KINDS, Replication
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations
from w2vtui.pipeline.run import stopping_on_signals
from w2vtui.storage.outputs import Inputs

_COLUMNS = option("--columns", default="", metavar="NAMES", help=COLUMNS_HELP)


def _sorted(listed: list[run_index.Entry], by: str) -> list[run_index.Entry]:
    if by in run_ranking.ORDERS:
        return run_ranking.ordered(listed, by)
    with progress_bar("scoring") as progress:
        ranking = run_ranking.rank(listed, by, progress)
    tell_notes(ranking.notes)
    return ranking.applied(listed)


def _differences(args: Namespace, chosen: list[run_index.Entry]) -> None:
    """The settings that differ and, if sets are named, what `eval --against` gives."""
    if not args.sets:
        report(args, run_tables.differences(chosen))
        return
    first, *others = (Subject(open_model(str(entry.path)), entry.path, entry.name) for entry in chosen)
    if not (args.json or args.csv or args.output):
        print_table(run_tables.differences(chosen))
        print()
    args.model = str(first)
    give_answer(args, Evaluation(args.sets, columns=args.columns, against=tuple(others)), first)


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
    _COLUMNS,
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
        present(args, runs_finding(chosen), run_index.with_runs(Inputs(), chosen))
    elif args.rename:
        run_index.rename(run_index.find(args.rename[0]), args.rename[1])
    elif args.delete:
        entry = run_index.find(args.delete)
        if not args.yes:
            raise UsageError(f"This would delete {entry.path} and its replicas.", "Add --yes to confirm.")
        run_cleanup.delete(entry)
    elif args.command:
        print(printable(run_index.find(args.command).command()))
    elif args.diff:
        _differences(args, [run_index.find(name) for name in args.diff])
    else:
        entries = _sorted(run_index.entries(), args.sort)
        report(args, run_tables.detailed_overview(entries, args.csv), [entry.as_json() for entry in entries])


def _interrupted() -> KeyboardInterrupt:
    insist("Stopped. The same command goes on from here.")
    return KeyboardInterrupt()


@command(
    option("model", type=Path, metavar="MODEL"),
    option("-n", "--count", type=positive, default=5, metavar="N", help="how many (default: 5)"),
    option("--by", choices=KINDS, default="seed", help="documents also resamples the text"),
    flags.TEXT_PLACE,
    flags.SCHEDULER,
    flags.JSON,
)
def replicas(args: Namespace) -> None:
    job = Replication(args.model, args.count, args.by, args.scheduler)
    if args.text_at:
        open_model(str(args.model), text_at=args.text_at)
    try:
        with stopping_on_signals(job.stop), showing(lambda: (job.status(), None)):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    tell(f"{job.status()}. `w2vtui query {shell_line([str(args.model)])} WORD` and `compare` now use them.")
    if args.json:
        print_json([{"model": str(path)} for path in job.outputs])


def _keep(job: Keeping) -> None:
    try:
        with stopping_on_signals(job.stop), showing(lambda: (job.status(), None)):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    for path in job.replaced:
        tell(f"Replaced {path}.")
    tell(job.outcome())


def _next_step(ranking: Ranking) -> str:
    first, *ties = ranking.contenders()
    keep = "--keep MODEL --choose NAME=VALUE saves one" if ties else "--keep MODEL saves it"
    if unseen := unseen_by(first):
        keep += f", trained again with {unseen}"
    return f"More --seeds or questions may part them. {keep}." if ties else f"{keep}."


@command(
    flags.CORPUS,
    option("--vary", action="append", required=True, metavar="NAME=VALUES", help="dim=50,100 or lr=0.01..0.1"),
    option("--random", type=positive, metavar="N", help="try N random points, not the whole grid"),
    option("--eval", dest="sets", action="append", required=True, metavar="SET", help=f"{SET_HELP}; the first ranks"),
    option("-o", "--output", type=Path, required=True, metavar="DIR", help="a folder for the models"),
    option("--seeds", type=positive, default=1, metavar="N", help="train each setting N times, and rank its mean"),
    option("--keep", type=Path, metavar="MODEL", help="save the winner here, trained on all the data"),
    option("--choose", default="", metavar="NAME=VALUE", help="with --keep, the trial to keep where there are ties"),
    option("--restrict", type=positive, default=RESTRICT, metavar="N", help="score within the first N words"),
    _COLUMNS,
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
    tell_notes(notes_of(tasks))
    inputs, policy = with_config(args, Inputs()), policy_of(args)
    job = Sweep(
        sources, choices, varied, tasks, args.output, args.scheduler, args.restrict, inputs, policy, args.force,
        args.seeds,
    )  # fmt: skip
    check_keeping(job, args.keep, args.choose, inputs)

    def stop() -> None:
        job.stop()
        if not any(run.plan for run in job.runs):  # it may be waiting for input that never comes
            raise CancelledError

    try:
        with announcing(job.claim), stopping_on_signals(stop), showing_table(lambda: job.ranking().shown(), job.status):
            job.execute()
    except CancelledError:
        raise _interrupted() from None
    tell_notes(job.notes())
    ranking = job.ranking()
    if not (args.json or args.csv):
        print_table(ranking.shown())
    try:
        if not ranking.contenders():
            raise W2VError("No trial finished.")
        tell(ranking.conclusion())
        if args.keep:
            _keep(Keeping(job, trial_to_keep(job, args.choose), args.keep, inputs, policy))
        else:
            tell(_next_step(ranking))
    finally:  # the ranking stands, whatever became of keeping
        if args.json or args.csv:
            report(args, ranking.table(), ranking.as_json())
