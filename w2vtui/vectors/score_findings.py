"""Scores and comparisons of models, ready to publish."""

from collections.abc import Sequence

from w2vtui.figures.charts import Bar, Bars
from w2vtui.figures.finding import Finding
from w2vtui.files.table import Table
from w2vtui.vectors.comparison import Comparison
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.evaluation import RESTRICT, Score
from w2vtui.vectors.methods import about_model, about_vectors, flags_for

_MEASURES = {"analogies": "accuracy", "pairs": "Spearman's ρ", "hits": "hit rate"}
_METHODS = {
    "analogies": "Analogies were solved by 3CosAdd, leaving out the question's own words.",
    "pairs": "Word pairs were scored by Spearman's correlation between cosines and ratings.",
    "hits": "The hit rate is the share of held-out items among the k nearest to the item before, or to their basket.",
}


def scores_finding(
    embedding: Embedding, matrix: str | None, scores: Sequence[Score], restrict: int, with_sections: bool
) -> Finding:
    parts = [part for score in scores for part in [*(score.sections if with_sections else []), score]]
    kinds = list(dict.fromkeys(score.kind for score in scores))
    rules = f"Case was folded, and questions with a word outside the {restrict:,} commonest were skipped."
    bars = [
        Bar(part.name, part.score, remark=part.coverage(), group=_MEASURES[part.kind] * (len(kinds) > 1))
        for part in parts
        if part.score is not None
    ]
    flags = flags_for(matrix=matrix, restrict=restrict != RESTRICT and restrict, sections=with_sections)
    return Finding(
        "scores",
        Table(
            ("name", "score", "answered", "total"),
            [(part.name, part.score, part.answered, part.total) for part in parts],
        ),
        " ".join([*map(_METHODS.__getitem__, kinds), *[rules] * (kinds != ["hits"]), about_vectors(embedding, matrix)]),
        ["eval", *(str(score.path or score.name) for score in scores), *flags],
        Bars("Scores", "questions", " or ".join(_MEASURES[kind] for kind in kinds), bars) if bars else None,
        [score.as_json() for score in scores],
        reads=[score.path for score in scores if score.path],
    )


def comparison_finding(
    paths: Sequence[str], embeddings: Sequence[Embedding], matrix: str | None, result: Comparison, top: int
) -> Finding:
    table = Table(result.table.columns, result.table.rows[:top])
    measure = "excess" if "excess" in table.columns else "distance"
    facts = {"method": result.method, "shared": len(result.table.rows), "min_count": result.floor}
    bars = [Bar(embeddings[0].vocabulary.label(row["word"]), row[measure]) for row in table.records()]
    distance = "1 − cosine after alignment" if result.method == "alignment" else "share of neighbours that differ"
    return Finding(
        "most changed words",
        table,
        f"A is {about_model(embeddings[0])}, and B is {about_model(embeddings[1])}. They have {result.describe()}",
        ["compare", *paths, f"--min-count={result.floor}", *flags_for(top=top, matrix=matrix)],
        Bars("Most changed words", "word", distance + ", less noise" * (measure == "excess"), bars),
        {"changed": table.records(), **facts},
        takes_model=False,
    )
