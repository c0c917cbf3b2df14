"""OpenDocument text, paragraph by paragraph."""

from collections.abc import Iterator

from lxml import etree

from w2vtui.corpus.readers import elements, package
from w2vtui.corpus.readers.base import ExtractedText, UnpackedFile, UnreadableError, in_parts
from w2vtui.corpus.readers.package import attribute
from w2vtui.corpus.readers.running_text import RunningText

_SKIPPED = {
    "note": "footnote (OpenDocument)",
    "annotation": "comment (OpenDocument)",
    "tracked-changes": "list of changes (OpenDocument)",
    **dict.fromkeys(("title", "desc", "binary-data", "object"), "description (OpenDocument)"),
}
# Marks that may stand within a word.
_MARKS = (
    "ruby-text", "soft-page-break", "bookmark", "bookmark-start", "bookmark-end", "change", "change-start",
    "change-end", "annotation-end",
)  # fmt: skip


def _mark_raised(content: etree._Element) -> None:
    raised = {
        attribute(style.getparent(), "name")
        for style in content.iter("text-properties")
        if attribute(style, "text-position")[:1] not in ("", "0", "-")
        and "sub" not in attribute(style, "text-position")
    }
    for span in content.iter("span"):
        if attribute(span, "style-name") in raised:
            span.tag = "sup"


def read(source: UnpackedFile) -> Iterator[ExtractedText]:
    with package.opened(source, "an OpenDocument text", "Open it and save it again as .odt.") as archive:
        members = archive.namelist()
        if "META-INF/manifest.xml" in members and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise UnreadableError("an OpenDocument text with a password", "Save it again without one.")
        content = package.tree(archive, "content.xml")
    etree.strip_elements(content, *_MARKS, with_tail=False)
    _mark_raised(content)
    text = RunningText(by_paragraph=True)
    for body in content.iter("body"):
        elements.write(body, text, source.report.left_out, lambda element: _SKIPPED.get(str(element.tag), ""))
    yield ExtractedText(in_parts([text.take()]), unit="paragraph")
