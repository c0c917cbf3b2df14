"""Reads every text of a corpus once, whatever kind of file holds it, and encodes it into a folder of the cache."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from w2vtui import limits
from w2vtui.corpus import corpus as layout
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.encoder import Encoder, TokenTooLongError, mend_broken_words, token_too_long
from w2vtui.corpus.fields import FieldsBuilder
from w2vtui.corpus.readers import gutenberg, kinds
from w2vtui.corpus.readers import text as plain
from w2vtui.corpus.readers.base import NAME_THE_ENCODING, ExtractedText, Report, UnpackedFile, UnreadableError
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.decoding import EncodingError
from w2vtui.display import counted, listed
from w2vtui.errors import LimitError, W2VError
from w2vtui.files.streams import explaining_read_errors, zstd
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import SENTENCE_START
from w2vtui.settings import Settings
from w2vtui.tables.cells import has_joined_items
from w2vtui.tokenizers import STOP, Tokenizer, is_punctuated, lacks_spaces

if TYPE_CHECKING:
    from w2vtui.corpus.events import Events
_BATCH = 2**17  # bytes
_STOP = STOP.encode()
_MOST_HELD = 50  # chunks


@dataclass(slots=True)
class FoundText:
    file: str
    kind: str
    text: ExtractedText  # its parts raise UnicodeError if the encoding is wrong
    source: UnpackedFile | None = None


def _explained(name: str, parts: Iterable[str]) -> Iterator[str]:
    with explaining_read_errors(name):
        yield from parts


def _failing(error: UnicodeError) -> Iterator[str]:
    yield ""
    raise error


def _begun(parts: Iterator[str]) -> Iterator[str]:
    """The same parts, with the first already read: until a text is given out, its file can still be skipped."""
    return chain(list(islice(parts, 1)), parts)


def _texts_of(source: UnpackedFile, kind: str, read: Iterator[ExtractedText]) -> Generator[ExtractedText, None, None]:
    try:
        with explaining_read_errors(source.name):
            for text in read:
                if kinds.KINDS[kind].may_be_gutenberg:
                    text.parts = gutenberg.without_boilerplate(text.parts, source)
                text.parts = _explained(source.name, text.parts)
                if text.rows:
                    text.parts = _begun(text.parts)
                yield text
    except UnicodeError as error:  # so that all the files at fault are reported together
        yield ExtractedText(_failing(error))


def _read(
    source: UnpackedFile, kind: str, events: "Events | None", pause: Callable[[], object]
) -> Iterator[ExtractedText]:
    if events:  # a group may go on in a later file, so this holds no document yet
        yield events.gather(source)
    elif kinds.KINDS[kind].in_child:
        yield from kinds.read_in_child(kind, source, pause)
    else:
        yield from kinds.reader(kind)(source)


def texts(
    files: SourceFiles, settings: Settings, report: Report, pause: Callable[[], object] = lambda: None
) -> Generator[FoundText, None, None]:
    """`pause` is called while a parser works, and may raise to stop it."""
    events = None
    if settings.group_by:
        from w2vtui.corpus.events import Events

        events = Events(settings, report)
    with closing(files.sources(report)) as sources:
        for source in sources:
            try:
                kind = kinds.kind_of(source)
                if events and kind not in ("table", "json"):
                    report.skipped[source.name] = "not a table"
                    continue
                if kind == "text" and (whole := plain.short_text(source)):
                    yield FoundText(source.name, kind, whole, source)
                    continue
                found = _texts_of(source, kind, _read(source, kind, events, pause))
                first = list(islice(found, 1))
            except UnreadableError as error:
                if source.named:
                    raise W2VError(f"{source.name} is {error.what}.", error.remedy) from None
                report.skipped[source.name] = error.what
                if error.what != "not text":
                    report.notes.append(f"For {error.what}: {error.remedy}")
            except LimitError as error:
                if source.named:
                    raise
                report.skipped[source.name] = f"it {error.reason}"
            else:
                with closing(found):  # a reader may have started processes
                    yield from (FoundText(source.name, kind, text, source) for text in chain(first, found))
    if events:
        yield FoundText(f"events by {settings.group_by}", "table", events.baskets())


class Digests:
    """Checksums of a corpus as it was read. If they are those that a model stored, nothing more need be compared."""

    def __init__(self) -> None:
        self._ids = 0
        self._texts: dict[int, int] = {}

    def add(self, text: int, ids: NDArray[np.uint32], chunk: bytes) -> None:
        self._ids = crc32(ids.data, self._ids)
        self._texts[text] = crc32(chunk, self._texts.get(text, 0))

    def of_text(self) -> str:
        """The same however the text was split, and in whatever order its files came."""
        return f"{crc32(np.array(sorted(self._texts.values()), '<u4').data):08x}"

    def of_corpus(self, words: bytes) -> str:
        return f"{self.of_text()}-{crc32(words, self._ids):08x}"


class _Segment(NamedTuple):
    text: int
    chunk: bytes  # empty where it only begins a text
    has_rows: bool


class Writer:
    """Encodes texts into a folder. Small ones are gathered into batches, so that each costs little."""

    def __init__(self, folder: Path, encoder: Encoder, stack: ExitStack) -> None:
        self._ids, self._text, self._frames, self._marks = (
            stack.enter_context((folder / name).open("wb"))
            for name in (layout.IDS, layout.TEXT, layout.FRAMES, layout.MARKS)
        )
        self._encoder, self._helper = encoder, stack.enter_context(ThreadPoolExecutor(1))
        self._pending: Future[None] | None = None
        self._batch: list[_Segment] = []
        self._batch_bytes = self._frame = 0
        self._texts: list[TextEntry] = []
        self._first_lines: list[int] = []
        self._sizes: list[int] = []  # each text's documents
        self._starts = [np.zeros(0, np.int64)]  # of every text, and after every row
        self._lines = [np.zeros(0, np.int64)]  # on which each of those lies
        self._fields = FieldsBuilder()
        self.tokens = self.sentences = 0
        self.digests = Digests()

    def begin(self, found: FoundText, file_hash: str) -> None:
        text, path = found.text, found.source.place if found.source else ""
        has_rows = text.rows is not None
        self._batch.append(_Segment(len(self._texts), b"", has_rows))
        self._texts.append(
            TextEntry(found.file, path, file_hash, found.kind, text.title, text.unit, has_rows, text.row_name, 0)
        )

    def add(self, chunk: bytes) -> None:
        """A chunk ends between two tokens, though not always in white space."""
        if self._batch and self._batch[-1].chunk and not self._batch[-1].chunk[-1:].isspace():
            self._flush()
        self._batch.append(_Segment(len(self._texts) - 1, chunk, self._texts[-1].has_rows))
        self._batch_bytes += len(chunk)
        if self._batch_bytes >= _BATCH:
            self._flush()

    def end(self, found: FoundText) -> None:
        if found.text.rows:
            self._fields.extend(rows := found.text.rows())
            self._sizes.append(rows.length)
        else:
            self._fields.add(found.text.fields)
            self._sizes.append(1)

    def _flush(self) -> None:
        batch = self._batch
        self._batch = []
        self._batch_bytes = 0
        pieces = [segment.chunk or _STOP for segment in batch]  # a STOP parts the texts
        data, edges = b"".join(pieces), np.cumsum([0, *map(len, pieces)])
        line = self._encoder.line
        try:
            ids, marks, token_at = self._encoder.encode(data)
        except TokenTooLongError:
            raise token_too_long(self._texts[max(batch, key=lambda segment: len(segment.chunk)).text].file) from None
        starts, lines = [], []
        for at, (_, chunk, has_rows) in enumerate(batch):
            if not chunk:
                self._first_lines.append(line)
                starts.append(edges[at])
                lines.append(line)
                continue
            if has_rows:
                stops, breaks = (np.flatnonzero(np.frombuffer(chunk, np.uint8) == ord(mark)) for mark in (STOP, "\n"))
                starts += (edges[at] + stops).tolist()
                lines += (line + np.searchsorted(breaks, stops)).tolist()
            line += chunk.count(b"\n") if at + 1 < len(batch) else 0
        self._starts.append(self.tokens + token_at(np.array(starts, np.int64)))
        self._lines.append(np.array(lines, np.int64))
        marks[:, 0] += self.tokens
        self._marks.write(np.column_stack([marks, np.full(len(marks), self._frame)]).tobytes())
        self.tokens += len(ids)
        self.sentences += int(np.count_nonzero(ids >= SENTENCE_START))
        self._frame += 1
        self._wait()
        self._pending = self._helper.submit(self._keep, batch, data, ids, token_at(edges).tolist())

    def _keep(self, batch: list[_Segment], text: bytes, ids: NDArray[np.uint32], firsts: list[int]) -> None:
        """On a second thread, while the next batch is encoded."""
        for at, segment in enumerate(batch):
            if segment.chunk:
                self.digests.add(segment.text, ids[firsts[at] : firsts[at + 1]], segment.chunk)
        self._ids.write(ids.data)
        self._text.write(zstd.compress(text, 1))
        self._frames.write(np.int64(self._text.tell()).tobytes())

    def _wait(self) -> None:
        if self._pending:
            self._pending.result()

    def finish(self) -> Documents:
        if self._batch:
            self._flush()
        self._wait()
        texts = [text._replace(first_line=line) for text, line in zip(self._texts, self._first_lines, strict=True)]
        sizes, has_rows = np.array(self._sizes, np.int64), np.array([text.has_rows for text in texts], bool)
        # Nothing begins after a table's last row, and no row ends before its first.
        ends = np.cumsum(sizes + has_rows)[has_rows]
        starts = np.delete(np.concatenate(self._starts), ends - 1)
        lines = np.delete(np.concatenate(self._lines), ends - 1 - sizes[has_rows])
        text_of = np.repeat(np.arange(len(texts)), sizes)
        assert len(starts) == len(text_of), "a reader's rows and their STOPs disagree"
        lines -= np.array(self._first_lines, np.int64)[text_of]
        return Documents(texts, text_of, np.append(starts, self.tokens), lines, self._fields.finish())


def _chunks(found: FoundText, tokenizer: Tokenizer) -> Iterator[bytes]:
    """The text, cut only between tokens."""
    rest = ""
    for text in found.text.parts:
        rest += text
        if not text:
            yield b""
        elif cut := tokenizer.safe_cut(rest):
            yield rest[:cut].encode()
            rest = rest[cut:]
        elif len(rest) > 4 * limits.TOKEN_BYTES:
            raise token_too_long(found.file)
    if rest:
        yield rest.encode()


def _whole_chunks(found: FoundText, tokenizer: Tokenizer) -> Iterator[bytes]:
    """As `_chunks`, but not cut within a broken word or the like."""
    parts = found.text.parts
    if isinstance(parts, list) and len(parts) == 1 and parts[0].endswith("\n"):  # a short file has no cut
        yield parts[0].encode()
        return
    held: list[bytes] = []
    for chunk in _chunks(found, tokenizer):
        if not chunk:
            yield chunk
            continue
        held.append(chunk)
        end = b"".join(part[-300:] for part in held).decode(errors="ignore")
        if len(held) > _MOST_HELD or not tokenizer.is_unfinished(end):
            yield b"".join(held)
            held.clear()
    yield b"".join(held)


def _sample(files: SourceFiles, settings: Settings, progress: OnProgress) -> str:
    """The beginnings of the first texts."""
    beginnings: list[str] = []
    with closing(texts(files, settings, Report(), lambda: progress(0))) as all_found:
        for found in islice(all_found, 200):
            beginning = ""
            with suppress(UnicodeError):  # reported by the real pass, for all files at once
                for text in found.text.parts:
                    progress(0)
                    if len(beginning := beginning + text) >= 2**15:
                        break
            beginnings.append(beginning[: 2**15])
            if sum(map(len, beginnings)) >= 2**17:
                break
    return "\n".join(beginnings)


def read_into(folder: Path, files: SourceFiles, settings: Settings, progress: OnProgress) -> None:
    tokenizer = Tokenizer.of(settings)
    sample = "" if settings.group_by else _sample(files, settings, progress)
    rule = settings.sentences
    if rule == "auto":
        rule = "punctuation" if is_punctuated(sample) else "line"
    encoder, report = Encoder(tokenizer, rule), Report()
    misread: dict[str, str] = {}  # the encoding that failed, by file
    with ExitStack() as stack:
        writer = Writer(folder, encoder, stack)
        for found in stack.enter_context(closing(texts(files, settings, report, lambda: progress(files.share_read())))):
            writer.begin(found, files.hash if found.source else "")
            try:
                for chunk in _whole_chunks(found, tokenizer):
                    if chunk and not misread:
                        writer.add(chunk)
                    progress(files.share_read())
                writer.end(found)
            except UnicodeError:
                assert found.source
                misread[found.file] = found.source.encoding
        if misread:
            raise EncodingError.of(misread, NAME_THE_ENCODING)
        documents = writer.finish()
    words, counts = mend_broken_words(folder / layout.IDS, encoder.words(), encoder.counts())
    (folder / layout.WORDS).write_bytes(words.replace(b"\n", b"\0"))
    (folder / layout.COUNTS).write_bytes(counts.data)
    documents.write(folder)
    origin = Origin(
        name="",
        sources=[],
        digest=writer.digests.of_corpus(words),
        text_digest=writer.digests.of_text(),
        hashes=documents.hashes(),
        files=dict.fromkeys(report.skipped, "") | {text.file: text.hash for text in documents.texts if text.hash},
        tokens=writer.tokens,
        sentences=writer.sentences,
        sentence_rule=rule,
        rule_was_guessed=settings.sentences == "auto",
        notes=list(_notes(report, sample, settings)),
    )
    layout.write_origin(folder, origin)


def _notes(report: Report, sample: str, settings: Settings) -> Iterator[str]:
    if report.skipped:
        names = [f"{name} ({reason})" for name, reason in report.skipped.items()]
        yield f"Skipped {counted(len(names), 'item')}: {listed(names, 30)}."
    if left_out := +report.left_out:
        yield f"Left out: {listed([counted(count, what) for what, count in left_out.items()], 12)}."
    yield from list(dict.fromkeys(report.notes))[:10]
    if settings.tokenizer == "whitespace" and has_joined_items(sample):
        yield "Items are split at spaces only, so commas and semicolons stay in them. Put spaces in their place."
    if settings.tokenizer != "characters" and lacks_spaces(sample):
        yield (
            "This text is written without spaces, so whole clauses become single tokens. "
            "Use --tokenizer characters, or give pre-split text with spaces between its words."
        )
