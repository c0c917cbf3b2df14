"""The query box, with its history and completion."""

import re
from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input
from textual_autocomplete import AutoComplete, DropdownItem, TargetState

from w2vtui.display import printable
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.vectors.query_syntax import quoted

_LAST_WORD = re.compile(r'[^\s+*:~=,;()"-][^\s+*:~=,;()"]*$')


class QueryBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Ask"),
        Binding("up", "recall(1)", "Earlier query", key_display="↑"),
        Binding("down", "recall(-1)", "Later query", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(placeholder="a word, or king - man + woman", compact=True)
        self.completer: Completer | None = None
        self._history = recall_list("queries")
        self._place = -1

    def put(self, text: str) -> None:
        """Show a query, selected so that typing replaces it."""
        with self.prevent(Input.Changed):
            self.value = printable(text)
        self.select_all()
        if self.completer:
            self.completer.close()

    def remember(self, text: str) -> None:
        self._history, self._place = list(dict.fromkeys([text, *self._history])), 0
        remember_latest("queries", text, 200)

    def on_input_changed(self) -> None:
        self._place = -1

    def action_recall(self, step: int) -> None:
        self._place = max(-1, min(self._place + step, len(self._history) - 1))
        self.put(self._history[self._place] if self._place >= 0 else "")


class Completer(AutoComplete):
    """Tab completes the word at the cursor. Enter asks what was typed, unless the arrows picked a completion."""

    def __init__(self, box: QueryBox, complete: Callable[[str], list[str]]) -> None:
        super().__init__(box, candidates=[], prevent_default_enter=False)
        box.completer = self
        self._complete_word = complete
        self._words: dict[str, str] = {}
        self._picked = False

    def close(self) -> None:
        self.action_hide()

    def get_search_string(self, target_state: TargetState) -> str:
        found = _LAST_WORD.search(target_state.text[: target_state.cursor_position])
        return found[0] if found else ""

    def get_matches(
        self, target_state: TargetState, candidates: list[DropdownItem], search_string: str
    ) -> list[DropdownItem]:
        self._picked = False
        self._words = {printable(word): word for word in self._complete_word(search_string)} if search_string else {}
        return [DropdownItem(Content(shown)) for shown in self._words]

    def should_show_dropdown(self, search_string: str) -> bool:
        return list(self._words) not in ([], [search_string])

    def apply_completion(self, value: str, state: TargetState) -> None:
        start = state.cursor_position - len(self.get_search_string(state))
        in_quotes = state.text[:start].count('"') % 2
        self.target.replace(
            value if in_quotes or not state.text[:start] else quoted(value), start, state.cursor_position
        )

    def _listen_to_messages(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            if not self.display:  # the arrows belong to the history
                return
            self._picked |= event.key in ("up", "down")
            if event.key == "enter" and not self._picked:
                self.close()
                return
        super()._listen_to_messages(event)
