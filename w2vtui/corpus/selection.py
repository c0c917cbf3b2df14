"""Corpora made from another without reading its text again.

They have only some of its documents, spellings merged, some items held out, or the documents drawn afresh.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.corpus import STEP, Corpus, OnProgress, temporary_ids, word_counts
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import HELD_OUT
from w2vtui.corpus.metadata import with_metadata, with_stored
from w2vtui.corpus.patterns import encoding_of
from w2vtui.corpus.phrases import join_phrases
from w2vtui.corpus.side_files import read_replacements
from w2vtui.errors import W2VError
from w2vtui.model.added_fields import AddedFields
from w2vtui.model.record import Phrase
from w2vtui.model.vocabulary import DOCUMENT_START, ID_MASK, SENTENCE_START
from w2vtui.settings import Settings
from w2vtui.terms import Terms
from w2vtui.tokenizers import Tokenizer

_SHORTEST_HELD_OUT = 3  # so that a pair is left to train on
_FEWEST_DOCUMENTS = 10
_STAND_IN_DOCUMENTS = 1000


def documents_of(corpus: Corpus, settings: Settings) -> tuple[Documents, list[str]]:
    """All of them, chosen or not, with every field. Also returns notes."""
    if not (folder := corpus.as_read.folder):
        raise W2VError("Tokens from a program have no documents or fields.", "Choose among them before training.")
    return with_metadata(Documents.read(folder), settings)


def edges_of(is_chosen: NDArray[np.bool_]) -> list[int]:
    """Where runs of chosen documents start and end."""
    return np.flatnonzero(np.diff(is_chosen, prepend=False, append=False)).tolist() or [0, 0]


def _within(edges: list[int], documents: Documents) -> NDArray[np.bool_]:
    return np.asarray(np.searchsorted(edges, np.arange(len(documents)), "right") % 2 == bool(edges))


def is_chosen(corpus: Corpus, documents: Documents) -> NDArray[np.bool_]:
    return _within(corpus.origin.selection, documents)


def scoped_documents(
    corpus: Corpus,
    settings: Settings,
    fields_from: str,
    metadata: str,
    where: str,
    notes: list[str],
    added: AddedFields | None = None,
) -> tuple[Documents, NDArray[np.bool_]]:
    """A model's documents with any fields that were added after training, and those of its own that meet `where`.

    The `added` fields, which the model holds, give way to `fields_from` and `metadata`.
    """
    if stored := added.decoded() if added and not (fields_from or metadata) else None:
        settings = replace(
            settings,
            fields_from="" if "fields_from" in stored.sources else settings.fields_from,
            metadata="" if "metadata" in stored.sources else settings.metadata,
        )
    if settings.metadata and not metadata and not Path(settings.metadata).exists():
        notes.append(f"{settings.metadata} has moved or gone, so its fields are missing. Name it with --metadata.")
        settings = replace(settings, metadata="")
    settings = replace(
        settings, fields_from=fields_from or settings.fields_from, metadata=metadata or settings.metadata
    )
    try:
        documents, said = documents_of(corpus, settings)
    except W2VError as error:  # the model's own table may have changed, and its text is still of use
        if metadata or not settings.metadata:
            raise
        documents, said = documents_of(corpus, replace(settings, metadata=""))
        notes.append(f"The fields of {Path(settings.metadata).name} are missing. {error}")
    notes += said
    chosen = is_chosen(corpus, documents)
    if stored:
        documents = with_stored(documents, stored, chosen)
    if where:
        chosen = chosen & chosen_by(where, documents.fields, notes)
        if not chosen.any():
            raise W2VError(f"No document that the model was trained on has {where}.")
    return documents, chosen


def selected(corpus: Corpus, settings: Settings, forgives: bool = False, terms: Sequence[str] = ()) -> Corpus:
    """As the settings ask. With `forgives`, a condition may name a value that no document has.

    The table of spellings may name the terms of the corpus, and any other `terms`.
    """
    notes = list(corpus.origin.notes)
    edges = []
    replacements = corpus.origin.replacements  # which only a study comes with
    if settings.where or settings.fields_from or settings.metadata:
        documents, said = documents_of(corpus, settings)
        notes += said
        if settings.where:
            edges = edges_of(chosen_by(settings.where, documents.fields, notes, forgives))
    if settings.replace:
        known = Terms([*corpus.origin.terms, *terms], Tokenizer.of(settings), "line")
        path = Path(settings.replace)
        replacements = replacements | read_replacements(path, known, notes, encoding_of(path.name, str(path), settings))
    return derived(replace(corpus, origin=replace(corpus.origin, notes=notes)), edges, replacements)


def chosen_ids(corpus: Corpus, bounds: NDArray[Any]) -> Iterator[NDArray[np.uint32]]:
    for start in range(0, len(corpus.ids), STEP):
        part = corpus.ids[start : start + STEP]
        lengths = np.diff(np.clip(bounds - start, 0, len(part)), prepend=0, append=len(part))
        yield part[np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)]


def ids_by_first_use(corpus: Corpus) -> NDArray[np.intp]:
    """The ids of the text as read, in the order that they would have without the documents that were left out.

    Those that only such documents use come last.
    """
    whole, edges = corpus.as_read, corpus.origin.selection
    first_use = np.full(len(whole.words), len(whole.ids), np.int64)
    if edges:
        assert whole.folder
        for step, part in enumerate(chosen_ids(whole, Documents.read(whole.folder).starts.take(edges, mode="clip"))):
            np.minimum.at(first_use, part & ID_MASK, step * STEP + np.arange(len(part), dtype=np.int64))
    return np.argsort(first_use, kind="stable")


def derived(corpus: Corpus, edges: list[int], replacements: dict[str, str]) -> Corpus:
    """As a model records it, so that its tables of metadata and spellings are not needed again."""
    if not (edges or replacements):
        return corpus
    index = dict(zip(corpus.words, range(len(corpus.words)), strict=True))
    merged = np.arange(len(index), dtype=np.uint32)
    for old in sorted(index.keys() & replacements.keys()):
        merged[index[old]] = index.setdefault(replacements[old], len(index))
    origin, bounds = corpus.origin, np.array([0, len(corpus.ids)])
    if edges:
        assert corpus.folder
        documents = Documents.read(corpus.folder)
        bounds, chosen = documents.starts.take(edges, mode="clip"), _within(edges, documents)
        keys = documents.keys()[chosen].astype("<i8").tobytes()
        origin = replace(origin, selection=edges, chosen_keys=keys, hashes=documents.hashes(chosen))
    ids = temporary_ids(part & ~np.uint32(ID_MASK) | merged[part & ID_MASK] for part in chosen_ids(corpus, bounds))
    if not len(ids):
        raise W2VError("The chosen documents have no words.", "Loosen --where.")

    def marked(digest: str, *by: object) -> str:
        return f"{digest}+{crc32(json.dumps(by, sort_keys=True).encode()):08x}"

    origin = replace(
        origin,
        replacements=replacements,
        digest=marked(corpus.origin.digest, edges, replacements),
        text_digest=marked(corpus.origin.text_digest, edges) if edges else corpus.origin.text_digest,
        tokens=len(ids),
        sentences=sum(int(np.count_nonzero(ids[at : at + STEP] >= SENTENCE_START)) for at in range(0, len(ids), STEP)),
    )
    counts = word_counts(ids, len(index))
    return replace(corpus, ids=ids, words=list(index), counts=counts, origin=origin, folder=None, whole=corpus)


def starts_of(corpus: Corpus, flag: int) -> NDArray[np.intp]:
    """Where each sentence or document starts, and then the corpus's end."""
    parts = [at + np.flatnonzero(corpus.ids[at : at + STEP] & flag) for at in range(0, len(corpus.ids), STEP)]
    return np.concatenate([*parts, [len(corpus.ids)]])


