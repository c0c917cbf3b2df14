"""documents, vocab and phrases: a corpus as train would read it."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from w2vtui.analysis.documents import list_documents
from w2vtui.cli import flags
from w2vtui.cli.flags import choices_of, command
from w2vtui.cli.output import progress_bar, report, tell, tell_notes
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.locations import as_sources
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.display import counted
from w2vtui.errors import UsageError, W2VError
from w2vtui.pipeline.plan import Plan
from w2vtui.results.table import Table
from w2vtui.settings import Settings, flag
from w2vtui.storage.container import holds_model
from w2vtui.storage.loading import load_model
from w2vtui.storage.paths import partial_path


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
        f"{len(vocabulary):,} of {corpus.distinct:,} distinct words kept (--min-count {settings.min_count})."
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


@command(
    flags.option("corpus", nargs="+", metavar="CORPUS", help="a corpus, as for train, or a model"),
    flags.option("--count", dest="word", metavar="WORD", help="add this word's count in each"),
    flags.top(None, "documents"),
    flags.TABLE,
    flags.settings(),
)
def documents(args: Namespace) -> None:
    choices, path = choices_of(args), Path(args.corpus[0])
    with progress_bar("reading") as progress:
        if len(args.corpus) == 1 and (holds_model(path) or (not path.exists() and partial_path(path).exists())):
            corpus, settings, where = _of_model(path, choices, progress)
        else:
            (corpus, settings), where = Plan(as_sources(args.corpus), choices).read_text(progress), ""
    found = list_documents(corpus, settings, where, args.word)
    tell_notes(dict.fromkeys(corpus.origin.notes + found.notes))
    tell(f"{corpus.origin.title()}: {len(found.chosen):,} of {counted(len(found.documents), 'document')}.")
    report(args, Table((), []) if args.json else found.table(args.top), found.records(args.top) if args.json else None)


def _of_model(path: Path, choices: dict[str, Any], progress: OnProgress) -> tuple[Corpus, Settings, str]:
    if others := choices.keys() - {"fields_from", "metadata", "where"}:
        raise UsageError(f"{flag(min(others))} cannot change how a model's text was read.", "Name the corpus instead.")
    if (record := (model := load_model(path)).record) is None:
        raise W2VError(f"{path} holds imported vectors, which have no documents.")
    settings = replace(record.settings, **choices)
    if settings.metadata and "metadata" not in choices and not Path(settings.metadata).exists():
        tell_notes([f"{settings.metadata} has moved or gone, so its fields are missing. Name it with --metadata."])
        settings = replace(settings, metadata="")
    return reopen_corpus(model, progress), settings, choices.get("where", "")
