"""Checksums by which a model knows its corpus again. Models store them, so how they are taken is format."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

_MOST_NAMED = 5000  # documents


class Digests:
    def __init__(self) -> None:
        self._interleaved = self._ids = self._tokens = 0
        self._documents: dict[int, int] = {}

    def add(self, document: int, ids: NDArray[np.uint32], text: bytes) -> None:
        self._interleaved = crc32(text, crc32(ids.data, self._interleaved))
        self._ids = crc32(ids.data, self._ids)
        self._documents[document] = crc32(text, self._documents.get(document, 0))
        self._tokens += len(ids)

    def of_text(self) -> str:
        """The same however the text was split, and in whatever order its documents came."""
        return f"{crc32(np.array(sorted(self._documents.values()), '<u4').data):08x}"

    def of_corpus(self, reading: int, words: bytes) -> str:
        """Version 1's depends on where the chunks were cut, and misses a change in spelling."""
        if reading == 1:
            return f"{self._interleaved:08x}-{self._tokens}"
        return f"{self.of_text()}-{crc32(words, self._ids):08x}-{self._tokens}"

    def by_name(self, names: Sequence[str]) -> dict[str, int]:
        found: dict[str, int] = {}
        for document, checksum in self._documents.items() if len(self._documents) <= _MOST_NAMED else ():
            found[names[document]] = found.get(names[document], 0) + checksum
        return found
