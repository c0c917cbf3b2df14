"""What a reader takes, what it yields, and how it cuts that into parts."""

import io
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO

from w2vtui.corpus.fields import Fields
from w2vtui.corpus.patterns import encoding_of, value_for
from w2vtui.decoding import TextFile, decoded_head, encoding_for
from w2vtui.files.streams import unpacked_name
from w2vtui.settings import Settings
from w2vtui.tokenizers import SOFT_BREAK, STOP

CHUNK = 2**18  # characters
NAME_THE_ENCODING = (
    "Name the encoding, such as --encoding cp1252 or --encoding utf-16-le. PATTERN=ENCODING sets it for some files."
)
NEXT_PARAGRAPH = "\n" + SOFT_BREAK  # ends a sentence, and counts once


@dataclass
class Report:
    """What reading left out, for the preview and the notes."""

    skipped: dict[str, str] = field(default_factory=dict)  # files, each with the reason
    left_out: Counter[str] = field(default_factory=Counter)  # by a singular noun, such as "row (no CustomerID)"
    notes: list[str] = field(default_factory=list)


@dataclass(slots=True)
class UnpackedFile:
    """A file or an archive's member, unpacked."""

    name: str
    place: str  # its whole path, through any archive
    named: bool  # given by the user, not found in a folder
    head: bytes  # its first 64 kB, or all of it
    stream: IO[bytes]  # from its start, once
    settings: Settings
    report: Report
    was_trained_on: bool = False  # by a stored model, whose passages need it whatever it holds
    encoding: str = field(init=False)  # that of its mark, or what the user said, or UTF-8
    start: str = field(init=False)  # the head as text

    def __post_init__(self) -> None:
        self.encoding = encoding_for(self.head, encoding_of(self.name, self.place, self.settings))
        self.start = decoded_head(self.head, self.encoding)

    @property
    def is_whole(self) -> bool:
        """Whether the head is known to be all of it."""
        return isinstance(self.stream, io.BytesIO)

    @property
    def suffix(self) -> str:
        """In lower case, and before any such as .gz."""
        _, dot, ending = unpacked_name(self.name).lower().rpartition(".")
        return dot + ending if dot and "/" not in ending else ""

    @property
    def has_chosen_kind(self) -> bool:
        return bool(value_for(self.name, self.place, self.settings.read_as))

    @property
    def is_vouched_for(self) -> bool:
        """Whether it is to be read even if it is not prose."""
        return self.was_trained_on or self.has_chosen_kind

    def text(self) -> TextFile:
        return TextFile(self.name, self.head, self.stream, self.encoding, NAME_THE_ENCODING)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        with tempfile.SpooledTemporaryFile(2**25) as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy


@dataclass(slots=True)
class ExtractedText:
    """One document or, with `rows`, many.

    In its parts, a line end counts towards a passage's place, in `unit`s. SOFT_BREAK breaks a line without being
    counted, and two breaks of either kind end a sentence. An empty part is a chance to report progress or to stop.
    """

    parts: Iterable[str]  # of about CHUNK characters at most
    title: str = ""  # where its file holds several, as a dump holds pages
    fields: Mapping[str, str] = field(default_factory=dict)
    unit: str = "line"
    # Each STOP in the parts then ends a document. This is called after the last part, and gives a row for each.
    rows: Callable[[], Fields] | None = None
    row_name: str = ""  # the field that names a row; otherwise its number does


class UnreadableError(Exception):
    """The file is sound, but has no text for us. That is an error for a named file; one in a folder is skipped."""

    def __init__(self, what: str, remedy: str) -> None:
        super().__init__(what, remedy)
        self.what, self.remedy = what, remedy  # `what` follows "NAME is", such as "a scanned PDF"


def one_line(text: str) -> str:
    return " ".join(text.replace("\0", " ").split())


def in_parts(pieces: Iterable[str]) -> Iterator[str]:
    """Joins small pieces and cuts large ones. An empty piece is passed on at once."""
    held: list[str] = []
    size = 0
    for piece in pieces:
        if not piece:
            yield ""
        held.append(piece)
        size += len(piece)
        if size >= CHUNK:
            yield from _cut("".join(held))
            held, size = [], 0
    yield from _cut("".join(held))


def _cut(text: str) -> Iterator[str]:
    text = text.replace(STOP, " ").replace("\0", " ")
    return (text[at : at + CHUNK] for at in range(0, len(text), CHUNK))
