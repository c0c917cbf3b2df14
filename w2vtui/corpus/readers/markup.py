"""From the bytes of HTML or XML to a parser's events, within the file and nothing else, and from those to prose."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import webencodings
from lxml import etree

from w2vtui.corpus.patterns import value_for
from w2vtui.corpus.readers import base
from w2vtui.corpus.readers.base import UnpackedFile
from w2vtui.decoding import TextFile, marked_encoding
from w2vtui.errors import W2VError
from w2vtui.settings import parts
from w2vtui.tokenizers import SOFT_BREAK

_FILLER = "\xa0"  # no token, but it keeps two line ends from ending a sentence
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


class Prose:
    """Gathers the text between tags, so that each word stays on the line where its file has it."""

    def __init__(self) -> None:
        self.fed = 1  # the line that the parser is being given
        self._line = 1  # that of the next text, which a parser may hold back for some lines
        self.restart()

    def restart(self) -> None:
        """For a new document."""
        self._pieces: list[str] = []
        self._written = 1
        self._is_apart, self._breaks = True, 2  # what lies between the last word and the next

    def tag(self) -> None:
        self._line = max(self.fed, self._written)

    def end_line(self) -> None:
        self._is_apart, self._breaks = True, self._breaks + 1

    def end_block(self) -> None:
        self._is_apart, self._breaks = True, 2

    def join(self) -> None:
        """The last word goes on."""
        self._is_apart = self._breaks > 0

    def add(self, text: str, keeps_lines: bool = False) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                self._line = min(self._line + 1, self.fed + 1)  # &#10; is no line of the file
                self._is_apart, self._breaks = True, self._breaks + keeps_lines
            self._is_apart |= line[:1].isspace()
            words = line.split()
            if words and not self._is_apart:
                self._pieces.append(words.pop(0))
            if words:
                self._pieces += [self._gap(), " ".join(words)]
                self._is_apart, self._breaks = False, 0
            self._is_apart |= line[-1:].isspace()

    def _gap(self) -> str:
        line_ends, self._written = "\n" * (self._line - self._written), self._line
        if self._breaks > 1:
            return line_ends + 2 * SOFT_BREAK
        return _FILLER.join(line_ends) or (SOFT_BREAK if self._breaks else " ")

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text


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


def feed_by_line(source: UnpackedFile, parser: Any, prose: Prose) -> Iterator[None]:
    """Feed a parser by lines, since lxml does not tell a target an event's line. Pauses after each chunk."""
    file, size = decoded(source), 0
    for line in iter(lambda: file.readline(base.CHUNK), ""):
        parser.feed(line.encode())
        prose.fed += line.endswith("\n")
        if (size := size + len(line)) >= base.CHUNK:
            size = 0
            yield
    parser.feed(b"\n")  # an empty page is no error
    parser.close()
    yield
