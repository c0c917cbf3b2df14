"""The passages nearest in meaning to a text, and the index that ranks them.

A passage's vector is a sum over its words, so its dot product with a query is a sum of one number for each word.
The index therefore holds no vectors: only the text as rows of the model, and the length of each passage's vector.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from zlib_ng.zlib_ng import crc32

from w2vtui.analysis.document_index import DocumentIndex
from w2vtui.analysis.document_names import find_document
from w2vtui.analysis.document_ranking import by_concept, by_likeness, term_of
from w2vtui.analysis.question import Subject, TextQuestion, argument, matrix, parameter, top
from w2vtui.analysis.study import Block, Study
from w2vtui.corpus.concordance import Passage
from w2vtui.corpus.corpus import OnProgress, mapped
from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.cache import CacheEntry
from w2vtui.model.tables import Floats
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.stats import dots
from w2vtui.vectors.text_vectors import SMOOTHING, WHITENING, TextVectors
from w2vtui.vectors.vectors import best_rows

Ints = NDArray[np.int64]
SHORTEST = 15  # tokens. Each sentence begins a passage, which takes in further sentences until it has so many.
LONGEST = 60  # tokens; a longer sentence is cut into even pieces
FEWEST_KNOWN = 8  # words. A passage with fewer comes close by chance too easily, so its score is scaled down.
_MOST_MATCHED = 32  # words of a long query, the weightiest first
_VERSION = 1  # raise it when passages are cut, or text vectors made, in another way
_STEP = 2**12  # pieces or words at once; few enough for the temporary arrays to stay in the CPU's cache
_COLUMNS = ("file", "line", "text", "score", "place")
_CONTEXT = 300  # characters on each side, for reading on
_NO_WORD = ("There is no word to search for.", "Describe what to find, such as 'a storm at sea'.")
_ENDS = ".!?…'\"’”»)]_。！？"
_OPENING = re.compile(r"(?<!\S)(?:[^\w\s]|_){1,4}$")
_CLOSING = re.compile(r"(?:[^\w\s]|_){1,5}(?!\S)|[.,;:!?。！？]")


def _layout(words: int) -> dict[str, Any]:
    """The type of each of an index's arrays. A piece is a sentence, or a part of a long one."""
    return {
        "rows": np.uint16 if words < 2**16 else np.uint32,  # by token; one past the last row for an unknown word
        "factors": np.float32,  # by word, from its whitened vector to what it adds to a text
        "starts": np.int64,  # each piece's first token, and then the corpus's end
        "spans": np.uint8,  # the pieces in the passage that each piece begins
        "scales": np.float32,  # from that passage's dot product to its cosine, times _trust; 0 if no word is known
    }


