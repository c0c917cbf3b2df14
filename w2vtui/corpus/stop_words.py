"""The words that a user's list leaves out of a model."""

import re
from pathlib import Path

from w2vtui.corpus.patterns import encoding_of
from w2vtui.display import counted, listed
from w2vtui.lists.list_text import list_in_file, text_of_list
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer

_LONE_SIGNS = re.compile(r"^[^\w\s]+$", re.MULTILINE)  # such as , or #, which in other lists part words or comment


def _entries(settings: Settings) -> list[list[str]]:
    """The tokens of each."""
    if not settings.stop_words:
        return []
    path = Path(settings.stop_words)
    encoding = encoding_of(path.name, str(path), settings)
    text = text_of_list(path, encoding)
    entries = list(list_in_file(path, text, encoding).words)
    # Several words on a line are a phrase, unless most lines are so, or the list is Snowball's.
    if 2 * sum(entry.count(" ") > 1 for entry in entries) > len(entries) or re.search(r"(?m)^\s*\|\s+\w", text):
        entries = [word for entry in entries for word in entry.split()]
    entries += _LONE_SIGNS.findall(text)
    return list(filter(None, map(Tokenizer.of(settings).tokens, dict.fromkeys(entries))))


def stop_words(settings: Settings) -> frozenset[str]:
    """Spelled as the corpus is. An entry of several words stands for their phrase, and for none of them alone."""
    return frozenset(map(Tokenizer.of(settings).phrase, _entries(settings)))


def stop_words_notes(settings: Settings) -> list[str]:
    """How many were read, so that a list that was misread shows."""
    if not settings.stop_words:
        return []
    entries = sorted(set(map(tuple, _entries(settings))))
    note = f"Read {counted(len(entries), 'stop word')} from {Path(settings.stop_words).name}."
    if phrases := [" ".join(entry) for entry in entries if len(entry) > 1]:
        note += f" Those of several words go only where they are joined as one: {listed(phrases, 3)}."
    return [note]
