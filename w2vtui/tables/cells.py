"""What a cell may hold besides plain text: a sign that it is blank, a number, markup, or a list."""

import ast
import html
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Collection
from html.entities import html5

from w2vtui.tokenizers import SOFT_BREAK

# What R, pandas, Excel, databases, Reddit and Scopus write for no value. "None" is left out: it is a common answer.
BLANKS = frozenset({
    "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N",
    "[deleted]", "[removed]", "[No abstract available]", "[No author name available]",
})  # fmt: skip
_REGION = re.compile("[A-Z]{2}|EMEA|APAC|LATAM")
_BLOCKS = "blockquote|br|dd|div|dl|dt|h[1-6]|hr|li|ol|p|pre|table|td|th|tr|ul"
_INLINE = "a|b|code|em|font|i|img|s|small|span|strong|sub|sup|tbody|thead|u"
# Only known tags and whole entities, since a cell is mostly not HTML: "a <b and c> d" and "R&D" must stay.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?"""
_MARKUP = re.compile(rf"(?i)</?(?:({_BLOCKS})|{_INLINE}){_ATTRIBUTES}>|&(?:amp;)?(#\d{{1,7}};|#x[\da-f]{{1,6}};|\w+;)")
_CODED = re.compile(r"<U\+([\dA-F]{4}|000[\dA-F]{5})>|_x(00[01][\dA-F])_")
_ESCAPE = re.compile(r"(?:\\r)?\\n|\\[rt]|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u[\da-fA-F]{4}")
# That of TeX or of a path, which begins no escape.
_OWN_BACKSLASH = re.compile(r"""\\(?![n"'/]|[rt](?![a-z])|u[\da-fA-F]{4})|\b[C-H]:\\|\$[^$\s]*\\n[a-z]""")
_MEMBER = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+"|-?\d[\d.]*+"""
_LIST = re.compile(rf"\s*\[\s*(?:(?:{_MEMBER})[,\s]*+)*+\]\s*")


def is_blank(cell: str) -> bool:
    return cell.strip() in BLANKS


def blanks_among(values: Collection[str]) -> set[str]:
    """Those of a column's distinct values that mean none. Among codes such as EU and ZA, NA is a place."""
    blanks = set(filter(is_blank, values))
    if "NA" in blanks and 2 * sum(map(bool, map(_REGION.fullmatch, set(values) - blanks))) > len(values) - len(blanks):
        blanks.remove("NA")
    return blanks


def number(cell: str) -> float | None:
    """Its value, if it is a finite number. A spreadsheet may write 7,35."""
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None  # 1_2 is an ID, though Python reads it


def item_token(cell: str) -> str:
    return "_".join(cell.split())


def _unmarked(markup: re.Match[str]) -> str:
    if not (entity := markup[2]):
        return SOFT_BREAK if markup[1] else ""
    if not entity.startswith("#") and entity not in html5:
        return markup[0].replace("&amp;", "&")
    return html.unescape(f"&{entity}").replace("\n", SOFT_BREAK)


def without_markup(cell: str) -> str:
    return _MARKUP.sub(_unmarked, cell) if "<" in cell or "&" in cell else cell


def _visible(letter: str) -> str:
    if letter.endswith("\n"):
        return SOFT_BREAK
    return " " if unicodedata.category(letter) in ("Cc", "Cs") else letter


def without_escapes(cell: str) -> str:
    """Decodes what R, Excel and scripts write for a character: <U+00E9>, _x000D_, \\n and \\u00e9."""
    if "<U+" in cell or "_x0" in cell:
        cell = _CODED.sub(lambda code: _visible(chr(int(code[1] or code[2], 16))), cell)
    if "\\" in cell and not _OWN_BACKSLASH.search(cell):
        cell = _ESCAPE.sub(lambda escape: _visible(json.loads(f'"{escape[0]}"')), cell)
    return cell


def _member(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1] if literal[0] in "'\"" else literal
    with warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(literal)).replace("\0", " ").encode("utf-16", "surrogatepass").decode("utf-16")


def list_as_items(cell: str) -> str:
    """A list as Python, NumPy or JSON writes it. NumPy leaves out the commas, so no one parser reads them all."""
    if "[" not in cell or not _LIST.fullmatch(cell):
        return cell
    try:
        return " ".join(item_token(_member(literal)) for literal in re.findall(_MEMBER, cell))
    except (SyntaxError, ValueError):
        return cell
