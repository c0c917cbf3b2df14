"""What a command does about an output that exists."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from w2vtui.cli.output import tell, tell_notes
from w2vtui.display import printable
from w2vtui.errors import UsageError
from w2vtui.storage.outputs import Inputs, Output, check_outputs


def _user_agrees(question: str) -> bool:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@contextmanager
def writing(args: Namespace, outputs: Sequence[Output], inputs: Inputs) -> Iterator[None]:
    """Checks before the work, and says afterwards what was replaced."""
    verdict = check_outputs(outputs, inputs.with_file(getattr(args, "config", None), "the file of settings"))
    for output in verdict.foreign:
        cause = f"{output.path} exists, and is not {output.kind.name}."
        if not (args.force or _user_agrees(f"{cause} Replace it?")):
            raise UsageError(cause, "Choose another name, or add --force to replace it.")
    tell_notes(verdict.warnings)
    yield
    for output in (*verdict.replaced, *verdict.foreign):
        tell(f"Replaced {output.path}.")
