"""Documents as points on a plane, coloured by a field."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.document_index import DocumentIndex
from w2vtui.analysis.document_names import short_name
from w2vtui.analysis.grouping import group_by, round_step
from w2vtui.analysis.study import Study
from w2vtui.corpus.census import census_of_field
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.evaluation.tf_idf import Ints
from w2vtui.model.tables import Floats
from w2vtui.results.charts import Point, Scatter
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.t_sne import PERPLEXITY, t_sne

MOST_POINTS = 1500
_MOST_LABELLED = 40  # points of a figure, taken evenly; more labels would hide the points
_MOST_PERIODS = 12
_READING = "Neighbours are alike; longer distances, and the axes, mean little."


@dataclass(frozen=True, eq=False)
class DocumentMap:
    documents: Ints
    total: int  # of which they may be a sample
    labels: list[str]
    places: Floats
    field: str
    groups: NDArray[np.intp]  # of each point; -1 for one with no value
    legend: list[str]
    is_ordered: bool


def _colours(study: Study, by: str, documents: Ints) -> tuple[str, NDArray[np.intp], list[str], bool]:
    """The field; each document's group; the groups' names, in order or else the largest first; whether in order."""
    if not by:
        return "", np.zeros(len(documents), np.intp), [], False
    fields = study.documents.fields
    census = census_of_field(fields, fields.name_of(by), study.is_chosen)
    grouped = group_by(study, by, round_step(census, _MOST_PERIODS))
    groups = grouped.of_document[documents]
    if census.is_ordered:
        return grouped.field, groups, grouped.spans, True
    sizes = np.bincount(groups[groups >= 0], minlength=len(grouped.labels))
    order = np.argsort(-sizes, kind="stable")
    legend = [grouped.labels[at] for at in order[: np.count_nonzero(sizes)]]
    return grouped.field, np.where(groups < 0, -1, np.argsort(order)[groups]), legend, False


def map_of_documents(index: DocumentIndex, by: str, progress: OnProgress) -> Finding:
    """Its details are the `DocumentMap`."""
    study, documents = index.study, index.sample(MOST_POINTS)
    if not len(documents):
        raise W2VError("None of these documents has any words.")
    field, groups, legend, is_ordered = _colours(study, by, documents)
    places = study.remembered(
        "map of documents", index, lambda: t_sne(index.likeness_among(index.counts.taken(documents)), progress)
    )
    fields, names = study.documents.fields, [study.documents.name(at) for at in documents]
    labels = list(map(short_name, names))
    rows = [(name, *place) for name, place in zip(names, places.tolist(), strict=True)]
    points = [
        Point("" if at % -(-len(rows) // _MOST_LABELLED) else labels[at], x, y, group)
        for at, ((x, y), group) in enumerate(zip(places.tolist(), groups.tolist(), strict=True))
    ]
    total = len(index.with_words)
    sampled = []
    if len(documents) < total:
        sampled.append(f"A random sample of {len(documents):,} of the {total:,} documents is shown.")
    title = f"documents by {field}" if field else "documents"
    headings = ("name", "x", "y")
    return Finding(
        f"{title} map",
        Table(fields.after(headings), [(*row, *fields.cells(at)) for row, at in zip(rows, documents, strict=True)]),
        " ".join(
            [
                f"{study.description()} were placed by t-SNE with a perplexity of {PERPLEXITY}.",
                *sampled,
                index.about_likeness(),
            ]
        ),
        chart=Scatter(
            title[0].upper() + title[1:],
            "t-SNE, across",
            "t-SNE, up",
            points,
            footnote=" ".join([_READING, *sampled]),
            groups=legend,
            is_ordered=is_ordered,
        ),
        as_json=[
            dict(
                zip(headings, row, strict=True),
                fields=fields.of(at),
                group=legend[group] if by and group >= 0 else None,
            )
            for row, at, group in zip(rows, documents, groups.tolist(), strict=True)
        ],
        notes=[*index.notes(), *sampled],
        details=DocumentMap(documents, total, labels, places, field, groups, legend, is_ordered),
    )
