"""Results go to standard output; progress, warnings and errors to standard error."""

import json
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from w2vtui.display import cell_text, printable
from w2vtui.files.table import Table, apostrophe_notes

_LOG_EVERY = 30  # seconds between lines of progress where there is no terminal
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


@contextmanager
def _live(picture: Callable[[], str], log_line: Callable[[], str]) -> Iterator[None]:
    """Keep a picture fresh on a terminal; elsewhere, log a line now and then. Quick work shows nothing."""
    over = threading.Event()

    def draw() -> None:
        if _quiet.is_set():
            return
        if not sys.stderr.isatty():
            while not over.wait(_LOG_EVERY):
                tell(log_line())
        elif not over.wait(0.3):
            from rich.console import Console
            from rich.live import Live
            from rich.text import Text

            with (
                suppress(OSError),
                Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False) as live,
            ):
                while not over.is_set():
                    live.update(Text(picture(), no_wrap=True), refresh=True)
                    over.wait(0.2)

    with ThreadPoolExecutor(1, "progress") as pool:
        drawing = pool.submit(draw)
        try:
            yield
        finally:
            over.set()
    if error := drawing.exception():  # the work itself is done, and must not be lost to this
        tell_notes([f"Progress could not be shown ({error!r})."])


def showing(status: Callable[[], tuple[str, float | None]]) -> AbstractContextManager[None]:
    """While the body runs, show what `status` returns: a line of text, and the share done."""

    def picture() -> str:
        text, share = status()
        return printable(text) if share is None else f"{'━' * round(20 * share):·<20} {printable(text)}"

    return _live(picture, lambda: status()[0])


def showing_table(table: Callable[[], Table], status: Callable[[], str]) -> AbstractContextManager[None]:
    return _live(lambda: "\n".join([status(), *_aligned(table(), header=True)]), status)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    shares = [0.0]
    with showing(lambda: (f"{label} {shares[0]:.0%}", shares[0])):
        yield lambda share: shares.__setitem__(0, share)
