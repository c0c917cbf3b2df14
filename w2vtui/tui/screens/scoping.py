"""Giving documents fields, and choosing among them: in Setup before training, and on any page after it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from w2vtui.analysis.study import Scope
from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import parse_conditions
from w2vtui.errors import W2VError
from w2vtui.settings import OPTIONS
from w2vtui.tui.background import exchange, in_background, notify
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.question_page import QuestionPage


async def ask_for_scope(scope: Scope, fields: Sequence[FieldCensus], problem: str = "") -> Scope:
    """One form for the conditions and for both sources of fields. An emptied line is forgotten."""

    def make(**typed: str) -> Scope:
        parse_conditions(typed.get("where", ""))
        return Scope(**typed)

    names = ("where", "metadata", "fields_from") if fields else ("metadata", "fields_from", "where")
    return await Form("Fields", {name: OPTIONS[name] for name in names}, vars(scope), make, fields, problem).reply()


@exchange
async def change_scope(page: Page) -> None:
    """For the open model. A new scope is kept only once it is known to work, and every panel then follows it."""
    if (embedding := page.state.opened.embedding) is None:
        return
    studies = page.state.studies
    scope = studies.scope_of(embedding)
    try:
        fields = await in_background(page, lambda: studies.open(embedding, scope=replace(scope, where="")).fields)
    except W2VError:
        if scope == Scope():
            raise
        fields = []  # its table may have gone, and then the form is the way out
    problem = ""
    while True:
        scope = await ask_for_scope(scope, fields, problem)
        try:
            study = await in_background(page, partial(studies.open, embedding, scope=scope))
            break
        except W2VError as error:
            problem = str(error)
    studies.set_scope(embedding, scope)
    for note in study.notes:
        notify(page, note, "warning")


class TextPage(QuestionPage):
    """The page of a question about the model's text."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("fields", "scope", "Fields", "Give the documents fields, or use only some of them")
    ]

    def action_scope(self) -> None:
        change_scope(self)
