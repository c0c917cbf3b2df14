"""fastText's native .bin, in both of its layouts: a header, a dictionary, then the input and output matrices.

The input matrix has a row for each word and then one for each bucket. A word's vector is the mean of its own row and
its n-grams' rows.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

import numpy as np

from w2vtui import limits
from w2vtui.errors import W2VError
from w2vtui.machine import require_memory
from w2vtui.model.model import Model
from w2vtui.model.subwords import Subwords
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings
from w2vtui.storage.importers import MatrixBuilder
from w2vtui.vectors.embedding import Embedding

FASTTEXT_MARK, _VERSION = struct.pack("<i", 793712314), 12
# The older layout has no mark, but begins with small integers.
_OLDER_START = re.compile(rb"(?s)(?:..\0\0){5}")
_ARGUMENTS = "<12id"
HIERARCHICAL, NEGATIVE = 1, 2  # losses
CBOW, SKIPGRAM, _SUPERVISED = 1, 2, 3  # models
END_MARK = "</s>"  # of a line. Since version 12 of the file, fastText gives it no n-grams. gensim always does.
_ROWS_AT_ONCE = 2**13


class Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    min_n: int
    max_n: int
    rate_updates: int
    sample: float


@dataclass(frozen=True)
class Training:
    """What a file holds beyond its vectors, for training on."""

    arguments: Arguments
    counts: list[int]
    tokens: int  # with those of dropped words
    output: Floats | None = None
    own: Floats | None = None  # the words' own rows


class ClassifierError(W2VError, NotImplementedError):
    """Also a NotImplementedError, as it is in gensim."""


def is_fasttext(head: bytes) -> bool:
    return head.startswith(FASTTEXT_MARK) or _OLDER_START.match(head) is not None


class _Reader:
    def __init__(self, name: str, stream: io.BufferedReader) -> None:
        self._name, self._stream = name, stream

    def damaged(self) -> W2VError:
        return W2VError(f"{self._name} is a damaged or cut fastText model.", "Download or save it again.")

    def exactly(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise self.damaged()
        return data

    def fields(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.exactly(struct.calcsize(layout)))

    def entry(self) -> tuple[bytes, int]:
        """A word and its count."""
        word = bytearray()
        while (byte := self.exactly(1)) != b"\0":
            word += byte
            if len(word) > limits.TOKEN_BYTES:
                raise self.damaged()
        return bytes(word), self.fields("<qx")[0]

    def blocks(self, rows: int, dim: int) -> Iterator[tuple[int, Floats]]:
        for start in range(0, rows, _ROWS_AT_ONCE):
            data = self.exactly(4 * dim * min(_ROWS_AT_ONCE, rows - start))
            yield start, np.frombuffer(data, "<f4").reshape(-1, dim)

    def matrix(self, rows: int, dim: int) -> Floats:
        matrix = np.empty((rows, dim), np.float32)
        for start, block in self.blocks(rows, dim):
            if not np.isfinite(block).all():
                raise self.damaged()
            matrix[start : start + len(block)] = block
        return matrix


def read_fasttext(
    name: str,
    stream: io.BufferedReader,
    limit: int | None = None,
    encoding: str = "",
    with_output: bool = False,
    as_gensim: bool = False,
) -> tuple[Model, Training]:
    reader = _Reader(name, stream)
    is_new = stream.peek(4)[:4] == FASTTEXT_MARK
    version = reader.fields("<2i")[1] if is_new else 0
    dim, *_, model, buckets, min_n, max_n, _, _ = arguments = Arguments(*reader.fields(_ARGUMENTS))
    entries, count, labels, tokens = reader.fields("<3iq")
    pruned = reader.fields("<q")[0] if is_new else -1
    if labels > 0 and model == _SUPERVISED:
        raise ClassifierError(
            f"{name} is a fastText classifier.", "Export its words with `fasttext print-word-vectors`."
        )
    sizes_fit = (
        0 < dim <= limits.DIM and 0 < count <= entries <= limits.VOCABULARY and 0 <= buckets <= limits.VOCABULARY
    )
    if not (sizes_fit and min_n >= 0 and 0 <= max_n <= limits.NGRAM):
        raise reader.damaged()
    dictionary = [reader.entry() for _ in range(entries)][: min(count, limit or count)]
    raw_words = [word.decode(encoding, "backslashreplace").encode() if encoding else word for word, _ in dictionary]
    if pruned >= 0 or (is_new and reader.fields("?")[0]):
        raise W2VError(f"{name} is a quantized fastText model.", "Open the .bin that it was made from.")
    if reader.fields("<2q") != (count + buckets, dim):
        raise reader.damaged()
    require_memory(4 * dim * (buckets + 2 * len(raw_words)), f"The vectors of {name}", "Open its .vec file instead.")
    rows = MatrixBuilder(name, dim, len(raw_words))
    for start, block in reader.blocks(count, dim):
        kept = raw_words[start : start + len(block)]
        rows.add(kept, block[: len(kept)])
    words, own, notes = rows.finish()
    has_ngrams = buckets and 0 < max_n >= min_n
    ngrams = reader.matrix(buckets if has_ngrams or with_output else 0, dim)
    training = Training(arguments, [seen for _, seen in dictionary], tokens)
    if with_output:
        if (is_new and reader.fields("?")[0]) or reader.fields("<2q") != (count, dim):
            raise reader.damaged()
        training = Training(arguments, training.counts, tokens, reader.matrix(count, dim), own.copy())
    if not has_ngrams:
        return Model(Vocabulary(words), {"in": own}, notes=notes), training
    subwords = Subwords(max(min_n, 1), max_n, buckets, np.arange(buckets))
    for start in range(0, len(words), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        sums, sizes = _ngram_sums(
            subwords, ngrams, words[part], bare=END_MARK if version >= _VERSION and not as_gensim else None
        )
        own[part] = (own[part] + sums) / (sizes + 1)
    return Model(Vocabulary(words, subwords=subwords), {"in": own, "subwords": ngrams}, notes=notes), training


def _ngram_sums(subwords: Subwords, table: Floats, words: list[str], bare: str | None = END_MARK) -> tuple[Floats, Any]:
    """The sum of each word's n-grams, and how many it has, with a row or without. The word `bare` has none."""
    members = subwords.members(words)
    has_any = np.array([word != bare for word in words])
    sums = members.means(table) * (members.sizes * has_any)[:, None].astype(np.float32)
    return sums, (subwords.counts(words) * has_any)[:, None]


