"""`from_gensim`. It reads the attributes of an object that the caller has loaded, and so needs no import of gensim."""

import hashlib
import math
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui import limits
from w2vtui.api.model import Model, warn
from w2vtui.errors import UsageError
from w2vtui.machine import require_memory
from w2vtui.model import model as data
from w2vtui.model.progress import Schedule
from w2vtui.model.record import Origin, Record
from w2vtui.model.subwords import Subwords
from w2vtui.model.tables import Floats
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings, checked

_NO_WORDS = (None, "\0")  # a row that was set aside, and gensim's `null_word`
_ATTRIBUTES = {"lr": "alpha", "min_lr": "min_alpha"} | {name: name for name in ("epochs", "ns_exponent", "seed")}


def from_gensim(model: Any) -> Model:
    """A copy of a gensim 4 `Word2Vec` or `FastText`, or of its keyed vectors."""
    wv = _keyed_vectors(model)
    counts = _filled(wv.expandos.get("count", ()), (len(wv.index_to_key),), np.int64).clip(1)
    rows = np.array([row for row in np.argsort(-counts, kind="stable") if wv.index_to_key[row] not in _NO_WORDS], int)
    vocabulary = Vocabulary(_words([wv.index_to_key[row] for row in rows]), subwords=_subwords(wv))
    tables = {"in": np.asarray(wv.vectors[rows], np.float32)}
    if vocabulary.subwords:
        require_memory(wv.vectors_ngrams.nbytes, "The copies of the n-grams", "Convert it where there is more memory.")
        tables["subwords"] = np.array(wv.vectors_ngrams, np.float32)
    record = None
    if objective := _objective(model):
        vocabulary = replace(vocabulary, counts=counts[rows])
        record = _record(model, objective, vocabulary, tables["in"])
        vocabulary = replace(vocabulary, unnamed_tokens=record.origin.tokens - vocabulary.tokens)
        # gensim builds another tree, whose nodes mean nothing in ours.
        tables["out"] = _filled(model.syn1neg if objective == "negative" else (), wv.vectors.shape, np.float32)[rows]
        if members := vocabulary.ngram_members:
            tables["in"] -= members.means(tables["subwords"])
    if not all(np.isfinite([table.min(), table.max()]).all() for table in tables.values()):
        raise UsageError("Some of the model's numbers are not finite.", "Train it again with a lower alpha.")
    return Model(data.Model(vocabulary, tables, record))


def _keyed_vectors(model: Any) -> Any:
    if hasattr(model, "dv"):
        raise UsageError("A Doc2Vec has two sets of vectors.", "Pass model.wv for its words, or model.dv.")
    wv = getattr(model, "wv", model)
    if not (hasattr(wv, "index_to_key") and isinstance(getattr(wv, "vectors", None), np.ndarray)):
        raise UsageError(
            f"from_gensim takes a Word2Vec, FastText or KeyedVectors of gensim 4, not {model!r:.60}.",
            "Load a file with gensim first.",
        )
    if len(wv.vectors) != len(wv.index_to_key):
        raise UsageError(f"The model has {len(wv.index_to_key):,} keys, but {len(wv.vectors):,} vectors.")
    if all(key in _NO_WORDS for key in wv.index_to_key):
        raise UsageError("The model has no words.", "Train it first.")
    return wv


def _filled(given: Any, shape: tuple[int, ...], kind: type) -> NDArray[Any]:
    """Keys that were added after training have no count and no output row, and get zeros."""
    filled: NDArray[Any] = np.zeros(shape, kind)
    if known := min(len(given), len(filled)):
        filled[:known] = given[:known]
    return filled


def _words(keys: list[Any]) -> list[str]:
    texts = (key.decode(errors="backslashreplace") if isinstance(key, bytes) else str(key) for key in keys)
    words = [text.replace("\0", r"\x00").encode(errors="backslashreplace").decode() for text in texts]
    if len(set(words)) < len(words):
        twice = Counter(words).most_common(1)[0][0]
        raise UsageError(f"Two keys are both spelled {twice!r:.60}.", "Words are text here, so rename one.")
    return words


def _subwords(wv: Any) -> Subwords | None:
    """Every bucket is kept: gensim composes an unknown word from the random rows of unseen n-grams too."""
    if not getattr(wv, "bucket", 0) or wv.max_n < max(wv.min_n, 1):
        return None
    if len(wv.vectors_ngrams) != wv.bucket:  # as in some models of gensim 3
        raise UsageError(
            "The model lacks some of its buckets.", "Pass its words alone: wv.vectors_for_all(wv.index_to_key)."
        )
    return Subwords(max(wv.min_n, 1), checked("max_n", wv.max_n), wv.bucket, np.arange(wv.bucket))


def _objective(model: Any) -> str | None:
    """None for vectors alone."""
    if getattr(model, "negative", 0) and getattr(model, "syn1neg", None) is not None:
        return "negative"
    return "hierarchical" if getattr(model, "hs", 0) else None


def _settings(model: Any, objective: str, vocabulary: Vocabulary) -> Settings:
    sample = model.sample or 0
    if sample >= 1:  # a count, above which words are thinned out
        sample = min(int(sample * (3 + math.sqrt(5)) / 2) / vocabulary.tokens, 1)
    given = {name: getattr(model, attribute) for name, attribute in _ATTRIBUTES.items()} | {
        "window": min(model.window, limits.WINDOW),
        "fixed_window": not getattr(model, "shrink_windows", True),
        "min_count": max(math.ceil(model.min_count), 1),
        "negative": model.negative or None,
        "sample": sample,
    }
    if subwords := vocabulary.subwords:
        given |= {"subwords": True, "min_n": subwords.min_n, "max_n": subwords.max_n}
    choices: dict[str, Any] = {}
    for name, value in given.items():
        try:
            choices |= {} if value is None else {name: checked(name, value)}
        except UsageError as error:  # as after a loop that lowered alpha by hand
            warn([f"{error.cause} The model's record has the default in its place."], depth=3)
    return Settings(
        preset="classic",
        architecture="skipgram" if model.sg else "cbow",
        objective=objective,
        dim=checked("dim", model.vector_size),
        tokenizer="whitespace",
        sentences="line",
        **choices,
    )


def _record(model: Any, objective: str, vocabulary: Vocabulary, vectors: Floats) -> Record:
    """Of a finished run, whose text and loss are unknown."""
    settings = _settings(model, objective, vocabulary)
    tokens = max(int(getattr(model, "corpus_total_words", 0) or 0), vocabulary.tokens)
    digest = hashlib.sha256(vectors.data).hexdigest()[:24]
    origin = Origin("token lists", [], digest, tokens, max(int(model.corpus_count or 0), 1), "line")
    schedule = Schedule(tokens, settings.epochs)
    seconds = float(model.total_train_time)
    progress = replace(schedule.start(), next_ticket=schedule.tickets, tokens_done=schedule.work, seconds=seconds)
    return Record(settings, origin, progress, datetime.now(UTC).isoformat(timespec="seconds"), trained_with="gensim")
