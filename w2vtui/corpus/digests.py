"""Checksums of a corpus as it was read. If they are those that a model stored, nothing more need be compared."""

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32


class Digests:
    def __init__(self) -> None:
        self._ids = 0
        self._texts: dict[int, int] = {}

    def add(self, text: int, ids: NDArray[np.uint32], chunk: bytes) -> None:
        self._ids = crc32(ids.data, self._ids)
        self._texts[text] = crc32(chunk, self._texts.get(text, 0))

    def of_text(self) -> str:
        """The same however the text was split, and in whatever order its files came."""
        return f"{crc32(np.array(sorted(self._texts.values()), '<u4').data):08x}"

    def of_corpus(self, words: bytes) -> str:
        return f"{self.of_text()}-{crc32(words, self._ids):08x}"
