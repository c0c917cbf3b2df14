"""Public corpora, evaluation sets and pretrained vectors, downloaded only when asked for."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from w2vtui.display import byte_size
from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files.cache import CACHE_REMEDY
from w2vtui.files.folders import cache_folder

_WORD2VEC = "https://raw.githubusercontent.com/tmikolov/word2vec/20c129af10659f7c50e86e3be406df663beff438"
_GENSIM = (
    "https://raw.githubusercontent.com/piskvorky/gensim/37f90ec121eb7cd401448a947e80953e0c53ccdc/gensim/test/test_data"
)
_GENSIM_DATA = "https://github.com/RaRe-Technologies/gensim-data/releases/download"


@dataclass(frozen=True)
class Download:
    name: str
    kind: str  # corpus, questions or vectors
    description: str
    url: str
    size: int
    checksum: str  # algorithm:digest

    @property
    def path(self) -> Path:
        return cache_folder() / "downloads" / self.url.rpartition("/")[2]

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_here(self) -> bool:
        return self.path.is_file()

    def summary(self) -> str:
        return f"{self.description}. {byte_size(self.size)} from {self.host}"


def _vectors(name: str, description: str, size: int, md5: str) -> Download:
    return Download(name, "vectors", description, f"{_GENSIM_DATA}/{name}/{name}.gz", size, f"md5:{md5}")


_ENTRIES = [
    Download(
        "text8",
        "corpus",
        "17M words of English Wikipedia, cleaned by Matt Mahoney",
        "https://mattmahoney.net/dc/text8.zip",
        31344016,
        "sha256:a6640522afe85d1963ad56c05b0ede0a0c000dddc9671758a6cc09b7a38e5232",
    ),
    Download(
        "questions-words",
        "questions",
        "Word analogies (Mikolov et al. 2013)",
        f"{_WORD2VEC}/questions-words.txt",
        603955,
        "sha256:8c29b3332afc46f3fb8be04cb5297bf96f39aa7131272dff57869b4485b22a36",
    ),
    Download(
        "questions-phrases",
        "questions",
        "Phrase analogies (Mikolov et al. 2013)",
        f"{_WORD2VEC}/questions-phrases.txt",
        168209,
        "sha256:55cfc0894d0fe6cf974d106da3e09b5fb2fa6125b6ddc633d06e298dc5aa7901",
    ),
    Download(
        "wordsim353",
        "questions",
        "Word pairs rated by people (Finkelstein et al. 2002)",
        f"{_GENSIM}/wordsim353.tsv",
        7186,
        "sha256:f92a022fc2537793a15bc3a8c162ebcd74990e033a228bb6388cb71e4c0b1e1d",
    ),
    Download(
        "simlex999",
        "questions",
        "Word pairs rated by people (Hill et al. 2015)",
        f"{_GENSIM}/simlex999.txt",
        18126,
        "sha256:d5e0501971478a511430ee880bd0121e94ac701ba86d90544d83e6d2ba3db05d",
    ),
    _vectors("glove-wiki-gigaword-50", "GloVe, 400,000 × 50", 69182535, "c289bc5d7f2f02c6dc9f2f9b67641813"),
    _vectors("glove-wiki-gigaword-100", "GloVe, 400,000 × 100", 134300434, "40ec481866001177b8cd4cb0df92924f"),
    _vectors("glove-wiki-gigaword-300", "GloVe, 400,000 × 300", 394362229, "29e9329ac2241937d55b852e8284e89b"),
    _vectors(
        "fasttext-wiki-news-subwords-300", "fastText, 999,999 × 300", 1005007116, "de2bb3a20c46ce65c9c131e1ad9a77af"
    ),
    _vectors("word2vec-google-news-300", "word2vec, 3,000,000 × 300", 1743563840, "a5e5354d40acb95f9ec66d5977d140ef"),
]
CATALOG = {entry.name: entry for entry in _ENTRIES}


def _matches(path: Path, checksum: str) -> bool:
    algorithm, _, digest = checksum.partition(":")
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == digest


def _is_intact(entry: Download) -> bool:
    """A stamp beside the file saves reading it every time. A file put there by hand is checked at first use."""
    with explaining_os_errors(f"read {entry.path}"):
        status, stamp = entry.path.stat(), entry.path.with_name(f".{entry.path.name}.checked")
        seen = f"{entry.checksum} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with suppress(OSError):
            if stamp.read_text() == seen:
                return True
        if not _matches(entry.path, entry.checksum):
            return False
    with suppress(OSError):
        stamp.write_text(seen)
    return True


def locate(name: str) -> Path:
    """The path that a name stands for: a file's if there is one, or else a catalog entry's."""
    entry = CATALOG.get(name)
    return Path(name) if entry is None or os.path.lexists(name) else downloaded(entry)


def downloaded(entry: Download) -> Path:
    name = entry.name
    if not entry.is_here:
        raise W2VError(f"{name} has not been downloaded.", f"Run `w2vtui fetch {name}` ({byte_size(entry.size)}).")
    if not _is_intact(entry):
        raise W2VError(f"{entry.path} has the wrong checksum.", f"Run `w2vtui fetch {name}` to replace it.")
    return entry.path


def fetch(entry: Download, progress: Callable[[float], None] = lambda _: None) -> Path:
    """`progress` may raise to stop it. What has arrived is kept, and the next try goes on from there."""
    from filelock import FileLock, Timeout

    from w2vtui.files.transfer import transfer

    if entry.is_here and _is_intact(entry):
        return entry.path
    by_hand = f"get {entry.url} by hand and put it at {entry.path}"
    part = entry.path.with_name(f"{entry.path.name}.part")
    with explaining_os_errors(f"write {part}", CACHE_REMEDY):
        part.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(entry.path.with_name(f".{entry.path.name}.lock"), timeout=0).acquire()
        except Timeout:
            raise W2VError(f"{entry.name} is being downloaded already.", "Wait for that to finish.") from None
        with lock:
            transfer(entry.url, part, entry.size, progress, by_hand)
            if not _matches(part, entry.checksum):
                part.unlink()
                cause = f"What {entry.host} sent for {entry.name} has the wrong checksum, and was discarded."
                raise W2VError(cause, f"Try again, or {by_hand}")
            part.replace(entry.path)
    return entry.path
