"""Opens what a model can be scored on, and scores it: a set of questions, a hit rate or a field."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.samples import FOLDER, Sample
from w2vtui.errors import W2VError
from w2vtui.evaluation.analogies import read_analogy_lines, read_analogy_table, read_bats, read_bats_folder
from w2vtui.evaluation.categories import read_categories, read_outliers
from w2vtui.evaluation.fields import FieldTask, field_task
from w2vtui.evaluation.hit_rate import HitRate, hit_rate, hit_task
from w2vtui.evaluation.lists import list_set
from w2vtui.evaluation.question_sets import RESTRICT, QuestionSet, evaluate
from w2vtui.evaluation.ratings import read_rated_pairs
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.set_files import FORMATS, read_set_table
from w2vtui.files.catalog import locate
from w2vtui.vectors.embedding import Embedding

# The first that accepts a file reads it, so those that go by headings come before those that go by shape.
_READERS = (read_outliers, read_analogy_table, read_categories, read_rated_pairs, read_bats, read_analogy_lines)
SET_HELP = "a file of questions, a BATS folder, a catalog entry, your lists as @a,@b, field:NAME, recommend@K or hit@K"
_COLUMN_CHOICES = "RATING; WORD,WORD,RATING; CATEGORY,WORD; CATEGORY,WORDS,OUTLIERS; or A,B,C,D"
COLUMNS_HELP = f"a set's columns, by heading or number: {_COLUMN_CHOICES}"
Task = QuestionSet | HitRate | FieldTask


def read_set(path: Path, columns: Sequence[str] = ()) -> QuestionSet:
    """The set in a file or folder. `columns`, by heading or by number from 1, settle what the headings leave open."""
    if path.is_dir():
        return replace(read_bats_folder(path), path=path.resolve())
    table = read_set_table(path, columns)
    for read in _READERS:
        if questions := read(table):
            # Other columns make other questions, whose scores must not pass for the file's own.
            name = f"{questions.name}:{','.join(columns)}" if columns else questions.name
            return replace(questions, name=name, path=path.resolve(), columns=tuple(columns))
    if columns:
        raise W2VError(
            f"Columns {','.join(columns)} of {path} make no questions.", f"--columns takes {_COLUMN_CHOICES}."
        )
    raise W2VError(f"{path} has no questions.", FORMATS)


def with_set(sets: Sequence[QuestionSet], added: QuestionSet) -> list[QuestionSet]:
    """A set replaces an earlier reading of its own file. One from another file keeps its name."""
    others = [other for other in sets if (other.path or other.name) != (added.path or added.name)]
    is_taken = any(other.name == added.name for other in others)
    return [*others, replace(added, name=longer_name(added.path)) if is_taken and added.path else added]


def longer_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def open_task(name: str, columns: Sequence[str] = ()) -> Task:
    """Any that SET_HELP lists. A file may bring its own columns, as in ratings.csv:mean."""
    if not os.path.isfile(name) and (own := list_set(name) or field_task(name)):  # noqa: PTH113
        return own
    file, _, own_columns = name.rpartition(":")
    if not os.path.lexists(name) and os.path.isfile(file):  # noqa: PTH113 (this never raises)
        return read_set(Path(file), own_columns.split(","))
    return hit_task(name) or read_set(locate(name), columns)


def open_tasks(names: Sequence[str], columns: str = "") -> list[Task]:
    """The tasks that a command names. Sets of one name are told apart by their paths."""
    chosen = [column.strip() for column in columns.split(",")] if columns else []
    tasks = {name: open_task(name, chosen) for name in names}
    uses = Counter(task.name for task in tasks.values())
    return [
        replace(task, name=name) if uses[task.name] > 1 and isinstance(task, QuestionSet) else task
        for name, task in tasks.items()
    ]


def usual_set_files(sample: Sample | None) -> list[Path]:
    """A sample's own analogies, or else the catalog's usual sets that are downloaded."""
    if sample and sample.analogies:
        return [FOLDER / sample.analogies]
    files = []
    for name in ("questions-words", "wordsim353", "simlex999"):
        with suppress(W2VError):
            files.append(locate(name).resolve())
    return files


def notes_of(tasks: Sequence[Task]) -> list[str]:
    return [note for task in tasks if isinstance(task, QuestionSet) for note in task.notes]


def score(
    embedding: Embedding,
    task: Task,
    matrix: str | None = None,
    restrict: int = RESTRICT,
    progress: OnProgress = lambda _: None,
) -> Score:
    if isinstance(task, FieldTask):
        return task.score(embedding, matrix, progress)
    if isinstance(task, HitRate):
        return hit_rate(embedding, task, matrix, progress)
    return evaluate(embedding.vectors(matrix), task, restrict)
