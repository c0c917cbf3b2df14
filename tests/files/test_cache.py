import gc
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, SMALL_FLAGS, topics_text, write


def entries(home):
    return sorted(path for path in (home / "cache/corpora").iterdir() if path.is_dir())


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: b"{}", lambda data: data[:9] + b"~" + data[10:], None]
)
def test_any_damaged_file_of_an_entry_is_built_again(cli, topics, home, damage):
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS, "--phrases=1")

    def answers():
        return cli("vocab", topics, "--preset=classic", "--phrases=1").out, cli("passages", "m.w2v", "a1").out

    expected = answers()
    assert all(expected)
    for path in [path for entry in entries(home) for path in entry.iterdir()]:
        gc.collect()  # Windows lets nothing change a file that is still mapped
        path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
        assert answers() == expected, path.name


def test_damaged_compiled_code_is_compiled_again(topics, home):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    for _ in range(2):
        subprocess.run([*COMMAND, "vocab", topics], env=environment, check=True, capture_output=True)
        compiled = list((home / "cache/kernels").rglob("*.nbc"))
        assert compiled and all(path.stat().st_size > 100 for path in compiled)
        compiled[0].write_bytes(compiled[0].read_bytes()[:100])
        topics.write_text("other words")


def test_superseded_entries_and_copies_of_deleted_text_are_dropped(cli, home):
    for seed in range(3):
        write("texts/a.txt", topics_text(50, seed))
        cli("vocab", "texts", "--phrases=1")
        assert len(entries(home)) == 2
    shutil.rmtree("texts")
    assert cli("cache", "--json").json["bytes"]["corpora"] == 0


def test_the_cap_drops_the_least_lately_used(cli, home, monkeypatch):
    seen = []
    for name in "aba":
        if not Path(name).exists():
            write(name, topics_text(seed=ord(name)))
        cli("vocab", name)
        seen += [entry for entry in entries(home) if entry not in seen]
    monkeypatch.setenv("W2VTUI_CACHE_GB", str(cli("cache", "--json").json["bytes"]["corpora"] * 1.2 / 1e9))
    cli("vocab", write("c", topics_text(seed=9)))
    assert [entry.exists() for entry in seen] == [True, False] and len(entries(home)) == 2


def test_the_cap_spares_the_only_copy_of_a_text(cli, monkeypatch):
    monkeypatch.setenv("W2VTUI_CACHE_GB", "0")
    subprocess.run([*COMMAND, "train", "-", "-o", "m.w2v", *SMALL_FLAGS], input=topics_text().encode(), check=True)
    sizes = cli("cache", "--json").json["bytes"]
    assert sizes["corpora"] == 0 < sizes["input"]
    assert len(cli("passages", "m.w2v", "a1", "--json").json) == 20
