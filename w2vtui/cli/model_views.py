"""info, words, clusters and map: views of a whole model."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from w2vtui.analysis.answer_finding import query_arguments
from w2vtui.analysis.curves import loss_finding, positions_finding
from w2vtui.analysis.map_finding import clusters_finding, map_finding
from w2vtui.cli import flags
from w2vtui.cli.asking import ANSWERS, options_of
from w2vtui.cli.flags import command, option
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import report, tell_notes
from w2vtui.cli.presenting import present
from w2vtui.display import duration, short_number
from w2vtui.errors import UsageError
from w2vtui.results.finding import Finding
from w2vtui.results.formats import figure_format, named_format
from w2vtui.results.table import Table
from w2vtui.vectors import word_map
from w2vtui.vectors.answers import ask
from w2vtui.vectors.browsing import ORDERS, browse
from w2vtui.vectors.embedding import about_vectors, flags_for
from w2vtui.vectors.k_means import cluster
from w2vtui.vectors.query_syntax import word_list

# `map -o` has always written SVG under any name, but a file with one of these endings would not open.
_OTHER_FORMATS = (".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".eps", ".ps", ".docx", ".csv")


@command(
    flags.MODEL,
    option("--chart", choices=("loss", "positions"), help="give the loss curve (as -o does) or the position weights"),
    flags.FINDING,
    flags.FIGURE,
)
def info(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
    if args.chart or args.output:
        present(args, embedding, (positions_finding if args.chart == "positions" else loss_finding)(embedding))
        return
    model, record = embedding.model, embedding.record
    words, dim, settings = len(model.vocabulary), model.dim, record.settings.as_dict() if record else {}
    facts: dict[str, Any] = {"words": words, "dim": dim, "complete": model.complete, "settings": settings}
    lines = [("words", f"{words:,}"), ("dim", str(dim)), ("matrices", ", ".join(embedding.matrices))]
    if record:
        origin, progress = record.origin, record.progress
        facts |= {"tokens": origin.tokens, "corpus": origin.sources, "synthetic": origin.synthetic}
        facts |= {"loss": progress.loss_by_epoch(), "progress": progress.share, "warnings": record.warnings}
        facts |= {"held_out_loss": list(progress.held_out_loss)} if record.settings.validate else {}
        lines += [
            ("corpus", f"{origin.title()}, {origin.tokens:,} tokens"),
            *(("source", source) for source in origin.sources),
            ("state", "complete" if model.complete else f"stopped at {progress.share:.0%}"),
            (
                "trained",
                f"{record.started}, {duration(progress.seconds)}, {short_number(progress.words_per_second)} words/s",
            ),
            *((name.replace("_", "-"), str(value)) for name, value in settings.items() if value not in (None, "")),
        ]
    table = Table(("name", "value"), list(dict.fromkeys(lines)))
    finding = Finding("model", table, about_vectors(embedding, None), ["info"], as_json=facts)
    present(args, embedding, finding, header=False)


@command(
    flags.MODEL,
    flags.MATRIX,
    option("--pattern", default="", metavar="REGEX", help="only words that match"),
    option("--sort", choices=ORDERS, default="rank"),
    flags.top(None, "words"),
    flags.TABLE,
)
def words(args: Namespace) -> None:
    vectors = open_model(args.model, args.limit).vectors(args.matrix)
    report(args, browse(vectors, args.pattern, args.sort).table(args.top))


@command(flags.MODEL, flags.MATRIX, flags.CLUSTERS, flags.FINDING)
def clusters(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
    found = cluster(embedding.vectors(args.matrix), args.clusters)
    members = [
        {"cluster": label, "words": [found.words[row] for row in found.members(label)]}
        for label in range(1, len(found) + 1)
    ]
    present(args, embedding, replace(clusters_finding(embedding, args.matrix, found, args.clusters), as_json=members))


@command(
    flags.MODEL,
    option("expression", nargs="?", metavar="EXPRESSION", help="a query; without one, the clusters are drawn"),
    option("-o", "--output", type=Path, metavar="FIGURE", help="save a .svg, .pdf or .png, and its numbers as CSV"),
    option("--words", metavar="WORDS", help="draw just these, with commas between them"),
    *(
        option(axis, metavar="PAIRS", help='an axis such as "he:she, man:woman", in place of PCA')
        for axis in ("--x", "--y")
    ),
    flags.top(40, "neighbours"),
    ANSWERS,
    flags.CLUSTERS,
    flags.FORCE,
    flags.FINDING,
)
def draw_map(args: Namespace) -> None:
    if bool(args.x) != bool(args.y):
        raise UsageError("A map needs both --x and --y, or neither.")
    if args.words is not None and (args.expression or not word_list(args.words)):
        raise UsageError("--words takes one or more words, in place of a query.")
    if args.output and args.output.suffix.lower() in _OTHER_FORMATS:
        figure_format(args.output)
    embedding = open_model(args.model, args.limit)
    vectors = embedding.vectors(args.matrix)
    if args.expression:
        answer = ask(embedding, args.expression, options_of(args))
        tell_notes(answer.notes)
        subject, arguments = word_map.of_answer(answer), query_arguments(args.expression, options_of(args))
    elif args.words:
        subject = word_map.of_words("chosen words", [vectors.resolve(word).name for word in word_list(args.words)])
        arguments = flags_for(words=args.words, matrix=args.matrix)
    else:
        subject = word_map.of_clusters(cluster(vectors, args.clusters))
        arguments = flags_for(clusters=args.clusters, matrix=args.matrix)
    drawn = word_map.draw(vectors, subject, (args.x, args.y) if args.x else None)
    present(args, embedding, map_finding(embedding, args.matrix, drawn, arguments + flags_for(x=args.x, y=args.y)))
    if args.output and not named_format(args.output):
        tell_notes([f"{args.output} holds SVG. A name that ends with .svg, .pdf or .png gets the numbers too."])
