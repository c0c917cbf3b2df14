"""TEI: the text of each work, with fields from its header."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from lxml import etree

from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, in_parts
from w2vtui.corpus.readers.markup import (
    SAFE_XML,
    blocks,
    explaining_xml_errors,
    local_name,
    raise_logged_error,
    with_known_entities,
)
from w2vtui.corpus.readers.running_text import RunningText
from w2vtui.corpus.readers.xml_fields import first_text, text_of, work_fields, year_in

_WORKS = ("TEI", "TEI.2")
ROOTS = (*_WORKS, "teiCorpus")
_ABOUT = ("teiHeader", "standOff")  # where the fields come from
_BLOCKS = {
    "ab", "argument", "back", "body", "byline", "castItem", "cell", "closer", "dateline", "div", "docAuthor",
    "docEdition", "docImprint", "epigraph", "front", "head", "item", "label", "lg", "list", "opener", "p", "row", "s",
    "salute", "signed", "sp", "stage", "text", "titlePart", "trailer", "u",
    *(f"div{level}" for level in range(8)),
}  # fmt: skip
_SKIPPED = {
    "note": "note (TEI)",
    "fw": "running head (TEI)",
    "del": "deletion (TEI)",
    "speaker": "speaker's label (TEI)",
    **dict.fromkeys(("figDesc", "desc", "formula", "facsimile", "standOff", "binaryObject"), "description (TEI)"),
}
_AS_WRITTEN = ("sic", "orig", "abbr")  # a choice's editor has usually put something better beside these
_WHOLE_WORDS = re.compile(r"word|line|page|para|span|chapter|lea[fv]")  # in the extent of a gap
# The best first. The date of the electronic edition says nothing of the work, so it is never taken.
_DATES = (
    ".//sourceDesc//*[@type='firstEdition']//date",
    ".//date[@type='firstEdition' or @type='first']",
    *(f".//standOff//event[@type='{event}']" for event in ("print", "premiere", "written")),
    ".//correspAction[@type='sent']//date",
    ".//creation//date",
    ".//sourceDesc//*[@type='printSource']//date",
    ".//sourceDesc//date[not(ancestor::*[@type='digitalSource'] | ancestor::author)]",
)
_WIDEST_RANGE = 10  # years


def _year(header: etree._Element) -> str:
    for date in (date for path in _DATES for date in header.xpath(path)):
        earliest, latest = (year_in(date.get(name, "")) for name in ("notBefore", "notAfter"))
        if year := year_in(date.get("when") or date.get("from", "")):
            return year
        if earliest and latest and int(latest) - int(earliest) > _WIDEST_RANGE:
            return ""
        if year := earliest or year_in(text_of(date, " ")):
            return year
    return ""


def _fields(header: etree._Element) -> dict[str, str]:
    etree.strip_elements(header, "idno", "note", with_tail=False)
    authors = (
        header.xpath(".//titleStmt/author[not(ancestor::sourceDesc)]") or header.xpath(".//sourceDesc//author")[:1]
    )
    return work_fields(
        first_text(header, ".//fileDesc/titleStmt/title[@type='main']", ".//titleStmt/title"),
        (text_of(next(author.iter("persName"), author), " ") for author in authors),
        _year(header),
    )


@dataclass(eq=False)
class _Work:
    title: str
    fields: dict[str, str]
    is_draft: bool  # a <sourceDoc>, which is read only if no <text> follows


@dataclass
class _Choice:
    """A <choice> or an <app>, of which one reading is kept."""

    is_made: bool = False
    readings: int = 0  # that were passed over
    spare: list[str] = field(default_factory=list)  # the text of the first of those


class _Edition:
    """A parser's target."""

    def __init__(self, source: UnpackedFile, text: RunningText) -> None:
        self._left_out, self._text = source.report.left_out, text
        self._open: list[str] = []
        self._builder: etree.TreeBuilder | None = None
        self._header = etree.Element("header")
        self._skipped = self._works = self._raised_at = 0
        self._choices: list[_Choice] = []
        self._is_spare = self._is_in_word = False
        self._work: _Work | None = None  # from its text's start
        self._pieces: list[tuple[_Work, str]] = []
        self.line = 1  # that the parser is being given

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag, parent = local_name(tag), self._open[-1] if self._open else ""
        self._open.append(tag)
        self._text.go_to(self.line)
        if self._builder or (tag in _ABOUT and not self._work):
            self._builder = self._builder or etree.TreeBuilder()
            self._builder.start(tag, dict(attributes))
        elif self._skipped:
            self._skipped += 1
        elif reason := self._reason_to_skip(tag, parent):
            self._skipped = 1
            self._left_out[reason] += 1
        else:
            self._enter(tag, attributes)

    def _reason_to_skip(self, tag: str, parent: str) -> str:
        """Of a choice, the editor's reading is kept, or else the first. An apparatus has its lemma first."""
        if self._choices and (parent == "choice" or tag in ("lem", "rdg")):
            choice = self._choices[-1]
            if choice.is_made or tag in _AS_WRITTEN:
                self._is_spare, choice.readings = not choice.readings, choice.readings + 1
                return "variant (TEI)"
            choice.is_made = True
        if tag == "sourceDoc" and self._work and not self._work.is_draft:
            return "variant (TEI)"
        return _SKIPPED.get(tag, "")

    def _enter(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _WORKS:
            self._header = etree.Element("header")
        elif tag in ("text", "sourceDoc") and (not self._work or (tag == "text" and self._work.is_draft)):
            self._works += not self._work
            fields = _fields(self._header)
            title = (fields["title"] or f"text {self._works}") if self._open[0] == "teiCorpus" else ""
            self._work = _Work(title, fields, is_draft=tag == "sourceDoc")
            self._text.restart()
        elif tag in _BLOCKS:
            self._text.end_block()
        elif tag in ("lb", "pb", "cb"):
            self._is_in_word = attributes.get("break") == "no"
            self._text.wrap(self._is_in_word)
        elif tag in ("l", "line"):
            self._text.end_line()
        elif tag == "gap" and not _WHOLE_WORDS.search(attributes.get("extent", "") + attributes.get("unit", "")):
            self._text.spoil_word()
        elif tag in ("w", "gap", "space"):
            self._text.add(" ")
        elif tag in ("choice", "app"):
            self._choices.append(_Choice())
        elif tag == "hi" and "sup" in attributes.get("rend", "") + attributes.get("rendition", ""):
            self._raised_at = len(self._open)
            self._text.begin_raised()

    def end(self, _: str) -> None:
        if self._raised_at == len(self._open):
            self._raised_at = 0
            self._text.end_raised()
        tag = self._open.pop()
        self._text.go_to(self.line)
        if self._builder:
            self._builder.end(tag)
            if tag in _ABOUT and not any(outer in _ABOUT for outer in self._open):
                self._header.append(self._builder.close())
                self._builder = None
                self._left_out["header (TEI)"] += tag == "teiHeader"
        elif self._skipped:
            self._skipped -= 1
            self._is_spare &= self._skipped > 0
        elif tag in _BLOCKS:
            self._text.end_block()
        elif tag in ("choice", "app"):
            if not (choice := self._choices.pop()).is_made:
                self._text.add("".join(choice.spare))
        elif tag in _WORKS and self._work:
            self._pieces.append((self._work, self._text.take()))
            self._work = None

    def data(self, text: str) -> None:
        if self._builder:
            self._builder.data(text)
        elif self._is_spare:
            self._choices[-1].spare.append(text.replace("\n", " "))
        elif self._work and not self._skipped and not (self._open[-1] in ("choice", "app", "gap") and text.isspace()):
            text = text.lstrip() if self._is_in_word else text
            self._is_in_word &= not text
            self._text.add(text)

    def comment(self, _: str) -> None:
        self._text.go_to(self.line)

    def close(self) -> None:
        """lxml needs a target to have this."""

    def take(self) -> list[tuple[_Work, str]]:
        if self._work and not self._work.is_draft:
            self._pieces.append((self._work, self._text.take()))
        pieces, self._pieces = self._pieces, []
        return pieces


def _pieces(source: UnpackedFile) -> Iterator[tuple[_Work, str]]:
    text = RunningText()
    edition = _Edition(source, text)
    parser = etree.XMLParser(target=edition, **SAFE_XML)  # type: ignore[call-overload]
    with explaining_xml_errors(source):
        for block in blocks(source):
            # By lines, since lxml does not tell a target an event's line.
            for line in with_known_entities(block).encode().splitlines(keepends=True):
                text.last_line = edition.line + 1
                parser.feed(line)
                edition.line += line.endswith(b"\n")
            raise_logged_error(parser)
            yield from edition.take()
        parser.close()
        raise_logged_error(parser)
        yield from edition.take()


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    for work, pieces in groupby(_pieces(source), lambda piece: piece[0]):
        yield ExtractedText(in_parts(text for _, text in pieces), work.title, work.fields)
