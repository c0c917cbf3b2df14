"""MediaWiki dumps, and what WikiExtractor makes of them. Each page is a document, of which only the prose is kept."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

import mwparserfromhell
from lxml import etree
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from w2vtui.bounded.child import step
from w2vtui.bounded.pool import mapped
from w2vtui.corpus.readers.base import NEXT_PARAGRAPH, ExtractedText, UnpackedFile, in_parts
from w2vtui.corpus.readers.markup import SAFE_XML, decoded, explaining_xml_errors, raise_logged_error
from w2vtui.errors import W2VError

# The parser is slow, and takes a table or a reference with one flaw in it for text. So these go first, as MediaWiki
# itself takes them out before it parses, and plain links are spared the parser too.
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_EXTENSION = re.compile(
    r"(?i)<(ref|references|gallery|imagemap|math|chem|score|timeline|graph|mapframe|syntaxhighlight|source|hiero"
    r"|templatedata|includeonly|maplink|inputbox|ce|categorytree|indicator)\b"
    r"[^<>]*?(?:/>|>[^<]*+(?:<(?!/?\1\b)[^<]*+)*+</\1\s*>)"
)
_TABLE_EDGE = re.compile(r"\n(?:[ \t:]*+(\{\|)|[ \t]*+(\|\})(?!\})|(?===))")
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]*+\|)?([^\[\]{}|:\n]*+)\]\]")
_SWITCH = re.compile(r"__[A-Z][A-Z_]*?__")
_QUOTES = re.compile(r"(''+)")
_VARIANTS = re.compile(r"-\{(?:([A-Za-z;-]{0,9})\|)?(?:\s*[a-z]{2}-?[a-z]*\s*:([^;{}]*+)[^{}]*+|([^{}]*+))\}-")
_STRAY_TAG = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_MEDIA = re.compile(r"(?i)\.(jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf|djvu)$")
_BLOCKS = {"li", "dd", "dt", "p", "div", "blockquote", "hr", "center"}
_BREAK = "\n\n"
_BATCH = 2**19  # characters of wikitext
_BATCHES_HERE = 2  # so that a small dump starts no further process
_FILES_AND_CATEGORIES = ("-2", "6", "14")  # namespaces
_REDIRECT = re.compile(r"(?i)\s*#redirect\s*:?\s*\[\[")
_DOC = re.compile(r'<doc\s[^>]*?\btitle="(.*?)"(?:\s+\w+="[^"]*")*\s*>')


def _without_tags(text: str) -> str:
    return _STRAY_TAG.sub(" ", text)


def _without_quotes(line: str) -> str:
    """Two apostrophes mark italics, three bold, and five both. Any others are text, by MediaWiki's rules."""
    pieces = _QUOTES.split(line)
    texts, runs = pieces[::2], [len(run) for run in pieces[1::2]]
    marks = [3 if run == 4 else min(run, 5) for run in runs]
    if sum(mark != 3 for mark in marks) % 2 and sum(mark != 2 for mark in marks) % 2:
        # One bold mark is an apostrophe and italics: after a word of one letter if any is, else after a longer one.
        bold = (at for at, mark in enumerate(marks) if mark == 3)
        at = min(bold, key=lambda at: (texts[at][-1:] == " ", texts[at][-2:-1] != " "), default=None)
        if at is not None:
            marks[at] = 2
    return "".join(text + "'" * (run - mark) for text, run, mark in zip(texts, runs, marks, strict=False)) + texts[-1]


def _without_styles(text: str) -> str:
    """Of a word that is given in several variants of its language, as -{zh-cn:…;zh-tw:…}-, the first is kept."""
    text = _VARIANTS.sub(lambda found: "" if found[1] in ("H", "T", "-") else found[2] or found[3] or "", text)
    lines = _SWITCH.sub("", text).split("\n")
    return "\n".join(_without_quotes(line) if "'''" in line else line.replace("''", "") for line in lines)


def _without_tables(text: str, left_out: Counter[str]) -> str:
    """The text without its tables. A heading ends one that is open, since a template may have closed it."""
    kept = []
    depth = 0
    start = 0
    for edge in _TABLE_EDGE.finditer(text := "\n" + text):
        if edge[1]:
            if not depth:
                kept.append(text[start : edge.start()])
                left_out["table (wiki)"] += 1
            depth += 1
        elif depth:
            depth, start = depth - 1 if edge[2] else 0, edge.end()
    return _BREAK.join(kept if depth else [*kept, text[start:]])


