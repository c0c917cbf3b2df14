"""The query box, with its history and completion."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input

from w2vtui.display import printable
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.tui.widgets.top_bar import PAGES
from w2vtui.vectors.query_syntax import quoted

_LAST_WORD = re.compile(r'[^\s+*:~=,;()"-][^\s+*:~=,;()"]*$')
_PAGE_KEYS = {str(number): name for number, name in enumerate(PAGES, 1)}


class QueryBox(Input):
    """Tab completes the word at the cursor, and again takes the next completion. Enter asks what the box holds."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Ask"),
        Binding("down", "down", "Answers", key_display="↓", tooltip="In the box: move into the answers"),
        Binding("up", "recall(1)", "Earlier", key_display="↑", show=False, tooltip="In the box: an earlier query"),
    ]

    @dataclass
    class Completions(Message):
        words: list[str]
        taken: int = -1

    class Left(Message):
        """Downwards."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.cursor_blink = False  # or the screen would be painted twice a second
        self.complete: Callable[[str], list[str]] = lambda prefix: []
        self.has_numbers = False  # most words begin with a digit, as items' IDs do
        self._expects_text = False
        self._history = recall_list("queries")
        self._place = -1
        self._words: list[str] = []
        self._taken, self._start = -1, 0

    def put(self, text: str) -> None:
        """Show a query, selected so that typing replaces it."""
        with self.prevent(Input.Changed):
            self.value = printable(text)
        self.select_all()
        self._offer([])

    def remember(self, text: str) -> None:
        self._history, self._place = list(dict.fromkeys([text, *self._history])), 0
        remember_latest("queries", text, 200)

    def expect_text(self) -> None:
        """The next key is typed, even if it is a page's."""
        self._expects_text = True
        self.focus()

    def _is_idle(self) -> bool:
        """Nothing has been typed, and there is no reason to think that a number is coming."""
        is_replaced = self.selected_text == self.value and not self.value[:1].isdigit()
        return is_replaced and not (self.has_numbers or self._expects_text)

    def on_key(self, event: events.Key) -> None:
        """Here and not in bindings, which would act only after the keys that follow in a burst."""
        is_idle, self._expects_text = self._is_idle(), False
        if is_idle and event.key in _PAGE_KEYS:
            self.app.call_later(self.app.run_action, f"page('{_PAGE_KEYS[event.key]}')")
        elif is_idle and event.key == "question_mark":
            self.app.call_later(self.app.run_action, "help")
        elif is_idle and event.key == "slash":
            self._expects_text = True
        elif event.key == "tab" and (self._taken >= 0 or self._find_completions()):
            self.take((self._taken + 1) % len(self._words))
        else:
            self._taken = -1
            return
        event.prevent_default()
        event.stop()

    def on_input_changed(self) -> None:
        self._place = -1
        if self._taken < 0:
            self._find_completions()

    def on_blur(self) -> None:
        self._expects_text = False
        self._offer([])

    def _find_completions(self) -> list[str]:
        found = _LAST_WORD.search(self.value[: self.cursor_position]) if self.selection.is_empty else None
        self._start = found.start() if found else 0
        self._offer([word for word in self.complete(found[0]) if word != found[0]] if found else [])
        return self._words

    def _offer(self, words: list[str], taken: int = -1) -> None:
        if words or self._words:
            self.post_message(self.Completions(words, taken))
        self._words, self._taken = words, taken

    def take(self, at: int) -> None:
        """Put one of the completions in place of the word at the cursor."""
        if at < len(self._words):
            before, word = self.value[: self._start], printable(self._words[at])
            is_bare = before.count('"') % 2 or not before.strip()
            with self.prevent(Input.Changed):
                self.replace(word if is_bare else quoted(word), self._start, self.cursor_position)
            self._offer(self._words, at)

    def action_recall(self, step: int) -> None:
        if self._history:
            self._place = max(0, min(self._place + step, len(self._history) - 1))
            self.put(self._history[self._place])

    def action_down(self) -> None:
        """Back through the history that ↑ went into, and then out of the box."""
        if self._place > 0:
            self.action_recall(-1)
        else:
            self.post_message(self.Left())
