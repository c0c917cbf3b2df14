"""Opens the app."""

import codecs
import os
import sys
from argparse import Namespace

from w2vtui.cli import flags
from w2vtui.cli.flags import command, option
from w2vtui.cli.output import tell
from w2vtui.corpus.samples import samples
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.catalog import CATALOG


def _path_of_run(name: str) -> str:
    from w2vtui.experiments import run_index

    if all(entry.name != name for entry in run_index.entries()):
        raise W2VError(f"There is no command, file, folder, sample or run called {name!r}.", "See `w2vtui --help`.")
    return str(run_index.find(name).path)


@command(option("path", nargs="?", metavar="PATH"), flags.LIMIT)
def open_app(args: Namespace) -> None:
    path = args.path
    if (
        path
        and path not in samples()
        and path not in CATALOG
        and not (os.path.lexists(path) or os.path.lexists(f"{path}.partial"))
    ):
        path = _path_of_run(path)
    from w2vtui.tui import terminal

    if not (sys.stdin.isatty() and (screen := terminal.screen())):
        raise UsageError("The app needs a terminal.", "In a script, use the commands that `w2vtui --help` lists.")
    if codecs.lookup(screen.encoding).name != "utf-8":
        raise W2VError(
            f"The app needs UTF-8, and this terminal is set to {screen.encoding}.",
            "Set LANG to a UTF-8 locale, such as C.UTF-8, and unset PYTHONIOENCODING. The commands work as it is.",
        )
    from w2vtui.tui.app import W2VApp

    app = W2VApp(path, args.limit)
    app.run_on_terminal()
    if app.failure:
        raise W2VError(app.failure, " ".join(app.farewell()))
    for line in app.farewell():
        tell(line)
    if app.interrupted:
        raise KeyboardInterrupt
