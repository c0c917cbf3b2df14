"""The rules of particular languages. Nobody names the language: the text around a word shows which rules hold."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

import regex

_compiled = cache(partial(regex.compile, flags=regex.V1))  # when first used, which a query seldom does

STOP = "\x1e"  # stands for the end of a sentence or record
# No text holds these, and with "surrogateescape" each is one byte.
GAP = "\udcfe"  # in place of white space that lies within a word
CUT = "\udcfc"  # put between two words that the text does not part; the one mark that makes a text longer
DOTLESS = "\udcfb"  # in place of the capital of ı

LINE_BREAK = r"[ \t\r]{0,40}[\n\v][ \t]{0,40}"
_INERTIA = 40  # characters: what lies around a record or a line weighs as much as these of its own


class _Context:
    """How dense some evidence is around a place. A short line leans on its record, and a short record on the text."""

    def __init__(self, text: str, evidence: Callable[[str], tuple[float, float]], inertia: int = _INERTIA) -> None:
        """`evidence` gives a count and the size that it is out of. Rare evidence needs more `inertia` in a line."""
        self._text, self._evidence, self._inertia = text, evidence, inertia
        self._whole = self._record = self._line = self._density(text, 0, 0)
        self._record_end = self._line_end = 0

    def _density(self, part: str, around: float, inertia: int) -> float:
        count, size = self._evidence(part)
        return max(0, count + around * inertia) / (size + inertia or 1)

    def _part(self, place: int, edge: str, low: int, high: int) -> tuple[int, int]:
        end = self._text.find(edge, place, high)
        return max(low, self._text.rfind(edge, low, place)), high if end < 0 else end

    def at(self, place: int) -> float:
        """Places must be asked for in order."""
        if place >= self._record_end:
            self._line_end, self._record_end = start, end = self._part(place, STOP, self._record_end, len(self._text))
            is_whole = end - start == len(self._text)
            self._record = self._whole if is_whole else self._density(self._text[start:end], self._whole, _INERTIA)
        if place >= self._line_end:
            start, self._line_end = self._part(place, "\n", self._line_end, self._record_end)
            self._line = self._density(self._text[start : self._line_end], self._record, self._inertia)
        return self._line


# Scripts that are written without spaces. Tibetan is not among them, since a dot parts its syllables.

_EAST_ASIAN = r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}"
UNSPACED = rf"[[\p{{L}}\p{{Nl}}]&&[{_EAST_ASIAN}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]--[ʼ]]"
_RUN = rf"{UNSPACED}[{UNSPACED}\p{{M}}\u200c\u200d]*+"
_WRAP = rf"(?<=[^\n\v]{{16}}){LINE_BREAK}"  # a shorter line is a heading or a verse
_TAG = r"[#@]\w++(*SKIP)(*FAIL)"
# In UTF-8: a first byte, which is quick to seek, and what may follow it.
_SIGNS_OF_UNSPACED = {
    b"\xe0": rb"[\xb8-\xbb]",
    b"\xe1": rb"[\x80-\x82\x9e\x9f]",
    **{bytes([first]): b"" for first in range(0xE3, 0xEA)},
    b"\xef": rb"[\xa4-\xab\xbd\xbe]",
    b"\xf0": rb"[\xa0-\xb3]",
}
_SPACED_LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
# Not beside a Latin word, which many writers set off.
_SPLITTING_SPACE = rf"[ \t\u3000](?<={UNSPACED}\p{{M}}*.)[ \t]*+(?={UNSPACED}|\p{{P}})"
_MOST_SPACES = 0.25  # for each character: split text has about 0.5, and subtitles, with spaces for commas, 0.1
_AS_GAPS = str.maketrans(dict.fromkeys(" \t\r\n\v", GAP))


def may_be_unspaced(text: bytes) -> bool:
    return any(first in text and re.search(first + rest, text) for first, rest in _SIGNS_OF_UNSPACED.items())


def is_unspaced(text: str) -> bool:
    return not text.isascii() and _compiled(_RUN).fullmatch(text) is not None


def places_of(word: str, text: str) -> list[tuple[int, int]]:
    """Where a word or a phrase stands in any case, and not within another word if the script shows that."""
    pattern = r"[\W_]+".join(map(re.escape, word.split("_")))
    spans = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]
    if is_unspaced(word):
        return spans
    return [(a, b) for a, b in spans if not _compiled(_SPACED_LETTER).search(text[max(a - 1, 0) : a] + text[b : b + 1])]


def _spaces(text: str) -> tuple[float, float]:
    """Thai and its neighbours have longer words, so their letters count half."""
    size = sum(len(run) / 2 if run < "\u2e80" else len(run) for run in _compiled(_RUN).findall(text))
    return len(_compiled(_SPLITTING_SPACE).findall(text)), size


def dictionary_words(text: str) -> list[str]:
    """The text in parts, as ICU divides it. Its dictionaries go by the script, whatever the locale."""
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(text, "und"))


def _rewrapped(run: str, words: list[str]) -> Iterator[str]:
    """The words with the run's line ends, of which those within a word are hidden."""
    letters = iter(re.findall(r"\s*\S", run))
    for word in words:
        yield next(letters) + "".join(islice(letters, len(word) - 1)).translate(_AS_GAPS)


