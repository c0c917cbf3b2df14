"""The one box in which a path is typed or pasted, and the list of how it could go on."""

import os
import time
from pathlib import Path
from typing import ClassVar

from rich.highlighter import Highlighter
from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import Input, OptionList

from w2vtui.display import printable
from w2vtui.tui import typed_paths
from w2vtui.tui.options import Options
from w2vtui.tui.text import content
from w2vtui.tui.typed_paths import Entry

_MOST_LISTED = 100
_FRESH_SECONDS = 3  # for which a folder's listing serves
_UP = Entry("..", True)


class _Printable(Highlighter):
    """One character for one, so that the cursor keeps its place."""

    def highlight(self, text: Text) -> None:
        text.plain = "".join(letter if printable(letter) == letter else "?" for letter in text.plain)


class PathList(Options, can_focus=False):
    """Its box keeps the focus, and moves the highlight."""

    def __init__(self, box: "PathBox") -> None:
        super().__init__(compact=True)
        self._box = box
        self._entries: list[Entry] = []

    @property
    def entry(self) -> Entry | None:
        return None if self.highlighted is None else self._entries[self.highlighted]

    def show(self, entries: list[Entry]) -> None:
        self._entries = entries[:_MOST_LISTED]
        rows = [content(name + os.sep, "$primary") if is_folder else content(name) for name, is_folder in self._entries]
        if entries[:1] == [_UP]:
            rows[0] += content("  the folder above", "$foreground 75%")
        self.set_options(rows)
        self.highlighted = None

    def on_option_list_option_highlighted(self, event: Message) -> None:
        event.stop()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if self.entry:
            self._box.take(self.entry)
            self._box.focus()


class PathBox(Input):
    """Tab completes. Where its `listing` is shown, the arrows browse."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "complete", "Complete", show=False, tooltip="Complete the path"),
        Binding("down", "browse(1)", "Next", show=False),
        Binding("up", "browse(-1)", "Previous", show=False),
    ]

    def __init__(self, value: str = "", placeholder: str = "", folders_only: bool = False) -> None:
        super().__init__(value, placeholder, _Printable(), select_on_focus=bool(value), compact=True)
        self.listing = PathList(self)
        self._folders_only = folders_only
        self._listed: tuple[str, float, list[Entry]] | None = None

    def matches(self, typed: str) -> list[Entry]:
        folder, start = typed_paths.split(typed)
        if not self._listed or self._listed[0] != folder or time.monotonic() - self._listed[1] > _FRESH_SECONDS:
            self._listed = folder, time.monotonic(), typed_paths.entries(typed_paths.path_of(folder))
        found = typed_paths.starting_with(start, self._listed[2])
        return [entry for entry in found if entry.is_folder or not self._folders_only]

    def show_matches(self, typed: str) -> None:
        if self.listing.is_mounted:
            folder, start = typed_paths.split(typed)
            goes_up = not start and typed_paths.is_folder(typed_paths.path_of(folder))
            found = self.matches(typed)
            if found == [Entry(start, True)]:  # nothing is left to complete, so look inside
                found = [Entry(start + os.sep + name, kind) for name, kind in self.matches(folder + start + os.sep)]
            self.listing.show([_UP, *found] if goes_up else found)

    def on_input_changed(self) -> None:
        self.show_matches(self.value)

    def put(self, text: str) -> None:
        self.value = text
        self.cursor_position = len(text)
        self.listing.highlighted = None

    def take(self, entry: Entry) -> None:
        folder = typed_paths.split(self.value)[0]
        if entry == _UP:
            above = Path(os.path.abspath(typed_paths.path_of(folder))).parent  # noqa: PTH100 (this keeps links)
            self.put(typed_paths.shortened(above).rstrip(os.sep) + os.sep)
        else:
            self.put(folder + entry.name + (os.sep if entry.is_folder else ""))

    def complete(self) -> bool:
        """As far as every match agrees. Returns whether there was anything to do."""
        folder, start = typed_paths.split(self.value)
        found = self.matches(self.value) if start else []
        if self.listing.entry:
            self.take(self.listing.entry)
        elif not found or Entry(start, False) in found:
            return False
        elif len(found) == 1 or Entry(start, True) in found:
            self.take(found[0] if len(found) == 1 else Entry(start, True))
        elif len(common := os.path.commonprefix([entry.name for entry in found])) > len(start):  # noqa: RUF071 (names)
            self.put(folder + common)
        elif self.listing.is_mounted:
            self.listing.action_first()
        else:
            return False
        return True

    def action_complete(self) -> None:
        if not self.complete():
            raise SkipAction

    def action_browse(self, step: int) -> None:
        if not (self.listing.is_mounted and self.listing.display):
            raise SkipAction
        at = (-1 if self.listing.highlighted is None else self.listing.highlighted) + step
        self.listing.highlighted = None if at < 0 else at

    async def action_submit(self) -> None:
        if self.listing.entry:
            self.take(self.listing.entry)
        else:
            await super().action_submit()

    def paste(self, text: str) -> None:
        """A whole path takes the place of what was there. Several lines are several paths."""
        lines = [typed_paths.cleaned(line) for line in text.splitlines() if line.strip()]
        if len(lines) > 1 and typed_paths.existing_paths(quoted := " ".join(f'"{line}"' for line in lines)):
            self.put(quoted)
        elif lines and len(typed_paths.existing_paths(text.strip())) > 1:
            self.put(text.strip())
        elif lines and typed_paths.path_of(lines[0]).is_absolute():
            self.put(lines[0])
        elif lines:
            self.replace(lines[0], *self.selection)

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        self.paste(event.text)
