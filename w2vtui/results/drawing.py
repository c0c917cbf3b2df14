"""Turns a chart into the bytes of a file. This is the way in to matplotlib, so import it only to draw."""

import io
import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import astuple
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from w2vtui.display import counted, listed
from w2vtui.results import plots
from w2vtui.results.charts import Bars, Chart, Lines
from w2vtui.results.fonts import fonts_for
from w2vtui.results.sheet import DPI, shown

_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings and fonts belong to the whole process
_STYLE = {
    "font.size": 8,
    "axes.labelsize": 9,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "hatch.linewidth": 0.4,
    "text.parse_math": False,  # a $ in a word is a $
    "text.hinting": "no_hinting",  # so that text is as wide in every format as it was measured
    "svg.fonttype": "none",
    "svg.hashsalt": "w2vtui",  # the same chart gives the same bytes
}

logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # it reports each font that has no bold


def _texts(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "".join(map(_texts, value))
    return shown(value) if isinstance(value, str) else ""


def _about_missing(characters: list[str], format: str) -> list[str]:
    named = listed([f"{character} (U+{ord(character):04X})" for character in characters], 3)
    outcome = "a viewer may draw boxes" if format == "svg" else "boxes are drawn"
    cause = f"No installed font has {counted(len(characters), 'character')} of this figure, so {outcome}: {named}."
    remedy = "Install a font for that script, such as Noto (fonts-noto on Debian), and save it again."
    return [f"{cause} {remedy}"] if characters else []


@contextmanager
def drawn(chart: Chart, format: str) -> Iterator[tuple[Figure, list[str]]]:
    """The figure, and notes on what it could not show. It can be used only within the block."""
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        fonts = fonts_for(_texts(astuple(chart)))
        # Publishers prefer Type 42 in a PDF, but it can hold only TrueType outlines.
        matplotlib.rcParams["pdf.fonttype"] = 42 if fonts.are_truetype else 3
        matplotlib.rcParams["font.family"] = [*fonts.families, "sans-serif"]
        matplotlib.rcParams["font.sans-serif"] = ["Verdana", fonts.families[0]]  # for an SVG's reader; as wide
        if isinstance(chart, Lines):
            sheet, notes = plots.draw_lines(chart)
        else:
            sheet, notes = plots.draw_bars(chart) if isinstance(chart, Bars) else plots.draw_scatter(chart)
        yield sheet.figure, [*notes, *_about_missing(fonts.missing, format)]


def render(chart: Chart, format: str, creator: str) -> tuple[bytes, list[str]]:
    metadata: dict[str, dict[str, str | None]] = {
        "svg": {"Creator": creator, "Date": None},
        "pdf": {"Creator": creator, "CreationDate": None},
        "png": {"Software": creator},
    }
    file = io.BytesIO()
    with drawn(chart, format) as (figure, notes):
        figure.savefig(file, format=format, dpi=DPI, metadata=metadata[format])
    content = file.getvalue()
    return content[content.index(b"<svg ") :] if format == "svg" else content, notes
