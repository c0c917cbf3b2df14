"""Plain text, which is what a file of no other kind is taken for."""

from collections.abc import Iterator

from w2vtui.corpus.readers import base, markdown, prose
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile
from w2vtui.decoding import HEAD_BYTES


def short_text(source: UnpackedFile) -> ExtractedText | None:
    """A file that lies whole in its head and has nothing to leave out or report. Buffers would cost more than it."""
    text = source.start
    is_short = source.is_whole and len(source.head) <= min(base.CHUNK, HEAD_BYTES)
    is_sound = source.encoding == "utf-8" and "\0" not in text and "\ufffd" not in text
    if is_short and is_sound and "*" not in text and source.suffix not in markdown.SUFFIXES:
        prose.check(source)
        return ExtractedText([text])
    return None


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    prose.check(source)
    file = source.text()
    if source.suffix in markdown.SUFFIXES and not source.has_chosen_kind:
        parts = iter(lambda: file.read(base.CHUNK) + file.readline(base.CHUNK), "")  # so as to cut no link
        yield ExtractedText(map(markdown.visible, parts))
    else:
        yield ExtractedText(iter(lambda: file.read(base.CHUNK), ""))
