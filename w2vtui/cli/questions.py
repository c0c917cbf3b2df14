"""The command of any declared question."""

from argparse import Namespace

from w2vtui.analysis.question import Question, Subject
from w2vtui.cli import flags
from w2vtui.cli.flags import Command
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import progress_bar, tell
from w2vtui.cli.presenting import present
from w2vtui.display import printable
from w2vtui.files.catalog import locate


def give_answer(args: Namespace, question: Question, subject: Subject) -> None:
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


def command_of(kind: type[Question]) -> Command:
    def handle(args: Namespace) -> None:
        question = kind(**{name: value for name, value in vars(args).items() if name in kind.options()})
        question.check_files()
        subject = Subject(open_model(args.model, args.limit), locate(args.model), args.model, args.limit)
        give_answer(args, question, subject)

    own = [flags.declared(name, option, name not in kind.defaults()) for name, option in kind.options().items()]
    return Command(handle, [flags.MODEL, *own, flags.FINDING, *([flags.FIGURE] if kind.HAS_FIGURE else [])])
