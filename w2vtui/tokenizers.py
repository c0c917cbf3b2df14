"""What a word is, and what ends a sentence."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import regex

from w2vtui import languages, spelling
from w2vtui.languages import CUT, DOTLESS, GAP, LINE_BREAK
from w2vtui.languages import STOP as STOP
from w2vtui.settings import Settings
from w2vtui.spelling import SIGNED

SOFT_BREAK = "\v"
PAUSE = "\v"  # among tokens, where punctuation was dropped
# No text holds these, and with "surrogateescape" each is one byte, so marking a text moves nothing in it.
BREAK = "\udcff"  # a hyphen at which a word was broken
_INNER_DOT = "\udcfd"  # a full stop that ends no sentence

_LETTER = r"\p{L}\p{N}"
_WITHIN = r"\p{L}\p{N}\p{M}\u200c\u200d"
_UNSPACED = r"[\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
# A hyphen, apostrophe or underscore between letters; the dots of 3.14 and 1,000; Catalan l·l; Hebrew, Armenian marks.
_LINK = r"(?:['\-\u05f3\u05f4\u055b\u055c\u055e]|_+|(?<=\d)(?:\.(?=\d)|,(?=\d{3}(?!\d)))|(?<=[lL])·(?=[lL]))"
_IN_LOCANTS = r",(?<=\d,)(?=(?:\d{1,2},){0,9}\d{1,2}'?-\p{L})"  # 2,4-dinitrophenol

_IN_ADDRESS = rf"[[{_WITHIN}]--{_UNSPACED}]"
_WEB = r"(?:(?:https?|ftp)://|www\.)"
_URL = rf"(?i:{_WEB})[{_IN_ADDRESS}\-._~:/?#@!$&+,;=%{BREAK}]{{0,200}}[{_IN_ADDRESS}/]"
_EMAIL = rf"{_IN_ADDRESS}[{_IN_ADDRESS}._%+\-]{{0,63}}+@(?:[{_IN_ADDRESS}\-]{{1,63}}+\.){{1,5}}[a-zA-Z]{{2,24}}+"
_DOTTED = rf"(?:[Pp]h|\p{{LC}})(?:\.\p{{LC}}(?![{_WITHIN}{BREAK}]|['’]\p{{L}})){{1,9}}"  # U.S, p.m, z.B, Ph.D
_TAG = rf"[#@][{_LETTER}_][{_WITHIN}_]*+"
# Not the dot of St. Louis or the apostrophe of workers' rights, nor the marks that some scripts write for a space.
_PAUSE = r"[[\p{P}\p{S}]--[.'·\u05be\u0f0b\u1361\u30fb]]|(?<!\S)'|\.\."
_EMOJI = r"(?=[[\p{Extended_Pictographic}\p{Regional_Indicator}]--[©®™]]|[#*\d]\u20e3)\X"


@cache
def _token_pattern(kind: str, version: int) -> regex.Pattern[str]:
    but = f"--{_UNSPACED}" if kind == "characters" else ""
    letter, within = f"[[{_LETTER}]{but}]", f"[[{_WITHIN}]{but}]"
    link = _LINK if version == 1 else f"(?:{_LINK}|{BREAK})"
    word = rf"{letter}{within}*+(?:{link}{letter}{within}*+)*+"
    if version > 2:
        word = rf"{letter}{within}*+(?:(?:{link}|{_IN_LOCANTS}){letter}{within}*+)*+(?:[+\-/#]{{1,3}}{SIGNED})?"
    if version > 1:  # looking ahead spares plain words the three trials
        word = rf"(?=[{_WITHIN}]++[.:@_%+\-])(?:{_URL}|{_EMAIL}|{_DOTTED})|{word}"
    own = {"words": "", "characters": rf"(?={_UNSPACED})\X|", "social": f"{_EMOJI}|{_TAG}|"}[kind]
    pause = f"|{_PAUSE}" if version > 2 else ""  # outside the group, so it is found as ""
    plain = rf'[a-zA-Z]++(?:\n|(?=[,;!?"”){STOP}]))'  # which most pieces are, and is quicker to match
    return regex.compile(rf"({plain}|{own}(?:{word})\n?|[\n{STOP}]){pause}", regex.V1)


_WIDE_SPACE = regex.compile(r"[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]")
_INVISIBLE = "\xad\u200e\u200f\u2060"  # soft hyphen, direction marks, word joiner
_LOOKALIKES = {"’": "'", "ʼ": "'", "\u2010": "-", "\u2011": "-", **dict.fromkeys(_INVISIBLE, "")}
# Ligatures, long s, Arabic's shaped letters, and wide, narrow and mathematical ones. All of NFKC would make x2 of x².
_SHAPES = "\u017f\u1e9b\u0132\u0133\ufb00-\ufdef\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ\uff66-\uffdc\U0001d400-\U0001d7ff"
_SHAPED = re.compile(f"[{_SHAPES}]+")

_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"'_*]*+"""
_TITLE = r"(?<!(?<![\p{L}\p{N}'’])(?:[A-HJ-Z]|Mr|Mrs|Ms|Dr|St|Prof|Messrs|Mme|Mlle|Capt|Col|Rev|vs|cf|e\.g|i\.e)\.)"
_AFTER = rf"{_CLOSERS}(?=[\s{STOP}\ufeff—]|--|$)"
_ABBREVIATIONS = (  # those that are also words count only with their capital
    "(?i:mr|mrs|ms|dr|st|prof|messrs|mme|mlle|capt|lt|sgt|jr|sr|sra|vs|cf|etc|viz|approx|dept|hr|nr|bzw|usw|vgl|ca)"
    "|Fig|Figs|Gen|Gov|Sen|Rep|Hon|Maj|Lieut|Mt|Fr|Vol"
)