@dataclass(frozen=True, eq=False)
class PassageIndex:
    """The passages of a corpus, ready for ranking. It covers every document, so one serves any condition."""

    texts: TextVectors
    rows: NDArray[np.unsignedinteger]
    factors: Floats
    starts: Ints
    spans: NDArray[np.uint8]
    scales: Floats

    def _cosines(self, direction: Floats, is_chosen: NDArray[np.bool_], progress: OnProgress) -> Floats:
        by_word = np.append(self.texts.projections(direction) * self.factors, np.float32(0))
        scores = np.full(len(self.spans), -np.inf, np.float32)
        for first in range(0, len(scores), _STEP):
            progress(first / len(scores))
            part = slice(first, first + _STEP)
            if (wanted := is_chosen[part] & (self.scales[part] > 0)).any():
                edges = self.starts[first : first + _STEP + SHORTEST]
                by_token = by_word.take(self.rows[edges[0] : edges[-1]], mode="wrap")  # the quickest mode
                totals = np.append(0, np.add.reduceat(by_token, edges[:-1] - edges[0]).cumsum(dtype=np.float64))
                sums = totals[np.arange(len(wanted)) + self.spans[part]] - totals[: len(wanted)]
                scores[part] = np.where(wanted, sums * self.scales[part], -np.inf)
        return scores

    def _coverage(self, query: str, firsts: Ints) -> Floats:
        """How well some passages match each word of a query. By cosine alone, one word said thrice would win."""
        sizes = self.starts[firsts + self.spans[firsts]] - self.starts[firsts]
        offsets = sizes.cumsum() - sizes
        rows = self.rows[np.repeat(self.starts[firsts] - offsets, sizes) + np.arange(sizes.sum())]
        words, places = np.unique(rows, return_inverse=True)
        table = self.texts.word_table(words[words < len(self.factors)])[0]
        table /= np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-30)
        wanted = sorted(self.texts.word_vectors(query).values(), key=lambda vector: -vector @ vector)[:_MOST_MATCHED]
        matched = sum(np.maximum.reduceat(np.append(table @ vector, 0)[places], offsets) for vector in wanted)
        known = np.add.reduceat(rows < len(self.factors), offsets)
        return np.asarray(matched / np.linalg.norm(wanted, axis=1).sum() * _trust(known), np.float32)

    def nearest(
        self, query: str, study: Study, most: int, progress: OnProgress = lambda _: None
    ) -> list[tuple[int, int, float]]:
        """The first token, tokens and score of the best passages in the chosen documents. No two overlap."""
        is_chosen = np.repeat(study.is_chosen, np.diff(np.searchsorted(self.starts, study.documents.starts)))
        cosines = self._cosines(self.texts.vector(query), is_chosen, progress)
        firsts = np.array(best_rows(cosines, shortlist(most)), np.int64)
        scores = (cosines[firsts] + self._coverage(query, firsts)) / 2 if len(firsts) else cosines[:0]
        found, taken = list[tuple[int, int, float]](), set[int]()
        for at in np.argsort(-scores, kind="stable").tolist():
            pieces = range(firsts[at], firsts[at] + self.spans[firsts[at]])
            if len(found) < most and taken.isdisjoint(pieces):
                taken.update(pieces)
                start, end = int(self.starts[pieces.start]), int(self.starts[pieces.stop])
                found.append((start, end - start, min(float(scores[at]), 1.0)))
        return found


def shortlist(most: int) -> int:
    """How many passages are scored in full. None overlaps 2 * SHORTEST others, so enough of them lie apart."""
    return max(most, 50) * 2 * SHORTEST


def _trust(known: NDArray[np.integer]) -> NDArray[np.float64]:
    return np.asarray(np.sqrt(np.minimum(known / FEWEST_KNOWN, 1)))


