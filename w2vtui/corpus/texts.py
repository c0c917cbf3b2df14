"""Finds the texts in a corpus's files: picks each file's reader, and says which files were skipped."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING

from w2vtui.corpus.item_lists import spaced_items
from w2vtui.corpus.read_ahead import ReadAhead
from w2vtui.corpus.readers import gutenberg, in_child, kinds
from w2vtui.corpus.readers import text as plain
from w2vtui.corpus.readers.base import ExtractedText, Report, UnpackedFile, UnreadableError
from w2vtui.corpus.source_files import offering_to_exclude
from w2vtui.errors import LimitError, W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import ITEM_SEPARATORS, Settings

if TYPE_CHECKING:
    from w2vtui.corpus.events import Events


@dataclass(slots=True)
class FoundText:
    file: str
    kind: str
    text: ExtractedText  # its parts raise UnicodeError if the encoding is wrong
    source: UnpackedFile | None = None


def _explained(source: UnpackedFile, parts: Iterable[str]) -> Iterator[str]:
    with offering_to_exclude(source.name, source.named), explaining_read_errors(source.name):
        yield from parts


def _failing(error: UnicodeError) -> Iterator[str]:
    yield ""
    raise error


def _begun(parts: Iterator[str]) -> Iterator[str]:
    """The same parts, with the first already read: until a text is given out, its file can still be skipped."""
    return chain(list(islice(parts, 1)), parts)


def _texts_of(source: UnpackedFile, kind: str, read: Iterator[ExtractedText]) -> Generator[ExtractedText, None, None]:
    try:
        with offering_to_exclude(source.name, source.named), explaining_read_errors(source.name):
            for text in read:
                if kinds.KINDS[kind].may_be_gutenberg:
                    text.parts = gutenberg.without_boilerplate(text.parts, source)
                text.parts = _explained(source, text.parts)
                if text.rows:
                    text.parts = _begun(text.parts)
                yield text
    except UnicodeError as error:  # so that all the files at fault are reported together
        yield ExtractedText(_failing(error))


def _read(
    files: ReadAhead, source: UnpackedFile, kind: str, events: "Events | None", pause: Callable[[], object]
) -> Iterator[ExtractedText]:
    if events:  # a group may go on in a later file, so this holds no document yet
        yield events.gather(source)
    elif kinds.KINDS[kind].in_child:
        yield from in_child.texts_in(files.batches(pause), source.report)
    else:
        yield from kinds.reader(kind)(source)


def _is_damaged_document(source: UnpackedFile, files: ReadAhead, error: W2VError) -> bool:
    """One in a folder, and not a fault of the disk."""
    is_its_own = source.name in error.cause and not isinstance(error.__cause__, OSError)
    return is_its_own and not source.named and kinds.KINDS[files.kind()].in_child


def _with_items(text: ExtractedText, settings: Settings) -> ExtractedText:
    if not settings.group_by and (mark := ITEM_SEPARATORS.get(settings.item_separator)):
        text.parts = spaced_items(text.parts, mark)
    return text


def texts(
    files: ReadAhead, settings: Settings, report: Report, pause: Callable[[], object], sample: bool = False
) -> Generator[FoundText, None, None]:
    """`pause` is called while a parser works, and may raise to stop it. A `sample` comes before a whole pass."""
    events = None
    if settings.group_by:
        from w2vtui.corpus.events import Events

        events = Events(settings, report)
    with closing(files.sources(report, sample)) as sources:
        for source in sources:
            try:
                kind = files.kind()
                if events and kind not in ("table", "json"):
                    report.skipped[source.name] = "not a table"
                    continue
                if kind == "text" and (whole := plain.short_text(source)):
                    yield FoundText(source.name, kind, _with_items(whole, settings), source)
                    continue
                found = _texts_of(source, kind, _read(files, source, kind, events, pause))
                first = list(islice(found, 1))
            except UnreadableError as error:
                if source.named:
                    raise W2VError(f"{source.name} is {error.what}.", error.remedy) from None
                report.skipped[source.name] = error.what
                if error.what != "not text":
                    report.notes.append(f"A skipped file is {error.what}. {error.remedy}")
            except LimitError as error:
                if source.named:
                    raise
                report.skipped[source.name] = f"it {error.reason}"
            except W2VError as error:
                if not _is_damaged_document(source, files, error):
                    raise
                report.skipped[source.name] = error.cause.replace(source.name, "it").rstrip(".")
            else:
                with closing(found):  # a reader may have started processes
                    yield from (
                        FoundText(source.name, kind, _with_items(text, settings), source)
                        for text in chain(first, found)
                    )
    if events:
        yield FoundText(f"events by {settings.group_by}", "table", events.baskets())
