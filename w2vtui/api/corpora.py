"""What a program may give as a corpus: paths, token lists, texts or a table."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.locations import as_sources, is_missing
from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.errors import UsageError
from w2vtui.files.copies import keep_copy

_LIKE_A_PATH = re.compile(r"[^\n]*(?:[/\\][^\s/\\]*|\.\w{1,7})")
_PROBED = 100  # items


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