@cache
def _sentence_end(kind: str, version: int, abbreviations: str) -> regex.Pattern[str]:
    title = _TITLE
    if version > 1:
        named = [f"(?i:{regex.escape(name.rstrip('.'))})" for name in abbreviations.replace(",", " ").split()]
        title += rf"(?<!(?<![\p{{L}}\p{{N}}'’])(?:{'|'.join([_ABBREVIATIONS, _DOTTED, *named])})\.)"
    if kind == "whitespace":
        return regex.compile(rf"[\p{{Sentence_Terminal}}…]{title}{_CLOSERS}(?=\s|$)")
    return regex.compile(rf"[\p{{Sentence_Terminal}}…](?:(?<![.!?…])|(?={_AFTER}){title})")


# The two rules that look across white space. Each pattern starts with a plain character, which is quick to find.
_HYPHENS = "-\xad\u2010"
_BROKEN = regex.compile(
    rf"[{_HYPHENS}](?<=[\p{{L}}\p{{M}}].){LINE_BREAK}"
    rf"(?=\p{{Ll}}[\p{{L}}\p{{M}}]*+(?![{_HYPHENS}]{LINE_BREAK}))(?!(?:and|or|und|oder)\s)"  # not "pre- and post-war"
)
_BEFORE_NUMBER = r"(?<![\p{L}\p{N}'’])(?i:nos?|figs?|vols?|pp?|ch|chap|art|sec|eq)\."
_DAY = r"(?<![\p{L}\p{N}.,])[0-3]?[0-9]\."
_MONTH = r"(?:Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember|Jahrhunderts?)\b"
_SPACES = r"[ \t\xa0\n\v]{1,40}"
_NO_END = regex.compile(rf"\.(?:(?={_SPACES}[0-9])(?<={_BEFORE_NUMBER})|(?<={_DAY})(?={_SPACES}{_MONTH}))")
_UNFINISHED = regex.compile(rf"(?r)(?:[\p{{L}}\p{{M}}][{_HYPHENS}¬⸗]|{_BEFORE_NUMBER}|{_DAY})\s+\Z|(?i:{_WEB})\S*\Z")
_WRAPPED_END = regex.compile(rf"(?rV1){languages.UNSPACED}\p{{M}}*{LINE_BREAK}\Z")
_UNSPACED_END = regex.compile(rf"(?rV1)(?={languages.UNSPACED})\S{{200,400}}\Z")
# What any text that they match has in its bytes: a byte to seek first, then a pattern.
_SIGNS_OF_BREAK = [
    (end, re.compile(end + rb"(?<=[A-Za-z\x80-\xff].)[ \t\r]*[\n\v][ \t]*[a-z\x80-\xff]"))
    for end in (b"-", b"\xad", b"\x90")
]
_SIGN_OF_NO_END = re.compile(
    rb"\.(?:(?<=[^\d\s]\.)[\s\xc2\xa0]+[0-9]|(?<=[0-9]\.)[\s\xc2\xa0]+(?:J[au]|Fe|M[a\xc3]|A[pu]|Se|Ok|No|De))"
)


