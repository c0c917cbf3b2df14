"""What a word is, and what ends a sentence."""

import unicodedata
from dataclasses import dataclass

import regex

STOP = "\x1e"  # stands for the end of a sentence or record
SOFT_BREAK = "\v"

_LETTER = r"\p{L}\p{N}"
_WITHIN = r"\p{L}\p{N}\p{M}\u200c\u200d"
_UNSPACED = r"[\p{L}&&[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]]"
# A hyphen, apostrophe or underscore between letters; the dots of 3.14 and 1,000; Catalan l·l; Hebrew, Armenian marks.
_LINK = r"(?:['\-\u05f3\u05f4\u055b\u055c\u055e]|_+|(?<=\d)(?:\.(?=\d)|,(?=\d{3}(?!\d)))|(?<=[lL])·(?=[lL]))"


def _word(letter: str, within: str) -> str:
    return rf"{letter}{within}*+(?:{_LINK}{letter}{within}*+)*+"


_WORD = _word(f"[{_LETTER}]", f"[{_WITHIN}]")
_SPACED_WORD = _word(f"[[{_LETTER}]--{_UNSPACED}]", f"[[{_WITHIN}]--{_UNSPACED}]")
_TOKENS = {
    "words": regex.compile(rf"{_WORD}\n?|[\n{STOP}]", regex.V1),
    "characters": regex.compile(rf"(?={_UNSPACED})\X|{_SPACED_WORD}|[\n{STOP}]", regex.V1),
}
_WIDE_SPACE = regex.compile(r"[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]")
_INVISIBLE = "\xad\u200e\u200f\u2060"  # soft hyphen, direction marks, word joiner
_LOOKALIKES = {"’": "'", "ʼ": "'", "\u2010": "-", "\u2011": "-", **dict.fromkeys(_INVISIBLE, "")}

_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"'_*]*+"""
_TITLE = r"(?<!(?<![\p{L}\p{N}'’])(?:[A-HJ-Z]|Mr|Mrs|Ms|Dr|St|Prof|Messrs|Mme|Mlle|Capt|Col|Rev|vs|cf|e\.g|i\.e)\.)"
_AFTER = rf"{_CLOSERS}(?=[\s{STOP}\ufeff—]|--|$)"
_SENTENCE_END = regex.compile(rf"[\p{{Sentence_Terminal}}…](?:(?<![.!?…])|{_TITLE}(?={_AFTER}))")
_FINAL_SENTENCE_END = regex.compile(rf"[\p{{Sentence_Terminal}}…]{_TITLE}{_CLOSERS}(?=\s|$)")

# Places where text without white space can be cut without changing its tokens or sentences.
_AFTER_SYMBOL = r"(?<=[;:/|+=<>，、。])(?=[\p{L}\p{N}])|(?<=,)(?=\p{L})"
_CUTS = {
    "whitespace": _WIDE_SPACE.pattern,
    "words": f"{_WIDE_SPACE.pattern}|{_AFTER_SYMBOL}",
    "characters": rf"{_WIDE_SPACE.pattern}|{_AFTER_SYMBOL}|(?<=\p{{L}})(?=[\p{{Han}}\p{{Hiragana}}ก-ฮ])",
}


@dataclass(frozen=True)
class Tokenizer:
    kind: str = "words"
    keep_case: bool = False

    def normalise(self, text: str) -> str:
        """Spell text as the corpus was spelled."""
        if self.kind == "whitespace":
            return text
        for character, replacement in _LOOKALIKES.items():
            text = text.replace(character, replacement)
        text = unicodedata.normalize("NFC", text)
        # str.lower gives İ a second, combining dot.
        return text if self.keep_case else unicodedata.normalize("NFC", text.replace("İ", "i").lower())

    def spaced(self, text: str, mark_sentences: bool = False) -> str:
        """The tokens with spaces between. Line ends stay, and STOP may be added where punctuation ends a sentence."""
        if self.kind == "whitespace":
            text = _WIDE_SPACE.sub(" ", text)
            return _FINAL_SENTENCE_END.sub(rf"\g<0>{STOP}", text) if mark_sentences else text
        if mark_sentences:
            text = _SENTENCE_END.sub(STOP, text)
        return " ".join(_TOKENS[self.kind].findall(self.normalise(text)))

    def tokens(self, text: str) -> list[str]:
        return self.spaced(text).split()

    def safe_cut(self, text: str) -> int:
        """The last place where text can be cut between tokens, or 0."""
        if cut := max(text.rfind(separator) for separator in " \n\t") + 1:
            return cut
        found = regex.search(rf"(?r)[\v\f\r\x1c-\x1f]|{_CUTS[self.kind]}", text)
        return found.end() if found else 0


def is_punctuated(sample: str) -> bool:
    """Whether this is prose with sentence marks, whose line ends may be mere wrapping."""
    return len(_SENTENCE_END.findall(sample)) * 80 > len(sample.split())


def lacks_spaces(sample: str) -> bool:
    """Whether this is mostly Chinese, Japanese, Thai or the like that nobody has split into words."""
    runs = regex.findall(rf"(?V1){_UNSPACED}\S*", sample)
    letters = len(regex.findall(rf"(?V1){_UNSPACED}", "".join(runs)))
    return letters > 6 * len(runs) and letters > 0.3 * len("".join(sample.split()))
