"""Opens what a command names, and passes on any notes about it."""

from collections.abc import Sequence
from pathlib import Path

from w2vtui.cli.flags import option
from w2vtui.cli.output import progress_bar, tell_notes
from w2vtui.corpus.side_files import with_labels
from w2vtui.evaluation import tasks as scoring
from w2vtui.evaluation.question_sets import QuestionSet
from w2vtui.evaluation.tasks import COLUMN_CHOICES
from w2vtui.files.catalog import locate
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding

COLUMNS = option(
    "--columns",
    type=lambda text: [name.strip() for name in text.split(",")],
    default=[],
    metavar="NAMES",
    help=f"a set's columns, by heading or number: {COLUMN_CHOICES}",
)


def open_model(name: str, limit: int | None = None, labels: Path | None = None) -> Embedding:
    with progress_bar("loading") as progress:
        model = load_model(locate(name), limit, progress)
    tell_notes(model.notes)
    if model.synthetic:
        tell_notes(["This model was trained on synthetic text, and says nothing about quality on real text."])
    return Embedding(with_labels(model, labels) if labels else model)


def open_tasks(names: list[str], columns: Sequence[str] = ()) -> list[scoring.Task]:
    tasks = scoring.open_tasks(names, columns)
    tell_notes(note for task in tasks if isinstance(task, QuestionSet) for note in task.notes)
    return tasks
