"""Saving a list of words by name."""

from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.files.streams import read_small_text
from w2vtui.lists.list_text import KeptList, list_text
from w2vtui.lists.saved_lists import checked_name, lists_folder, saved_path
from w2vtui.storage.outputs import Claim, Inputs, Kind, Output, replace_own

_LIST = Kind("a list of words", lambda path: True)  # as is every file in the folder of lists


def save_list(name: str, kept: KeptList, inputs: Inputs, layout: Path | None = None) -> Path:
    """It replaces any list of that name. The comments and the layout of the file `layout` are kept."""
    path = saved_path(name) or lists_folder() / f"{checked_name(name)}.txt"
    with explaining_os_errors(f"create {path.parent}"):
        path.parent.mkdir(parents=True, exist_ok=True)
    claim = Claim([Output(path, _LIST)], inputs, replace_own)
    claim.write(path, list_text(kept, read_small_text(layout) if layout else "").encode(errors="replace"))
    return path
