"""TEI: the text of each work, with fields from its header."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from w2vtui.corpus.patterns import pattern_for, value_for
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts, one_line
from w2vtui.corpus.readers.markup import SAFE_XML, Prose, explaining_xml_errors, feed_by_line, raise_logged_error
from w2vtui.display import shell_line

_WORKS = ("TEI", "TEI.2")
_BLOCKS = {
    "ab", "argument", "back", "body", "byline", "castItem", "cell", "closer", "dateline", "div", "docAuthor",
    "docEdition", "docImprint", "epigraph", "front", "head", "item", "label", "lg", "list", "opener", "p", "row", "s",
    "salute", "signed", "sp", "speaker", "stage", "text", "titlePart", "trailer", "u",
    *(f"div{level}" for level in range(8)),
}  # fmt: skip
_SKIPPED = {
    "note": "note (TEI)",
    "fw": "running head (TEI)",
    "del": "deletion (TEI)",
    "rdg": "variant (TEI)",
    **dict.fromkeys(("figDesc", "desc", "formula", "facsimile", "standOff", "binaryObject"), "description (TEI)"),
}
# The best first. The date of the electronic edition says nothing of the work, so it is never taken.
_DATES = (
    ".//sourceDesc//*[@type='firstEdition']//date",
    ".//date[@type='firstEdition' or @type='first']",
    ".//creation//date",
    ".//sourceDesc//*[@type='printSource']//date",
    ".//sourceDesc//date[not(ancestor::*[@type='digitalSource'])]",
)


def _fields(header: etree._Element) -> dict[str, str]:
    def texts(path: str) -> list[str]:
        return [text for found in header.iterfind(path) if (text := one_line(" ".join(found.itertext())))]

    titles = texts(".//titleStmt/title[@type='main']") + texts(".//titleStmt/title")
    dates = (
        " ".join([*(date.get(name, "") for name in ("when", "from", "notBefore")), *date.itertext()])
        for path in _DATES
        for date in header.xpath(path)
    )
    return {
        "title": titles[0] if titles else "",
        "author": "; ".join(texts(".//titleStmt/author") or texts(".//sourceDesc//author")[:1]),
        "year": next((str(int(year[0])) for date in dates if (year := re.search(r"(?<!\d)\d{4}(?!\d)", date))), ""),
    }


@dataclass(eq=False)
class _Work:
    title: str = ""
    fields: dict[str, str] = field(default_factory=dict)


class _Edition:
    """A parser's target. XML that is not TEI has all its text read, and each element is a block."""

    def __init__(self, source: UnpackedFile, prose: Prose) -> None:
        self._source, self._prose = source, prose
        self._open: list[str] = []
        self._header: etree.TreeBuilder | None = None
        self._skipped = self._works = 0
        self._is_tei = True
        self._is_in_word = False
        self._has_chosen = False
        self._work: _Work | None = None  # from its text's start
        self._fields: dict[str, str] = {}
        self._pieces: list[tuple[_Work, str]] = []

    def _begin(self, root: str) -> None:
        source, self._is_tei = self._source, root in (*_WORKS, "teiCorpus")
        if self._is_tei:
            return
        if not value_for(source.name, source.place, source.settings.read_as):
            rule = shell_line([f"{pattern_for(source.name)}=tei"])
            raise UnreadableError("XML of no known kind", f"To read all the text in it, add --read-as {rule}")
        self._work = _Work()

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = tag.rpartition("}")[2]
        if not self._open:
            self._begin(tag)
        parent = self._open[-1] if self._open else ""
        self._open.append(tag)
        self._prose.tag()
        if not self._is_tei:
            self._prose.end_block()
        elif self._header or tag == "teiHeader":
            self._header = self._header or etree.TreeBuilder()
            self._header.start(tag, dict(attributes))
        elif self._skipped:
            self._skipped += 1
        elif reason := self._reason_to_skip(tag, parent):
            self._skipped = 1
            self._source.report.left_out[reason] += 1
        else:
            self._enter(tag, attributes)

    def _reason_to_skip(self, tag: str, parent: str) -> str:
        """Of a choice, the editor's reading is kept, or else the first."""
        if parent == "choice":
            if tag in ("sic", "orig", "abbr") or self._has_chosen:
                return "variant (TEI)"
            self._has_chosen = True
        return _SKIPPED.get(tag, "")

    def _enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in ("text", "sourceDoc") and not self._work:
            self._works += 1
            title = self._fields.get("title") or f"text {self._works}"
            self._work = _Work(title if self._open[0] == "teiCorpus" else "", self._fields)
            self._prose.restart()
        elif tag in _BLOCKS:
            self._prose.end_block()
        elif tag in ("lb", "pb", "cb") and attributes.get("break") == "no":
            self._prose.join()
            self._is_in_word = True
        elif tag in ("l", "line"):
            self._prose.end_line()
        elif tag in ("lb", "pb", "cb", "w", "gap", "space"):
            self._prose.add(" ")
        elif tag == "choice":
            self._has_chosen = False

    def end(self, _: str) -> None:
        tag = self._open.pop()
        self._prose.tag()
        if self._header:
            self._header.end(tag)
            if tag == "teiHeader":
                self._fields = _fields(self._header.close())
                self._header = None
                self._source.report.left_out["header (TEI)"] += 1
        elif self._skipped:
            self._skipped -= 1
        elif tag in _BLOCKS or not self._is_tei:
            self._prose.end_block()
        elif tag in _WORKS:
            self._gather()
            self._work, self._fields = None, {}

    def data(self, text: str) -> None:
        if self._header:
            self._header.data(text)
        elif self._work and not self._skipped and not (self._open[-1] == "choice" and text.isspace()):
            text = text.lstrip() if self._is_in_word else text
            self._is_in_word &= not text
            self._prose.add(text)

    def comment(self, _: str) -> None:
        self._prose.tag()

    def close(self) -> None:
        """lxml needs a target to have this."""

    def _gather(self) -> None:
        if self._work:
            self._pieces.append((self._work, self._prose.take()))

    def take(self) -> list[tuple[_Work, str]]:
        self._gather()
        pieces, self._pieces = self._pieces, []
        return pieces


def _pieces(source: UnpackedFile) -> Iterator[tuple[_Work, str]]:
    prose = Prose()
    edition = _Edition(source, prose)
    parser = etree.XMLParser(target=edition, **SAFE_XML)  # type: ignore[call-overload]
    with explaining_xml_errors(source):
        for _ in feed_by_line(source, parser, prose):
            raise_logged_error(parser)
            yield from edition.take()


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    for work, pieces in groupby(_pieces(source), lambda piece: piece[0]):
        yield ExtractedText(in_parts(text for _, text in pieces), work.title, work.fields)
