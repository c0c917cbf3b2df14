"""Finds the files of a corpus, in folders and archives, and unpacks each."""

import hashlib
import io
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from w2vtui.corpus.patterns import matches, pattern_for
from w2vtui.corpus.readers import prose
from w2vtui.corpus.readers.base import Report, UnpackedFile, UnreadableError
from w2vtui.corpus.readers.kinds import kind_of
from w2vtui.corpus.study_file import is_study
from w2vtui.decoding import HEAD_BYTES
from w2vtui.display import shell_line
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files.own_outputs import OwnOutputs
from w2vtui.files.streams import ExpansionLimit, decompressed, explaining_read_errors, explaining_zip_errors
from w2vtui.settings import Settings, parts

_HASH_DIGITS = 16
_ABOUT_THE_CORPUS = "a table about the corpus"
_ARCHIVE_NAME = re.compile(r"(?i)\.(zip|tgz|tbz2?|txz|tar(\.\w+)?)$")
_ZIP, _COMPRESSED = (b"PK\x03\x04", b"PK\x05\x06"), (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
_NAME_IS_UTF8 = 0x800
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}  # .docx, .xlsx, .odt and .epub are zip files too
_HIDDEN = re.compile(r"(^|/)(\.(?!\.?(/|$))|__MACOSX(/|$))")
_HIDDEN_ON_WINDOWS = stat.FILE_ATTRIBUTE_HIDDEN | stat.FILE_ATTRIBUTE_SYSTEM
_LITTER = {
    re.compile(r"(?i)(^|/)(desktop\.ini|thumbs\.db|\$recycle\.bin/.*|system volume information/.*)$"): "a system file",
    re.compile(r"(?i)(~|\.bak|(^|/)#[^/]*#|(^|/)~\$[^/]*)$"): "an editor's backup",
}


class SourceFile(NamedTuple):
    """A file of a corpus, as a value that changes when the file does."""

    path: str
    name: str  # what users see and patterns match: the path within its folder
    named: bool  # given by the user, not found in a folder
    size: int
    modified: int
    changed: int


@contextmanager
def offering_to_exclude(name: str, named: bool) -> Iterator[None]:
    """So that an error in one file of a folder says how to go on."""
    try:
        yield
    except W2VError as error:
        if not named and "--exclude" not in error.remedy:
            way_on = f"To go on without it, add {shell_line(['--exclude', pattern_for(name)])}"
            error.remedy = f"{error.remedy} {way_on}".lstrip()
        raise


