"""Turns a chart into the bytes of a file, in fonts that have its scripts.

This is the way in to matplotlib, so import it only to draw.
"""

import io
import logging
import threading
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import astuple, dataclass, replace
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font

from w2vtui.display import counted, listed
from w2vtui.results import plots
from w2vtui.results.charts import AnyChart, Bars, Lines, Scatter, Stack
from w2vtui.results.line_plots import draw_lines
from w2vtui.results.sheet import DPI, Sheet, shown

_BASE = "DejaVu Sans"  # which comes with matplotlib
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


@dataclass(frozen=True)
class Fonts:
    families: list[str]  # each stands in for what those before it lack
    missing: list[str]  # characters that no font has
    are_truetype: bool


def _lacking(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if not font.get_char_index(ord(character))}


def _add_new_fonts() -> None:
    """matplotlib lists the system's fonts once, and would never see one that was installed on our advice."""
    for path in set(font_manager.findSystemFonts()) - {entry.fname for entry in fontManager.ttflist}:
        with suppress(OSError, RuntimeError, ValueError, NotImplementedError):
            fontManager.addfont(path)


def _han_region(characters: set[str]) -> str:
    """Japan, Korea and China write the same character differently, and fonts are named for one of them."""
    scripts = {unicodedata.name(character, "").partition(" ")[0] for character in characters}
    return " JP" if scripts & {"HIRAGANA", "KATAKANA"} else " KR" if "HANGUL" in scripts else " SC"


def _candidates(region: str) -> Iterator[FT2Font]:
    """One face of each family, those that suit the base font first."""

    def preference(entry: FontEntry) -> tuple[object, ...]:
        name, is_regular = entry.name, (entry.style, entry.weight, entry.stretch) == ("normal", 400, "normal")
        return (not is_regular, "Sans" not in name, "Mono" in name, not name.endswith(region), len(name), name)

    seen = set()
    for entry in sorted(fontManager.ttflist, key=preference):
        if entry.name not in seen and not entry.name.replace(" ", "").lstrip(".").startswith("LastResort"):
            seen.add(entry.name)
            with suppress(OSError, RuntimeError):  # it has been removed, or is damaged
                font = FT2Font(entry.fname, face_index=entry.index)
                if font.scalable and font.family_name == entry.name:
                    yield font


def fonts_for(text: str) -> Fonts:
    drawn = {character for character in text if unicodedata.category(character) not in ("Cc", "Cf")}
    base = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[_BASE])))
    wanted, chosen = _lacking(base, drawn), list[FT2Font]()
    if wanted:
        _add_new_fonts()
        useful = [font for font in _candidates(_han_region(wanted)) if _lacking(font, wanted) != wanted]
        while useful := [font for font in useful if _lacking(font, wanted) != wanted]:
            # The one that covers most, so that a word is not pieced together from several.
            chosen.append(min(useful, key=lambda font: len(_lacking(font, wanted))))
            wanted = _lacking(chosen[-1], wanted)
    are_truetype = all(font.fname.lower().endswith(".ttf") for font in chosen if isinstance(font.fname, str))
    return Fonts([_BASE, *(font.family_name for font in chosen)], sorted(wanted), are_truetype)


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


def _draw(sheet: Sheet, chart: AnyChart) -> list[str]:
    match chart:
        case Lines():
            return draw_lines(sheet, Stack(chart.title, [replace(chart, title="")]))
        case Stack():
            return draw_lines(sheet, chart)
        case Bars():
            return plots.draw_bars(sheet, chart)
        case Scatter():
            return plots.draw_scatter(sheet, chart)


@contextmanager
def drawn(chart: AnyChart, format: str, method: str = "") -> Iterator[tuple[Figure, list[str]]]:
    """The figure, and notes on what it could not show. It can be used only within the block."""
    with _ONE_AT_A_TIME, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        fonts = fonts_for(_texts((astuple(chart), method)))
        # Publishers prefer Type 42 in a PDF, but it can hold only TrueType outlines.
        matplotlib.rcParams["pdf.fonttype"] = 42 if fonts.are_truetype else 3
        matplotlib.rcParams["font.family"] = [*fonts.families, "sans-serif"]
        matplotlib.rcParams["font.sans-serif"] = ["Verdana", fonts.families[0]]  # for an SVG's reader; as wide
        notes = _draw(sheet := Sheet(method), chart)
        yield sheet.figure, [*notes, *_about_missing(fonts.missing, format)]


def render(chart: AnyChart, format: str, creator: str, method: str = "") -> tuple[bytes, list[str]]:
    metadata: dict[str, dict[str, str | None]] = {
        "svg": {"Creator": creator, "Date": None},
        "pdf": {"Creator": creator, "CreationDate": None},
        "png": {"Software": creator},
    }
    file = io.BytesIO()
    with drawn(chart, format, method) as (figure, notes):
        figure.savefig(file, format=format, dpi=DPI, metadata=metadata[format])
    content = file.getvalue()
    return content[content.index(b"<svg ") :] if format == "svg" else content, notes
