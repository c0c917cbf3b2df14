"""A comparison of models' scores, ready to publish."""

from collections.abc import Sequence

from w2vtui.analysis.score_findings import baseline_bars
from w2vtui.evaluation.standings import ABOUT_CHANCE, Standing
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table


def _gap(standing: Standing) -> str:
    figure = standing.score.figure
    if standing.difference is None:
        return ""
    return figure(standing.difference) + (
        f" ± {figure(standing.interval[1] - standing.difference)}" if standing.interval else ""
    )


def shown_standings(standings: Sequence[Standing]) -> Table:
    """Of one set, for a screen."""
    rows = [
        (item.name, item.score.figure(item.score.score), item.score.interval_text(), _gap(item), item.verdict())
        for item in standings
    ]
    return Table(("model", "score", "95% interval", "from the best", "verdict"), rows)


def about_standings(standings: Sequence[Standing]) -> str:
    best = next((item for item in standings if item.is_best), standings[0])
    baselines = f"; {text}" if (text := best.score.baselines_text()) else ""
    return f"{best.score.name} on {best.words:,} shared words: {best.score.coverage()}{baselines}"


def standings_finding(by_set: Sequence[Sequence[Standing]], arguments: Sequence[str]) -> Finding:
    every = [item for standings in by_set for item in standings]
    records = [{"model": item.name, **item.as_json()} for item in every]
    columns = ("model", "name", "score", "low", "high", "answered", "total", "words", "difference")
    columns += ("difference_low", "difference_high", "within_chance")  # type: ignore[assignment]
    baselines = list(dict.fromkeys(name for item in every for name in item.score.baselines))
    rows = [
        (*(record[name] for name in columns), *map(item.score.baselines.get, baselines))
        for record, item in zip(records, every, strict=True)
    ]
    bars = []
    for standings in by_set:
        group = standings[0].score.name * (len(by_set) > 1)
        bars += [
            Bar(item.name, item.score.score, item.score.interval, item.verdict(), group=group)
            for item in standings
            if item.score.score is not None
        ]
        bars += [bar for item in standings if item.is_best for bar in baseline_bars(item.score, group)]
    measures = dict.fromkeys(item.score.measure for item in every)
    method = (
        "Only the words that all the models know were used, as questions and as answers. Each model was compared "
        f"with the best on the same questions, at 95% for all comparisons together. {ABOUT_CHANCE}"
    )
    label = " or ".join(dict.fromkeys(measure.name for measure in measures))
    return Finding(
        "scores compared",
        Table((*columns, *baselines), rows),
        " ".join([*(measure.method for measure in measures), method]),
        arguments,
        Bars("Scores on the shared vocabulary", "model", label, bars, "Lines are 95% intervals.") if bars else None,
        records,
        reads=[item.score.path for item in every if item.score.path],
        takes_model=False,
    )
