"""Lists of words, kept as plain text: files of the user's own, or saved by name."""

from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.files.folders import config_folder
from w2vtui.files.streams import read_small_text


def read_list(name: str) -> list[str]:
    """`name` is a saved list's, with or without its @, or a file's path."""
    name = name.removeprefix("@")
    for path in (config_folder() / "lists" / f"{name}.txt", Path(name)):
        if path.is_file():
            return [line.strip() for line in read_small_text(path).splitlines() if line.strip()]
    raise W2VError(f"There is no list called {name!r}.")