def _marked_break(match: regex.Match[str]) -> str:
    return (GAP if match[0][0] == "\xad" else BREAK).ljust(len(match[0].encode()), GAP)


def _changed(text: bytes, change: Callable[[str], str]) -> bytes:
    return change(text.decode(errors="surrogateescape")).encode(errors="surrogateescape")


# Places where text without white space can be cut without changing its tokens or sentences.
_AFTER_SYMBOL = r"(?<=[;:/|+=<>，、。])(?=[\p{L}\p{N}])|(?<=,)(?=\p{L})"
_CUTS = {
    "whitespace": _WIDE_SPACE.pattern,
    "words": f"{_WIDE_SPACE.pattern}|{_AFTER_SYMBOL}",
    "social": f"{_WIDE_SPACE.pattern}|{_AFTER_SYMBOL}",
    "characters": rf"{_WIDE_SPACE.pattern}|{_AFTER_SYMBOL}|(?<=\p{{L}})(?=[\p{{Han}}\p{{Hiragana}}ก-ฮ])",
}


@dataclass(frozen=True)
class Tokenizer:
    kind: str = "words"
    keep_case: bool = False
    version: int = Settings.tokenizer_version
    abbreviations: str = ""  # the user's own, parted by commas
    is_turkish: bool = False  # known beforehand, as for a query, which is too short to show it

    @classmethod
    def of(cls, settings: Settings) -> "Tokenizer":
        return cls(settings.tokenizer, settings.keep_case, settings.tokenizer_version, settings.abbreviations)

    def normalise(self, text: str) -> str:
        """Spell text as the corpus was spelled."""
        if self.kind == "whitespace":
            return text
        for character, replacement in _LOOKALIKES.items():
            text = text.replace(character, replacement)
        if self.version > 1 and not text.isascii():
            text = _SHAPED.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
        if self.version > 2 and not text.isascii():
            text = spelling.without_ornaments(text)
        if self.kind == "social":
            text = text.replace("\ufe0f", "").replace("\ufe0e", "")  # these only choose how an emoji is drawn
        text = unicodedata.normalize("NFC", text)
        if self.is_turkish and not self.keep_case:
            text = languages.as_turkish(text)
        # str.lower gives İ a second, combining dot.
        return text if self.keep_case else unicodedata.normalize("NFC", text.replace("İ", "i").lower())

    def spaced(self, text: str, mark_sentences: bool = False) -> str:
        """The tokens with spaces between. Line ends stay, and punctuation may leave a PAUSE, or a STOP."""
        if self.kind == "whitespace":
            text = _WIDE_SPACE.sub(" ", text)
        text = text.replace(GAP, "").replace(DOTLESS, "ı")
        if self.version > 2 and self.kind != "whitespace":
            text = spelling.prose(text)
        if mark_sentences:
            mark = rf"\g<0>{STOP}" if self.kind == "whitespace" else STOP
            text = _sentence_end(self.kind, self.version, self.abbreviations).sub(mark, text).replace(_INNER_DOT, ".")
        elif self.version > 2 and self.kind != "whitespace":  # no phrase crosses a full stop, whatever ends sentences
            text = _sentence_end(self.kind, self.version, self.abbreviations).sub("…", text)
        if self.kind == "whitespace":
            return text
        if self.version > 2:
            text = spelling.mark_signs(languages.split_elisions(text))
        found = _token_pattern(self.kind, self.version).findall(self.normalise(text))
        return " ".join([token or PAUSE for token in found]).replace(SIGNED, "")

    def tokens(self, text: str) -> list[str]:
        """A broken word is one token, here always without its hyphen."""
        if self.kind != "whitespace":
            text = self.marked(text.encode(errors="replace"), False).decode(errors="surrogateescape").replace(CUT, " ")
        return self.spaced(text).replace(BREAK, "").split()

    def link(self, words: Sequence[str]) -> str:
        """What stands between the words of a phrase: new_york, but 改革开放, as it is written."""
        is_solid = self.version > 2 and self.kind != "whitespace" and all(map(languages.is_unspaced, words))
        return "" if is_solid else "_"

    def phrase(self, words: Sequence[str]) -> str:
        return self.link(words).join(words)

    def marked(self, text: bytes, mark_sentences: bool) -> bytes:
        """The text with all that `spaced` needs to know of a piece's neighbours written into it.

        A broken word becomes one piece, so the line end within it is gone. But for each CUT, the length is the same.
        """
        if self.version == 1:
            return text
        if self.version > 2 and self.kind != "whitespace":
            text = spelling.with_plain_hyphens(text)
        if self.kind != "whitespace" and any(end in text and sign.search(text) for end, sign in _SIGNS_OF_BREAK):
            text = _changed(text, partial(_BROKEN.sub, _marked_break))
        if mark_sentences and _SIGN_OF_NO_END.search(text):
            text = _changed(text, partial(_NO_END.sub, _INNER_DOT))
        if self.version == 2 or self.kind == "whitespace":
            return text
        if not self.keep_case and languages.may_be_turkish(text):
            text = _changed(text, languages.mark_dotless)
        if languages.may_have_doubtful_elisions(text):
            text = _changed(text, languages.cut_doubtful_elisions)
        if self._splits_unspaced and languages.may_be_unspaced(text):
            cut = partial(languages.cut_unspaced, is_wrapped=mark_sentences, keeps_tags=self.kind == "social")
            text = _changed(text, cut)
        return text

    @property
    def _splits_unspaced(self) -> bool:
        return self.version > 2 and self.kind in ("words", "social")

    def is_unfinished(self, text: str) -> bool:
        """Whether what comes next could change how the text's end is read."""
        if self._splits_unspaced and _WRAPPED_END.match(text[-300:]):
            return True
        return self.version > 1 and _UNFINISHED.match(text[-300:]) is not None

    def safe_cut(self, text: str) -> int:
        """The last place where text can be cut between tokens, or 0."""
        if cut := max(text.rfind(separator) for separator in " \n\t") + 1:
            return cut
        found = regex.search(rf"(?r)[\v\f\r\x1c-\x1f]|{_CUTS[self.kind]}", text)
        if not found and self._splits_unspaced and (end := _UNSPACED_END.match(text)):
            words = languages.dictionary_words(end[0])
            return end.start() + sum(map(len, words[: len(words) // 2]))  # far from both ends, where it is unsure
        return found.end() if found else 0


def is_punctuated(sample: str) -> bool:
    """Whether this is prose with sentence marks, whose line ends may be mere wrapping."""
    return len(_sentence_end("words", 1, "").findall(sample)) * 80 > len(sample.split())
