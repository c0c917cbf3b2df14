"""What a page shows while it has nothing else to."""

from textual.content import Content
from textual.widget import Widget

from w2vtui.tui.text import content


class EmptyState(Widget):
    """One centred sentence, and under it the key to press, as in "Press 1 to choose a text."."""

    DEFAULT_CSS = """
    EmptyState { width: 1fr; height: 1fr; padding: 0 2; content-align: center middle; text-align: center; }
    """
    ALLOW_SELECT = False

    def __init__(self, sentence: str, key_hint: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.sentence, self.key_hint = sentence, key_hint

    def say(self, sentence: str, key_hint: str) -> None:
        if (sentence, key_hint) != (self.sentence, self.key_hint):
            self.sentence, self.key_hint = sentence, key_hint
            self.refresh()

    def render(self) -> Content:
        return content(self.sentence) + "\n\n" + content(self.key_hint, "bold $primary")
