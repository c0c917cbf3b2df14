"""train, resume, vocab and phrases."""

import os
import shlex
import tempfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from w2vtui.cli.exploring import open_model
from w2vtui.cli.output import print_json, progress_bar, report, showing, tell, tell_notes
from w2vtui.cli.parser import choices_of
from w2vtui.cli.signals import stopping_on_signals
from w2vtui.display import duration, short_number
from w2vtui.errors import UsageError, W2VError
from w2vtui.experiments.estimate import slow_warning
from w2vtui.experiments.plan import Plan, resuming
from w2vtui.experiments.run import CancelledError, Run
from w2vtui.files.atomic import check_writable
from w2vtui.files.folders import runs_folder
from w2vtui.files.table import Table
from w2vtui.storage.model import PARTIAL, finished_path, partial_path


def train(given: Namespace) -> None:
    output, choices = given.output, choices_of(given)
    check_writable(output)
    if output.suffix == PARTIAL:
        raise UsageError(f"{PARTIAL} is the ending of unfinished runs.", "Give the model another name.")
    if output.exists() and any(os.path.lexists(source) and output.samefile(source) for source in given.corpus):
        raise UsageError(f"{output} is the corpus, which the model would overwrite.", "Give the model another name.")
    if partial_path(output).exists():
        tell_notes([f"This run will replace the unfinished one in {partial_path(output)}."])
    parent = open_model(given.parent, given.limit) if given.parent else None
    _execute(Run(Plan(given.corpus, choices, output, parent)), given)


def resume(given: Namespace) -> None:
    output, partial = finished_path(given.model), partial_path(given.model)
    if not partial.exists() and not output.exists():
        raise W2VError(f"There is no stopped run in {partial}.", "Start one with `w2vtui train`.")
    stopped = open_model(str(partial if partial.exists() else output))
    _execute(Run(resuming(stopped, output, choices_of(given))), given)


def vocab(given: Namespace) -> None:
    plan = Plan(given.corpus, choices_of(given))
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
    report(given, Table(("word", "count"), rows), header=False)


def phrases(given: Namespace) -> None:
    with progress_bar("reading") as progress:
        corpus, _ = Plan(given.corpus, {"phrases": 1, **choices_of(given)}).read(progress)
    tell_notes(corpus.origin.notes)
    rows = [
        (item.joined, item.seen, item.score, number) for number, found in enumerate(corpus.phrases, 1) for item in found
    ]
    report(given, Table(("phrase", "count", "score", "pass"), sorted(rows, key=lambda row: -row[1])))


def _stop(run: Run) -> None:
    run.stop()
    if run.phase == "reading":  # it may be waiting for input that never comes
        raise CancelledError


def _status(run: Run) -> tuple[str, float | None]:
    snapshot = run.snapshot
    if run.phase != "training" or snapshot is None or snapshot.loss is None:
        return (f"reading {run.share_read:.0%}", run.share_read) if run.phase == "reading" else (run.phase, None)
    progress = snapshot.progress
    return (
        f"epoch {progress.epoch}/{progress.schedule.epochs} · loss {snapshot.loss:.3f} · "
        f"{short_number(snapshot.words_per_second)} words/s · {duration(snapshot.seconds_left or 0)} left"
    ), progress.share


def _introduce(run: Run) -> None:
    assert run.problem
    problem, settings = run.problem, run.problem.settings
    origin = problem.corpus.origin
    tell(
        f"{origin.title()}: {origin.tokens:,} tokens, {len(problem.vocabulary):,} words, sentences by "
        f"{origin.sentence_rule}. {settings.summary()}."
    )
    tell_notes([*run.notes, *filter(None, [slow_warning(problem)])])
    run.notes.clear()
    if settings.device == "cuda":
        tell_notes(["On a GPU, runs will differ even from one seed; --device cpu --threads 1 repeats exactly."])
    elif settings.threads > 1:
        tell_notes(
            [f"With {settings.threads} threads, runs will differ even from one seed; --threads 1 repeats exactly."]
        )


def _execute(run: Run, given: Namespace) -> None:
    try:
        with stopping_on_signals(lambda: _stop(run)), showing(lambda: _status(run)):
            model = run.execute(lambda: _introduce(run))
    except CancelledError:
        tell("Interrupted before training began.")
        raise KeyboardInterrupt from None
    except W2VError as error:
        raise _rescued(run, error) if run.model else error from None
    finally:
        tell_notes(run.notes)
    assert model.record and run.plan.output
    progress = model.record.progress
    if not model.complete:
        command = f"w2vtui resume {shlex.quote(str(run.plan.output))}"
        tell(f"Stopped at {progress.share:.0%} and saved {run.saved_to}. Finish it with: {command}")
        raise KeyboardInterrupt
    losses = [loss for loss in progress.loss_by_epoch() if loss is not None]
    tell(
        f"Trained in {duration(progress.seconds)} at {short_number(progress.words_per_second)} words/s"
        f"{f', loss {losses[0]:.3f} → {losses[-1]:.3f}' if losses else ''}. Saved {run.saved_to}."
    )
    if given.json:
        print_json(run.summary())


def _rescued(run: Run, error: W2VError) -> W2VError:
    """Training is over and the save failed: try other disks rather than lose the run."""
    assert run.model and run.plan.output
    for folder in (runs_folder(), Path(tempfile.gettempdir())):
        path = folder / f"rescued-{os.getpid()}-{run.plan.output.name}"
        path = path if run.model.complete else partial_path(path)
        with suppress(W2VError, OSError):
            folder.mkdir(parents=True, exist_ok=True)
            run.model.save(path)
            return W2VError(error.cause, f"The model was saved to {path} instead.")
    return error