def cut_unspaced(text: str, is_wrapped: bool, keeps_tags: bool) -> str:
    """Put a CUT around each word of an unspaced script, except where someone has split the text already."""
    pattern = rf"{_RUN}(?:{_WRAP}{_RUN})*+" if is_wrapped else _RUN
    runs = list(_compiled(f"{_TAG}|{pattern}" if keeps_tags else pattern).finditer(text))
    if _compiled(_SPLITTING_SPACE).search(text):
        context = _Context(text, _spaces)
        runs = [run for run in runs if context.at(run.start()) < _MOST_SPACES]
    if not runs:
        return text
    solid = "\n".join("".join(run[0].split()) for run in runs)
    parts, end = [], 0
    for run, words in zip(runs, CUT.join(dictionary_words(solid)).split(f"{CUT}\n{CUT}"), strict=True):
        is_broken = "\n" in run[0] or "\v" in run[0]
        parts += [text[end : run.start()], CUT.join(_rewrapped(run[0], words.split(CUT))) if is_broken else words]
        end = run.end()
    return CUT.join([*parts, text[end:]])


# Turkish and Azerbaijani, where I is the capital of ı.

_CAPITAL_I = r"I(?!\p{M})(?!(?<=\b[IVX]+)[IVX]*\b)"  # but for Roman numerals
# Not in names, which stand in any language's text.
_TURKISH = r"[ığİĞ](?:(?<=(?<!\p{L})\p{Ll}+)|(?<=\p{Lu}[İĞ])|(?=\p{Lu}))"
_NOT_TURKISH = re.compile(r"w|th|[éèà]| (?:is|of|and|to) ")
_LEAST_TURKISH = 0.012  # for each character; Turkish prose has about 0.04


def may_be_turkish(text: bytes) -> bool:
    return b"\xc4" in text and b"I" in text and re.search(rb"\xc4[\xb0\xb1\x9e\x9f]", text) is not None


def _turkish_letters(text: str) -> tuple[float, float]:
    return len(_compiled(_TURKISH).findall(text)) - 2 * len(_NOT_TURKISH.findall(text)), len(text)


def is_turkish(text: str) -> bool:
    return "ı" in text and _Context(text, _turkish_letters).at(0) > _LEAST_TURKISH


def mark_dotless(text: str) -> str:
    context = _Context(text, _turkish_letters)
    return _compiled(_CAPITAL_I).sub(lambda match: DOTLESS if context.at(match.start()) > _LEAST_TURKISH else "I", text)


def as_turkish(text: str) -> str:
    """Ready to be lowered."""
    return _compiled(_CAPITAL_I).sub("ı", text)


# Elisions in French, Italian and Catalan. Each pattern starts at the apostrophe, which is quick to find.

_APOSTROPHE = "['’ʼ]"
_VOWEL = "[aeiouhàâäæéèêëìíîïòóôöœùúûü]"
_WORD_START = r"(?<![\p{L}\p{N}\p{M}\udcff]|\p{L}[\-'’])"  # so aujourd'hui and chef-d'œuvre stay whole
_ELIDED = (
    "qu|jusqu|lorsqu|puisqu|quoiqu|un|all|dall|dell|nell|sull|coll|quell|quest|quant|tutt|anch|senz|dov|com|cos|ch|gl"
    "|nessun|ciascun|qualcun|qualcos|bell|mezz|dev"
)
_BEFORE_VOWEL = rf"(?={_VOWEL}|y\b)(?!other|am\b)"  # not t'other, m'am or d'you
_ELISION = (
    rf"{_APOSTROPHE}(?:"
    rf"(?<={_WORD_START}(?:(?i:{_ELIDED}|[jcns])|l).)(?=(?i:{_VOWEL}|y\b))"
    rf"|(?<={_WORD_START}(?i:[lmt]).){_BEFORE_VOWEL})"
)
_EVIDENCE = rf"{_APOSTROPHE}(?<={_WORD_START}(?i:[cdjln]|qu|un|[dn]ell|d?all).){_BEFORE_VOWEL}"
_DOUBTFUL = rf"{_APOSTROPHE}(?<={_WORD_START}[dDLMT].)(?=(?i:{_VOWEL})|[Yy]\b|Y[^EO])"
# What the bytes of any text with either have, where each %b is an apostrophe.
_SIGN_OF_DOUBT = rb"%b(?<=(?<![A-Za-z])[dDLMT]%b)(?i:[aeiouh\xc3\xc5]|y(?![eo]))"
_SIGN_OF_EVIDENCE = rb"%b(?<=(?i:.(?<![a-z])[cdjln]|qu|un|ll)%b)(?:[aeiouh\xc3\xc5]|y\b)"
_LEAST_ELISIONS = 0.001  # for each character; French has about 0.01


def split_elisions(text: str) -> str:
    """Those that English lacks."""
    return _compiled(_ELISION).sub(" ", text)


def may_have_doubtful_elisions(text: bytes) -> bool:
    return all(
        any(re.search(sign % (mark, mark), b" " + text, re.DOTALL) for mark in (b"'", "’".encode()))
        for sign in (_SIGN_OF_DOUBT, _SIGN_OF_EVIDENCE)
    )


def cut_doubtful_elisions(text: str) -> str:
    """d'Italie and d'affaires are two words in French, but d'Artagnan and d'affaires are one in English."""
    context = _Context(text, lambda part: (len(_compiled(_EVIDENCE).findall(part)), len(part)), inertia=2000)

    def cut(apostrophe: regex.Match[str]) -> str:
        is_elision = context.at(apostrophe.start()) > _LEAST_ELISIONS
        return apostrophe[0] + CUT if is_elision else apostrophe[0]

    return _compiled(_DOUBTFUL).sub(cut, text)
