"""`train`, `resume` and `load`."""

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from w2vtui.api.corpora import sources_of
from w2vtui.api.model import Model, PathLike, warn
from w2vtui.corpus.corpus import Corpus
from w2vtui.errors import UsageError
from w2vtui.experiments import run_index
from w2vtui.files.catalog import locate
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.progress_display import showing
from w2vtui.settings import RESUMABLE, checked_choices, read_config
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import MODEL, Inputs, Output, check_outputs
from w2vtui.storage.paths import PARTIAL, finished_path, partial_path

Callback = Callable[[Model], object]


def _execute(plan: Plan, inputs: Inputs, progress: bool, callback: Callback | None) -> Model:
    if callback is not None and not callable(callback):
        raise UsageError(f"callback must be a function, not {callback!r:.60}.")
    outputs = [Output(path, MODEL) for path in (plan.output, partial_path(plan.output))] if plan.output else []
    for output in check_outputs(outputs, inputs).foreign:
        raise UsageError(f"{output.path} exists, and is not a model.", "Choose another name, or delete it.")

    def after_epoch() -> None:
        so_far = run.current_model()
        assert callback and so_far
        callback(Model(so_far, stop=run.stop))

    run = Run(plan, run_index.note_saved, after_epoch if callback else None)
    with showing(run.status, leave=True) if progress else nullcontext():
        model = run.execute()
    warn(run.notes, depth=2)
    return Model(model, run.saved_to)


def train(
    corpus: PathLike | Iterable[Any],
    *,
    start_from: Model | PathLike | None = None,
    config: PathLike | None = None,
    output: PathLike | None = None,
    progress: bool = False,
    callback: Callback | None = None,
    **settings: Any,
) -> Model:
    """Train on a path, a sample's name, several paths, texts, a table or token lists. Keywords match the flags."""
    choices = {**(read_config(Path(config)) if config else {}), **checked_choices(settings)}
    parent = start_from if start_from is None or isinstance(start_from, Model) else load(start_from)
    path, sources = None if output is None else Path(output), sources_of(corpus)
    if path and path.suffix == PARTIAL:
        raise UsageError(f"{PARTIAL} is the ending of unfinished runs.", "Give the model another name.")
    if isinstance(sources, Corpus):
        choices.setdefault("tokenizer", "whitespace")  # the tokens were taken as they are, so queries are too
    inputs = (
        Inputs()
        .with_training([] if isinstance(sources, Corpus) else sources, choices)
        .with_file(Path(config) if config else None, "the settings")
    )
    inputs = inputs.with_parent(parent._model, parent._path) if parent else inputs
    return _execute(Plan(sources, choices, path, parent._model if parent else None), inputs, progress, callback)


def resume(path: PathLike, *, progress: bool = False, callback: Callback | None = None, **settings: Any) -> Model:
    """Finish the stopped run of this model, and save it."""
    choices, output = checked_choices(settings), finished_path(Path(path))
    if fixed := choices.keys() - set(RESUMABLE):
        raise UsageError(f"A stopped run keeps its {min(fixed)}.", f"Only {', '.join(RESUMABLE)} may change.")
    stopped = load_model(partial_path(output) if partial_path(output).exists() else output)
    return _execute(resuming(stopped, output, choices), Inputs().with_model(stopped, None), progress, callback)


def load(path: PathLike, *, limit: int | None = None) -> Model:
    """Open a model, or another tool's vector file. `limit` keeps only the first rows."""
    if limit is not None and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}.")
    found = locate(os.fspath(path))
    model = load_model(found, limit)
    warn(model.notes)
    return Model(model, found)
