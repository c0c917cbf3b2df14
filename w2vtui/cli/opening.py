"""Opens what a command names, and passes on any notes about it."""

from argparse import Namespace
from pathlib import Path

from w2vtui.analysis.study import Scope, Study
from w2vtui.cli.flags import choices_of
from w2vtui.cli.output import progress_bar, tell_notes
from w2vtui.corpus.side_files import with_labels
from w2vtui.files.catalog import locate
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding


def open_model(name: str, limit: int | None = None, labels: Path | None = None) -> Embedding:
    with progress_bar("loading") as progress:
        model = load_model(locate(name), limit, progress)
    tell_notes(model.notes)
    if model.synthetic:
        tell_notes(["This model was trained on synthetic text, and says nothing about quality on real text."])
    return Embedding(with_labels(model, labels) if labels else model)


def open_study(args: Namespace, embedding: Embedding) -> Study:
    """For a command with the flags of SCOPE."""
    with progress_bar("reading") as progress:
        study = Study(embedding, Scope(**choices_of(args)), progress)
    tell_notes(study.notes)
    return study
