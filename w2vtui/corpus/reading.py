"""Reads every text of a corpus once, whatever kind of file holds it, and encodes it into a folder of the cache."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path

from w2vtui import limits
from w2vtui.corpus import corpus as layout
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.encoder import Encoder, mend_broken_words, token_too_long
from w2vtui.corpus.read_ahead import ReadAhead
from w2vtui.corpus.readers.base import NAME_THE_ENCODING, Report
from w2vtui.corpus.readers.wrapping import BOTH, is_unwrapped
from w2vtui.corpus.texts import FoundText, texts
from w2vtui.corpus.writer import Writer
from w2vtui.decoding import EncodingError
from w2vtui.display import counted, listed
from w2vtui.model.record import Origin
from w2vtui.settings import Settings
from w2vtui.terms import Terms
from w2vtui.tokenizers import Tokenizer, is_punctuated

_MOST_HELD = 50  # chunks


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


def _whole_chunks(found: FoundText, terms: Terms) -> Iterator[bytes]:
    """As `_chunks`, but not cut within a term, a broken word or the like."""
    parts = found.text.parts
    if isinstance(parts, list) and len(parts) == 1 and parts[0].endswith("\n"):  # a short file has no cut
        yield parts[0].encode()
        return
    held: list[bytes] = []
    for chunk in _chunks(found, terms.tokenizer):
        if not chunk:
            yield chunk
            continue
        held.append(chunk)
        end = b"".join(part[-300:] for part in held).decode(errors="ignore")
        if len(held) > _MOST_HELD or not (terms.tokenizer.is_unfinished(end) or terms.is_unfinished(end)):
            yield b"".join(held)
            held.clear()
    yield b"".join(held)


def _sample(files: ReadAhead, settings: Settings, progress: OnProgress) -> str:
    """The beginnings of the first texts."""
    beginnings: list[str] = []
    with closing(texts(files, settings, Report(), lambda: progress(0), sample=True)) as all_found:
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


def _has_unwrapped_lines(found: FoundText) -> bool:
    """Other kinds of file say themselves where their blocks end."""
    return found.kind == "text" and found.source is not None and is_unwrapped(found.source.start)


def read_into(folder: Path, files: ReadAhead, settings: Settings, terms: Sequence[str], progress: OnProgress) -> None:
    tokenizer = Tokenizer.of(settings)
    sample = "" if settings.group_by else _sample(files, settings, progress)
    rule = settings.sentences
    if rule == "auto":
        rule = "punctuation" if is_punctuated(sample) else "line"
    heeds_lines = rule == BOTH or (settings.sentences == "auto" and rule == "punctuation")
    encoder, report = Encoder(tokenizer, "punctuation" if heeds_lines else rule, terms), Report()
    misread: dict[str, str] = {}  # the encoding that failed, by file
    with ExitStack() as stack:
        writer = Writer(folder, encoder, stack)
        for found in stack.enter_context(closing(texts(files, settings, report, lambda: progress(files.share_read())))):
            writer.begin(found, files.hash if found.source else "")
            if lines_end := heeds_lines and _has_unwrapped_lines(found):
                rule = BOTH
            try:
                for chunk in _whole_chunks(found, encoder.terms):
                    if chunk and not misread:
                        writer.add(chunk, lines_end)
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
        terms=encoder.terms.among(words.decode().split("\n")) if terms else [],
        files=dict.fromkeys(report.skipped, "") | {text.file: text.hash for text in documents.texts if text.hash},
        tokens=writer.tokens,
        sentences=writer.sentences,
        sentence_rule=rule,
        rule_was_guessed=settings.sentences == "auto",
        notes=list(_notes(report)),
    )
    layout.write_origin(folder, origin)


def _notes(report: Report) -> Iterator[str]:
    if report.skipped:
        names = [f"{name} ({reason})" for name, reason in report.skipped.items()]
        yield f"Skipped {counted(len(names), 'item')}: {listed(names, 30)}."
    if left_out := +report.left_out:
        yield f"Left out: {listed([counted(count, what) for what, count in left_out.items()], 12)}."
    yield from list(dict.fromkeys(report.notes))[:10]
