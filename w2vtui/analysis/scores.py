"""A model's scores on sets of questions, alone or against other models."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial

from w2vtui.analysis.question import Subject, TextQuestion, argument, matrix, parameter
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import UsageError
from w2vtui.evaluation.fields import FieldTask
from w2vtui.evaluation.question_sets import RESTRICT
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.standings import ABOUT_CHANCE, Standing, Standings
from w2vtui.evaluation.tasks import COLUMNS_HELP, SET_HELP, Task, notes_of, open_tasks, score
from w2vtui.experiments import run_index
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.embedding import Embedding, about_vectors

_STANDING_COLUMNS = (
    "model", "name", "score", "low", "high", "answered", "total", "words",
    "difference", "difference_low", "difference_high", "within_chance", "verdict",
)  # fmt: skip
_FROM_TEXT = ("hits", "field")  # kinds of score whose questions do not depend on the words that a model knows
_SHARED_WORDS = "Only the words that all the models know were used, as questions and as answers."
_HOW_COMPARED = (
    "Sets of questions used only the words that all the models know, as questions and as answers. Each model was "
    f"compared with the highest on the same questions, at 95% for all comparisons together. {ABOUT_CHANCE}"
)


@dataclass(frozen=True)
class Evaluation(TextQuestion):
    """A score for each file of questions, BATS folder, catalog entry or name such as "hit@10".

    "@a,@b" scores how well the vectors part those saved lists, and "field:NAME" how well they predict that field of
    the documents. `fields_from`, `metadata` and `where` are for such a field.

    `columns`, by heading or by number from 1, settle what a file's headings leave open. `against` takes other models,
    which are then all scored on the words that they share.
    """

    HAS_FIGURE = True

    sets: tuple[str, ...] = argument("SET", SET_HELP, is_list=True)
    _: KW_ONLY
    matrix: str | None = matrix()
    restrict: int = parameter(RESTRICT, "score within the first N words", int, low=1)
    columns: str = parameter("", COLUMNS_HELP, metavar="NAMES", repeatable=True)
    against: tuple[str | Subject, ...] = parameter(
        (), "compare with this model, on the words that both know", metavar="MODEL", is_list=True, is_model=True
    )
    sections: bool = parameter(False, "show each section of the analogies, each list, or each value of a field", bool)
    mistakes: bool = parameter(False, "list the questions that were answered wrongly", bool)

    def __post_init__(self) -> None:
        if isinstance(self.columns, int):
            object.__setattr__(self, "columns", str(self.columns))
        super().__post_init__()
        if self.against and (self.sections or self.mistakes):
            raise UsageError("--sections and --mistakes do not go with --against.")
        if self.mistakes and len(set(self.sets)) != 1:
            raise UsageError("--mistakes takes one set at a time.")

    @cached_property
    def tasks(self) -> list[Task]:
        return [
            task.within(self.fields_from, self.metadata, self.where) if isinstance(task, FieldTask) else task
            for task in open_tasks(self.sets, self.columns)
        ]

    def check_files(self) -> None:
        _ = self.tasks

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        """Its details are the scores, or else each task's standings."""
        if self.against:
            return self._compared(subject, progress)
        scores: list[Score] = []
        for task in self.tasks:
            progress(len(scores) / len(self.tasks))
            scores.append(self._own_score(subject, task, lambda done: progress((len(scores) + done) / len(self.tasks))))
        finding = replace(self._finding(subject.embedding, scores), notes=self._notes(scores))
        if self.mistakes:
            return replace(finding, table=scores[0].mistake_table(), chart=None, as_json=None, shown=None)
        return finding

    def _notes(self, scores: Iterable[Score]) -> list[str]:
        notes = [*notes_of(self.tasks), *(note for each in scores for note in each.notes)]
        if self.where and not all(isinstance(task, FieldTask) for task in self.tasks):
            notes.append(f"{self.where} chooses documents for a field's score, and changes no other.")
        return list(dict.fromkeys(notes))

    def _own_score(self, subject: Subject, task: Task, progress: OnProgress = lambda _: None) -> Score:
        """The score on all of a model's words, which the list of runs keeps."""
        found = score(subject.embedding, task, self.matrix, self.restrict, progress)
        if subject.path and self.matrix is None:
            run_index.add_scores(subject.path, subject.embedding.model, [found])
        return found

    def _finding(self, embedding: Embedding, scores: list[Score]) -> Finding:
        parts = [part for whole in scores for part in (*whole.sections, whole)] if self.sections else scores
        measures = list(dict.fromkeys(whole.measure.name for whole in scores))
        methods = list(dict.fromkeys(whole.measure.method for whole in scores))
        if any(whole.kind not in _FROM_TEXT for whole in scores):
            methods.append(f"Case was folded, and words outside the {self.restrict:,} commonest counted as unknown.")
        bars = []
        for part in parts:
            if part.score is not None:
                group = part.measure.name if len(measures) > 1 else ""
                bars.append(Bar(part.name, part.score, part.interval, part.coverage(), group=group))
                bars += _baseline_bars(part, group)
        rows = [(part.name, part.score, part.answered, part.total, *(part.interval or (None, None))) for part in parts]
        shown = [(part.name, part.text(), part.answered, part.total, part.interval_text()) for part in parts]
        return Finding(
            "scores",
            _with_baselines(Table(("name", "score", "answered", "total", "low", "high"), rows), parts),
            " ".join([*methods, about_vectors(embedding, self.matrix)]),
            chart=_chart("Scores", "questions", parts, bars),
            as_json=[whole.as_json() for whole in scores],
            reads=[whole.path for whole in scores if whole.path],
            shown=lambda: Table(("name", "score", "answered", "total", "95% interval"), shown),
            details=scores,
            summary=next(
                (f"{whole.name}: {whole.verdict()}" for whole in scores if whole.kind == "hits" and whole.verdict()), ""
            ),
        )

    def _compared(self, subject: Subject, progress: OnProgress) -> Finding:
        others = [subject.beside(other, progress) for other in self.against]
        entrants = [subject, *others]

        def load(done: float, entrant: Subject) -> Embedding:
            progress(done / len(self.tasks))
            return entrant.embedding

        by_task = []
        for done, task in enumerate(self.tasks):
            standings = Standings(task, self.matrix, self.restrict)
            for at, entrant in enumerate(entrants):
                loader: Callable[[], Embedding] = partial(load, done + at / len(entrants), entrant)
                is_listed = entrant.path and run_index.entry_for(entrant.path)
                standings.add(entrant.name, loader, self._own_score(entrant, task) if is_listed else None)
            by_task.append(standings.results())
        return replace(
            _standings_finding(by_task),
            notes=[
                *self._notes(standings[0].score for standings in by_task),
                *(note for other in others for note in other.notes()),
            ],
            models=[(other.embedding.model, other.path) for other in others],
        )


