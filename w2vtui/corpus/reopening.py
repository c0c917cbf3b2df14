"""A model's corpus, found and read again.

Only today's readers exist, so the same files may give other text than they did. The files are therefore known by
hashes of their raw bytes. Where those cannot vouch for the corpus, its counts of words must be close to the model's.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from w2vtui.corpus.conditions import parse_conditions
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.locations import is_missing
from w2vtui.corpus.names import tidied
from w2vtui.corpus.selection import as_trained, derived, edges_of, selected
from w2vtui.corpus.source_files import SourceFile, SourceFiles
from w2vtui.corpus.sources import Reading
from w2vtui.corpus.study_file import study_text
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Origin, Record
from w2vtui.settings import Settings

READS_DIFFERENTLY = "The corpus reads a little differently than it did in training. This uses the text as it reads now."
_SAY_WHERE = "Say where the text is by Find the text in the app's menu, with `--corpus PATH`, or with load(corpus=…)."
_IS_NEW = " is new"
_CLOSE = 0.95  # of the tokens, on both sides
_CLOSE_AFTER_CUTS = 0.25  # of the model's tokens, where the readers say that they left out more, such as a licence


def reopen_corpus(model: Model, progress: OnProgress = lambda _: None) -> Corpus:
    """The text that a model was trained on, with its choice of documents and spellings."""
    assert model.record
    origin, settings = model.record.origin, model.record.settings
    if not origin.sources:
        raise W2VError("This model was trained on tokens from a program, so there is no text to go back to.")
    if missing := next(filter(is_missing, origin.sources), None):
        raise W2VError(f"The corpus has moved or gone: there is no {missing}.", _SAY_WHERE)
    whole = _read_again(origin, replace(settings, **origin.reread_with), progress)
    corpus, is_same = _choose_again(model, whole, progress)
    notes = origin.notes if is_same else list(dict.fromkeys([*origin.notes, READS_DIFFERENTLY]))
    # The text keeps the digest by which the model's replicas, and a sweep's other trials, know it.
    return replace(
        corpus,
        origin=replace(
            corpus.origin,
            name=origin.name,
            digest=origin.digest,
            rule_was_guessed=origin.rule_was_guessed,
            reread_with=origin.reread_with,
            terms=origin.terms,
            terms_hash=origin.terms_hash,
            notes=notes,
        ),
    )


def is_text_of(model: Model, origin: Origin) -> bool:
    """Whether a corpus is the model's own text again, however it is split into sentences or words this time."""
    if model.record is None:
        return False
    earlier = model.record.origin
    if earlier.digest == origin.digest or earlier.text_digest == origin.text_digest != "":
        return True
    # The readers may have changed since, so the same files are read again in the model's own way.
    if earlier.hashes == origin.hashes or (not earlier.hashes and earlier.name == origin.name):
        with suppress(W2VError):
            again = reopen_corpus(model).origin
            return again.text_digest == origin.text_digest or (
                bool(again.reread_with) and again.hashes == origin.hashes
            )
    return False


def has_its_text(record: Record) -> bool:
    """Whether its sources hold just what it was trained on. Without hashes, they must be read."""
    origin = record.origin
    with suppress(W2VError):
        if packed := study_text(origin.sources, record.settings, lambda _: None):
            return _reads_the_same(packed, origin)
        reading = Reading(origin.sources, replace(record.settings, **origin.reread_with), lambda _: None, again=origin)
        if not origin.hashes:
            now, text = reading.read().origin, origin.text_digest.partition("+")[0]
            return now.text_digest == text if text else now.tokens == origin.tokens  # format 1 has only the latter
        origin = _respelled(origin, reading.files)
        return not _changes(origin, reading.files, _files_of_others(origin, reading.files, lambda _: None))
    return False


def _respelled(origin: Origin, files: SourceFiles) -> Origin:
    """With its files' names as they are here, since a copy through macOS may compose their letters anew."""
    here = {file.name for file in files.files}
    new = {tidied(name): name for name in here.difference(origin.files or ())}
    renamed = {name if name in here else new.get(tidied(name), name): at for name, at in (origin.files or {}).items()}
    return replace(origin, files=renamed or origin.files)


