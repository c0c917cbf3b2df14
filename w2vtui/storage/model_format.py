"""A model as tensors and one JSON record, in the one format that is written. docs/model-file.md describes it.

What is made here is whole. `privacy.py` parts it into the file and what stays with its owner.
"""

from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from w2vtui import limits
from w2vtui.model.added_fields import AddedFields
from w2vtui.model.anchor import Anchor, Unsettled
from w2vtui.model.merging import Unmerged
from w2vtui.model.model import Model
from w2vtui.model.progress import Progress, Schedule
from w2vtui.model.record import Alignment, Ancestor, Origin, Phrase, Record
from w2vtui.model.subwords import Subwords
from w2vtui.model.tables import DECLARATIONS, Tables, declared
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import OPTIONS, Settings
from w2vtui.storage.container import VERSION, Arrays, pack_words, unpack_words

Stored = dict[str, Any]  # the JSON record
_VERSION = {"version": VERSION}
_MOST_BUCKETS = 2**31
UNFIT = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)  # what decoding raises


class LaterReleaseError(Exception):
    """The model uses a setting or a value that this release lacks."""


class _Progress(msgspec.Struct):
    tokens: int
    next_ticket: int
    unfinished: list[tuple[int, int]]
    tokens_done: int
    seconds: float
    held_out_loss: tuple[float, ...] = ()


class _Unmerged(msgspec.Struct):
    merged: int
    runs: list[tuple[int, _Progress]]


class _Run(msgspec.Struct):
    settings: Settings
    origin: Origin
    progress: _Progress
    started: str
    continued: bool = False
    parent: list[str] = []
    warnings: list[str] = []
    chosen: list[str] | None = None
    ancestors: list[Ancestor] | None = None
    saw_answers: bool | None = None
    withholds_copies: bool = False
    is_paced: bool = False
    trained_with: str = "w2vtui"


class _Words(msgspec.Struct):
    """What the record says of the vocabulary."""

    subwords: tuple[int, int, int] | None = None  # min_n, max_n and the number of buckets
    beyond_limit: int = 0
    unnamed_tokens: int = 0
    stop_words: list[str] | None = None
    phrases: list[list[Phrase]] = []


def _stored_progress(done: Progress) -> _Progress:
    return _Progress(
        done.schedule.tokens, done.next_ticket, done.unfinished, done.tokens_done, done.seconds, done.held_out_loss
    )


def _encode_unmerged(unmerged: Unmerged) -> tuple[Arrays, Stored]:
    arrays: Arrays = {
        "runs/loss": np.array([unmerged.loss_bins, *(run.loss_bins for run in unmerged.progress.values())])
    }
    for owner, tables in (*unmerged.tables.items(), ("start", unmerged.start)):
        arrays |= {f"runs/{owner}/{name}": table for name, table in tables.items()}
    runs = [(number, _stored_progress(run)) for number, run in unmerged.progress.items()]
    return arrays, {"unmerged": msgspec.to_builtins(_Unmerged(unmerged.merged, runs))}


def encode(model: Model) -> tuple[Arrays, Stored]:
    vocabulary = model.vocabulary
    record = model.record
    subwords = model.vocabulary.subwords
    arrays: Arrays = {**model.tables, "words": pack_words(vocabulary.words)}
    words = _Words(beyond_limit=vocabulary.beyond_limit, phrases=model.phrases)
    if vocabulary.labels:
        arrays["labels"] = pack_words(vocabulary.labels)
    if subwords:
        arrays["buckets"] = subwords.used
        words.subwords = (subwords.min_n, subwords.max_n, subwords.buckets)
    if record is None:
        aligned = {"alignment": msgspec.to_builtins(model.alignment)} if model.alignment else {}
        return arrays, _VERSION | msgspec.to_builtins(words) | aligned
    arrays |= {
        "counts": vocabulary.known_counts,
        "dropped_words": pack_words(vocabulary.dropped_words),
        "dropped_counts": vocabulary.dropped_counts,
        "loss": record.progress.loss_bins,
    }
    if content := model.added_fields.content:
        arrays["fields"] = np.frombuffer(content, np.uint8)
    if vocabulary.guessed is not None:
        arrays["guessed"] = vocabulary.guessed
    if unsettled := model.unsettled:
        arrays["elsewhere"] = unsettled.anchor.elsewhere
        arrays |= {f"anchor/{name}": table for name, table in unsettled.anchor.tables.items()}
        arrays |= {f"trained/{name}": table for name, table in unsettled.trained.items()}
    words.unnamed_tokens = vocabulary.unnamed_tokens
    words.stop_words = None if vocabulary.stop_words is None else sorted(vocabulary.stop_words)
    run = _Run(**{name: getattr(record, name) for name in _Run.__struct_fields__})
    run.progress = _stored_progress(record.progress)
    of_runs, unmerged = _encode_unmerged(model.unmerged) if model.unmerged else ({}, {})
    return arrays | of_runs, _VERSION | msgspec.to_builtins(run) | msgspec.to_builtins(words) | unmerged


