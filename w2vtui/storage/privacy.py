"""Parts a model into the file, which can be handed on, and the private facts that stay in its owner's folders.

The file holds the words that have rows, their vectors, the settings, and where the text lies relative to it. It names
its private facts by their hash, so its owner finds them again wherever it is moved.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from w2vtui.corpus.locations import is_path
from w2vtui.errors import W2VError
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import cache_folder, private_facts_folder
from w2vtui.model.record import Phrase, word_of
from w2vtui.settings import OPTIONS, parts
from w2vtui.storage.container import Arrays, read_container, write_container
from w2vtui.storage.model_format import Stored

_PRIVATE_ORIGIN = ("notes", "files", "selection", "chosen_keys", "replacements", "terms", "terms_hash", "reread_with")
_DROPPED = ("dropped_words", "dropped_counts")
_PATTERNS = ("include", "exclude", "encoding", "read_as")
_FROM = "--from="


def _with_paths(stored: Stored, change: Callable[[str], str]) -> Stored:
    """With each path changed, always in the same order. A sample's name is no path."""

    def changed(name: str) -> str:
        return change(name) if is_path(name) else name

    settings = stored["settings"]
    files = {name: changed(settings[name]) for name in OPTIONS if OPTIONS[name].path and settings.get(name)}
    sources = [changed(source) for source in stored["origin"]["sources"]]
    parent = [_FROM + changed(flag[len(_FROM) :]) if flag.startswith(_FROM) else flag for flag in stored["parent"]]
    return {**stored, "settings": settings | files, "origin": stored["origin"] | {"sources": sources}, "parent": parent}


def _relative(path: str, folder: Path | None) -> str:
    """Only the name, where the way from the model's folder would spell out the path or the name of a home."""
    place = Path(os.path.realpath(Path(path).parent), Path(path).name)
    home = Path(os.path.realpath(os.path.expanduser("~")))  # noqa: PTH111 (this never raises)
    with suppress(ValueError):  # on another drive, or the folder is not known
        shared = Path(os.path.commonpath([place, folder or ""]))
        if shared != shared.parent and shared not in home.parents:
            return "./" + Path(os.path.relpath(place, folder)).as_posix()
    return f"./{place.name}"


def _public_patterns(name: str, value: str) -> str:
    """Without those that spell out a path, or the name of a file that was left out."""
    patterns = [pattern for pattern in parts(value) if not re.match(r"\^(/|\w:)", pattern)]
    if name == "exclude":
        # With only ? or [ ], a pattern is as good as a name. `pattern_for` writes names so.
        patterns = [pattern for pattern in patterns if "*" in pattern.replace("[*]", "")]
        patterns = [pattern for pattern in patterns if not re.match(r"[/~]|\w:", pattern)]
    return value if patterns == parts(value) else ",".join(patterns)


def _public_phrases(passes: list[list[Any]], words: set[str]) -> list[list[Any]]:
    """Those made of words that have rows, or that are parts of one."""
    for phrases in reversed(passes):
        words |= {part for phrase in phrases if Phrase(*phrase).joined in words for part in phrase[:2]}
    return [[phrase for phrase in phrases if words.issuperset(phrase[:2])] for phrases in passes]


def public_ancestor(ancestor: Stored) -> Stored:
    """Enough to know its text again, and nothing that names it."""
    origin = {name: ancestor["origin"][name] for name in ("digest", "hashes", "tokens", "sentences", "sentence_rule")}
    telling = ("hold_out", "hold_out_latest", "validate", "sample", "resample", "phrases")
    settings = {name: value for name, value in ancestor["settings"].items() if name in telling}
    return {"settings": settings, "origin": origin | {"name": "", "sources": []}}


def _hashed(*contents: Any) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:24]


def _keep(path: Path, write: Callable[[Any], object]) -> None:
    """A folder that cannot be written must not lose the model."""
    with suppress(OSError, W2VError):
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with atomic_write(path) as file:
                write(file)


def parted(arrays: Arrays, stored: Stored, words: list[str], folder: Path | None) -> tuple[Arrays, Stored, list[Path]]:
    """Keep a model's private facts. Returns what goes into its file in this folder, and what that file then needs."""
    if "settings" not in stored:
        return arrays, stored, []
    paths: list[str] = []

    def relative(path: str) -> str:
        paths.append(path)
        return _relative(path, folder)

    public = _with_paths(stored, relative)
    dropped = {name: arrays[name] for name in _DROPPED}
    private = {
        "paths": paths,
        "origin": {name: public["origin"].pop(name) for name in _PRIVATE_ORIGIN},
        "settings": {name: public["settings"][name] for name in _PATTERNS},
        "stop_words": public.pop("stop_words"),
        "phrases": public["phrases"],
        "ancestors": public["ancestors"],
        "dropped": _hashed(*(array.tobytes() for array in dropped.values())),
    }
    content = json.dumps(private).encode()
    public["settings"] |= {name: _public_patterns(name, value) for name, value in private["settings"].items()}
    public["phrases"] = public["phrases"] and _public_phrases(public["phrases"], set(words))
    if terms := set(words).intersection(map(word_of, private["origin"]["terms"])):
        public["origin"]["terms"] = [term for term in private["origin"]["terms"] if word_of(term) in terms]
    public["ancestors"] = public["ancestors"] and list(map(public_ancestor, public["ancestors"]))
    public["unnamed_tokens"] += int(dropped["dropped_counts"].sum())
    public["private"] = _hashed(content)
    facts_file, words_file = _places(public, private)
    _keep(words_file, lambda file: write_container(file, dropped))
    _keep(facts_file, lambda file: file.write(content))
    return {name: array for name, array in arrays.items() if name not in dropped}, public, [facts_file, words_file]


def _places(public: Stored, private: Stored) -> list[Path]:
    """Of a model's private facts and of its dropped words."""
    return [private_facts_folder() / public["private"], cache_folder() / "words" / private["dropped"]]


def _private_facts(name: str) -> Stored | None:
    if not re.fullmatch("[0-9a-f]{24}", name):
        raise ValueError
    with suppress(OSError):
        if _hashed(content := (private_facts_folder() / name).read_bytes()) == name:
            return dict(json.loads(content))
    return None


def joined(public: Stored, folder: Path, with_dropped: bool) -> tuple[Arrays, Stored, list[Path], dict[str, str]]:
    """Undoes `parted`, if the private facts are at hand. Also returns where each path leads from this folder."""
    if "settings" not in public:
        return {}, public, [], {}
    private = _private_facts(public["private"])
    as_saved = iter(private["paths"] if private else ())
    beside: dict[str, str] = {}

    def absolute(relative: str) -> str:
        near = os.path.normpath(folder / relative)
        beside[path := next(as_saved, near)] = near
        return path

    stored = _with_paths(public, absolute)
    if private is None:
        return {}, stored, [], beside
    stored["origin"] |= private["origin"]
    stored["settings"] |= private["settings"]
    stored |= {
        "stop_words": private["stop_words"],
        "phrases": private["phrases"],
        "ancestors": private.get("ancestors"),
    }
    dropped, places = {}, _places(public, private)
    if with_dropped:
        with suppress(W2VError):  # the cache may have been deleted
            dropped = read_container(places[1])
            stored["unnamed_tokens"] -= int(dropped["dropped_counts"].sum())
    return dropped, stored, places, beside
