"""A vector for each document, whose cosines keep as much of the documents' likeness as its size allows."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from w2vtui.analysis.document_index import DocumentIndex
from w2vtui.analysis.question import Subject, TextQuestion, matrix
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.evaluation.tf_idf import Ints
from w2vtui.model.tables import Floats
from w2vtui.results.table import Table, lazily
from w2vtui.stats import unit_rows
from w2vtui.storage.embedded_documents import EmbeddedDocuments
from w2vtui.storage.outputs import Inputs

_MOST_FITTED = 1500  # documents


def _vectors(index: DocumentIndex, documents: Ints, progress: OnProgress) -> Iterator[Floats]:
    """In the main directions of a sample's likeness, as latent semantic analysis does for tf-idf alone."""
    dim, sample = index.texts.dim, index.counts.taken(index.sample(_MOST_FITTED))
    mixes = np.zeros((len(sample), dim), np.float32)  # each direction, as a sum of the sample's documents
    if len(sample):
        variances, axes = np.linalg.eigh(likeness := index.likeness_among(sample))
        kept = np.flatnonzero(variances > 1e-4)[::-1][:dim]
        signs = np.sign(axes[abs(axes).argmax(axis=0), np.arange(len(axes))])  # which differ between machines
        mixes[:, : len(kept)] = (axes * signs)[:, kept] / np.sqrt(variances[kept])
        if len(sample) == len(documents):  # it is all of them, so their likeness to it is known
            yield unit_rows(likeness @ mixes)
            return
    of_vectors = index.share * unit_rows(index.vectors(sample)).T @ mixes
    weighted = index.weighted(sample)
    mixes *= (1 - index.share) / weighted.distances[:, None]
    terms, holders = weighted.bags.by_term()
    of_terms = np.vstack([holders.sums(mixes), np.zeros(dim, np.float32)])  # the last row is any other term's
    of_centre = index.centre[terms] @ of_terms[:-1]
    places = np.full(len(index.centre), len(terms))
    places[terms] = np.arange(len(terms))
    for _, counts in index.parts(documents, progress):
        bags, usual, distances = index.weighted(counts)
        by_terms = (
            replace(bags, terms=places[bags.terms]).sums(of_terms) - of_centre - np.outer(usual, mixes.sum(axis=0))
        )
        vectors = by_terms / distances[:, None] + unit_rows(index.vectors(counts)) @ of_vectors
        yield unit_rows(vectors * (counts.sizes > 0)[:, None])


@dataclass(frozen=True)
class DocumentVectors(TextQuestion):
    """A row of length 1 for each document, in the order in which `documents` lists them."""

    _: KW_ONLY
    matrix: str | None = matrix()

    def inputs_with(self, subject: Subject) -> Inputs:
        """All that saving the vectors must spare."""
        inputs = Inputs().with_model(subject.embedding.model, subject.path)
        return inputs.with_file(self.metadata, "the table of fields")

    def embedded(self, subject: Subject, progress: OnProgress = lambda _: None) -> EmbeddedDocuments:
        study = self.study_of(subject, progress)
        index = DocumentIndex.of(study, subject, self.matrix, progress)
        chosen, documents = np.flatnonzero(study.is_chosen), study.documents
        rows = lazily(lambda at: (documents.name(at), *documents.fields.cells(at)), chosen)
        notes = list(study.notes)
        if empty := len(chosen) - len(index.with_words):
            notes.append(f"{empty:,} of {counted(len(chosen), 'document')} had no words, and got zeros.")
        names = Table(documents.fields.after(("name",)), rows)

        def vectors() -> Iterator[Floats]:
            with threadpool_limits(1, "blas"):  # the products are small
                yield from _vectors(index, chosen, progress)

        return EmbeddedDocuments(names, index.texts.dim, vectors(), notes)