def _require_known(settings: dict[str, Any]) -> None:
    """Each stored setting must lie in its range, since kernels check no bounds. The rules between them may not hold."""
    for name, value in settings.items():
        option = OPTIONS.get(name)
        if option is None or (option.choices and value not in option.choices):
            raise LaterReleaseError(f"{name} {value}"[:100])
        if isinstance(value, int | float) and not option.low <= value <= option.high:
            raise LaterReleaseError(f"{name} {value}"[:100]) if value > option.high else ValueError


def _progress(done: _Progress, loss_bins: Any, epochs: int, runs: int = 1) -> Progress:
    progress = Progress(
        Schedule(done.tokens, epochs, runs=runs),
        np.array(loss_bins, np.float64),
        done.next_ticket,
        done.unfinished,
        done.tokens_done,
        done.seconds,
        done.held_out_loss,
    )
    places = [done.next_ticket, done.tokens_done, *(number for pair in done.unfinished for number in pair)]
    is_sound = (
        progress.loss_bins.shape == (max(progress.bins_per_epoch, 1) * epochs, 2)
        and all(0 <= number < 2**62 for number in (*places, done.seconds))
        and 0 < done.tokens < 2**62
        and all(ticket < progress.schedule.tickets for ticket, _ in done.unfinished)
    )
    if not is_sound:
        raise ValueError
    return progress


def decode_record(arrays: Arrays, stored: Stored) -> Record | None:
    """Of the tensors, it needs only `loss`."""
    if "settings" not in stored:
        return None
    _require_known(stored["settings"])
    run = msgspec.convert(stored, _Run)
    for ancestor in stored.get("ancestors") or ():
        _require_known(ancestor["settings"])
    for origin in (run.origin, *(ancestor.origin for ancestor in run.ancestors or ())):
        msgspec.convert(origin.reread_with, Settings)
        _require_known(origin.reread_with)
    progress = _progress(run.progress, arrays["loss"], run.settings.epochs, run.settings.merge)
    sizes = [run.origin.tokens, run.origin.sentences]
    if not (all(0 <= place < 2**62 for place in run.origin.selection) and all(0 < size < 2**62 for size in sizes)):
        raise ValueError
    # msgspec leaves unset a default that the file lacked, and would then not write it.
    settings, origin = replace(run.settings), replace(run.origin)
    ancestors = run.ancestors and [Ancestor(replace(one.settings), replace(one.origin)) for one in run.ancestors]
    facts = msgspec.structs.asdict(run)
    facts.update(settings=settings, origin=origin, progress=progress, ancestors=ancestors)
    return Record(**facts)


def _subwords(used: Any, min_n: int, max_n: int, buckets: int) -> Subwords:
    if used.dtype != np.int64 or not (0 < buckets <= _MOST_BUCKETS and 0 <= min_n <= max_n <= limits.TOKEN_BYTES):
        raise ValueError
    if (np.diff(used, prepend=-1, append=buckets) <= 0).any():
        raise ValueError
    return Subwords(min_n, max_n, buckets, used)


def _tables(arrays: Arrays, prefix: str = "") -> Tables:
    return {name: arrays[prefix + name] for name in DECLARATIONS if prefix + name in arrays}


def _shapes(tables: Tables) -> dict[str, tuple[int, ...]]:
    return {name: table.shape for name, table in tables.items()}


