"""Follows a run from the side: fresh copies of its vectors, watched queries, and scores."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from w2vtui.corpus.samples import Sample
from w2vtui.errors import W2VError
from w2vtui.evaluation.question_sets import QuestionSet, evaluate
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import read_set, usual_set_files, with_set
from w2vtui.machine import usable_cores
from w2vtui.model.model import Model
from w2vtui.pipeline.run import ENDED, Run
from w2vtui.vectors.answers import Answer, QueryOptions, ask
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.starters import starters

# Each task rests in proportion to what it last cost, so that its share of the cores holds at any size.
_COPY_SHARE, _SCORE_SHARE, _MOST_CORES = 0.02, 0.015, 8
_SHORTEST_REST = 0.2
# A run of a few seconds would outrun those rests, and show its first answers until its end.
_STALE_SHARE, _STALE_SECONDS = 0.25, 2.0
LIVE_QUESTIONS, LIVE_RESTRICT = 1500, 30_000
Scorer = Callable[[Embedding], Score]


@dataclass(frozen=True)
class Watched:
    query: str
    answer: Answer | None
    error: str = ""
    earlier: tuple[str, ...] = ()  # the words of the answer before this one
    first: tuple[str, ...] = ()  # as they were shown before any training
    title: str = ""  # the query, with its items' titles for their IDs
    is_untrained: bool = False

    @property
    def shown(self) -> tuple[str, ...]:
        """The answer's words, or its items' titles."""
        if not self.answer:
            return ()
        columns = self.answer.table.columns
        at = columns.index("label") if "label" in columns else 0
        return tuple(row[at] or row[0] for row in self.answer.table.rows)


def usual_sets(sample: Sample | None) -> list[QuestionSet]:
    sets = []
    for path in usual_set_files(sample):
        with suppress(W2VError):
            sets.append(read_set(path))
    return sets


def _titled(query: str, embedding: Embedding) -> str:
    def title(match: re.Match[str]) -> str:
        name = match[0].strip('"')
        return match[0] if embedding.lexicon.exact(name) is None else embedding.vocabulary.label(name)

    return re.sub(r'"[^"]+"|[^\s,()]+', title, query) if embedding.vocabulary.labels else query


class Monitor:
    def __init__(
        self,
        run: Run,
        watch: Sequence[str] = (),
        sets: Sequence[QuestionSet] = (),
        make_scorers: Callable[[Embedding, int], list[Scorer]] = lambda embedding, most: [],
        reading: Callable[[Embedding], Embedding] = lambda embedding: embedding,
    ) -> None:
        """`make_scorers` gives scores beyond those of the sets, on so many questions at most.

        `reading` lets a watched word have a condition, which needs the text.
        """
        self.run = run
        self._reading = reading
        self._make_scorers = make_scorers
        self._scorers: list[Scorer] | None = None
        self._scorers_saw: float | None = None  # epochs
        self.watch: list[str] | None = list(watch) or None
        self.telling = list(watch)  # Explore opens on the first of these that is a word
        self.sets = list(sets)
        self.embedding: Embedding | None = None
        self.watched: list[Watched] = []
        self.scores: dict[str, list[tuple[float, Score]]] = {}  # by set: (epochs done, score)
        self._scored: dict[str, QuestionSet] = {}
        self._copy_due = self._score_due = 0.0
        self._stale_after = (_STALE_SHARE, 0.0)  # a share of the run, and a time
        self._cores = min(usable_cores(), _MOST_CORES)
        self._start: Model | None = None
        self._is_ready = False

    def note_start(self) -> None:
        """For the run's `when_ready`, so that the first look is at weights that have not moved."""
        self._start = self.run.current_model()
        self._is_ready = True

    def add_set(self, questions: QuestionSet) -> None:
        self.sets = with_set(self.sets, questions)

    def follow(self) -> None:
        """Blocks until the run has ended."""
        while self.run.phase not in ENDED:
            is_stale = self._is_stale()
            if self._is_ready and (is_stale or time.monotonic() >= self._copy_due):
                self.refresh(score_now=is_stale)
            time.sleep(0.05)
        if self._start:
            self.refresh()
        self.refresh(score_now=True)

    def _is_stale(self) -> bool:
        snapshot, (share, moment) = self.run.snapshot, self._stale_after
        return bool(snapshot and share <= snapshot.progress.share < 1 and time.monotonic() >= moment)

    def refresh(self, score_now: bool = False) -> None:
        began = time.monotonic()
        working = time.thread_time()
        snapshot = self.run.snapshot
        last = self.embedding.record if self.embedding else None
        has_moved = snapshot and (not last or last.progress.tokens_done != snapshot.progress.tokens_done)
        is_final = self.run.model and not (self.embedding and self.embedding.model is self.run.model)
        start = self._start
        self._start = None
        if model := start or (self.run.current_model() if has_moved or is_final else None):
            fresh = Embedding(model, self.embedding.lexicon if self.embedding else None)
            fresh.vectors().prepare()  # before any other thread can see it, or a query would do the same work
            self.embedding = fresh
        if (embedding := self.embedding) is None:
            return
        if self.watch is None:
            training = self.run.training
            found = starters(embedding, (training.corpus.ids, training.rows) if training else None, is_trained=False)
            self.telling = found.words
            self.watch = found.watch
        before = {item.query: item for item in self.watched}
        self.watched = [self._answer(embedding, query, before.get(query)) for query in self.watch]
        # The first look also builds indexes and chooses what to watch, so it says nothing of the next one's cost.
        cost = 0 if start else time.thread_time() - working
        self._copy_due = began + max(_SHORTEST_REST, cost / (_COPY_SHARE * self._cores))
        if self._scorers is None:
            self._scorers = self._make_scorers(embedding, LIVE_QUESTIONS)
        if score_now or began >= self._score_due:
            self._stale_after = ((snapshot.progress.share if snapshot else 0) + _STALE_SHARE, began + _STALE_SECONDS)
            working = time.thread_time()
            self._score(embedding)
            self._score_due = began + (time.thread_time() - working) / (_SCORE_SHARE * self._cores)

    def _answer(self, embedding: Embedding, query: str, before: Watched | None) -> Watched:
        earlier = tuple(before.answer.words) if before and before.answer else ()
        first = before.first if before else ()
        if before and before.is_untrained:
            first = before.shown
        is_untrained = not (embedding.record and embedding.record.progress.tokens_done)
        title = _titled(query, embedding)
        try:
            answer = ask(self._reading(embedding), query, QueryOptions(top=12))
            return Watched(query, answer, "", earlier, first, title, is_untrained)
        except W2VError as error:
            return Watched(query, None, error.cause, title=title)

    def _score(self, embedding: Embedding) -> None:
        assert embedding.record
        epochs = embedding.record.progress.share * embedding.record.settings.epochs
        if epochs != self._scorers_saw:
            self._scorers_saw = epochs
            for score in (scorer(embedding) for scorer in self._scorers or ()):
                self.scores = {**self.scores, score.name: [*self.scores.get(score.name, []), (epochs, score)]}
        for questions in self.sets:
            is_same_set = self._scored.get(questions.name) == questions  # its file may have been edited
            history = self.scores.get(questions.name, []) if is_same_set else []
            self._scored[questions.name] = questions
            if not history or history[-1][0] != epochs:
                score = evaluate(embedding.vectors(), questions.thinned(LIVE_QUESTIONS), LIVE_RESTRICT)
                self.scores = {**self.scores, questions.name: [*history, (epochs, score)]}
