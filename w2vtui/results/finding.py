"""A result, with all that it takes to publish it."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from w2vtui.display import shell_line
from w2vtui.files.windows import portable
from w2vtui.results.charts import AnyChart, Lines, reworded
from w2vtui.results.table import Table, lazily


@dataclass(frozen=True)
class Finding:
    subject: str  # such as "vessel timeline"; files are named after it
    table: Table
    method: str  # some sentences for a paper, and for its figure's caption
    arguments: Sequence[str] = ()  # of the command that repeats it: its name, then all that follows MODEL; or none
    chart: AnyChart | None = None
    as_json: Any = None  # by default, the table's records
    numbers: Table | None = None  # to save beside the figure, where the table has only some of them, or other things
    notes: Sequence[str] = ()
    reads: Sequence[Path] = ()  # files besides the model's own, such as lists of words, which no save may overwrite
    summary: str = ""  # a line that says what was found
    shown: Callable[[], Table] | None = None  # for a person, in place of the table. Blank headings are left out.
    details: Any = None  # what a panel of its own needs to draw it, or to follow it up
    headline: Sequence[str] = ()  # the result in sentences, where the table only gives its parts
    models: Sequence[tuple[Any, Path | None]] = ()  # the other models that it read, each with its file
    asked_of: Path | None = None  # the model's file, which the command names
    is_interim: bool = False  # it rests on weights from the middle of a run, which no file holds
    takes_model: bool = True  # if not, `arguments` are the whole command

    def command(self, model: str | Path | None, **flags: object) -> str:
        """The command that repeats the result, if any does, with those of `flags` that have a value."""
        if not self.arguments:
            return ""
        name, *rest = self.arguments
        end = rest.index("--") if "--" in rest else len(rest)
        given = {word.partition("=")[0] for word in rest[:end]}
        rest[end:end] = [f"--{flag}={value}" for flag, value in flags.items() if value and f"--{flag}" not in given]
        if self.takes_model:
            path = str(model or "MODEL")
            rest.insert(0, f"./{path}" if path.startswith("-") else path)
        return shell_line(["w2vtui", name, *rest])

    def whole_method(self) -> str:
        """As it is handed on: with the software, and without the author's folders."""
        from importlib.metadata import version

        return f"{self._without_folders(self.method)} Computed with w2vtui {version('w2vtui')}.".lstrip()

    def figure(self, title: str = "") -> AnyChart:
        """The chart as it is handed on: with the user's own title, if any, and without their folders."""
        assert self.chart
        chart: AnyChart = reworded(self.chart, self._without_folders)
        return replace(chart, title=title.strip() or chart.title)

    def _without_folders(self, text: str) -> str:
        """Files of one name keep the folder that tells them apart."""
        paths = {path for path in (self.asked_of, *self.reads, *(path for _, path in self.models)) if path}
        for path in sorted(paths, key=lambda path: -len(str(path))):
            if path.is_absolute() and str(path) in text:
                folders = [other.absolute().parent for other in paths if other.name == path.name]
                shared = next((up for up in path.parents if all(each.is_relative_to(up) for each in folders)), None)
                text = text.replace(str(path), str(path.relative_to(shared or path.parent)))
        return text

    def plain(self) -> Any:
        """What JSON and Python give. A list may be lazy."""
        return lazily(self.table.record, self.table.rows) if self.as_json is None else self.as_json

    def file_name(self, ending: str) -> str:
        return file_name(self.subject, ending)


def file_name(subject: str, ending: str) -> str:
    """A name for a result's file. Marks are kept with letters, since they are the vowels of some scripts."""
    words = "".join(sign if unicodedata.category(sign)[0] in "LMN" else " " for sign in subject.lower()).split()
    return portable("-".join(words)[:48].rstrip("-") or "result") + ending


def lines_finding(subject: str, chart: Lines, method: str, arguments: Sequence[str] = (), **more: Any) -> Finding:
    """The finding of a line chart, whose table is the points of its lines."""
    rows = [(series.name, x, y) for series in chart.series for x, y in zip(series.x, series.y, strict=True)]
    return Finding(subject, Table(("series", chart.x_label, chart.y_label), rows), method, arguments, chart, **more)
