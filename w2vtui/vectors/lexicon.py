"""Finds the rows of what a user typed, be it a word, its start or a pattern, or explains why there are none."""

import bisect
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from w2vtui.display import counted
from w2vtui.errors import UnknownWordError, UsageError, W2VError
from w2vtui.languages import is_turkish
from w2vtui.lists.saved_lists import find_list, no_such_list, saved_lists
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings
from w2vtui.terms import Terms
from w2vtui.tokenizers import Tokenizer

_FOLD = Tokenizer("words", version=1)  # only folds case, so it suits a model of any version
_SCANNED_LOOKUPS = 12  # a few scans of the list cost less than indexing a million words
_TELLING_WORDS = 500  # the commonest, which show the language
_WORDS_IN_A_STEP = 10_000
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")  # such as a byte-order mark, which nobody can type


_CHANGES = "append clear extend insert pop remove reverse sort __setitem__ __delitem__ __iadd__ __imul__"


class _LentWords(list[str]):
    """The list of words that callers get: a copy, which is handed out again at no cost until one of them changes it."""

    is_changed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _noting_change(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(self: _LentWords, *arguments: Any, **keywords: Any) -> Any:
        self.is_changed = True
        return method(self, *arguments, **keywords)

    return change


for _name in _CHANGES.split():
    setattr(_LentWords, _name, _noting_change(getattr(list, _name)))


class Lexicon:
    """A vocabulary, with the indexes and the rules of spelling by which a typed word is found in it."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings | None = None, origin: Origin | None = None) -> None:
        self._origin = origin
        self._replacements = origin.replacements if origin else {}
        self.vocabulary = vocabulary
        self.settings = settings
        self.tokenizer = Tokenizer.of(settings) if settings else Tokenizer("whitespace")
        if self.tokenizer.version > 2 and is_turkish(" ".join(vocabulary.words[:_TELLING_WORDS])):
            self.tokenizer = replace(self.tokenizer, is_turkish=True)
        self._lookups = 0
        self._word_list: _LentWords | None = None

    @cached_property
    def terms(self) -> Terms:
        """The tokenizer with the model's terms, for texts."""
        origin = self._origin
        return Terms(origin.terms if origin else (), self.tokenizer, origin.sentence_rule if origin else "line")

    def word_list(self) -> list[str]:
        if self._word_list is None or self._word_list.is_changed:
            self._word_list = _LentWords(self.vocabulary.words)
        return self._word_list

    def expect_many_lookups(self) -> None:
        """A command asks for a few words, but a program for any number."""
        self._lookups = _SCANNED_LOOKUPS

    def exact(self, word: str) -> int | None:
        self._lookups += 1
        if self._lookups > _SCANNED_LOOKUPS:
            return self.vocabulary.index.get(word)
        try:
            return self.vocabulary.words.index(word)
        except ValueError:
            return None

    def _spellings(self, typed: str) -> Iterator[str]:
        for text in dict.fromkeys((typed, "_".join(typed.split()), _INVISIBLE.sub("", typed))):
            composed = unicodedata.normalize("NFC", text)
            for spelling in dict.fromkeys((text, self.tokenizer.normalise(text), composed, _FOLD.normalise(text))):
                yield self._replacements.get(spelling, spelling)
        yield from (self._replacements.get(spelling, spelling) for spelling in self._newest_spellings(typed))
        if phrase := self.tokenizer.phrase(self._tokens(typed)):
            yield self._replacements.get(phrase, phrase)

    def _newest_spellings(self, typed: str) -> list[str]:
        """So that ﬁrst finds first and U.S. finds u.s, whichever rules the model was read by."""
        newest = replace(self.tokenizer if self.tokenizer.kind != "whitespace" else _FOLD, version=Tokenizer.version)
        spelled = newest.normalise("_".join(typed.split()))
        is_dotted = spelled.endswith(".") and "." in spelled[:-1]
        if is_dotted:
            return [spelled, spelled[:-1]]
        spellings = [] if typed.isascii() else [spelled]
        if "I" in typed:  # a Turkish word among other languages
            spellings.append(replace(newest, is_turkish=True).normalise(typed))
        return spellings

    def _tokens(self, typed: str) -> list[str]:
        """What the text's rules make of 人权宣言, l'eau or Ca²⁺. Nothing if they drop more than an apostrophe."""
        if self.tokenizer.version < 3 or self.tokenizer.kind == "whitespace" or (typed.isascii() and "'" not in typed):
            return []
        tokens = self.tokenizer.tokens(typed)
        written = "".join(self.tokenizer.normalise(typed).split())
        return tokens if len("".join(tokens).replace("'", "")) == len(written.replace("'", "")) else []

    def parts(self, typed: str) -> list[str]:
        """The words that the text has where the user sees one, if all are known. An elided word adds no meaning."""
        tokens = self._tokens(typed) if len(typed.split()) == 1 else []
        tokens = tokens[-1:] if "'" in self.tokenizer.normalise(typed) else tokens
        return tokens if all(self.find(token) is not None for token in tokens) else []

    def find(self, typed: str) -> int | None:
        """An exact match wins; then the corpus's spelling, a phrase, any other case, and an item's title."""
        for spelling in self._spellings(typed):
            if (row := self.exact(spelling)) is not None:
                return row
        row = self._rows_by_folded.get(_INVISIBLE.sub("", _FOLD.normalise("_".join(typed.split()))))
        return self._rows_by_title.get(_FOLD.normalise(" ".join(typed.split()))) if row is None else row

    def shown(self, row: int) -> str:
        """An item's title if typing that finds it, or else the word itself."""
        word = self.vocabulary.words[row]
        return title if (title := self.vocabulary.label(word)) == word or self.find(title) == row else word

    def is_list(self, typed: str) -> bool:
        """Whether it is @ and the name of a list. A string that is in the vocabulary is still a word."""
        return typed.startswith("@") and self.find(typed) is None and find_list(typed) is not None

    def is_mistyped_list(self, typed: str) -> bool:
        """Where words begin with @, as in tweets, an unknown one is more likely a word."""
        return typed.startswith("@") and not self._has_handles

    @cached_property
    def _has_handles(self) -> bool:
        return any(word.startswith("@") and word[1:2].isalnum() for word in self.vocabulary.words)

    def row(self, typed: str) -> int:
        row = self.find(typed)
        if row is None:
            raise self._unknown(typed)
        return row

    def deferred_error(self, typed: str) -> UnknownWordError:
        return UnknownWordError.deferred(lambda: self._unknown(typed))

    @cached_property
    def _folded(self) -> list[str]:
        if self.tokenizer.kind != "whitespace" and not self.tokenizer.keep_case:
            return self.vocabulary.words
        return _INVISIBLE.sub("", _FOLD.normalise("\0".join(self.vocabulary.words))).split("\0")

    @cached_property
    def _rows_by_folded(self) -> dict[str, int]:
        if self._folded is self.vocabulary.words:
            return {}
        return dict(zip(reversed(self._folded), reversed(range(len(self._folded))), strict=True))

    @cached_property
    def _rows_by_title(self) -> dict[str, int]:
        titles = list(enumerate(self.vocabulary.labels or []))
        return {_FOLD.normalise(title): row for row, title in reversed(titles) if title}

    def _unknown(self, typed: str) -> UnknownWordError:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if self.is_mistyped_list(typed):
            return UnknownWordError(
                f"“{typed[:100]}” is neither a word of the vocabulary nor a list.", no_such_list(typed).remedy
            )
        folded = _FOLD.normalise("_".join(typed.split()))
        near = process.extract(folded, self._folded, scorer=OSA.distance, limit=3, score_cutoff=1 + (len(folded) > 4))
        start = f"{folded}_"  # as in cat_NOUN
        tagged = [
            word
            for word, plain in zip(self.vocabulary.words, self._folded, strict=True)
            if plain.startswith(start) and word.rpartition("_")[2].isupper() and "_" not in plain[len(start) :]
        ]
        suggestions = tuple(dict.fromkeys([*tagged, *(self.vocabulary.words[row] for _, _, row in near)]))[:3]
        reason = self._reason(typed)
        remedy = f"Did you mean {', '.join(suggestions)}?" if suggestions else ""
        if " " in typed and not (suggestions or reason):
            remedy = "To combine words, put + between them."
        lists = f" {no_such_list(typed)}" if typed.startswith("@") and saved_lists() else ""
        cause = f"“{typed[:100]}” is not in the vocabulary.{reason}{lists}"
        return UnknownWordError(cause, remedy, suggestions)

    def _reason(self, typed: str) -> str:
        vocabulary, settings = self.vocabulary, self.settings
        word = max(self._spellings(typed), key=vocabulary.dropped_count)
        if settings and settings.labels and not vocabulary.dropped_count(word):
            from w2vtui.corpus.side_files import read_labels

            with suppress(W2VError, LookupError, ValueError):  # a model keeps only the titles of items with vectors
                titles = read_labels(Path(settings.labels), vocabulary.dropped_words)
                at = list(map(_FOLD.normalise, titles)).index(_FOLD.normalise(" ".join(typed.split())))
                word = vocabulary.dropped_words[at]
        if not (settings and (seen := vocabulary.dropped_count(word))):
            return ""
        times = f" Seen {counted(seen, 'time')}"
        least = vocabulary.count(len(vocabulary) - 1) or 0
        if word in vocabulary.dropped_words[: vocabulary.beyond_limit]:
            return f"{times}; --limit kept only the first {len(vocabulary):,} words."
        if word in (vocabulary.stop_words or ()):
            return f"{times}, but left out as a stop word."
        if seen < settings.min_count:
            return f"{times}; the minimum is {settings.min_count}."
        if settings.max_vocab and len(vocabulary) + vocabulary.beyond_limit >= settings.max_vocab:
            if seen > least:
                return f"{times}; the earlier model's words left it no room under --max-vocab {settings.max_vocab}."
            return f"{times}; only the {settings.max_vocab:,} commonest words were kept."
        if vocabulary.stop_words is None:
            return f"{times}, but left out as a stop word, or by a model that this one went on from."
        return f"{times}, but only in the text of the model that this one went on from, which left it out."

    @cached_property
    def _alphabetical(self) -> tuple[list[str], NDArray[np.intp]]:
        names = self._folded + list(self._rows_by_title)
        rows = [*range(len(self._folded)), *self._rows_by_title.values()]
        order = sorted(range(len(names)), key=names.__getitem__)
        return [names[at] for at in order], np.array(rows, np.intp)[order]

    def prepare_completion(self) -> None:
        """Build the indexes ahead of the first key; for a million words that takes a second or two."""
        _ = self._alphabetical, self.vocabulary.index, self._rows_by_folded

    def completions(self, prefix: str, most: int = 10) -> list[str]:
        """The saved lists, and then the commonest words, that begin so."""
        words, rows = self._alphabetical
        prefix = _FOLD.normalise(self.tokenizer.normalise(prefix))
        found = rows[bisect.bisect_left(words, prefix) : bisect.bisect_left(words, prefix + "\U0010ffff")]
        best = np.partition(found, most)[:most] if len(found) > most else found
        lists = [f"@{name}" for name in saved_lists() if name.startswith(prefix[1:])] if prefix[:1] == "@" else []
        return lists + [self.vocabulary.label(self.vocabulary.words[row]) for row in sorted(set(best.tolist()))]


def _matches(subject: str, words: list[str], pattern: str) -> NDArray[np.bool_]:
    from w2vtui.bounded.child import step

    try:
        search = regex.compile(pattern).search
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise UsageError(f"“{pattern}” is not a regular expression: {error}.", "Try ing$ or ^un.") from None
    found = []
    for start in range(0, len(words), _WORDS_IN_A_STEP):
        step(subject)
        found += [search(word) is not None for word in words[start : start + _WORDS_IN_A_STEP]]
    return np.array(found, bool)


def matching(words: list[str], pattern: str) -> NDArray[np.bool_]:
    """Which words hold a match of a regular expression."""
    from w2vtui.bounded.parent import run  # a query without a pattern starts sooner

    subject = f"The pattern “{pattern}”"
    return run(subject, _matches, subject, words, pattern)
