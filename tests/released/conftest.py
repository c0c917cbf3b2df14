import hashlib
import json
import os
import re
import shutil
import tarfile
import zlib
from pathlib import Path

import pytest

from tests.released.recorded import ARCHIVE, ROOT


def move_model(path, root):
    """Rewrite the paths in a model's record, which is its last tensor, without the help of the code under test."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    first = header["record"]["data_offsets"][0]
    record = data[start + first :].replace(ROOT.encode(), json.dumps(root.as_posix())[1:-1].encode())
    header["record"] |= {"shape": [len(record)], "data_offsets": [first, first + len(record)]}
    header["__metadata__"]["crc32:record"] = f"{zlib.crc32(record):08x}"
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(len(text) + 8) % 64)
    path.write_bytes(len(text).to_bytes(8, "little") + text + data[start : start + first] + record)
    return json.loads(data[start + first :]), json.loads(record)


def trial_hash(record):
    settings = record["settings"]
    decisive = {name: settings[name] for name in settings if name not in ("device", "threads", "checkpoint_every")}
    identity = json.dumps([record["origin"]["digest"], decisive, {"window": settings["window"]}], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:8]


def card_name(path):
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:24] + ".json"


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def recorded(unpacked, tmp_path, monkeypatch):
    """The fixtures in the current folder, as if they had been made there. Returns what the release answered."""
    root = tmp_path.resolve()
    shutil.copytree(unpacked, root, dirs_exist_ok=True)
    monkeypatch.setenv("W2VTUI_HOME", str(root / "home"))
    renamed = {ROOT: root.as_posix()}
    for path in [path for path in root.rglob("*.w2v*") if path.is_file()]:
        before, after = move_model(path, root)
        if path.parent.name == "sweep-stop-words":  # these are named after the list's path too
            assert trial_hash(before) in path.name
            renamed[trial_hash(before)] = trial_hash(after)
            path.rename(path.with_name(path.name.replace(trial_hash(before), trial_hash(after))))
    for path in list(root.rglob("*.json")):
        text = path.read_text()
        path.write_text(re.sub("|".join(renamed), lambda found: renamed[found[0]], text))
        if path.parent.name == "index":
            assert path.name == card_name(json.loads(text)["path"])
            path.rename(path.with_name(card_name(json.loads(path.read_text())["path"])))
    return json.loads(Path("recorded.json").read_text())
