"""Saves a figure, and its numbers beside it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.figures.charts import Chart
from w2vtui.figures.formats import FORMATS, named_format
from w2vtui.files.atomic import atomic_write
from w2vtui.files.table import Table, apostrophe_notes
from w2vtui.storage.outputs import FIGURE_MARK, TABLE, Inputs, Output, check_outputs, figure_holds


def _mark(numbers: bytes) -> str:
    """A figure names its numbers by their checksum, which is how our CSV is told from one that a user has touched."""
    return FIGURE_MARK + hashlib.sha256(numbers).hexdigest()[:16]


def _may_replace(path: Path, figure: Path, numbers: bytes) -> bool:
    figures = [figure, *(path.with_suffix(f".{format}") for format in FORMATS)]
    with suppress(OSError):
        if path.is_file() and path.stat().st_size < 2**26:
            old = path.read_bytes()
            return old == numbers or any(figure_holds(other, _mark(old)) for other in figures)
    return False


def _check_numbers(path: Path, figure: Path, numbers: bytes, inputs: Inputs) -> list[str]:
    """The user did not name this file, so one that is in the way is never replaced, even by force."""
    if path.exists() and not _may_replace(path, figure, numbers):
        raise W2VError(f"{path} exists and was left alone.", "Move it, or give the figure another name.")
    return check_outputs([Output(path, TABLE)], inputs).warnings


def save_figure(
    chart: Chart, table: Table, path: Path, inputs: Inputs, verbatim: bool = False
) -> tuple[Path | None, list[str]]:
    """Returns where the numbers went, and notes. A name with none of the endings gets SVG, and no numbers."""
    from w2vtui.figures.drawing import render

    format, numbers = named_format(path), table.as_csv(verbatim=verbatim).encode("utf-8-sig", "backslashreplace")
    content, notes = render(chart, format or "svg", _mark(numbers))
    beside = path.with_suffix(".csv") if format else None
    try:
        notes += _check_numbers(beside, path, numbers, inputs) if beside else []
    except W2VError as error:
        beside, notes = None, [*notes, f"The numbers were not saved: {error}"]
    with atomic_write(path) as file:
        file.write(content)
    if beside:
        with atomic_write(beside) as file:
            file.write(numbers)
        notes += [] if verbatim else apostrophe_notes(table.cells(), "A command leaves it out with --verbatim.")
    return beside, notes
