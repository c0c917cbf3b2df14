"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

from w2vtui import progress_display
from w2vtui.display import cell_text, printable
from w2vtui.progress_display import Details, Status
from w2vtui.results.table import Table, apostrophe_notes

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


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def _aligned(table: Table, header: bool) -> Iterator[str]:
    from rich.cells import cell_len

    lines = [[cell_text(value) for value in row] for row in [table.columns] * header + table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(isinstance(row[at], int | float) for row in table.rows) for at in range(len(table.columns))]
    for line in lines:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        yield "  ".join(
            gap + text if right else text + gap for text, gap, right in zip(line, gaps, numeric, strict=True)
        ).rstrip()


def print_table(table: Table, header: bool = True) -> None:
    sys.stdout.writelines(f"{line}\n" for line in _aligned(table, header))
    sys.stdout.flush()


def report(args: Namespace, table: Table, as_json: Any = None, header: bool = True) -> None:
    """Print a result in the form that was asked for."""
    if args.json:
        print_json(table.records() if as_json is None else as_json)
    elif args.csv:
        print(table.as_csv(verbatim=args.verbatim), end="", flush=True)
        tell_notes([] if args.verbatim else apostrophe_notes(table.cells()))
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
