"""The model in a study file. It is whole, with no private facts, but says nothing of what the study leaves out."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np

from w2vtui.corpus import study_file
from w2vtui.corpus.corpus import OnProgress
from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.model.record import Carried, Origin, Phrase
from w2vtui.settings import OPTIONS, Settings
from w2vtui.storage import kept_senses, model_format, privacy
from w2vtui.storage.container import checked_arrays, pack_json, unpack_json, write_container

# They name files, or documents that were left out. The text and the fields already show what they did.
_SPENT = {name for name in OPTIONS if OPTIONS[name].path}
_SPENT |= {"include", "exclude", "encoding", "read_as", "fields_from", "where"}


def _known_phrases(model: Model, known: set[str]) -> list[list[Phrase]]:
    """Those that can be made of known words, which then become known too. Others are of an earlier model's text."""
    for phrases in reversed(model.phrases):
        known |= {part for phrase in phrases if phrase.joined in known for part in phrase[:2]}
    passes = []
    for phrases in model.phrases:
        passes.append([phrase for phrase in phrases if known.issuperset(phrase[:2])])
        known |= {phrase.joined for phrase in passes[-1]}
    return passes


def encoded(model: Model, origin: Origin, words: set[str], warnings: list[str]) -> bytes:
    """`origin` and `words` are those of the text that goes with it."""
    assert model.record
    record, vocabulary = model.record, model.vocabulary
    known = words.union(vocabulary.words, vocabulary.dropped_words[: vocabulary.beyond_limit])
    phrases = _known_phrases(model, known)
    is_known = np.array([word in known for word in vocabulary.dropped_words], bool)
    vocabulary = replace(
        vocabulary,
        dropped_words=[word for word in vocabulary.dropped_words if word in known],
        dropped_counts=vocabulary.dropped_counts[is_known],
        unnamed_tokens=vocabulary.unnamed_tokens + int(vocabulary.dropped_counts[~is_known].sum()),
        stop_words=(vocabulary.stop_words or frozenset()) & known,
    )
    record = replace(
        record,
        settings=replace(record.settings, **{name: getattr(Settings, name) for name in _SPENT}),
        origin=origin,
        parent=[],
        warnings=[*record.warnings, *warnings],
        chosen=record.chosen and [name for name in record.chosen if name not in _SPENT],
    )
    arrays, stored = model_format.encode(Model(vocabulary, model.tables, record, phrases))
    stored["ancestors"] = stored["ancestors"] and list(map(privacy.public_ancestor, stored["ancestors"]))
    stored["private"] = "0" * 24  # there are none, and the member can be opened on its own
    write_container(file := io.BytesIO(), arrays | {"record": pack_json(stored)})
    return file.getvalue()


def _decoded(path: Path, content: bytes) -> Model:
    arrays = checked_arrays(path, content)
    try:
        stored = unpack_json(arrays["record"])
        return model_format.decode(arrays, stored, model_format.decode_record(arrays, stored))
    except model_format.LaterReleaseError as error:
        raise W2VError(f"{path} uses what this w2vtui lacks: {error}.", "Upgrade w2vtui.") from None
    except model_format.UNFIT:
        raise study_file.damaged(path, "its model cannot be read") from None


def read_study(path: Path, progress: OnProgress = lambda _: None) -> Model:
    with study_file.opened(path) as archive:
        model = _decoded(path, archive.read(study_file.MODEL))
        if (record := model.record) is None or not model.complete:
            raise study_file.damaged(path, "its model is not a finished one")
        runs = [(each.settings, each.origin) for each in record.lineage()]
        named = [getattr(settings, name) for settings, _ in runs for name in OPTIONS if OPTIONS[name].path]
        if record.parent or any(named) or any(origin.sources or origin.reread_with for _, origin in runs):
            raise study_file.damaged(path, "its model names files outside it")
        try:
            kept_senses.decoded(senses := archive.json(study_file.SENSES), path)
        except W2VError:
            raise study_file.damaged(path, "its senses cannot be read") from None
        text = study_file.text_in(archive, progress)
    carried = Carried(study_file.lists_in(text), senses)
    return replace(model, record=replace(record, origin=text.origin, carried=carried))
