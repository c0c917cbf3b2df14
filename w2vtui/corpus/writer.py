"""Writes texts into a folder of the cache: their ids, their compressed text and the table of documents."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from w2vtui.corpus import corpus as layout
from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.encoder import Encoder, Prepared, TokenTooLongError, token_too_long
from w2vtui.corpus.fields import FieldsBuilder
from w2vtui.corpus.readers.base import NEXT_PARAGRAPH
from w2vtui.corpus.texts import FoundText
from w2vtui.files.streams import zstd
from w2vtui.model.vocabulary import SENTENCE_START
from w2vtui.tokenizers import STOP

_BATCH = 2**17  # bytes
_STOP = STOP.encode()


class Digests:
    """Checksums of a corpus as it was read. If they are those that a model stored, nothing more need be compared."""

    def __init__(self) -> None:
        self._ids = 0
        self._texts: dict[int, int] = {}

    def add(self, text: int, ids: NDArray[np.uint32], chunk: bytes) -> None:
        self._ids = crc32(ids.data, self._ids)
        self._texts[text] = crc32(chunk, self._texts.get(text, 0))

    def of_text(self) -> str:
        """The same however the text was split, and in whatever order its files came."""
        return f"{crc32(np.array(sorted(self._texts.values()), '<u4').data):08x}"

    def of_corpus(self, words: bytes) -> str:
        return f"{self.of_text()}-{crc32(words, self._ids):08x}"


class _Segment(NamedTuple):
    text: int
    chunk: bytes  # empty where it only begins a text
    has_rows: bool
    lines_end: bool = False  # its sentences

    def piece(self) -> bytes:
        """What is encoded. A STOP parts the texts."""
        return (self.chunk.replace(b"\n", NEXT_PARAGRAPH.encode()) if self.lines_end else self.chunk) or _STOP


class Writer:
    """Encodes texts into a folder. Small ones are gathered into batches, so that each costs little."""

    def __init__(self, folder: Path, encoder: Encoder, stack: ExitStack) -> None:
        self._ids, self._text, self._frames, self._marks = (
            stack.enter_context((folder / name).open("wb"))
            for name in (layout.IDS, layout.TEXT, layout.FRAMES, layout.MARKS)
        )
        self._encoder, self._helper = encoder, stack.enter_context(ThreadPoolExecutor(1))
        self._pending: Future[None] | None = None
        self._batch: list[_Segment] = []
        self._batch_bytes = self._frame = self._text_bytes = 0
        self._texts: list[TextEntry] = []
        self._first_lines: list[int] = []
        self._sizes: list[int] = []  # each text's documents
        self._starts = [np.zeros(0, np.int64)]  # of every text, and after every row
        self._lines = [np.zeros(0, np.int64)]  # on which each of those lies
        self._offsets = [np.zeros(0, np.int64)]  # and its byte in the text
        self._fields = FieldsBuilder()
        self.tokens = self.sentences = 0
        self.digests = Digests()

    def begin(self, found: FoundText, file_hash: str) -> None:
        text, path = found.text, found.source.place if found.source else ""
        has_rows = text.rows is not None
        self._batch.append(_Segment(len(self._texts), b"", has_rows))
        self._texts.append(
            TextEntry(found.file, path, file_hash, found.kind, text.title, text.unit, has_rows, text.row_name, 0)
        )

    def add(self, chunk: bytes, lines_end: bool = False) -> None:
        """A chunk ends between two tokens, though not always in white space."""
        if self._batch and self._batch[-1].chunk and not self._batch[-1].chunk[-1:].isspace():
            self._flush()
        self._batch.append(_Segment(len(self._texts) - 1, chunk, self._texts[-1].has_rows, lines_end))
        self._batch_bytes += len(chunk)
        if self._batch_bytes >= _BATCH:
            self._flush()

    def end(self, found: FoundText) -> None:
        if found.text.rows:
            self._fields.extend(rows := found.text.rows())
            self._sizes.append(rows.length)
        else:
            self._fields.add(found.text.fields)
            self._sizes.append(1)

    def _flush(self) -> None:
        batch = self._batch
        self._batch = []
        self._batch_bytes = 0
        pieces = [segment.piece() for segment in batch]
        data, edges = b"".join(pieces), np.cumsum([0, *map(len, pieces)])
        prepared = self._encoder.prepare(data)
        self._text.write(zstd.compress(data, 1))
        self._frames.write(np.int64(self._text.tell()).tobytes())
        self._wait()
        self._pending = self._helper.submit(self._encode, batch, edges, prepared)

    def _encode(self, batch: list[_Segment], edges: NDArray[np.int64], prepared: Prepared) -> None:
        """On a second thread, while the next batch is read."""
        line = self._encoder.line
        try:
            ids, marks, token_at = self._encoder.encode(prepared)
        except TokenTooLongError:
            raise token_too_long(self._texts[max(batch, key=lambda segment: len(segment.chunk)).text].file) from None
        starts, lines = [], []
        for at, (_, chunk, has_rows, _) in enumerate(batch):
            if not chunk:
                self._first_lines.append(line)
                starts.append(edges[at])
                lines.append(line)
                continue
            if has_rows:
                stops, breaks = (np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord(mark)) for mark in (STOP, "\n"))
                starts += (edges[at] + stops).tolist()
                lines += (line + np.searchsorted(breaks, stops)).tolist()
            line += chunk.count(b"\n") if at + 1 < len(batch) else 0
        self._starts.append(self.tokens + token_at(np.array(starts, np.int64)))
        self._lines.append(np.array(lines, np.int64))
        self._offsets.append(self._text_bytes + np.array(starts, np.int64))
        self._text_bytes += int(edges[-1])
        marks[:, 0] += self.tokens
        self._marks.write(np.column_stack([marks, np.full(len(marks), self._frame)]).tobytes())
        self.tokens += len(ids)
        self.sentences += int(np.count_nonzero(ids >= SENTENCE_START))
        self._frame += 1
        firsts = token_at(edges).tolist()
        for at, segment in enumerate(batch):
            if segment.chunk:
                self.digests.add(segment.text, ids[firsts[at] : firsts[at + 1]], segment.chunk)
        self._ids.write(ids.data)

    def _wait(self) -> None:
        if self._pending:
            self._pending.result()

    def finish(self) -> Documents:
        if self._batch:
            self._flush()
        self._wait()
        texts = [text._replace(first_line=line) for text, line in zip(self._texts, self._first_lines, strict=True)]
        sizes, has_rows = np.array(self._sizes, np.int64), np.array([text.has_rows for text in texts], bool)
        # Nothing begins after a table's last row, and no row ends before its first.
        ends = np.cumsum(sizes + has_rows)[has_rows]
        starts, offsets = (np.delete(np.concatenate(places), ends - 1) for places in (self._starts, self._offsets))
        lines = np.delete(np.concatenate(self._lines), ends - 1 - sizes[has_rows])
        text_of = np.repeat(np.arange(len(texts)), sizes)
        assert len(starts) == len(text_of), "a reader's rows and their STOPs disagree"
        lines -= np.array(self._first_lines, np.int64)[text_of]
        return Documents(texts, text_of, np.append(starts, self.tokens), lines, offsets, self._fields.finish())
