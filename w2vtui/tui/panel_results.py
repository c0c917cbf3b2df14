"""What the panels of a screen have to give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table


@dataclass(frozen=True)
class Result:
    subject: str
    table: Table
    finding: Finding | None = None
    whole_table: Callable[[], Table] | None = None  # slow work, where `table` holds only the first rows
    has_focus: bool = False

    @property
    def title(self) -> str:
        return self.subject[:60]


def _result_of(panel: Widget) -> Result | None:
    if not all(node.display for node in panel.ancestors_with_self):  # a hidden tab hides only its outermost widget
        return None
    finding, table = getattr(panel, "finding", None), getattr(panel, "table", None)
    if not (isinstance(table, Table) and table.rows):
        table = finding.table if finding else None
    if not (table and table.rows):
        return None
    subject = finding.subject if finding else Content.from_markup(panel.border_title or "").plain
    whole_table = panel.whole_table() if hasattr(panel, "whole_table") else None
    return Result(subject, table, finding, whole_table, panel.has_focus_within)


def panel_results(screen: Screen[Any]) -> list[Result]:
    """Of each visible panel with a `finding` or a `table`, the one with the focus first."""
    focused = screen.focused.ancestors_with_self if screen.focused else []
    panels = dict.fromkeys(node for node in [*focused, *screen.query(".panel")] if isinstance(node, Widget))
    return list(filter(None, map(_result_of, panels)))
