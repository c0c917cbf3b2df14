"""Each release's fixtures, moved to a test's folder without the help of the code under test."""

import hashlib
import json
import os
import re
import tarfile
import zlib
from functools import cache
from pathlib import Path

import pytest

from tests.released.recorded import archive_path


@cache
def files_of(format):
    with tarfile.open(archive_path(format)) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}


def split_model(data):
    """A model file's header, and each tensor's bytes."""
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    return header, {name: data[start:][slice(*header[name]["data_offsets"])] for name in list(header)[1:]}


def moved_model(data, old_root, new_root):
    header, tensors = split_model(data)
    body = b""
    for name, tensor in tensors.items():
        if name in ("record", "additions", "provenance"):
            tensor = tensor.replace(old_root.encode(), new_root.encode())
            header[name]["shape"] = [len(tensor)]
            header["__metadata__"][f"crc32:{name}"] = f"{zlib.crc32(tensor):08x}"
        header[name]["data_offsets"] = [len(body), len(body) + len(tensor)]
        body += tensor
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    return len(text).to_bytes(8, "little") + text + body


def trial_hash(data):
    """What ends the name of a trial that varies the window. It covers the path of the stop words."""
    _, tensors = split_model(data)
    record = json.loads(tensors["record"])
    settings = record["settings"] | json.loads(tensors.get("additions", "{}")).get("settings", {})
    decisive = {name: settings[name] for name in settings if name not in ("device", "threads", "checkpoint_every")}
    identity = [record["origin"]["digest"], decisive, {"window": settings["window"]}]
    if "stop_words" in tensors:
        identity.append(tensors["stop_words"].decode().split("\0")[:-1])
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:8]


def card_name(card):
    return hashlib.sha256(os.fsencode(json.loads(card)["path"])).hexdigest()[:24] + ".json"


def unpack(format, root, monkeypatch):
    """Put the fixtures in `root`, as if they had been made there. Returns what the release answered."""
    old_root = f"/format-{format}"
    new_root = json.dumps(root.as_posix())[1:-1]
    files = dict(files_of(format))
    renamed = {old_root: new_root}
    for name, data in files.items():
        if name.endswith((".w2v", ".w2v.partial")):
            files[name] = moved_model(data, old_root, new_root)
            if Path(name).parent.name == "sweep-stop-words":
                assert trial_hash(data) in name
                renamed[trial_hash(data)] = trial_hash(files[name])

    def moved(text):
        return re.sub("|".join(renamed), lambda found: renamed[found[0]], text)

    for name, data in files.items():
        path = root / moved(name)
        content = moved(data.decode()).encode() if path.suffix == ".json" else data
        if path.parent.name == "index":
            assert path.name == card_name(data)
            path = path.with_name(card_name(content))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    monkeypatch.setenv("W2VTUI_HOME", str(root / "home"))
    return json.loads((root / "recorded.json").read_text())


@pytest.fixture
def format_1(tmp_path, monkeypatch):
    return unpack(1, tmp_path.resolve(), monkeypatch)


@pytest.fixture
def format_2(tmp_path, monkeypatch):
    return unpack(2, tmp_path.resolve(), monkeypatch)


@pytest.fixture(autouse=True)
def rotating_any_models(monkeypatch):
    """The releases' `compare` rotated models of however few words, and these have few."""
    monkeypatch.setattr("w2vtui.analysis.comparison._WORDS_PER_DIMENSION", 0)
