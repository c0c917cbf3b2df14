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
from textual.worker import Worker, WorkerState
from textual_fspicker import FileOpen, SelectDirectory
from textual_fspicker.base_dialog import FileSystemPickerScreen
from textual_fspicker.parts import CurrentDirectory, DirectoryNavigation
from textual_fspicker.suggest_path import SuggestPath

from w2vtui.tui.dialogs.base import RepliesOnce
from w2vtui.tui.options import Options
from w2vtui.tui.text import plain


class _PathLabel(CurrentDirectory):
    """The picker's own reads the path as markup."""

    def update(self, content: VisualType = "", *, layout: bool = True) -> None:
        super().update(plain(content), layout=layout)


class _Suggestions(SuggestPath):
    """The picker's own reads the text as a pattern, which may be invalid or search every folder below."""

    async def get_suggestion(self, value: str) -> str | None:
        with suppress(OSError, ValueError):
            return None if "*" in value else await super().get_suggestion(value)
        return None


class _Listing(DirectoryNavigation, Options):
    """A folder that has gone, or holds an entry that cannot be read, must not end the app."""

    def run_worker(self, *arguments: Any, **options: Any) -> Worker[Any]:
        return super().run_worker(*arguments, **{**options, "exit_on_error": False})

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if event.state is WorkerState.ERROR:
            self.clear_options()
            self.post_message(self.PermissionError(self, self.location))


class _Picker(FileSystemPickerScreen, RepliesOnce[Path]):
    ERROR_PERMISSION_ERROR = "This folder cannot be read; Backspace goes up"

    def compose(self) -> ComposeResult:
        for widget in super().compose():
            yield _Listing(".") if isinstance(widget, DirectoryNavigation) else widget


class FilePicker(_Picker, FileOpen):
    def __init__(self, title: str) -> None:
        super().__init__(".", title)
        self._suggest_path = _Suggestions()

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


class FolderPicker(_Picker, SelectDirectory):
    def __init__(self, title: str) -> None:
        super().__init__(".", title)

    def _input_bar(self) -> ComposeResult:
        yield _PathLabel()


def pick(app: App[Any], picker: _Picker, then: Callable[[Path], object]) -> None:
    def picked(path: Path | None) -> None:
        if path:
            then(path.absolute())

    app.push_screen(picker, picked)
