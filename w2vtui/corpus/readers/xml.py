"""XML. Its root says where the text and the fields lie; of an unknown kind, all the text is read."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

from lxml import etree

from w2vtui.bounded.child import step
from w2vtui.corpus.patterns import pattern_for, value_for
from w2vtui.corpus.readers import elements, html, tei
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts, one_line
from w2vtui.corpus.readers.markup import (
    SAFE_XML,
    blocks,
    explaining_xml_errors,
    local_name,
    raise_logged_error,
    with_known_entities,
    without_namespaces,
)
from w2vtui.corpus.readers.running_text import RunningText
from w2vtui.corpus.readers.xml_fields import first_text, text_of, work_fields, year_in
from w2vtui.display import shell_line

_PHRASE = re.compile(r"[^\W\d_][,.]?\s+[^\W\d_]|[^\W\d_\0-\u0dff]{4}")  # two words, or a script without spaces
_LEAST_PROSE = 0.03  # of the characters at a file's start


@dataclass(frozen=True)
class _Dialect:
    work: str  # the element that is a document
    text: str  # an XPath for its parts that are read
    title: str  # XPaths too
    authors: str
    dates: tuple[str, ...]  # the best first
    others: Mapping[str, str] = field(default_factory=dict)  # further fields
    reason_to_skip: Callable[[etree._Element], str] = lambda _: ""
    rest: str = ""  # what the notes call all that is not read
    holds_html: bool = False  # escaped, as its text

    def fields(self, work: etree._Element) -> dict[str, str]:
        return work_fields(
            first_text(work, self.title),
            map(_person, work.xpath(self.authors)),
            year_in(first_text(work, *self.dates)),
            **{name: first_text(work, path) for name, path in self.others.items()},
        )


def _person(author: etree._Element) -> str:
    given = first_text(author, "given-names | ForeName | first-name")
    family = first_text(author, "surname | LastName | last-name | CollectiveName | nickname")
    return one_line(f"{given} {family}") or text_of(author)


def _skipped_in_jats(element: etree._Element) -> str:
    if element.tag == "xref":
        return "citation (JATS)" if element.get("ref-type") in ("bibr", "fn", "table-fn") else ""
    if element.tag in ("table", "table-wrap-foot", "disp-formula", "inline-formula", "math", "tex-math"):
        return "table or formula (JATS)"
    return (
        "label, note or reference list (JATS)"
        if element.tag in ("label", "object-id", "fn", "ref-list", "back")
        else ""
    )


_META = "front/article-meta"
_JATS = _Dialect(
    "article",
    f"{_META}/title-group/article-title | {_META}/abstract | self::*[front]/*[self::body or self::floats-group]"
    " | self::*[not(front)]",
    f"{_META}/title-group/article-title",
    f"{_META}//contrib[@contrib-type='author' or not(@contrib-type)]//*[self::name or self::collab][1]",
    (f"{_META}/pub-date[not(@pub-type='pmc-release')]/year",),
    {"journal": "front//journal-title", "doi": f"{_META}/article-id[@pub-id-type='doi']"},
    _skipped_in_jats,
    "article's front and back matter (JATS)",
)
_CITATION = "MedlineCitation/Article"
_PUBMED = _Dialect(
    "PubmedArticle",
    f"{_CITATION}/ArticleTitle | {_CITATION}/Abstract/AbstractText",
    f"{_CITATION}/ArticleTitle",
    f"{_CITATION}/AuthorList/Author",
    (f"{_CITATION}/Journal/JournalIssue/PubDate/*[1]",),
    {"journal": f"{_CITATION}/Journal/Title", "pmid": "MedlineCitation/PMID"},
)
# A summary is read only where the whole text is missing.
_POST = "title[1] | {0}[normalize-space()][1] | {1}[not(../{0}[normalize-space()])][1]"
_RSS = _Dialect(
    "item",
    _POST.format("encoded", "description"),
    "title",
    "creator | author[not(../creator)]",
    ("pubDate", "date"),
    holds_html=True,
)
_ATOM = _Dialect(
    "entry", _POST.format("content", "summary"), "title", "author/name", ("published", "updated"), holds_html=True
)
_BOOK = "description/title-info"
_FICTION_BOOK = _Dialect(
    "FictionBook",
    "body[not(@name='notes' or @name='comments')]",
    f"{_BOOK}/book-title",
    f"{_BOOK}/author",
    (f"{_BOOK}/date",),
    reason_to_skip=lambda element: "note (FictionBook)" if element.get("type") == "note" else "",
)
_BY_ROOT = {
    "article": _JATS,
    "pmc-articleset": _JATS,
    "PubmedArticleSet": _PUBMED,
    "rss": _RSS,
    "RDF": _RSS,
    "feed": _ATOM,
    "FictionBook": _FICTION_BOOK,
}


def _beginning(source: UnpackedFile) -> etree._Element | None:
    """As much of the tree as the file's head holds."""
    with suppress(etree.XMLSyntaxError):
        root: etree._Element | None = etree.fromstring(
            source.start.lstrip().encode(), etree.XMLParser(recover=True, **SAFE_XML)
        )
        return root
    return None


