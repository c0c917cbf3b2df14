"""The runs side by side: their scores, and the settings on which they differ."""

from collections.abc import Iterator
from datetime import datetime

from w2vtui.display import duration
from w2vtui.evaluation.hit_rate import hit_task
from w2vtui.experiments.run_index import Entry, sources_of
from w2vtui.experiments.run_names import distinct_names
from w2vtui.results.table import Table


def corpus_titles(listed: list[Entry]) -> list[str]:
    """The name of each run's text, with the folders that tell texts of the same name apart."""
    names = distinct_names(sources_of(listed))
    return [
        names[origin.sources[0]] if len(origin.sources) == 1 and not origin.synthetic else origin.title()
        for origin in (entry.record.origin for entry in listed)
    ]


def score_names(listed: list[Entry]) -> list[str]:
    return sorted({name for entry in listed for name in entry.scores})


def score_columns(listed: list[Entry]) -> dict[str, list[float | None]]:
    """By heading. Earlier releases' hit rates skipped unknown items, so they are not set among today's."""
    columns: dict[str, list[float | None]] = {}
    for name in score_names(listed):
        for at, entry in enumerate(listed):
            if name in entry.scores:
                has_skipped = hit_task(name) and "answered" not in entry.details.get(name, {})
                heading = f"{name} (known items)" if has_skipped else name
                columns.setdefault(heading, [None] * len(listed))[at] = entry.scores[name]
    return columns


def verdicts(listed: list[Entry]) -> list[str]:
    """Each run's verdict, if the list is ranked by a score."""
    return [next((found["verdict"] for found in entry.details.values() if "verdict" in found), "") for entry in listed]


def overview(listed: list[Entry]) -> Table:
    columns = score_columns(listed)
    rows = []
    for entry, corpus, *scores in zip(listed, corpus_titles(listed), *columns.values(), strict=True):
        settings = entry.record.settings
        progress = entry.record.progress
        time_taken = duration(progress.seconds) if progress.complete else f"at {progress.share:.0%}"
        date = datetime.fromisoformat(entry.record.started).astimezone().strftime("%Y-%m-%d %H:%M")
        model = (settings.label(), settings.dim, settings.epochs)
        rows.append((entry.name, corpus, *scores, *model, time_taken, date))
    table = Table(("name", "corpus", *columns, "model", "dim", "epochs", "time", "date"), rows)
    return table.with_column("verdict", verdicts(listed)) if any(verdicts(listed)) else table


def detailed_overview(listed: list[Entry], with_intervals: bool) -> Table:
    """The overview, with more columns at the end for what stands beside each score."""

    def beside(entry: Entry) -> Iterator[tuple[str, float | None]]:
        for name, found in entry.details.items():
            ends = {end: found.get(end) for end in ("low", "high") if with_intervals}
            yield from ((f"{name} {part}", value) for part, value in {**ends, **found.get("baselines", {})}.items())

    table = overview(listed)
    extras = [dict(beside(entry)) for entry in listed]
    for name in dict.fromkeys(name for extra in extras for name in extra):
        table = table.with_column(name, [extra.get(name) for extra in extras])
    return table


def differences(chosen: list[Entry]) -> Table:
    """The settings on which some runs disagree."""
    titled = zip(chosen, corpus_titles(chosen), strict=True)
    values = [{"corpus": corpus, **entry.record.settings.as_dict()} for entry, corpus in titled]
    rows = [(name, *(str(run[name]) for run in values)) for name in values[0]]
    return Table(("setting", *(entry.name for entry in chosen)), [row for row in rows if len(set(row[1:])) > 1])


def loss_kind(entry: Entry) -> str:
    """What a run's loss adds up. Losses can be compared only within one kind."""
    settings = entry.record.settings
    noise = f" {settings.negative} at exponent {settings.ns_exponent:g}"
    return settings.label() + (noise if settings.objective == "negative" else "")
