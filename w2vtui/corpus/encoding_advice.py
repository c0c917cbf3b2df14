"""What to tell a user whose files are in another encoding. The advice never touches a file that was read."""

from collections import Counter
from collections.abc import Sequence
from posixpath import dirname
from typing import NamedTuple

from w2vtui.corpus.patterns import matches, pattern_for
from w2vtui.corpus.readers.base import Source
from w2vtui.display import listed, shell_line
from w2vtui.errors import W2VError

_MARKS = {b"\xff\xfe\0\0": "utf-32", b"\0\0\xfe\xff": "utf-32", b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}
_NEXT_TO_TRY = {"utf-8": "cp1252", "cp1252": "latin-1"}


class Misread(NamedTuple):
    name: str
    place: str
    failed: str
    offered: str

    @classmethod
    def of(cls, source: Source) -> "Misread":
        head = source.head
        offers = [encoding for mark, encoding in _MARKS.items() if head.startswith(mark)]
        offers += ["utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"] * (
            4 * head.count(0) > len(head)
        )
        offers += [_NEXT_TO_TRY.get(source.encoding, "utf-8")]
        return cls(
            source.name, source.place, source.encoding, next(offer for offer in offers if offer != source.encoding)
        )


def _pattern(file: Misread, others: Sequence[tuple[str, str]]) -> str:
    """The shortest that spares the others: the file's folder, its name, or its whole path."""
    name, folder = pattern_for(file.name), dirname(file.name)
    for pattern in [*[f"{pattern_for(folder)}/*"] * bool(folder), name, f"^{name}"]:
        if not any(matches(other, pattern, place) for other, place in others):
            return pattern
    return f"^{pattern_for(file.place)}"


def encoding_error(misread: Sequence[Misread], files: Sequence[tuple[str, str]]) -> W2VError:
    """`files` are the names and places of all that were read, well or not."""
    rules: list[str] = []
    for offered in Counter(file.offered for file in misread):
        alike = {(file.name, file.place): file for file in misread if file.offered == offered}
        others, patterns = [file for file in files if file not in alike], list[str]()
        for file in alike.values() if others else ():
            if len(patterns) < 50 and not any(matches(file.name, pattern, file.place) for pattern in patterns):
                patterns.append(_pattern(file, others))
        rules += [f"{pattern}={offered}" for pattern in patterns] or [offered]
    flags = " ".join(f"--encoding {shell_line([rule])}" for rule in rules)
    remedy = f"Name the encoding, with {flags} if that is what it is."
    if len(misread) == 1:
        return W2VError(f"{misread[0].name} is not {misread[0].failed.upper()} text.", remedy)
    named = listed([f"{file.name} (not {file.failed.upper()})" for file in misread], 50)
    return W2VError(f"{len(misread):,} files are in another encoding: {named}.", remedy)
