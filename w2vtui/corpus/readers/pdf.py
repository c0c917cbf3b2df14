"""The text layer of a PDF, page by page."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from typing import IO

import pypdfium2
import pypdfium2.raw

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts
from w2vtui.corpus.readers.pdf_page import PageText
from w2vtui.corpus.readers.prose import is_rubbish
from w2vtui.corpus.readers.running_heads import RUNNING_HEAD, Line, without_running_heads
from w2vtui.errors import W2VError
from w2vtui.tokenizers import SOFT_BREAK

_BROKEN = re.compile(r"\b([^\W\d_]++)([-\xad\u2010])([\v\n])([^\W\d_]++)(\S*) ?")
_FIRST_HALF = re.compile(r"(?<!\S)\S*[^\W\d_][-\xad\u2010]$")
_LINE_BYTES = 20  # that a line counts for in an allowance, besides its text
_EMPTY_PAGE, _RUBBISH_PAGE = "page (PDF, no text)", "page (PDF, unreadable font)"
_COMPOUND = re.compile(r"\b(?=([^\W\d_]++-[^\W\d_]++))")


def _opened(source: UnpackedFile, file: IO[bytes]) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            remedy = "Save a copy without the password: qpdf --decrypt --password=PASSWORD IN.pdf OUT.pdf"
            raise UnreadableError("an encrypted PDF", remedy) from None
        raise W2VError(f"{source.name} is not a PDF, or is damaged or cut short.", "Copy it again.") from None


def _page(source: UnpackedFile, document: pypdfium2.PdfDocument, number: int, left_out: Counter[str]) -> list[Line]:
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            text = PageText(layer)
            if is_rubbish(text.text) and not source.was_trained_on:
                left_out[_RUBBISH_PAGE] += 1
                return []
            lines = text.lines(left_out)
    except pypdfium2.PdfiumError:
        raise W2VError(f"Page {number + 1:,} of {source.name} is damaged.", "Copy the file again.") from None
    left_out[_EMPTY_PAGE] += not lines
    return lines


def _with_notes_first(lines: list[Line]) -> list[str]:
    """Where footnotes stand between the halves of a broken word, its first half is moved to after them."""
    texts = [line.text for line in lines]
    for at in range(len(lines) - 2, -1, -1):
        if lines[at].size > 1.08 * lines[-1].size:
            if half := _FIRST_HALF.search(texts[at]):
                texts[at] = texts[at][: half.start()].rstrip()
                texts.append(half[0])
            break
    return texts


def _is_head_in_a_word(before: list[str], page: list[str]) -> bool:
    """A head that comes only once, as in a paper of two pages, shows itself by parting a word."""
    if not (before and _FIRST_HALF.search(before[-1]) and len(page) > 1 and page[1][:1].islower()):
        return False
    return page[0][:1].isupper() and not any(word.islower() and len(word) > 3 for word in page[0].split())


def _text(pages: list[list[Line]], left_out: Counter[str]) -> str:
    texts = [_with_notes_first(lines) for lines in without_running_heads(pages, left_out)]
    for before, page in pairwise(texts):
        if _is_head_in_a_word(before, page):
            del page[0]
            left_out[RUNNING_HEAD] += 1
    return "\n".join(SOFT_BREAK.join(filter(None, page)) for page in texts)


def _rejoined(text: str) -> str:
    """A hyphen at a line's end stays only where the document has the same compound within a line, or a name follows."""
    compounds = set(_COMPOUND.findall(" ".join(word for word in text.split() if "-" in word).lower()))

    def whole(found: re.Match[str]) -> str:
        first, hyphen, line_end, second, rest = found.groups()
        stays = hyphen != "\xad" and (f"{first}-{second}".lower() in compounds or second.istitle())
        # Where the word's end was a whole line, the two breaks that now meet must not end the sentence.
        filler = "\xa0" if text.startswith((SOFT_BREAK, "\n"), found.end()) else ""
        return f"{first}{'-' if stays else ''}{second}{rest}{line_end}{filler}"

    return _BROKEN.sub(whole, text)


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    pages = []
    left_out = Counter[str]()
    with source.seekable() as file:
        size = file.seek(0, io.SEEK_END)
        step(source.name, size)
        with closing(_opened(source, file)) as document:
            for number in range(len(document)):
                step(source.name, size)
                pages.append(_page(source, document, number, left_out))
    if left_out[_RUBBISH_PAGE] > sum(map(bool, pages)):
        remedy = "Have its text recognised: ocrmypdf --force-ocr IN.pdf OUT.pdf"
        raise UnreadableError("a PDF whose fonts do not say which letters they draw", remedy)
    if not any(pages):
        raise UnreadableError("a scanned PDF, with no text", "Have its text recognised: ocrmypdf IN.pdf OUT.pdf")
    step(source.name, sum(len(line.text) + _LINE_BYTES for lines in pages for line in lines))
    text = _rejoined(_text(pages, left_out))
    source.report.left_out.update(left_out)
    yield ExtractedText(in_parts([text]), unit="page")
