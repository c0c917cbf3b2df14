"""A model's text, with its documents and their fields, ready for questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.concordance import Concordance
from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.phrases import Joiner, spellings
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.lists.saved_lists import read_list
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.settings import flag
from w2vtui.tokenizers import Tokenizer
from w2vtui.vectors.embedding import Embedding

_STEP = 2**20  # tokens


@dataclass(frozen=True)
class Scope:
    """Fields and conditions that are added after training."""

    fields_from: str = ""
    metadata: str = ""
    where: str = ""

    def arguments(self) -> list[str]:
        return [part for name, value in vars(self).items() if value for part in (flag(name), value)]


class Block(NamedTuple):
    """A run of the text as it was read, chosen or not."""

    start: int  # its first token's place
    rows: NDArray[np.int32]  # each token's row in the model, or -1. A phrase stands at its first token.
    begins_sentence: NDArray[np.bool_]


class Term(NamedTuple):
    """A word, a run of words or a list, and where it occurs in the chosen documents."""

    name: str
    found: NDArray[np.intp]  # rows of (first token, tokens), in order
    words: list[str]  # that it stands for
    notes: Sequence[str] = ()


class Study:
    """It holds no vectors, so one serves every copy of a run's weights."""

    def __init__(self, embedding: Embedding, scope: Scope | None = None, progress: OnProgress = lambda _: None) -> None:
        """Raises if the source has moved or changed, for its places would then mislead."""
        if (record := embedding.record) is None:
            raise W2VError("This needs the original text, and imported vectors do not say what that was.")
        self.scope, self.lexicon, self.phrases = scope or Scope(), embedding.lexicon, embedding.model.phrases
        self.settings, self.tokenizer = record.settings, Tokenizer.of(record.settings)
        self.corpus = reopen_corpus(embedding.model, progress)
        self.origin = self.corpus.origin
        self.notes = [note for note in self.origin.notes if note not in record.origin.notes]
        self.ids = self.corpus.as_read.ids
        self._read_fields()
        self.concordance = Concordance(self.corpus, self.tokenizer, self.documents, self.is_chosen)

    def _read_fields(self) -> None:
        scope, settings = self.scope, self.settings
        if settings.metadata and not scope.metadata and not Path(settings.metadata).exists():
            self.notes.append(
                f"{settings.metadata} has moved or gone, so its fields are missing. Name it with --metadata."
            )
            settings = replace(settings, metadata="")
        settings = replace(
            settings,
            fields_from=scope.fields_from or settings.fields_from,
            metadata=scope.metadata or settings.metadata,
        )
        self.documents, said = documents_of(self.corpus, settings)
        self.notes += said
        self.is_chosen = is_chosen(self.corpus, self.documents)
        if scope.where:
            self.is_chosen = self.is_chosen & chosen_by(scope.where, self.documents.fields, self.notes)
            if not self.is_chosen.any():
                raise W2VError(f"No document that the model was trained on has {scope.where}.")

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's tokens; none for one that is not chosen."""
        return np.asarray(np.diff(self.documents.starts) * self.is_chosen)

    def description(self) -> str:
        """For a sentence of method."""
        chosen = counted(int(self.is_chosen.sum()), "document")
        where = f" with {self.scope.where}" if self.scope.where else ""
        return f"{chosen} of {self.origin.name}{where} ({int(self.lengths.sum()):,} tokens)"

    @cached_property
    def _numbering(self) -> tuple[NDArray[np.uint32], list[Joiner], NDArray[np.int32]]:
        """What each id becomes once spellings are merged; the passes of phrases; and the row of each id after those."""
        words, replacements = self.corpus.as_read.words, self.origin.replacements
        index = dict(zip(words, range(len(words)), strict=True))
        merged = np.arange(len(words), dtype=np.uint32)
        for old in index.keys() & replacements.keys():
            merged[index[old]] = index.setdefault(replacements[old], len(index))
        joiners = [Joiner(index, phrases) for phrases in self.phrases]
        return merged, joiners, self.lexicon.vocabulary.rows(list(index)).astype(np.int32)

    @cached_property
    def _row_of_id(self) -> NDArray[np.int32]:
        merged, _, row_of = self._numbering
        return row_of[merged]

    def rows_at(self, places: NDArray[np.integer] | slice) -> NDArray[np.int32]:
        """The model's row for some tokens, or -1, without regard to phrases."""
        return np.asarray(self._row_of_id.take(self.ids[places] & ID_MASK))

    def blocks(self, progress: OnProgress = lambda _: None) -> Iterator[Block]:
        """The whole text, cut between sentences unless one is very long."""
        merged, joiners, row_of = self._numbering
        start = 0
        while start < len(self.ids):
            progress(start / len(self.ids))
            ids = self.ids[start : start + _STEP]
            begins = ids >= SENTENCE_START
            if start + _STEP < len(self.ids) and begins[1:].any():
                end = len(ids) - 1 - int(begins[::-1].argmax())
                ids, begins = ids[:end], begins[:end]
            if joiners:
                ids, places = ids & ~np.uint32(ID_MASK) | merged[ids & ID_MASK], np.arange(len(ids))
                for joiner in joiners:
                    firsts, joined = joiner.pairs_in(ids)
                    ids[firsts] = ids[firsts] & ~np.uint32(ID_MASK) | joined
                    ids, places = np.delete(ids, firsts + 1), np.delete(places, firsts + 1)
                rows = np.full(len(begins), -1, np.int32)
                rows[places] = row_of[ids & ID_MASK]
            else:
                rows = self.rows_at(slice(start, start + len(ids)))
            yield Block(start, rows, begins)
            start += len(begins)

    def _spelled(self, typed: str) -> tuple[str, list[tuple[str, ...]]]:
        """Rare words and runs of words have no vector, but are in the text all the same."""
        if (row := self.lexicon.find(typed)) is not None:
            word = self.lexicon.vocabulary.words[row]
            return word, spellings(word, self.phrases)
        return typed, [tokens] if (tokens := tuple(self.tokenizer.tokens(typed))) else []

    def term(self, typed: str) -> Term:
        """Raises, with suggestions, for a word that is neither in the model nor in the text."""
        is_known = self.lexicon.find(typed) is not None
        if self.lexicon.is_list(typed):
            return self._list(typed)
        name, runs = self._spelled(typed)
        found = self.concordance.occurrences(runs)
        if not (is_known or len(found) or (runs and self.lexicon.vocabulary.subwords) or self._is_elsewhere(runs)):
            self.lexicon.row(typed)
        return Term(name, found, [name])

    def _is_elsewhere(self, runs: list[tuple[str, ...]]) -> bool:
        return bool(self.scope.where) and len(self.concordance.occurrences(runs, everywhere=True)) > 0

    def _list(self, name: str) -> Term:
        spelled = dict(map(self._spelled, read_list(name)))
        found = self.concordance.occurrences([run for runs in spelled.values() for run in runs])
        words = set(self.corpus.as_read.words) | set(self.origin.replacements.values())
        absent = [word for word, runs in spelled.items() if not any(words.issuperset(run) for run in runs)]
        notes = [f"Of {name}, the text lacks {listed(absent)}."] if absent else []
        return Term(name, found, list(spelled), notes)
