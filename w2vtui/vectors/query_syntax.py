"""Parses what users type into the query box."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from w2vtui import limits
from w2vtui.errors import W2VError

FUNCTIONS = {
    "odd": "odd(king, queen, apple)",
    "grid": "grid(cat, dog, car)",
    "predict": "predict(king)",
    "fill": "fill(the _ sat on the throne)",
    "basket": "basket(bread, butter, jam)",
    "axis": "axis(he:she, man:woman; nurse, doctor)",
}
_FORMS = "Try: king · king - man + woman · man : king :: woman : ? · cat ~ dog. Quote a word with symbols in it."
_OPERATORS = ("::", "+", "-", "−", "*", ":", "~", "=", "?")
_SPLIT = re.compile("(" + "|".join(map(re.escape, _OPERATORS)) + ")")
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")
_SPLIT_BUT_HYPHENS = re.compile(rf"(?!{_HYPHEN.pattern}){_SPLIT.pattern}")
_QUOTED = r'"((?:[^"]|"")*)"|“([^”]*)”'
_CHUNK = re.compile(rf'{_QUOTED}|([^\s"“]+)|(\S)')
_CALL = re.compile(rf"({'|'.join(FUNCTIONS)})\s*\((.*)\)", re.DOTALL | re.IGNORECASE)
CONDITION = r"\[[^\[\]]*[=<>][^\[\]]*\]"
_PART = re.compile(rf"(.*\S)\s*({CONDITION})", re.DOTALL)
# Quoted text is matched too, so that a condition within it is passed over.
_UNCLOSED = re.compile(r'\[[^\[\]"”=<>]*[=<>][^\[\]"”]*$')
_PART_IN_QUERY = re.compile(rf'(?:{_QUOTED}|((?:{_HYPHEN.pattern}|[^\s"“+\-−*:~=?\[])+))(?:\s*({CONDITION}))?')
_SIGNED = re.compile(r"\w[\w-]*[+\-−/]+(?=\s*$|\s+[+\-−*:~=])")  # CD4+, with no word after it to add
_LOCANTS = r"\d+(?:,\d+)+-[^\W\d]"  # the commas of 2,4-dinitrophenol part no list
_WIDE = str.maketrans("＋－＊：～〜＝？（），、；", "+-*:~~=?(),,;")  # as a Chinese or Japanese keyboard types them
_MOST_JOINED = 11  # parts of one word: mother-in-law has five

IsWord = Callable[[str], bool]


@dataclass(frozen=True)
class Sum:
    """Neighbours, arithmetic and analogies."""

    terms: list[tuple[float, str]]
    expected: str | None = None


@dataclass(frozen=True)
class Similarity:
    first: str
    second: str


@dataclass(frozen=True)
class Call:
    name: str
    argument: str


class _Token(NamedTuple):
    kind: str  # "w" for a word, or the operator itself
    text: str


def quoted(word: str) -> str:
    """The word as it must be typed inside a longer query."""
    return word if re.fullmatch(r'[^\s"“+\-−*:~=?,;()<>]+', word) else '"' + word.replace('"', '""') + '"'


def as_subtraction(word: str) -> list[str]:
    """The terms that a word with hyphens would have with spaces around them."""
    return _HYPHEN.split(word)


def split_part(typed: str) -> tuple[str, str] | None:
    """The word and the condition of `energy[year<1900]`."""
    return (unquote(match[1]), match[2][1:-1].strip()) if (match := _PART.fullmatch(typed)) else None


def _with_parts_quoted(text: str) -> str:
    """A condition's signs are not the query's."""

    def whole(match: re.Match[str]) -> str:
        return quoted((match[3] or _unquoted(match) or "") + match[4]) if match[4] else match[0]

    return _PART_IN_QUERY.sub(whole, text)


def _unquoted(match: re.Match[str]) -> str | None:
    return match[1].replace('""', '"') if match[1] is not None else match[2]


def _split(chunk: str, is_word: IsWord) -> Iterator[_Token]:
    """Cut at operators, except where the parts together are a word, as in well-known+famous."""
    is_sum = "+" in chunk or "*" in chunk  # as king-man+woman is; otherwise the - in house-boat is a hyphen
    parts = [part for part in (_SPLIT if is_sum else _SPLIT_BUT_HYPHENS).split(chunk) if part]
    start = 0
    while start < len(parts):
        lasts = range(min(len(parts), start + _MOST_JOINED), start + 1, -1)
        ends = (end for end in lasts if end == len(parts) or parts[end] in _OPERATORS)  # c+java has no c+
        joinable = parts[start] not in _OPERATORS
        end = next((end for end in ends if joinable and is_word("".join(parts[start:end]))), start + 1)
        text = "".join(parts[start:end])
        yield _Token(text.replace("−", "-") if text in _OPERATORS else "w", text)
        start = end


def _with_terms_quoted(text: str, is_word: IsWord) -> str:
    """Chunks that together are a word, as CD4+ T cells is, keep the signs in them."""
    chunks, parts, done = list(_CHUNK.finditer(text)), [], 0
    for at, first in enumerate(chunks):
        run = list(takewhile(lambda chunk: chunk[3] not in (None, *_OPERATORS), chunks[at : at + _MOST_JOINED]))
        for last in reversed(run[1:] if first.start() >= done else []):
            if _SPLIT.search(term := text[first.start() : last.end()]) and is_word(term):
                parts += [text[done : first.start()], quoted(term)]
                done = last.end()
                break
    return "".join(parts) + text[done:]


def _tokens(text: str, is_word: IsWord) -> list[_Token]:
    tokens: list[_Token] = []
    text = _with_terms_quoted(_with_parts_quoted(text), is_word)
    for match in _CHUNK.finditer(text):
        if match[4]:
            raise W2VError("A quotation mark is not closed.", 'Write a word with symbols in it as "c++".')
        chunk = match[3]
        after_word = bool(tokens) and tokens[-1].kind == "w"
        is_signed = _SIGNED.match(text, match.start()) is not None
        if chunk is None:
            new = [_Token("w", _unquoted(match) or "")]
        elif is_signed or (chunk not in _OPERATORS and not (after_word and _SPLIT.match(chunk)) and is_word(chunk)):
            new = [_Token("w", chunk)]
        else:
            new = list(_split(chunk, is_word))
        if after_word and new[0].kind == "w":  # words side by side are a phrase
            new[0] = _Token("w", f"{tokens.pop().text} {new[0].text}")
        tokens += new
    return tokens


def _narrow(chunk: str, is_word: IsWord) -> str:
    narrow = chunk.translate(_WIDE)
    return chunk if narrow == chunk or is_word(chunk) else narrow


def _weight(text: str) -> float | None:
    try:
        return weight if math.isfinite(weight := float(text)) and abs(weight) < 1e9 else None
    except ValueError:
        return None


def _terms(tokens: list[_Token]) -> Iterator[tuple[float, str]]:
    shape = "".join(token.kind for token in tokens)
    for match in re.finditer(r"([+-]?)(w\*w|w)", shape):
        sign = -1.0 if match[1] == "-" else 1.0
        words = [token.text for token in tokens[match.start(2) : match.end(2) : 2]]
        if len(words) == 1:
            yield sign, words[0]
        elif (weight := _weight(words[0])) is not None:
            yield sign * weight, words[1]
        elif (weight := _weight(words[1])) is not None:
            yield sign * weight, words[0]
        else:
            raise W2VError(f"In {words[0]}*{words[1]}, one side must be a number.", "Write 2*paris.")


def parse(text: str, is_word: IsWord) -> Sum | Similarity | Call:
    """A string that is in the vocabulary is always a word."""
    if len(text) > limits.QUERY_CHARACTERS:
        raise W2VError(f"The query has over {limits.QUERY_CHARACTERS:,} characters, which is the limit.")
    if not (text := text.strip(" \t\r\n")):
        raise W2VError("The query is empty.", _FORMS)
    if is_word(text):
        return Sum([(1.0, text)])
    if unclosed := _UNCLOSED.search(text):
        raise W2VError(f"The condition {unclosed[0][:100]} is not closed.", "End it with ].")
    text = _CHUNK.sub(lambda match: _narrow(match[3], is_word) if match[3] else match[0], text)
    if call := _CALL.fullmatch(text):
        return Call(call[1].lower(), call[2])
    tokens = _tokens(text, is_word)
    shape = "".join(token.kind for token in tokens)
    words = [token.text for token in tokens if token.kind == "w"]
    if shape == "w~w":
        return Similarity(*words)
    if re.fullmatch(r"w:w::w(:[w?]?)?", shape):
        return Sum([(1.0, words[1]), (-1.0, words[0]), (1.0, words[2])], words[3] if len(words) == 4 else None)
    if match := re.fullmatch(r"([+-]?w(?:\*w)?(?:[+-]w(?:\*w)?)*)(=[w?]?)?", shape):
        return Sum(list(_terms(tokens[: match.end(1)])), words[-1] if match[2] == "=w" else None)
    raise W2VError(f"“{text[:100]}” is neither a word of the vocabulary nor a query.", _FORMS)


def split_list(text: str, separator: str) -> list[str]:
    """Split at a character, outside quotation marks and conditions. The parts keep their quotes."""
    parts = [""]
    for match in re.finditer(rf"{_QUOTED}|{CONDITION}|{_LOCANTS}|.", text, re.DOTALL):
        if match[0] == separator:
            parts.append("")
        else:
            parts[-1] += match[0]
    return [part.strip() for part in parts if part.strip()]


def unquote(text: str) -> str:
    return (_unquoted(match) or "") if (match := re.fullmatch(_QUOTED, text)) else text


def word_list(text: str) -> list[str]:
    """Words with commas between them or, if there are none, spaces."""
    parts = split_list(text, ",")
    return [unquote(part) for part in (parts if len(parts) > 1 else split_list("".join(parts), " "))]
