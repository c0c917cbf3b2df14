"""Shows how work is going: in a notebook, on a terminal or in a log."""

import html
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import copy_context

from w2vtui.display import printable

Status = Callable[[], tuple[str, float | None]]  # a line of text, and the share done if that is known
Details = Callable[[], Iterable[str]]  # lines to go under it
_Draw = Callable[[str, float | None], None]
_REDRAW_EVERY = 0.25  # seconds
_LOG_EVERY = 30


def _in_notebook() -> _Draw | None:
    """Rich could draw there only with ipywidgets."""
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        return None
    handle = ipython.display.display({"text/plain": ""}, raw=True, display_id=True)

    def draw(text: str, share: float | None) -> None:
        bar = f'<progress value="{share or 0:.3f}"></progress> {html.escape(text)}'
        handle.update({"text/html": bar, "text/plain": text}, raw=True)

    return draw


@contextmanager
def _on_terminal(details: Details, leave: bool) -> Iterator[_Draw]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress import BarColumn, Progress, TextColumn
    from rich.text import Text

    console = Console(stderr=True)
    bar = Progress(BarColumn(20), TextColumn("{task.description}", markup=False), console=console)
    task = bar.add_task("", total=None)

    def draw(text: str, share: float | None) -> None:
        bar.update(task, description=printable(text), completed=share, total=None if share is None else 1)
        live.update(Group(bar, *(Text(line, no_wrap=True) for line in details())), refresh=True)

    with Live(console=console, transient=not leave, auto_refresh=False, redirect_stdout=False) as live:
        yield draw


def _in_log(text: str, share: float | None) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def showing(status: Status, details: Details = tuple, *, leave: bool = False) -> Iterator[None]:
    """Shows the status while the body runs. Quick work shows nothing, unless the last status is to be left."""
    place: AbstractContextManager[_Draw]
    seconds = _REDRAW_EVERY
    if in_notebook := _in_notebook():
        place = nullcontext(in_notebook)
    elif sys.stderr.isatty():
        place = _on_terminal(details, leave)
    else:
        place = nullcontext(_in_log)
        seconds = _LOG_EVERY
    over = threading.Event()

    def keep_fresh() -> None:
        if over.wait(seconds) and not leave:
            return
        with suppress(OSError), place as draw:  # the terminal may be gone
            while not over.is_set():
                draw(*status())
                over.wait(seconds)
            if leave:
                draw(*status())

    with ThreadPoolExecutor(1, "progress") as pool:
        drawing = pool.submit(copy_context().run, keep_fresh)  # a notebook knows its cell by the context
        try:
            yield
        finally:
            over.set()
    if error := drawing.exception():  # the work itself is done, and must not be lost to this
        with suppress(OSError, ValueError):
            _in_log(f"Note: Progress could not be shown ({error!r}).", None)
