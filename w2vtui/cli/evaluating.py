"""eval."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from w2vtui.analysis.score_findings import scores_finding
from w2vtui.analysis.standings_finding import about_standings, shown_standings, standings_finding
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option, switch
from w2vtui.cli.opening import COLUMNS, open_model, open_tasks
from w2vtui.cli.output import insist, print_table, showing, tell_notes
from w2vtui.cli.presenting import present, present_from
from w2vtui.errors import UsageError
from w2vtui.evaluation import tasks as scoring
from w2vtui.evaluation.question_sets import RESTRICT
from w2vtui.evaluation.standings import ABOUT_CHANCE, Standings
from w2vtui.experiments import run_index
from w2vtui.files.catalog import locate
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Inputs
from w2vtui.vectors.embedding import Embedding, flags_for


@command(
    flags.MODEL,
    option("sets", nargs="+", metavar="SET", help=flags.SET_HELP),
    flags.MATRIX,
    flags.RESTRICT,
    COLUMNS,
    option("--against", action="append", metavar="MODEL", help="compare with this model, on the words that both know"),
    switch("--sections", "show each section of the analogies"),
    switch("--mistakes", "list the questions that were answered wrongly"),
    flags.FINDING,
    flags.FIGURE,
)
def evaluate_sets(args: Namespace) -> None:
    if args.against and (args.sections or args.mistakes):
        raise UsageError("--sections and --mistakes do not go with --against.")
    tasks = open_tasks(args.sets, args.columns)
    if args.against:
        compare_scores(args, [(name, name) for name in (args.model, *args.against)], tasks)
        return
    embedding = open_model(args.model, args.limit)
    with showing(lambda: ("scoring", None)):
        scores = [scoring.score(embedding, task, args.matrix, args.restrict) for task in tasks]
    if args.matrix is None and args.limit is None:
        run_index.add_scores(Path(args.model), embedding.model, scores)
    finding = scores_finding(embedding, args.matrix, scores, args.restrict, args.sections)
    if args.mistakes:
        if len(scores) > 1:
            raise UsageError("--mistakes takes one set at a time.")
        table, arguments = scores[0].mistake_table(), [*finding.arguments, "--mistakes"]
        present(args, embedding, replace(finding, table=table, arguments=arguments, chart=None, as_json=None))
        return
    shown = [part for score in scores for part in [*(score.sections if args.sections else []), score]]
    rows = [(part.name, part.text(), part.answered, part.total, part.interval_text()) for part in shown]
    present(args, embedding, finding, Table(("name", "score", "answered", "total", "95% interval"), rows))


def compare_scores(args: Namespace, models: Sequence[tuple[str, str]], tasks: Sequence[scoring.Task]) -> None:
    """`models` are names to show, each with its file."""
    matrix, limit, restrict = (getattr(args, name, None) for name in ("matrix", "limit", "restrict"))
    embeddings, inputs, by_set = [open_model(path, limit) for _, path in models], Inputs(), []
    for (_, path), embedding in zip(models, embeddings, strict=True):
        inputs = inputs.with_model(embedding.model, locate(path))
    with showing(lambda: ("scoring", None)):
        for task in tasks:
            standings = Standings(task, matrix, restrict or RESTRICT)
            for at, (name, _) in enumerate(models):
                load: Callable[[], Embedding] = partial(embeddings.__getitem__, at)
                standings.add(name, load)
            by_set.append(standings.results())
    arguments = ["eval", models[0][1], *args.sets, *(f"--against={path}" for _, path in models[1:])]
    arguments += flags_for(matrix=matrix, restrict=restrict != RESTRICT and restrict, columns=",".join(args.columns))
    finding = standings_finding(by_set, arguments)
    if args.json or args.csv or args.output:
        present_from(args, inputs, finding)
    else:
        for at, results in enumerate(by_set):
            print("\n" * bool(at), end="")
            print_table(Table(("",), [(about_standings(results),)]), header=False)
            print_table(shown_standings(results))
        if args.explain:
            insist(f"Method: {finding.method}")
            insist(f"Command: {finding.command(None, limit=limit)}")
    tell_notes([ABOUT_CHANCE])
