"""Documents that are zip archives of XML: Word, OpenDocument and EPUB."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from w2vtui.bounded.child import step
from w2vtui.corpus.readers.base import UnpackedFile
from w2vtui.corpus.readers.markup import SAFE_BYTES, without_namespaces
from w2vtui.errors import W2VError


@contextmanager
def opened(source: UnpackedFile, what: str, remedy: str) -> Iterator[zipfile.ZipFile]:
    """Within it, a member that is missing or broken is an error that names the file as `what`."""
    with source.seekable() as file:
        step(source.name, file.seek(0, io.SEEK_END))
        try:
            with zipfile.ZipFile(file) as archive:
                yield archive
        except (KeyError, ValueError, RuntimeError, etree.XMLSyntaxError) as error:
            cause = str(error.args[0] if isinstance(error, KeyError) else error).rstrip(".")
            raise W2VError(f"{source.name} cannot be read as {what}: {cause}.", remedy) from None


def tree(archive: zipfile.ZipFile, member: str) -> etree._Element:
    parser = etree.XMLParser(remove_comments=True, remove_pis=True, **SAFE_BYTES)
    with archive.open(member) as content:
        return without_namespaces(etree.parse(content, parser).getroot())


def attribute(element: etree._Element | None, name: str) -> str:
    """In any namespace."""
    found = () if element is None else element.items()
    return next((value for key, value in found if key.rpartition("}")[2] == name), "")
