"""Turns new text into a model's own words, as training would have: its tokens, terms, spellings and phrases."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

from w2vtui.errors import UsageError
from w2vtui.languages import CUT
from w2vtui.tokenizers import BREAK, PAUSE, STOP
from w2vtui.vectors.embedding import Embedding

_WALL = "\0"  # stands between two words that no phrase may join
_BATCH = 2**17  # characters, as in training, where the text around a line helps to tell its language
_KEPT_PIECES = 2**18
_LINE_END, _BLANK_LINE = re.compile(r"[\n\v]"), re.compile(r"[\n\v][ \t\r\f]*[\n\v]")


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise UsageError(f"tokenize takes a list of texts, not {texts!r:.60}.", "Put a single text in a list.")
    batch, size = [], 0
    for text in texts:
        if not isinstance(text, str):
            raise UsageError(f"A text is a string, not {text!r:.60}.")
        batch.append(text.encode(errors="replace").decode().replace(_WALL, " ").replace(STOP, "\n\n"))
        if (size := size + len(text) + 1) >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _joined(words: list[str], pairs: dict[tuple[str, str], str]) -> list[str]:
    """One pass, greedily from the left."""
    joined: list[str] = []
    last = _WALL
    for word in words:
        if (last, word) in pairs:
            joined[-1], last = pairs[last, word], _WALL
        else:
            joined.append(last := word)
    return joined


class Wording:
    """A model's way with text. Words that have no vector stay, unless only the known ones are asked for."""

    def __init__(self, embedding: Embedding) -> None:
        self._embedding = embedding
        self._terms = embedding.lexicon.terms
        self._rule = embedding.record.origin.sentence_rule if embedding.record else "line"
        self._by_punctuation = self._rule.startswith("punctuation")
        self._passes = [{phrase[:2]: phrase.joined for phrase in phrases} for phrases in embedding.model.phrases]
        self._replacements = self._spellings()
        self._of_piece = lru_cache(_KEPT_PIECES)(self._split)

    def __reduce__(self) -> tuple[object, ...]:
        """The cache cannot be pickled, and would keep a model from going to another process."""
        return Wording, (self._embedding,)

    def _spellings(self) -> dict[str, str]:
        record = self._embedding.record
        if record and record.settings.replace and record.origin.files is None:  # only its owner's folders have them
            from w2vtui.corpus.side_files import read_replacements

            return read_replacements(Path(record.settings.replace), self._terms, [])
        return record.origin.replacements if record else {}

    def _mended(self, word: str) -> str:
        """A word that was broken at a line's end has a hyphen if that is its commoner form."""
        index = self._embedding.vocabulary.index
        return min(word.replace(BREAK, ""), word.replace(BREAK, "-"), key=lambda form: index.get(form, len(index)))

    def _split(self, piece: str) -> list[str]:
        if piece == _WALL:
            return [_WALL]
        spaced = self._terms.restored(self._terms.tokenizer.spaced(piece, self._by_punctuation))
        tokens = spaced.replace(STOP, f" {_WALL} ").replace(PAUSE, f" {_WALL} ").split()
        words = (self._mended(token) if BREAK in token else token for token in tokens)
        return [self._replacements.get(word, word) for word in words]

    def _of_batch(self, texts: list[str]) -> Iterator[list[str]]:
        text = self._terms.hidden(STOP.join(texts)).text.encode()
        marked = self._terms.tokenizer.marked(text, self._by_punctuation).decode(errors="surrogateescape")
        marked = (_LINE_END if self._rule == "line" else _BLANK_LINE).sub(f" {_WALL} ", marked.replace(CUT, " "))
        for record in marked.split(STOP):
            words = list(chain.from_iterable(map(self._of_piece, record.split())))
            for pairs in self._passes:
                words = _joined(words, pairs)
            yield [word for word in words if word != _WALL]

    def words(self, texts: Iterable[str], known: bool = False) -> Iterator[list[str]]:
        """A list for each text."""
        embedding = self._embedding
        for batch in _batches(texts):
            # Imported vectors come with no rules, so their words are looked up as `embed` does it.
            lists = self._of_batch(batch) if embedding.record else map(embedding.vectors().text_vectors.words, batch)
            for words in lists:
                yield [word for word in words if word in embedding.vocabulary.index] if known else list(words)
