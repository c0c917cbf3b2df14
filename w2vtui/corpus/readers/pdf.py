"""The text layer of a PDF, page by page."""

import io
import re
from collections.abc import Iterator
from contextlib import closing
from typing import IO

import pypdfium2
import pypdfium2.raw

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts, one_line
from w2vtui.errors import W2VError
from w2vtui.tokenizers import SOFT_BREAK

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_HYPHEN_MARK = re.compile("[\x02\ufffe]")  # PDFium's, for a hyphen at a line's end, which it has then dropped
_BROKEN = re.compile(r"\b([^\W\d_]++)([-\xad\u2010])([\v\n])([^\W\d_]++)(\S*) ?")
_COMPOUND = re.compile(r"\b(?=([^\W\d_]++-[^\W\d_]++))")


def _opened(source: UnpackedFile, file: IO[bytes]) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(file)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            remedy = "Save a copy without the password: qpdf --decrypt --password=PASSWORD IN.pdf OUT.pdf"
            raise UnreadableError("an encrypted PDF", remedy) from None
        raise W2VError(f"{source.name} is not a PDF, or is damaged or cut short.", "Copy it again.") from None


def _page(source: UnpackedFile, document: pypdfium2.PdfDocument, number: int) -> str:
    try:
        with closing(document[number]) as page, closing(page.get_textpage()) as layer:
            text = layer.get_text_range()
    except pypdfium2.PdfiumError:
        raise W2VError(f"Page {number + 1:,} of {source.name} is damaged.", "Copy the file again.") from None
    lines = _HYPHEN_MARK.sub("-\n", text).translate(_LIGATURES).splitlines()
    return SOFT_BREAK.join(map(one_line, lines)).strip()


def _rejoined(text: str) -> str:
    """A hyphen at a line's end stays only where the document has the same compound within a line, or a name follows."""
    compounds = set(_COMPOUND.findall(text.lower()))

    def whole(found: re.Match[str]) -> str:
        first, hyphen, line_end, second, rest = found.groups()
        stays = hyphen != "\xad" and (f"{first}-{second}".lower() in compounds or second.istitle())
        # Where the word's end was a whole line, the two breaks that now meet must not end the sentence.
        filler = "\xa0" if text.startswith((SOFT_BREAK, "\n"), found.end()) else ""
        return f"{first}{'-' if stays else ''}{second}{rest}{line_end}{filler}"

    return _BROKEN.sub(whole, text)


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    pages = []
    with source.seekable() as file:
        size = file.seek(0, io.SEEK_END)
        step(source.name, size)
        with closing(_opened(source, file)) as document:
            for number in range(len(document)):
                step(source.name, size)
                pages.append(_page(source, document, number))
    if not any(pages):
        raise UnreadableError("a scanned PDF, with no text", "Have its text recognised: ocrmypdf IN.pdf OUT.pdf")
    source.report.left_out["page (PDF, no text)"] += pages.count("")
    text = "\n".join(pages)
    step(source.name, len(text))
    yield ExtractedText(in_parts([_rejoined(text)]), unit="page")
