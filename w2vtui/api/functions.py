"""`train` and `load`."""

import os
import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from w2vtui.api.model import Model
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.locations import as_sources
from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.errors import UsageError
from w2vtui.files.catalog import locate
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.settings import checked_choices, read_config
from w2vtui.storage.loading import load_model

PathLike = str | os.PathLike[str]


def _sources(corpus: Any) -> list[str] | Corpus:
    if isinstance(corpus, str | os.PathLike):
        return as_sources([os.fspath(corpus)])
    if not isinstance(corpus, Iterable):
        raise UsageError(f"A corpus is a path, a list of paths or an iterable of token lists, not {corpus!r:.60}.")
    if isinstance(corpus, list | tuple) and corpus and all(isinstance(item, str | os.PathLike) for item in corpus):
        return as_sources(map(os.fspath, corpus))
    items = iter(corpus)
    first: Any = next(items, [])
    if isinstance(first, os.PathLike):
        return as_sources(map(os.fspath, (first, *items)))
    return encode_token_lists(chain([first], items))


def train(
    corpus: PathLike | Iterable[PathLike] | Iterable[Iterable[str]],
    *,
    start_from: Model | PathLike | None = None,
    config: PathLike | None = None,
    **settings: Any,
) -> Model:
    """Train on a path, a sample's name, several paths, or an iterable of token lists. Keywords match the flags."""
    choices = {**(read_config(Path(config)) if config else {}), **checked_choices(settings)}
    parent = start_from if start_from is None or isinstance(start_from, Model) else load(start_from)
    sources = _sources(corpus)
    if isinstance(sources, Corpus):
        choices.setdefault("tokenizer", "whitespace")  # the tokens were taken as they are, so queries are too
    run = Run(Plan(sources, choices, parent=parent._model if parent else None))
    model = run.execute()
    for note in run.notes:
        warnings.warn(note, stacklevel=2)
    return Model(model)


def load(path: PathLike, *, limit: int | None = None) -> Model:
    """Open a model, or another tool's vector file. `limit` keeps only the first rows."""
    if limit is not None and limit < 1:
        raise UsageError(f"limit must be at least 1, not {limit}.")
    found = locate(os.fspath(path))
    model = load_model(found, limit)
    for note in model.notes:
        warnings.warn(note, stacklevel=2)
    return Model(model, found)
