"""Words and numbers as people read them."""

import re
import shlex
from collections.abc import Iterable

from w2vtui import system

# Controls, separators of lines, overrides of direction and lone surrogates all disturb a terminal. A stray byte-order
# mark makes two words look alike, and matplotlib cannot write one to a PDF.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's text cannot drive the terminal."""
    if text.isprintable():  # which is much quicker to find out
        return text
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def shell_line(words: Iterable[str]) -> str:
    """A command, or a part of one, that can be pasted into this system's shell."""
    return " ".join(map(_quoted_for_windows if system.IS_WINDOWS else _quoted, words))


def _quoted(word: str) -> str:
    """Characters that would drive a terminal are written as bytes within $'…', which bash and zsh read back."""

    def escaped(match: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in match[0].encode(errors="surrogateescape"))

    if not _UNPRINTABLE.search(word):
        return shlex.quote(word)
    return "$'" + _UNPRINTABLE.sub(escaped, re.sub(r"['\\!]", escaped, word)) + "'"


def _quoted_for_windows(word: str) -> str:
    """For cmd and PowerShell alike. subprocess.list2cmdline would leave < and & bare, and its \\" suits neither."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def short_number(value: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size * 0.9995:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.0f}"


def byte_size(count: float) -> str:
    for size, unit in ((1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")):
        if count >= size * 0.9995:
            return f"{count / size:.3g} {unit}"
    return f"{count:.0f} B"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    if seconds < 120:
        return f"{seconds:.0f} s"
    if seconds < 7200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.0f} h" if seconds < 172_800 else f"{seconds / 86_400:.0f} days"


def rough_duration(seconds: float) -> str:
    """For an estimate, which has no use for tenths."""
    return "<1 s" if seconds < 1 else f"{seconds:.0f} s" if seconds < 10 else duration(seconds)


def counted(count: int, noun: str) -> str:
    """A remark in brackets may follow the noun."""
    noun, bracket, remark = noun.partition(" (")
    return f"{count:,} {noun}{'' if count == 1 else 's'}{bracket}{remark}"


def listed(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def cell_text(value: object) -> str:
    """A value in a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or abs(value) >= 5e-4 else f"{value:.1e}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else printable(str(value))
