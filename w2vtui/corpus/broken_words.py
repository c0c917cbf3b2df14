"""Decides whether a word that was broken at a line's end has a hyphen of its own. The whole corpus is the evidence."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import STEP
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.tokenizers import BREAK

_BREAK = BREAK.encode(errors="surrogateescape")
_PREFIXES = {b"well", b"ill", b"self", b"half"}


def _mended(word: bytes, seen: dict[bytes, int]) -> bytes:
    solid, hyphenated = word.replace(_BREAK, b""), word.replace(_BREAK, b"-")
    if solid in seen or hyphenated in seen:
        return hyphenated if seen.get(hyphenated, 0) > seen.get(solid, 0) else solid
    parts = word.split(_BREAK)
    is_compound = b"-" in word or parts[0].lower() in _PREFIXES or all(part in seen for part in parts)
    return hyphenated if is_compound else solid


def mend_broken_words(ids: Path, words: bytes, counts: NDArray[np.int64]) -> tuple[bytes, NDArray[np.int64]]:
    """The words, one a line, and their counts, once no word holds a BREAK. The file of ids is renumbered to match."""
    if _BREAK not in words:
        return words, counts
    seen = dict(zip(words.split(b"\n")[:-1], counts.tolist(), strict=True))
    index: dict[bytes, int] = {}
    spellings = (_mended(word, seen) if _BREAK in word else word for word in seen)
    new_ids = np.array([index.setdefault(word, len(index)) for word in spellings], np.uint32)
    with ids.open("r+b") as file:
        while len(part := np.frombuffer(file.read(4 * STEP), np.uint32)):
            file.seek(-part.nbytes, 1)
            file.write((part & ~np.uint32(ID_MASK) | new_ids[part & ID_MASK]).data)
    merged = np.zeros(len(index), np.int64)
    np.add.at(merged, new_ids, counts)
    return b"\n".join([*index, b""]), merged
