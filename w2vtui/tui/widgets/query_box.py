"""The query box, with its history and completion, and the line of hints under it."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input, Static

from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.conditions import Condition
from w2vtui.display import printable
from w2vtui.errors import UnknownWordError, explain
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.text import palette, plain, word
from w2vtui.tui.widgets.bars import PAGES
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.query_syntax import quoted
from w2vtui.vectors.starters import ExampleQuery

_LAST_WORD = re.compile(r'[^\s+*:~=,;()"-][^\s+*:~=,;()"]*$')
_OPEN_CONDITION = re.compile(r"[^\s\[]\s*\[(?:[^\[\]]*;)?\s*([^\[\];]*)$")
_PAGE_KEYS = {str(number): name for number, name in enumerate(PAGES, 1)}


def _conditions(typed: str, fields: Sequence[FieldCensus]) -> list[str]:
    """Those that begin so: first the fields, and after = their values."""
    offers = [field.name + sign for field in fields for sign in ("<>" if field.is_ordered else "=")]
    if "=" in typed:
        offers = [str(Condition(field.name, "=", (value,))) for field in fields for value in field.values]
    return [offer for offer in offers if offer.casefold().startswith(typed.casefold())]


class QueryBox(Input):
    """Tab completes the word at the cursor, and again takes the next completion. Enter asks what the box holds."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Ask"),
        Binding("down", "down", "Answers", key_display="↓", tooltip="In the box: move into the answers"),
        Binding("up", "recall(1)", "Earlier", key_display="↑", show=False, tooltip="In the box: an earlier query"),
    ]

    class Left(Message):
        """Downwards."""

    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Ask"
        self.hints = HintLine(self)
        self.cursor_blink = False  # or the screen would be painted twice a second
        self.complete: Callable[[str], list[str]] = lambda prefix: []
        self.fields: Sequence[FieldCensus] = ()  # for completing a condition
        self.has_numbers = False  # most words begin with a digit, as items' IDs do
        self._expects_text = False
        self._history = recall_list("queries")
        self._place = -1
        self._words: list[str] = []
        self._taken = -1
        self._start = 0

    @property
    def content_width(self) -> int:
        """At least the box's own, since each change of it has the whole page laid out again."""
        return max(super().content_width, self.size.width)

    def suit(self, embedding: Embedding) -> None:
        """Invite what this model's words are. Its completions come later."""
        vocabulary = embedding.vocabulary
        self.complete, self.fields = lambda _: [], ()
        self.has_numbers = sum(word[:1].isdigit() for word in vocabulary.words[:100]) > 30
        if self.has_numbers:
            self.placeholder = "Type an item's title or ID" if vocabulary.labels else "Type an ID"
        else:
            noun = "an item" if embedding.has_items else "a word"
            self.placeholder = f"Type {noun}.  1–5 change the page; for a number, press / first"

    def put(self, text: str) -> None:
        """Show a query, selected so that typing replaces it."""
        with self.prevent(Input.Changed):
            self.value = printable(text)
        self.select_all()
        self._offer([])

    def remember(self, text: str) -> None:
        self._history = list(dict.fromkeys([text, *self._history]))
        self._place = 0
        write = partial(remember_latest, "queries", text, 200)
        state_of(self).threads.start("history", write, must_finish=True)  # the answer does not wait for the disk

    def expect_text(self) -> None:
        """The next key is typed, even if it is a page's."""
        self._expects_text = True
        self.screen.set_focus(self)

    def _is_idle(self) -> bool:
        """Nothing has been typed, and there is no reason to think that a number is coming."""
        is_replaced = self.selected_text == self.value and not self.value[:1].isdigit()
        return is_replaced and not (self.has_numbers or self._expects_text)

    def on_key(self, event: events.Key) -> None:
        """Here and not in bindings, which would act only after the keys that follow in a burst."""
        is_idle = self._is_idle()
        self._expects_text = False
        if is_idle and event.key in _PAGE_KEYS:
            self.app.call_later(self.app.run_action, f"page('{_PAGE_KEYS[event.key]}')")
        elif is_idle and event.key == "question_mark":
            self.app.call_later(self.app.run_action, "help")
        elif is_idle and event.key == "slash":
            self._expects_text = True
        elif event.key == "tab" and (self._taken >= 0 or self.find_completions()):
            self.take((self._taken + 1) % len(self._words))
        else:
            self._taken = -1
            return
        event.prevent_default()
        event.stop()

    def on_input_changed(self) -> None:
        self._place = -1
        if self._taken < 0:
            self.find_completions()

    def on_blur(self) -> None:
        self._expects_text = False
        self._offer([])

    def find_completions(self) -> list[str]:
        before = self.value[: self.cursor_position] if self.selection.is_empty else ""
        offers = []
        if self.fields and (found := _OPEN_CONDITION.search(before)):
            self._start, offers = found.start(1), _conditions(found[1], self.fields)
        elif found := _LAST_WORD.search(before):
            self._start, offers = found.start(), self.complete(found[0])
        self._offer([offer for offer in offers if offer != before[self._start :]])
        return self._words

    def _offer(self, words: list[str], taken: int = -1) -> None:
        if words or self._words:
            self.hints.offer(words, taken)
        self._words = words
        self._taken = taken

    def take(self, at: int) -> None:
        """Put one of the completions in place of the word at the cursor."""
        if at < len(self._words):
            before = self.value[: self._start]
            word = printable(self._words[at])
            is_bare = before.count('"') % 2 or not before.strip() or _OPEN_CONDITION.search(before)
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


