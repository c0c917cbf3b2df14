"""Runs a command, and turns whatever goes wrong into one message and an exit status."""

import gc
import io
import os
import sys

from w2vtui.cli.output import tell
from w2vtui.cli.parser import parse_arguments
from w2vtui.errors import UsageError, W2VError, explain

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def main(arguments: list[str] | None = None) -> int:
    # Textual and Numba make many lasting objects; going through them again and again would delay starts and keys.
    gc.set_threshold(50_000, 20, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        args.handler(args)
        sys.stdout.flush()
    except W2VError as error:
        tell(f"Error: {error}")
        return WRONG_USAGE if isinstance(error, UsageError) else FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError as error:
        tell(f"Error: {explain(error)}")
        return FAILED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would fail again as it flushes at exit
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has had enough
            return 0
        tell(f"Error: {error}")
        return FAILED
    return 0