def _shown(code: Wikicode, hidden: frozenset[str], left_out: Counter[str]) -> Iterator[str]:
    for node in code.nodes:
        if isinstance(node, nodes.Text):
            yield _without_tags(node.value)
        elif isinstance(node, nodes.Template):
            left_out["template (wiki)"] += 1
            yield " "
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize().encode(errors="ignore").decode()  # a number may name half a character
        elif isinstance(node, nodes.Wikilink):
            prefix, colon, rest = (part.strip() for part in str(node.title).partition(":"))
            is_language = _LANGUAGE.fullmatch(prefix) and node.text is None
            if colon and prefix and (prefix.lower() in hidden or is_language or _MEDIA.search(rest)):
                left_out["link (wiki file, category or language)"] += 1
            else:
                yield from _shown(node.text or node.title, hidden, left_out)
        elif isinstance(node, nodes.ExternalLink) and node.title:
            yield from _shown(node.title, hidden, left_out)
        elif isinstance(node, nodes.Heading):
            yield from (_BREAK, *_shown(node.title, hidden, left_out), _BREAK)
        elif isinstance(node, nodes.Tag):
            if (tag := str(node.tag).lower()) == "table":
                left_out["table (wiki)"] += 1
                yield _BREAK
            elif node.wiki_markup and tag in _BLOCKS:  # a list's item, which its line's end closes
                yield _BREAK + "\0"
            else:
                edge = _BREAK if tag in _BLOCKS else " " if tag == "br" else ""
                yield from (edge, *_shown(node.contents, hidden, left_out), edge)


def _paragraphs(text: str, hidden: frozenset[str], left_out: Counter[str]) -> list[str]:
    """The prose of one page. `hidden` are the namespaces, in lower case, whose links are not shown in the text."""
    text, count = _EXTENSION.subn("", _COMMENT.sub("", text))
    left_out["reference (wiki, or a formula or gallery)"] += count
    text = _without_styles(_PLAIN_LINK.sub(r"\1", _without_tables(text, left_out)))
    shown = "".join(_shown(mwparserfromhell.parse(text, skip_style_tags=True), hidden, left_out))
    blocks = re.split(r"\n\s*\n", re.sub(r"\0(.*)", rf"\1{_BREAK}", shown).replace("\0", ""))
    return [paragraph for block in blocks if (paragraph := " ".join(block.split()))]


class _Pages(NamedTuple):
    file: str
    hidden: frozenset[str]
    pages: list[tuple[str, str]]  # title and wikitext


def _elements(source: UnpackedFile, blocks: Iterator[str]) -> Iterator[etree._Element]:
    """A dump's elements. Each is emptied once it has been seen, so that memory stays level."""
    parser = etree.XMLPullParser(tag=("{*}namespace", "{*}page", "{*}revision"), **SAFE_XML)
    with explaining_xml_errors(source):
        for block in chain(blocks, [""]):
            if block:
                parser.feed(block.encode())
            elif (root := etree.QName(parser.close()).localname) != "mediawiki":
                raise W2VError(f"{source.name} is not a MediaWiki dump: it starts with <{root}>.")
            raise_logged_error(parser)
            for _, element in parser.read_events():
                assert isinstance(element, etree._Element)
                yield element
                element.clear()
                if (before := element.getprevious()) is not None and before.tag == element.tag:
                    before.getparent().remove(before)  # type: ignore[union-attr]


def _batches(source: UnpackedFile, blocks: Iterator[str]) -> Iterator[_Pages]:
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
                yield _Pages(source.name, hidden, pages)
                pages, size = [], 0
    yield _Pages(source.name, hidden, pages)


def _prose(batch: _Pages) -> tuple[list[tuple[str, list[str]]], Counter[str]]:
    pages, left_out = [], Counter[str]()
    for title, text in batch.pages:
        step(f"The page {title} of {batch.file}", len(text))
        pages.append((title, _paragraphs(text, batch.hidden, left_out)))
    step(batch.file)
    return pages, left_out


def _dump(source: UnpackedFile, blocks: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    batches = _batches(source, blocks)
    with closing(mapped(source.name, _prose, batches)) as later:
        for pages, left_out in chain(map(_prose, islice(batches, _BATCHES_HERE)), later):
            source.report.left_out.update(left_out)
            yield from pages


def _extracted(source: UnpackedFile, lines: Iterator[str]) -> Iterator[tuple[str, list[str]]]:
    """The pages of WikiExtractor's output. That only looks like XML: it has no root, and is not always escaped."""
    title = ""
    opened = 0
    paragraphs = list[str]()
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := _DOC.fullmatch(line):
            if opened:
                break
            title = html.unescape(found[1])
            opened = number
            paragraphs = []
        elif line and not opened:
            raise W2VError(f"Line {number:,} of {source.name} is outside any <doc>.", "Extract the dump again.")
        elif line == "</doc>":
            opened = 0
            yield title, paragraphs
        elif line:
            paragraphs.append(_without_tags(html.unescape(line)))
    if opened:
        raise W2VError(f"The <doc> on line {opened:,} of {source.name} has no end.", "Extract the dump again.")


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    file = decoded(source)
    start = file.read(2**12)
    if re.match(r"\s*<doc\s", start):
        pages = _extracted(source, chain((start + file.readline()).removesuffix("\n").split("\n"), file))
    else:
        pages = _dump(source, chain([start or " "], iter(lambda: file.read(2**18), "")))
    for title, paragraphs in pages:
        yield ExtractedText(in_parts([NEXT_PARAGRAPH.join(paragraphs)]), title, {"title": title}, "paragraph")
