"""Web pages, parsed as a browser parses them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import turbohtml
from turbohtml import Comment, Element, Node, Text

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, in_parts
from w2vtui.corpus.readers.markup import blocks
from w2vtui.corpus.readers.running_text import RunningText
from w2vtui.files.streams import has_suffix

BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
    "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_UNSEEN = {
    "title", "template", "noscript", "noframes", "noembed", "iframe", "svg", "math", "rt", "rp", "audio", "video",
    "datalist",
}  # fmt: skip
_HIDING_STYLE = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_CONTROLS = {"button", "select", "textarea"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "doc-pagebreak", "doc-noteref", "doc-toc"}
_FURNITURE_IN_BOOKS = {"pagebreak", "noteref", "toc"}  # values of epub:type
_FURNITURE_CLASSES = {"pagenum", "pageno", "fnanchor", "mw-editsection"}
_ARTICLES = ":is(article, [role=article]):not(:is(article, [role=article], aside, nav, footer) *)"
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>")


def parse(page: str, is_xhtml: bool = False) -> Element:
    """In XHTML any tag may close itself. In HTML <script/> would swallow the page."""
    root = turbohtml.parse(_SELF_CLOSED.sub(r"<\1\2></\1>", page) if is_xhtml else page, source_locations=True).root
    assert root
    return root


def _is_hidden(element: Element) -> bool:
    """A page that hides its whole body shows it again by a script."""
    hides = element.attr("hidden") not in (None, "until-found") or _HIDING_STYLE.search(element.attr("style") or "")
    return bool(hides) and element.tag not in ("html", "body")


def _reason_to_skip(element: Element) -> str:
    tag = element.tag
    if tag in ("script", "style"):
        return f"{tag} (HTML)"
    if tag in _UNSEEN or _is_hidden(element):
        return "element (HTML, not the page's text)"
    is_furniture = (
        tag in ("nav", *_CONTROLS)
        or (tag == "footer" and not element.closest("article, blockquote"))
        or element.attr("role") in _FURNITURE_ROLES
        or not _FURNITURE_IN_BOOKS.isdisjoint((element.attr("epub:type") or "").split())
        or not _FURNITURE_CLASSES.isdisjoint((element.attr("class") or "").split())
    )
    return "element (HTML navigation, footer, control or page number)" if is_furniture else ""


def _in_paragraphs(elements: Sequence[Element]) -> int:
    return sum(len(paragraph.text.strip()) for element in elements for paragraph in element.iter_elements("p"))


def _content(page: Element) -> list[Element]:
    """The main part and its articles, where the page marks them.

    Sites also mark teasers as articles, so those count only if they hold much of what is written in paragraphs.
    """

    def shown(selector: str, within: Element) -> list[Element]:
        found = [element for element in within.select(selector) if element.text.strip()]
        return [
            one for one in found if not any(isinstance(at, Element) and _is_hidden(at) for at in (one, *one.ancestors))
        ]

    mains = shown(":is(main, [role=main]):not(:is(main, [role=main]) *)", page) or [page]
    articles = [article for main in mains for article in shown(_ARTICLES, main)]
    written = sum(len(article.text.strip()) for article in articles)
    return articles if articles and 2 * written >= _in_paragraphs(mains) - _in_paragraphs(articles) else mains


def write(root: Element, text: RunningText, left_out: Counter[str]) -> Iterator[str]:
    """Adds an element's visible text, and takes it by blocks. It has its own stack, since pages can be deep."""
    stack: list[tuple[Node, bool]] = [(root, False)]
    preformatted = 0
    while stack:
        node, is_end = stack.pop()
        if isinstance(node, Text):
            text.add(node.data, keeps_lines=preformatted > 0)
        elif isinstance(node, Comment):
            text.pass_over(node.data)
        elif isinstance(node, Element):
            tag, place = node.tag, node.source_location
            if not is_end and (reason := _reason_to_skip(node)):
                left_out[reason] += 1
                text.add(" " if tag in _CONTROLS else "")
                is_end = True
            else:
                _mark_edge(tag, is_end, text)
                preformatted += (tag == "pre") * (-1 if is_end else 1)
            if place and (span := place.end_tag if is_end else place.start_tag):
                text.go_to(span.end_line)
            if not is_end:
                stack += [(node, True), *((child, False) for child in reversed(node.children))]
            elif tag in BLOCKS:
                yield from filter(None, [text.take()])
    yield text.take()


def _mark_edge(tag: str, is_end: bool, text: RunningText) -> None:
    if tag in BLOCKS:
        text.end_block()
    elif tag == "br" and not is_end:
        text.end_line()
    elif tag == "sup" and is_end:
        text.end_raised()
    elif tag == "sup":
        text.begin_raised()


def _visible(source: UnpackedFile) -> Iterator[str]:
    markup, size = [], 0
    for block in blocks(source):
        markup.append(block)
        step(source.name, size := size + len(block))
    page = parse("".join(markup), has_suffix(source.name, ".xhtml") or source.start.lstrip().startswith("<?xml"))
    text, content = RunningText(), _content(page)
    if content != [page]:
        source.report.left_out["page's surround (HTML, outside its article)"] += 1
    for element in content:
        text.end_block()
        yield from write(element, text, source.report.left_out)


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    yield ExtractedText(in_parts(_visible(source)))
