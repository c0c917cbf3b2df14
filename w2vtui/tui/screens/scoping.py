"""Giving a model's documents fields, and choosing among them, on any page after training."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from w2vtui.analysis.remembering import forget_fields, remember_fields
from w2vtui.analysis.study import Scope, Study
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.noticing import notice_fields
from w2vtui.errors import W2VError
from w2vtui.tui.background import exchange, in_background, notify
from w2vtui.tui.dialogs.fields import ScopeForm
from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.question_page import QuestionPage


def _first_offer(study: Study) -> Scope:
    """What was noticed, for documents that have no fields."""
    noticed = None if study.fields else notice_fields(study.documents, study.origin.sources, study.settings)
    return replace(study.scope, **{noticed.setting: noticed.value}) if noticed else study.scope


async def _keep_fields(page: Page, study: Study) -> None:
    """Those of the study's scope stay with the model; if it has none, any earlier ones go."""
    subject = page.state.subject()
    if subject is None or subject.embedding.lexicon is not study.lexicon:
        return
    has_fields = study.scope.metadata or study.scope.fields_from
    work = partial(remember_fields, subject, study) if has_fields else partial(forget_fields, subject)
    try:
        notify(page, await in_background(page, work))
    except W2VError as error:
        notify(page, f"These fields last until you quit. {error}" if has_fields else str(error), "warning")


@exchange
async def change_scope(page: Page) -> None:
    """For the open model. A new scope is kept only once it is known to work, and every panel then follows it."""
    if (embedding := page.state.opened.embedding) is None:
        return
    studies, added = page.state.studies, embedding.model.added_fields
    scope = before = studies.scope_of(embedding)
    try:
        whole = await in_background(page, lambda: studies.open(embedding, scope=replace(scope, where="")))
        fields, offer = await in_background(page, lambda: (whole.fields, _first_offer(whole)))
        scope = replace(offer, where=scope.where)
    except W2VError:
        if scope == Scope() and not added.content:
            raise
        fields = []  # its table may have gone, and then the form is the way out

    def try_out(tried: Scope) -> tuple[Documents, list[str]]:
        study = Study(embedding, tried)
        return study.documents, study.notes

    problem = ""
    while True:
        scope, forgets = await ScopeForm(scope, fields, try_out, problem, bool(added.content)).reply()
        try:
            if forgets and (subject := page.state.subject()):
                notify(page, await in_background(page, partial(forget_fields, subject)))
            study = await in_background(page, partial(studies.open, embedding, scope=scope))
            break
        except W2VError as error:
            problem = str(error)
    studies.set_scope(embedding, scope)
    for note in study.notes:
        notify(page, note, "warning")
    is_changed = replace(scope, where="") != replace(before, where="")
    if is_changed if added.content else (scope.metadata or scope.fields_from):
        await _keep_fields(page, study)


class TextPage(QuestionPage):
    """The page of a question about the model's text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("fields", "scope", "Fields", "Give the documents fields, or use only some of them")
    ]

    def action_scope(self) -> None:
        change_scope(self)