def _pieces(block: Block, study: Study) -> tuple[Ints, Ints]:
    """The edges of a block's pieces, and the span of the passage that each begins."""
    size, documents = len(block.rows), study.documents.starts
    low, high = np.searchsorted(documents, [block.start, block.start + size])
    walls = np.concatenate([[0], documents[low:high] - block.start, [size]])  # which no passage crosses
    is_edge = np.append(block.begins_sentence, True)
    is_edge[walls] = True
    sentences = np.flatnonzero(is_edge)
    if study.origin.sentence_rule == "line":  # a line need have nothing to do with the next
        walls = sentences
    lengths = np.diff(sentences)
    parts = -(-lengths // LONGEST)
    owners = np.repeat(np.arange(len(parts)), parts)
    numbers = np.arange(len(owners)) - (parts.cumsum() - parts)[owners]
    starts = sentences[owners] + numbers * lengths[owners] // parts[owners]
    edges = np.append(starts, size)
    least_ends = np.minimum(starts + SHORTEST, walls[np.searchsorted(walls, starts, "right")])
    return edges, np.searchsorted(edges, least_ends) - np.arange(len(starts))


def _sums(table: Floats, rows: NDArray[np.integer], firsts: Ints, sizes: Ints) -> Floats:
    """The sum of the table's rows in each run of `rows`."""
    sums = np.empty((len(sizes), table.shape[1]), np.float32)
    for size in np.unique(sizes).tolist():  # runs of one size make a rectangle
        alike, step = np.flatnonzero(sizes == size), 1 + 512 // size
        for at in range(0, len(alike), step):
            part = alike[at : at + step]
            sums[part] = table.take(rows[firsts[part] + np.arange(size)[:, None]], axis=0).sum(axis=0)
    return sums


def _lengths(table: Floats, rows: NDArray[np.integer], edges: Ints, spans: Ints) -> Iterator[Floats]:
    """The lengths of the passages' vectors, some at a time."""
    for first in range(0, len(spans), _STEP):
        near, some = edges[first : first + _STEP + SHORTEST], spans[first : first + _STEP]
        pieces = _sums(table, rows, near[:-1], np.diff(near))
        passages = _sums(pieces, np.arange(len(pieces)), np.arange(len(some)), some)
        yield np.sqrt(dots(passages, passages))


def _build(folder: Path, study: Study, texts: TextVectors, words: int, progress: OnProgress) -> None:
    layout, table = _layout(words), np.zeros((words + 1, texts.dim), np.float32)
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in layout}

        def write(**arrays: Any) -> None:
            for name, values in arrays.items():
                files[name].write(np.asarray(values, layout[name]).data)

        for first in range(0, words, _STEP):
            progress(0)
            part = slice(first, min(first + _STEP, words))
            table[part], factors = texts.word_table(part)
            write(factors=factors)
        for block in study.blocks(progress):
            rows, (edges, spans) = np.where(block.rows < 0, words, block.rows), _pieces(block, study)
            lengths = np.concatenate(list(_lengths(table, rows, edges, spans)))
            known_before = np.append(0, (block.rows >= 0).cumsum())[edges]
            known = known_before[np.arange(len(spans)) + spans] - known_before[:-1]
            scales = _trust(known) / np.where(lengths > 0, lengths, np.inf)
            write(rows=rows, starts=block.start + edges[:-1], spans=spans, scales=scales)
        write(starts=[len(study.ids)])


def _checksums(texts: TextVectors) -> list[int]:
    """Checksums of all that text vectors are made from."""
    vocabulary = texts.lexicon.vocabulary
    parts: list[Any] = [texts.matrix[at : at + _STEP] for at in range(0, len(vocabulary), _STEP)]
    parts += [vocabulary.known_counts, np.array([vocabulary.tokens])]
    return [crc32("\0".join(vocabulary.words).encode()), *(crc32(np.ascontiguousarray(part).data) for part in parts)]


def open_index(
    study: Study, texts: TextVectors, progress: OnProgress = lambda _: None, is_live: bool = False
) -> PassageIndex:
    """The index, from the cache, where it is built first if need be. That of a live run replaces the last such."""
    source, origin, words = study.corpus.as_read.folder, study.origin, len(texts.matrix)
    assert source

    def load(folder: Path) -> PassageIndex:
        return PassageIndex(texts, **{name: mapped(folder / name, kind) for name, kind in _layout(words).items()})

    text = [source.name, origin.sentence_rule, origin.replacements, study.phrases]
    subject = ["search of a live run", source.name] if is_live else None
    entry = CacheEntry("corpora", ["search", _VERSION, text, _checksums(texts)], load, subject, needs=[source])
    return entry.get(lambda folder: _build(folder, study, texts, words, progress), lambda: progress(0))


class Hit(NamedTuple):
    passage: Passage  # its match is the whole passage
    score: float
    fields: dict[str, str]

    @property
    def shown(self) -> str:
        """The passage, with a mark where a long sentence was cut."""
        item = self.passage
        opening = "…" if item.match[:1].islower() and item.before.strip() else ""
        closing = "…" if item.match[-1:] not in _ENDS and item.after.strip() else ""
        return opening + item.match + closing

    def cells(self) -> tuple[str, int, str, float, str]:
        return self.passage.file, self.passage.line, self.passage.match, self.score, self.passage.place


class Hits(NamedTuple):
    query: str
    hits: list[Hit]
    study: Study
    texts: TextVectors  # which can tell the words that brought a hit near


def _with_punctuation(passage: Passage) -> Passage:
    """A passage with the opening quote and the full stop that a span of tokens lacks."""
    opening, closing = _OPENING.search(passage.before), _CLOSING.match(passage.after)
    start, end = opening.start() if opening else len(passage.before), closing.end() if closing else 0
    match = passage.before[start:] + passage.match + passage.after[:end]
    return replace(passage, before=passage.before[:start], match=match, after=passage.after[end:])


