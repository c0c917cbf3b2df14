"""info, words, clusters and map: views of a whole model."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.opening import open_model
from w2vtui.cli.output import print_json, print_table, report, tell, tell_notes
from w2vtui.cli.overwriting import writing
from w2vtui.display import duration, short_number
from w2vtui.errors import UsageError
from w2vtui.files.atomic import atomic_write
from w2vtui.files.catalog import locate
from w2vtui.files.table import Table
from w2vtui.storage.outputs import PICTURE, Inputs, Output
from w2vtui.vectors import word_map
from w2vtui.vectors.answers import Options, ask
from w2vtui.vectors.browsing import ORDERS, browse
from w2vtui.vectors.clusters import cluster
from w2vtui.vectors.map_layout import as_svg


@command(flags.MODEL, flags.JSON)
def info(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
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
    if args.json:
        print_json(facts)
    else:
        print_table(Table(("", ""), list(dict.fromkeys(lines))), header=False)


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


@command(flags.MODEL, flags.MATRIX, flags.CLUSTERS, flags.TABLE)
def clusters(args: Namespace) -> None:
    found = cluster(open_model(args.model, args.limit).vectors(args.matrix), args.clusters)
    members = [
        {"cluster": label, "words": [found.words[row] for row in found.members(label)]}
        for label in range(1, len(found) + 1)
    ]
    report(args, found.summary(), members)


@command(
    flags.MODEL,
    option("expression", nargs="?", metavar="EXPRESSION", help="a query; without one, the clusters are drawn"),
    option("-o", "--output", type=Path, metavar="FILE.svg", help="save the picture"),
    *(
        option(axis, metavar="PAIRS", help="an axis such as 'he:she, man:woman', in place of PCA")
        for axis in ("--x", "--y")
    ),
    flags.top(40, "neighbours"),
    flags.MATRIX,
    flags.CLUSTERS,
    flags.FORCE,
    flags.TABLE,
)
def draw_map(args: Namespace) -> None:
    if bool(args.x) != bool(args.y):
        raise UsageError("A map needs both --x and --y, or neither.")
    embedding = open_model(args.model, args.limit)
    vectors = embedding.vectors(args.matrix)
    if args.expression:
        answer = ask(embedding, args.expression, Options(args.top, args.matrix))
        tell_notes(answer.notes)
        subject = word_map.of_answer(answer)
    else:
        subject = word_map.of_clusters(cluster(vectors, args.clusters))
    drawn = word_map.draw(vectors, subject, (args.x, args.y) if args.x else None)
    if args.output:
        inputs = Inputs().with_model(embedding.model, locate(args.model))
        with writing(args, [Output(args.output, PICTURE)], inputs), atomic_write(args.output) as file:
            file.write(as_svg(drawn).encode())
        tell(f"Wrote {args.output}.")
    if args.json or args.csv or not args.output:
        report(args, drawn.table())
