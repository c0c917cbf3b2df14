"""From the bytes of HTML or XML to what a parser takes, within the file and nothing else."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from html.entities import html5
from typing import Any

import webencodings
from lxml import etree

from w2vtui.corpus.patterns import pattern_for, value_for
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import UnpackedFile
from w2vtui.decoding import EncodingError, TextFile, marked_encoding
from w2vtui.display import shell_line
from w2vtui.errors import W2VError
from w2vtui.settings import parts

# Without huge_tree, libxml2 limits what entities expand to.
SAFE_BYTES: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "load_dtd": False, "huge_tree": False}
SAFE_XML: dict[str, Any] = {**SAFE_BYTES, "encoding": "utf-8"}  # for text that we decoded, whatever it declares
_DECLARED = re.compile(
    rb"""(?is)\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)|<!--.*?(?:-->|\Z)"""
    rb"""|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)"""
)
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)(\w{1,32};)")


def _codec(label: str) -> str:
    """What a browser takes a label for. Pages that say Latin-1, for one, use Windows's quotation marks."""
    web = webencodings.lookup(label) or webencodings.lookup(codecs.lookup(label).name)
    name = codecs.lookup(label).name if web is None or web.name == "replacement" else web.codec_info.name
    "".encode(name)  # fails unless it is an encoding of text
    if name.startswith(("utf-16", "utf-32")):  # or the label could not have been read
        return "utf-8"
    return "gb18030" if name == "gbk" else name  # the Encoding Standard gives both one decoder


def decoded(source: UnpackedFile) -> TextFile:
    """A file's text: by its mark, or the encoding that the user gave, or the one that it declares, or as UTF-8."""
    with_patterns = ",".join(rule for rule in parts(source.settings.encoding) if "=" in rule)
    is_given = source.encoding != "utf-8" or value_for(source.name, source.place, with_patterns)
    if not is_given and not marked_encoding(source.head):
        labels = (found[found.lastindex].decode() for found in _DECLARED.finditer(source.head) if found.lastindex)
        label = next(labels, "utf-8")
        try:
            source.encoding = _codec(label)
        except (LookupError, UnicodeError):
            raise W2VError(
                f"{source.name} declares the encoding {label}, which is not known.",
                "Name the right one with --encoding.",
            ) from None
    return source.text()


def blocks(source: UnpackedFile) -> Iterator[str]:
    """A file's text in parts, none of which ends within an entity."""
    given, rule = source.encoding, shell_line([f"{pattern_for(source.name)}=utf-8"])
    file = decoded(source)
    if source.encoding != given and not source.start.isascii() and "\ufffd" not in source.start[:-1]:
        source.report.notes.append(
            f"{source.name} looks like UTF-8, but is read as the {source.encoding.upper()} that it declares. "
            f"If its words are garbled, add --encoding {rule}"
        )
    try:
        while block := file.read(base.CHUNK):
            while "&" in block[-33:].rpartition(";")[2] and len(block) < base.CHUNK + 99 and (more := file.read(1)):
                block += more
            yield block
    except EncodingError:
        if source.encoding == given:
            raise
        raise W2VError(
            f"{source.name} declares the encoding {source.encoding.upper()}, and is in another.",
            f"Name the right one, such as --encoding {rule}. A pattern such as *.html sets it for many files.",
        ) from None


def with_known_entities(text: str) -> str:
    """XML with HTML's entities, such as &eacute;, written as numbers. DTDs define the same, but are never opened."""
    return _ENTITY.sub(lambda found: "".join(f"&#{ord(c)};" for c in html5.get(found[1], "")) or found[0], text)


def local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


def without_namespaces(root: etree._Element) -> etree._Element:
    """Versions and variants of one format mostly differ in these alone."""
    for element in root.iter(etree.Element):
        element.tag = local_name(element.tag)
    return root


@contextmanager
def explaining_xml_errors(source: UnpackedFile) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        problem = re.sub(r",? (see|use|try) (xmlCtxt|XML_PARSE).*|, line \d+, column \d+$", "", error.msg).strip(" .\n")
        if "amplification" in problem or "entity reference loop" in problem:
            raise W2VError(f"{source.name} has entities that expand past the limit.", "Write them out.") from None
        remedy = "Write the entity out: other files are never opened." if "Entity '" in problem else "Mend it there."
        raise W2VError(f"{source.name} is broken XML at line {error.lineno or 1:,}: {problem}.", remedy) from None


def raise_logged_error(parser: Any) -> None:
    """Raise the first error that lxml passed over while it was fed."""
    if error := next(iter(parser.feed_error_log.filter_from_errors()), None):
        raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)
