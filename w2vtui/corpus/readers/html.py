"""Web pages."""

from collections.abc import Iterator, Mapping

from lxml import etree

from w2vtui.corpus.readers.base import ExtractedText, Report, UnpackedFile, in_parts
from w2vtui.corpus.readers.markup import Prose, feed_by_line

_BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div", "dl",
    "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
    "legend", "li", "main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
}  # fmt: skip
_UNSEEN = {"title", "template", "noscript", "noframes", "iframe", "svg", "math", "rt", "rp"}
_CONTROLS = {"button", "select", "textarea"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "doc-pagebreak", "doc-noteref"}
_FURNITURE_CLASSES = {"pagenum", "pageno", "fnanchor", "mw-editsection"}


class _Page:
    """A parser's target."""

    def __init__(self, prose: Prose, report: Report) -> None:
        self._prose, self._report = prose, report
        self._skipped = self._preformatted = self._articles = 0  # how many of each are open

    def _reason_to_skip(self, tag: str, attributes: Mapping[str, str]) -> str:
        if tag in ("script", "style"):
            return f"{tag} (HTML)"
        if tag in _UNSEEN or "hidden" in attributes:
            return "element (HTML, not the page's text)"
        is_furniture = (
            tag in ("nav", *_CONTROLS)
            or (tag == "footer" and not self._articles)
            or attributes.get("role") in _FURNITURE_ROLES
            or not _FURNITURE_CLASSES.isdisjoint(attributes.get("class", "").split())
        )
        return "element (HTML navigation, footer, control or page number)" if is_furniture else ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._edge(tag)
        if self._skipped:
            self._skipped += 1
        elif reason := self._reason_to_skip(tag, attributes):
            self._skipped = 1
            self._report.left_out[reason] += 1
        elif tag == "br":
            self._prose.end_line()
        else:
            self._preformatted += tag == "pre"
            self._articles += tag in ("article", "blockquote")

    def end(self, tag: str) -> None:
        if self._skipped:
            self._skipped -= 1
        else:
            self._preformatted -= tag == "pre"
            self._articles -= tag in ("article", "blockquote")
        self._edge(tag)

    def _edge(self, tag: str) -> None:
        self._prose.tag()
        if tag in _BLOCKS and not self._skipped:
            self._prose.end_block()
        elif tag in _CONTROLS:
            self._prose.add(" ")

    def data(self, text: str) -> None:
        if not self._skipped:
            self._prose.add(text, keeps_lines=self._preformatted > 0)

    def comment(self, _: str) -> None:
        self._prose.tag()

    def close(self) -> None:
        """lxml needs a target to have this."""


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    prose = Prose()
    page = _Page(prose, source.report)
    parser = etree.HTMLParser(target=page, encoding="utf-8", no_network=True, huge_tree=True)  # type: ignore[call-overload]
    yield ExtractedText(in_parts(prose.take() for _ in feed_by_line(source, parser, prose)))
