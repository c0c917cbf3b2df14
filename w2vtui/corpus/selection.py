"""A corpus with only some of its documents, and with spellings merged. Neither reads the text again."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import chosen_by
from w2vtui.corpus.corpus import STEP, Corpus, temporary_ids, word_counts
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.metadata import with_metadata
from w2vtui.corpus.replacements import read_replacements
from w2vtui.errors import W2VError
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer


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


def selected(corpus: Corpus, settings: Settings) -> Corpus:
    """As the settings ask."""
    notes, edges, replacements = list(corpus.origin.notes), [], {}
    if settings.where or settings.fields_from or settings.metadata:
        documents, said = documents_of(corpus, settings)
        notes += said
        if settings.where:
            edges = edges_of(chosen_by(settings.where, documents.fields, notes))
    if settings.replace:
        replacements = read_replacements(Path(settings.replace), Tokenizer.of(settings), notes)
    return derived(replace(corpus, origin=replace(corpus.origin, notes=notes)), edges, replacements)


def _chosen_ids(corpus: Corpus, bounds: NDArray[Any]) -> Iterator[NDArray[np.uint32]]:
    for start in range(0, len(corpus.ids), STEP):
        part = corpus.ids[start : start + STEP]
        lengths = np.diff(np.clip(bounds - start, 0, len(part)), prepend=0, append=len(part))
        yield part[np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)]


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
    ids = temporary_ids(part & ~np.uint32(ID_MASK) | merged[part & ID_MASK] for part in _chosen_ids(corpus, bounds))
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
