"""Writes a study file: a model with the documents that it was trained on, and nothing of any others."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.analysis.study import Study
from w2vtui.corpus import corpus as layout
from w2vtui.corpus import study_file
from w2vtui.corpus.corpus import STEP, OnProgress, mapped
from w2vtui.corpus.fields import Column
from w2vtui.corpus.reopening import READS_DIFFERENTLY
from w2vtui.corpus.selection import chosen_ids, edges_of
from w2vtui.corpus.study_file import Contents, Text
from w2vtui.display import byte_size, counted, listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.streams import zstd
from w2vtui.lists import saved_lists
from w2vtui.model.model import Model
from w2vtui.model.record import Origin, Record, word_of
from w2vtui.model.vocabulary import ID_MASK
from w2vtui.storage import kept_senses, study_model

_LEVEL = 2  # the usual 6 takes three times as long, and saves a twentieth of the file


class _Onward(io.RawIOBase):
    """Hides that a file can seek, which a compressor only claims. A pipe so gets the same bytes as a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: Any) -> int:
        self._file.write(data)
        return len(data)


class _Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def add(self, name: str, parts: Iterable[Any]) -> None:
        member = zipfile.ZipInfo(name) if name in (study_file.MARK, study_file.MODEL) else name  # those are only stored
        with self._archive.open(member, "w", force_zip64=name != study_file.MARK) as file:
            file.writelines(parts)

    def add_whole(self, name: str, content: bytes) -> None:
        if len(content) > limits.SMALL_FILE_BYTES:
            raise W2VError(
                f"The study's {name} would be over {byte_size(limits.SMALL_FILE_BYTES)}, which is the limit."
            )
        self.add(name, [content])


