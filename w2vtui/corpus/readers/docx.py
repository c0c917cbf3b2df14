"""Word documents, paragraph by paragraph. Strict Open XML differs from the usual kind only in its namespaces."""

import zipfile
from collections.abc import Iterator

from lxml import etree

from w2vtui.corpus.readers import package
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts
from w2vtui.corpus.readers.package import attribute
from w2vtui.corpus.readers.running_text import RunningText

_OTHERS = {
    "ppt/": ("a PowerPoint file", "Save it as PDF first: soffice --convert-to pdf FILE"),
}
_MARKS = {"tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_COUNTED = {
    "footnoteReference": "footnote (Word)",
    "endnoteReference": "footnote (Word)",
    "commentReference": "comment (Word)",
    "headerReference": "running head (Word)",
    "footerReference": "running head (Word)",
    "del": "deletion (Word)",
    "altChunk": "embedded document (Word)",
    "rt": "ruby reading (Word)",
    "oMath": "formula (Word)",
}
# Word keeps moved text at both places, a text box in two forms, and in pPr the tab stops, which are no tabs.
_NOT_TEXT = ("del", "rt", "oMath", "moveFrom", "Fallback", "pPr")


def _document(archive: zipfile.ZipFile) -> etree._Element:
    folders = {name.partition("/")[0] + "/" for name in archive.namelist()}
    if "word/" not in folders:
        unknown = ("a zip archive, but no Word document", "Unpack it first.")
        raise UnreadableError(*next((other for folder, other in _OTHERS.items() if folder in folders), unknown))
    parts = package.tree(archive, "_rels/.rels")
    targets = (part.get("Target", "") for part in parts if part.get("Type", "").endswith("/officeDocument"))
    return package.tree(archive, next(targets, "word/document.xml").lstrip("/"))


def _write(run: etree._Element, text: RunningText) -> None:
    if attribute(run.find("rPr/vertAlign"), "val") == "superscript":
        text.begin_raised()
    else:
        text.end_raised()
    for item in run:
        if item.tag == "t":
            text.add(item.text or "")
        elif item.tag in ("br", "cr"):
            text.break_line()
        else:
            text.add(_MARKS.get(str(item.tag), ""))


def _paragraphs(document: etree._Element) -> Iterator[str]:
    """Those of tables and text boxes too. A text box follows the paragraph that it is anchored in."""
    text = RunningText(by_paragraph=True)
    for paragraph in document.iter("p"):
        for run in paragraph.iter("r"):
            if next(run.iterancestors("p")) is paragraph:
                _write(run, text)
        text.end_block()
        yield from filter(None, [text.take()])


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    with package.opened(source, "a Word document", "Open it and save it again as .docx.") as archive:
        document = _document(archive)
    source.report.left_out.update(_COUNTED[str(item.tag)] for item in document.iter(*_COUNTED))
    etree.strip_elements(document, *_NOT_TEXT)
    for run in document.xpath("//r[rPr/vanish]"):
        if attribute(run.find("rPr/vanish"), "val") not in ("0", "false", "off"):
            source.report.left_out["run of hidden text (Word)"] += 1
            run.clear()
    yield ExtractedText(in_parts(_paragraphs(document)), unit="paragraph")
