"""export."""

import os
from argparse import Namespace

from w2vtui.cli.exploring import open_model
from w2vtui.cli.output import tell, tell_notes
from w2vtui.errors import UsageError
from w2vtui.files.atomic import check_writable
from w2vtui.storage.exporters import export
from w2vtui.storage.table_exports import export_neighbours
from w2vtui.vectors.clusters import cluster


def export_model(given: Namespace) -> None:
    check_writable(given.output)
    if given.output.exists() and os.path.lexists(given.model) and given.output.samefile(given.model):
        raise UsageError(
            f"{given.output} is the model itself, which the export would overwrite.", "Choose another name."
        )
    vectors = open_model(given.model, given.limit, given.labels).embedding.vectors(given.matrix)
    if given.format == "clusters":
        cluster(vectors, given.clusters).table().save(given.output)
    elif given.format == "neighbours":
        export_neighbours(vectors, given.output, given.top)
    else:
        tell_notes(export(vectors, given.output, given.format))
    tell(f"Wrote {len(vectors):,} words to {given.output}.")
