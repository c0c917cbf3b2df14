"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import shutil
import sys
import textwrap
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from w2vtui import progress_display
from w2vtui.display import cell_text, printable
from w2vtui.progress_display import Details, Status
from w2vtui.results.table import LazyList, Table, apostrophe_notes, batches, lazily, looks_like_formula

_quiet = threading.Event()


def set_quiet(is_quiet: bool) -> None:
    _quiet.set() if is_quiet else _quiet.clear()


def tell(message: str) -> None:
    """What was done, which --quiet leaves out."""
    if not _quiet.is_set():
        insist(message)


def insist(message: str) -> None:
    """An error, a warning, or something that was asked for."""
    with suppress(OSError):  # the terminal may be gone
        print(printable(message), file=sys.stderr, flush=True)


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        insist(f"Note: {note}")


def _json_parts(value: Any) -> Iterator[str]:
    """A lazy list comes in batches, also where it is a value of a dict."""
    if isinstance(value, LazyList):
        for at, batch in enumerate(batches(value)):
            yield (", " if at else "[") + json.dumps(batch)[1:-1]
        yield "]"
    elif isinstance(value, dict) and any(isinstance(part, LazyList) for part in value.values()):
        for at, (key, part) in enumerate(value.items()):
            yield f"{', ' if at else '{'}{json.dumps(key)}: "
            yield from _json_parts(part)
        yield "}"
    else:
        yield json.dumps(value)


def print_json(value: Any) -> None:
    for part in _json_parts(value):
        print(part, end="")
    print(flush=True)


def _aligned(table: Table, header: bool) -> Iterator[str]:
    """A lazy table is printed as it is made, so its columns widen where later rows need that."""
    from rich.cells import cell_len

    widths = [0] * len(table.columns)
    for at, rows in enumerate(batches(table.rows)):
        lines = [[cell_text(value) for value in row] for row in ([table.columns, *rows] if header and not at else rows)]
        numeric = [any(isinstance(row[column], int | float) for row in rows) for column in range(len(widths))]
        for column, texts in enumerate(zip(*lines, strict=True)):
            widths[column] = max(widths[column], *map(cell_len, texts))
        for line in lines:
            gaps = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
            yield "  ".join(
                gap + text if right else text + gap for text, gap, right in zip(line, gaps, numeric, strict=True)
            ).rstrip()


def _wrapped(table: Table) -> Table:
    """With each paragraph below the column before it."""
    width = min(max(shutil.get_terminal_size().columns - 10, 20), 110)
    indent = [None] * (len(table.columns) - 2)
    rows = []
    for *heading, paragraph in table.rows:
        rows += [heading, *([*indent, line] for line in [*textwrap.wrap(paragraph, width), ""])]
    return Table(table.columns[:-1], rows[:-1])


def print_table(table: Table, header: bool = True) -> None:
    if table.has_prose and sys.stdout.isatty():
        table = _wrapped(table)
    sys.stdout.writelines(f"{line}\n" for line in _aligned(table, header))
    sys.stdout.flush()


def _print_csv(table: Table, verbatim: bool) -> None:
    formulas: dict[str, None] = {}
    for at, rows in enumerate(batches(table.rows)):
        batch = Table(table.columns, rows)
        print(batch.as_csv(header=not at, verbatim=verbatim), end="", flush=True)
        if not verbatim:
            formulas |= dict.fromkeys(filter(looks_like_formula, batch.cells()))
    tell_notes(apostrophe_notes(formulas))


def report(args: Namespace, table: Table, as_json: Any = None, header: bool = True) -> None:
    """Print a result in the form that was asked for."""
    if args.json:
        print_json(lazily(table.record, table.rows) if as_json is None else as_json)
    elif args.csv:
        _print_csv(table, args.verbatim)
    else:
        print_table(table, header)


def showing(status: Status, details: Details = tuple) -> AbstractContextManager[None]:
    return nullcontext() if _quiet.is_set() else progress_display.showing(status, details)


def showing_table(table: Callable[[], Table], status: Callable[[], str]) -> AbstractContextManager[None]:
    return showing(lambda: (status(), None), lambda: _aligned(table(), header=True))


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    shares = [0.0]
    with showing(lambda: (f"{label} {shares[0]:.0%}", shares[0])):
        yield lambda share: shares.__setitem__(0, share)
