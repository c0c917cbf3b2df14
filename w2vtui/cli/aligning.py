"""align."""

from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.alignment import align as align_models
from w2vtui.analysis.alignment import inputs_of_alignment
from w2vtui.analysis.question import Subject
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.named_files import open_model, writing
from w2vtui.cli.output import showing, tell
from w2vtui.cli.questions import present
from w2vtui.display import shell_line
from w2vtui.experiments.run_index import pin_scores
from w2vtui.files.atomic import check_writable
from w2vtui.files.catalog import locate
from w2vtui.storage.outputs import MODEL, Output


@command(
    option("model", metavar="A", help="the model or vector file to turn"),
    option("other", metavar="B", help="the one whose space it is turned into"),
    option("-o", "--output", dest="out", type=Path, required=True, metavar="OUT", help="where to save A, turned"),
    option("--dictionary", type=Path, metavar="FILE", help="A's words with B's (default: the words that they share)"),
    flags.LIMIT,
    flags.FORCE,
    flags.FINDING,
)
def align(args: Namespace) -> None:
    check_writable(args.out)  # before a long load
    names = args.model, args.other
    first, second = (Subject(open_model(name, args.limit), locate(name), name, args.limit) for name in names)
    inputs = inputs_of_alignment(first, second, args.dictionary)
    with writing(args, [Output(args.out, MODEL)], inputs) as claim:
        with showing(lambda: ("aligning", None)):
            finding = align_models(first, second, args.dictionary)
            pin_scores(claim.path)
            claim.save_model(finding.details, claim.path)
        present(args, finding, inputs)
    tell(f"Saved {args.out}. Ask it with: {shell_line(['w2vtui', 'query', str(args.out), 'WORD', '--in', args.other])}")
