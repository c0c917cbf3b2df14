"""What the panels of a screen have to give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from textual.screen import Screen
from textual.widget import Widget

from w2vtui.results.finding import Finding
from w2vtui.results.table import Table


@dataclass(frozen=True)
class Result:
    subject: str
    table: Table
    finding: Finding | None = None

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


def panel_results(screen: Screen[Any]) -> list[Result]:
    """Of each source that shows and has rows, the one with the focus first."""

    def sources(widget: Widget) -> Iterator[tuple[Widget, ResultSource]]:
        for child in widget.displayed_children:
            if isinstance(child, ResultSource):
                yield child, child
            else:
                yield from sources(child)

    in_order = sorted(sources(screen), key=lambda pair: not pair[0].has_focus_within)
    return [result for _, source in in_order if (result := source.result()) and result.table.rows]
