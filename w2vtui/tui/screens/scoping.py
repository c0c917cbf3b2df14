"""Giving the open model's documents fields, and narrowing them, with no further training."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from w2vtui.analysis.study import Scope, Study
from w2vtui.corpus.census import FieldCensus, take_census
from w2vtui.corpus.conditions import with_condition
from w2vtui.tui.dialogs.conditions import ask_for_condition
from w2vtui.tui.dialogs.pickers import FilePicker, pick
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.screens.page import Page
from w2vtui.vectors.embedding import Embedding


def fields_of(study: Study) -> list[FieldCensus]:
    """With the values that the chosen documents have."""
    documents = replace(study.documents, fields=study.documents.fields.taken(np.flatnonzero(study.is_chosen)))
    return [field for field in take_census(documents, study.is_chosen).fields if field.values]


def with_fields(page: Page, embedding: Embedding, then: Callable[[Sequence[FieldCensus]], object]) -> None:
    def go_on(fields: Sequence[FieldCensus]) -> None:
        if page.is_active:
            then(fields)

    page.background.start(lambda: fields_of(page.state.studies.open(embedding)), go_on)


def offer_scope_menu(page: Page, embedding: Embedding, changed: Callable[[], object]) -> None:
    studies = page.state.studies
    scope = studies.scope_of(embedding)

    def adopt(new: Scope) -> None:
        """Only once it is known to work."""

        def keep(study: Study) -> None:
            studies.set_scope(embedding, new)
            for note in study.notes:
                page.state.tell(note, "warning")
            changed()

        page.background.start(lambda: studies.open(embedding, scope=new), keep)

    def ask_for_template() -> None:
        label = "Write each name as a pattern, without its ending; {} passes over a part"
        first = {label: scope.fields_from or "{author}_{title}_{year}"}
        ask_for(page.app, "Fields from the files' names", first, lambda typed: adopt(replace(scope, fields_from=typed)))

    def offer(fields: Sequence[FieldCensus]) -> None:
        menu: dict[str, Callable[[], object]] = {}
        if fields:
            menu["Add a condition…" if scope.where else "Only the documents where…"] = lambda: ask_for_condition(
                page.app, fields, lambda added: adopt(replace(scope, where=with_condition(scope.where, added)))
            )
        if scope.where:
            menu["Use all the documents"] = lambda: adopt(replace(scope, where=""))
        menu["Take fields from a table that names the files…"] = lambda: pick(
            page.app,
            FilePicker("Open a table whose first column names the files"),
            lambda path: adopt(replace(scope, metadata=str(path))),
        )
        menu["Take fields from the files' names…"] = ask_for_template
        if scope.fields_from or scope.metadata:
            menu["Forget the added fields and conditions"] = lambda: adopt(Scope())
        offer_menu(page.app, "Documents" + f": {scope.where}" * bool(scope.where), menu)

    if scope == Scope():
        with_fields(page, embedding, offer)
    else:  # its table may have gone, and then this is the way out
        page.background.start(lambda: fields_of(studies.open(embedding)), offer, lambda _: offer([]))
