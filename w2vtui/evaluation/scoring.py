"""Ways to score a model: on a file of questions, or by hit rate on held-out items."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from w2vtui.evaluation.evaluation import RESTRICT, Score, evaluate
from w2vtui.evaluation.hit_rate import HitRate, hit_rate, hit_task
from w2vtui.evaluation.question_sets import QuestionSet, read_set
from w2vtui.files.catalog import locate
from w2vtui.vectors.embedding import Embedding

Task = QuestionSet | HitRate


def open_task(name: str, columns: Sequence[str] = ()) -> Task:
    """A file, a catalog entry, recommend@K or hit@K."""
    return hit_task(name) or read_set(locate(name), columns)


def open_tasks(names: Sequence[str], columns: Sequence[str] = ()) -> list[Task]:
    """Sets of one name are told apart by their paths."""
    tasks = [open_task(name, columns) for name in dict.fromkeys(names)]
    shared = Counter(task.name for task in tasks)
    return [
        replace(task, name=name) if shared[task.name] > 1 and not isinstance(task, HitRate) else task
        for name, task in zip(dict.fromkeys(names), tasks, strict=True)
    ]


def score(embedding: Embedding, task: Task, matrix: str | None = None, restrict: int = RESTRICT) -> Score:
    if isinstance(task, HitRate):
        return hit_rate(embedding, task, matrix)
    return evaluate(embedding.vectors(matrix), task, restrict)
