"""Runs a reader in a child process, from which its texts come back in batches."""

import io
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from w2vtui.bounded.child import input_file
from w2vtui.bounded.parent import Pause, stream
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import ExtractedText, Report, UnpackedFile, UnreadableError
from w2vtui.corpus.readers.kinds import reader
from w2vtui.files.streams import explaining_read_errors

Piece = ExtractedText | str | Exception | None  # a text, then each of its parts, then None; or what ended the reading

_TEXT_SIZE = 100  # characters that a text counts for in a batch, besides its parts


class Batch(NamedTuple):
    pieces: list[Piece]
    report: Report  # since the batch before
    is_last: bool  # which spares a small file a second exchange


def load_reader(kind: str) -> None:
    """Readies a child for a file that is to be streamed."""
    reader(kind)


def _pieces(kind: str, source: UnpackedFile) -> Iterator[Piece]:
    try:
        with explaining_read_errors(source.name):
            for text in reader(kind)(source):
                yield replace(text, parts=())
                yield from text.parts
                yield None
    except (UnreadableError, UnicodeError) as error:
        yield error


def _batches_in_child(kind: str, source: UnpackedFile, has_stream: bool) -> Generator[Batch, None, None]:
    if not has_stream:
        source.stream = input_file()
    batch: list[Piece] = []
    size = 0
    for piece in _pieces(kind, source):
        batch.append(piece)
        size += len(piece) if isinstance(piece, str) else _TEXT_SIZE
        if size >= base.CHUNK:
            yield Batch(batch, source.report, is_last=False)
            source.report.left_out.clear()
            source.report.notes.clear()
            batch, size = [], 0
    yield Batch(batch, source.report, is_last=True)


def batches(kind: str, source: UnpackedFile, pause: Pause) -> Generator[Batch, None, None]:
    """What the reader of this kind gives. Its texts must have no rows."""
    sent = replace(source, stream=source.stream if source.is_whole else io.BytesIO(), report=Report())
    with closing(
        stream(source.name, _batches_in_child, kind, sent, source.is_whole, file=source.stream, pause=pause)
    ) as received:
        for batch in received:
            yield batch
            if batch.is_last:
                return


def _unbatched(received: Iterator[Batch], report: Report) -> Iterator[ExtractedText | str | None]:
    for batch in received:
        report.left_out.update(batch.report.left_out)
        report.notes += batch.report.notes
        for piece in batch.pieces:
            if isinstance(piece, Exception):
                raise piece
            yield piece


def texts_in(received: Generator[Batch, None, None], report: Report) -> Generator[ExtractedText, None, None]:
    with closing(received):
        for piece in (pieces := _unbatched(received, report)):
            if isinstance(piece, ExtractedText):  # any other is of a text that was not read to its end
                yield replace(piece, parts=takewhile(lambda part: part is not None, pieces))  # type: ignore[arg-type]
