"""Textual's screenshots as one small SVG that plays them in turn. A line that stays the same is stored once."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from html import escape

from lxml import etree

CELL_WIDTH, CELL_HEIGHT, MARGIN = 12.2, 24.4, 12  # the first two are Rich's
FONT = "20px Menlo, 'DejaVu Sans Mono', Consolas, monospace"

Frame = tuple[str, float]  # a screenshot, and its seconds


def _parts(screenshot: str) -> tuple[list[etree._Element], list[etree._Element], dict[str, str]]:
    terminal = etree.fromstring(screenshot.encode()).findall("{*}g")[-1]
    styles = dict(re.findall(r"\.(\S+-r\d+) \{ (.*?) \}", screenshot))
    return list(terminal.iter("{*}rect")), list(terminal.iter("{*}text")), styles


def _lines(screenshot: str, ground: str, classes: dict[str, int]) -> dict[int, str]:
    rects, texts, styles = _parts(screenshot)
    lines = defaultdict[int, str](str)
    for rect in rects:
        x, y, width, fill = map(rect.attrib.__getitem__, ("x", "y", "width", "fill"))
        if fill != ground:
            lines[int(float(y) // CELL_HEIGHT)] += f'<rect x="{x}" y="1" width="{width}" height="25" fill="{fill}"/>'
    for text in texts:
        x, y, width, style = map(text.attrib.__getitem__, ("x", "y", "textLength", "class"))
        if (text.text or "").strip():
            number = classes.setdefault(styles[style], len(classes))
            lines[int(float(y) // CELL_HEIGHT)] += (
                f'<text class="s{number}" x="{x}" y="20" textLength="{width}">{escape(text.text, False)}</text>'
            )
    return lines


def _timing(frames: Sequence[Frame]) -> str:
    """Where nothing may move, the last frame stands."""
    total, start, rules = sum(seconds for _, seconds in frames), 0.0, []
    for number, (_, seconds) in enumerate(frames):
        shown = f"{start / total:.2%}{{opacity:1}}{(start + seconds) / total:.2%},to{{opacity:0}}"
        rules.append(f"#f{number}{{animation:f{number} {total:.1f}s step-end infinite}}")
        rules.append(f"@keyframes f{number}{{from{{opacity:0}}{shown}}}")
        start += seconds
    return f"@media not (prefers-reduced-motion:reduce){{{''.join(rules)}}}" if len(frames) > 1 else ""


def film(frames: Sequence[Frame], columns: int, rows: int) -> str:
    ground = Counter(rect.attrib["fill"] for rect in _parts(frames[0][0])[0]).most_common(1)[0][0]
    classes, stored, groups = dict[str, int](), dict[str, int](), []
    for number, (screenshot, _) in enumerate(frames):
        uses = "".join(
            f'<use href="#l{stored.setdefault(line, len(stored))}" y="{row * CELL_HEIGHT:.1f}"/>'
            for row, line in _lines(screenshot, ground, classes).items()
        )
        groups.append(f'<g id="f{number}" opacity="{int(number == len(frames) - 1)}">{uses}</g>')
    styles = "".join(f".s{number}{{{style}}}" for style, number in classes.items())
    size = f"{columns * CELL_WIDTH + 2 * MARGIN:.0f} {rows * CELL_HEIGHT + 2 * MARGIN:.0f}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" viewBox="0 0 {size}">',
            f"<style>text{{font:{FONT}}}{styles}{_timing(frames)}</style>",
            f'<rect width="100%" height="100%" rx="8" fill="{ground}"/><defs>',
            *(f'<g id="l{number}">{line}</g>' for line, number in stored.items()),
            f'</defs><g transform="translate({MARGIN},{MARGIN})">',
            *groups,
            "</g></svg>\n",
        ]
    )
