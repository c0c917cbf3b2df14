"""From what the user names to an encoded corpus, through the cache."""

import hashlib
import os
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from w2vtui import limits
from w2vtui.corpus.corpus import Corpus, Origin, load_corpus, temporary_ids, word_counts
from w2vtui.corpus.documents import Library
from w2vtui.corpus.samples import Sample, samples
from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError, explaining_os_errors
from w2vtui.files.cache import CACHE_REMEDY, cached
from w2vtui.files.catalog import CATALOG, locate
from w2vtui.files.folders import cache_folder
from w2vtui.settings import Settings
from w2vtui.vocabulary import DOCUMENT_START, SENTENCE_START

Progress = Callable[[float], None]
_LAYOUT_VERSION = 1  # raise it when the same text would be cached differently


def sample_named(sources: Sequence[str]) -> Sample | None:
    """The sample that is meant, if it is the only source. A file of the same name wins."""
    return samples().get(sources[0]) if len(sources) == 1 and not os.path.lexists(sources[0]) else None


def _spool(stream: IO[bytes]) -> Path:
    """Keep what can be read only once, so that it can be resumed and searched like any file."""
    root = cache_folder() / "input"
    with explaining_os_errors(f"keep the input in {root}", CACHE_REMEDY):
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root) as draft:
            digest = hashlib.sha256()
            with Path(draft, "stdin").open("wb") as copy:
                while data := stream.read(2**20):
                    digest.update(data)
                    copy.write(data)
            kept = root / digest.hexdigest()[:24] / "stdin"
            if not kept.exists():
                kept.parent.mkdir(exist_ok=True)
                Path(draft, "stdin").replace(kept)
    return kept


def _locate(source: str, progress: Progress) -> tuple[Path, str]:
    """A source's path, and the name by which it can be found again from any folder."""
    if sample := sample_named([source]):
        return sample.path(progress), source
    if source in CATALOG and not os.path.lexists(source):
        return locate(source), source
    path = Path(os.path.abspath(os.path.expanduser(source)))  # noqa: PTH100, PTH111 (these keep links, and never raise)
    if source == "-":
        path = _spool(sys.stdin.buffer)
    elif not source or not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a very long name)
        raise W2VError(
            f"There is no file, folder or sample called {source[:200]!r}.", f"The samples are {', '.join(samples())}."
        )
    elif path.is_fifo():
        with explaining_os_errors(f"read {source}"), path.open("rb") as pipe:
            path = _spool(pipe)
    return path, str(path)


def open_corpus(sources: Sequence[str], settings: Settings, progress: Progress = lambda _: None) -> Corpus:
    """Read the sources, or take them from the cache. `progress` gets the share read, and may raise to stop."""
    paths, names = zip(*(_locate(source, progress) for source in sources), strict=True)
    library = Library(paths, settings)
    synthetic = any(samples()[name].synthetic for name in names if name in samples())
    title = listed([Path(name).name or name for name in names], 2)
    origin = Origin(title, list(names), "", 0, 0, "", synthetic)

    compile_seconds = 0.0

    def build(folder: Path) -> None:
        nonlocal compile_seconds
        began = time.perf_counter()
        from w2vtui.corpus import encoder, reader  # these load Numba

        encoder.load_kernels()
        compile_seconds = time.perf_counter() - began
        reader.read_into(folder, library, settings, origin, progress)

    key = [_LAYOUT_VERSION, library.fingerprint(), library.skipped, settings.reading()]
    corpus = cached("corpora", key, build, load_corpus, lambda: progress(0))
    if not len(corpus.ids):
        filtered = "No file matches --include and --exclude." if settings.include or settings.exclude else ""
        remedy = " ".join(corpus.origin.notes) or filtered or "Choose a file or folder with text in it."
        raise W2VError(f"{title} is empty: it has no words.", remedy)
    origin = replace(corpus.origin, name=title, sources=list(names), synthetic=synthetic)
    return replace(corpus, origin=origin, compile_seconds=compile_seconds)


def reopen_corpus(origin: Origin, settings: Settings, progress: Progress = lambda _: None) -> Corpus:
    """The very text that a model was trained on."""
    if not origin.sources:
        raise W2VError("This model was trained on tokens from a program, so there is no text to go back to.")
    for source in origin.sources:
        if source not in samples() and source not in CATALOG and not Path(source).exists():
            raise W2VError(f"The corpus has moved or gone: there is no {source}.", "Put it back, or train again.")
    # Settings keep the rule that `auto` chose, but the cache knows the corpus by what was asked for.
    corpus = open_corpus(
        origin.sources, replace(settings, sentences="auto") if origin.rule_was_guessed else settings, progress
    )
    if corpus.origin.digest != origin.digest:
        raise W2VError(
            f"The corpus has changed since training: {listed(origin.sources)}.",
            "Put the old text back, or train again.",
        )
    return corpus


def encode_token_lists(sentences: Iterable[Any]) -> Corpus:
    """A corpus from sentences that are already split. They are gone through once, and the tokens taken as they are."""
    index: dict[str, int] = {}
    sentence_count = 0

    def encoded() -> Iterator["array[int]"]:
        nonlocal sentence_count
        for sentence in sentences:
            if isinstance(sentence, str | bytes) or not isinstance(sentence, Iterable):
                raise UsageError(f"A sentence must be a list of tokens, not {sentence!r:.60}.", "Split it first.")
            if ids := array("I", (index.setdefault(token, len(index)) for token in sentence)):
                ids[0] |= SENTENCE_START | DOCUMENT_START
                sentence_count += 1
                yield ids

    tokens = temporary_ids(encoded())
    if not index:
        raise W2VError("The corpus is empty: it has no words.")
    for word in index:
        _check_token(word)
    digest = hashlib.sha256("\0".join(index).encode())
    digest.update(tokens.data)
    origin = Origin("token lists", [], digest.hexdigest()[:24], len(tokens), sentence_count, "line")
    return Corpus(tokens, [str(word) for word in index], word_counts(tokens, len(index)), origin)


def _check_token(word: object) -> None:
    if not isinstance(word, str):
        raise UsageError(f"A token must be a string, not {word!r:.60}.", "Convert it with str().")
    encoded = word.encode(errors="replace")
    if not 0 < len(encoded) <= limits.TOKEN_BYTES or "\0" in word or encoded.decode() != word:
        raise UsageError(
            f"{word!r:.60} cannot be a token.", f"Use 1 to {limits.TOKEN_BYTES:,} bytes of text, without NUL."
        )
