"""Drawing under NO_COLOR."""

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter


class EnsureStyle(LineFilter):
    """Textual's monochrome filter fails on a segment with no style, which a widget's own lines may hold."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null(), control) for text, style, control in segments]
