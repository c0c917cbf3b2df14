"""Builds a condition from lists: a field, then how it compares, then a value."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from textual.app import App

from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import Condition
from w2vtui.display import counted
from w2vtui.tui.dialogs.questions import ask_for, offer_menu

_ANY = {"=": "is", "!=": "is not"}
_ORDERED = {">=": "is at least", "<=": "is at most", ">": "is over", "<": "is under"}


def ask_for_condition(
    app: App[Any], fields: Sequence[FieldCensus], then: Callable[[Condition], object], question: str = "Which field?"
) -> None:
    def choose_value(field: FieldCensus, sign: str, words: str) -> None:
        def done(value: str) -> None:
            then(Condition(field.name, sign, (value,)))

        title, width = f"{field.name} {words}", min(max(map(len, field.values), default=0), 40)
        menu: dict[str, Callable[[], object]] = {}
        if field.is_ordered or field.distinct > len(field.values):
            menu["Type a value…"] = lambda: ask_for(app, title, {field.summary(): ""}, done)
        menu |= {
            f"{value:<{width}}  {counted(count, 'document')}": partial(done, value)
            for value, count in field.values.items()
        }
        offer_menu(app, title, menu)

    def choose_sign(field: FieldCensus) -> None:
        signs = (_ORDERED if field.is_ordered else {}) | _ANY
        offer_menu(
            app, field.name, {f"{words}…": partial(choose_value, field, sign, words) for sign, words in signs.items()}
        )

    offer_menu(app, question, {f"{field.name:<16} {field.summary()}": partial(choose_sign, field) for field in fields})
