"""What Explore offers for the model as a whole, whatever the query."""

from typing import ClassVar

from textual.binding import BindingType

from w2vtui.analysis.question import Subject
from w2vtui.tui import requests
from w2vtui.tui.dialogs.questions import Read
from w2vtui.tui.keys import entry, key
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.scoping import change_scope
from w2vtui.tui.text import lines, palette, plain
from w2vtui.vectors.embedding import Embedding


class ModelPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("fields", "scope", "Fields", "Give the documents a year or an author, or use only some", show=False),
        key("compare", "compare", "Compare", "Which words changed between this model and another?", show=False),
        entry("go_on", "Go on from", "Adapt this model: continue its training on more text"),
        entry("find_text", "Find the text", "Say where this model's text is, if it has moved"),
        entry("tokenize", "Tokenize a file", "Save the model's own words for each line, for another program"),
        entry("positions", "Position weights", "Show the size of the weights at each place in the window"),
    ]
    subject: Subject | None = None  # the copy of the weights that the page shows

    @property
    def embedding(self) -> Embedding | None:
        return self.subject.embedding if self.subject else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "scope":
                return self.state.opened.has_text
            case "find_text":
                return self.state.opened.has_text and self.state.opened.file is not None
            case "positions":
                return bool(self.embedding and "positions" in self.embedding.model.tables)
        return super().check_action(action, parameters)

    def action_compare(self) -> None:
        from w2vtui.tui.screens.compare import compare_with_another

        assert self.subject
        compare_with_another(self, self.subject)

    def action_go_on(self) -> None:
        self.request(requests.GoOn())

    def action_scope(self) -> None:
        change_scope(self)

    def action_find_text(self) -> None:
        from w2vtui.tui.screens.finding_text import find_text

        find_text(self)

    def action_positions(self) -> None:
        from w2vtui.tui.widgets.chart import position_bars

        if self.embedding and (table := self.embedding.model.tables.get("positions")) is not None:
            bars = position_bars(table, min(self.size.width - 8, 68), 8, palette(self))
            about = plain("The size of the weights, by their distance from the centre.")
            self.app.push_screen(Read("Position weights", lines(bars, about)))

    def action_tokenize(self) -> None:
        from w2vtui.tui.screens.exporting import tokenize_file

        tokenize_file(self)
