"""Asking for a path: of a file, of a folder, or of where to save."""

import os
from collections.abc import Callable
from pathlib import Path

from textual.app import ComposeResult
from textual.widgets import Input, Label

from w2vtui.display import printable
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.path_box import PathBox
from w2vtui.tui.text import content
from w2vtui.tui.typed_paths import here, is_folder, path_of, shortened, split


class PathPicker(Dialog[Path]):
    """Replies with a file or a folder that exists."""

    VERB = "opens"
    TAKES_FOLDERS = True

    def __init__(self, title: str, typed: str = "", problem: str = "") -> None:
        super().__init__(title)
        self.box = PathBox(typed, "Type or paste a path", folders_only=isinstance(self, FolderPicker))
        self._problem, self._note = problem, Label(id="note")

    def body(self) -> ComposeResult:
        yield self.box
        yield self.box.listing
        yield self._note

    def on_mount(self) -> None:
        self.box.show_matches("")
        self._say(self._problem)

    def on_input_changed(self) -> None:
        if self.box.selected_text:  # the name that was offered, and nothing typed yet
            self.box.show_matches(split(self.box.value)[0])
        else:
            self._problem = ""
        self._say(self._problem)

    def _say(self, problem: str) -> None:
        place = "" if path_of(self.box.value).is_absolute() else f"In {shortened(here())}"
        hint = (
            content(place, "$foreground 75%")
            + "\n"
            + content(f"↑↓ browse · Tab completes · Enter {self.VERB}", "$foreground 75%")
        )
        self._note.update(content(f"✗ {problem}", "$text-error") if problem else hint)

    def refusal(self, path: Path) -> str:
        return "" if os.path.lexists(path) or os.path.lexists(f"{path}.partial") else "There is no such file or folder."

    def on_input_submitted(self) -> None:
        path = path_of(self.box.value)
        if not self.box.value.strip():
            self._say("Type a path, or choose one with the arrows.")
        elif is_folder(path) and not self.TAKES_FOLDERS:
            self._say("" if self.box.complete() else "That is a folder. Give the name of a file in it.")
        elif problem := self.refusal(path):
            self._say("" if self.box.complete() else problem)
        else:
            self.dismiss(path)


class FilePicker(PathPicker):
    TAKES_FOLDERS = False


class FolderPicker(PathPicker):
    def refusal(self, path: Path) -> str:
        return "" if is_folder(path) else "There is no such folder."


class SavePicker(FilePicker):
    VERB = "saves"

    def refusal(self, path: Path) -> str:
        return "That cannot be the name of a file." if "\0" in str(path) or not path.name else ""


class FigurePicker(SavePicker):
    """Has a line for the user's own title, of which `retitle` is told."""

    def __init__(
        self, heading: str, typed: str, problem: str, title: str, usual: str, retitle: Callable[[str], None]
    ) -> None:
        super().__init__(heading, typed, problem)
        self._title_box = Input(title, printable(usual), compact=True)
        self._retitle = retitle

    def body(self) -> ComposeResult:
        *path, note = super().body()
        yield from path
        yield Label(content("Title (Tab moves here)", "$foreground 75%"))
        yield self._title_box
        yield note

    def on_input_submitted(self) -> None:
        """Textual calls the base's handler next."""
        self._retitle(self._title_box.value)
