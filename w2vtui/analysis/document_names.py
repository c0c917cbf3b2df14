"""Documents' names, as people type them and as they fit a screen."""

import re

from w2vtui.corpus.documents import Documents
from w2vtui.corpus.names import did_you_mean, folded
from w2vtui.display import listed
from w2vtui.errors import UsageError

_WORD = re.compile(r"[^\s_.,:;/()-]+")
_MOST_COMPARED = 10_000  # names, for a suggestion


def short_name(document: str) -> str:
    """The part of a document's name that tells it from others: its row or title, or else its file."""
    file, _, part = document.partition(": ")
    return part or file.rpartition("/")[2].removesuffix(".txt")


def by_number(document: int) -> str:
    """A name that no other document shares."""
    return f"#{document + 1}"


def _words(name: str) -> list[str]:
    return _WORD.findall(folded(name))


def find_document(documents: Documents, typed: str) -> int:
    """By its number, its name, or words of its name and its fields that no other document has."""
    if (number := re.fullmatch(r"#([1-9]\d{0,11})", typed)) and int(number[1]) <= len(documents):
        return int(number[1]) - 1
    words, name, every = _words(typed) or [typed], documents.name, range(len(documents))

    def described(document: int) -> str:
        return " ".join([name(document), *documents.fields.cells(document)])

    def has_words(text: str) -> bool:
        return all(map(folded(text).__contains__, words))

    found = [at for at in every if has_words(name(at))] or [at for at in every if has_words(described(at))]
    if not found:
        hint = did_you_mean(typed, map(name, every[:_MOST_COMPARED]))
        raise UsageError(f"No document is called “{typed[:100]}”.", f"{hint}`w2vtui documents` lists them.")
    found = (
        [at for at in found if name(at) == typed]
        or [at for at in found if _words(short_name(name(at))) == words]
        or [at for at in found if set(words) <= set(_words(described(at)))]
        or found
    )
    if len(found) > 1:
        names = listed([f"{name(at)} ({by_number(at)})" for at in found], 10)
        raise UsageError(f"“{typed}” fits {len(found):,} documents: {names}.", "Give more of the name, or its #number.")
    return found[0]