def _as_text(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return name.encode(errors="replace").decode()


class _Chosen:
    """The documents that a model was trained on, as if there had never been others."""

    def __init__(self, study: Study) -> None:
        self._study, self._corpus, self._documents = study, study.corpus.as_read, study.documents
        self.numbers = np.flatnonzero(study.is_chosen)
        self._edges = edges_of(study.is_chosen)
        self._texts, self._text_of = np.unique(self._documents.text_of[self.numbers], return_inverse=True)
        self._starts = np.cumsum(study.lengths) - study.lengths  # of each document, among the chosen tokens
        self._frame_sizes: list[int] = []
        # Their old order would tell what the other documents say.
        used = np.zeros(len(self._corpus.words), bool)
        for part in self._old_tokens():
            used[part & ID_MASK] = True
        self._ids = study.ids_in_order[used[study.ids_in_order]]
        self.words = [self._corpus.words[word] for word in self._ids.tolist()]

    def _cached(self, name: str, dtype: type) -> NDArray[Any]:
        assert self._corpus.folder
        return mapped(self._corpus.folder / name, dtype)

    def _old_tokens(self) -> Iterator[NDArray[np.uint32]]:
        return chosen_ids(self._corpus, self._documents.starts[self._edges])

    def tokens(self, progress: OnProgress) -> Iterator[bytes]:
        new_ids = np.zeros(len(self._corpus.words), np.uint32)
        new_ids[self._ids] = np.arange(len(self._ids))
        for step, part in enumerate(self._old_tokens()):
            progress(step * STEP / len(self._corpus.ids))
            yield (part & ~np.uint32(ID_MASK) | new_ids[part & ID_MASK]).astype("<u4").tobytes()

    def text(self, progress: OnProgress) -> Iterator[bytes]:
        packed, ends = self._cached(layout.TEXT, np.uint8), self._cached(layout.FRAMES, np.int64).tolist()
        bounds, place = np.append(self._documents.offsets, 2**62)[self._edges], 0
        for start, end in zip([0, *ends], ends, strict=False):
            progress(start / len(packed))
            frame = np.frombuffer(zstd.decompress(packed[start:end].data), np.uint8)
            lengths = np.diff(np.clip(bounds - place, 0, len(frame)), prepend=0, append=len(frame))
            yield frame[np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)].tobytes()
            self._frame_sizes.append(len(frame))
            place += len(frame)

    def _offsets(self) -> NDArray[np.int64]:
        """Of each document, among the chosen bytes. Known once the text has been gone through."""
        sizes = np.diff(self._documents.offsets, append=sum(self._frame_sizes)) * self._study.is_chosen
        return np.asarray(np.cumsum(sizes) - sizes)

    def table(self) -> NDArray[np.int64]:
        documents = self._documents
        columns = [self._starts, self._offsets(), documents.row_numbers, documents.keys()]
        return np.column_stack([self._text_of, *(column[self.numbers] for column in columns)])

    def anchors(self) -> NDArray[np.int64]:
        """The cache's marks, and one where each text or run of rows begins, with lines counted within the file."""
        documents, is_chosen = self._documents, self._study.is_chosen
        tokens, places, lines, frames = self._cached(layout.MARKS, np.int64).reshape(-1, 4).T
        places = places + np.cumsum([0, *self._frame_sizes], dtype=np.int64)[frames]
        owners = documents.offsets.searchsorted(places, "right") - 1
        lines = lines - np.array([text.first_line for text in documents.texts])[documents.text_of[owners]]
        marks = np.column_stack([owners, tokens, places, lines])[(owners >= 0) & is_chosen[owners]]
        goes_on = np.append(False, np.diff(documents.text_of) == 0)
        firsts = np.flatnonzero(is_chosen & ~(goes_on & np.roll(is_chosen, 1)))
        first_lines = np.where(goes_on[firsts], documents.lines[firsts - 1], 0)
        openings = np.column_stack([firsts, documents.starts[firsts], documents.offsets[firsts], first_lines])
        rows = np.concatenate([marks, openings])  # a mark wins, for only marks know the lines of a study's own rows
        owners, tokens, places, lines = rows[np.unique(rows[:, 2], return_index=True)[1]].T
        tokens = tokens - documents.starts[owners] + self._starts[owners]
        return np.column_stack([tokens, places - documents.offsets[owners] + self._offsets()[owners], lines])

    def fields(self) -> dict[str, Column]:
        columns = {}
        for name, column in self._documents.fields.columns.items():
            used, codes = np.unique(np.append(0, column.codes[self.numbers]), return_inverse=True)
            if len(used) > 1:
                values = [_as_text(column.values[code]) for code in used.tolist()]
                columns[name] = Column(values, codes[1:].astype(np.uint32)).renamed(values)
        return columns

    def texts(self) -> list[Text]:
        entries = [self._documents.texts[at] for at in self._texts.tolist()]
        return [
            Text(study_file.inside(_as_text(it.file)), it.hash, it.kind, it.title, it.unit, it.has_rows, it.row_name)
            for it in entries
        ]

    def name(self) -> str:
        """Without the sources that gave no document."""
        origin = self._study.origin
        if len(origin.sources) == 1:
            return origin.name
        tops = {self._documents.texts[at].file.partition("/")[0] for at in self._texts.tolist()}
        return listed([name for source in origin.sources if (name := Path(source).name) in tops], 2) or "events"


def _lists(record: Record, names: Sequence[str] | None) -> tuple[dict[str, list[str]], list[str]]:
    """Each list's words, without its comments and rejected words, and the names of the saved lists that stay."""
    with saved_lists.asking(record.lists_at_hand()):
        lists = {}
        for name in saved_lists.made_for_model() if names is None else names:
            words, path = saved_lists.open_list(name).words, saved_lists.find_list(name)
            assert path
            lists[saved_lists.checked_name(path.stem)] = list(words)
        if len(lists) > limits.STUDY_LISTS:
            raise UsageError(f"A study holds at most {limits.STUDY_LISTS:,} lists.", "Choose some with --lists.")
        return lists, [name for name in saved_lists.saved_lists() if name not in lists]


