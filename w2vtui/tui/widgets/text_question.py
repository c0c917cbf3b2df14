"""Setup's one question: a box for a path, above the samples or what the path could go on with."""

import os
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Label

from w2vtui.corpus.samples import samples
from w2vtui.files.catalog import CATALOG
from w2vtui.tui import typed_paths
from w2vtui.tui.path_box import PathBox
from w2vtui.tui.widgets.corpus_list import CorpusList, Source, source_of

_PAGE_KEYS = "12345q?"


class _FirstBox(PathBox):
    """While it is empty the page keys work, except those that begin the name of something here."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "Train"),
        Binding("down", "browse(1)", "Choose", key_display="↑↓"),
        Binding("left", "sideways(-1)", "Left", show=False),
        Binding("right", "sideways(1)", "Right", show=False),
    ]

    is_pasted = False

    def lets_through(self, character: str | None) -> bool:
        return character is not None and character in _PAGE_KEYS and not (self.value or self.matches(character))

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return super().check_consume_key(key, character) and not self.lets_through(character)

    async def _on_key(self, event: events.Key) -> None:
        self.is_pasted &= not (event.is_printable or event.key == "backspace")
        if self.lets_through(event.character):
            event.prevent_default()

    def paste(self, text: str) -> None:
        super().paste(text)
        self.is_pasted = True

    def show_matches(self, typed: str) -> None:
        if typed:
            super().show_matches(typed)

    async def action_sideways(self, step: int) -> None:
        await self.run_action(f"cursor_{'left' if step < 0 else 'right'}" if self.value else f"screen.preset({step})")


class TextQuestion(Vertical):
    def __init__(self) -> None:
        super().__init__(classes="panel")
        self.border_title = "Which text should it learn from?"
        self.box = _FirstBox(placeholder="Type or paste the path of your own file or folder")
        self.corpora = CorpusList()
        self.box.listing.display = False

    def compose(self) -> ComposeResult:
        with Horizontal(id="path-line"):
            yield Label("❯", id="path-prompt")
            yield self.box
        yield self.corpora
        yield self.box.listing

    @property
    def source(self) -> Source | None:
        """What Enter would train. None while what is typed names nothing."""
        if not (typed := self.box.value.strip()):
            return self.corpora.source
        if paths := typed_paths.existing_paths(self.box.value):
            return source_of([str(path) for path in paths], "Typed")
        is_known = typed in samples() or (typed in CATALOG and CATALOG[typed].is_here)
        return source_of([typed], "Typed") if is_known else None

    def browse(self) -> None:
        self.box.put(typed_paths.shortened(typed_paths.here()).rstrip(os.sep) + os.sep)
        self.box.focus()

    def on_input_changed(self) -> None:
        is_typing = bool(self.box.value.strip())
        if is_typing == self.corpora.display:
            self.corpora.display, self.box.listing.display = not is_typing, is_typing
            self.refresh_bindings()
        self._explain_keys(self.box.has_focus)

    def on_descendant_focus(self) -> None:
        self._explain_keys(True)

    def on_descendant_blur(self) -> None:
        self._explain_keys(False)

    def _explain_keys(self, has_focus: bool) -> None:
        if not has_focus:
            self.border_subtitle = "o goes back to the box"
        elif self.box.value:
            self.border_subtitle = "tab completes · ctrl+u clears · esc, then 1–5 for the pages"
        else:
            self.border_subtitle = "" if all(map(self.box.lets_through, _PAGE_KEYS)) else "esc, then 1–5 or q"
