"""One model's vectors turned into another's space, and how well that finds words that it was not shown."""

import math
import zlib
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.question import Subject
from w2vtui.display import counted
from w2vtui.errors import W2VError
from w2vtui.evaluation.intervals import share_interval, spread_of_share
from w2vtui.lists.dictionary import read_dictionary
from w2vtui.model.model import Model
from w2vtui.model.record import Alignment, Precision
from w2vtui.model.rotation import rotation
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.storage.outputs import Inputs
from w2vtui.vectors.embedding import about_model
from w2vtui.vectors.spaces import commonest_of, landmark, shared_words
from w2vtui.vectors.top_k import Rows
from w2vtui.vectors.vectors import Vectors

Translations = dict[int, set[int]]  # the target's rows for a row of the source
_MOST_SHARED = 10_000  # rarer words are placed too loosely to improve the fit
_FEWEST_FITTED, _FEWEST_HELD, _MOST_HELD = 30, 20, 1000
_TOP = 10
_LEVEL = 0.001
_LEAST_FOUND = 0.05  # in the first ten. Unrelated languages beat chance by their few names and numbers in common.
_COLUMNS = ("method", "precision@1", "low", "high", "precision@10")


def _pairs(source: Vectors, target: Vectors, dictionary: Path | None) -> tuple[Translations, str, list[str]]:
    """The pairs to go by, a phrase for them, and notes."""
    if dictionary is None:
        shared = shared_words(source, target)
        ours, theirs = (side.lexicon.vocabulary.rows(shared[:_MOST_SHARED]).tolist() for side in (source, target))
        return {a: {b} for a, b in zip(ours, theirs, strict=True)}, commonest_of(len(ours), len(shared)), []
    found = read_dictionary(dictionary, source.row_with_vector, target.row_with_vector)
    notes = [f"{dictionary.name} was read from right to left, since its words fit that way."] * found.is_reversed
    if found.unknown:
        notes.append(f"{found.unknown:,} of the {found.entries:,} entries have a word that its model lacks.")
    return found.translations, f"{counted(len(found.translations), 'word')} of a dictionary", notes


