"""What the panels of a screen have to give."""

from collections.abc import Callable
from dataclasses import dataclass, replace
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

    @classmethod
    def of(cls, finding: Finding) -> "Result":
        return cls(finding.subject, finding.table, finding)


class ResultSource:
    """A widget whose result the page's Save and Copy offer while it shows. It speaks for the widgets inside it."""

    def result(self) -> Result | None:
        raise NotImplementedError


def is_showing(widget: Widget) -> bool:
    """Under a dialog too. A hidden tab hides only its outermost widget."""
    return widget.is_attached and widget.screen.is_current and all(node.display for node in widget.ancestors_with_self)


def _result_of(panel: Widget) -> Result | None:
    if not all(node.display for node in panel.ancestors_with_self):  # a hidden tab hides only its outermost widget
        return None
    if any(isinstance(node, ResultSource) for node in panel.ancestors):
        return None
    if isinstance(panel, ResultSource):
        result = panel.result()
        if result and hasattr(panel, "whole_table") and result.table.rows:
            result = replace(result, whole_table=panel.whole_table())
        return replace(result, has_focus=panel.has_focus_within) if result and result.table.rows else None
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
    panels = dict.fromkeys(
        node
        for node in [*focused, *screen.query("*")]
        if isinstance(node, ResultSource) or (isinstance(node, Widget) and (node in focused or node.has_class("panel")))
    )
    return [result for panel in panels if isinstance(panel, Widget) and (result := _result_of(panel))]
