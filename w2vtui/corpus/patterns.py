"""Patterns that choose a corpus's files, as in --include, and settings that hold for some files only."""

import codecs
import glob
import re
from fnmatch import fnmatchcase
from functools import lru_cache

from w2vtui.corpus.names import folded
from w2vtui.settings import Settings, parts


def matches(name: str, pattern: str, place: str = "") -> bool:
    """A pattern may match any run of a name's parts: `*.txt`, `drafts`, `early/*`. After ^ it must match the whole of
    the name, or of the file's path.
    """
    if pattern.startswith("^"):
        return any(fnmatchcase(whole, pattern[1:]) for whole in (name, place))
    pattern = pattern.strip("/").removeprefix("./")
    return any(fnmatchcase(f"/{fold(name)}/", f"*/{fold(pattern)}/*") for fold in (str.lower, folded))


def pattern_for(name: str) -> str:
    """Commas part the values of a setting, and spaces at the ends are dropped, so a wildcard stands for those."""
    return re.sub(r",|^[\s^]|\s$", "?", glob.escape(name))


@lru_cache(16)
def _rules(setting: str) -> list[tuple[str, str]]:
    """Those without a pattern first."""
    rules = [
        (pattern.strip(), value.strip()) for pattern, _, value in (rule.rpartition("=") for rule in parts(setting))
    ]
    return sorted(rules, key=lambda rule: bool(rule[0]))


def value_for(name: str, place: str, setting: str) -> str:
    """Of a setting made of VALUE and PATTERN=VALUE. The last that applies wins, and a pattern over none."""
    if "=" not in setting and "," not in setting:
        return setting.strip()
    return next(
        (value for pattern, value in reversed(_rules(setting)) if not pattern or matches(name, pattern, place)), ""
    )


def encoding_of(name: str, place: str, settings: Settings) -> str:
    return codecs.lookup(value_for(name, place, settings.encoding) or "utf-8").name
