"""The side page of any question: its form, and then its panel."""

import inspect
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from w2vtui.tui.keys import key
from w2vtui.tui.screens.page import SidePage
from w2vtui.tui.widgets.question_panel import QuestionPanel


class QuestionPage(SidePage):
    """It opens with the form, unless the panel has a question. Override `body` to put more beside the panel."""

    AUTO_FOCUS = "QuestionPanel ResultTable"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("edit", "edit", "Edit", "Change what is asked"),
        key("run", "ask_again", "Again", "Ask again, of the latest vectors", show=False),
    ]

    def __init__(self, panel: QuestionPanel, matrix: str | None = None) -> None:
        super().__init__(matrix)
        self.panel = panel
        panel.first_values.setdefault("matrix", matrix)

    def about(self) -> str:
        kind = self.panel.kind
        return self.HELP or (kind and inspect.getdoc(kind)) or ""

    def body(self) -> ComposeResult:
        yield self.panel

    def on_mount(self) -> None:
        self.begin()

    def begin(self) -> None:
        if self.panel.question is None:
            self.panel.clear("Press e to say what to ask.")
            self.action_edit()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.panel.check_action(action, parameters) and super().check_action(action, parameters)

    def action_edit(self) -> None:
        self.panel.action_edit()

    def action_ask_again(self) -> None:
        self.panel.ask_again()
