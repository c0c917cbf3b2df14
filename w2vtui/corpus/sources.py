"""From what the user names to an encoded corpus, through the cache."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from w2vtui.corpus.corpus import Corpus, OnProgress, load_corpus
from w2vtui.corpus.locations import is_missing, locate_source
from w2vtui.corpus.samples import samples
from w2vtui.corpus.selection import derived
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.cache import CacheEntry
from w2vtui.model.record import Origin
from w2vtui.settings import Settings
from w2vtui.tokenizers import Tokenizer

_LAYOUT_VERSION = 5  # raise it when the same text would be cached differently


class _Reading:
    """Some sources, read in one way."""

    def __init__(self, sources: Sequence[str], settings: Settings, version: int, progress: OnProgress) -> None:
        paths, names = zip(*(locate_source(source, progress) for source in sources), strict=True)
        self._files, self._settings, self._progress = SourceFiles(paths, settings), settings, progress
        self._version = version
        self._names, self._compile_seconds = list(names), 0.0
        way = [_LAYOUT_VERSION, version, settings.reading()]
        key, subject = [way, self._files.files, self._files.skipped], [way, names]
        self._entry = CacheEntry("corpora", key, load_corpus, subject, needs=paths)

    def cached(self) -> Corpus | None:
        corpus = self._entry.existing()
        return corpus and self._named(corpus)

    def read(self) -> Corpus:
        return self._named(self._entry.get(self._build, lambda: self._progress(0)))

    def _build(self, folder: Path) -> None:
        began = time.perf_counter()
        from w2vtui.corpus import encoder, reading  # these load Numba

        encoder.load_kernels()
        self._compile_seconds = time.perf_counter() - began
        reading.read_into(folder, self._files, self._settings, self._version, self._progress)

    def _named(self, corpus: Corpus) -> Corpus:
        origin = replace(
            corpus.origin,
            name=listed([Path(name).name or name for name in self._names], 2),
            sources=self._names,
            synthetic=any(samples()[name].synthetic for name in self._names if name in samples()),
        )
        return replace(corpus, origin=origin, compile_seconds=self._compile_seconds)


def open_corpus(
    sources: Sequence[str], settings: Settings, progress: OnProgress = lambda _: None, reading: int = Tokenizer.version
) -> Corpus:
    """Read the sources, or take them from the cache."""
    corpus = _Reading(sources, settings, reading, progress).read()
    if not len(corpus.ids):
        filtered = "No file matches --include and --exclude." if settings.include or settings.exclude else ""
        remedy = " ".join(corpus.origin.notes) or filtered or "Choose a file or folder with text in it."
        raise W2VError(f"{corpus.origin.name} is empty: it has no words.", remedy)
    return corpus


def reopen_corpus(origin: Origin, settings: Settings, progress: OnProgress = lambda _: None) -> Corpus:
    """The very text that a model was trained on, read by the rules of that time."""
    if not origin.sources:
        raise W2VError("This model was trained on tokens from a program, so there is no text to go back to.")
    for source in filter(is_missing, origin.sources):
        raise W2VError(f"The corpus has moved or gone: there is no {source}.", "Put it back, or train again.")
    # Settings keep the rule that `auto` chose, but the cache knows the corpus by what was asked for.
    asked = replace(settings, sentences="auto") if origin.rule_was_guessed else settings
    digest = origin.digest.partition("+")[0]  # the rest stands for a selection
    corpus = _Reading(origin.sources, asked, origin.reading, progress).cached()
    if corpus is None or corpus.origin.digest != digest:
        corpus = _Reading(origin.sources, settings, origin.reading, progress).read()
    if corpus.origin.digest != digest:
        raise W2VError(
            f"The corpus has changed since training: {listed(_changes(origin, corpus.origin) or origin.sources)}.",
            "Put the old text back, or train again.",
        )
    corpus = derived(corpus, origin.selection, origin.replacements)
    return replace(corpus, origin=replace(corpus.origin, rule_was_guessed=origin.rule_was_guessed, notes=origin.notes))


def _changes(before: Origin, now: Origin) -> list[str]:
    old, new = before.checksums, now.checksums
    return [
        f"{name} {'is new' if name not in old else 'has gone' if name not in new else 'differs'}"
        for name in (old | new if old and new else ())
        if old.get(name) != new.get(name)
    ]