class HintLine(Static):
    """Completions while typing, or else a remark on the answer, or else things to try."""

    ALLOW_SELECT = False

    def __init__(self, box: QueryBox) -> None:
        super().__init__()
        self.problem: Exception | None = None
        self._box = box
        self._examples: Sequence[ExampleQuery] = ()
        self._notes: Sequence[str] = ()
        self._completions: tuple[Sequence[str], int] = ((), -1)

    def suggest(self, examples: Sequence[ExampleQuery]) -> None:
        self._examples = examples
        self.draw()

    def remark(self, notes: Sequence[str] = (), problem: Exception | None = None) -> None:
        self._notes = notes
        self.problem = problem
        self.draw()

    def offer(self, words: Sequence[str], taken: int) -> None:
        self._completions = (words, taken)
        self.draw()

    def on_resize(self) -> None:
        self.draw()

    def on_click(self, event: events.Click) -> None:
        if "completion" in event.style.meta:
            self._box.take(event.style.meta["completion"])

    def draw(self) -> None:
        if self._completions[0]:
            text = self._completion_text(*self._completions)
        elif self.problem:
            text = self._problem_text(self.problem)
        else:
            text = plain(" ".join(self._notes), palette(self).muted) or self._example_text()
        if text != self.content:
            self.update(text, layout=self.size.height != 1 or text.cell_len > self.size.width)

    def _completion_text(self, words: Sequence[str], taken: int) -> Text:
        """As many as fit on the line, with the one taken among them."""
        colours = palette(self)
        shown = list[Text]()
        for at, name in enumerate(words):
            look = Style(color=colours.primary, reverse=at == taken, meta={"completion": at})
            entry = Text.assemble((plain(name).plain, look))
            entry.truncate(max(self.size.width - 5, 1), overflow="ellipsis")
            if shown and sum(part.cell_len + 2 for part in [*shown, entry]) + 3 > self.size.width:
                if at > taken:
                    break
                shown = []
            shown.append(entry)
        return plain("Tab  ", colours.muted) + Text("  ").join(shown)

    def _problem_text(self, error: Exception) -> Text:
        colours = palette(self)
        if isinstance(error, UnknownWordError) and error.suggestions:
            links = Text(", ").join(word(name, f"bold {colours.primary}") for name in error.suggestions)
            return Text.assemble(plain(error.cause, colours.warning), " Did you mean ", links, "?")
        return plain(explain(error), colours.warning)

    def _example_text(self) -> Text:
        """On one line if they can be, and otherwise on two."""
        if not self._examples:
            return Text()
        colours = palette(self)

        def written(is_brief: bool, is_tight: bool = False) -> list[Text]:
            return [
                plain("" if is_tight and item.brief.startswith("odd(") else f"{item.meaning}: ", colours.muted)
                + word(item.brief if is_brief else item.query, colours.primary, query=item.query)
                for item in self._examples
            ]

        lead = plain("Try  ", colours.muted)
        gap = Text("   ")
        tight = Text("  ").join(written(True, True))
        for line in (lead + gap.join(written(False)), lead + gap.join(written(True)), lead + tight, tight):
            if line.cell_len <= self.size.width:
                return line
        parts = written(True)
        return lead + gap.join(parts[:2]) + "\n     " + gap.join(parts[2:])
