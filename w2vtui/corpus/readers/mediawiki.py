"""MediaWiki dumps, and what WikiExtractor makes of them. Each page is a document."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from lxml import etree

from w2vtui.bounded.child import step
from w2vtui.bounded.parent import mapped
from w2vtui.corpus.readers import wikitext
from w2vtui.corpus.readers.base import Source, Text
from w2vtui.corpus.readers.extraction import NEXT_PARAGRAPH, in_parts
from w2vtui.corpus.readers.markup import SAFE_XML, decoded, explaining_xml_errors
from w2vtui.errors import W2VError

_BATCH = 2**19  # characters of wikitext
_BATCHES_HERE = 2  # so that a small dump starts no further process
_FILES_AND_CATEGORIES = ("-2", "6", "14")  # namespaces
_REDIRECT = re.compile(r"(?i)\s*#redirect\s*:?\s*\[\[")
_DOC = re.compile(r'<doc\s[^>]*?\btitle="(.*?)"(?:\s+\w+="[^"]*")*\s*>')


class _Batch(NamedTuple):
    file: str
    hidden: frozenset[str]
    pages: list[tuple[str, str]]  # title and wikitext


def _elements(source: Source, blocks: Iterator[str]) -> Iterator[etree._Element]:
    """Each is emptied once it has been seen, so that memory stays level."""
    parser = etree.XMLPullParser(tag=("{*}namespace", "{*}page", "{*}revision"), **SAFE_XML)
    with explaining_xml_errors(source):
        for block in chain(blocks, [""]):
            if block:
                parser.feed(block.encode())
            elif (root := etree.QName(parser.close()).localname) != "mediawiki":
                raise W2VError(f"{source.name} is not a MediaWiki dump: it starts with <{root}>.")
            for error in parser.feed_error_log.filter_from_errors():
                raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                yield element
                element.clear()
                if (before := element.getprevious()) is not None and before.tag == element.tag:
                    before.getparent().remove(before)  # type: ignore[union-attr]


def _batches(source: Source, blocks: Iterator[str]) -> Iterator[_Batch]:
    hidden, namespaces = frozenset({"file", "image", "media", "category"}), set()
    pages: list[tuple[str, str]] = []
    text, size = "", 0
    for element in _elements(source, blocks):
        tag = etree.QName(element).localname
        if tag == "namespace" and element.text:
            namespaces.add(element.text)
            hidden |= {element.text.lower()} if element.get("key") in _FILES_AND_CATEGORIES else set()
        elif tag == "revision":  # the last is the newest
            text = element.findtext("{*}text") or ""
        elif tag == "page":
            title, namespace = element.findtext("{*}title") or "", element.findtext("{*}ns")
            if namespace.strip() != "0" if namespace else ":" in title and title.partition(":")[0] in namespaces:
                source.report.left_out["page (wiki, not an article)"] += 1
            elif element.find("{*}redirect") is not None or _REDIRECT.match(text):
                source.report.left_out["redirect (wiki)"] += 1
            else:
                pages.append((title, text))
            text, size = "", size + len(text) + 100
            if size >= _BATCH:
                yield _Batch(source.name, hidden, pages)
                pages, size = [], 0
    yield _Batch(source.name, hidden, pages)


def _prose(batch: _Batch) -> tuple[list[tuple[str, list[str]]], Counter[str]]:
    pages, left_out = [], Counter[str]()
    for title, text in batch.pages:
        step(f"The page {title} of {batch.file}", len(text))
        pages.append((title, wikitext.paragraphs(text, batch.hidden, left_out)))
    step(batch.file)
    return pages, left_out


def _dump(source: Source, blocks: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    batches = _batches(source, blocks)
    with closing(mapped(source.name, _prose, batches)) as later:
        for pages, left_out in chain(map(_prose, islice(batches, _BATCHES_HERE)), later):
            source.report.left_out.update(left_out)
            yield from pages


def _extracted(source: Source, lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    """It only looks like XML: it has no root, and its text is not always escaped."""
    title, opened, paragraphs = "", 0, list[str]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := _DOC.fullmatch(line):
            if opened:
                break
            title, opened, paragraphs = html.unescape(found[1]), number, []
        elif line and not opened:
            raise W2VError(f"Line {number:,} of {source.name} is outside any <doc>.", "Extract the dump again.")
        elif line == "</doc>":
            opened = 0
            yield title, paragraphs
        elif line:
            paragraphs.append(wikitext.without_tags(html.unescape(line)))
    if opened:
        raise W2VError(f"The <doc> on line {opened:,} of {source.name} has no end.", "Extract the dump again.")


def read(source: Source) -> Iterator[Text]:
    file = decoded(source)
    start = file.read(2**12)
    if re.match(r"\s*<doc\s", start):
        pages = _extracted(source, chain((start + file.readline()).removesuffix("\n").split("\n"), file))
    else:
        pages = _dump(source, chain([start or " "], iter(lambda: file.read(2**18), "")))
    for title, paragraphs in pages:
        yield Text(in_parts([NEXT_PARAGRAPH.join(paragraphs)]), title, {"title": title}, "paragraph")
