"""Corpora that are read from files again at each pass, as lists of tokens."""

from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from w2vtui.compat.opening import PathLike, local_path, reading
from w2vtui.errors import UsageError

_LONGEST = 10_000
_CHUNK = 2**16


def _sentences(source: PathLike | IO[Any], longest: int, limit: int | None) -> Iterator[list[str]]:
    with reading(source) as file:
        if file is source:
            file.seek(0)
        for line in islice(file, limit):
            tokens = (line if isinstance(line, str) else line.decode()).split()
            yield from (tokens[start : start + longest] for start in range(0, len(tokens), longest))


class LineSentence:
    """One sentence to a line, with white space between its tokens."""

    def __init__(
        self, source: PathLike | IO[Any], max_sentence_length: int = _LONGEST, limit: int | None = None
    ) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        return _sentences(self.source, self.max_sentence_length, self.limit)


class PathLineSentences:
    """As `LineSentence`, for each file of a folder in the order of their names."""

    def __init__(self, source: PathLike, max_sentence_length: int = _LONGEST, limit: int | None = None) -> None:
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit
        path = local_path(source)
        if not path.exists():
            raise UsageError(f"There is no file or folder {path}.", "Check the path.")
        self.input_files = sorted(map(str, path.iterdir() if path.is_dir() else [path]))

    def __iter__(self) -> Iterator[list[str]]:
        for name in self.input_files:
            yield from _sentences(name, self.max_sentence_length, self.limit)


class Text8Corpus:
    """One stream of tokens, cut into sentences of equal length wherever its lines end."""

    def __init__(self, fname: PathLike, max_sentence_length: int = _LONGEST) -> None:
        self.fname, self.max_sentence_length = fname, max_sentence_length

    def __iter__(self) -> Iterator[list[str]]:
        longest, unfinished = self.max_sentence_length, b""
        tokens: list[str] = []
        with reading(self.fname) as file:
            while True:
                chunk = file.read(_CHUNK)
                text = unfinished + chunk
                end = 1 + max(text.rfind(b" "), text.rfind(b"\n")) if chunk else len(text)
                tokens += text[:end].decode().split()
                ready = len(tokens) - (len(tokens) % longest if chunk else 0)
                yield from (tokens[start : start + longest] for start in range(0, ready, longest))
                tokens, unfinished = tokens[ready:], text[end:]
                if not chunk:
                    return
