"""From the bytes of HTML or XML to a parser's events, within the file and nothing else."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lxml import etree

from w2vtui.corpus.patterns import value_for
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import Source
from w2vtui.corpus.readers.prose import Prose
from w2vtui.errors import W2VError
from w2vtui.settings import parts

# Parsers are given UTF-8, whatever the file says. Without huge_tree, libxml2 limits what entities expand to.
SAFE_XML: dict[str, Any] = {
    "encoding": "utf-8",
    "resolve_entities": "internal",
    "no_network": True,
    "load_dtd": False,
    "huge_tree": False,
}
_DECLARED = re.compile(
    rb"""(?is)\A\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)|<!--.*?(?:-->|\Z)"""
    rb"""|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)"""
)
# As in browsers: pages that say Latin-1 use Windows's quotes, and a declaration that can be read is not in UTF-16.
_MEANT = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "utf-16": "utf-8"}


def _encoding(source: Source) -> str:
    with_patterns = ",".join(rule for rule in parts(source.settings.encoding) if "=" in rule)
    if source.encoding != "utf-8" or value_for(source.name, source.place, with_patterns):
        return source.encoding
    if source.head.startswith(codecs.BOM_UTF8):
        return "utf-8"
    if source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    declared = next((found[found.lastindex] for found in _DECLARED.finditer(source.head) if found.lastindex), b"utf-8")
    try:
        "".encode(name := codecs.lookup(declared.decode()).name)
    except (LookupError, UnicodeError):
        raise W2VError(
            f"{source.name} declares the encoding {declared.decode()}, which is not known.",
            "Name the right one with --encoding.",
        ) from None
    return _MEANT.get(name, name)


def decoded(source: Source) -> io.TextIOWrapper:
    """By the encoding that the user gave, or that the file declares, or as UTF-8."""
    encoding = _encoding(source)
    return io.TextIOWrapper(source.stream, "utf-8-sig" if encoding == "utf-8" else encoding)


@contextmanager
def explaining_xml_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        problem = re.sub(r",? (see|use|try) (xmlCtxt|XML_PARSE).*|, line \d+, column \d+$", "", error.msg).strip(" .\n")
        if "amplification" in problem or "entity reference loop" in problem:
            raise W2VError(f"{source.name} has entities that expand past the limit.", "Write them out.") from None
        remedy = "Write the entity out: other files are never opened." if "Entity '" in problem else "Mend it there."
        raise W2VError(f"{source.name} is broken XML at line {error.lineno or 1:,}: {problem}.", remedy) from None


def feed_by_line(source: Source, parser: Any, prose: Prose) -> Iterator[None]:
    """So that each event has its line, which lxml does not tell a target. Pauses after every chunk's worth."""
    file, size = decoded(source), 0
    for line in iter(lambda: file.readline(base.CHUNK), ""):
        if "\0" in line:
            if 4 * line.count("\0") > len(line):  # as in UTF-16 that is read as something else
                raise UnicodeError("zero bytes")
            raise W2VError(f"{source.name} has a zero byte on line {prose.fed:,}.", "Text has none: delete it.")
        parser.feed(line.encode())
        prose.fed += line.endswith("\n")
        if (size := size + len(line)) >= base.CHUNK:
            size = 0
            yield
    parser.feed(b"\n")  # an empty page is no error
    parser.close()
    yield
