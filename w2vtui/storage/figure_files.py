"""Saves a figure, and its numbers beside it."""

import hashlib
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.results.charts import FORMATS, named_format
from w2vtui.results.finding import Finding
from w2vtui.results.table import apostrophe_notes
from w2vtui.storage.outputs import FIGURE_MARK, Claim, Inputs, Output, OutputKind, figure_holds, replace_own


def _mark(numbers: bytes) -> str:
    """A figure names its numbers by their checksum, which is how our CSV is told from one that a user has touched."""
    return FIGURE_MARK + hashlib.sha256(numbers).hexdigest()[:16]


def _claim_numbers(figure: Path, numbers: bytes, inputs: Inputs) -> Claim:
    """The user did not name this file, so one that is in the way is never replaced, even by force."""
    path = figure.with_suffix(".csv")
    figures = [figure, *(path.with_suffix(f".{format}") for format in FORMATS)]

    def is_marked(path: Path) -> bool:
        if path.stat().st_size >= 2**26:
            return False
        old = path.read_bytes()
        return old == numbers or any(figure_holds(other, _mark(old)) for other in figures)

    if path.exists() and not path.is_file():
        raise W2VError(f"{path} is not an ordinary file.", "Give the figure another name.")
    return Claim([Output(path, OutputKind("a figure's numbers", is_marked))], inputs, replace_own)


def save_figure(
    finding: Finding, figure: Claim, inputs: Inputs, title: str = "", verbatim: bool = False
) -> tuple[Path | None, list[str]]:
    """Returns where the numbers went, and notes. A name with none of the endings gets SVG, and no numbers."""
    from w2vtui.results.drawing import render

    format, table = named_format(figure.path), finding.table if finding.numbers is None else finding.numbers
    numbers = table.as_csv_file(verbatim)
    content, notes = render(finding.figure(title), format or "svg", _mark(numbers), finding.whole_method())
    beside = None
    if format:
        try:
            beside = _claim_numbers(figure.path, numbers, inputs)  # while the old figure is there to vouch for them
        except W2VError as error:
            notes.append(f"The numbers were not saved: {error}")
    figure.write(figure.path, content)
    if not format:
        notes.append(f"{figure.path} holds SVG. A name that ends with .svg, .pdf or .png gets the numbers too.")
    if not beside:
        return None, notes
    beside.write(beside.path, numbers)
    if not verbatim:
        notes += apostrophe_notes(table.cells(), "A command leaves it out with --verbatim.")
    return beside.path, notes
