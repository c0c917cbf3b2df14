"""Choosing a file or a folder. Import this late: the first screen does not need it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual import on
from textual.app import App, ComposeResult
from textual.message import Message
from textual.visual import VisualType
from textual.widgets import Button, Input
from textual_fspicker import FileOpen, SelectDirectory
from textual_fspicker.parts import CurrentDirectory, DirectoryNavigation

from w2vtui.tui.dialogs.base import RepliesOnce
from w2vtui.tui.text import plain


class _PathLabel(CurrentDirectory):
    """The picker's own reads the path as markup."""

    def update(self, content: VisualType = "", *, layout: bool = True) -> None:
        super().update(plain(content), layout=layout)


class FilePicker(FileOpen, RepliesOnce[Path]):
    def __init__(self, title: str) -> None:
        super().__init__(".", title)

    def _header_area(self) -> ComposeResult:
        yield _PathLabel()

    @on(Input.Submitted)
    @on(Button.Pressed, "#select")
    def _refuse_impossible_name(self, event: Message) -> None:
        """The picker fails on a name that is too long, or a link that leads to itself."""
        try:
            with suppress(FileNotFoundError):
                (self.query_one(DirectoryNavigation).location / Path(self.query_one(Input).value).expanduser()).stat()
        except (OSError, ValueError, RuntimeError):
            event.prevent_default().stop()
            self._set_error("No such file can be opened")


class FolderPicker(SelectDirectory, RepliesOnce[Path]):
    def __init__(self, title: str) -> None:
        super().__init__(".", title)

    def _input_bar(self) -> ComposeResult:
        yield _PathLabel()


def pick(app: App[Any], picker: FilePicker | FolderPicker, then: Callable[[Path], object]) -> None:
    def picked(path: Path | None) -> None:
        if path:
            then(path.absolute())

    app.push_screen(picker, picked)
