"""Dialogs that show what fields the documents would get."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from rich.cells import cell_len, set_cell_size
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Input, Label

from w2vtui.analysis.study import Scope
from w2vtui.corpus.census import FieldCensus, census_of_fields
from w2vtui.corpus.conditions import parse_conditions
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.noticing import Noticed
from w2vtui.errors import explain
from w2vtui.settings import OPTIONS, Option
from w2vtui.tui.background import Background
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.form import Form, naming_lines
from w2vtui.tui.text import content

TryOut = Callable[[Scope], tuple[Documents, list[str]]]  # the documents with a scope's fields, and notes
_PAUSE_SECONDS = 0.2  # in typing
_MOST_TRIED = 20_000_000  # bytes of a table
_WIDTH, _WIDEST_CELL = 70, 28
_FORGET = Option("Drop the fields that were added to this model.", kind=bool)


def _cell(text: str, width: int) -> str:
    text = " ".join(text.split())
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def fields_table(documents: Documents, total: int) -> Content:
    """The first, middle and last documents with as many of their fields as fit, and each field's range."""
    shown = np.unique(np.linspace(0, len(documents) - 1, 3).astype(int)).tolist()
    columns = [["", *map(documents.name, shown), f"{total:,} in all"]]
    for field in census_of_fields(documents.fields)[:8]:
        values = [documents.fields.of(at).get(field.name, "") for at in shown]
        columns.append([field.name, *values, field.summary()])
    widths = [min(max(map(cell_len, column)), _WIDEST_CELL) for column in columns]
    while sum(widths) + 2 * len(widths) - 2 > _WIDTH:
        widths[widths.index(max(widths))] -= 1
    head, *rows, foot = ("  ".join(map(_cell, row, widths)) for row in zip(*columns, strict=True))
    return Content("\n").join([content(head, "bold $primary"), *map(content, rows), content(foot, "$foreground 75%")])


class OfferFields(Dialog[str]):
    """Replies "with" or "without" the fields that were noticed, or "other" to choose them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss('with')", "Yes"),
        Binding("n", "dismiss('without')", "No"),
        Binding("f", "dismiss('other')", "Other fields"),
        Binding("left", "app.focus_previous"),
        Binding("right", "app.focus_next"),
    ]
    AUTO_FOCUS = "#with"

    def __init__(self, noticed: Noticed) -> None:
        super().__init__("Give the documents these fields?")
        self._noticed = noticed

    def body(self) -> ComposeResult:
        about = "Fields let you follow a word over time, and compare groups. They do not change the training."
        parts = [content(self._noticed.sentence()), fields_table(self._noticed.documents, self._noticed.files)]
        yield Label(Content("\n\n").join([*parts, content(about, "$foreground 75%")]))
        with Horizontal(classes="buttons"):
            yield Button("Train with them (y)", "primary", id="with", compact=True)
            yield Button("Train without (n)", id="without", compact=True)
            yield Button("Other (f)", id="other", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.dismiss(event.button.id)


class ChosenScope(NamedTuple):
    scope: Scope
    forgets: bool  # the fields that the model holds


def _chosen(forget: bool = False, **typed: str) -> ChosenScope:
    parse_conditions(typed.get("where", ""))
    scope = Scope(**typed)
    return ChosenScope(replace(scope, metadata="", fields_from="") if forget else scope, forget)


class ScopeForm(Form[ChosenScope]):
    """The conditions and both sources of fields, with a preview that follows the typing."""

    DEFAULT_CSS = "ScopeForm #preview { margin-top: 1; }"

    def __init__(
        self, scope: Scope, fields: Sequence[FieldCensus], try_out: TryOut, problem: str = "", may_forget: bool = False
    ) -> None:
        sources = ("fields_from", "metadata") if scope.fields_from else ("metadata", "fields_from")
        options = {name: OPTIONS[name] for name in (("where", *sources) if fields else (*sources, "where"))}
        super().__init__(
            "Fields", options | {"forget": _FORGET} if may_forget else options, vars(scope), _chosen, fields, problem
        )
        self._try_out = try_out
        self._trier = Background(self)
        self._preview = Label(id="preview")
        self._tried: list[str] = []

    def body(self) -> ComposeResult:
        yield from super().body()
        yield self._preview

    def on_mount(self) -> None:
        self._update_preview()

    def on_unmount(self) -> None:
        self._trier.cancel()

    def on_input_changed(self, event: Input.Changed) -> None:
        self._update_preview()

    def _update_preview(self) -> None:
        typed = [self.boxes[name].value.strip() for name in ("fields_from", "metadata")]
        if typed != self._tried:
            self._tried = typed
            self._preview.display = any(typed)
            self._trier.start(lambda: self._previewed(*typed), self._preview.update, self._show_failure)

    def _previewed(self, pattern: str, table: str) -> Content:
        time.sleep(_PAUSE_SECONDS)
        self._trier.check()
        table = table and OPTIONS["metadata"].checked("metadata", table, None)
        if not (pattern or table) or (
            table and not (Path(table).is_file() and Path(table).stat().st_size < _MOST_TRIED)
        ):
            return content("")
        documents, notes = self._try_out(Scope(pattern, table))
        warnings = (content(_cell(f"⚠ {naming_lines(note)}", _WIDTH), "$text-warning") for note in notes[:2])
        return Content("\n").join([fields_table(documents, len(documents)), *warnings])

    def _show_failure(self, error: Exception) -> None:
        self._preview.update(content(naming_lines(explain(error)), "$foreground 75%"))
