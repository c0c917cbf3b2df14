"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from w2vtui.display import cell_text, printable
from w2vtui.files.table import Table

_LOG_EVERY = 30  # seconds between lines of progress where there is no terminal


def tell(message: str) -> None:
    with suppress(OSError):  # the terminal may be gone
        print(printable(message), file=sys.stderr, flush=True)


def tell_notes(notes: Iterable[str]) -> None:
    for note in notes:
        tell(f"Note: {note}")


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_table(table: Table, header: bool = True) -> None:
    from rich.cells import cell_len

    lines = [[cell_text(value) for value in row] for row in [table.columns] * header + table.rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [any(isinstance(value, int | float) for value in column) for column in zip(*table.rows, strict=True)]
    for line in lines:
        gaps = [" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True)]
        cells = zip(line, gaps, numeric or [False] * len(line), strict=True)
        print("  ".join(gap + text if right else text + gap for text, gap, right in cells).rstrip())
    sys.stdout.flush()


def report(given: Namespace, table: Table, as_json: Any = None, header: bool = True) -> None:
    """Print a result in the form that was asked for."""
    if given.json:
        print_json(table.records() if as_json is None else as_json)
    elif given.csv:
        print(table.as_csv(), end="", flush=True)
    else:
        print_table(table, header)


@contextmanager
def showing(status: Callable[[], tuple[str, float | None]]) -> Iterator[None]:
    """While the body runs, show what `status` returns: a line of text, and the share done."""
    over = threading.Event()

    def draw() -> None:
        if over.wait(0.3):
            return
        if not sys.stderr.isatty():
            while not over.wait(_LOG_EVERY):
                tell(status()[0])
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn

        columns = (BarColumn(24), TextColumn("{task.description}", markup=False))
        bar = Progress(
            *columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
        )
        with suppress(OSError), bar:
            task = bar.add_task("", total=1)
            while not over.is_set():
                text, share = status()
                bar.update(task, description=printable(text), completed=share or 0, refresh=True)
                over.wait(0.2)

    thread = threading.Thread(target=draw, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    shares = [0.0]
    with showing(lambda: (f"{label} {shares[0]:.0%}", shares[0])):
        yield lambda share: shares.__setitem__(0, share)
