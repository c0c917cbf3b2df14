"""What a run takes from the model that it goes on from: settings, words, counts, and an anchor for what it knew."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.reopening import is_text_of
from w2vtui.corpus.selection import as_trained, derived, edges_of, is_chosen
from w2vtui.errors import UsageError
from w2vtui.machine import require_memory
from w2vtui.model.anchor import UNKNOWN, Anchor
from w2vtui.model.model import Model
from w2vtui.model.record import Origin
from w2vtui.model.tables import WORDS, Shape, Tables, declared
from w2vtui.model.vocabulary import Vocabulary, from_positions, ranked, within_room
from w2vtui.settings import OPTIONS, Settings
from w2vtui.training.training_input import TrainingInput
from w2vtui.training.weights import table_bytes

# They say what the parent's words and vectors are, so a preset does not change them.
_IDENTITY = ("tokenizer", "tokenizer_version", "keep_case", "dim", "matrix", "subwords", "min_n", "max_n")
_OF_ONE_RUN = ("labels", "hold_out", "hold_out_latest", "merge")
_CASED = 0.005  # of the words: lower-cased vectors have a few such as UNK
_RAREST_GUESS = 10  # uses of the last of some imported words


def _is_about_files(name: str) -> bool:
    return OPTIONS[name].affects_ids or name in ("fields_from", "metadata", "where")


def _shown_by_vectors(parent: Model, choices: Mapping[str, Any]) -> dict[str, Any]:
    """Imported vectors have no settings, but their words and n-grams tell some."""
    words, subwords = parent.vocabulary.words[:100_000], parent.vocabulary.subwords
    inherited = {"dim": parent.dim, "matrix": "in", "positions": False}
    if sum(word[:1].isupper() and word != "UNK" for word in words) > _CASED * len(words):
        inherited["keep_case"] = True
    if subwords and choices.get("device") != "cuda":
        inherited |= {"subwords": True, "min_n": subwords.min_n, "max_n": subwords.max_n}
    return inherited


def inherited_choices(parent: Model, sources: Sequence[str] | Corpus, choices: Mapping[str, Any]) -> dict[str, Any]:
    """The earlier run's settings, less those that described its machine or its own files."""
    dim = parent.dim
    if choices.get("dim", dim) != dim:
        raise UsageError(f"The model has {dim} dimensions, so --dim cannot be {choices['dim']}.", "Leave --dim out.")
    if parent.record is None:
        return _shown_by_vectors(parent, choices)
    old = parent.record.settings.as_dict()
    earlier = parent.record.origin.sources
    same_files = not isinstance(sources, Corpus) and earlier in (
        list(sources),
        [str(Path(s).absolute()) for s in sources],
    )
    names = [
        name
        for name in old
        if not OPTIONS[name].per_run and name not in _OF_ONE_RUN and (same_files or not _is_about_files(name))
    ]
    if "preset" in choices:
        names = [name for name in names if _is_about_files(name)]
    elif any(choices.get(name, old[name]) != old[name] for name in ("architecture", "objective")):
        names = [name for name in names if name not in ("lr", "min_lr")]
    elif "lr" in choices:
        names.remove("min_lr")
    inherited = {name: old[name] for name in (*names, *_IDENTITY)}
    if not Path(inherited.get("terms", "")).exists():  # the model has those that it needs
        del inherited["terms"]
    if choices.get("objective") == "hierarchical":
        inherited["matrix"] = "in"
    if Settings(**{**inherited, **choices}).obstacle_to_positions():
        inherited.pop("positions", None)
    return inherited


def _read_by(origin: Origin, settings: Settings, documents: Documents) -> NDArray[np.bool_]:
    """Which of these documents an earlier run read, from files that are unchanged."""
    hashes = set(origin.hashes)
    was_read = np.array([text.hash in hashes for text in documents.texts])[documents.text_of]
    if settings.where:
        was_read &= np.isin(documents.keys(), np.frombuffer(origin.chosen_keys, "<i8"))
    return np.asarray(was_read)


def _counted_before(parent: Model, corpus: Corpus, settings: Settings) -> dict[str, int]:
    """The counts of that part of the corpus which the parent, or a model before it, has counted too."""
    whole = corpus.as_read
    if parent.record is None or whole.folder is None:
        return {}
    documents = Documents.read(whole.folder)
    was_read = np.zeros(len(documents), bool)
    for earlier in parent.record.lineage():
        if (earlier.settings.text_column, earlier.settings.group_by) == (settings.text_column, settings.group_by):
            was_read |= _read_by(earlier.origin, earlier.settings, documents)
    was_read &= is_chosen(corpus, documents)
    if not np.diff(documents.starts)[was_read].any():
        return {}
    part = derived(replace(whole, phrases=[]), edges_of(was_read), corpus.origin.replacements)
    part = as_trained(part, replace(settings, hold_out=False, resample=False), corpus.phrases, lambda _: None)
    return dict(zip(part.words, part.counts.tolist(), strict=True))


