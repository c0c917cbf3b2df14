"""Saving a list of words by name."""

from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.files.atomic import atomic_write
from w2vtui.files.streams import read_small_text
from w2vtui.lists.list_text import KeptList, list_text
from w2vtui.lists.saved_lists import checked_name, lists_folder, saved_path
from w2vtui.storage.outputs import Inputs, Kind, Output, check_outputs

_LIST = Kind("a list of words", lambda path: True)


def save_list(name: str, kept: KeptList, inputs: Inputs, layout: Path | None = None) -> Path:
    """It replaces any list of that name. The comments and the layout of the file `layout` are kept."""
    path = saved_path(name) or lists_folder() / f"{checked_name(name)}.txt"
    with explaining_os_errors(f"create {path.parent}"):
        path.parent.mkdir(parents=True, exist_ok=True)
    check_outputs([Output(path, _LIST)], inputs)
    text = list_text(kept, read_small_text(layout) if layout else "")
    with atomic_write(path) as file:
        file.write(text.encode(errors="replace"))
    return path
