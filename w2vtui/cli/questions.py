"""The command of any declared question."""

import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial

from w2vtui.analysis.question import Question, Subject
from w2vtui.cli import flags
from w2vtui.cli.flags import Command
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import insist, print_json, progress_bar, tell
from w2vtui.cli.presenting import present
from w2vtui.display import counted, printable
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.catalog import locate


def _answer(args: Namespace, question: Question, subject: Subject) -> None:
    with progress_bar("working") as progress:
        finding = question.ask(subject, progress)
    if finding.summary:
        tell(finding.summary)
    if finding.headline and args.csv:
        tell(" ".join(finding.headline))
    elif finding.headline and not args.json:
        print(*map(printable, finding.headline), "", sep="\n", flush=True)
    shown = finding.shown() if finding.shown else None
    present(args, subject.embedding, finding, shown, header=shown is None or any(shown.columns))


def _answer_lines(args: Namespace, question: Question, name: str, subject: Subject) -> None:
    """Asks again for each line of standard input, as the value of one parameter."""
    subject.embedding.vectors(getattr(question, "matrix", None))  # a wrong --matrix is one error, not one a line
    failures = 0
    for line in sys.stdin.buffer:
        if text := line.decode("utf-8-sig", "replace").strip():
            try:
                _answer(args, replace(question, **{name: text}), subject)
            except W2VError as error:
                failures += 1
                insist(f"Error: {error}")
                if args.json:  # keeps answers in step with questions
                    print_json({"error": str(error)})
            if not args.json:
                print(flush=True)
    if failures:
        raise W2VError(f"{counted(failures, 'line')} could not be answered.")


def answer(kind: type[Question], args: Namespace) -> None:
    options = kind.options()
    given = {name: value for name, value in vars(args).items() if name in options}
    piped = [name for name, value in given.items() if options[name].reads_lines and value == "-"]
    question = kind(**given)
    if getattr(args, "output", None):
        if piped:
            raise UsageError("A figure shows one query.", "Give the query in place of -.")
        question = question.for_figure()
    question.check_files()
    embedding = open_model(args.model, args.limit, getattr(args, "labels", None))
    subject = Subject(embedding, locate(args.model), args.model, args.limit)
    if piped:
        _answer_lines(args, question, piped[0], subject)
    else:
        _answer(args, question, subject)


def command_of(kind: type[Question]) -> Command:
    own = [flags.declared(name, option, name not in kind.defaults()) for name, option in kind.options().items()]
    if kind.TAKES_LABELS:
        own.append(flags.LABELS)
    if kind.HAS_FIGURE:
        own.append(flags.output(flags.figure_or_svg if kind.SVG_BY_DEFAULT else flags.figure))
    return Command(partial(answer, kind), [flags.MODEL, *own, flags.FINDING])
