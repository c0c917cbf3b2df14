"""Gives a finding in the forms that were asked for."""

from argparse import Namespace

from w2vtui.cli.output import report, tell, tell_notes
from w2vtui.figures.finding import Finding
from w2vtui.files.table import Table
from w2vtui.vectors.embedding import Embedding


def present(
    args: Namespace, embedding: Embedding, finding: Finding, shown: Table | None = None, header: bool = True
) -> None:
    """`shown` stands for the finding's table on a terminal."""
    tell_notes(finding.notes)
    report(args, finding.table if shown is None or args.json or args.csv else shown, finding.as_json, header)
    if args.explain:
        tell(f"Method: {finding.method}")
        tell(f"Command: {finding.command(args.model)}")
