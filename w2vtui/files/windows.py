"""Where Windows' files differ: some names cannot be had, and a file that is open cannot be replaced or deleted."""

import re
import time
from collections.abc import Callable

from w2vtui import system

_DEVICES = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")
_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]|[. ]$')
_WAITS = (0.01, 0.04, 0.15, 0.3, 0.5, 1)  # seconds


def is_device(name: str) -> bool:
    """Whatever its ending: con.csv is the console too."""
    return bool(_DEVICES.fullmatch(name.partition(".")[0].rstrip()))


def forbids(name: str) -> bool:
    return is_device(name) or bool(_FORBIDDEN.search(name))


def portable(stem: str) -> str:
    """For a name that we make up, from letters, digits and dashes."""
    return f"{stem}-1" if is_device(stem) else stem


def retry_while_locked(change: Callable[[], object]) -> None:
    """Rename or delete. A virus scanner or an indexer holds a new file open for a moment."""
    for seconds in _WAITS if system.IS_WINDOWS else ():
        try:
            change()
            return
        except PermissionError:
            time.sleep(seconds)
    change()
