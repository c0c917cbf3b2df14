"""Finds installed fonts for whatever scripts a figure holds."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font

_BASE = "DejaVu Sans"  # which comes with matplotlib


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
