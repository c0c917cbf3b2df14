"""Styled text. Textual reads plain strings as markup, so users' text reaches a widget only through here."""

from dataclasses import dataclass
from functools import cache

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget

from w2vtui.display import printable

_NAMES = ("primary", "accent", "success", "warning", "error", "secondary", "foreground", "background")


@dataclass(frozen=True)
class Palette:
    """The theme's colours, as Rich styles."""

    primary: str
    accent: str
    good: str
    warning: str
    bad: str
    muted: str
    faint: str
    background: str
    series: tuple[str, ...]


def palette(node: DOMNode) -> Palette:
    variables = node.app.theme_variables
    too_pale = () if node.app.current_theme.dark else ("accent", "success", "warning")  # to be read on a light ground
    return _palette(tuple((name, variables[f"text-{name}" if name in too_pale else name]) for name in _NAMES))


@cache
def _palette(pairs: tuple[tuple[str, str], ...]) -> Palette:
    variables = dict(pairs)

    def colour(name: str) -> str:
        value = Color.parse(variables[name])
        return value.rich_color.name if value.ansi is not None else value.hex6

    ground, ink = (Color.parse(variables[name]) for name in ("background", "foreground"))
    muted, faint = (
        "bright_black" if ground.ansi is not None else ground.blend(ink, share).hex6 for share in (0.7, 0.25)
    )
    named = [colour(name) for name in ("primary", "accent", "success", "warning", "error")]
    series = tuple(dict.fromkeys([*named, colour("secondary"), colour("foreground")]))
    return Palette(*named, muted, faint, colour("background"), series)  # type: ignore[call-arg,arg-type]


def content(value: object, style: str = "") -> Content:
    """Text whose style may name the theme's variables, as "bold $primary" does, and so follows the theme by itself."""
    return Content.styled(printable(str(value)), style) if style else Content(printable(str(value)))


def as_text(text: Text | Content, widget: Widget) -> Text:
    """In today's theme, for a widget that draws its own lines. It takes the ground that it is drawn on."""
    if isinstance(text, Text):
        return text
    converted = Text()
    for part, style in text.render(widget.visual_style, end=""):
        converted.append(part, Style(color=style.rich_style.color) + style.rich_style.without_color)
    return converted


def plain(value: object, style: str = "") -> Text:
    return Text.assemble((printable(str(value)), style))


def word(text: str, style: str = "", query: str | None = None, shown: str | None = None) -> Text:
    """A word that goes to Explore when it is clicked."""
    target = Style(meta={"word": text} if query is None else {"query": query})
    return Text.assemble((printable(shown or text), Style.parse(style) + target))


def ending(name: str, most: int) -> str:
    """The end of a name, in at most so many cells. A trial's name ends with what tells it apart."""
    name = printable(name)
    if cell_len(name) <= most:
        return name
    name = name.partition(": ")[2] or name  # without its sweep's name, a part of which would say nothing
    return "…" + next(name[start:] for start in range(len(name) + 1) if cell_len(name[start:]) < most)


def lines(*parts: Text) -> Text:
    return Text("\n").join(parts)


def bar(share: float, width: int) -> str:
    whole, half = divmod(round(min(max(share, 0), 1) * width * 2), 2)
    return ("━" * whole + ("╸" if half else "")).ljust(width)