def _unsettled(arrays: Arrays) -> Unsettled | None:
    if "elsewhere" not in arrays:
        return None
    anchor, trained = Anchor(_tables(arrays, "anchor/"), arrays["elsewhere"]), _tables(arrays, "trained/")
    shapes = _shapes(_tables(arrays))
    has_all = "in" in anchor.tables and trained.keys() == shapes.keys() and anchor.elsewhere.shape == shapes["in"][:1]
    if not has_all or any(table.shape != shapes[name] for name, table in (*anchor.tables.items(), *trained.items())):
        raise ValueError
    return Unsettled(anchor, trained)


def _unmerged(arrays: Arrays, stored: Stored, model: Model) -> Unmerged | None:
    if not model.record or model.record.settings.merge == 1 or model.complete or model.is_limited:
        return None
    settings, facts = model.record.settings, msgspec.convert(stored["unmerged"], _Unmerged)
    merged_loss, *losses = np.array(arrays["runs/loss"], np.float64)
    progress = {
        number: _progress(done, loss, settings.epochs) for (number, done), loss in zip(facts.runs, losses, strict=True)
    }
    tables = {number: _tables(arrays, f"runs/{number}/") for number in progress if number}
    start = _tables(arrays, "runs/start/")
    is_sound = (
        merged_loss.shape == model.record.progress.loss_bins.shape
        and all(0 <= facts.merged <= number < settings.merge for number in (facts.merged, *progress))
        and all(_shapes(each) == _shapes(model.tables) for each in (*tables.values(), start or model.tables))
    )
    if not is_sound:
        raise ValueError
    return Unmerged(facts.merged, merged_loss, progress, tables, start)


def decode(arrays: Arrays, stored: Stored, record: Record | None) -> Model:
    words = msgspec.convert(stored, _Words)
    stop_words = None if words.stop_words is None else frozenset(words.stop_words)
    has_dropped = record is not None and "dropped_words" in arrays
    vocabulary = Vocabulary(
        unpack_words(arrays["words"]),
        counts=arrays["counts"] if record else None,
        dropped_words=unpack_words(arrays["dropped_words"]) if has_dropped else [],
        dropped_counts=arrays["dropped_counts"] if has_dropped else np.zeros(0, np.int64),
        unnamed_tokens=words.unnamed_tokens,
        labels=unpack_words(arrays["labels"]) if "labels" in arrays else None,
        stop_words=stop_words if record and record.settings.stop_words else stop_words or frozenset(),
        subwords=words.subwords and _subwords(arrays["buckets"], *words.subwords),
        beyond_limit=words.beyond_limit,
        guessed=arrays.get("guessed") if record else None,
    )
    alignment = msgspec.convert(stored.get("alignment"), Alignment | None)
    model = Model(vocabulary, _tables(arrays), record, words.phrases, alignment=alignment, unsettled=_unsettled(arrays))
    if not _fits_together(model):
        raise ValueError
    added_fields = AddedFields(arrays["fields"].tobytes() if "fields" in arrays else b"")
    return replace(model, unmerged=_unmerged(arrays, stored, model), added_fields=added_fields)


def _fits_together(model: Model) -> bool:
    if model.settings and model.settings.subwords != bool(model.vocabulary.subwords):
        return False
    if model.alignment and (len(model.alignment.landmark) != model.dim or len(model.alignment.scores) < 2):
        return False
    vocabulary, rows = model.vocabulary, declared(model.shape)
    dim = model.settings.dim if model.settings else model.dim
    counts = vocabulary.counts
    return (
        (model.tables.keys() == rows.keys() or model.is_limited)
        and all(table.shape == (rows[name].count(model.shape), dim) for name, table in model.tables.items())
        and all(table.dtype == np.float32 for table in model.tables.values())
        and len(vocabulary.labels or vocabulary.words) == len(vocabulary)
        and vocabulary.dropped_counts.shape == (len(vocabulary.dropped_words),)
        and (counts is None or (counts.shape == (len(vocabulary),) and counts.dtype == np.int64))
        and (vocabulary.guessed is None or vocabulary.guessed.shape == (len(vocabulary),))
        and (counts is None or bool(counts.min() >= 0 and counts.any()))
    )
