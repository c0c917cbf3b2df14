"""Plain text."""

from collections.abc import Iterator

from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile
from w2vtui.decoding import HEAD_BYTES


def short_text(source: UnpackedFile) -> ExtractedText | None:
    """A file that lies whole in its head and has nothing to leave out or report. Buffers would cost more than it."""
    text = source.start
    is_short = source.is_whole and len(source.head) <= min(base.CHUNK, HEAD_BYTES)
    if is_short and source.encoding == "utf-8" and "*" not in text and "\0" not in text and "\ufffd" not in text:
        return ExtractedText([text])
    return None


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    file = source.text()
    yield ExtractedText(iter(lambda: file.read(base.CHUNK), ""))
