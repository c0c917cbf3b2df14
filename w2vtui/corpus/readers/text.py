"""Plain text."""

from collections.abc import Iterator
from contextlib import suppress

from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import Source, Text
from w2vtui.errors import W2VError


def _parts(source: Source) -> Iterator[str]:
    file, lines = source.text(), 1
    for text in iter(lambda: file.read(base.CHUNK), ""):
        if "\0" in text:
            if 4 * text.count("\0") > len(text):  # as in UTF-16 that is read as something else
                raise UnicodeError("zero bytes")
            line = lines + text.count("\n", 0, text.index("\0"))
            raise W2VError(f"{source.name} has a zero byte on line {line:,}.", "Text has none: delete it.")
        lines += text.count("\n")
        yield text


def short_text(source: Source) -> Text | None:
    """A file that lies whole in its head and has nothing to leave out or report. Buffers would cost more than it."""
    head = source.head
    if (
        source.is_whole
        and len(head) <= base.CHUNK
        and source.encoding == "utf-8"
        and b"*" not in head
        and 0 not in head
    ):
        with suppress(UnicodeError):
            return Text([head.decode().removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")])
    return None


def read(source: Source) -> Iterator[Text]:
    yield Text(_parts(source))
