"""Opens a model or a vector file, telling them apart by content."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from w2vtui.corpus.study_file import holds_study, is_study
from w2vtui.errors import W2VError
from w2vtui.files.streams import ExpansionLimit, decompressed, explaining_read_errors, explaining_zip_errors, peekable
from w2vtui.lists.saved_lists import clashes
from w2vtui.model.model import Model
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.storage.container import is_container
from w2vtui.storage.fasttext import is_fasttext, read_fasttext
from w2vtui.storage.importers import detect_layout, read_rows
from w2vtui.storage.model_file import read_model
from w2vtui.storage.other_vectors import NUMPY_START, Rows, json_dim, read_json, read_numpy
from w2vtui.storage.paths import partial_path
from w2vtui.storage.projector import detect_projector
from w2vtui.storage.study_model import read_study
from w2vtui.storage.vector_tables import detect_table

_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_FAILED_DOWNLOADS = {
    rb"(?is)(\xef\xbb\xbf)?\s*(<\?xml.*?\?>\s*)?(<!--.*?-->\s*)*<(!doctype html|(html|head|body)(>|\s+[a-z]))": (
        "a web page, so the download failed",
        "Open it to see what the server said, then download the file itself.",
    ),
    rb"version https://git-lfs": (
        "a Git LFS pointer, so the download failed",
        "In its repository, run `git lfs pull`.",
    ),
}


class _Reporting(io.BufferedReader):
    """A file that reports the share of it that has been read."""

    def __init__(self, path: Path, progress: Callable[[float], None]) -> None:
        super().__init__(io.FileIO(path))
        self.size, self._progress = path.stat().st_size, progress

    def read(self, size: Any = -1) -> bytes:
        if self.size:  # a pipe has no size and no position
            self._progress(self.tell() / self.size)
        return super().read(size)


@contextmanager
def _opened(path: Path, progress: Callable[[float], None]) -> Iterator[tuple[io.BufferedReader, int | None]]:
    """The file's content, and its size unless it is packed."""
    with explaining_read_errors(str(path)), ExitStack() as stack:
        raw = stack.enter_context(_Reporting(path, progress))
        start = raw.peek(8)[:8]
        content: IO[bytes] = raw
        if start.startswith(b"PK\x03\x04"):
            with explaining_zip_errors(str(path)):
                archive = stack.enter_context(zipfile.ZipFile(raw))
                names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
                if len(names) != 1:
                    raise W2VError(f"{path} is an archive of {len(names)} files.", "Unpack it and open one of them.")
                content = stack.enter_context(archive.open(names[0]))
        stream = peekable(decompressed(content, ExpansionLimit(str(path), raw.size or 2**50)), size=2**19)
        yield stream, raw.size if raw.size and stream.peek(8)[:8] == start else None


class PickleError(W2VError):
    """Loading one would run whatever code it holds."""


def _refusal_of_pickle(path: Path) -> PickleError:
    return PickleError(
        f"{path} is a Python pickle, such as gensim's own format, which could run code and so is never loaded.",
        "If it is gensim's and you trust it, convert it in Python: import gensim, w2vtui; "
        f"w2vtui.from_gensim(gensim.utils.SaveLoad.load({str(path)!r})).save({f'{path}.w2v'!r})",
    )


def holds_vectors(path: Path) -> bool:
    """Whether a path is meant as a model rather than as a corpus."""
    if not path.is_file():
        return not path.exists() and partial_path(path).is_file()
    try:
        if holds_study(path):
            return True
        with _opened(path, lambda _: None) as (stream, _):
            head = stream.peek(1)
    except W2VError:
        return False
    layout = detect_layout(head)
    # Lines of item numbers look like vectors too, but have no fractions.
    fractions = layout is not None and (
        layout.binary or len(re.findall(rb"\d\.\d", head[:4096])) >= min(layout.dim, 20) > 1
    )
    if (table := detect_table(head)) and table.split:
        # A corpus can be a table with a few columns of numbers, or with a vector for each of its texts.
        first_word, _ = table.split(head[table.skip :].lstrip().splitlines()[0])
        fractions = fractions or (table.dim >= 10 and len(first_word.split()) < 5)
    is_ours = is_container(head) or is_study(head)
    is_binary = is_ours or is_fasttext(head) or head.startswith(NUMPY_START) or bool(_PICKLE.match(head))
    return is_binary or fractions or json_dim(head) > 1


def _vectors(path: Path, stream: io.BufferedReader, limit: int | None, size: int | None) -> Rows:
    head = stream.peek(1)
    if head.startswith(NUMPY_START):
        return read_numpy(path, stream, limit, size)
    if dim := json_dim(head):
        return read_json(str(path), stream, dim, limit)
    layout = detect_projector(path, head) or detect_table(head) or detect_layout(head)
    for pattern, (what, remedy) in _FAILED_DOWNLOADS.items():
        if re.match(pattern, head[:4096]) and not (layout and layout.dim > 1):  # <html> can be a word
            raise W2VError(f"{path} is {what}.", remedy)
    if layout is None:
        raise W2VError(
            f"{path} is {'damaged, or is neither a model nor a vector file' if head else 'empty or damaged'}.",
            "w2vtui opens its own models, and word2vec, GloVe and fastText files in UTF-8.",
        )
    return read_rows(str(path), stream, layout, limit, size)


def load_model(path: Path, limit: int | None = None, progress: Callable[[float], None] = lambda _: None) -> Model:
    """`limit` keeps only the first rows."""
    with explaining_read_errors(str(path)):
        if not path.exists() and partial_path(path).is_file():
            raise W2VError(
                f"There is no {path}, only the unfinished run {partial_path(path)}.",
                "Open that, or finish it with `w2vtui resume`.",
            )
    if holds_study(path):
        model = read_study(path, progress)
        assert model.record
        return replace(model, notes=[*model.record.warnings, *clashes(model.record.lists_at_hand())]).limited(limit)
    with _opened(path, progress) as (stream, size):
        head = stream.peek(1)
        if is_study(head):
            raise W2VError(f"{path} is a study that was packed again, or a pipe.", "Unpack it into a file first.")
        if is_container(head):
            if size is None:
                raise W2VError(f"{path} is a packed model.", "Unpack it first.")
            model = read_model(path)
            return replace(model, notes=model.record.warnings if model.record else []).limited(limit)
        if is_fasttext(head):
            return read_fasttext(str(path), stream, limit)[0]
        if _PICKLE.match(head):
            raise _refusal_of_pickle(path)
        words, matrix, notes = _vectors(path, stream, limit, size)
    return Model(Vocabulary(words), {"in": matrix}, notes=notes)
