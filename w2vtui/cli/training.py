"""train and resume."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from w2vtui.cli import flags
from w2vtui.cli.flags import choices_of, command, option
from w2vtui.cli.named_files import announcing, open_model, policy_of, with_config
from w2vtui.cli.output import insist, print_json, showing, tell, tell_notes
from w2vtui.corpus.locations import as_sources
from w2vtui.corpus.noticing import notice_fields
from w2vtui.corpus.selection import documents_of
from w2vtui.corpus.stop_words import stop_words_notes
from w2vtui.display import duration, shell_line, short_number
from w2vtui.errors import CancelledError, W2VError
from w2vtui.experiments import run_index
from w2vtui.files.catalog import locate
from w2vtui.files.copies import take_leases
from w2vtui.pipeline.diagnosis import about_epochs
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.preview import slow_warning
from w2vtui.pipeline.run import Run, stopping_on_signals
from w2vtui.pipeline.run_files import check_name
from w2vtui.settings import RESUMABLE
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import finished_path, partial_path


@command(
    flags.CORPUS,
    option("-o", "--output", type=Path, required=True, metavar="MODEL", help="where to save the model"),
    option("--from", dest="parent", metavar="MODEL", help="go on from a model or from imported vectors"),
    flags.LIMIT,
    flags.FORCE,
    flags.JSON,
    flags.settings(),
)
def train(args: Namespace) -> None:
    plan = Plan(as_sources(args.corpus), choices_of(args), args.output)
    if args.parent:
        check_name(args.output)  # before a long load
        plan = replace(plan, parent=open_model(args.parent, args.limit).model, parent_path=locate(args.parent))
    _execute(plan, args)


@command(
    option("model", type=Path, metavar="MODEL"), flags.TEXT_PLACE, flags.FORCE, flags.JSON, flags.settings(RESUMABLE)
)
def resume(args: Namespace) -> None:
    output, partial = finished_path(args.model), partial_path(args.model)
    if not partial.exists() and not output.exists():
        raise W2VError(f"There is no stopped run in {partial}.", "Start one with `w2vtui train`.")
    stopped = open_model(str(partial if partial.exists() else output), text_at=args.text_at)
    _execute(resuming(stopped.model, output, choices_of(args)), args)


def _introduce(run: Run) -> None:
    assert run.training
    training, settings = run.training, run.training.settings
    origin = training.corpus.origin
    tell(
        f"{origin.title()}: {origin.tokens:,} tokens, {len(training.vocabulary):,} words, sentences by "
        f"{origin.sentence_rule}. {settings.summary()}."
    )
    if not run.plan.stopped:  # whose list may have gone
        tell_notes(stop_words_notes(settings))
    tell_notes([*run.notes, *filter(None, [slow_warning(training)])])
    run.notes.clear()
    if settings.device == "cuda":
        tell("On a GPU, runs will differ even from one seed; --device cpu --threads 1 repeats exactly.")
    elif settings.threads > 1 and settings.merge == 1:
        tell(f"With {settings.threads} threads, runs will differ even from one seed; --threads 1 repeats exactly.")


def _mention_fields(run: Run) -> None:
    assert run.training
    corpus, settings = run.training.corpus, run.training.settings
    if settings.metadata or settings.fields_from:  # whose table may have gone since the run was stopped
        return
    if noticed := notice_fields(documents_of(corpus, settings)[0], corpus.origin.sources, settings):
        command = shell_line(["w2vtui", "documents", str(run.saved_to), "--remember"])
        tell(f"{noticed.sentence()} To add them as fields: {command} {noticed.flags()}")


def _execute(plan: Plan, args: Namespace) -> None:
    run = Run(plan, run_index.note_saved, policy=policy_of(args), inputs=with_config(args, Inputs()))
    assert run.files
    try:
        with announcing(run.files.claim), stopping_on_signals(run.interrupt), showing(run.status):
            model = run.execute(lambda: _introduce(run))
    except CancelledError:
        tell("Interrupted before training began.")
        raise KeyboardInterrupt from None
    finally:
        tell_notes(run.notes)
        take_leases(run.training.corpus.origin.sources if run.training else ())
    assert model.record and run.plan.output
    progress = model.record.progress
    if not model.complete:
        command = shell_line(["w2vtui", "resume", str(run.plan.output)])
        insist(f"Stopped at {progress.share:.0%} and saved {run.saved_to}. Finish it with: {command}")
        raise KeyboardInterrupt
    losses = [loss for loss in progress.loss_by_epoch() if loss is not None]
    tell(
        f"Trained in {duration(progress.seconds)} at {short_number(progress.words_per_second)} words/s"
        f"{f', loss {losses[0]:.3f} → {losses[-1]:.3f}' if losses else ''}. Saved {run.saved_to}."
    )
    if held_out := progress.held_out_loss:
        tell(f"Held-out loss {held_out[0]:.3f} → {held_out[-1]:.3f}. {about_epochs(progress)}".strip())
    _mention_fields(run)
    if args.json:
        print_json(run.summary())
