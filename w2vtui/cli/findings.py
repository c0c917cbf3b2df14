"""passages, counts, timeline and contrast: a model's words in its own text."""

from argparse import Namespace

from w2vtui.analysis import contrast as contrasts
from w2vtui.analysis.passages import ORDERS, find_passages
from w2vtui.analysis.sides import choose_sides
from w2vtui.analysis.timeline import THIN
from w2vtui.analysis.timeline import timeline as follow
from w2vtui.cli import flags
from w2vtui.cli.flags import command, option, switch
from w2vtui.cli.opening import open_model, open_study
from w2vtui.cli.output import insist, progress_bar, tell
from w2vtui.cli.presenting import present
from w2vtui.display import counted
from w2vtui.errors import UsageError
from w2vtui.results.table import Table

_WORD = option("word", metavar="WORD", help="a word, several in a row, or @LIST")
_STEP = option("--step", default="", metavar="N", help="group numbers or years by N; for dates also month or day")
_SHOWN_WORDS, _MOST_WORDS = 30, 20_000


@command(
    flags.MODEL,
    _WORD,
    option("neighbour", nargs="?", metavar="NEIGHBOUR", help="show only where the two are close together"),
    flags.top(20, "passages"),
    switch("--all", "every passage"),
    option("--skip", type=flags.count, default=0, metavar="N", help="start after so many"),
    option("--order", choices=ORDERS, default="spread", help="across documents, as in the text, or by context"),
    flags.FINDING,
    flags.SCOPE,
)
def passages(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
    found = find_passages(open_study(args, embedding), args.word, args.neighbour, args.order)
    with progress_bar("passages") as progress:
        page = found.sample(None if args.all else args.top, args.skip, progress)
    tell(
        f"{' with '.join(found.words)}: {len(page):,} of {counted(len(found), 'passage')} "
        f"in {counted(found.documents, 'document')}."
    )
    shown = Table(("", ""), [(passage.place, passage.text) for passage in page])
    present(args, embedding, found.finding(page), shown, header=False)


@command(
    flags.MODEL,
    _WORD,
    option("--by", default="", metavar="FIELD", help="the field that holds the period or the category"),
    _STEP,
    flags.MATRIX,
    flags.FINDING,
    flags.FIGURE,
    flags.SCOPE,
)
def timeline(args: Namespace) -> None:
    embedding = open_model(args.model, args.limit)
    study = open_study(args, embedding)
    if not args.by:
        raise UsageError("A timeline needs --by FIELD.", study.documents.fields.listing())
    with progress_bar("timeline") as progress:
        finding = follow(study, embedding.vectors(args.matrix), args.word, args.by, args.step, progress)
    rows = [
        (
            period["label"] + " *" * period["thin"],
            period["documents"],
            period["count"],
            round(period["per_million"]),
            "" if period["low"] is None else f"{period['low']:,.0f}–{period['high']:,.0f}",
            ", ".join(period["neighbours"][:6]),
        )
        for period in finding.as_json
    ]
    shown = Table((args.by, "documents", "count", "per million", "95%", "nearest contexts"), rows)
    present(args, embedding, finding.with_matrix(args.matrix), shown)
    if any(period["thin"] for period in finding.as_json) and not (args.json or args.csv or args.output):
        insist(f"* {THIN.capitalize()}.")


@command(
    flags.MODEL,
    option("--a", action="append", required=True, metavar="CONDITION", help='the first group, such as "year<1880"'),
    option("--b", action="append", default=[], metavar="CONDITION", help="the second group (default: the rest)"),
    option("--unit", default="", metavar="FIELD", help="what is shuffled whole, such as author (default: a document)"),
    option("--word", metavar="WORD", help="show what each side puts near this word, and each side's passages"),
    option("--words", type=flags.positive, default=contrasts.WORDS, metavar="N", help="test the N commonest words"),
    option(
        "--top",
        type=flags.positive,
        metavar="N",
        help=f"how many words (default: {_SHOWN_WORDS}; in JSON and CSV, all)",
    ),
    flags.MATRIX,
    flags.FINDING,
    flags.FIGURE,
    flags.SCOPE,
)
def contrast(args: Namespace) -> None:
    if args.words > _MOST_WORDS:
        raise UsageError(f"--words can be at most {_MOST_WORDS:,}.")
    embedding = open_model(args.model, args.limit)
    study = open_study(args, embedding)
    sides = choose_sides(study, "; ".join(args.a), "; ".join(args.b), args.unit)
    word = study.term(args.word).name if args.word else None
    with progress_bar("testing") as progress:
        found = contrasts.contrast(study, embedding.vectors(args.matrix), sides, args.words, progress)
    a, b = sides.names()
    tell(f"A: {a} ({sides.counted(0)}). B: {b} ({sides.counted(1)}). {found.summary()}. {contrasts.CAUTION}")
    finding = found.finding(args.top).with_matrix(args.matrix)
    if word is None:
        rows = finding.table.rows[: args.top or _SHOWN_WORDS]
        present(
            args,
            embedding,
            finding,
            Table(finding.table.columns, [(row[0], f"{row[1]:4.1f}", *row[2:]) for row in rows]),
        )
        return
    finding = found.of_word(word, args.top or 5).with_matrix(args.matrix)
    lines = [
        line
        for side in "ab"
        for line in [
            (f"In {side.upper()}, near", ", ".join(finding.as_json[f"near_{side}"])),
            *((passage["place"], passage["text"]) for passage in finding.as_json[f"passages_{side}"]),
        ]
    ]
    present(args, embedding, finding, Table(("", ""), lines), header=False)
