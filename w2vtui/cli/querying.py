"""query and eval."""

import sys
from argparse import Namespace
from pathlib import Path

from w2vtui.analysis import scoring
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option, positive, switch
from w2vtui.cli.opening import open_model, open_tasks
from w2vtui.cli.output import print_json, report, tell, tell_notes
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments import run_index
from w2vtui.experiments.replicas import load_replicas
from w2vtui.files.table import Table
from w2vtui.vectors.answers import Options
from w2vtui.vectors.stability import ask_with_replicas


@command(
    flags.MODEL,
    option("expression", metavar="EXPRESSION", help="such as 'king - man + woman'; - reads one a line"),
    flags.MATRIX,
    flags.LABELS,
    flags.top(10, "answers"),
    option("--method", choices=("3cosadd", "3cosmul"), default="3cosadd", help="how to solve analogies"),
    switch("--include-inputs", "let the query's own words be answers"),
    option("--min-count", type=positive, default=0, metavar="N", help="only answers seen this often"),
    option("--pattern", default="", metavar="REGEX", help="only answers that match, such as 'ing$'"),
    flags.TABLE,
)
def query(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit, args.labels)
    replicas = load_replicas(Path(args.model), embedding.model)
    options = Options(args.top, args.matrix, args.method, args.include_inputs, args.min_count, args.pattern)

    def answer(text: str) -> None:
        result = ask_with_replicas(embedding, replicas, text, options)
        tell_notes(result.notes)
        report(args, result.table, result.as_json(), header=result.kind == "grid" or bool(replicas))

    if args.expression != "-":
        answer(args.expression)
        return
    embedding.vectors(args.matrix)  # a wrong --matrix is one error, not one a line
    failures = 0
    for line in sys.stdin.buffer:
        if text := line.decode("utf-8-sig", "replace").strip():
            try:
                answer(text)
            except W2VError as error:
                failures += 1
                tell(f"Error: {error}")
                if args.json:  # keeps answers in step with queries
                    print_json({"error": str(error)})
            if not args.json:
                print(flush=True)
    if failures:
        raise W2VError(f"{counted(failures, 'line')} could not be answered.")


@command(
    flags.MODEL,
    option("sets", nargs="+", metavar="SET", help=flags.SET_HELP),
    flags.MATRIX,
    flags.RESTRICT,
    switch("--sections", "show each section of the analogies"),
    switch("--mistakes", "list the analogies that were answered wrongly"),
    flags.TABLE,
)
def evaluate_sets(args: Namespace) -> None:
    tasks, embedding = open_tasks(args.sets), open_model(args.model, args.limit)
    scores = [scoring.score(embedding, task, args.matrix, args.restrict) for task in tasks]
    if args.matrix is None and args.limit is None:
        run_index.add_scores(Path(args.model), scores)
    if args.mistakes:
        if len(scores) > 1:
            raise UsageError("--mistakes takes one set at a time.")
        report(args, scores[0].mistake_table())
        return
    shown = [part for score in scores for part in [*(score.sections if args.sections else []), score]]
    rows = [(part.name, part.score if args.csv else part.text(), part.answered, part.total) for part in shown]
    report(args, Table(("name", "score", "answered", "total"), rows), [score.as_json() for score in scores])
