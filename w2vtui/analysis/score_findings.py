"""Scores and comparisons of models, ready to publish."""

from collections.abc import Sequence

from w2vtui.evaluation.question_sets import RESTRICT
from w2vtui.evaluation.score import Score
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.comparison import Comparison
from w2vtui.vectors.embedding import Embedding, about_model, about_vectors, flags_for


def baseline_bars(score: Score, group: str) -> list[Bar]:
    return [
        Bar(name, value, remark=f"baseline of {score.name}", is_doubtful=True, group=group)
        for name, value in score.named_baselines().items()
        if value is not None
    ]


def scores_table(scores: Sequence[Score]) -> Table:
    baselines = list(dict.fromkeys(name for score in scores for name in score.baselines))
    rows = [
        (s.name, s.score, s.answered, s.total, *(s.interval or (None, None)), *map(s.baselines.get, baselines))
        for s in scores
    ]
    return Table(("name", "score", "answered", "total", "low", "high", *baselines), rows)


def scores_finding(
    embedding: Embedding, matrix: str | None, scores: Sequence[Score], restrict: int, with_sections: bool
) -> Finding:
    parts = [part for score in scores for part in [*(score.sections if with_sections else []), score]]
    measures = list(dict.fromkeys(score.measure.name for score in scores))
    methods = list(dict.fromkeys(score.measure.method for score in scores))
    if any(score.kind != "hits" for score in scores):
        methods.append(f"Case was folded, and words outside the {restrict:,} commonest counted as unknown.")
    bars = []
    for part in parts:
        if part.score is not None:
            group = part.measure.name * (len(measures) > 1)
            bars += [
                Bar(part.name, part.score, part.interval, part.coverage(), group=group),
                *baseline_bars(part, group),
            ]
    footnote = "Lines are 95% intervals." + " Hollow bars are baselines." * any(bar.is_doubtful for bar in bars)
    columns = {",".join(score.columns) for score in scores if score.path} or {""}
    flags = flags_for(
        matrix=matrix, restrict=restrict != RESTRICT and restrict, sections=with_sections, columns=min(columns)
    )
    return Finding(
        "scores",
        scores_table(parts),
        " ".join([*methods, about_vectors(embedding, matrix)]),
        # One command reads all its sets by the same columns.
        ["eval", *(str(score.path or score.name) for score in scores), *flags] * (len(columns) == 1),
        Bars("Scores", "questions", " or ".join(measures), bars, footnote) if bars else None,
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
