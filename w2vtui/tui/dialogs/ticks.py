"""Asking for several of some choices."""

from collections.abc import Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Label, SelectionList

from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.text import content


class Ticks(Dialog[list[str]]):
    """Replies with the ticked values, in the order of their labels. All are ticked at first."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go", "Go on", priority=True),
        Binding("a", "toggle_all", "All or none"),
    ]

    def __init__(self, title: str, choices: Mapping[str, str], fewest: int) -> None:
        super().__init__(title)
        self._labels, self._values = list(choices), list(choices.values())
        self._fewest = fewest
        self._list = SelectionList(*((content(label), value, True) for label, value in choices.items()), compact=True)
        self._note = Label(id="note")

    def body(self) -> ComposeResult:
        yield self._list
        yield self._note

    def on_mount(self) -> None:
        self.on_selection_list_selected_changed()

    def on_selection_list_selected_changed(self) -> None:
        for at, (label, value) in enumerate(zip(self._labels, self._values, strict=True)):
            # The box itself tells a tick by colour alone.
            prompt = (
                content(label) if value in self._list.selected else content(f"(left out) {label}", "$foreground 75%")
            )
            self._list.replace_option_prompt_at_index(at, prompt)
        ticked = f"{len(self._list.selected)} of {len(self._values)} ticked"
        self._note.update(content(f"{ticked} · Space ticks · a all or none · Enter goes on", "$foreground 75%"))

    def action_toggle_all(self) -> None:
        (self._list.deselect_all if self._list.selected else self._list.select_all)()

    def action_go(self) -> None:
        if len(self._list.selected) < self._fewest:
            self._note.update(content(f"✗ Tick at least {self._fewest}, with Space.", "$text-error"))
        else:
            self.dismiss([value for value in self._values if value in self._list.selected])