def _senses(record: Record, keys: set[int]) -> kept_senses.Kept:
    def among(uses: list[kept_senses.Use]) -> list[kept_senses.Use]:
        return [use for use in uses if use[0] in keys]

    return {
        word: [sense._replace(uses=among(sense.uses), moved=among(sense.moved)) for sense in senses]
        for word, senses in kept_senses.read_all(record).items()
    }


def write_study(
    file: IO[bytes], model: Model, study: Study, list_names: Sequence[str] | None, progress: OnProgress
) -> list[str]:
    """Without `list_names`, the lists are those that were made for the model. Returns what the user should be told."""
    record = model.record
    assert record
    if not model.complete:
        raise W2VError("A study holds a finished model, and this run is not.", "Let it finish, or resume it.")
    lists, staying = _lists(record, list_names)
    chosen, origin = _Chosen(study), study.origin
    fields, words = chosen.fields(), set(chosen.words)
    senses = _senses(record, set(study.documents.keys()[chosen.numbers].tolist()))
    replacements = {old: new for old, new in origin.replacements.items() if old in words}
    words.update(replacements.values())
    contents = Contents(
        name=_as_text(chosen.name()),
        digest=origin.digest.replace("+", "-"),  # what was chosen is now the whole text
        text_digest=origin.text_digest,
        synthetic=origin.synthetic,
        sentence_rule=msgspec.convert(origin.sentence_rule, study_file.SentenceRule),
        splitting={name: getattr(record.settings, name) for name in study_file.SPLITTING},
        terms=[term for term in origin.terms if word_of(term) in words or word_of(term) in model.vocabulary.index],
        replacements=replacements,
        texts=chosen.texts(),
        fields={name: column.values for name, column in fields.items()},
        lists=lists,
    )
    bare = Origin(contents.name, [], contents.digest, origin.tokens, origin.sentences, origin.sentence_rule)
    warnings = [READS_DIFFERENTLY] if READS_DIFFERENTLY in origin.notes else []
    with zipfile.ZipFile(_Onward(file), "w", zipfile.ZIP_DEFLATED, compresslevel=_LEVEL) as archive:
        writer = _Writer(archive)
        writer.add(study_file.MARK, [b"%d\n" % study_file.VERSION])
        writer.add_whole(study_file.CONTENTS, msgspec.json.encode(contents))
        writer.add_whole(study_file.SENSES, kept_senses.encoded(senses))
        writer.add_whole(study_file.WORDS, "".join(f"{word}\n" for word in chosen.words).encode())
        writer.add(study_file.MODEL, [study_model.encoded(model, bare, words, warnings)])
        writer.add(study_file.TOKENS, chosen.tokens(lambda share: progress(share / 2)))
        writer.add(study_file.TEXT, chosen.text(lambda share: progress((1 + share) / 2)))
        writer.add(study_file.DOCUMENTS, [chosen.table().astype("<i8").tobytes()])
        writer.add(study_file.ANCHORS, [chosen.anchors().astype("<i8").tobytes()])
        writer.add(study_file.FIELDS, (column.codes.astype("<u4").tobytes() for column in fields.values()))
    return [*study.notes, *_inventory(study, contents, list(senses), len(staying))]


def _inventory(study: Study, contents: Contents, senses: list[str], other_lists: int) -> list[str]:
    documents = int(study.is_chosen.sum())
    notes = [
        f"Whoever has this study can read the whole text of {study.description()}, with the names of the files.",
        f"Its fields: {', '.join(contents.fields) or 'none'}.",
        f"Its lists: {', '.join(f'@{name}' for name in contents.lists) or 'none'}.",
        f"Its corrected senses: {listed(senses, 30) or 'none'}.",
    ]
    left_out = {"document": len(study.documents) - documents, "other saved list": other_lists}
    if parts := [counted(count, thing) for thing, count in left_out.items() if count]:
        notes.append(f"Not inside: {listed(parts)}.")
    return notes
