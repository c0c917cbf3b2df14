"""Lists of words, kept as plain text: files of the user's own, or saved by name."""

import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.files.folders import config_folder
from w2vtui.files.windows import is_device
from w2vtui.lists.list_text import KeptList, list_in_file, parse_list, text_of_list
from w2vtui.results.table import Table

_LONGEST_NAME = 50  # characters, so that its bytes fit any file system
_MOST_CHARACTERS = 2**22


class AtHand(NamedTuple):
    """The model that lists are being used with."""

    model: str  # its identity
    carried: dict[str, Path]  # by its study file. While it is at hand, they hide saved lists of the same names.


_asked: ContextVar[AtHand | None] = ContextVar("asked")
_opened: Callable[[], AtHand | None] | None = None


@contextmanager
def asking(at_hand: AtHand | None) -> Iterator[None]:
    """For one question, on this thread."""
    token = _asked.set(at_hand)
    try:
        yield
    finally:
        _asked.reset(token)


def follow(opened: Callable[[], AtHand | None] | None) -> None:
    """The app says how to find its open model, for all else that it does on any thread."""
    global _opened
    _opened = opened


def _at_hand() -> AtHand:
    return _asked.get(_opened() if _opened else None) or AtHand("", {})


def is_carried(name: str) -> bool:
    return _folded(name) in _at_hand().carried


def require_own(name: str) -> None:
    if is_carried(name):
        raise UsageError(f"@{_folded(name)} is part of the open study.", "To change it, give it a name of your own.")


def clashes(at_hand: AtHand) -> list[str]:
    """Notes on the person's own lists that a study's hide."""
    with asking(None):
        names = [f"@{name}" for name in saved_lists() if name in at_hand.carried]
    return [f"This study has its own {listed(names, 30)}, used here in place of yours."] if names else []


def _uses_folder(name: str) -> Path:
    """It holds an empty file for each model that the list was used with."""
    return config_folder() / "list-uses" / _folded(name)


def note_uses(files: Iterable[Path]) -> None:
    """Any saved lists among them have been used with the model at hand."""
    if model := _at_hand().model:
        for name in (path.stem for path in files if path.parent == lists_folder()):
            with suppress(OSError):  # the folder may be read-only
                _uses_folder(name).mkdir(parents=True, exist_ok=True)
                (_uses_folder(name) / model).touch()


def made_for_model() -> list[str]:
    """The lists that were used or edited with the model at hand, or that came with it."""
    model = _at_hand().model
    return [name for name in saved_lists() if is_carried(name) or (model and (_uses_folder(name) / model).exists())]


def lists_folder() -> Path:
    return config_folder() / "lists"


def _folded(name: str) -> str:
    """Some file systems ignore case and some decompose accents, so no name depends on either."""
    return unicodedata.normalize("NFC", name.removeprefix("@").lower())


def _suits_name(character: str) -> bool:
    return character in "_-" or unicodedata.category(character)[0] in "LMN"


def checked_name(typed: str) -> str:
    name = _folded(typed)
    if not (0 < len(name) <= _LONGEST_NAME and all(map(_suits_name, name))) or name[0] == "-":
        raise UsageError(
            f"A list cannot be called “{typed[:60]}”.", f"Use up to {_LONGEST_NAME} letters, digits, _ or -."
        )
    if is_device(name):
        raise UsageError(f"A list cannot be called “{typed}”, which Windows reserves.", "Choose another name.")
    return name


def unused_name(word: str) -> str:
    stem = "".join(filter(_suits_name, _folded(word).replace(" ", "_"))).lstrip("-")[: _LONGEST_NAME - 10] or "list"
    names, taken = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2))), saved_lists()
    return next(name for name in names if name not in taken and not is_device(name))


def saved_lists() -> dict[str, Path]:
    files = []
    with suppress(OSError):
        files = sorted(path for path in lists_folder().glob("*.txt") if path.is_file() and path.name[0] != ".")
    return dict(sorted(({_folded(path.stem): path for path in files} | _at_hand().carried).items()))


def saved_path(name: str) -> Path | None:
    return saved_lists().get(_folded(name))


def find_list(name: str) -> Path | None:
    """`name` is a saved list's or else a file's path, with or without an @."""
    paths = (os.path.expanduser(text) for text in (name.removeprefix("@"), name))  # noqa: PTH111
    return saved_path(name) or next(map(Path, filter(os.path.isfile, paths)), None)  # those of Path may raise


def no_such_list(name: str) -> W2VError:
    cause = f"There is no list called “{name.removeprefix('@')[:100]}”."
    if names := [f"@{name}" for name in saved_lists()]:
        return W2VError(cause, f"The saved lists are {listed(names, 30)}.")
    return W2VError(cause, "None is saved yet; make one on the page of word lists, or with `w2vtui lists`.")


def open_list(name: str) -> KeptList:
    if (path := find_list(name)) is None:
        raise no_such_list(name)
    if len(text := text_of_list(path)) > _MOST_CHARACTERS:
        raise W2VError(f"{path} has over {_MOST_CHARACTERS:,} characters, the limit for a list of words.")
    return list_in_file(path, text)


def read_list(name: str) -> list[str]:
    """`name` is a saved list's, with or without its @, or a file's path."""
    if not (words := open_list(name).words):
        raise W2VError(f"The list {name} has no words.", "Put one on each line.")
    return list(words)


def read_or_split(text: str) -> list[str]:
    """A list, or the words themselves with commas between them."""
    return list(parse_list(text).words) if "," in text and not find_list(text) else read_list(text)


def delete_list(name: str) -> None:
    if (path := saved_path(name)) is None:
        raise no_such_list(name)
    require_own(name)
    with explaining_os_errors(f"delete {path}"):
        path.unlink()
    shutil.rmtree(_uses_folder(name), ignore_errors=True)


def overview() -> Table:
    """A list that cannot be read says why in place of its words."""
    rows: list[tuple[str, int | None, str, str]] = []
    for name, path in saved_lists().items():
        try:
            words = list(open_list(name).words)
            rows.append((name, len(words), listed(words), str(path)))
        except W2VError as error:
            rows.append((name, None, str(error), str(path)))
    return Table(("name", "size", "begins", "file"), rows)


def lists_named_in(text: str) -> list[Path]:
    """The files of the lists that a word or a query names."""
    names = [text, *re.findall(r'@[^\s,;:()"+~*=]+', text)]
    return list(filter(None, (find_list(name) for name in dict.fromkeys(names) if name.startswith("@"))))
