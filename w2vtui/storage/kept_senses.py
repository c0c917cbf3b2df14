"""The senses that a person has corrected, kept for each model in the configuration folder. See docs/model-file.md."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from w2vtui.errors import W2VError, explaining_os_errors
from w2vtui.files.atomic import atomic_write
from w2vtui.files.folders import config_folder
from w2vtui.model.record import Record

_FORMAT = 1
_LARGEST = 2**56  # of a document's key
MOST_SENSES = 20

Use = tuple[int, int]  # its document, by `Documents.keys`, and how many uses of the word come before it there


class KeptSense(NamedTuple):
    name: str
    uses: list[Use]  # that the method put there
    moved: list[Use]  # that the person did


Kept = dict[str, list[KeptSense]]  # by word


def path_of(record: Record) -> Path:
    return config_folder() / "senses" / f"{record.identity()}.json"


def _by_document(uses: list[Use]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for document, place in uses:
        places.setdefault(f"{document:x}", []).append(place)
    return places


def _uses(stored: Any) -> list[Use]:
    uses = [(int(document, 16), place) for document, places in stored.items() for place in places]
    if not all(type(number) is int and 0 <= number < 2 * _LARGEST for use in uses for number in use):
        raise ValueError
    return uses


def _senses(stored: Any) -> list[KeptSense]:
    senses = [KeptSense(sense["name"], _uses(sense["uses"]), _uses(sense["moved"])) for sense in stored]
    if not (0 < len(senses) <= MOST_SENSES and all(isinstance(sense.name, str) for sense in senses)):
        raise ValueError
    return senses


def encoded(kept: Kept) -> bytes:
    words = {
        word: [{"name": name, "uses": _by_document(uses), "moved": _by_document(moved)} for name, uses, moved in senses]
        for word, senses in kept.items()
    }
    return json.dumps({"format": _FORMAT, "words": words}, separators=(",", ":")).encode()


def decoded(content: bytes, source: object) -> Kept:
    try:
        stored = json.loads(content)
        if stored["format"] > _FORMAT:
            raise W2VError(f"The senses in {source} are from a later w2vtui.", "Upgrade it, or add --uncorrected.")
        return {word: _senses(senses) for word, senses in stored["words"].items()}
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise W2VError(f"The senses in {source} are damaged.", "Delete that file, or add --uncorrected.") from None


def read_all(record: Record) -> Kept:
    """A study's are those that it carries, until the person changes any."""
    path = path_of(record)
    with explaining_os_errors(f"read {path}"):
        if path.exists():
            return decoded(path.read_bytes(), path)
    return decoded(record.carried.senses, "the study") if record.carried else {}


def write_all(record: Record, kept: Kept) -> None:
    path = path_of(record)
    with explaining_os_errors(f"write {path}"):
        if not (kept or record.carried):
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(exist_ok=True)
    with atomic_write(path) as file:
        file.write(encoded(kept))


def keep(record: Record, word: str, senses: list[KeptSense]) -> list[KeptSense]:
    """Replace one word's senses, and return those that it had. With none, it is forgotten."""
    kept = read_all(record)
    before = kept.pop(word, [])
    write_all(record, kept | {word: senses} if senses else kept)
    return before
