"""The log of unexpected errors. Tracebacks go there, and never to the terminal."""

import tempfile
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from w2vtui.errors import W2VError, explain
from w2vtui.files.folders import runs_folder

_LARGEST = 2**20  # bytes, past which the log starts afresh


def log_path() -> Path:
    return runs_folder().with_name("app.log")


def write_log(details: BaseException | str) -> Path | None:
    """Returns where it went: the usual log, or else a temporary file."""
    text = details if isinstance(details, str) else "".join(traceback.format_exception(details))
    entry = f"{datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}\n{text}\n".encode(errors="backslashreplace")
    with suppress(OSError):
        (path := log_path()).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        path.chmod(0o600)  # a traceback can quote the text
        with path.open("wb" if path.exists() and path.stat().st_size > _LARGEST else "ab") as log:
            log.write(entry)
        return path
    with suppress(OSError), tempfile.NamedTemporaryFile(prefix="w2vtui-", suffix=".log", delete=False) as spare:
        spare.write(entry)
        return Path(spare.name)
    return None


def log_if_unexpected(error: Exception) -> None:
    if not isinstance(error, W2VError | MemoryError):
        write_log(error)


def reported(error: Exception) -> str:
    """What to tell the user."""
    log_if_unexpected(error)
    return explain(error)