def _check_query(texts: TextVectors, query: str) -> None:
    """Raises if no word is known."""
    if texts.vector(query).any():
        return
    if not (words := list(texts.words(query))):
        raise UsageError(*_NO_WORD)
    if len(words) == 1:
        texts.lexicon.row(words[0])  # raises, with suggestions
    raise W2VError(f"No word of “{query[:100]}” is in the vocabulary.", "Say it in words that the corpus uses.")


def _method(study: Study, query: str, top: int) -> str:
    return (
        f"Passages of {study.description()} were ranked by their cosine to “{query}”. A text's vector was the sum of "
        f"its word2vec vectors, each centred, whitened with strength {WHITENING}, scaled to the square root of its "
        f"length and weighted by a / (a + its share of the corpus), with a = {SMOOTHING} (Arora et al. 2017). "
        f"The best {shortlist(top):,} were ranked again by the mean of that cosine and the weighted mean cosine of "
        "each of the query's words to its nearest word in the passage. "
        f"Scores of passages with under {FEWEST_KNOWN} known words were scaled down."
    )


@dataclass(frozen=True)
class Search(TextQuestion):
    """The passages nearest in meaning to a text, even where they use other words; or the nearest documents."""

    text: str = argument("TEXT", 'what to find, such as "a storm at sea"', "")
    _: KW_ONLY
    documents: bool = parameter(False, "rank whole documents; the text may then be @LIST", bool)
    like: str = parameter("", "in place of a text, rank the documents by likeness to this one", metavar="NAME")
    top: int = top(10, "passages or documents")
    matrix: str | None = matrix()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.like and self.text:
            raise UsageError("--like takes the place of a text.", "Give one or the other.")
        if not (self.like or self.text):
            raise UsageError(*_NO_WORD)

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        """Its details are the `Hits`, or the `Ranking` of documents."""
        # The products are small, and on a busy machine BLAS's threads would spend longer waiting for each other.
        with threadpool_limits(1, "blas"):
            if self.like:
                document = find_document(study.documents, self.like)
                return by_likeness(
                    DocumentIndex.of(study, subject, self.matrix, progress), document, self.top, progress
                )
            if not self.documents:
                return self._passages(study, subject, progress)
            if not (term := term_of(study, self.text)):
                _check_query(subject.embedding.vectors(self.matrix).text_vectors, self.text)
            return by_concept(
                DocumentIndex.of(study, subject, self.matrix, progress), self.text, term, self.top, progress
            )

    def _passages(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        texts, fields = subject.embedding.vectors(self.matrix).text_vectors, study.documents.fields
        _check_query(texts, self.text)  # before an index is built for nothing
        is_unfinished = not subject.embedding.model.complete
        index = study.remembered("index", texts, lambda: open_index(study, texts, progress, is_unfinished))
        best = index.nearest(self.text, study, self.top, lambda share: progress(share / 2))
        hits: list[Hit] = []
        for token, length, score in best:
            progress((1 + len(hits) / len(best)) / 2)
            passage = _with_punctuation(study.concordance.passage(token, length, _CONTEXT))
            hits.append(Hit(passage, score, fields.of(passage.document)))
        shown = [(hit.score, hit.passage.place, hit.shown) for hit in hits]
        unknown = texts.unknown_words(self.text)
        return Finding(
            f"{self.text} passages",
            Table(fields.after(_COLUMNS), [(*hit.cells(), *fields.cells(hit.passage.document)) for hit in hits]),
            _method(study, self.text, self.top),
            as_json=[dict(zip(_COLUMNS, hit.cells(), strict=True), fields=hit.fields) for hit in hits],
            notes=[f"Not in the vocabulary, so left out: {listed(unknown)}."] if unknown else [],
            shown=lambda: Table(("", "", ""), shown, has_prose=True),
            details=Hits(self.text, hits, study, texts),
        )
