"""Where a model's text and tables are now: where they were, beside the model, or where its user said."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from w2vtui.corpus.corpus import OnProgress
from w2vtui.corpus.locations import is_missing, is_path, written_path
from w2vtui.corpus.names import folded
from w2vtui.display import listed
from w2vtui.errors import UsageError, W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import runs_folder
from w2vtui.model.model import Model
from w2vtui.model.record import Record
from w2vtui.settings import OPTIONS
from w2vtui.storage.upgrades import table_rule

Sources = list[str]


def folder_of(model: Path) -> Path:
    return Path(os.path.realpath(model)).parent


def _spelled(path: Path) -> Path:
    """As the disk has it. Windows and macOS ignore case, and a copy may compose the letters of a name anew."""
    if os.path.lexists(path) or path == path.parent:
        return path
    with suppress(OSError, ValueError):
        namesakes = [entry for entry in _spelled(path.parent).iterdir() if folded(entry.name) == folded(path.name)]
        if len(namesakes) == 1:
            return namesakes[0]
    return path


def _along_with(path: str, was: str, now: str) -> str:
    """Where a path is, if it has moved together with another."""
    ours, theirs = written_path(path).parts, written_path(was).parts
    shared = len(os.path.commonprefix([list(map(folded, ours)), list(map(folded, theirs))]))  # noqa: RUF071 (lists)
    if not shared:  # on another drive
        return path
    return str(_spelled(Path(os.path.normpath(Path(now, *[os.pardir] * (len(theirs) - shared), *ours[shared:])))))


def _under(folder: Path, sources: Sources) -> Iterator[Sources]:
    """The places in a folder that end as the sources' paths did, the longest ending first."""
    first = next(filter(is_path, sources))
    names = written_path(first).parts[1:]
    for at in range(len(names)):
        if os.path.lexists(now := _spelled(folder.joinpath(*names[at:]))):
            yield [_along_with(source, first, str(now)) if is_path(source) else source for source in sources]


def _present(places: Iterable[Sources]) -> list[Sources]:
    """Each once, as it was first spelled."""
    distinct: dict[tuple[str, ...], Sources] = {}
    for sources in places:
        if not any(map(is_missing, sources)):
            distinct.setdefault(tuple(map(os.path.realpath, sources)), sources)
    return list(distinct.values())


def _with_sources(record: Record, sources: Sources, folder: Path, beside: Mapping[str, str]) -> Record:
    """Its tables are sought with the text, since a table of the same name beside another text is another's."""
    moves = [(was, now) for was, now in zip(record.origin.sources, sources, strict=True) if was != now]

    def place(path: str) -> str:
        if not is_path(path):
            return path
        near = beside.get(path, path)
        places = [_along_with(path, *moves[0]), near, path] if moves else [path, near]
        spelled = (str(_spelled(Path(one))) for one in (*places, str(folder / written_path(path).name)))
        return next((one for one in spelled if not is_missing(one)), path)

    reread_with = dict(record.origin.reread_with)
    for was, now in moves if "read_as" in reread_with else ():
        reread_with["read_as"] = reread_with["read_as"].replace(table_rule(was), table_rule(now))
    files = record.settings.as_dict()
    files = {name: place(value) for name, value in files.items() if OPTIONS[name].path and value}
    return replace(
        record,
        origin=replace(record.origin, sources=sources, reread_with=reread_with),
        settings=replace(record.settings, **files),
        parent=[re.sub(r"(?s)(?<=^--from=).+", lambda path: place(path[0]), flag) for flag in record.parent],
    )


def _notes_file(record: Record) -> Path:
    """Models of one text share it."""
    return runs_folder() / "places" / hashlib.sha256(ascii(record.origin.digest).encode()).hexdigest()[:24]


def _note_name(record: Record, folder: Path) -> str:
    return f"{record.started} {folder}"


def _notes(record: Record) -> dict[str, Sources]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {name: list(map(str, at)) for name, at in json.loads(_notes_file(record).read_bytes()).items()}
    return {}


def _remember(record: Record, folder: Path) -> None:
    """In the user's own folders, since the model may be read-only, or be handed on."""
    with suppress(OSError, W2VError):
        notes = _notes(record) | {_note_name(record, folder): record.origin.sources}
        _notes_file(record).parent.mkdir(exist_ok=True)
        with atomic_write(_notes_file(record)) as file:
            file.write(json.dumps(notes).encode())


def found(record: Record, folder: Path, beside: Mapping[str, str]) -> Record:
    """With the paths that its files have now. `beside` gives each path as the model's file has it, from its folder.

    Earlier releases stored no such paths, so their texts are sought in the model's folder and the one above.
    """
    saved = record.origin.sources
    if not any(map(is_path, saved)):
        return _with_sources(record, saved, folder, beside)
    notes = {name: sources for name, sources in _notes(record).items() if len(sources) == len(saved)}
    if (told := notes.get(_note_name(record, folder))) and _present([told]):
        return _with_sources(record, told, folder, beside)
    if beside:
        near = [[str(_spelled(Path(beside[source]))) if source in beside else source for source in saved]]
    else:
        near = [*_under(folder, saved), *_under(folder.parent, saved)]
    each_by_itself = ([now if is_missing(was) else was for was, now in zip(saved, one, strict=True)] for one in near)
    places = _present([saved, *near]) or _present(each_by_itself) or _present(notes.values()) or [saved]
    records = [_with_sources(record, sources, folder, beside) for sources in places]
    if len(records) > 1:
        from w2vtui.corpus.reopening import has_its_text

        # A study that was copied uses its own copy. Checking reads the files, so it is done once.
        for candidate in sorted(records, key=lambda one: one.origin.sources == saved):
            if has_its_text(candidate):
                _remember(candidate, folder)
                return candidate
    return records[0]


def with_corpus(
    model: Model, path: Path, given: Sequence[str | os.PathLike[str]], progress: OnProgress = lambda _: None
) -> Model:
    """With its text where the user says: a path for each source, or a folder that holds them. That is remembered."""
    from w2vtui.corpus.reopening import reopen_corpus

    if not (model.record and any(map(is_path, saved := model.record.origin.sources))):
        raise UsageError(f"{path.name} does not name files as its text, so there is nothing to find.")
    typed = [os.path.abspath(os.path.expanduser(one)) for one in given]  # noqa: PTH100, PTH111 (these never raise)
    if missing := next(filter(is_missing, typed), None):
        raise W2VError(f"There is no file or folder called {missing}.")
    places = list(_under(Path(typed[0]), saved)) if len(typed) == 1 else []
    places += [typed] if len(typed) == len(saved) else []
    names = listed([written_path(source).name for source in saved])
    cause = f"The model was trained on {names}."
    for sources in _present(places):
        moved = replace(model, record=_with_sources(model.record, sources, folder_of(path), {}))
        assert moved.record
        try:
            reopen_corpus(moved, progress)
        except W2VError as error:
            if not error.cause.endswith(f"{listed(sources)}."):  # it says more, such as which files differ
                cause = error.cause
        else:
            _remember(moved.record, folder_of(path))
            return moved
    raise W2VError(f"That is not the text of {path.name}. {cause}", f"Name {names}, or the folder that holds it.")
