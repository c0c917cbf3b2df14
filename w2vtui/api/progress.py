"""A line of progress, in a terminal or a notebook."""

import html
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context

Status = Callable[[], tuple[str, float | None]]
Draw = Callable[[str, float], None]
_WIDTH = 20


def _in_notebook() -> Draw | None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if not hasattr(shell, "kernel"):
        return None
    handle = sys.modules["IPython"].display.display({"text/plain": ""}, raw=True, display_id=True)

    def draw(text: str, share: float) -> None:
        bar = f'<progress value="{share:.3f}"></progress> {html.escape(text)}'
        handle.update({"text/html": bar, "text/plain": text}, raw=True)

    return draw


def _in_terminal(text: str, share: float) -> None:
    print(f"\r{'#' * round(_WIDTH * share):.<{_WIDTH}} {text:<58}", end="", file=sys.stderr, flush=True)


def _in_log(text: str, share: float) -> None:
    print(f"{share:4.0%} {text}", file=sys.stderr, flush=True)


@contextmanager
def showing(status: Status) -> Iterator[None]:
    draw = _in_notebook() or (_in_terminal if sys.stderr.isatty() else _in_log)
    over, seconds = threading.Event(), 10 if draw is _in_log else 0.25

    def update() -> None:
        text, share = status()
        draw(text, share or 0)

    def keep_fresh() -> None:
        while not over.wait(seconds):
            update()

    with ThreadPoolExecutor(1, "progress") as pool:
        drawing = pool.submit(copy_context().run, keep_fresh)  # a notebook knows its cell by the context
        try:
            yield
        finally:
            over.set()
            if not drawing.exception():  # the work must not be lost to a closed stream
                update()
                print(end="\n" * (draw is _in_terminal), file=sys.stderr)
