"""Puts the list of runs in order. Kept scores answer different questions, so a ranking scores the runs again."""

import glob
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.samples import FOLDER
from w2vtui.display import listed as in_words
from w2vtui.errors import UsageError, W2VError
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.evaluation.question_sets import QuestionSet
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.standings import UNKNOWN, Standing, Standings, text_asked
from w2vtui.evaluation.tasks import Task, notes_of, open_task, read_set, score
from w2vtui.experiments.run_index import Entry, add_scores, details_of
from w2vtui.experiments.run_tables import score_names
from w2vtui.storage.model_file import read_model
from w2vtui.vectors.embedding import Embedding

Load = Callable[[Entry], Embedding]
ORDERS: dict[str, Callable[[Entry], Any]] = {
    "date": lambda entry: entry.record.started,
    "name": lambda entry: entry.name.casefold(),
    "corpus": lambda entry: entry.record.origin.name.casefold(),
    "time": lambda entry: entry.record.progress.seconds,
    "dim": lambda entry: entry.record.settings.dim,
}
_LEAST_COVERAGE = 0.05  # of the most that a run answers. One with less would leave the others no questions.
_NOT_RANKED = "not ranked"


@dataclass
class Ranking:
    """The runs that have one score, on the same questions."""

    name: str
    places: dict[Path, tuple[float, dict[str, Any]]] = field(default_factory=dict)  # in order: a score, its details
    notes: list[str] = field(default_factory=list)

    def applied(self, listed: list[Entry]) -> list[Entry]:
        """The runs in this order, with these scores in place of their own. Those without the score come last."""
        by_path = {entry.path: entry for entry in listed if self.name in entry.scores}
        found = []
        for path, (value, details) in self.places.items():
            if entry := by_path.get(path):
                all_details = entry.details | {self.name: details | {"own": entry.scores[self.name]}}
                found.append(replace(entry, scores=entry.scores | {self.name: value}, details=all_details))
        placed = {entry.path for entry in found}
        return found + [entry for entry in listed if entry.path not in placed]

    def keep(self, entry: Entry, verdict: str) -> None:
        """Place a run next, with its own score."""
        self.places[entry.path] = entry.scores[self.name], entry.details.get(self.name, {}) | {"verdict": verdict}


def ordered(listed: list[Entry], by: str) -> list[Entry]:
    """The runs sorted by one of ORDERS."""
    return sorted(listed, key=ORDERS[by], reverse=by == "date")


def _load(entry: Entry) -> Embedding:
    return Embedding(read_model(entry.path))


def _questions(name: str, scored: list[Entry]) -> Task:
    """What the latest run was scored on. Release 0.1.0 kept only a file's name without its ending."""
    stem, _, columns = name.partition(":")
    chosen = columns.split(",") if columns else []
    kept = [Path(entry.sets[name]) for entry in scored if name in entry.sets]
    if path := next(filter(Path.exists, kept), None):
        return read_set(path, chosen)
    try:
        return open_task(name)
    except W2VError:
        for folder in dict.fromkeys([Path.cwd(), *(entry.path.parent for entry in scored), FOLDER]):
            if len(found := list(folder.glob(f"{glob.escape(Path(stem).stem if '/' in stem else stem)}.*"))) == 1:
                return read_set(found[0], chosen)
        if kept:
            raise W2VError(f"There is no {kept[0]}.") from None
        raise


def _without_questions(name: str, scored: list[Entry], error: W2VError) -> Ranking:
    """Runs with the same words answered the same questions, so their kept scores still give an order."""
    ranking = Ranking(name)
    is_even = len({hash(frozenset(_load(entry).vocabulary.words)) for entry in scored}) == 1
    is_even = is_even and len({entry.sets.get(name) for entry in scored}) == 1
    for entry in sorted(scored, key=lambda entry: -entry.scores[name]) if is_even else scored:
        ranking.keep(entry, UNKNOWN if is_even else _NOT_RANKED)
    outcome = "The order is that of the kept scores" if is_even else "The kept scores are on different questions"
    ranking.notes.append(f"{outcome}, and {name} cannot be asked again. {error.cause} Score one run on it anew.")
    return ranking


def _own_scores(
    scored: list[Entry], task: Task, load: Load, left_out: dict[Path, str]
) -> list[list[tuple[Entry, Score]]]:
    """In groups that were asked the same. `left_out` gains the runs that cannot be scored, each with the reason."""
    groups: dict[Hashable, list[tuple[Entry, Score]]] = {}
    for entry in scored:
        try:
            embedding = load(entry)
            own = score(embedding, task)
        except W2VError as error:
            left_out[entry.path] = error.cause
            continue
        if isinstance(task, HitRate):  # an earlier release's skipped unknown items
            add_scores(entry.path, embedding.model, [own])
        groups.setdefault(text_asked(task, embedding.model), []).append((entry, own))
    return list(groups.values())


def _standings(
    group: list[tuple[Entry, Score]], task: Task, load: Load, left_out: dict[Path, str]
) -> list[tuple[Entry, Standing]]:
    """Highest first."""
    most = max(own.answered for _, own in group)
    standings, entrants = Standings(task), []
    for entry, own in group:
        if own.score is None or own.answered < _LEAST_COVERAGE * most:
            left_out[entry.path] = "Too few of the questions are answered."
        else:
            standings.add(entry.name, partial(load, entry), own)
            entrants.append(entry)
    results = list(zip(entrants, standings.results(), strict=True))
    if any(standing.score.score is None for _, standing in results):
        left_out |= {entry.path: "Too few questions are answered by all." for entry in entrants}
        return []
    return sorted(results, key=lambda result: -(result[1].score.score or 0))


def rank(listed: list[Entry], name: str, progress: OnProgress = lambda _: None) -> Ranking:
    """Rank the runs that have this score. Where the questions come from a run's text, each text's runs stand apart."""
    scored = ordered([entry for entry in listed if name in entry.scores], "date")
    if not scored:
        raise UsageError(f"Cannot sort by {name!r}.", f"Choose from: {', '.join([*ORDERS, *score_names(listed)])}.")
    try:
        task = _questions(name, scored)
    except W2VError as error:
        return _without_questions(name, scored, error)
    loads = count()

    def load(entry: Entry) -> Embedding:
        progress(next(loads) / (3 * len(scored)))  # for a run's own score, its words, and the shared score
        return _load(entry)

    ranking = Ranking(name, notes=notes_of([task]))
    left_out: dict[Path, str] = {}
    groups = _own_scores(scored, task, load, left_out)
    for group in groups:
        results = _standings(group, task, load, left_out)
        for entry, standing in results:
            details = details_of(standing.score) | {"verdict": standing.verdict()}
            ranking.places[entry.path] = standing.score.score or 0.0, details
        if len(results) > 1 and isinstance(task, QuestionSet):
            shared = results[0][1].score
            source = task.path.name if task.path else name
            ranking.notes.append(f"Ranked on what all answer in {source}: {shared.answered:,} of {shared.total:,}.")
    if len(groups) > 1:
        ranking.notes.append(f"Each text has its own questions, so the runs are ranked in {len(groups)} groups.")
    for reason in dict.fromkeys(left_out.values()):
        unranked = [entry for entry in scored if left_out.get(entry.path) == reason]
        ranking.notes.append(f"Not ranked: {in_words([entry.name for entry in unranked])}. {reason}")
        for entry in unranked:
            ranking.keep(entry, _NOT_RANKED)
    return ranking
