"""export, embed and tokenize."""

import sys
from argparse import Namespace
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from w2vtui.analysis.exports import FORMATS, Export, format_by_ending
from w2vtui.analysis.question import Subject
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.named_files import open_model, writing
from w2vtui.cli.output import print_json, progress_bar, tell, tell_notes
from w2vtui.display import counted, printable
from w2vtui.errors import UsageError
from w2vtui.files.atomic import check_writable
from w2vtui.files.catalog import locate
from w2vtui.settings import OPTIONS, flag, parts
from w2vtui.storage.embedded_documents import outputs_of_documents
from w2vtui.storage.embedded_lines import embed_lines, lines_of
from w2vtui.storage.outputs import MATRIX, Inputs, Output
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.wording import Wording

_FIELDS = ("metadata", "fields_from")
_SCOPE = ("where", *_FIELDS)


@command(
    flags.MODEL,
    flags.TEXT_PLACE,
    option("output", metavar="OUT", help="a file, or - for standard output"),
    option("--format", choices=FORMATS, help="default: by the ending (.bin, .npy, .csv, .html, .study), or else text"),
    flags.MATRIX,
    flags.LABELS,
    flags.CLUSTERS,
    flags.top(10, "neighbours or recommendations of each word"),
    *(flags.declared(name, OPTIONS[name]) for name in _FIELDS),
    flags.switch("--with-text", "put passages on the page of --format html"),
    option("--lists", metavar="NAMES", help="a study's lists, such as a,b (default: those used with the model)"),
    flags.VERBATIM,
    flags.FORCE,
)
def export_model(args: Namespace) -> None:
    path = Path(args.output)
    is_piped = args.output == "-"
    format = args.format or format_by_ending(path) or "text"
    if not is_piped:
        path = path.absolute() if str(path) == "-" else path  # as ./- is
        check_writable(path)  # before a long load
    elif FORMATS[format].has_word_file:
        raise UsageError(f"--format {format} writes two files, so it cannot go to standard output.", "Name a file.")
    elif FORMATS[format].ending in (".bin", ".study") and sys.stdout.isatty():
        raise UsageError(f"--format {format} would garble the terminal.", "Name a file, or pipe the output.")
    embedding = open_model(args.model, args.limit, args.labels, args.text_at)
    subject = Subject(embedding, locate(args.model), args.model, args.limit)
    fields = {name: getattr(args, name) for name in _FIELDS if name in args}
    export = Export(subject, path, format, args.matrix, args.top, args.clusters, args.verbatim, **fields)
    export = replace(export, with_text=args.with_text)
    if args.lists is not None:
        export = replace(export, lists=parts(args.lists))
    if is_piped:
        # On one terminal, a bar would be drawn among the rows.
        with nullcontext(export.progress) if sys.stdout.isatty() else progress_bar("exporting") as progress:
            notes = replace(export, progress=progress).write_to(sys.stdout.buffer)
        tell_notes(notes)
        return
    inputs = Inputs().with_model(embedding.model, locate(args.model)).with_file(args.labels, "the table of labels")
    with writing(args, export.outputs(), export.spared(inputs)) as claim:
        with progress_bar("exporting") as progress:
            notes = replace(export, progress=progress).write(claim)
        tell_notes(notes)
    if not args.format and format in ("binary", "npy", "csv"):  # under whose endings other tools write text too
        tell_notes([f"The ending chose --format {format}. For word2vec text, add --format text."])
    written = {"html": "a page", "study": "a study"}.get(format, f"{len(embedding.vocabulary):,} words")
    tell(f"Wrote {written} to {path}.")


def _embed_documents(args: Namespace, embedding: Embedding) -> None:
    from w2vtui.analysis.document_vectors import DocumentVectors  # the other commands start sooner without it

    question = DocumentVectors(**{name: getattr(args, name) for name in DocumentVectors.options() if name in args})
    subject = Subject(embedding, locate(args.model), args.model, args.limit)
    with writing(args, outputs_of_documents(args.output), question.inputs_with(subject)) as claim:
        with progress_bar("embedding") as progress:
            embedded = question.embedded(subject, progress)
            notes = embedded.write(claim, args.verbatim)
        tell_notes(notes)
    tell(f"Wrote {counted(len(embedded.names.rows), 'vector')} of {embedded.dim} numbers to {args.output}.")


@command(
    flags.MODEL,
    flags.TEXT_PLACE,
    option("file", nargs="?", metavar="FILE", help="one text on each line, in UTF-8; - for standard input"),
    flags.switch("--documents", "embed the model's own documents, in place of a file's lines"),
    option("-o", "--output", type=Path, required=True, metavar="OUT", help="a .npy matrix; for documents, or a .csv"),
    flags.MATRIX,
    *(flags.declared(name, OPTIONS[name]) for name in _SCOPE),
    flags.VERBATIM,
    flags.FORCE,
)
def embed(args: Namespace) -> None:
    if args.documents == (args.file is not None):
        raise UsageError("embed takes either a FILE of texts or --documents.")
    if (scope := [name for name in _SCOPE if name in args]) and not args.documents:
        raise UsageError(f"{flag(scope[0])} needs --documents.")
    check_writable(args.output)  # before a long load
    embedding = open_model(args.model, args.limit, text_at=args.text_at)
    if args.documents:
        _embed_documents(args, embedding)
        return
    source = None if args.file == "-" else Path(args.file)
    texts = embedding.vectors(args.matrix).text_vectors
    inputs = Inputs().with_model(embedding.model, locate(args.model))
    inputs = inputs.with_file(source or "/dev/stdin", "the file of texts")
    with writing(args, [Output(args.output, MATRIX)], inputs) as claim:
        with progress_bar("embedding") as progress:
            rows, notes = embed_lines(texts, source, claim, progress)
        tell_notes(notes)
    tell(f"Wrote {counted(rows, 'vector')} of {texts.dim} numbers to {args.output}.")


@command(
    flags.MODEL,
    option("file", metavar="FILE", help="one text on each line, in UTF-8; - for standard input"),
    flags.switch("--known", "leave out the words that have no vector"),
    flags.JSON,
)
def tokenize(args: Namespace) -> None:
    wording = Wording(open_model(args.model, args.limit))
    lists = wording.words(lines_of(None if args.file == "-" else Path(args.file)), args.known)
    if args.json:
        print_json(list(lists))
    else:
        shown = printable if sys.stdout.isatty() else str
        sys.stdout.writelines(f"{shown(' '.join(words))}\n" for words in lists)
