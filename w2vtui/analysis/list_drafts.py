"""Making a list of words: saving it, and suggesting words for it. `w2vtui.lists` reads lists for everything else."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from w2vtui.errors import explaining_os_errors
from w2vtui.files.streams import read_small_text
from w2vtui.lists.list_text import KeptList, list_text
from w2vtui.lists.saved_lists import (
    checked_name,
    delete_list,
    is_carried,
    lists_folder,
    note_uses,
    open_list,
    require_own,
    saved_path,
    unused_name,
)
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Claim, Inputs, Output, OutputKind, replace_own
from w2vtui.vectors.vectors import Vectors, best_rows, rows_of

_LIST = OutputKind("a list of words", lambda path: True)  # as is every file in the folder of lists
_MOST_PUSH = 0.5  # of rejected words, against 1 for the pull of the list


def save_list(name: str, kept: KeptList, inputs: Inputs, layout: Path | None = None) -> Path:
    """Save a list in place of any of that name. The comments and the layout of the file `layout` are kept."""
    require_own(name)
    path = saved_path(name) or lists_folder() / f"{checked_name(name)}.txt"
    with explaining_os_errors(f"create {path.parent}"):
        path.parent.mkdir(parents=True, exist_ok=True)
    claim = Claim([Output(path, _LIST)], inputs, replace_own)
    claim.write(path, list_text(kept, read_small_text(layout) if layout else "").encode(errors="replace"))
    note_uses([path])
    return path


def suggest(vectors: Vectors, kept: KeptList, top: int) -> Table:
    """Words that may belong: near the list's centre, and further from its rejected words as those gather."""
    centre = vectors.centre("the list", kept.words)
    rejected = rows_of(vectors.members(kept.rejected)[0])
    target = centre.unit
    members = rows_of([centre])
    if rejected:
        away = vectors.units(rejected).mean(axis=0)
        target = target - _MOST_PUSH * len(rejected) / (len(rejected) + 2) * away / (np.linalg.norm(away) or 1)
    scores = vectors.cosines(target)
    scores[members + rejected] = -np.inf
    best = best_rows(scores, top)
    vocabulary = vectors.lexicon.vocabulary
    nearest = (vectors.units(best) @ vectors.units(members).T).argmax(axis=1)
    rows = [
        (vocabulary.words[row], float(scores[row]), vocabulary.count(row), centre.members[member].name)
        for row, member in zip(best, nearest, strict=True)
    ]
    return Table(("word", "score", "count", "nearest_member"), rows)


class ListDraft:
    """A list that is being built. Every change is saved at once, so no way of leaving can lose one."""

    def __init__(self, inputs: Callable[[], Inputs], name: str = "", seeds: tuple[str, ...] = ()) -> None:
        """Without the name of a saved list, it is named after its first word when it first changes."""
        self.name = name
        self.kept = open_list(name) if name else KeptList().accepting(seeds)
        self.earlier: list[KeptList] = []
        self._inputs = inputs
        self._is_checked = False

    def change(self, how: Callable[[KeptList], KeptList]) -> None:
        """Change the list in its file, which may have been edited meanwhile. If saving fails, nothing changes."""
        before = open_list(self.name) if saved_path(self.name) else self.kept
        self._save(how(before))
        if self.kept != before:
            self.earlier.append(before)

    def undo(self) -> None:
        self._save(self.earlier[-1])
        self.earlier.pop()

    def _save(self, kept: KeptList) -> None:
        name = self.name or unused_name((*kept.words, *self.kept.words, "")[0])
        # Checking may walk a whole corpus, so it is not done for every key.
        save_list(name, kept, Inputs() if self._is_checked else self._inputs(), layout=saved_path(name))
        self.name = name
        self.kept = kept
        self._is_checked = True

    def rename(self, name: str) -> None:
        """Save it under another name, in place of any list of that name."""
        old = saved_path(self.name)
        kept = open_list(self.name) if old else self.kept
        if save_list(name, kept, self._inputs(), layout=old) != old and old and not is_carried(self.name):
            delete_list(self.name)
        self.name = name
        self.kept = kept
