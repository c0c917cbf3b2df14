"""Names as people see them: the same however their letters were composed or their words spaced."""

import unicodedata
from collections.abc import Iterable

_LOOKALIKES = str.maketrans("’‘ʼ\u2010", "'''-", "\xad\u200b\u200e\u200f\u2060\ufeff")
_NEAR = 60  # of 100


def tidied(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def plain(name: str) -> str:
    """What all of a name's look-alikes have in common."""
    return " ".join((name if name.isascii() else unicodedata.normalize("NFKC", name).translate(_LOOKALIKES)).split())


def folded(name: str) -> str:
    return plain(name).casefold()


def did_you_mean(typed: str, names: Iterable[str]) -> str:
    """A sentence that offers the nearest name and ends with a space, or nothing."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(typed, names, scorer=fuzz.WRatio, processor=folded, score_cutoff=_NEAR)
    return f"Did you mean {nearest[0]!r}? " if nearest else ""
