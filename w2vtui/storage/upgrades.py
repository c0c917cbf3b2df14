"""Turns the record of an older format into today's. Every key and value is spelled out, and none may change."""

import re
from typing import Any

from w2vtui.storage.container import Arrays, unpack_json, unpack_words
from w2vtui.storage.model_format import Stored

TENSORS = ("additions", "provenance")  # that hold more of the record
# Each setting, and its value where a file lacks it.
_SETTINGS: dict[str, Any] = {
    "preset": "balanced", "architecture": "skipgram", "objective": "negative", "dim": 100, "window": 5, "epochs": 5,
    "min_count": 5, "negative": 5, "sample": 0.001, "lr": 0.025, "min_lr": 0.0001, "fixed_window": False,
    "share_negatives": True, "ns_exponent": 0.75, "cbow_update": "classic", "max_vocab": None, "matrix": "in",
    "tokenizer": "words", "keep_case": False, "sentences": "auto", "encoding": "utf-8", "include": "", "exclude": "",
    "text_column": "", "stop_words": "", "phrases": 0, "phrase_score": "word2phrase", "phrase_threshold": None,
    "group_by": "", "order_by": "", "whole_basket": False, "hold_out": False, "labels": "", "device": "cpu",
    "resample": False, "threads": 1, "seed": 1, "checkpoint_every": 60.0, "positions": False, "subwords": False,
    "min_n": 3, "max_n": 6, "validate": False, "read_as": "", "abbreviations": "", "replace": "", "fields_from": "",
    "metadata": "", "where": "",
}  # fmt: skip
_PACKED = ("", ".gz", ".bz2", ".xz", ".zst")
_KINDS = {"csv": "table", "tsv": "table", "jsonl": "json", "ndjson": "json"}
_ARCHIVES = [f"^*.{ending}" for ending in ("zip", "tar", "tgz", "tbz2", "txz", *(f"tar{end}" for end in _PACKED[1:]))]


def table_rule(source: str) -> str:
    return f"^{re.sub(r'[,=[]', '?', source)}=table"


def _as_first_read(settings: dict[str, Any], sources: list[str]) -> Stored:
    """Release 0.1.0 knew tables by their endings, read the rest as text, and let --include pass over archives."""
    rules = ["text"]
    if settings["group_by"] or settings["text_column"] not in ("", "*"):  # a file that was named was then a table
        rules += map(table_rule, sources)
    if settings["group_by"] or settings["text_column"] != "*":
        rules += [f"*.{ending}{packed}={kind}" for ending, kind in _KINDS.items() for packed in _PACKED]
    reread_with = {"read_as": ",".join(rules), "decimal_comma": bool(settings["order_by"])}
    named = [settings["include"], *sources]
    if settings["include"] and not any(re.search(r"(?i)\.(zip|t[gbx]z|tar)", name) for name in named):
        reread_with["exclude"] = ",".join([settings["exclude"], *_ARCHIVES])
    return reread_with


def upgrade(arrays: Arrays) -> Stored:
    """From format 1, or from format 2, which is that with a tensor of additions."""
    additions, provenance = (dict(unpack_json(arrays[name])) if name in arrays else Stored() for name in TENSORS)
    subwords = additions.get("subwords")
    words = {
        "subwords": subwords and [subwords["min_n"], subwords["max_n"], subwords["buckets"]],
        "beyond_limit": additions.get("beyond_limit", 0),
        "stop_words": unpack_words(arrays["stop_words"]) if "stop_words" in arrays else None,
        "phrases": unpack_json(arrays["phrases"]) if "phrases" in arrays else [],
    }
    if (record := unpack_json(arrays["record"])) is None:
        return words
    reading, origin = additions.get("reading", 1), record["origin"]
    settings = {**_SETTINGS, **record["settings"], **additions.get("settings", {}), "tokenizer_version": reading}
    origin |= {
        "digest": re.sub(r"-\d+(?=\+|$)", "", origin["digest"]),  # it ended with the number of tokens
        "text_digest": provenance.get("text_digest", ""),
        "files": dict.fromkeys(provenance.get("checksums", ()), "?"),
        "selection": additions.get("selection", []),
        "replacements": additions.get("replacements", {}),
    }
    # Release 0.2.0 recorded the first reading also where its own gave the same.
    if reading == 1 and not (
        provenance and all(re.search(r"(?i)(\.(txt|[ct]sv|jsonl)(\.\w+)?|stdin)$", name) for name in origin["files"])
    ):
        origin["reread_with"] = _as_first_read(settings, origin["sources"])
    record["progress"]["held_out_loss"] = additions.get("held_out_loss", [])
    facts = {name: provenance.get(name, []) for name in ("parent", "warnings")}
    return {**record, **words, **facts, "settings": settings}
