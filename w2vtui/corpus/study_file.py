"""A study file: a zip archive of a model, its text as it was read, its fields, lists and senses.

docs/study-file.md describes the format, which is not the cache's. Opening one checks all of it, since the kernels
check nothing, and unpacks its text and lists into the cache. No name in it is ever used as a path, save a list's.
"""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.corpus import corpus as layout
from w2vtui.corpus.corpus import STEP, Corpus, OnProgress, load_corpus
from w2vtui.corpus.documents import Documents, TextEntry
from w2vtui.corpus.fields import Column, Fields
from w2vtui.display import byte_size
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.files.cache import CacheEntry
from w2vtui.files.streams import READ_FAILURES, zstd
from w2vtui.lists.list_text import KeptList, list_text
from w2vtui.lists.saved_lists import checked_name
from w2vtui.machine import require_memory
from w2vtui.model.record import Origin
from w2vtui.model.vocabulary import DOCUMENT_START, ID_MASK, SENTENCE_START
from w2vtui.settings import Settings, flag

VERSION = 1
MARK, CONTENTS, MODEL, SENSES = "w2vtui-study", "study.json", "model.w2v", "senses.json"
TEXT, WORDS, TOKENS = "text.txt", "words.txt", "tokens.u32"
DOCUMENTS, FIELDS, ANCHORS = "documents.i64", "fields.u32", "anchors.i64"
_MEMBERS = (MARK, CONTENTS, MODEL, SENSES, TEXT, WORDS, TOKENS, DOCUMENTS, FIELDS, ANCHORS)
SPLITTING = ("tokenizer", "tokenizer_version", "keep_case", "abbreviations")  # the settings that made its tokens
_UNPACKING_VERSION = 1  # raise it when the same file would be cached differently
_FRAME = 2**17  # bytes of text
_LISTS, _SPLIT_BY = "lists", "splitting.json"  # in the cache
_OUTSIDE = re.compile(r"(?s)^(?:(?:.*[/\\])?\.\.(?:[/\\]|$)|[A-Za-z]:[/\\]|[/\\])")

SentenceRule = Literal["line", "paragraph", "punctuation", "punctuation+line"]


class Text(msgspec.Struct):
    """A file, or a titled part of one. It is one document, or has one in each row."""

    file: str
    hash: str
    kind: str
    title: str
    unit: str
    has_rows: bool
    row_name: str


class Contents(msgspec.Struct):
    name: str
    digest: Annotated[str, msgspec.Meta(pattern=r"^[^+]*$")]
    text_digest: str
    synthetic: bool
    sentence_rule: SentenceRule
    splitting: dict[str, str | int | bool]
    terms: list[Annotated[str, msgspec.Meta(min_length=1, max_length=limits.TERM_CHARACTERS)]]
    replacements: dict[str, str]
    texts: list[Text]
    fields: dict[str, list[str]]  # each one's values
    lists: dict[str, list[str]]


def is_study(head: bytes) -> bool:
    """By the name of its first member, so that one that is cut short is still known."""
    return head.startswith(b"PK\3\4") and head[30:].startswith(MARK.encode())


def holds_study(path: str | Path) -> bool:
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a long name)
        return False
    with explaining_os_errors(f"read {path}"), Path(path).open("rb") as file:
        return is_study(file.read(64))


def inside(name: str) -> str:
    """A name without the root or the steps upward that a member of an archive may have."""
    while outside := _OUTSIDE.match(name):
        name = name[outside.end() :]
    return name


def damaged(path: Path, detail: str) -> W2VError:
    return W2VError(f"The study {path} is damaged: {detail}.", "Get a new copy, or export it again.")


def _require(is_sound: object, detail: str) -> None:
    if not is_sound:
        raise _UnsoundError(detail)


class _UnsoundError(Exception):
    """Says what is wrong, but not with which file."""


