"""From what the user names to an encoded corpus, through the cache."""

import hashlib
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from w2vtui.corpus.corpus import Corpus, OnProgress, load_corpus
from w2vtui.corpus.locations import locate_source
from w2vtui.corpus.noticing import tables_about
from w2vtui.corpus.samples import samples
from w2vtui.corpus.source_files import SourceFiles
from w2vtui.corpus.study_file import study_text
from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.cache import CacheEntry
from w2vtui.model.record import Origin
from w2vtui.settings import Settings

_READERS_VERSION = 8  # raise it when the same files would be cached differently, as after a fix to a reader


class Reading:
    """Some sources, read in one way."""

    def __init__(
        self,
        sources: Sequence[str],
        settings: Settings,
        progress: OnProgress,
        without: Collection[str] | None = None,
        terms: Sequence[str] = (),
        again: Origin | None = None,
    ) -> None:
        """A stored model gives `without`, the files or members of archives that it did not read. All the others are
        then read, even those that are not prose. When a model's text is read `again`, a table is skipped only if it
        was then.
        """
        paths, names = zip(*(locate_source(source, progress) for source in sources), strict=True)
        self.files = SourceFiles(paths, settings, without or (), were_trained_on=without is not None)
        if without is None:
            for table in tables_about(self.files, list(paths), settings):
                if again is None or (again.files or {}).get(table.name) == "":
                    self.files.skip_table(table)
        self._names = list(names)
        self._settings = settings
        self._progress = progress
        self._compile_seconds = 0.0
        self._paths = paths
        self._way = [settings.reading(), None if without is None else sorted(without)]
        self._terms = terms
        self._terms_hash = hashlib.sha256("\n".join(sorted(terms)).encode()).hexdigest()[:24] if terms else ""

    def _entry(self, terms_hash: str) -> CacheEntry[Corpus]:
        way = [*self._way, *filter(None, [terms_hash])]
        key = [_READERS_VERSION, way, self.files.files, self.files.skipped]
        return CacheEntry("corpora", key, load_corpus, subject=[way, self._names], needs=self._paths)

    def cached(self, terms_hash: str = "") -> Corpus | None:
        """A model has only the terms that were found, so it gives the hash of the list that it was read with."""
        corpus = self._entry(terms_hash).existing() if terms_hash else None
        corpus = corpus or self._entry(self._terms_hash).existing()
        return corpus and self._named(corpus)

    def read(self) -> Corpus:
        return self._named(self._entry(self._terms_hash).get(self._build, lambda: self._progress(0)))

    def _build(self, folder: Path) -> None:
        from w2vtui.corpus.read_ahead import ReadAhead

        with closing(ReadAhead(self.files)) as files:
            files.start()
            began = time.perf_counter()
            from w2vtui.corpus import encoder, reading  # these load LLVM, while the first files are parsed

            encoder.load_kernels()
            self._compile_seconds = time.perf_counter() - began
            reading.read_into(folder, files, self._settings, self._terms, self._progress)

    def _named(self, corpus: Corpus) -> Corpus:
        origin = replace(
            corpus.origin,
            name=listed([Path(name).name or name for name in self._names], 2),
            sources=self._names,
            terms_hash=self._terms_hash,
            synthetic=any(samples()[name].synthetic for name in self._names if name in samples()),
        )
        return replace(corpus, origin=origin, compile_seconds=self._compile_seconds)


def open_corpus(
    sources: Sequence[str], settings: Settings, progress: OnProgress = lambda _: None, terms: Sequence[str] = ()
) -> Corpus:
    """Read the sources, or take them from the cache."""
    if text := study_text(sources, settings, progress):
        if not set(terms) <= set(text.origin.terms):
            raise UsageError("--terms needs text to read, and a study's is split into words already.")
        return text
    corpus = Reading(sources, settings, progress, terms=terms).read()
    if not len(corpus.ids):
        filtered = "No file matches --include and --exclude." if settings.include or settings.exclude else ""
        remedy = " ".join(corpus.origin.notes) or filtered or "Choose a file or folder with text in it."
        raise W2VError(f"{corpus.origin.name} is empty: it has no words.", remedy)
    return corpus
