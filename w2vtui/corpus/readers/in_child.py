"""Runs a whole reader in a child process, for the kinds of file on which a parser could take any time or memory."""

import io
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from w2vtui.bounded.child import input_file
from w2vtui.bounded.parent import Pause, stream
from w2vtui.corpus.readers import base, kinds
from w2vtui.corpus.readers.base import Report, Source, Text, UnreadableError
from w2vtui.files.streams import explaining_read_errors

Piece = Text | str | Exception | None  # a text, then each of its parts, then None; or what ended the reading

_TEXT_SIZE = 100  # characters that a text counts for in a batch, besides its parts


class _Batch(NamedTuple):
    pieces: list[Piece]
    report: Report  # since the batch before
    is_last: bool  # which spares a small file a second exchange


def _pieces(kind: str, source: Source) -> Iterator[Piece]:
    try:
        with explaining_read_errors(source.name):
            for text in kinds.reader(kind)(source):
                yield replace(text, parts=())
                yield from text.parts
                yield None
    except (UnreadableError, UnicodeError) as error:
        yield error


def _batches(kind: str, source: Source, has_stream: bool) -> Generator[_Batch, None, None]:
    """In the child."""
    if not has_stream:
        source.stream = input_file()
    batch: list[Piece] = []
    size = 0
    for piece in _pieces(kind, source):
        batch.append(piece)
        size += len(piece) if isinstance(piece, str) else _TEXT_SIZE
        if size >= base.CHUNK:
            yield _Batch(batch, source.report, is_last=False)
            source.report.left_out.clear()
            source.report.notes.clear()
            batch, size = [], 0
    yield _Batch(batch, source.report, is_last=True)


def _received(kind: str, source: Source, pause: Pause) -> Generator[Text | str | None, None, None]:
    sent = replace(source, stream=source.stream if source.is_whole else io.BytesIO(), report=Report())
    with closing(
        stream(source.name, _batches, kind, sent, source.is_whole, file=source.stream, pause=pause)
    ) as batches:
        for pieces, report, is_last in batches:
            source.report.left_out.update(report.left_out)
            source.report.notes += report.notes
            for piece in pieces:
                if isinstance(piece, Exception):
                    raise piece
                yield piece
            if is_last:
                return


def read_in_child(kind: str, source: Source, pause: Pause) -> Generator[Text, None, None]:
    """What the reader of this kind gives. Its texts must have no rows."""
    with closing(_received(kind, source, pause)) as pieces:
        for piece in pieces:
            if isinstance(piece, Text):  # any other is of a text that was not read to its end
                yield replace(piece, parts=takewhile(lambda part: part is not None, pieces))  # type: ignore[arg-type]
