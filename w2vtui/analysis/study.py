"""A model's text, with its documents and their fields, ready for questions."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.census import FieldCensus, census_of_fields
from w2vtui.corpus.concordance import Concordance, LooseRun
from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.phrases import Joiner, spellings
from w2vtui.corpus.reopening import reopen_corpus
from w2vtui.corpus.selection import ids_by_first_use, scoped_documents
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.lists.saved_lists import read_list
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.tokenizers import Tokenizer
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import split_part

Result = TypeVar("Result")
_STEP = 2**20  # tokens
_USES_AT_ONCE = 2**23


@dataclass(frozen=True)
class Scope:
    """Fields and conditions that are added after training."""

    fields_from: str = ""
    metadata: str = ""
    where: str = ""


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
    among: NDArray[np.bool_] | None = None  # the documents that meet its condition, if it has one

    def description(self) -> str:
        is_one = len(self.words) == 1 and self.name.startswith(self.words[0])
        return f"“{self.name}”" if is_one else f"the words of {self.name} ({listed(self.words, 30)})"


class Study:
    """A model's text and fields. It does not depend on the vectors, so one serves every copy of a run's weights."""

    def __init__(self, embedding: Embedding, scope: Scope | None = None, progress: OnProgress = lambda _: None) -> None:
        """Raises if the source has moved or changed, for its places would then mislead."""
        if alignment := embedding.model.alignment:
            raise W2VError("This needs the text, and an aligned model has only vectors.", f"Ask {alignment.source}.")
        if (record := embedding.record) is None:
            raise W2VError("This needs the original text, and imported vectors do not say what that was.")
        self.scope = scope or Scope()
        self.lexicon = embedding.lexicon
        self.phrases = embedding.model.phrases
        self.is_interim = not embedding.model.complete  # its vectors may yet change
        self.settings = record.settings
        self.tokenizer = Tokenizer.of(record.settings)
        self._remembered: dict[str, tuple[object, Any]] = {}
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.corpus = reopen_corpus(embedding.model, progress)
        self.origin = self.corpus.origin
        self.notes = [note for note in self.origin.notes if note not in record.origin.notes]
        self.ids = self.corpus.as_read.ids
        self.documents, self.is_chosen = scoped_documents(
            self.corpus,
            self.settings,
            self.scope.fields_from,
            self.scope.metadata,
            self.scope.where,
            self.notes,
            embedding.model.added_fields,
        )
        self.concordance = Concordance(self.corpus, self.tokenizer, self.documents, self.is_chosen)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        """Each document's tokens; none for one that is not chosen."""
        return np.asarray(np.diff(self.documents.starts) * self.is_chosen)

    @cached_property
    def fields(self) -> list[FieldCensus]:
        """The fields of the chosen documents, with their values."""
        return [field for field in census_of_fields(self.documents.fields, self.is_chosen) if field.values]

    @cached_property
    def ids_in_order(self) -> NDArray[np.intp]:
        """Sums in this order do not depend on the documents that training left out, even in their rounding."""
        return ids_by_first_use(self.corpus)

    def remembered(self, name: str, key: object, make: Callable[[], Result]) -> Result:
        """The result of slow work, which is kept until work of this name is asked for with another key."""
        with self._locks[name]:  # two panels that need it at once do it once
            kept = self._remembered.get(name)
            if kept is None or kept[0] != key:
                kept = self._remembered[name] = (key, make())
        result: Result = kept[1]
        return result

    def description(self, is_used: NDArray[np.bool_] | None = None) -> str:
        """The chosen documents, or those of them that were used, for a sentence of method."""
        is_used = self.is_chosen if is_used is None else is_used
        chosen = counted(int(is_used.sum()), "document")
        where = f" with {self.scope.where}" if self.scope.where else ""
        return f"{chosen} of {self.origin.name}{where} ({int(self.lengths[is_used].sum()):,} tokens)"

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
        """The whole text, cut between documents, or else sentences. No document's cuts depend on those before it."""
        merged, joiners, row_of = self._numbering
        start = 0
        while start < len(self.ids):
            progress(start / len(self.ids))
            wall = int(self.documents.starts[self.documents.holding(np.array(start + _STEP))])
            ids = self.ids[start : wall if wall > start else start + _STEP]
            begins = ids >= SENTENCE_START
            if wall <= start and begins[1:].any():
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
        """A term's name, and the runs of tokens that spell it. It need not have a vector to be in the text."""
        if (row := self.lexicon.find(typed)) is not None:
            word = self.lexicon.vocabulary.words[row]
            return word, spellings(word, self.phrases)
        return typed, [tokens] if (tokens := LooseRun(self.lexicon.terms.tokens(typed))) else []

    def term(self, typed: str) -> Term:
        """Where a word or a list occurs. Raises, with suggestions, for one that neither the model nor the text has."""
        is_known = self.lexicon.find(typed) is not None
        if self.lexicon.is_list(typed):
            return self._list(typed)
        if not is_known and (part := split_part(typed)):
            return self._part(self.term(part[0]), part[1])
        name, runs = self._spelled(typed)
        found = self.concordance.occurrences(runs)
        if not (is_known or len(found) or (runs and self.lexicon.vocabulary.subwords) or self._is_elsewhere(runs)):
            self.lexicon.row(typed)
        return Term(name, found, [name])

    def commonest(self, count: int) -> Iterator[Term]:
        """So many of the model's first words, in a few passes over the text."""
        vocabulary = self.lexicon.vocabulary
        passes = np.cumsum(vocabulary.known_counts[:count]) // _USES_AT_ONCE
        for number in np.unique(passes):
            words = [vocabulary.words[row] for row in np.flatnonzero(passes == number).tolist()]
            found = self.concordance.occurrences_of_each([spellings(word, self.phrases) for word in words])
            yield from (Term(word, own, [word]) for word, own in zip(words, found, strict=True))

    def counts(self, term: Term) -> NDArray[np.intp]:
        """A term's uses in each document."""
        return np.bincount(self.documents.holding(term.found[:, 0]), minlength=len(self.documents))

    def together(self, asked: Sequence[str], words: Sequence[str]) -> list[int]:
        """For each word, the sentences that it shares with any of those asked about."""
        places = np.concatenate([self.term(typed).found[:, 0] for typed in asked])
        return self.concordance.shared_sentences(places, [self._spelled(word)[1] for word in words])

    def _is_elsewhere(self, runs: list[tuple[str, ...]]) -> bool:
        return bool(self.scope.where) and len(self.concordance.occurrences(runs, everywhere=True)) > 0

    def _part(self, whole: Term, condition: str) -> Term:
        notes = list(whole.notes)
        among = self.is_chosen & chosen_by(condition, self.documents.fields, notes)
        if whole.among is not None:
            among &= whole.among
        found = whole.found[among[self.documents.holding(whole.found[:, 0])]]
        return Term(f"{whole.name}[{condition}]", found, whole.words, notes, among)

    def _list(self, name: str) -> Term:
        spelled = dict(map(self._spelled, read_list(name)))
        found = self.concordance.occurrences([run for runs in spelled.values() for run in runs])
        words = set(self.corpus.as_read.words) | set(self.origin.replacements.values())
        absent = [word for word, runs in spelled.items() if not any(words.issuperset(run) for run in runs)]
        notes = [f"Of {name}, the text lacks {listed(absent)}."] if absent else []
        return Term(name, found, list(spelled), notes)
