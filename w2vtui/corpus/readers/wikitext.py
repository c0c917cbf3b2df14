"""The prose of one wiki page."""

import re
from collections import Counter
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

# The parser is slow, and takes a table or a reference with one flaw in it for text. So these go first, as MediaWiki
# itself takes them out before it parses, and plain links are spared the parser too.
_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_EXTENSION = re.compile(
    r"(?i)<(ref|references|gallery|imagemap|math|chem|score|timeline|graph|mapframe|syntaxhighlight|source|hiero"
    r"|templatedata|includeonly)\b[^<>]*?(?:/>|>[^<]*+(?:<(?!/?\1\b)[^<]*+)*+</\1\s*>)"
)
_TABLE_EDGE = re.compile(r"\n(?:[ \t:]*+(\{\|)|[ \t]*+(\|\})(?!\})|(?===))")
_PLAIN_LINK = re.compile(r"\[\[(?:[^\[\]{}|:\n]*+\|)?([^\[\]{}|:\n]*+)\]\]")
_STYLE = re.compile(r"''+|__[A-Z]+__")
_STRAY_TAG = re.compile(r"</?[a-zA-Z][^<>\n]*>")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")
_MEDIA = re.compile(r"(?i)\.(jpe?g|png|svg|gif|tiff?|webp|og[gva]|webm|pdf|djvu)$")
_BLOCKS = {"li", "dd", "dt", "p", "div", "blockquote", "hr", "center"}
_BREAK = "\n\n"


def without_tags(text: str) -> str:
    return _STRAY_TAG.sub(" ", text)


def _without_tables(text: str, left_out: Counter[str]) -> str:
    """A heading ends a table that is still open, since a template may have closed it."""
    kept, depth, start = [], 0, 0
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
            yield without_tags(node.value)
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
                edge = _BREAK if tag in _BLOCKS else " " * (tag == "br")
                yield from (edge, *_shown(node.contents, hidden, left_out), edge)


def paragraphs(text: str, hidden: frozenset[str], left_out: Counter[str]) -> list[str]:
    """`hidden` are the namespaces, in lower case, whose links are not shown in the text."""
    text, count = _EXTENSION.subn("", _COMMENT.sub("", text))
    left_out["reference (wiki, or a formula or gallery)"] += count
    text = _STYLE.sub("", _PLAIN_LINK.sub(r"\1", _without_tables(text, left_out)))
    shown = "".join(_shown(mwparserfromhell.parse(text, skip_style_tags=True), hidden, left_out))
    blocks = re.split(r"\n\s*\n", re.sub(r"\0(.*)", rf"\1{_BREAK}", shown).replace("\0", ""))
    return [paragraph for block in blocks if (paragraph := " ".join(block.split()))]
