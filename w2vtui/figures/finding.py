"""A result, with all that it takes to publish it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from w2vtui.display import shell_line
from w2vtui.figures.charts import Chart
from w2vtui.files.table import Table


@dataclass(frozen=True)
class Finding:
    subject: str  # such as "vessel timeline"; files are named after it
    table: Table
    method: str  # a sentence or two for a paper
    arguments: Sequence[str]  # of the command that repeats it: its name, then all that follows MODEL
    chart: Chart | None = None
    as_json: Any = None  # by default, the table's records
    notes: Sequence[str] = ()

    def command(self, model: str | Path | None) -> str:
        name, *rest = self.arguments
        return shell_line(["w2vtui", name, str(model or "MODEL"), *rest])

    def file_name(self, ending: str) -> str:
        return ("-".join(re.findall(r"\w+", self.subject))[:60] or "result") + ending

    def with_matrix(self, matrix: str | None) -> "Finding":
        """Where it was not the model's own."""
        return replace(self, arguments=[*self.arguments, "--matrix", matrix]) if matrix else self
