"""What every line goes through on its way to the terminal."""

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter

from w2vtui.display import printable


def _harmless(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(sign if printable(sign) == sign else "\ufffd" * cell_len(sign) for sign in text)


class DropControls(LineFilter):
    """A text box draws its value as it is, and that may be a paste or a file's name. The line keeps its width."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(_harmless(text), style, control) for text, style, control in segments]


class EnsureStyle(LineFilter):
    """Textual's monochrome filter fails on a segment with no style, which a widget's own lines may hold."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(text, style or Style.null(), control) for text, style, control in segments]
