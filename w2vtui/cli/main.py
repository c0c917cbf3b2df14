"""Runs a command, and turns whatever goes wrong into one message and an exit status."""

import atexit
import errno
import gc
import io
import os
import sys

from w2vtui.cli.output import insist, set_quiet
from w2vtui.cli.parser import parse_arguments
from w2vtui.errors import UsageError, W2VError, explain

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def _encode_output() -> None:
    """A file or a pipe gets UTF-8 in any locale. A terminal that lacks a character gets its code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _is_closed_pipe(error: OSError) -> bool:
    """The reader, such as `head`, has had enough. Windows can report that as an invalid argument."""
    is_windows_pipe = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or is_windows_pipe


def main(arguments: list[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        from w2vtui.cli.completion import complete

        complete()
    # Textual and Numba make many lasting objects; going through them again and again would delay starts and keys.
    gc.set_threshold(50_000, 20, 100)
    if arguments is None:  # the process ends with the command, and need not search its objects for cycles first
        atexit.register(gc.freeze)
    _encode_output()
    try:
        args = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        set_quiet(args.quiet)
        args.handler(args)
        sys.stdout.flush()
    except W2VError as error:
        insist(f"Error: {error}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError as error:
        insist(f"Error: {explain(error)}")
        return FAILED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would fail again as it flushes at exit
        if _is_closed_pipe(error):
            return 0
        insist(f"Error: {error}")
        return FAILED
    return 0
