"""Every text of a corpus, in order, whatever kind of file holds it."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from w2vtui.corpus.readers import gutenberg, kinds
from w2vtui.corpus.readers import text as plain
from w2vtui.corpus.readers.base import Report, Source, Text, UnreadableError
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.errors import W2VError
from w2vtui.files.streams import explaining_read_errors
from w2vtui.settings import Settings


@dataclass(slots=True)
class FoundText:
    file: str
    kind: str
    text: Text  # its parts raise UnicodeError if the encoding is wrong
    source: Source | None = None


def _explained(name: str, parts: Iterable[str]) -> Iterator[str]:
    with explaining_read_errors(name):
        yield from parts


def _failing(error: UnicodeError) -> Iterator[str]:
    yield ""
    raise error


def _texts_of(source: Source, kind: str) -> Generator[Text, None, None]:
    try:
        with explaining_read_errors(source.name):
            for text in kinds.reader(kind)(source):
                parts = gutenberg.without_boilerplate(text.parts, source) if kind in gutenberg.KINDS else text.parts
                text.parts = _explained(source.name, parts)
                yield text
    except UnicodeError as error:  # so that all the files at fault are reported together
        yield Text(_failing(error))


def _readable(files: SourceFiles, report: Report) -> Generator[tuple[Source, str, Iterator[Text]], None, None]:
    with closing(files.sources(report)) as sources:
        for source in sources:
            try:
                kind = kinds.kind_of(source)
                if kind == "text" and (whole := plain.short_text(source)):
                    yield source, kind, iter([whole])
                    continue
                texts = _texts_of(source, kind)
                first = [] if source.settings.group_by else list(islice(texts, 1))
            except UnreadableError as error:
                if source.named:
                    raise W2VError(f"{source.name} is {error.what}.", error.remedy) from None
                report.skipped[source.name] = error.what
                report.notes += [f"For {error.what}: {error.remedy}"] * (error.what != "not text")
            else:
                with closing(texts):  # a reader may have started processes
                    yield source, kind, chain(first, texts)


def texts(files: SourceFiles, settings: Settings, report: Report) -> Generator[FoundText, None, None]:
    with closing(_readable(files, report)) as readable:
        if not settings.group_by:
            for source, kind, found in readable:
                yield from (FoundText(source.name, kind, text, source) for text in found)
            return
        from w2vtui.corpus.events import Events

        events = Events(settings, report)
        for source, kind, _ in readable:
            if kind in ("table", "json"):  # a group may go on in a later file, so these hold no document yet
                yield FoundText(source.name, kind, events.gather(source), source)
            else:
                report.skipped[source.name] = "not a table"
        yield FoundText(f"events by {settings.group_by}", "table", events.baskets())
