"""Deletes runs and clears the cache, with care for what the listed models still need."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from w2vtui.errors import explaining_os_errors
from w2vtui.experiments.run_index import Entry, card_path, cards, entries, read_card, read_entry
from w2vtui.files import cache_space
from w2vtui.files.windows import retry_while_locked
from w2vtui.storage.paths import partial_path, replica_files, replica_folder


def delete(entry: Entry) -> None:
    """Delete the entry's file, its replicas, and the copies of text that only they needed.

    A finished model that an unfinished run was to replace stays.
    """
    own = [entry.output, partial_path(entry.output), *replica_files(entry.output, "*.w2v*")]
    entries()  # opening each model notes what it needs, which an earlier release did not
    with explaining_os_errors(f"delete {entry.path}"):
        retry_while_locked(lambda: entry.path.unlink(missing_ok=True))
        if not entry.output.exists():
            card_path(entry.output).unlink(missing_ok=True)
            shutil.rmtree(replica_folder(entry.output), ignore_errors=True)
    cache_space.release(own)


def models_that_need(kinds: Sequence[str]) -> list[Path]:
    """The models that would lose their only text if these kinds of the cache were cleared."""
    entries()
    return cache_space.models_that_need_input() if "input" in kinds else []


def clear_cache(kinds: Sequence[str]) -> int:
    """Clear the cache, and forget the unnamed, unscored runs whose models are gone. Returns the bytes freed."""
    for card in cards():
        stored = read_card(card)
        if not (read_entry(card) or stored.get("scores")) and stored.get("name") == Path(stored.get("path", "")).stem:
            with suppress(OSError):
                card.unlink()
    return cache_space.clear(kinds)