class SourceFiles:
    """The files of a corpus. Reading them notes what was skipped and how far it has got."""

    def __init__(
        self, paths: Sequence[Path], settings: Settings, without: Collection[str] = (), were_trained_on: bool = False
    ) -> None:
        self._settings, self._without, self._were_trained_on = settings, without, were_trained_on
        self._include, self._exclude = parts(settings.include), parts(settings.exclude)
        self._tables = {Path(path).name: path for path in (settings.metadata, settings.replace, settings.terms) if path}
        self._outputs = OwnOutputs()
        self.skipped: dict[str, str] = {}
        self.files = [file for path in paths for file in self._list(path, with_parent=len(paths) > 1)]
        self.files = [file for file in self.files if file.name not in without]
        self._hashes: dict[str, str] = {}
        self._other_hashes: dict[str, list[str]] = {}
        self.hash = ""  # of the file that is being read
        self._done, self._size = 0, sum(file.size for file in self.files)
        self._current: IO[bytes] | None = None

    def skip_table(self, table: SourceFile) -> None:
        self.files.remove(table)
        self.skipped[table.name] = _ABOUT_THE_CORPUS
        self._size -= table.size

    def _list(self, path: Path, with_parent: bool) -> list[SourceFile]:
        with explaining_os_errors(f"read {path}"):
            status = path.stat()
        if not stat.S_ISDIR(status.st_mode):
            return [SourceFile(str(path), path.name, True, status.st_size, status.st_mtime_ns, status.st_ctime_ns)]
        try:
            return list(self._walk(str(path), f"{path.name}/" if with_parent else "", set()))
        except OSError as error:
            raise W2VError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def _walk(self, folder: str, prefix: str, seen: set[str]) -> Iterator[SourceFile]:
        """A folder's files in order of name, and then its folders."""
        if (real := os.path.realpath(folder)) in seen:
            return
        seen.add(real)
        entries, subfolders = sorted(os.scandir(folder), key=lambda entry: entry.name), []
        for entry in entries:
            name = prefix + entry.name
            if entry.is_dir():
                if self._is_passed_over(f"{name}/", f"{entry.name}/", entry):
                    continue
                subfolders.append(entry)
            elif not entry.is_file():
                self.skipped[name] = "not a file"
            elif (self._is_wanted(name) or self._may_hold_wanted(name)) and not self._is_passed_over(
                name, entry.name, entry
            ):
                status = entry.stat()
                yield SourceFile(entry.path, name, False, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for entry in subfolders:
            yield from self._walk(entry.path, f"{prefix}{entry.name}/", seen)

    def _is_passed_over(self, name: str, own_name: str, entry: "os.DirEntry[str] | None" = None) -> bool:
        reason = next((reason for pattern, reason in _LITTER.items() if pattern.search(own_name)), "")
        if entry and getattr(entry.stat(), "st_file_attributes", 0) & _HIDDEN_ON_WINDOWS:
            reason = "hidden"
        if entry and own_name in self._tables and os.path.realpath(entry) == os.path.realpath(self._tables[own_name]):
            reason = _ABOUT_THE_CORPUS
        if entry and self._outputs.has(entry):
            reason = "written by w2vtui"
        if _HIDDEN.search(own_name):
            self.skipped[name] = "hidden"
        elif reason:
            self.skipped[name] = reason
        else:
            return False
        return True

    def _is_wanted(self, name: str) -> bool:
        is_included = not self._include or any(matches(name, pattern) for pattern in self._include)
        return is_included and not self._is_excluded(name)

    def _is_excluded(self, name: str) -> bool:
        return any(matches(name, pattern) for pattern in self._exclude)

    def _may_hold_wanted(self, name: str) -> bool:
        return bool(_ARCHIVE_NAME.search(name)) and not self._is_excluded(name)

    def share_read(self) -> float:
        return min(1.0, (self._done + (self._current.tell() if self._current else 0)) / max(self._size, 1))

    def hash_of(self, file: SourceFile) -> str:
        """Of its raw bytes."""
        if file.path not in self._hashes:
            with explaining_read_errors(file.name), open(file.path, "rb", buffering=0) as raw:  # noqa: PTH123
                self._hashes[file.path] = hashlib.file_digest(raw, "sha256").hexdigest()[:_HASH_DIGITS]
        return self._hashes[file.path]

    def hash_among(self, file: SourceFile, known: Collection[str]) -> str:
        """Its hash, or a known one that it has with the other system's line ends, which git changes in a copy."""
        if (own := self.hash_of(file)) in known:
            return own
        if file.path not in self._other_hashes:
            unix, windows = hashlib.sha256(), hashlib.sha256()
            with explaining_read_errors(file.name), open(file.path, "rb") as raw:  # noqa: PTH123
                while block := raw.read(2**20):
                    block += raw.read(1) if block.endswith(b"\r") else b""
                    unix.update(block := block.replace(b"\r\n", b"\n"))
                    windows.update(block.replace(b"\n", b"\r\n"))
            self._other_hashes[file.path] = [one.hexdigest()[:_HASH_DIGITS] for one in (unix, windows)]
        return next((other for other in self._other_hashes[file.path] if other in known), own)

    def has_reader(self, file: SourceFile) -> bool:
        """Whether it, or a member of it, is of a kind that is read."""
        with closing(self._sources_in(file, Report())) as sources:
            for source in sources:
                with suppress(UnreadableError):
                    if kind_of(source) == "text":
                        prose.check(source)
                    return True
        return False

    def sources(self, report: Report) -> Generator[UnpackedFile, None, None]:
        self._done = 0
        for file in self.files:
            with offering_to_exclude(file.name, file.named), closing(self._sources_in(file, report)) as sources:
                for source in sources:
                    source.was_trained_on = self._were_trained_on
                    yield source
            self._done += file.size
        report.skipped = self.skipped | report.skipped

    def _sources_in(self, file: SourceFile, report: Report) -> Generator[UnpackedFile, None, None]:
        with explaining_read_errors(file.name), open(file.path, "rb", buffering=0) as raw:  # noqa: PTH123 (a Path is slow)
            if file.size >= HEAD_BYTES:
                self.hash = self.hash_of(file)
                self._current = buffered = io.BufferedReader(raw)
                try:
                    yield from self._unpack(file, buffered, report)
                finally:
                    self._current = None
                return
            head = raw.readall()
            self.hash = hashlib.sha256(head).hexdigest()[:_HASH_DIGITS]
            if head.startswith(_ZIP + _COMPRESSED) or self._is_tar(head[: tarfile.BLOCKSIZE]):
                yield from self._unpack(file, io.BufferedReader(io.BytesIO(head)), report)
            else:  # spares a small file three large buffers
                yield UnpackedFile(file.name, file.path, file.named, head, io.BytesIO(head), self._settings, report)

    def _unpack(self, file: SourceFile, raw: "io.BufferedReader[Any]", report: Report) -> Iterator[UnpackedFile]:
        expansion, start = ExpansionLimit(file.name, file.size), raw.peek(8)[:8]
        if is_study(raw.peek(64)):
            self.skipped[file.name] = "a study"
            return
        if start.startswith(_ZIP) and not _is_office_file(file.name, raw):
            members = _zip_members(file.name, raw)
        else:
            stream = decompressed(raw, expansion)
            head = stream.peek(1)
            if not self._is_tar(head[: tarfile.BLOCKSIZE]):
                yield UnpackedFile(file.name, file.path, file.named, head, stream, self._settings, report)
                return
            members = _tar_members(stream)
        for member, content in members:
            name = f"{file.name}/{member}"
            if content is None:
                self.skipped[name] = "a link or a device"
            elif self._is_wanted(name) and name not in self._without and not self._is_passed_over(name, member):
                unpacked, place = decompressed(content, expansion), f"{file.path}/{member}"
                yield UnpackedFile(name, place, False, unpacked.peek(1), unpacked, self._settings, report)

    def _is_tar(self, head: bytes) -> bool:
        if head[257:263] in (b"ustar\0", b"ustar "):
            return True
        if b"\0" not in head:
            return False
        try:  # the oldest kind has no mark, only a checksum
            tarfile.TarInfo.frombuf(head, "utf-8", "replace")
        except tarfile.HeaderError:
            return False
        return True


def _is_office_file(name: str, raw: IO[bytes]) -> bool:
    with explaining_zip_errors(name), zipfile.ZipFile(raw) as archive:
        is_office = bool(_OFFICE_MEMBERS & set(archive.namelist()))
    raw.seek(0)
    return is_office


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS writes UTF-8 without the flag that says so, and zipfile then reads cp437."""
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_members(name: str, raw: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with explaining_zip_errors(name), zipfile.ZipFile(raw) as archive:
        for member in sorted(archive.infolist(), key=_member_name):
            if not member.filename.endswith("/"):
                with archive.open(member) as content:
                    yield _member_name(member), content


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    with tarfile.open(fileobj=stream, mode="r|", errors="replace") as archive:
        for member in archive:
            if not member.isdir():
                yield member.name.removeprefix("./"), archive.extractfile(member) if member.isfile() else None
    while stream.read(2**20):  # a compressed stream's checksum is at its very end
        pass
