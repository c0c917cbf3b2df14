"""Has the files that come next parsed on every core, and hands them on in their order."""

import io
import pickle
import tempfile
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from w2vtui.bounded.parent import Pause, run
from w2vtui.bounded.pool import Pool, awaited
from w2vtui.corpus.readers import in_child, kinds
from w2vtui.corpus.readers.base import Report, UnpackedFile
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.errors import explaining_os_errors

_Key = tuple[int, str, str]  # a file's number, place and hash

_FILES_AHEAD = 32  # for each core, since one long file may be waited for while many short ones are parsed
_BYTES_AHEAD = 2**26  # of those files together
# A larger file waits for its turn, and is streamed. A PDF may be mostly pictures; a dump uses every core itself.
_MOST_BYTES = {"pdf": _BYTES_AHEAD, "docx": _BYTES_AHEAD, "epub": _BYTES_AHEAD, "mediawiki": 2**21}
_MOST_OTHER_BYTES = 2**23
_CHILD_BYTES = 2**19  # take about as long to parse as a child takes to start
_FILE_BYTES = 2**12  # that any file counts for, besides its own
_SPOOL_BYTES = 2**21  # of a file's text; more waits on the disk


class _Resumed(io.RawIOBase):
    """A stream whose start has been read already. An error in that is raised to whoever reads it."""

    def __init__(self, stream: IO[bytes], most: int) -> None:
        self._rest: IO[bytes] | None = stream
        self._error: Exception | None = None
        self._start = io.BytesIO()
        try:
            while self._start.tell() <= most and self._rest:
                if not self._start.write(stream.read(2**18)):
                    self._rest = None
        except Exception as error:
            self._error = error
        self.size, self.is_whole = self._start.tell(), self._rest is None
        self._start.seek(0)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._start.readinto(buffer):
            return count
        self._start = io.BytesIO()  # frees it
        if self._error:
            raise self._error
        data = self._rest.read(len(buffer)) if self._rest else b""
        buffer[: len(data)] = data
        return len(data)


def _parsed(kind: str, source: UnpackedFile, pause: Pause) -> IO[bytes]:
    """A file's batches, pickled."""
    with ExitStack() as on_error, closing(in_child.batches(kind, source, pause)) as batches:
        spool = on_error.enter_context(tempfile.SpooledTemporaryFile(_SPOOL_BYTES))
        for batch in batches:
            pause()
            with explaining_os_errors(f"keep the text of {source.name} in {tempfile.gettempdir()}"):
                pickle.dump(batch, spool, pickle.HIGHEST_PROTOCOL)
        on_error.pop_all()
    return spool


@dataclass(slots=True)
class _Turn:
    key: _Key
    source: UnpackedFile
    kind: str | Exception
    share_read: float | None = None  # before it, if later files may have been opened
    size: int = 0  # held in memory


class ReadAhead:
    """A corpus's files, as SourceFiles gives them. What a `sample` pass has had parsed is not parsed again."""

    def __init__(self, files: SourceFiles) -> None:
        self._files, self._pool = files, Pool()
        self._jobs: dict[_Key, Future[IO[bytes]]] = {}
        self._too_large: set[_Key] = set()
        self._turn: _Turn | None = None

    @property
    def hash(self) -> str:
        """Of the file whose turn it is."""
        return self._turn.key[2] if self._turn else ""

    def share_read(self) -> float:
        share = self._turn.share_read if self._turn else None
        return self._files.share_read() if share is None else share

    def kind(self) -> str:
        """As `kind_of`, for the file whose turn it is."""
        assert self._turn
        if isinstance(self._turn.kind, Exception):
            raise self._turn.kind
        return self._turn.kind

    def batches(self, pause: Pause) -> Generator[in_child.Batch, None, None]:
        """What a child makes of the file whose turn it is."""
        assert self._turn
        if (job := self._jobs.get(self._turn.key)) is None:
            yield from in_child.batches(self.kind(), self._turn.source, pause)
            return
        spool = awaited(job, pause)
        end = spool.seek(0, io.SEEK_END)
        spool.seek(0)
        while spool.tell() < end:
            yield pickle.load(spool)

    def start(self) -> None:
        """Sets the first files going, and waits for none."""
        with closing(self.sources(Report(), sample=True)) as sources:
            next(sources, None)
        if self._turn and self._turn.key in self._too_large and not self._jobs:
            self._pool.submit(partial(run, self._turn.source.name, in_child.load_reader, self.kind()))

    def sources(self, report: Report, sample: bool = False) -> Generator[UnpackedFile, None, None]:
        with closing(self._files.sources(report)) as sources:
            for turn in self._turns(sources):
                self._turn = turn
                yield turn.source
                if self._jobs and not sample:
                    _discard(self._jobs.pop(turn.key, None))

    def _turns(self, sources: Iterator[UnpackedFile]) -> Iterator[_Turn]:
        waiting: deque[_Turn] = deque()
        held = 0
        try:
            for number, source in enumerate(sources):
                turn = _Turn((number, source.place, self._files.hash), source, _kind_or_error(source))
                is_detached = self._begin(turn, must_wait=bool(waiting))
                waiting.append(turn)
                held += turn.size
                while waiting and (
                    not is_detached  # its stream ends when the next file is opened
                    or waiting[0].key not in self._jobs
                    or len(waiting) > _FILES_AHEAD * self._pool.size
                    or held > _BYTES_AHEAD
                ):
                    held -= waiting[0].size
                    yield waiting.popleft()
        except Exception:
            yield from waiting  # their own errors come first
            raise
        yield from waiting

    def _begin(self, turn: _Turn, must_wait: bool) -> bool:
        """Has the file parsed, if it is for a child and not too large. Says whether the next file may be opened."""
        source, kind = turn.source, turn.kind
        is_for_child = isinstance(kind, str) and kinds.KINDS[kind].in_child and not source.settings.group_by
        if not (is_for_child or must_wait) or turn.key in self._too_large:
            return False
        share_read = self._files.share_read()
        if source.is_whole:
            turn.size = len(source.head)
        elif turn.key not in self._jobs and isinstance(kind, str):
            resumed = _Resumed(source.stream, _MOST_BYTES.get(kind, _MOST_OTHER_BYTES))
            source.stream, turn.size = io.BufferedReader(resumed), resumed.size
            if not resumed.is_whole:
                self._too_large.add(turn.key)
                return False
        turn.share_read = share_read
        if is_for_child and turn.key not in self._jobs:
            worth = (turn.size + _FILE_BYTES) / _CHILD_BYTES
            self._jobs[turn.key] = self._pool.submit(partial(_parsed, str(kind), source), worth)
        return True

    def close(self) -> None:
        self._pool.close()
        for job in self._jobs.values():
            _discard(job)


def _kind_or_error(source: UnpackedFile) -> str | Exception:
    try:
        return kinds.kind_of(source)
    except Exception as error:
        return error


def _discard(job: Future[IO[bytes]] | None) -> None:
    if job:
        job.add_done_callback(lambda done: done.exception() or done.result().close())
