"""What a script adds to gensim's objects: attributes, which are saved, and hooks, which are refused."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from w2vtui.compat.script_io import unsupported
from w2vtui.storage.container import Arrays, damaged, holds_model, pack_json, read_container, unpack_json
from w2vtui.storage.model_format import UNFIT

_ADDED = "script_attributes"
# Steps of gensim's own training, which nothing here would call.
_HOOKS = (
    "_do_train_job", "_do_train_epoch", "_train_epoch", "_train_epoch_corpusfile", "_worker_loop",
    "_worker_loop_corpusfile", "_job_producer", "_get_next_alpha", "_scan_vocab", "make_cum_table",
    "create_binary_tree", "init_weights", "update_weights", "recalc_char_ngram_buckets",
)  # fmt: skip


def refuse_hooks(owner: object) -> None:
    for name in _HOOKS:
        if hasattr(owner, name):
            raise unsupported(f"{type(owner).__name__}.{name}", "It would never be called.")


def _packed(name: str, value: Any) -> list[Any]:
    kind, plain = (value.dtype.str, value.tolist()) if isinstance(value, np.ndarray | np.generic) else (None, value)
    with suppress(TypeError, ValueError):
        if repr(json.loads(text := json.dumps(plain))) == repr(plain):
            return [kind, text]
    raise unsupported(
        f"the attribute {name!r} in save", "Delete it first, or keep to numbers, text, and lists or dicts of them."
    )


def packed(attributes: Mapping[str, Any], usual: Collection[str] = ()) -> dict[str, list[Any]]:
    """All but the usual ones, as plain data. One that would not come back as it is, is refused."""
    return {name: _packed(name, value) for name, value in attributes.items() if name not in usual}


def _unpacked(stored: Mapping[str, list[Any]]) -> dict[str, Any]:
    return {
        name: np.array(json.loads(text), kind)[()] if kind else json.loads(text)
        for name, (kind, text) in stored.items()
    }


def extras_of(**owners: dict[str, list[Any]]) -> Arrays:
    """A tensor for the model file, of each owner's packed attributes."""
    return {_ADDED: pack_json(owners)} if any(owners.values()) else {}


def added_to(path: Path, owner: str) -> dict[str, Any]:
    stored = read_container(path, (_ADDED,)) if holds_model(path) else {}
    try:
        return _unpacked(unpack_json(stored[_ADDED]).get(owner, {})) if stored else {}
    except UNFIT:
        raise damaged(path, "its script's attributes cannot be read") from None
