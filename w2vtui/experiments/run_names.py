"""Short names for runs and their texts."""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import PurePath

from w2vtui.files.windows import portable

# Many folders are just called `corpus`, which tells no text from another.
_SAYS_LITTLE = {"corpus", "corpora", "data", "dataset", "docs", "documents", "files", "input", "raw", "text", "texts"}
_SAYS_LITTLE |= {"train", "txt"}


def distinct_names(sources: Collection[str], fewest_parts: int = 1) -> dict[str, str]:
    """For each source, the shortest end of its path that no other has."""
    paths = {source: PurePath(source) for source in sources}
    uses = Counter(path.parts[start:] for path in paths.values() for start in range(len(path.parts)))
    names = {}
    for source, path in paths.items():
        parts = (path.parts[1:] if path.anchor else path.parts) or (source,)
        ends = (parts[-count:] for count in range(fewest_parts, len(parts)))
        names[source] = "/".join(next((end for end in ends if uses[end] == 1), parts))
    return names


def telling_name(source: str, others: Collection[str]) -> str:
    """A text's name without the file's ending, and with its folder if the name alone says little."""
    stem = PurePath(source).name.lstrip(".").partition(".")[0]
    name = distinct_names([source, *others], 2 if stem.casefold() in _SAYS_LITTLE else 1)[source]
    return "-".join([*name.split("/")[:-1][:1], stem])


def slug(name: str) -> str:
    return portable(re.sub(r"\W+", "-", name)[:40].strip("-") or "run")