def long_baskets(corpus: Corpus) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last positions of each sentence that is long enough to be asked for its last token."""
    starts = starts_of(corpus, SENTENCE_START)
    long_enough = np.diff(starts) >= _SHORTEST_HELD_OUT
    return starts[:-1][long_enough], starts[1:][long_enough] - 1


def _held_spans(corpus: Corpus, settings: Settings) -> NDArray[np.intp]:
    """Where runs of held-out tokens start and end, by turns."""
    if not settings.hold_out_latest:
        lasts = long_baskets(corpus)[1]
        return np.column_stack([lasts, lasts + 1]).ravel()
    folder = corpus.as_read.folder
    if not (folder and (column := (documents := Documents.read(folder)).fields.columns.get(HELD_OUT))):
        raise W2VError("This text was read without its events' times.", "Use --hold-out-latest on the table itself.")
    chosen = is_chosen(corpus, documents)
    sizes = np.diff(documents.starts)[chosen]
    held = np.minimum(np.array([int(value or 0) for value in column.values])[column.codes[chosen]], sizes)
    ends = np.cumsum(sizes)[held > 0]
    return np.column_stack([ends - held[held > 0], ends]).ravel()


def held_out(corpus: Corpus, settings: Settings) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Those of the `long_baskets` whose last token is kept from training."""
    firsts, lasts = long_baskets(corpus)
    is_held = np.searchsorted(_held_spans(corpus, settings), lasts, "right") % 2 == 1
    return firsts[is_held], lasts[is_held]


def _made_of(corpus: Corpus, parts: Iterator[NDArray[np.uint32]]) -> Corpus:
    ids = temporary_ids(parts)
    return replace(corpus, ids=ids, counts=word_counts(ids, len(corpus.words)), folder=None, whole=corpus.as_read)


def without_held_out(corpus: Corpus, settings: Settings) -> Corpus:
    if not len(held_out(corpus, settings)[1]):
        which = "with one of the latest events " if settings.hold_out_latest else ""
        raise W2VError(f"No basket {which}has {_SHORTEST_HELD_OUT} or more items, so there is nothing to hold out.")
    seen = _made_of(corpus, chosen_ids(corpus, np.append(0, _held_spans(corpus, settings))))
    if not len(seen.ids):
        raise W2VError("All the chosen events are among the latest, so none is left to train on.", "Loosen --where.")
    return seen


def as_trained(corpus: Corpus, settings: Settings, phrases: Sequence[list[Phrase]], progress: OnProgress) -> Corpus:
    """With phrases joined, the last items held out and the documents drawn, as the settings ask."""
    corpus = join_phrases(corpus, settings, phrases, progress)
    if settings.hold_out:
        corpus = without_held_out(corpus, settings)
    return resampled(corpus, settings.seed) if settings.resample else corpus


def resampled(corpus: Corpus, seed: int) -> Corpus:
    """As many documents, drawn with replacement. With too few to draw from, runs of sentences stand in for them."""
    starts = starts_of(corpus, DOCUMENT_START)
    if len(starts) <= _FEWEST_DOCUMENTS:
        sentences = starts_of(corpus, SENTENCE_START)
        starts = np.append(sentences[: -1 : -(-len(sentences) // _STAND_IN_DOCUMENTS)], len(corpus.ids))
    if len(starts) <= 2:
        raise W2VError("The corpus is a single sentence, so there is nothing to resample.", "Vary the seed instead.")
    drawn = np.random.default_rng(seed).integers(len(starts) - 1, size=len(starts) - 1)
    return _made_of(corpus, (corpus.ids[starts[document] : starts[document + 1]] for document in drawn))
