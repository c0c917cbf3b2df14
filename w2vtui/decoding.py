"""Turns the bytes of a user's file into text. A byte-order mark decides the encoding; nothing is guessed."""

import codecs
import io
from collections.abc import Callable, Iterator, Mapping
from typing import IO

import webencodings

from w2vtui.display import listed
from w2vtui.errors import W2VError

HEAD_BYTES = 2**16
SAVE_AS_UTF8 = "Save it again as UTF-8."
_UNMARKED = webencodings.Encoding("unmarked", codecs.lookup("latin-1"))


class EncodingError(W2VError, UnicodeError):
    """Some files are not in the encodings that they were read in."""

    @classmethod
    def of(cls, encodings: Mapping[str, str], remedy: str) -> "EncodingError":
        """`encodings` are those that failed, by the files' names."""
        if len(encodings) == 1:
            [(name, encoding)] = encodings.items()
            return cls(f"{name} is not {encoding.upper()} text.", remedy)
        names = [f"{name} (not {encoding.upper()})" for name, encoding in encodings.items()]
        return cls(f"{len(names):,} files are in another encoding: {listed(names, 50)}.", remedy)


def marked_encoding(head: bytes) -> str:
    """The encoding that a file's byte-order mark names, or "" if it has none."""
    _, encoding = webencodings.decode(head[:3], _UNMARKED)
    return "" if encoding is _UNMARKED else encoding.codec_info.name


def encoding_for(head: bytes, named: str = "utf-8") -> str:
    """That of the mark, or else the named one. UTF-32 must be named, since its mark begins as UTF-16's does."""
    return named if named.startswith("utf-32") else marked_encoding(head) or named


def decoded_head(head: bytes, encoding: str) -> str:
    """A file's first text, to tell its kind by. U+FFFD stands for what cannot be decoded."""
    try:
        text = head[:HEAD_BYTES].decode(encoding, "replace")
    except UnicodeError:  # a few codecs can only be strict
        text = head[:HEAD_BYTES].decode("ascii", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff")


class TextFile:
    """A file's text, decoded strictly. It has no mark, no zero bytes, and only \\n for a line end."""

    def __init__(
        self, name: str, head: bytes, stream: IO[bytes], encoding: str = "utf-8", remedy: str = SAVE_AS_UTF8
    ) -> None:
        """`head` is the first bytes of `stream`, which stands at its start."""
        self.name = name
        self.head = head
        self.stream = stream  # for a format that turns out to be binary
        self._encoding = encoding_for(head, encoding)
        self._text = io.TextIOWrapper(stream, self._encoding)
        self._remedy = remedy
        self._line = 0  # reached so far

    def start(self) -> str:
        """The text of the head. It leaves the file where it stands."""
        return decoded_head(self.head, self._encoding)

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")

    def readline(self, size: int = -1) -> str:
        return self._checked(self._text.readline, size)

    def read(self, size: int = -1) -> str:
        return self._checked(self._text.read, size)

    def _checked(self, read: Callable[[int], str], size: int) -> str:
        try:
            text = read(size)
            if not self._line:
                self._line = 1
                text = text.removeprefix("\ufeff") or read(size)
        except UnicodeError:
            raise EncodingError.of({self.name: self._encoding}, self._remedy) from None
        if "\0" in text:  # UTF-16 without a mark can pass for UTF-8 in all else
            line = self._line + text.count("\n", 0, text.index("\0"))
            raise W2VError(
                f"{self.name} has a zero byte on line {line:,}, so it is damaged or not {self._encoding.upper()}.",
                f"{self._remedy} If it is only a stray byte, delete it.",
            )
        self._line += text.count("\n")
        return text
