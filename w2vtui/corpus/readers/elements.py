"""The text of a tree of XML, where inline tags cut no word."""

import re
from collections import Counter
from collections.abc import Callable

from lxml import etree

from w2vtui.corpus.readers.running_text import RunningText

_INLINE = {
    "abbr", "b", "bold", "code", "em", "emph", "emphasis", "ext-link", "font", "hi", "i", "italic", "named-content",
    "sc", "span", "strike", "strikethrough", "strong", "styled-content", "sub", "subscript", "sup", "superscript",
    "underline", "w", "xref",
}  # fmt: skip
# Blocks even amid text.
_BLOCKS = {
    "boxed-text", "caption", "disp-quote", "div", "fig", "fn", "footnote", "h", "head", "item", "li", "list", "note",
    "p", "para", "table", "table-wrap", "td", "th", "title",
}  # fmt: skip
_LINE_BREAKS = {"br", "break", "lb", "line-break"}
_ELEMENT_SYMBOL = re.compile(r"m?[A-Z][a-z]?\b")  # after a raised number, which makes it an isotope: 18F


def _has_own_text(element: etree._Element) -> bool:
    return any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))


def write(
    root: etree._Element, text: RunningText, left_out: Counter[str], reason_to_skip: Callable[[etree._Element], str]
) -> None:
    """Adds an element as a block. One within it is inline if it stands amid text, or its name is a style's."""

    def add(element: etree._Element, is_block: bool) -> None:  # libxml2 limits the depth to 256
        tag = element.tag
        if is_block:
            text.end_block()
        elif tag in _LINE_BREAKS:
            text.break_line()
        elif tag in ("sup", "superscript") and not _ELEMENT_SYMBOL.match(element.tail or ""):
            text.begin_raised()
        elif tag == "w" or not (element.text or len(element)):
            text.add(" ")
        text.go_to(element.sourceline or 0)
        text.add(element.text or "")
        is_mixed = _has_own_text(element) or not is_block or tag in ("p", "para", "h")
        for child in element:
            if reason := reason_to_skip(child):
                left_out[reason] += 1
                text.pass_over("".join(child.itertext()))
                text.add(" ")
            else:
                add(child, child.tag in _BLOCKS or not (is_mixed or child.tag in _INLINE))
            text.add(child.tail or "")
        if is_block:
            text.end_block()
        elif tag in ("sup", "superscript"):
            text.end_raised()

    add(root, is_block=True)
