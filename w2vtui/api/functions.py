"""`train`, `resume` and `load`, and what a program may give as a corpus: paths, token lists, texts or a table."""

import json
import os
import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from w2vtui.api.model import Model, PathLike, policy_of, warn
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.locations import as_sources, is_missing
from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.errors import UsageError
from w2vtui.experiments import run_index
from w2vtui.files.catalog import locate
from w2vtui.files.copies import keep_copy, take_leases
from w2vtui.model import model as data
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run, saving_before_signals
from w2vtui.pipeline.run_files import SaveError
from w2vtui.progress_display import showing
from w2vtui.settings import RESUMABLE, checked_choices, read_config
from w2vtui.storage.loading import load_model
from w2vtui.storage.outputs import Inputs
from w2vtui.storage.paths import finished_path, partial_path
from w2vtui.storage.whereabouts import with_corpus

_LIKE_A_PATH = re.compile(r"[^\n]*(?:[/\\][^\s/\\]*|\.\w{1,7})")
_PROBED = 100  # items
Places = PathLike | Sequence[PathLike]
Callback = Callable[[Model], object]


def _is_blank(value: object) -> bool:
    """None, or a missing value of NumPy or pandas."""
    return value is None or (not isinstance(value, Iterable) and str(value) in ("nan", "<NA>", "NaT"))


def _is_prose(items: Sequence[Any]) -> bool:
    """A list of strings has always meant paths, so it is texts only where it cannot be those, even mistyped."""
    if not all(isinstance(item, str) and (" " not in item or is_missing(item)) for item in items):
        return False
    return 2 * sum(len(item.split()) > 1 and not _LIKE_A_PATH.fullmatch(item) for item in items) > len(items)


def _rows(table: Any) -> Iterator[dict[str, Any]]:
    return (dict(zip(table.columns, row, strict=True)) for row in table.itertuples(index=False))


def _records(items: Iterable[Any]) -> Iterator[bytes]:
    for item in items:
        if not (isinstance(item, str | Mapping) or _is_blank(item)):
            raise UsageError(f"A text must be a string, not {item!r:.60}.", "Convert it with str().")
        cells = item if isinstance(item, Mapping) else {"text": item}
        record = {str(name): "" if _is_blank(value) else value for name, value in cells.items()}
        yield (
            json.dumps(
                record, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
            ).encode()
            + b"\n"
        )


def sources_of(corpus: Any) -> list[str] | Corpus:
    """Texts and rows are kept in the cache as a file, so that the model has passages and can be resumed."""
    if isinstance(corpus, str | os.PathLike):
        return as_sources([os.fspath(corpus)])
    if hasattr(corpus, "itertuples"):  # a pandas table, which would iterate over its headings
        corpus = _rows(corpus)
    elif hasattr(corpus, "iter_rows"):  # a Polars table, which would iterate over its columns
        corpus = corpus.iter_rows(named=True)
    if not isinstance(corpus, Iterable) or isinstance(corpus, bytes | Mapping):
        raise UsageError(f"A corpus is a path, or an iterable of paths, texts or token lists, not {corpus!r:.60}.")
    items, head = iter(corpus), []
    for item in items:
        head.append(item)
        if not _is_blank(item):
            break
    first, items = head[-1] if head else [], chain(head, items)
    if isinstance(corpus, list | tuple) and corpus and all(isinstance(item, str | os.PathLike) for item in corpus):
        are_paths = not _is_prose(corpus[:_PROBED])
    else:
        are_paths = isinstance(first, os.PathLike) or (isinstance(first, str) and os.path.isfile(first))  # noqa: PTH113
    if are_paths:
        return as_sources(map(os.fspath, items))
    if isinstance(first, str | Mapping):
        return [str(keep_copy(_records(items), "texts.jsonl"))]
    return encode_token_lists(items)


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


def _loaded(path: Path, limit: int | None, corpus: Places) -> data.Model:
    model = load_model(path, limit)
    if not corpus:
        return model
    return with_corpus(model, path, [corpus] if isinstance(corpus, str | os.PathLike) else corpus)


def resume(
    path: PathLike,
    *,
    corpus: Places = (),
    force: bool = False,
    progress: bool = False,
    callback: Callback | None = None,
    **settings: Any,
) -> Model:
    """Finish the stopped run of this model, and save it."""
    choices, output = checked_choices(settings), finished_path(Path(path))
    if fixed := choices.keys() - set(RESUMABLE):
        raise UsageError(f"A stopped run keeps its {min(fixed)}.", f"Only {', '.join(RESUMABLE)} may change.")
    stopped = _loaded(partial_path(output) if partial_path(output).exists() else output, None, corpus)
    return _execute(resuming(stopped, output, choices), Inputs(), force, progress, callback)


def load(path: PathLike, *, limit: int | None = None, corpus: Places = ()) -> Model:
    """Open a model, or another tool's vector file. `limit` keeps only the first rows. `corpus` is where its text is."""
    if limit is not None and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}.")
    found = locate(os.fspath(path))
    model = _loaded(found, limit, corpus)
    warn(model.notes)
    return Model(model, found)
