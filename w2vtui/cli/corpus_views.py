"""documents, vocab, terms and phrases: a corpus as train would read it."""

from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.documents import DocumentList
from w2vtui.cli import flags
from w2vtui.cli.flags import choices_of, command
from w2vtui.cli.output import progress_bar, report, tell, tell_notes
from w2vtui.cli.questions import answer, present
from w2vtui.corpus.locations import as_sources
from w2vtui.corpus.stop_words import stop_words_notes
from w2vtui.corpus.study_file import holds_study
from w2vtui.corpus.term_lists import about_terms, table_of_terms
from w2vtui.display import counted
from w2vtui.errors import UsageError
from w2vtui.pipeline.plan import Plan
from w2vtui.results.table import Table
from w2vtui.settings import flag
from w2vtui.storage.container import holds_model
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import partial_path


@command(flags.CORPUS, flags.TABLE, flags.settings())
def vocab(args: Namespace) -> None:
    plan = Plan(as_sources(args.corpus), choices_of(args))
    with progress_bar("reading") as progress:
        corpus, settings = plan.read(progress)
    vocabulary = plan.vocabulary(corpus, settings)
    tell_notes([*corpus.origin.notes, *about_terms(corpus), *stop_words_notes(settings)])
    origin = corpus.origin
    tell(
        f"{origin.title()}: {counted(len(corpus.ids), 'token')} in {counted(origin.sentences, 'sentence')} "
        f"(by {origin.sentence_rule}); "
        f"{len(vocabulary):,} of {corpus.distinct:,} distinct words kept (--min-count {settings.min_count})."
    )
    rows = [(word, vocabulary.count(row)) for row, word in enumerate(vocabulary.words)]
    report(args, Table(("word", "count"), rows), header=False)


@command(flags.CORPUS, flags.TABLE, flags.settings())
def terms(args: Namespace) -> None:
    if not (choices := choices_of(args)).get("terms"):
        raise UsageError("There is no list of terms to look for.", "Name one with --terms FILE.")
    with progress_bar("reading") as progress:
        corpus, _ = Plan(as_sources(args.corpus), choices).read_text(progress)
    tell_notes(corpus.origin.notes)
    report(args, table_of_terms(corpus))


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
    *(flags.declared(name, DocumentList.options()[name]) for name in ("count", "top", "remember", "forget")),
    flags.LIMIT,
    flags.TEXT_PLACE,
    flags.FINDING,
    flags.settings(),
)
def documents(args: Namespace) -> None:
    choices, path = choices_of(args), Path(args.corpus[0])
    is_model = holds_model(path) or holds_study(path) or (not path.exists() and partial_path(path).exists())
    if len(args.corpus) == 1 and is_model:
        if others := choices.keys() - DocumentList.options().keys():
            cause = f"{flag(min(others))} cannot change how a model's text was read."
            raise UsageError(cause, "Name the corpus instead.")
        scope = {name: getattr(args, f"setting_{name}", value) for name, value in choices.items()}  # paths as typed
        answer(DocumentList, Namespace(**vars(args), **scope, model=args.corpus[0]))
        return
    if args.text_at:
        raise UsageError("--corpus says where a model's text is, and no model was named.")
    if getattr(args, "remember", False) or getattr(args, "forget", False):
        raise UsageError("Only a model keeps fields, and this is a corpus.", "Name the model instead.")
    question = DocumentList(count=getattr(args, "count", ""), top=getattr(args, "top", None))
    with progress_bar("reading") as progress:
        finding = question.of_corpus(*Plan(as_sources(args.corpus), choices).read_text(progress))
    present(args, finding, Inputs())
