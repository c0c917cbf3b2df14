"""query."""

import sys
from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.answer_finding import answer_finding
from w2vtui.cli import flags
from w2vtui.cli.asking import ANSWERS, options_of
from w2vtui.cli.flags import command, option
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import insist, print_json
from w2vtui.cli.presenting import present
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments.replicas import load_replicas
from w2vtui.vectors.answers import ask_with_replicas


@command(
    flags.MODEL,
    option("expression", metavar="EXPRESSION", help='such as "king - man + woman"; - reads one a line'),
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
                insist(f"Error: {error}")
                if args.json:  # keeps answers in step with queries
                    print_json({"error": str(error)})
            if not args.json:
                print(flush=True)
    if failures:
        raise W2VError(f"{counted(failures, 'line')} could not be answered.")
