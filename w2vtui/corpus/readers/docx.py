"""Word documents, paragraph by paragraph."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import NEXT_PARAGRAPH, ExtractedText, UnpackedFile, UnreadableError, in_parts, one_line
from w2vtui.errors import W2VError
from w2vtui.tokenizers import SOFT_BREAK

_OTHERS = {
    "xl/": ("an Excel workbook", "Save the sheet as CSV first: soffice --convert-to csv FILE"),
    "ppt/": ("a PowerPoint file", "Save it as PDF first: soffice --convert-to pdf FILE"),
}
_PARAGRAPH, _TEXT = qn("w:p"), qn("w:t")
_MARKS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_COUNTED = {
    qn("w:footnoteReference"): "footnote (Word)",
    qn("w:endnoteReference"): "footnote (Word)",
    qn("w:commentReference"): "comment (Word)",
    qn("w:headerReference"): "running head (Word)",
    qn("w:footerReference"): "running head (Word)",
    qn("w:del"): "deletion (Word)",
    qn("w:altChunk"): "embedded document (Word)",
}
# Word keeps moved text at both places, and a text box in two forms.
_COPIES = (qn("w:moveFrom"), "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def _check(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        folders = {name.partition("/")[0] + "/" for name in archive.namelist()}
    if "word/" not in folders:
        unknown = ("a zip archive, but no Word document", "Unpack it first.")
        raise UnreadableError(*next((other for folder, other in _OTHERS.items() if folder in folders), unknown))


def _body(source: UnpackedFile) -> etree._Element:
    with source.seekable() as file:
        step(source.name, file.seek(0, io.SEEK_END))
        try:
            _check(file)
            body: etree._Element = docx.Document(file).element.body
        except (OpcError, KeyError, ValueError, AttributeError, RuntimeError, etree.XMLSyntaxError) as error:
            cause = f": {error.msg}" if isinstance(error, etree.XMLSyntaxError) else ""
            raise W2VError(
                f"{source.name} cannot be read as a Word document{cause}.", "Open it and save it again as .docx."
            ) from None
    if next(body.iter(etree.Entity), None) is not None:
        raise W2VError(f"{source.name} has XML entities, which Word never writes.", "Save it again as .docx.")
    return body


def _paragraphs(body: etree._Element) -> Iterator[str]:
    """python-docx's own `paragraphs` and `text` would miss tables, text boxes, form fields and tracked insertions."""
    for paragraph in body.iter(_PARAGRAPH):
        text = "".join(
            _MARKS.get(str(item.tag)) or (item.text or "").replace("\n", " ")
            for item in paragraph.iter(_TEXT, *_MARKS)
            if next(item.iterancestors(_PARAGRAPH)) is paragraph
        )
        if text.strip():
            yield SOFT_BREAK.join(map(one_line, text.split("\n"))) + NEXT_PARAGRAPH


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    body = _body(source)
    source.report.left_out.update(_COUNTED[str(item.tag)] for item in body.iter(*_COUNTED))
    etree.strip_elements(body, qn("w:del"), *_COPIES)
    yield ExtractedText(in_parts(_paragraphs(body)), unit="paragraph")