def _parsed(source: UnpackedFile, tag: str) -> Iterator[etree._Element]:
    """Each element of that name, which is emptied afterwards so that memory stays level; or else the root."""
    parser = etree.XMLPullParser(tag=f"{{*}}{tag or '-'}", remove_comments=True, remove_pis=True, **SAFE_XML)
    held = 0
    with explaining_xml_errors(source):
        for block in chain(blocks(source), [""]):
            step(source.name, held := held + len(block))
            if block:
                parser.feed(with_known_entities(block).encode())
            else:
                root = parser.close()
            raise_logged_error(parser)
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                yield without_namespaces(element)
                element.clear()
                held = len(block)
    if not tag:
        yield without_namespaces(root)


def _works(source: UnpackedFile, dialect: _Dialect, is_one: bool) -> Iterator[ExtractedText]:
    left_out = source.report.left_out
    for number, work in enumerate(_parsed(source, dialect.work), 1):
        text, fields, parts = RunningText(by_paragraph=True), dialect.fields(work), list[str]()
        for part in work.xpath(dialect.text):
            if dialect.holds_html and not len(part):
                parts += html.write(html.parse(part.text or ""), text, left_out)
            else:
                elements.write(part, text, left_out, dialect.reason_to_skip)
        if dialect.rest:
            left_out[dialect.rest] += 1
        title = "" if is_one else fields["title"] or f"text {number}"
        yield ExtractedText(in_parts([*parts, text.take()]), title, fields, "paragraph")


def _all_text(source: UnpackedFile) -> Iterator[str]:
    text = RunningText()
    for root in _parsed(source, ""):
        elements.write(root, text, source.report.left_out, lambda _: "")
    yield text.take()


def _has_prose(beginning: etree._Element, size: int) -> bool:
    texts = (text_of(element, " ") for element in beginning.xpath("//*[text()[normalize-space()]]"))
    return sum(len(text) for text in texts if _PHRASE.search(text)) >= _LEAST_PROSE * size


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    if not source.head.strip():
        return
    beginning = _beginning(source)
    root = "" if beginning is None else local_name(beginning.tag)
    dialect = _BY_ROOT.get(root)
    if root in tei.ROOTS:
        yield from tei.read(source)
    elif dialect and beginning is not None and next(beginning.iter(f"{{*}}{dialect.work}"), None) is not None:
        yield from _works(source, dialect, is_one=root == dialect.work)
    elif (
        beginning is None  # the parser says what is wrong
        or value_for(source.name, source.place, source.settings.read_as)
        or (root != "svg" and _has_prose(beginning, len(source.start)))
    ):
        yield ExtractedText(in_parts(_all_text(source)))
    else:
        pattern = "*.xml" if source.name.endswith(".xml") and not source.named else pattern_for(source.name)
        rule = shell_line([f"{pattern}=xml"])
        raise UnreadableError("XML with next to no prose", f"To read all the text in it, add --read-as {rule}")
