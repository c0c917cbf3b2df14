"""A list that is being built. Every change is saved at once, so no way of leaving the page can lose one."""

from collections.abc import Callable

from w2vtui.lists.list_text import KeptList
from w2vtui.lists.saved_lists import delete_list, open_list, saved_path, unused_name
from w2vtui.storage.list_files import save_list
from w2vtui.storage.outputs import Inputs


class ListDraft:
    def __init__(self, inputs: Callable[[], Inputs], name: str = "", seeds: tuple[str, ...] = ()) -> None:
        """Without the name of a saved list, it is named after its first word when it first changes."""
        self.name, self.kept = name, open_list(name) if name else KeptList().accepting(seeds)
        self.earlier: list[KeptList] = []
        self._inputs, self._is_checked = inputs, False

    def change(self, how: Callable[[KeptList], KeptList]) -> None:
        """It starts from the file, which may have been edited meanwhile. If saving fails, nothing changes."""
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
        self.name, self.kept, self._is_checked = name, kept, True

    def rename(self, name: str) -> None:
        """It replaces any list of that name."""
        old = saved_path(self.name)
        kept = open_list(self.name) if old else self.kept
        if save_list(name, kept, self._inputs(), layout=old) != old and old:
            delete_list(self.name)
        self.name, self.kept = name, kept
