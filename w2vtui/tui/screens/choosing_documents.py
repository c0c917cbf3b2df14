"""Setup's menu for giving documents fields, and choosing among them."""

from collections.abc import Callable
from typing import Any

from textual.app import App

from w2vtui.corpus.census import Census
from w2vtui.corpus.conditions import with_condition
from w2vtui.pipeline.plan import Plan
from w2vtui.tui.dialogs.conditions import ask_for_condition
from w2vtui.tui.dialogs.pickers import FilePicker, pick
from w2vtui.tui.dialogs.questions import ask_for, offer_menu
from w2vtui.tui.screens.documents import DocumentsPage
from w2vtui.tui.widgets.settings_form import SettingsForm

_ABOUT_FIELDS = {"fields_from", "metadata", "where"}


def offer_documents_menu(app: App[Any], form: SettingsForm, census: Census | None, plan: Callable[[], Plan]) -> None:
    def change(name: str, value: object) -> None:
        form.load({other: kept for other, kept in (form.choices | {name: str(value)}).items() if kept != ""})

    def ask_for_template() -> None:
        label = "Write each name as a pattern, without its ending; {} passes over a part"
        template = form.choices.get("fields_from", "{author}_{title}_{year}")
        ask_for(app, "Fields from the files' names", {label: template}, lambda typed: change("fields_from", typed))

    where, menu = form.choices.get("where", ""), dict[str, Callable[[], object]]()
    if census and census.fields:
        menu["Add a condition…" if where else "Only the documents where…"] = lambda: ask_for_condition(
            app, census.fields, lambda condition: change("where", with_condition(where, condition))
        )
    if where:
        menu["Use all the documents"] = lambda: change("where", "")
    if form.choices.keys() & _ABOUT_FIELDS:
        menu["Forget the fields and conditions"] = lambda: form.load(
            {name: kept for name, kept in form.choices.items() if name not in _ABOUT_FIELDS}
        )
    menu |= {
        "Take fields from a table that names the files…": lambda: pick(
            app, FilePicker("Open a table whose first column names the files"), lambda path: change("metadata", path)
        ),
        "Take fields from the files' names…": ask_for_template,
        "List the documents": lambda: app.push_screen(DocumentsPage(lambda: plan().read_text())),
    }
    offer_menu(app, "Documents", menu)