def _baseline_bars(of: Score, group: str) -> list[Bar]:
    return [
        Bar(name, value, remark=f"baseline of {of.name}", is_doubtful=True, group=group)
        for name, value in of.named_baselines().items()
        if value is not None
    ]


def _with_baselines(table: Table, scores: Sequence[Score]) -> Table:
    """A table with a row for each score, and a column more for each baseline."""
    for name in dict.fromkeys(name for each in scores for name in each.baselines):
        table = table.with_column(name, [each.baselines.get(name) for each in scores])
    return table


def _chart(title: str, things: str, scores: Sequence[Score], bars: list[Bar]) -> Bars | None:
    footnote = "Lines are 95% intervals."
    if any(bar.is_doubtful for bar in bars):
        footnote += " Hollow bars are baselines."
    measures = " or ".join(dict.fromkeys(each.measure.name for each in scores))
    return Bars(title, things, measures, bars, footnote) if bars else None


def _about_task(standings: Sequence[Standing]) -> str:
    best = next((standing for standing in standings if standing.is_best), standings[0])
    baselines = f"; {text}" if (text := best.score.baselines_text()) else ""
    words = "" if best.score.kind in _FROM_TEXT else f" on {best.words:,} shared words"
    return f"{best.score.name}{words}: {best.score.coverage()}{baselines}"


def _shown_standings(by_task: Sequence[Sequence[Standing]]) -> Table:
    every = [standing for standings in by_task for standing in standings]
    rows = [
        (each.name, each.score.figure(each.score.score), each.score.interval_text(), each.gap_text(), each.verdict())
        for each in every
    ]
    table = Table(("model", "score", "95% interval", "from the top", "verdict"), rows)
    return table.with_column("set", [each.score.name for each in every]) if len(by_task) > 1 else table


def _standings_finding(by_task: Sequence[Sequence[Standing]]) -> Finding:
    every = [standing for standings in by_task for standing in standings]
    scores = [standing.score for standing in every]
    records = [{"model": standing.name, **standing.as_json()} for standing in every]
    rows = [tuple(record[name] for name in _STANDING_COLUMNS) for record in records]
    bars = []
    for standings in by_task:
        group = standings[0].score.name if len(by_task) > 1 else ""
        bars += [
            Bar(each.name, each.score.score, each.score.interval, each.verdict(), group=group)
            for each in standings
            if each.score.score is not None
        ]
        bars += [bar for each in standings if each.is_best for bar in _baseline_bars(each.score, group)]
    methods = [each.measure.method for each in scores] + [
        _SHARED_WORDS for each in scores if each.kind not in _FROM_TEXT
    ]
    return Finding(
        "scores compared",
        _with_baselines(Table(_STANDING_COLUMNS, rows), scores),
        " ".join([*dict.fromkeys(methods), _HOW_COMPARED]),
        chart=_chart("Scores on the same questions", "model", scores, bars),
        as_json=records,
        reads=[each.path for each in scores if each.path],
        summary=ABOUT_CHANCE,
        shown=lambda: _shown_standings(by_task),
        details=by_task,
        headline=[_about_task(standings) for standings in by_task],
    )
