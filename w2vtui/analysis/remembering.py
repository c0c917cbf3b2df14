"""Keeps with a model the fields that were added after training, or drops them."""

from dataclasses import replace

import msgspec
import numpy as np

from w2vtui.analysis.question import Subject
from w2vtui.analysis.study import Study
from w2vtui.corpus.fields import Column
from w2vtui.corpus.selection import scoped_documents
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.model.added_fields import StoredColumn, StoredFields
from w2vtui.pipeline.run_files import sole_use
from w2vtui.storage.model_file import save_added_fields


def _values(column: Column) -> list[str]:
    return [column.values[code] for code in column.codes.tolist()]


def _added_in(study: Study) -> StoredFields:
    """The fields that its scope gives, for the documents that the model was trained on and no others."""
    sources = [name for name in ("metadata", "fields_from") if getattr(study.scope, name)]
    settings = replace(study.settings, **dict.fromkeys(sources, ""))  # type: ignore[arg-type]
    plain, is_trained_on = scoped_documents(study.corpus, settings, "", "", "", [])
    trained_on = np.flatnonzero(is_trained_on)
    before, columns = plain.fields.taken(trained_on).columns, {}
    for name, column in study.documents.fields.taken(trained_on).columns.items():
        used, codes = np.unique(np.append(0, column.codes), return_inverse=True)
        is_new = name not in before or _values(before[name]) != _values(column)
        if len(used) > 1 and (is_new or f"{{{name}}}" in study.scope.fields_from):  # a table with the same may be lost
            columns[name] = StoredColumn([column.values[code] for code in used], codes[1:].tolist())
    return StoredFields(plain.keys()[trained_on].tolist(), columns, sources)


def _store(subject: Subject, content: bytes) -> None:
    model = subject.embedding.model
    if not model.complete:
        raise W2VError("Only a finished model can keep added fields.", "Add them again when its run has ended.")
    if subject.path and model.record:
        with sole_use(subject.path):
            save_added_fields(subject.path, model.record, content)
    model.added_fields.content = content


def remember_fields(subject: Subject, study: Study) -> str:
    """In place of any that were added before. Returns what to tell the user."""
    added = _added_in(study)
    if not added.columns:
        raise W2VError("That gives the model's documents no new field, so there is nothing to keep.")
    replaces = ", in place of those added before" if subject.embedding.model.added_fields.content else ""
    try:
        content = msgspec.json.encode(added)
    except UnicodeError:
        raise W2VError("A file's name is not valid Unicode, so its fields cannot be kept.", "Rename it.") from None
    _store(subject, content)
    holder = subject.path.name if subject.path else "The model"
    return f"{holder} now holds {listed(list(added.columns), 12)}{replaces}. Whoever gets it can read them."


def forget_fields(subject: Subject) -> str:
    if not subject.embedding.model.added_fields.content:
        return "No fields were added to this model."
    _store(subject, b"")
    return "The fields that were added have been dropped."