def _changed(what: list[str]) -> W2VError:
    return W2VError(
        f"The corpus has changed since training: {listed(what)}.",
        f"Put the old text back, or train again. {_SAY_WHERE}",
    )


def _reads_the_same(corpus: Corpus, origin: Origin) -> bool:
    return corpus.origin.digest == origin.digest.partition("+")[0]


def _read_again(origin: Origin, settings: Settings, progress: OnProgress) -> Corpus:
    """The model's files and no others, before any document is chosen."""
    if text := study_text(origin.sources, settings, progress):
        if not _reads_the_same(text, origin):
            raise _changed(origin.sources)
        return text
    # Settings keep the rule that `auto` chose, but the cache knows the corpus by what was asked for.
    asked = replace(settings, sentences="auto") if origin.rule_was_guessed else settings
    everything = Reading(origin.sources, asked, progress, terms=origin.terms, again=origin)
    corpus = everything.cached(origin.terms_hash)
    if corpus and _reads_the_same(corpus, origin):
        return corpus
    origin = _respelled(origin, everything.files)
    others = _files_of_others(origin, everything.files, progress)
    changes = _changes(origin, everything.files, others)
    # A file that was only renamed, or packed again, gives the same text. So does one whose skipped members go unnamed.
    if changes or (origin.hashes and origin.files is None):
        with suppress(W2VError):
            if _reads_the_same(corpus := everything.read(), origin):
                return corpus
    # Patterns once missed names that were composed or spaced differently, so the model's own list of files decides.
    patterns = settings.include + settings.exclude
    if changes and origin.files and (" " in patterns or not patterns.isascii()):
        asked, settings = (replace(way, include="", exclude="") for way in (asked, settings))
        files = Reading(origin.sources, asked, progress, again=origin).files
        others = _files_of_others(origin, files, progress)
        changes = [change for change in _changes(origin, files, others) if not change.endswith(_IS_NEW)]
    if changes:
        raise _changed(changes)
    without = {file.name for file in others} | {name for name, hashed in (origin.files or {}).items() if not hashed}
    corpus = Reading(origin.sources, asked, progress, without, origin.terms).read()
    if corpus.origin.sentence_rule != origin.sentence_rule:
        corpus = Reading(origin.sources, settings, progress, without, origin.terms).read()
    known = dict.fromkeys(sorted(without), "") | (corpus.origin.files or {})  # a resumed run skips them too
    return replace(corpus, origin=replace(corpus.origin, files=known))


def _with_archives(names: list[str]) -> set[str]:
    """The names, and those of the folders and archives that they lie in."""
    return {*names, *(name[:at] for name in names for at in range(len(name)) if name[at] == "/")}


def _files_of_others(origin: Origin, files: SourceFiles, progress: OnProgress) -> list[SourceFile]:
    """Those that are no part of the model's corpus. An empty file adds no text, and may have been counted."""
    read_then = _with_archives([name for name, hashed in (origin.files or {}).items() if hashed])
    hashes, others = set(origin.hashes), []
    for number, file in enumerate(files.files):
        progress(number / len(files.files))
        if read_then and file.name in read_then:
            if hashes:
                files.hash_among(file, hashes)  # here, where it can be cancelled
        elif file.size and (read_then or (hashes and files.hash_among(file, hashes) not in hashes)):
            others.append(file)
    return others


def _changes(origin: Origin, files: SourceFiles, others: list[SourceFile]) -> list[str]:
    """In words. A file whose documents were all left out may change or go."""
    if not origin.hashes:
        return []
    own = set(files.files).difference(others)
    needed = set(origin.hashes)
    # By name, since another file may have the same bytes.
    found = {(file.name, files.hash_among(file, needed)) for file in own}
    lost = needed - {hashed for _, hashed in found}
    if origin.files is None:
        return origin.sources if lost else []
    here = {file.name for file in own}
    changes = [
        f"{name} {'differs' if here & _with_archives([name]) else 'has gone'}"
        for name, hashed in origin.files.items()
        if hashed in needed and not any((holder, hashed) in found for holder in _with_archives([name]))
    ]
    known = _with_archives(list(origin.files))
    changes += [f"{file.name}{_IS_NEW}" for file in others if file.name not in known and files.has_reader(file)]
    return changes or (origin.sources if lost else [])


