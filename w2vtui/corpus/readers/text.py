"""Plain text."""

from collections.abc import Iterator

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


def read(source: Source) -> Iterator[Text]:
    yield Text(_parts(source))
