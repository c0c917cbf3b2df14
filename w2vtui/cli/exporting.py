"""export."""

from argparse import Namespace
from pathlib import Path

from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import tell, tell_notes
from w2vtui.cli.overwriting import writing
from w2vtui.files.atomic import check_writable
from w2vtui.files.catalog import locate
from w2vtui.storage.exporters import FORMATS, Export
from w2vtui.storage.outputs import Inputs


@command(
    flags.MODEL,
    option("output", type=Path, metavar="OUT"),
    option("--format", choices=FORMATS, default="text", help="default: text"),
    flags.MATRIX,
    flags.LABELS,
    flags.CLUSTERS,
    flags.top(10, "neighbours of each word"),
    flags.FORCE,
)
def export_model(args: Namespace) -> None:
    check_writable(args.output)  # before a long load
    embedding = open_model(args.model, args.limit, args.labels)
    export = Export(embedding, args.output, args.format, args.matrix, args.top, args.clusters)
    inputs = Inputs().with_model(embedding.model, locate(args.model)).with_file(args.labels, "the table of labels")
    with writing(args, export.outputs(), inputs):
        tell_notes(export.write())
    tell(f"Wrote {len(embedding.vocabulary):,} words to {args.output}.")