def _choices(model: Model, whole: Corpus) -> Iterator[tuple[Corpus, bool]]:
    """Ways to get the model's documents and spellings, the surest first, each with whether it is sure."""
    assert model.record and whole.folder
    origin, settings = model.record.origin, model.record.settings
    if origin.files is None and (settings.where or settings.replace):  # the record of the choice is private
        with suppress(W2VError):
            yield selected(whole, settings, forgives=True), False
        # A condition that was misread, as one on a date may have been, kept every document.
        conditions = list(map(str, parse_conditions(settings.where)))
        for misread in conditions:
            with suppress(W2VError):
                where = "; ".join(condition for condition in conditions if condition != misread)
                yield selected(whole, replace(settings, where=where), forgives=True), False
    elif origin.chosen_keys:
        keys = np.frombuffer(origin.chosen_keys, "<i8")
        is_chosen = np.isin(Documents.read(whole.folder).keys(), keys)
        were_renamed = is_chosen.sum() < len(keys) and _reads_the_same(whole, origin)
        yield derived(whole, origin.selection if were_renamed else edges_of(is_chosen), origin.replacements), True
    elif not origin.selection or _reads_the_same(whole, origin):
        is_sure = _reads_the_same(whole, origin) or bool(origin.hashes and origin.files)
        yield derived(whole, origin.selection, origin.replacements), is_sure
    else:  # known only by their numbers, which may have shifted
        with suppress(W2VError):
            yield derived(whole, origin.selection, origin.replacements), False
        with suppress(W2VError):
            edges = selected(whole, replace(settings, replace=""), forgives=True).origin.selection
            yield derived(whole, edges, origin.replacements), False


class _Overlap(NamedTuple):
    """The tokens that a corpus and a model's counts have in common."""

    of_model: float
    of_corpus: float


def _choose_again(model: Model, whole: Corpus, progress: OnProgress) -> tuple[Corpus, bool]:
    """Also returns whether it gives the tokens that the model was trained on."""
    assert model.record
    origin, tried = model.record.origin, []
    for corpus, is_sure in _choices(model, whole):
        if is_sure:
            return corpus, (corpus.origin.tokens, corpus.origin.sentences) == (origin.tokens, origin.sentences)
        if (overlap := _overlap(model, corpus, progress)) == (1, 1):
            return corpus, True
        tried.append((overlap, corpus))
    cuts = [note for note in whole.origin.notes if note.startswith(("Left out", "Skipped"))]
    least = _CLOSE if origin.hashes or set(cuts) <= set(origin.notes) else _CLOSE_AFTER_CUTS
    for overlap, corpus in sorted(tried, key=lambda pair: pair[0], reverse=True):
        if overlap.of_corpus >= _CLOSE and overlap.of_model >= least:
            return corpus, False
    raise _changed(origin.sources)


def _overlap(model: Model, corpus: Corpus, progress: OnProgress) -> _Overlap:
    assert model.record
    if not len(corpus.ids):
        return _Overlap(0, 0)
    corpus, vocabulary = as_trained(corpus, model.record.settings, model.phrases, progress), model.vocabulary
    counted = dict(zip(vocabulary.words, vocabulary.known_counts.tolist(), strict=True))
    counted |= zip(vocabulary.dropped_words, vocabulary.dropped_counts.tolist(), strict=True)
    then = np.fromiter((counted.get(word, 0) for word in corpus.words), np.int64, len(corpus.words))
    # Not every dropped word is named, so as many tokens of unknown words may be those.
    tokens = model.record.progress.schedule.tokens
    unnamed = max(tokens - sum(counted.values()), vocabulary.unnamed_tokens)
    shared = min(np.minimum(corpus.counts, then).sum() + min(corpus.counts[then == 0].sum(), unnamed), tokens)
    return _Overlap(shared / tokens, shared / len(corpus.ids))
