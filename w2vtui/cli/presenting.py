"""Gives a finding in the forms that were asked for."""

from argparse import Namespace
from pathlib import Path

from w2vtui.cli.flags import choices_of
from w2vtui.cli.output import insist, report, showing, tell, tell_notes
from w2vtui.cli.overwriting import writing
from w2vtui.errors import W2VError
from w2vtui.files.catalog import locate
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import PICTURE, Inputs, Output
from w2vtui.vectors.embedding import Embedding


def present(
    args: Namespace, embedding: Embedding, finding: Finding, shown: Table | None = None, header: bool = True
) -> None:
    """`shown` stands for the finding's table on a terminal."""
    inputs = Inputs().with_model(embedding.model, locate(args.model)) if getattr(args, "output", None) else Inputs()
    present_from(args, inputs, finding, shown, header)


def present_from(
    args: Namespace, inputs: Inputs, finding: Finding, shown: Table | None = None, header: bool = True
) -> None:
    """For a finding that does not come from one model. `inputs` are what a figure must not overwrite."""
    output, labels = getattr(args, "output", None), getattr(args, "labels", None)
    tell_notes(finding.notes)
    if output:
        _save(args, output, inputs.with_training([], {"labels": labels, **choices_of(args)}), finding)
    if args.json or args.csv or not output:
        report(args, finding.table if shown is None or args.json or args.csv else shown, finding.as_json, header)
    if args.explain:
        model, limit = getattr(args, "model", None), getattr(args, "limit", None)
        insist(f"Method: {finding.method}")
        if command := finding.command(model, limit=limit, labels=labels, output=output):
            insist(f"Command: {command}")


def _save(args: Namespace, path: Path, inputs: Inputs, finding: Finding) -> None:
    if finding.chart is None:
        raise W2VError("This result has nothing to draw.", "Leave out -o; --csv gives its numbers.")
    inputs = inputs.with_finding(finding)
    with writing(args, [Output(path, PICTURE)], inputs) as claim:
        with showing(lambda: ("drawing", None)):
            numbers, notes = save_figure(finding.chart, finding.table, claim, inputs, args.verbatim)
        tell_notes(notes)
    tell(f"Wrote {path}." + (f" Its numbers are in {numbers}." if numbers else ""))
