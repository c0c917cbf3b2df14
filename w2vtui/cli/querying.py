"""query and eval."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from w2vtui.analysis import scoring
from w2vtui.cli import flags
from w2vtui.cli.asking import ANSWERS, options_of
from w2vtui.cli.flags import command, option, switch
from w2vtui.cli.opening import open_model, open_tasks
from w2vtui.cli.output import print_json, tell
from w2vtui.cli.presenting import present
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments import run_index
from w2vtui.experiments.replicas import load_replicas
from w2vtui.files.table import Table
from w2vtui.vectors.answer_finding import answer_finding
from w2vtui.vectors.score_findings import scores_finding
from w2vtui.vectors.stability import ask_with_replicas


@command(
    flags.MODEL,
    option("expression", metavar="EXPRESSION", help="such as 'king - man + woman'; - reads one a line"),
    flags.LABELS,
    flags.top(10, "answers"),
    ANSWERS,
    flags.FINDING,
    flags.FIGURE,
)
def query(args: Namespace) -> None:
    if args.output and args.expression == "-":
        raise UsageError("A figure shows one query.", "Give the query in place of -.")
    embedding = open_model(args.model, args.limit, args.labels)
    replicas = load_replicas(Path(args.model), embedding.model)
    options = options_of(args)

    def answer(text: str) -> None:
        result = ask_with_replicas(embedding, replicas, text, options)
        finding = answer_finding(embedding, text, options, result)
        present(args, embedding, finding, header=result.kind == "grid" or bool(replicas))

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
    flags.FINDING,
    flags.FIGURE,
)
def evaluate_sets(args: Namespace) -> None:
    tasks, embedding = open_tasks(args.sets), open_model(args.model, args.limit)
    scores = [scoring.score(embedding, task, args.matrix, args.restrict) for task in tasks]
    if args.matrix is None and args.limit is None:
        run_index.add_scores(Path(args.model), scores)
    finding = scores_finding(embedding, args.matrix, scores, args.restrict, args.sections)
    if args.mistakes:
        if len(scores) > 1:
            raise UsageError("--mistakes takes one set at a time.")
        table, arguments = scores[0].mistake_table(), [*finding.arguments, "--mistakes"]
        present(args, embedding, replace(finding, table=table, arguments=arguments, chart=None, as_json=None))
        return
    shown = [part for score in scores for part in [*(score.sections if args.sections else []), score]]
    rows = [(part.name, part.text(), part.answered, part.total) for part in shown]
    present(args, embedding, finding, Table(finding.table.columns, rows))
