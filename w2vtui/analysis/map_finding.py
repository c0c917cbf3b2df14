"""A map or a clustering, ready to publish."""

from collections.abc import Sequence

from w2vtui.results.charts import Point, Scatter
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.embedding import Embedding, about_vectors, flags_for
from w2vtui.vectors.k_means import Clusters
from w2vtui.vectors.word_map import WordMap

_K_MEANS = "Words were grouped by k-means on cosine similarity, with centres placed by the 30,000 commonest at most."


def _wording(word_map: WordMap) -> tuple[tuple[str, str], str]:
    """The names of the axes, and how words were placed."""
    subject, axes = word_map.subject, word_map.axes
    if axes and axes[1] == "what else differs":
        how = f"Each word lies at its cosine with the axis {axes[0]}, and at the first principal component of the rest"
        return (axes[0], "first principal component of the rest"), f"{how}; the two poles are drawn at the ends."
    if axes:
        how = f"Each word lies at its cosines with the axes {axes[0]} and {axes[1]}"
        return axes, f"{how}, each the mean difference of pairs of unit vectors."
    fitted = "the analogy's four words" if subject.is_analogy else f"the {len(word_map.labels):,} words"
    how = f"Unit vectors were projected on the first two principal components of {fitted}"
    if word_map.is_turned:
        return ("principal plane, across", "principal plane, up"), f"{how}, and turned to match an earlier map."
    return ("first principal component", "second principal component"), f"{how}."


def map_finding(
    embedding: Embedding,
    matrix: str | None,
    word_map: WordMap,
    arguments: Sequence[str],
    in_view: Sequence[int] | None = None,
) -> Finding:
    """`arguments` follow MODEL in the command. `in_view` holds the points of a map that is shown only in part."""
    subject, table, (axes, how) = word_map.subject, word_map.table(), _wording(word_map)
    kept = {point: at for at, point in enumerate(range(len(table.rows)) if in_view is None else in_view)}
    points = [
        Point(word_map.labels[point], x, y, subject.groups[word], point < subject.strong)
        for point, (word, x, y) in enumerate(table.rows)
        if point in kept
    ]
    edges = [(kept[a], kept[b]) for a, b in word_map.edges if a in kept and b in kept]
    part = f"A detail, with {len(kept):,} of the {len(table.rows):,} words." * (len(kept) < len(table.rows))
    key = "Typical words of each cluster, which share a colour and a marker." * subject.is_clusters
    method = [_K_MEANS * subject.is_clusters, how, part, about_vectors(embedding, matrix)]
    return Finding(
        f"{subject.title} map",
        Table(table.columns, [table.rows[point] for point in kept]),
        " ".join(filter(None, method)),
        ["map", *arguments],
        Scatter(subject.title, *axes, points, edges, f"{key} {part}".strip()),
    )


def clusters_finding(embedding: Embedding, matrix: str | None, clusters: Clusters, count: int | None) -> Finding:
    typical = "A cluster's typical words are the most central of its commoner members."
    return Finding(
        f"{len(clusters)} clusters",
        clusters.summary(),
        f"{_K_MEANS} {typical} {about_vectors(embedding, matrix)}",
        ["clusters", *flags_for(clusters=count, matrix=matrix)],
    )