def _split(source: Vectors, pairs: Translations) -> tuple[Translations, Translations]:
    """A fifth of the source words, each with all its translations, and the rest. Their order has no say."""
    words = source.lexicon.vocabulary.words
    order = sorted(pairs, key=lambda row: (zlib.crc32(words[row].encode(errors="replace")), row))
    count = min(max(len(order) // 5, _FEWEST_HELD), _MOST_HELD)
    return {row: pairs[row] for row in order[:count]}, {row: pairs[row] for row in order[count:]}


def _fitted(source: Vectors, target: Vectors, pairs: Translations) -> Floats:
    ours, theirs = np.array(sorted((a, b) for a, rows in pairs.items() for b in rows)).T
    return rotation([(source.units(ours), target.units(theirs))]).astype(np.float32)


def _nearest(target: Vectors, units: Floats) -> Rows:
    return np.concatenate([rows for _, rows, _ in target.nearest(units, _TOP, np.full(len(units), -1))])


def _hits(guesses: Rows, held: Translations) -> NDArray[np.bool_]:
    return np.array([np.isin(line, list(right)) for line, right in zip(guesses, held.values(), strict=True)])


def _precision(method: str, guesses: Rows, held: Translations) -> Precision:
    hits = _hits(guesses, held)
    first = hits[:, 0].astype(float)
    interval = share_interval(float(first.mean()), len(first), spread_of_share(first))
    assert interval
    return Precision(method, float(first.mean()), *interval, float(hits.any(axis=1).mean()))


def _baselines(source: Vectors, target: Vectors, held: Translations, by_dictionary: bool) -> dict[str, Rows]:
    """The guesses that need no rotation."""
    rows = np.array(list(held))
    steps = np.array(sorted(range(-_TOP // 2, _TOP // 2), key=abs))
    guesses = {"same frequency rank": rows[:, None] + steps}
    if source.dim == target.dim:
        guesses["not aligned"] = _nearest(target, source.units(rows))
    if by_dictionary:
        spelled = (target.row_with_vector(source.lexicon.vocabulary.words[row]) for row in held)
        guesses["same spelling"] = np.array([[-1 if row is None else row] for row in spelled])
    return guesses


def _beats_chance(guesses: Rows, held: Translations) -> bool:
    """Whether words find their own translations more often than they find each other's (a Poisson test)."""
    finds = np.array([np.isin(guesses, list(right)).any(axis=1) for right in held.values()])
    own = int(np.trace(finds))
    expected = (int(finds.sum()) - own + 1) / (len(held) - 1)
    fewer = sum(math.exp(hits * math.log(expected) - expected - math.lgamma(hits + 1)) for hits in range(own))
    return 1 - fewer < _LEVEL


def _turned(source: Vectors, turn: Floats, alignment: Alignment) -> Model:
    """Only words and vectors: position weights, and so predictions and further training, do not survive a turn."""
    vocabulary = source.lexicon.vocabulary
    tables = {"in": source.matrix @ turn}
    if source.ngrams is not None:
        tables["subwords"] = source.widened(source.ngrams) @ turn
    subwords = vocabulary.subwords if "subwords" in tables else None
    return Model(Vocabulary(vocabulary.words, labels=vocabulary.labels, subwords=subwords), tables, alignment=alignment)


def _file_name(subject: Subject) -> str:
    return subject.path.name if subject.path else "an unsaved model"


def inputs_of_alignment(first: Subject, second: Subject, dictionary: Path | None) -> Inputs:
    inputs = Inputs().with_model(first.embedding.model, first.path).with_model(second.embedding.model, second.path)
    return inputs.with_file(dictionary, "the dictionary")


def align(first: Subject, second: Subject, dictionary: Path | None = None) -> Finding:
    """Its details are the first model in the second's space."""
    source, target = first.embedding.vectors(), second.embedding.vectors()
    pairs, basis, notes = _pairs(source, target, dictionary)
    dim = max(source.dim, target.dim)
    if len(pairs) < (needed := _fewest_words(dim)):
        cause = f"Only {basis} can be paired, and {needed:,} are needed to fit {dim} dimensions and test the fit."
        raise W2VError(" ".join([cause, *notes]), "Give a larger dictionary." if dictionary else "Give a dictionary.")
    held, rest = _split(source, pairs)
    turned = source.units(list(held)) @ _fitted(source, target, rest)
    guesses = {"aligned": _nearest(target, turned), **_baselines(source, target, held, dictionary is not None)}
    scores = [_precision(method, rows, held) for method, rows in guesses.items()]
    if scores[0].in_ten < _LEAST_FOUND or not _beats_chance(guesses["aligned"], held):
        raise W2VError(
            f"The alignment does little or no better than chance: of {len(held):,} words held back, "
            f"{scores[0].first:.1%} find their match first, and {scores[0].in_ten:.1%} among the first ten.",
            "Check the pairs, or train on more text." if dictionary else "For two languages, give a dictionary.",
        )
    if source.dim > target.dim:
        notes.append(f"{source.dim} dimensions were projected onto {target.dim}, so its own similarities change.")
    is_synthetic = first.embedding.model.synthetic
    alignment = Alignment(
        _file_name(first), _file_name(second), basis, len(held), scores, landmark(second.embedding), is_synthetic
    )
    return replace(
        _report(alignment),
        method=f"A is {about_model(first.embedding)}, and B is {about_model(second.embedding)}. "
        f"A was turned into B's space by orthogonal Procrustes on the unit vectors of {basis}. Precision is that of "
        f"a fit without {len(held):,} of them: how often their nearest among all B's words is a match.",
        notes=notes,
        details=_turned(source, _fitted(source, target, pairs), alignment),
    )


def _fewest_words(dim: int) -> int:
    """With fewer fitted words than dimensions, part of the rotation is arbitrary."""
    fitted = max(dim, _FEWEST_FITTED)
    return fitted + max(fitted // 4, _FEWEST_HELD)


def facts_of(alignment: Alignment) -> dict[str, object]:
    """For JSON."""
    facts = {name: value for name, value in asdict(alignment).items() if name not in ("landmark", "synthetic")}
    return facts | {"scores": Table(_COLUMNS, alignment.scores).records()}


def _report(alignment: Alignment) -> Finding:
    table = Table(_COLUMNS, alignment.scores)
    summary = f"Aligned by {alignment.basis}. {alignment.verdict()}"
    return Finding("alignment", table, "", as_json=facts_of(alignment), summary=summary)
