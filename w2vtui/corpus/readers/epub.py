"""EPUB books: the files of the spine, in its order."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from urllib.parse import unquote, urldefrag

from lxml import etree

from w2vtui.corpus.readers import html, package
from w2vtui.corpus.readers.base import NEXT_PARAGRAPH, ExtractedText, UnpackedFile, UnreadableError, in_parts
from w2vtui.corpus.readers.markup import blocks
from w2vtui.corpus.readers.running_text import RunningText
from w2vtui.corpus.readers.xml_fields import first_text, text_of, work_fields, year_in
from w2vtui.decoding import HEAD_BYTES
from w2vtui.tokenizers import SOFT_BREAK

_REISSUERS = re.compile(r"gutenberg\.org|standardebooks\.org")  # their dates are the e-book's, not the work's
_PUBLISHED = ("original-publication", "publication", "published", "")  # the events of a date, the best first
_UNKNOWN_YEAR = "101"  # Calibre's


def _fields(book: etree._Element) -> dict[str, str]:
    def is_author(creator: etree._Element) -> bool:
        refined = book.xpath("//meta[@property='role' and @refines=$id]/text()", id=f"#{creator.get('id')}")
        return "aut" in (refined or [package.attribute(creator, "role") or "aut"])

    dates = {package.attribute(date, "event"): year_in(text_of(date)) for date in book.iter("date")}
    is_reissue = any(_REISSUERS.search(text_of(name)) for name in book.iter("identifier"))
    events = _PUBLISHED[:1] if is_reissue else _PUBLISHED
    year = next(filter(None, map(dates.get, events)), "")
    authors = map(text_of, filter(is_author, book.iter("creator")))
    return work_fields(first_text(book, "//title"), authors, "" if year == _UNKNOWN_YEAR else year)


def _spine(book: etree._Element, folder: str) -> list[str]:
    """The members that hold text, less the table of contents."""
    members = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(urldefrag(item.get("href", "")).url)))
        for item in book.iter("item")
        if "nav" not in item.get("properties", "").split() and not item.get("media-type", "").startswith("image/")
    }
    chosen = (members.get(reference.get("idref")) for reference in book.iter("itemref"))
    return list(dict.fromkeys(filter(None, chosen)))


def _is_locked(archive: zipfile.ZipFile, spine: list[str]) -> bool:
    """Books without DRM may have their fonts encrypted."""
    if "META-INF/encryption.xml" not in archive.namelist():
        return False
    references = package.tree(archive, "META-INF/encryption.xml").iter("CipherReference")
    return any(unquote(reference.get("URI", "")) in spine for reference in references)


def _section(source: UnpackedFile, content: bytes) -> str:
    member = replace(source, head=content[:HEAD_BYTES], stream=BytesIO(content))
    page = html.parse("".join(blocks(member)), is_xhtml=True)
    text = "".join(html.write(page, RunningText(by_paragraph=True), source.report.left_out))
    return text.replace(NEXT_PARAGRAPH, 2 * SOFT_BREAK) + NEXT_PARAGRAPH


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    with package.opened(source, "an EPUB book", "Download it again, or convert it with Calibre.") as archive:
        path = package.attribute(package.tree(archive, "META-INF/container.xml").find(".//rootfile"), "full-path")
        book = package.tree(archive, path)
        spine = _spine(book, posixpath.dirname(path))
        if _is_locked(archive, spine):
            raise UnreadableError("an EPUB book with DRM", "Its text is encrypted. Get a copy without DRM.")
        sections = [_section(source, archive.read(member)) for member in spine]
    yield ExtractedText(in_parts(sections), fields=_fields(book), unit="section")
