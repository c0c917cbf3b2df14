"""vocab and phrases: a corpus as train would read it."""

from argparse import Namespace

from w2vtui.cli import flags
from w2vtui.cli.flags import choices_of, command
from w2vtui.cli.output import progress_bar, report, tell, tell_notes
from w2vtui.corpus.locations import as_sources
from w2vtui.files.table import Table
from w2vtui.pipeline.plan import Plan


@command(flags.CORPUS, flags.TABLE, flags.settings())
def vocab(args: Namespace) -> None:
    plan = Plan(as_sources(args.corpus), choices_of(args))
    with progress_bar("reading") as progress:
        corpus, settings = plan.read(progress)
    vocabulary = plan.vocabulary(corpus, settings)
    tell_notes(corpus.origin.notes)
    origin = corpus.origin
    tell(
        f"{origin.title()}: {len(corpus.ids):,} tokens in {origin.sentences:,} sentences (by {origin.sentence_rule}); "
        f"{len(vocabulary):,} of {len(corpus.words):,} distinct words kept (--min-count {settings.min_count})."
    )
    rows = [(word, vocabulary.count(row)) for row, word in enumerate(vocabulary.words)]
    report(args, Table(("word", "count"), rows), header=False)


@command(flags.CORPUS, flags.TABLE, flags.settings())
def phrases(args: Namespace) -> None:
    with progress_bar("reading") as progress:
        corpus, _ = Plan(as_sources(args.corpus), {"phrases": 1, **choices_of(args)}).read(progress)
    tell_notes(corpus.origin.notes)
    rows = [
        (item.joined, item.seen, item.score, number) for number, found in enumerate(corpus.phrases, 1) for item in found
    ]
    report(args, Table(("phrase", "count", "score", "pass"), sorted(rows, key=lambda row: -row[1])))
