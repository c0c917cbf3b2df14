"""Finds the documents in files, folders and archives, and opens each as text."""

import codecs
import io
import os
import re
import tarfile
import zipfile
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import IO

from w2vtui.corpus.rules import Rules
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files.streams import ExpansionLimit, decompressed, explaining_read_errors
from w2vtui.settings import Settings, parts

_TEXT_SUFFIXES = {".txt", ".text", ".md", ".csv", ".tsv", ".json", ".jsonl", ".ndjson"}
_ARCHIVE_NAME = re.compile(r"(?i)\.(zip|tgz|tbz2?|txz|tar(\.\w+)?)$")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}  # .docx, .xlsx, .odt and .epub are zip files too


@dataclass(frozen=True)
class SourceFile:
    path: Path
    name: str  # what users see and patterns match: the path within its folder
    named: bool  # given by the user, not found in a folder


@dataclass(frozen=True)
class Document:
    name: str
    text: io.TextIOWrapper
    named: bool


def _matches(name: str, pattern: str) -> bool:
    """A pattern may match any run of a path's parts: `*.txt`, `drafts`, `early/*`."""
    pattern = pattern.strip("/").removeprefix("./").lower()
    return fnmatch(f"/{name.lower()}/", f"*/{pattern}/*")


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts if part != "..")


def encoding_of(name: str, settings: Settings) -> str:
    rules = [rule.rpartition("=") for rule in parts(settings.encoding)]
    by_pattern = [encoding for pattern, _, encoding in rules if pattern and _matches(name, pattern.strip())]
    general = [encoding for pattern, _, encoding in rules if not pattern]
    return codecs.lookup(["utf-8", *general, *by_pattern][-1].strip()).name


class SourceFiles:
    """The files of a corpus. Reading them notes what was skipped and how far it has got."""

    def __init__(self, paths: Sequence[Path], settings: Settings, rules: Rules) -> None:
        self._settings, self.rules = settings, rules
        self.skipped: dict[str, str] = {}
        self.files = [file for path in paths for file in self._list(path, with_parent=len(paths) > 1)]
        self._done = 0
        self._current: IO[bytes] | None = None
        self._size = sum(size for _, size, *_ in self.fingerprint())

    def _list(self, path: Path, with_parent: bool) -> Iterator[SourceFile]:
        if not path.is_dir():
            yield SourceFile(path, path.name, named=True)
            return

        def refuse(error: OSError) -> None:
            raise W2VError(f"Cannot read {error.filename}: {error.strerror}.")

        seen = set()
        for folder, subfolders, files in os.walk(path, onerror=refuse, followlinks=True):
            if (real := os.path.realpath(folder)) in seen:
                subfolders.clear()
                continue
            seen.add(real)
            self.skipped |= {f"{name}/": "hidden" for name in subfolders if _is_hidden(name)}
            subfolders[:] = sorted(name for name in subfolders if not _is_hidden(name))
            for file in (Path(folder, name) for name in sorted(files)):
                name = file.relative_to(path.parent if with_parent else path).as_posix()
                if _is_hidden(file.name) or not file.is_file():
                    self.skipped[name] = "hidden" if file.is_file() else "not a file"
                elif self._is_wanted(name) or self._may_hold_wanted(name):
                    yield SourceFile(file, name, named=False)

    def _is_wanted(self, name: str) -> bool:
        include = parts(self._settings.include)
        return (not include or any(_matches(name, pattern) for pattern in include)) and not self._is_excluded(name)

    def _is_excluded(self, name: str) -> bool:
        return any(_matches(name, pattern) for pattern in parts(self._settings.exclude))

    def _may_hold_wanted(self, name: str) -> bool:
        return bool(_ARCHIVE_NAME.search(name)) and not self._is_excluded(name) and self.rules.since(2)

    def fingerprint(self) -> list[tuple[str, int, int, int, str]]:
        """Changes when any file does."""
        found = []
        for file in self.files:
            with explaining_os_errors(f"read {file.path}"):
                status = file.path.stat()
            found.append((str(file.path), status.st_size, status.st_mtime_ns, status.st_ctime_ns, file.name))
        return found

    def share_read(self) -> float:
        return min(1.0, (self._done + (self._current.tell() if self._current else 0)) / max(self._size, 1))

    def documents(self) -> Generator[Document, None, None]:
        self._done = 0
        for file in self.files:
            with explaining_read_errors(file.name), file.path.open("rb") as raw:
                size = os.fstat(raw.fileno()).st_size
                self._current = raw
                try:
                    yield from self._unpack(file, raw, ExpansionLimit(file.name, size))
                finally:
                    self._current = None
                self._done += size

    def _unpack(self, file: SourceFile, raw: io.BufferedReader, expansion: ExpansionLimit) -> Iterator[Document]:
        if raw.peek(4)[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
            members = _zip_members(file.name, raw)
        else:
            stream = decompressed(raw, expansion)
            if not self._is_tar(stream.peek(tarfile.BLOCKSIZE)[: tarfile.BLOCKSIZE]):
                yield from self._as_text(file.name, stream, file.named)
                return
            members = _tar_members(stream)
        for member, content in members:
            name = f"{file.name}/{member}" if member else file.name
            if content is None and member:
                self.skipped[name] = "a link or a device"
            elif content is None:
                self._skip(name, file.named)
            elif _is_hidden(member):
                self.skipped[name] = "hidden"
            elif self._is_wanted(name):
                yield from self._as_text(name, decompressed(content, expansion), named=False)

    def _is_tar(self, head: bytes) -> bool:
        if head[257:263] in (b"ustar\0", b"ustar "):
            return True
        try:  # the oldest kind has no mark, only a checksum
            tarfile.TarInfo.frombuf(head, "utf-8", "replace")
        except tarfile.HeaderError:
            return False
        return self.rules.since(2)

    def _as_text(self, name: str, stream: io.BufferedReader, named: bool) -> Iterator[Document]:
        encoding, head = encoding_of(name, self._settings), stream.peek(1)
        # UTF-16 is full of zero bytes too, but it deserves advice about --encoding, not to be skipped.
        claims_text = PurePosixPath(name).suffix.lower() in _TEXT_SUFFIXES or head[:2] in (b"\xff\xfe", b"\xfe\xff")
        wide = encoding.startswith(("utf-16", "utf-32"))
        if head.startswith(b"%PDF-") or (not claims_text and (b"\0\0\0\0" if wide else b"\0") in head):
            self._skip(name, named)
        else:
            yield Document(name, io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding), named)

    def _skip(self, name: str, named: bool) -> None:
        if named:
            raise W2VError(
                f"{name} is not plain text.", "Save it as text or CSV first; if it is UTF-16, add --encoding utf-16."
            )
        self.skipped[name] = "not text"


def _zip_members(name: str, raw: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    try:
        with zipfile.ZipFile(raw) as archive:
            if _OFFICE_MEMBERS & set(archive.namelist()):
                yield "", None
                return
            for member in sorted(archive.infolist(), key=lambda member: member.filename):
                if not member.filename.endswith("/"):
                    with archive.open(member) as content:
                        yield member.filename, content
    except (RuntimeError, ValueError) as error:  # a password, a method that Python lacks, or a garbled name
        raise W2VError(f"Cannot open {name}: {error}.", "Unpack it first.") from error


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|", errors="replace") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name.removeprefix("./"), archive.extractfile(member) if member.isfile() else None
    while stream.read(2**20):  # a compressed stream's checksum is at its very end
        pass
