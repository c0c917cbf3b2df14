"""Refuses an --exclude that leaves nothing out, since its user believes that those files are gone."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from w2vtui.corpus.locations import locate_source
from w2vtui.corpus.names import did_you_mean
from w2vtui.corpus.patterns import matches
from w2vtui.corpus.readers.base import Report
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.errors import W2VError
from w2vtui.settings import Settings, parts

_ENDING = re.compile(r"\*\.\w+$")


def _names(paths: Sequence[Path], settings: Settings) -> Iterator[str]:
    """All that a pattern could leave out. Archives come last, since they must be unpacked."""
    files = SourceFiles(paths, replace(settings, include="", exclude=""))
    yield from (file.name for file in files.files if not file.named)
    yield from list(files.skipped)
    own = {file.name for file in files.files}
    with closing(files.sources(Report())) as sources:
        yield from (source.name for source in sources if source.name not in own)
    yield from files.skipped


def check_exclusions(sources: Sequence[str], settings: Settings) -> None:
    unused, seen = [pattern for pattern in parts(settings.exclude) if pattern[0] != "^"], set[str]()
    if not unused:
        return
    for name in _names([locate_source(source, lambda _: None)[0] for source in sources], settings):
        if not (unused := [pattern for pattern in unused if not matches(name, pattern)]):
            return
        seen.update(name.split("/"))
    for pattern in unused:
        ending = _ENDING.search(pattern)  # such as *.log, which is often given just in case
        if not ending or any(matches(name, ending[0]) for name in seen):
            hint = did_you_mean(pattern.strip("*/"), sorted(seen - {""}))
            raise W2VError(
                f"--exclude {pattern!r} matches no file.",
                f"{hint}A pattern names files and folders within the corpus's folders and archives.",
            )
