"""Reads a corpus's documents once, into a folder of the cache."""

import json
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from w2vtui import limits
from w2vtui.corpus import corpus as layout
from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.digests import Digests
from w2vtui.corpus.documents import SourceFiles, encoding_of
from w2vtui.corpus.encoder import Encoder, token_too_long
from w2vtui.corpus.texts import Text, texts
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import zstd
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import SENTENCE_START
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer, is_punctuated, lacks_spaces


def _chunks(document: Text, tokenizer: Tokenizer) -> Iterator[bytes]:
    """The document's text, cut only between tokens."""
    rest = ""
    for text in document.parts:
        rest += text
        if not text:
            yield b""
        elif cut := tokenizer.safe_cut(rest):
            yield rest[:cut].encode()
            rest = rest[cut:]
        elif len(rest) > 4 * limits.TOKEN_BYTES:
            raise token_too_long(document.name)
    if rest:
        yield rest.encode()


def _sample(files: SourceFiles, settings: Settings) -> str:
    """The beginnings of the first documents."""
    beginnings: list[str] = []
    with closing(texts(files, settings)) as documents:
        for document in islice(documents, 200):
            beginning = ""
            with suppress(UnicodeError):  # reported by the real pass, for all files at once
                for text in document.parts:
                    if len(beginning := beginning + text) >= 2**15:
                        break
            beginnings.append(beginning[: 2**15])
            if sum(map(len, beginnings)) >= 2**17:
                break
    return "\n".join(beginnings)


class _Output:
    """The files that grow as text is read."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._ids, self._text, self._frames, self._marks = (
            stack.enter_context((folder / name).open("wb"))
            for name in (layout.IDS, layout.TEXT, layout.FRAMES, layout.MARKS)
        )
        self._helper = stack.enter_context(ThreadPoolExecutor(1))
        self._pending: Future[None] | None = None
        self.tokens = self.sentences = self._frame = 0
        self.digests = Digests()

    def add(self, document: int, text: bytes, encoder: Encoder) -> None:
        ids, marks = encoder.encode(text)
        marks[:, 0] += self.tokens
        self._ids.write(ids.data)
        self._marks.write(np.column_stack([marks, np.full(len(marks), self._frame)]).tobytes())
        self.tokens += len(ids)
        self.sentences += int(np.count_nonzero(ids >= SENTENCE_START))
        self.digests.add(document, ids, text)
        self._frame += 1
        self.wait()
        self._pending = self._helper.submit(self._keep_text, document, text)

    def _keep_text(self, document: int, text: bytes) -> None:
        self._text.write(zstd.compress(text, 1))
        self._frames.write(np.array([self._text.tell(), document], np.int64).data)

    def wait(self) -> None:
        if self._pending:
            self._pending.result()


def read_into(folder: Path, files: SourceFiles, settings: Settings, progress: OnProgress) -> None:
    tokenizer = Tokenizer(settings.tokenizer, settings.keep_case)
    sample = "" if settings.group_by else _sample(files, settings)
    rule = settings.sentences
    if rule == "auto":
        rule = "punctuation" if is_punctuated(sample) else "line"
    encoder = Encoder(tokenizer, rule)
    names: list[str] = []
    misread: list[str] = []
    with ExitStack() as stack:
        output = _Output(folder, stack)
        for document in stack.enter_context(closing(texts(files, settings))):
            encoder.start_document(document.name)
            try:
                for chunk in _chunks(document, tokenizer):
                    if chunk and not misread:
                        output.add(len(names), chunk, encoder)
                    progress(files.share_read())
            except UnicodeError:
                misread.append(document.name)
            names.append(document.name)
        output.wait()
    if misread:
        raise _encoding_error(misread, len(names), settings)
    (folder / layout.WORDS).write_bytes(encoder.words().replace(b"\n", b"\0"))
    (folder / layout.COUNTS).write_bytes(encoder.counts().data)
    (folder / layout.DOCUMENTS).write_text(json.dumps(names))
    found = Origin(
        name="",
        sources=[],
        reading=files.rules.needed,
        digest=output.digests.of_corpus(files.rules.needed, encoder.words()),
        text_digest=output.digests.of_text(),
        checksums={} if settings.group_by else output.digests.by_name(names),
        tokens=output.tokens,
        sentences=output.sentences,
        sentence_rule=rule,
        rule_was_guessed=settings.sentences == "auto",
        notes=list(_notes(files, sample, settings)),
    )
    layout.write_origin(folder, found)


def _encoding_error(names: list[str], documents: int, settings: Settings) -> W2VError:
    remedy = "Name the encoding, such as --encoding cp1252 or --encoding utf-16"
    remedy += f"; for some files only, --encoding '{Path(names[0]).name}=cp1252'." if documents > 1 else "."
    if len(names) == 1:
        return W2VError(f"{names[0]} is not {encoding_of(names[0], settings).upper()} text.", remedy)
    named = ", ".join(f"{name} (not {encoding_of(name, settings).upper()})" for name in names)
    return W2VError(f"{len(names)} files are in another encoding: {named}.", remedy)


def _notes(files: SourceFiles, sample: str, settings: Settings) -> Iterator[str]:
    if files.skipped:
        names = [f"{name} ({reason})" for name, reason in files.skipped.items()]
        yield f"Skipped {counted(len(names), 'item')}: {listed(names, 30)}."
    if settings.tokenizer != "characters" and lacks_spaces(sample):
        yield (
            "This text is written without spaces, so whole clauses become single tokens. "
            "Use --tokenizer characters, or give pre-split text with spaces between its words."
        )
