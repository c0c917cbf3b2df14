"""Bytes that may be compressed: read within the limit on expansion, and written as a name's ending says."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from xopen import xopen
from zlib_ng import zlib_ng

from w2vtui import limits
from w2vtui.decoding import HEAD_BYTES, TextFile
from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

try:
    from isal.isal_zlib import error as _gzip_error
except ImportError:  # xopen uses it only where it is built
    _gzip_error = zlib.error  # type: ignore[assignment,misc,unused-ignore]

COMPRESSED_ENDINGS = (".gz", ".bz2", ".xz", ".zst")
READ_FAILURES: tuple[Any, ...] = (
    OSError, EOFError, lzma.LZMAError, zlib.error, zlib_ng.error, _gzip_error, zstd.ZstdError, zipfile.BadZipFile,
    tarfile.TarError,
)  # fmt: skip


def unpacked_name(name: str) -> str:
    """A file's name without an ending such as .gz, in any case."""
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED_ENDINGS) else name


def has_suffix(name: str, *suffixes: str) -> bool:
    """Whether a file is named as one of these kinds, packed or not."""
    return unpacked_name(name).lower().endswith(suffixes)


class ExpansionLimit:
    """Counts the bytes that come out of a file on disk, however deeply they were packed."""

    def __init__(self, name: str, size: int) -> None:
        self._name = name
        self._left = max(limits.EXPANSION_FREE_BYTES, size * limits.EXPANSION_RATIO)

    def add(self, count: int) -> None:
        self._left -= count
        if self._left < 0:
            raise W2VError(
                f"{self._name} expands to over {limits.EXPANSION_RATIO} times its size, which is the limit.",
                "If it is real data, unpack it first.",
            )


class _Counted(io.RawIOBase):
    def __init__(self, stream: IO[bytes], expansion: ExpansionLimit | None) -> None:
        self._stream, self._expansion = stream, expansion

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(len(buffer))
        buffer[: len(data)] = data
        if self._expansion:
            self._expansion.add(len(data))
        return len(data)


def peekable(stream: IO[bytes], expansion: ExpansionLimit | None = None, size: int = 2**16) -> io.BufferedReader:
    """A reader whose first `peek` sees `size` bytes. It has no name, so that only content decides its format."""
    return io.BufferedReader(_Counted(stream, expansion), size)


def decompressed(stream: IO[bytes], expansion: ExpansionLimit) -> io.BufferedReader:
    return peekable(xopen(peekable(stream), "rb", threads=0), expansion)


class explaining_read_errors:
    """A class, since a generator would cost a tiny file more than reading it does."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, OSError) and error.strerror:
            raise W2VError(f"Cannot read {self._name}: {error.strerror}.") from error
        if isinstance(error, READ_FAILURES):
            raise W2VError(f"{self._name} is damaged or cut short ({error}).", "Download or copy it again.") from error


def small_file(path: Path, encoding: str = "utf-8") -> TextFile:
    """A word list, a question set or the like, unpacked in memory.

    `encoding` is that of a corpus. It is used only if the file is not UTF-8, since it may have another origin.
    """
    with explaining_read_errors(str(path)), path.open("rb") as raw:
        content = decompressed(raw, ExpansionLimit(str(path), path.stat().st_size)).read(limits.SMALL_FILE_BYTES + 1)
    if len(content) > limits.SMALL_FILE_BYTES:
        raise W2VError(f"{path} has over {limits.SMALL_FILE_BYTES:,} bytes, the limit for such a file.")
    if encoding != "utf-8":
        with suppress(UnicodeError):
            encoding = encoding if "\0" in content.decode() else "utf-8"
    return TextFile(str(path), content[:HEAD_BYTES], io.BytesIO(content), encoding)


def read_small_text(path: Path) -> str:
    return small_file(path).read()


@contextmanager
def compressing_write(path: Path) -> Iterator[IO[bytes]]:
    """Other tools go by a file's ending, so a name ending in .gz gets gzip."""
    with atomic_write(path) as file:
        if path.suffix in COMPRESSED_ENDINGS:
            format: Any = path.suffix[1:]
            with xopen(file, "wb", format=format, threads=0) as packed:
                yield packed
        else:
            yield file


@contextmanager
def explaining_zip_errors(name: str) -> Iterator[None]:
    """For a password, a method that Python lacks, or a garbled name."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise W2VError(f"Cannot open {name}: {error}.", "Unpack it first.") from error
