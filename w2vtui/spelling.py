"""What belongs to a word and what does not: the signs of CD4+ and C#, but not a footnote's number or a stress mark."""

import re
import unicodedata
from functools import cache, partial

import regex

_compiled = cache(partial(regex.compile, flags=regex.V1))  # when first used, which a query seldom does

SIGNED = "\udcfa"  # follows the signs that are part of the word before them

_ALNUM = r"[\p{L}\p{N}]"
_MINUS = r"\-−–\u2010\u2011"
_AFTER_NAME = r"(?<=\p{L}(?:-?[\p{L}\p{N}\p{M}]){0,20}.)(?<!(?:://|www\.)\S{0,200})"
_ENDS = rf"(?![\p{{L}}\p{{N}}+({_MINUS}—]|/[{_MINUS}])"
_MORE_MARKERS = rf"(?=(?:\p{{Lu}}{_ALNUM}{{1,9}}[+{_MINUS}])++{_ENDS})"  # CD4+CD25-
# Each starts at its first sign, which is quick to find.
_SIGNS = (
    rf"[+#♯{_MINUS}](?:"
    rf"(?<![#♯])(?=/){_AFTER_NAME}/[+{_MINUS}](?!\d)"  # p53-/-
    rf"|(?<=\+)(?<!(?<!\S)\+\p{{L}}+.){_AFTER_NAME}"  # but not +bold+
    rf"(?:\+\+?(?![\p{{L}}+])|{_ENDS}|(?=[{_MINUS}]\p{{L}})|{_MORE_MARKERS}|(?<=\d.)(?=[TB]\b))"
    rf"|(?<=(?<![\p{{L}}\p{{N}}\p{{M}}'’/])[A-GJa-gj][#♯])(?!{_ALNUM}|#)"
    # A hyphen is a minus only after what looks like a marker, unlike pre- and post-war.
    rf"|(?<=(?:\d|\p{{Lu}}{{2}}|\b(?:Cl|Br|Rh|Lin))[{_MINUS}]|−){_AFTER_NAME}(?:{_ENDS}|(?<=\d.){_MORE_MARKERS})"
    r")"
)
_PLAIN_SIGNS = str.maketrans("−–\u2010\u2011♯", "----#")
_RAISED_DIGIT = "[⁰¹²³⁴-⁹]"
_CHARGE = re.compile(f"{_RAISED_DIGIT}?[⁺⁻](?!{_RAISED_DIGIT})")
# IL-2- and IL-4-dependent; CON- at a line's end, and then STITUTION
_HANGING_HYPHEN = re.compile(
    rb"-(?<=[0-9A-Z]-)(?:(?=,?\s+(?:\S{1,20}-,\s+){0,5}(?i:and|or|to|und|oder)\s+\S{0,20}\w-[A-Za-z][a-z])"
    rb"|(?<=[A-Z]{3}-)(?=[ \t\r]*[\n\v][ \t]*[A-Z0-9]))"
)

# Raised digits are a power in x², km² and 10³.
_FOOTNOTE = rf"{_RAISED_DIGIT}(?<=(?:\p{{L}}[\p{{L}}\p{{M}}]{{2}}|[.,;:!?)\]”’»\"]).|\p{{L}}{{2}}[^²³]){_RAISED_DIGIT}*"
_WIDE_POINT = re.compile(r"．(?<=\d．)(?=\d)")  # that of ３．５ ends no sentence
_PIECE = re.compile(r"[^ \t]+")
_LABEL = re.compile(r"__label__\S*")  # fastText's
# Arabic's stretching stroke, and the stress marks of Russian for learners.
_ORNAMENT = r"[\u0640\u0301](?<=\u0640|[аеёиоуыэюяіїєАЕЁИОУЫЭЮЯІЇЄ].)"
# What any UTF-8 has that was read as Windows-1252 or Latin-1, but not “IRMÃ”, which ftfy would change.
_SIGN_OF_MOJIBAKE = re.compile("[Â-ô][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™](?<![A-ZĐ].[”’…«»—–\xa0])")


def mark_signs(text: str) -> str:
    if "⁺" in text or "⁻" in text:
        text = _CHARGE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return _compiled(_SIGNS).sub(lambda match: match[0].translate(_PLAIN_SIGNS) + SIGNED, text)


def with_plain_hyphens(text: bytes) -> bytes:
    """At the same length, without the hyphens that could pass for a minus, and with common ones for old print's."""
    if b"\xe2" in text:
        text = text.replace("⸗".encode(), "\u2010".encode())
    if b"\xac" in text:
        text = re.sub(rb"\xc2\xac(?=[ \t\r]*[\n\v])", "\xad".encode(), text)
    return _HANGING_HYPHEN.sub(b" ", text)


def without_ornaments(text: str) -> str:
    """Old German print has a small e above a vowel for its umlaut."""
    return _compiled(_ORNAMENT).sub("", text).replace("\u0364", "\u0308").replace("⸗", "-")


def _mended(piece: re.Match[str]) -> str:
    if not _SIGN_OF_MOJIBAKE.search(piece[0]):
        return piece[0]
    from ftfy import fix_encoding

    return fix_encoding(piece[0])


def prose(text: str) -> str:
    """Without labels and the numbers of footnotes, and with cafÃ© as café."""
    text = _LABEL.sub("", text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFC", text)
    if _SIGN_OF_MOJIBAKE.search(text):
        text = "\n".join(line if line.isascii() else _PIECE.sub(_mended, line) for line in text.split("\n"))
    return _WIDE_POINT.sub(".", _compiled(_FOOTNOTE).sub("", text))
