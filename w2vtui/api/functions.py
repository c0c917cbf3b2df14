"""`train`, `resume` and `load`."""

import os
import weakref
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

from w2vtui.api.corpora import sources_of
from w2vtui.api.model import Model, PathLike, policy_of, warn
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError
from w2vtui.experiments import run_index
from w2vtui.files.catalog import locate
from w2vtui.files.copies import take_leases
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run, saving_before_signals
from w2vtui.pipeline.run_files import SaveError
from w2vtui.progress_display import showing
from w2vtui.settings import RESUMABLE, checked_choices, read_config
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import finished_path, partial_path

Callback = Callable[[Model], object]


def _execute(plan: Plan, inputs: Inputs, force: bool, progress: bool, callback: Callback | None) -> Model:
    if callback is not None and not callable(callback):
        raise UsageError(f"callback must be a function, not {callback!r:.60}.")

    def after_epoch() -> None:
        so_far = run.current_model()
        assert callback and so_far
        callback(Model(so_far, stop=run.stop))

    run = Run(plan, run_index.note_saved, after_epoch if callback else None, policy_of(force), inputs)
    with saving_before_signals(run):
        try:
            with showing(run.status, leave=True) if progress else nullcontext():
                run.execute()
        except SaveError as error:
            if run.saved_to:
                raise
            run.notes.append(f"{error} The model that is returned is its only copy.")
        finally:
            warn(run.notes, depth=2)
    assert run.model and run.model.record
    model = Model(run.model, run.saved_to)
    weakref.finalize(model, list.clear, take_leases(run.model.record.origin.sources))  # its text lasts while it does
    return model


def train(
    corpus: PathLike | Iterable[Any],
    *,
    start_from: Model | PathLike | None = None,
    config: PathLike | None = None,
    output: PathLike | None = None,
    force: bool = False,
    progress: bool = False,
    callback: Callback | None = None,
    **settings: Any,
) -> Model:
    """Train on a path, a sample's name, several paths, texts, a table or token lists. Keywords match the flags."""
    choices = {**(read_config(Path(config)) if config else {}), **checked_choices(settings)}
    parent = start_from if start_from is None or isinstance(start_from, Model) else load(start_from)
    path, sources = None if output is None else Path(output), sources_of(corpus)
    if isinstance(sources, Corpus):
        choices.setdefault("tokenizer", "whitespace")  # the tokens were taken as they are, so queries are too
    plan = Plan(sources, choices, path)
    if parent:
        plan = replace(plan, parent=parent._model, parent_path=parent._path)
    inputs = Inputs().with_file(Path(config) if config else None, "the settings")
    return _execute(plan, inputs, force, progress, callback)


def resume(
    path: PathLike, *, force: bool = False, progress: bool = False, callback: Callback | None = None, **settings: Any
) -> Model:
    """Finish the stopped run of this model, and save it."""
    choices, output = checked_choices(settings), finished_path(Path(path))
    if fixed := choices.keys() - set(RESUMABLE):
        raise UsageError(f"A stopped run keeps its {min(fixed)}.", f"Only {', '.join(RESUMABLE)} may change.")
    stopped = load_model(partial_path(output) if partial_path(output).exists() else output)
    return _execute(resuming(stopped, output, choices), Inputs(), force, progress, callback)


def load(path: PathLike, *, limit: int | None = None) -> Model:
    """Open a model, or another tool's vector file. `limit` keeps only the first rows."""
    if limit is not None and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}.")
    found = locate(os.fspath(path))
    model = load_model(found, limit)
    warn(model.notes)
    return Model(model, found)
