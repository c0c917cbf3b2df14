"""How the processes start, and what passes between them."""

import os
import pickle
import subprocess
import sys
from typing import IO, NamedTuple


class Allowance(NamedTuple):
    subject: str
    began: float  # on the child's processor clock
    seconds: float
    memory: int


def start(module: str, call: str, stderr: int) -> "subprocess.Popen[bytes]":
    """A process that makes one call in a module of this package."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__package__} import {module}; {module}.{call}"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        env={
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",  # idle ones spin, and would use up the allowance
        },
        # Ctrl-C is for the parent to answer. On Windows it reaches whatever shares the console.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()
