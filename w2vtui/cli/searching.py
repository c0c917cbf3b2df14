"""search and embed."""

import shutil
import sys
import textwrap
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from w2vtui.analysis import search as searching
from w2vtui.analysis.passage_index import open_index
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.opening import open_model, open_study
from w2vtui.cli.output import progress_bar, tell, tell_notes
from w2vtui.cli.overwriting import writing
from w2vtui.cli.presenting import present
from w2vtui.display import counted
from w2vtui.files.atomic import check_writable
from w2vtui.files.catalog import locate
from w2vtui.results.table import Table
from w2vtui.storage.embedded_lines import embed_lines
from w2vtui.storage.outputs import MATRIX, Inputs, Output


def _for_reading(hits: list[searching.Hit]) -> Table:
    """On a terminal each passage is wrapped below its place. Elsewhere it is one line."""
    if not sys.stdout.isatty():
        return Table(("", "", ""), [(hit.score, hit.passage.place, hit.shown) for hit in hits])
    width, rows = min(max(shutil.get_terminal_size().columns - 10, 20), 110), list[tuple[float | None, str]]()
    for hit in hits:
        rows += [(hit.score, hit.passage.place), *((None, line) for line in textwrap.wrap(hit.shown, width))]
        rows.append((None, ""))
    return Table(("", ""), rows[:-1])


@command(
    flags.MODEL,
    option("text", metavar="TEXT", help='what to find, such as "a storm at sea"'),
    flags.top(10, "passages"),
    flags.MATRIX,
    flags.SCOPE,
    flags.FINDING,
)
def search(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
    study, vectors = open_study(args, embedding), embedding.vectors(args.matrix)
    texts = vectors.text_vectors
    searching.check_query(texts, args.text)  # before an index is built for nothing
    with progress_bar("indexing") as progress:
        index = open_index(study, texts, progress)
    # The products are small, and on a busy machine BLAS's threads would spend longer waiting for each other.
    with progress_bar("searching") as progress, threadpool_limits(1, "blas"):
        found = searching.search(study, index, args.text, args.top, args.matrix, progress)
    limit = ["--limit", str(args.limit)] if args.limit else []
    finding = replace(found.finding, arguments=[*found.finding.arguments, *limit])
    present(args, embedding, finding, _for_reading(found.hits), header=False)


@command(
    flags.MODEL,
    option("file", metavar="FILE", help="one text on each line, in UTF-8; - for standard input"),
    option("-o", "--output", type=Path, required=True, metavar="OUT.npy", help="a matrix with a row for each line"),
    flags.MATRIX,
    flags.FORCE,
)
def embed(args: Namespace) -> None:
    check_writable(args.output)  # before a long load
    embedding, source = open_model(args.model, args.limit), None if args.file == "-" else Path(args.file)
    vectors = embedding.vectors(args.matrix)
    texts = vectors.text_vectors
    inputs = Inputs().with_model(embedding.model, locate(args.model))
    inputs = inputs.with_file(source or "/dev/stdin", "the file of texts")
    with writing(args, [Output(args.output, MATRIX)], inputs) as claim:
        with progress_bar("embedding") as progress:
            rows, notes = embed_lines(texts, source, claim, progress)
        tell_notes(notes)
    tell(f"Wrote {counted(rows, 'vector')} of {texts.dim} numbers to {args.output}.")
