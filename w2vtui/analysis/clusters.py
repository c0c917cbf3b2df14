"""The vocabulary in groups of words that are used alike."""

from dataclasses import dataclass
from typing import Any

from w2vtui.analysis.question import Question, Subject, matrix, parameter
from w2vtui.corpus.corpus import OnProgress
from w2vtui.results.finding import Finding
from w2vtui.vectors.embedding import about_vectors
from w2vtui.vectors.k_means import cluster

K_MEANS = "Words were grouped by k-means on cosine similarity, with centres placed by the 30,000 commonest at most."
_TYPICAL = "A cluster's typical words are the most central of its commoner members."


def cluster_count() -> Any:
    return parameter(None, "how many clusters (default: by size)", int, low=1, metavar="K", short="-k")


@dataclass(frozen=True)
class Clustering(Question):
    """Group the words by k-means. The largest cluster comes first, and within it the commonest word."""

    clusters: int | None = cluster_count()
    matrix: str | None = matrix()

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        """Its details are the `Clusters`."""
        found = cluster(subject.embedding.vectors(self.matrix), self.clusters, progress=progress)
        members = [
            {"cluster": label, "words": [found.words[row] for row in found.members(label).tolist()]}
            for label in range(1, len(found) + 1)
        ]
        method = f"{K_MEANS} {_TYPICAL} {about_vectors(subject.embedding, self.matrix)}"
        return Finding(f"{len(found)} clusters", found.summary(), method, as_json=members, details=found)
