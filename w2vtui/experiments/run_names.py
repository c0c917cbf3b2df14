"""Names that tell texts apart, since many folders are just called `corpus`."""

from collections.abc import Collection
from pathlib import PurePath

_SAYS_LITTLE = {"corpus", "corpora", "data", "dataset", "docs", "documents", "files", "input", "raw", "text", "texts"}
_SAYS_LITTLE |= {"train", "txt"}


def distinct_name(source: str, others: Collection[str], fewest_parts: int = 1) -> str:
    """The shortest end of its path that no other has."""
    path = PurePath(source)
    parts = path.parts[bool(path.anchor) :] or (source,)
    rivals = [PurePath(other).parts for other in others if other != source]
    for count in range(fewest_parts, len(parts)):
        if all(rival[-count:] != parts[-count:] for rival in rivals):
            return "/".join(parts[-count:])
    return "/".join(parts)


def telling_name(source: str, others: Collection[str]) -> str:
    """Without the file's ending, and with its folder if the name alone says little."""
    stem = PurePath(source).name.lstrip(".").partition(".")[0]
    folders = distinct_name(source, others, 1 + (stem.casefold() in _SAYS_LITTLE)).split("/")[:-1]
    return "-".join([*folders[:1], stem])