def _guessed_counts(vocabulary: Vocabulary) -> NDArray[np.int64]:
    """Imported words have only their order to tell how common they are. Zipf's law keeps it."""
    if vocabulary.counts is None:
        return _RAREST_GUESS * len(vocabulary) // np.arange(1, len(vocabulary) + 1)
    return np.zeros(len(vocabulary), np.int64) if vocabulary.guessed is None else vocabulary.guessed


def merged_vocabulary(parent: Model, corpus: Corpus, settings: Settings, stop_words: frozenset[str]) -> Vocabulary:
    """The old words, and the new ones that are common enough. Counts add up, but a document counts once."""
    old = parent.vocabulary
    guessed = _guessed_counts(old)
    totals = dict(zip(old.words, (guessed * 0 if old.counts is None else old.counts - guessed).tolist(), strict=True))
    totals |= zip(old.dropped_words, old.dropped_counts.tolist(), strict=True)
    same_text = is_text_of(parent, corpus.origin)
    again = {} if same_text else _counted_before(parent, corpus, settings)
    for word, count in zip(corpus.words, corpus.counts.tolist(), strict=True):
        if same_text:
            totals.setdefault(word, count)
        else:
            totals[word] = max(totals.get(word, 0) - again.get(word, 0), 0) + count
    words = list(totals)
    guessed = np.pad(guessed, (0, len(words) - len(old)))
    counts = np.fromiter(totals.values(), np.int64, len(totals))
    in_text = set(corpus.words).difference(stop_words)
    terms = corpus.origin.term_words()
    is_wanted = (counts >= settings.min_count) | ((counts > 0) & np.array([word in terms for word in words]))
    new = np.array(
        [at for at in np.flatnonzero(is_wanted).tolist() if at >= len(old) and words[at] in in_text], np.intp
    )
    staying = np.flatnonzero([word not in stop_words for word in old.words])
    room = None if settings.max_vocab is None else max(0, settings.max_vocab - len(staying))
    kept = np.concatenate([staying, within_room(words, ranked(words, counts, new), room, terms)])
    weights, is_guess = counts + guessed, guessed[kept] > 0
    # Among equals, imported words keep their order.
    order = np.concatenate([kept[is_guess], ranked(words, counts, kept[~is_guess])])
    order = order[np.argsort(-weights[order], kind="stable")]
    return replace(
        from_positions(words, counts, order),
        counts=weights[order],
        guessed=guessed[order] if is_guess.any() else None,
        stop_words=stop_words,
        labels=[old.label(words[at]) for at in order.tolist()] if old.labels else None,
    )


def uses_elsewhere(parent: Model, training: TrainingInput) -> NDArray[np.int64] | None:
    """For `Anchor.elsewhere`. None if the run reads all that the parent read, and so can forget nothing."""
    if parent.record and not parent.record.continued and is_text_of(parent, training.corpus.origin):
        return None
    vocabulary = training.vocabulary
    elsewhere = np.maximum(vocabulary.known_counts - training.text_counts, 0)
    elsewhere[vocabulary.known_counts == 0] = UNKNOWN  # as earlier releases counted imported words
    if vocabulary.guessed is not None:
        elsewhere[vocabulary.guessed > 0] = UNKNOWN
    elsewhere[parent.vocabulary.rows(vocabulary.words) < 0] = 0
    return elsewhere if elsewhere.any() else None


def _anchored(parent: Model, shape: Shape) -> list[str]:
    has_outputs = all(declared(either).get("out") is WORDS for either in (parent.shape, shape))
    return [name for name in declared(shape) if has_outputs or name not in ("out", "positions")]


def copy_bytes(parent: Model, shape: Shape) -> int:
    """What an adapting run holds beside its weights: the anchor, and the settled tables."""
    return table_bytes(shape, _anchored(parent, shape)) + table_bytes(shape)


def require_room_for_copies(needed: int) -> None:
    require_memory(needed, "The copies that keep what the earlier model knew", "Take fewer of its words with --limit.")


def anchor_of(parent: Model, weights: Tables, training: TrainingInput, elsewhere: NDArray[np.int64]) -> Anchor:
    """`weights` have just been started from the parent's."""
    require_room_for_copies(copy_bytes(parent, training.shape))
    names = _anchored(parent, training.shape)
    return Anchor({name: weights[name][:, : parent.dim].copy() for name in names}, elsewhere)
