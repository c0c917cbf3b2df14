"""The command of any declared question, and the forms in which a command gives a finding."""

import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

from w2vtui.analysis.question import Question, Subject
from w2vtui.cli import flags
from w2vtui.cli.flags import Command
from w2vtui.cli.named_files import open_model, writing
from w2vtui.cli.output import insist, print_json, progress_bar, report, showing, tell, tell_notes
from w2vtui.corpus.study_file import holds_study
from w2vtui.display import counted, printable
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.catalog import locate
from w2vtui.results.finding import Finding
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import PICTURE, Inputs, Output


def _save_figure(args: Namespace, path: Path, finding: Finding, inputs: Inputs) -> None:
    if finding.chart is None:
        raise W2VError("This result has nothing to draw.", "Leave out -o; --csv gives its numbers.")
    with writing(args, [Output(path, PICTURE)], inputs) as claim:
        with showing(lambda: ("drawing", None)):
            numbers, notes = save_figure(finding, claim, inputs, args.title, args.verbatim)
        tell_notes(notes)
    tell(f"Wrote {path}. Its numbers are in {numbers}." if numbers else f"Wrote {path}.")


def present(args: Namespace, finding: Finding, inputs: Inputs) -> None:
    """Give a finding in the forms that were asked for. A figure overwrites neither its own inputs nor these."""
    model, limit, labels, output = (getattr(args, name, None) for name in ("model", "limit", "labels", "output"))
    if getattr(args, "title", "") and not output:
        raise UsageError("--title is for a figure.", "Add -o FIGURE.")
    if finding.summary:
        tell(finding.summary)
    if finding.headline and args.csv:
        tell(" ".join(finding.headline))
    elif finding.headline and not args.json:
        print(*map(printable, finding.headline), "", sep="\n", flush=True)
    tell_notes(finding.notes)
    if output:
        _save_figure(args, output, finding, inputs.with_file(labels, "the table of labels").with_finding(finding))
    if args.json or args.csv:
        report(args, finding.table, finding.as_json)
    elif not output or (finding.numbers and finding.numbers.columns != finding.table.columns):  # not in the figure
        shown = finding.shown() if finding.shown else finding.table
        report(args, shown, header=any(shown.columns))
    if args.explain:
        insist(f"Method: {finding.whole_method()}")
        title = output and args.title
        if command := finding.command(model, limit=limit, labels=labels, output=output, title=title):
            insist(f"Command: {command}")


def give_answer(args: Namespace, question: Question, subject: Subject) -> None:
    with progress_bar("working") as progress:
        finding = question.ask(subject, progress)
    is_saved = getattr(args, "output", None)
    present(args, finding, Inputs().with_model(subject.embedding.model, subject.path) if is_saved else Inputs())


def _answer_lines(args: Namespace, question: Question, name: str, subject: Subject) -> None:
    """Asks again for each line of standard input, as the value of one parameter."""
    subject.embedding.vectors(getattr(question, "matrix", None))  # a wrong --matrix is one error, not one a line
    failures = 0
    for line in sys.stdin.buffer:
        if text := line.decode("utf-8-sig", "replace").strip():
            try:
                give_answer(args, replace(question, **{name: text}), subject)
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
    if not holds_study(args.model):  # whose own lists it may name
        question.check_files()
    embedding = open_model(args.model, args.limit, getattr(args, "labels", None), args.text_at)
    subject = Subject(embedding, locate(args.model), args.model, args.limit)
    if piped:
        _answer_lines(args, question, piped[0], subject)
    else:
        give_answer(args, question, subject)


def command_of(kind: type[Question]) -> Command:
    own = [flags.declared(name, option, name not in kind.defaults()) for name, option in kind.options().items()]
    if kind.TAKES_LABELS:
        own.append(flags.LABELS)
    if kind.HAS_FIGURE:
        own.append(flags.output(flags.figure_or_svg if kind.SVG_BY_DEFAULT else flags.figure))
    return Command(partial(answer, kind), [flags.MODEL, flags.TEXT_PLACE, *own, flags.FINDING])