def write_fasttext(file: IO[bytes], embedding: Embedding, matrix: str | None, training: Training | None = None) -> None:
    """Each own row is chosen so that fastText's mean comes out as our vector."""
    vectors = embedding.vectors(matrix)
    subwords = embedding.vocabulary.subwords
    settings = embedding.settings
    words = embedding.vocabulary.words
    counts = embedding.vocabulary.counts
    dim = vectors.dim
    if subwords and vectors.ngrams is None:
        raise W2VError("N-grams make no 'out' vectors, so fastText cannot hold these.", "Use another --matrix.")
    # Readers sort by count, and drop a word that has none.
    counts = np.arange(len(words), 0, -1) if counts is None else np.maximum(counts, 1)
    counts = np.array(training.counts) if training else counts
    shape = (subwords.buckets, subwords.min_n, subwords.max_n) if subwords else (0, 0, 0)
    run = settings or Settings()
    kind = CBOW if run.architecture == "cbow" else SKIPGRAM
    usual = Arguments(dim, run.window, run.epochs, 1, run.negative or 5, 1, NEGATIVE, kind, *shape, 100, run.sample)
    file.write(FASTTEXT_MARK + struct.pack("<i", _VERSION))
    file.write(struct.pack(_ARGUMENTS, *(training.arguments if training else usual)))
    file.write(struct.pack("<3i2q", len(words), len(words), 0, training.tokens if training else counts.sum(), -1))
    for word, count in zip(words, counts.tolist(), strict=True):
        file.write(word.encode() + struct.pack("<xqx", count))
    file.write(struct.pack("<?2q", False, len(words) + shape[0], dim))
    for start in range(0, len(words), _ROWS_AT_ONCE):
        own = vectors.matrix[start : start + _ROWS_AT_ONCE]
        if training and training.own is not None:
            own = training.own[start : start + _ROWS_AT_ONCE]
        elif subwords and vectors.ngrams is not None:
            sums, sizes = _ngram_sums(subwords, vectors.ngrams, words[start : start + _ROWS_AT_ONCE])
            own = own * (sizes + 1) - vectors.widened(sums)
        file.write(own.astype("<f4").tobytes())
    for start in range(0, shape[0], _ROWS_AT_ONCE):
        assert subwords and vectors.ngrams is not None
        block = np.zeros((min(_ROWS_AT_ONCE, shape[0] - start), dim), "<f4")
        used = slice(*np.searchsorted(subwords.used, [start, start + len(block)]))
        block[subwords.used[used] - start] = vectors.widened(vectors.ngrams[used])
        file.write(block.tobytes())
    file.write(struct.pack("<?2q", False, len(words), dim))
    if training and training.output is not None:
        file.write(training.output.astype("<f4").tobytes())
        return
    # Ours predicts from other input rows than these, so the output matrix is left as training would start it.
    for start in range(0, len(words), _ROWS_AT_ONCE):
        file.write(bytes(4 * dim * min(_ROWS_AT_ONCE, len(words) - start)))