class Archive:
    """The members of a study. None gives more bytes than it declares, and each is held to its checksum."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        members = archive.infolist()
        usual = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        _require(all(member.compress_type in usual for member in members), "it is packed in an unknown way")
        _require(self.size(MARK) < 16, "its version cannot be read")
        if (version := int(self.read(MARK))) > VERSION:
            cause = f"{path} is a study in format {version}, newer than this w2vtui reads (up to {VERSION})."
            raise W2VError(cause, "Upgrade w2vtui.")
        for name in archive.namelist():
            _require(name in _MEMBERS, f"it holds {name[:80]!r}, which is no part of a study")
        _require(len(members) == len(set(archive.namelist())) == len(_MEMBERS), "a part is missing or repeated")
        size = sum(member.file_size for member in members)
        if size > max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION_RATIO * path.stat().st_size):
            raise W2VError(
                f"The study {path} would unpack to {byte_size(size)}, over {limits.EXPANSION_RATIO} times its size, "
                "which is the limit."
            )
        self.checksums = [member.CRC for member in members]

    def size(self, name: str) -> int:
        return self._archive.getinfo(name).file_size

    def parts(self, name: str, sizes: Sequence[int]) -> Iterator[bytes]:
        """A whole member, in parts of these sizes."""
        with self._archive.open(name) as file:
            for size in sizes:
                _require(len(part := file.read(size)) == size, f"{name} is cut short")
                yield part

    def read(self, name: str) -> bytes:
        require_memory(self.size(name), f"The study {self.path}", "Open it on a larger machine.")
        [content] = self.parts(name, [self.size(name)])
        return content

    def json(self, name: str) -> bytes:
        if self.size(name) > limits.SMALL_FILE_BYTES:
            raise W2VError(f"In {self.path}, {name} is over {byte_size(limits.SMALL_FILE_BYTES)}, which is the limit.")
        return self.read(name)

    def table(self, name: str, dtype: str, width: int) -> NDArray[Any]:
        return np.frombuffer(self.read(name), dtype).reshape(-1, width)


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    with explaining_os_errors(f"read {path}"):
        file = path.open("rb")
    try:
        with file, zipfile.ZipFile(file) as archive:
            yield Archive(path, archive)
    except _UnsoundError as error:
        raise damaged(path, str(error)) from None
    except READ_FAILURES:
        raise damaged(path, "it is cut short, or some of its bytes have changed") from None
    except (ValueError, LookupError, RuntimeError, OverflowError, msgspec.MsgspecError):
        raise damaged(path, "its parts cannot be read") from None


def _rises(numbers: NDArray[np.int64], most: int) -> bool:
    """From 0, without falling, to no more than `most`."""
    return bool(len(numbers) and numbers[0] == 0 and numbers[-1] <= most and (numbers[1:] >= numbers[:-1]).all())


def _documents(archive: Archive, contents: Contents, tokens: int) -> Documents:
    text_of, starts, offsets, rows, keys = archive.table(DOCUMENTS, "<i8", 5).T
    fit = _rises(text_of, len(contents.texts) - 1) and _rises(starts, tokens) and _rises(offsets, archive.size(TEXT))
    _require(fit and min(rows.min(), keys.min()) >= 0, "its documents do not fit its text")
    columns = {}
    for (name, values), codes in zip(contents.fields.items(), archive.table(FIELDS, "<u4", len(starts)), strict=True):
        are_distinct = values[:1] == [""] and len(set(values)) == len(values)
        _require(are_distinct and codes.max() < len(values), "its fields do not fit its documents")
        columns[name] = Column(values, codes)
    for text in contents.texts:
        _require(not _OUTSIDE.match(text.file), f"the name {text.file[:80]!r} points outside it")
    # A text's name stands for its path, by which a table or a pattern gives it further fields.
    texts = [
        TextEntry(**msgspec.structs.asdict(text), path=text.file if text.hash else "", first_line=0)
        for text in contents.texts
    ]
    fields = Fields(len(starts), columns)
    return Documents(texts, text_of, np.append(starts, tokens), starts * 0, offsets, fields, rows, keys)


def _unpack_tokens(archive: Archive, folder: Path, starts: NDArray[np.int64], progress: OnProgress) -> int:
    """Returns the number of sentences."""
    *words, rest = archive.json(WORDS).split(b"\n")
    are_words = not rest and all(0 < len(word) <= limits.TOKEN_BYTES and b"\0" not in word for word in words)
    _require(are_words and len(set(words)) == len(words), "its list of words is not one")
    (folder / layout.WORDS).write_bytes(b"\0".join([*words, b""]).decode().encode())
    counts, sentences, tokens = np.zeros(len(words), np.int64), 0, int(starts[-1])
    edges, both = [*range(0, tokens, STEP), tokens], SENTENCE_START | DOCUMENT_START
    with (folder / layout.IDS).open("wb") as file:
        for at, part in enumerate(archive.parts(TOKENS, (4 * np.diff(edges)).tolist())):
            progress(edges[at] / tokens / 2)
            ids = np.frombuffer(part, "<u4")
            firsts = starts[slice(*starts.searchsorted(edges[at : at + 2]))] - edges[at]
            fit = (ids & ID_MASK).max() < len(words) and (ids[firsts] & both == both).all()
            _require(fit, "its tokens do not fit its words and documents")
            counts += np.bincount(ids & ID_MASK, minlength=len(words))
            sentences += int(np.count_nonzero(ids >= SENTENCE_START))
            file.write(ids.astype(np.uint32).data)
    counts.tofile(folder / layout.COUNTS)
    return sentences


def _unpack_text(archive: Archive, folder: Path, tokens: int, progress: OnProgress) -> None:
    size = archive.size(TEXT)
    at_token, at_byte, lines = archive.table(ANCHORS, "<i8", 3).T
    fit = _rises(at_token, tokens) and _rises(at_byte, size) and lines.min() >= 0 and lines.max() < 2**62
    _require(fit, "its anchors do not fit its text")
    _, firsts, frame_of = np.unique(at_byte // _FRAME, return_index=True, return_inverse=True)
    edges, ends = np.append(at_byte[firsts], size), []
    require_memory(int(np.diff(edges).max()), f"The study {archive.path}", "Open it on a larger machine.")
    with (folder / layout.TEXT).open("wb") as file:
        for at, part in enumerate(archive.parts(TEXT, [end - start for start, end in pairwise(edges.tolist())])):
            progress((1 + at / len(firsts)) / 2)
            file.write(zstd.compress(part, 1))
            ends.append(file.tell())
    np.array(ends, np.int64).tofile(folder / layout.FRAMES)
    np.column_stack([at_token, at_byte - edges[frame_of], lines, frame_of]).tofile(folder / layout.MARKS)


def _unpack_lists(lists: dict[str, list[str]], folder: Path) -> None:
    _require(len(lists) <= limits.STUDY_LISTS, f"it has over {limits.STUDY_LISTS:,} lists, which is the limit")
    (folder / _LISTS).mkdir()
    for name, words in lists.items():
        try:
            _require(checked_name(name) == name, f"a list cannot be called {name!r}")
        except UsageError:
            raise _UnsoundError(f"a list cannot be called {name[:80]!r}") from None
        (folder / _LISTS / f"{name}.txt").write_bytes(list_text(KeptList(tuple(words)), "").encode())


def _unpack(archive: Archive, folder: Path, progress: OnProgress) -> None:
    contents = msgspec.json.decode(archive.json(CONTENTS), type=Contents)
    tokens, rest = divmod(archive.size(TOKENS), 4)
    _require(tokens and not rest and contents.splitting.keys() == {*SPLITTING}, "its tokens cannot be read")
    documents = _documents(archive, contents, tokens)
    documents.write(folder)
    _unpack_lists(contents.lists, folder)
    sentences = _unpack_tokens(archive, folder, documents.starts, progress)
    _unpack_text(archive, folder, tokens, progress)
    (folder / _SPLIT_BY).write_bytes(msgspec.json.encode(contents.splitting))
    origin = Origin(
        contents.name,
        [],
        contents.digest,
        tokens,
        sentences,
        contents.sentence_rule,
        contents.synthetic,
        text_digest=contents.text_digest,
        hashes=documents.hashes(),
        terms=contents.terms,
        files={text.file: text.hash for text in contents.texts if text.hash},
        replacements=contents.replacements,
    )
    layout.write_origin(folder, origin)


def text_in(archive: Archive, progress: OnProgress = lambda _: None) -> Corpus:
    """Before its spellings are merged. The study is its one source."""
    path = Path(os.path.abspath(archive.path))  # noqa: PTH100 (this keeps links)
    key = ["study", _UNPACKING_VERSION, str(path), path.stat().st_mtime_ns, archive.checksums]

    entry = CacheEntry("corpora", key, load_corpus, subject=["study", str(path)], needs=[path])
    corpus = entry.get(lambda folder: _unpack(archive, folder, progress), lambda: progress(0))
    return replace(corpus, origin=replace(corpus.origin, sources=[str(path)]))


def lists_in(text: Corpus) -> dict[str, Path]:
    assert text.folder
    return {path.stem: path for path in sorted((text.folder / _LISTS).iterdir())}


def study_text(sources: Sequence[str], settings: Settings, progress: OnProgress) -> Corpus | None:
    """The text of the study that some sources are, if they are one."""
    if (source := next(filter(holds_study, filter(os.path.isabs, sources)), None)) is None:
        return None
    if len(sources) > 1:
        raise UsageError(f"{source} is a study, whose text cannot be joined to another.", "Train on one at a time.")
    with opened(Path(source)) as archive:
        text = text_in(archive, progress)
    assert text.folder
    made_with = msgspec.json.decode((text.folder / _SPLIT_BY).read_bytes())
    if settings.sentences != "auto":
        made_with["sentences"] = text.origin.sentence_rule
    for name, value in made_with.items():
        if getattr(settings, name) != value:
            raise UsageError(
                f"The text in {source} is split into words already, with {flag(name)} set to {value!r}.",
                "Use the same, or go on from the study's own model with --from.",
            )
    return text
