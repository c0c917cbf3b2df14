"""What the readers of documents share."""

from collections.abc import Iterable, Iterator

from w2vtui.corpus.readers import base
from w2vtui.tokenizers import SOFT_BREAK, STOP

NEXT_PARAGRAPH = "\n" + SOFT_BREAK  # ends a sentence, and counts once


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
        if size >= base.CHUNK:
            yield from _cut("".join(held))
            held, size = [], 0
    yield from _cut("".join(held))


def _cut(text: str) -> Iterator[str]:
    text = text.replace(STOP, " ").replace("\0", " ")
    return (text[at : at + base.CHUNK] for at in range(0, len(text), base.CHUNK))
