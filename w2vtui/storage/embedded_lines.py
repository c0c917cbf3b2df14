"""Reads a file with a text on each line, and writes a vector for each as a NumPy matrix."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from w2vtui import limits
from w2vtui.corpus.corpus import OnProgress
from w2vtui.decoding import TextFile
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.files.streams import ExpansionLimit, decompressed, explaining_read_errors
from w2vtui.storage.outputs import Claim
from w2vtui.vectors.text_vectors import TextVectors

_LINES_AT_ONCE = 256


@contextmanager
def _rereadable(path: Path | None, name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        with explaining_read_errors(name):
            raw: IO[bytes] = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
            if not (path and raw.seekable()):
                shutil.copyfileobj(raw, copy := stack.enter_context(tempfile.TemporaryFile()))
                raw = copy
        yield raw


def _lines(raw: IO[bytes], name: str) -> Iterator[str]:
    with explaining_read_errors(name):
        expansion = ExpansionLimit(name, raw.seek(0, os.SEEK_END))
        raw.seek(0)
        stream = decompressed(raw, expansion)
        text = TextFile(name, stream.peek(1), stream)
        while line := text.readline(limits.RECORD_CHARACTERS + 1):
            if len(line) > limits.RECORD_CHARACTERS:
                raise W2VError(f"{name} has a line of over {limits.RECORD_CHARACTERS:,} characters.", "Split it.")
            yield line


def lines_of(source: Path | None) -> Iterator[str]:
    """With no source it reads standard input."""
    name = str(source or "Standard input")
    with _rereadable(source, name) as raw:
        yield from _lines(raw, name)


def embed_lines(texts: TextVectors, source: Path | None, output: Claim, progress: OnProgress) -> tuple[int, list[str]]:
    """With no source it reads standard input. Returns the rows written, and what the user should be told."""
    name = str(source or "Standard input")
    total = 0
    zeros = 0
    with _rereadable(source, name) as raw:
        for total, _ in enumerate(_lines(raw, name), 1):  # the header comes first, and holds the count
            if total % _LINES_AT_ONCE == 0:
                progress(0)
        with output.writing(output.path) as file:
            header = {"descr": "<f4", "fortran_order": False, "shape": (total, texts.dim)}
            np.lib.format.write_array_header_1_0(file, header)
            written = 0
            for line in _lines(raw, name):
                if written % _LINES_AT_ONCE == 0:
                    progress(written / max(total, 1))
                vector = texts.vector(line)
                file.write(vector.astype("<f4").tobytes())
                written, zeros = written + 1, zeros + (not vector.any())
            if written != total:
                raise W2VError(f"{name} changed while it was being read.", "Try again.")
    notes = []
    if zeros:
        notes.append(f"{zeros:,} of {counted(total, 'line')} had no known word, and got zeros.")
    if ".npy" not in output.path.suffixes:
        notes.append("Whatever its name says, the file is in NumPy's .npy format.")
    return total, notes
