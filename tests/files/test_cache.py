import gc
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import COMMAND, SMALL, SMALL_FLAGS, slow, topics_text, unix_only, write


def entries(home):
    return sorted(path for path in (home / "cache/corpora").iterdir() if path.is_dir())


@pytest.mark.parametrize(
    "damage", [slow(lambda data: b""), slow(lambda data: b"{}"), lambda data: data[:9] + b"~" + data[10:], slow(None)]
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


@pytest.mark.slow
def test_damaged_compiled_code_is_compiled_again(topics, home):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    for _ in range(2):
        subprocess.run([*COMMAND, "vocab", topics], env=environment, check=True, capture_output=True)
        compiled = list((home / "cache/kernels").rglob("*.o"))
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


def test_an_entry_over_the_cap_does_not_take_smaller_ones_with_it(cli, home, monkeypatch):
    cli("vocab", write("small", "a b"))
    (small,) = entries(home)
    cli("vocab", write("large", topics_text(9000)))
    monkeypatch.setenv("W2VTUI_CACHE_GB", "0.00005")
    cli("cache")
    assert entries(home) == [small]


def copies(home):
    """All that holds any of the text."""
    folders = ("cache/input", "cache/corpora", "cache/words", "runs/private", "runs/index", "runs/needs")
    return [path for folder in folders for path in (home / folder).glob("*")]


def train_on_texts(seed=0, **settings):
    return w2vtui.train(iter(topics_text(300, seed).splitlines()), **SMALL, **settings)


def test_a_copy_goes_with_the_last_model_that_needs_it(cli, home):
    for name in ("a.w2v", "b.w2v"):
        train_on_texts(output=name, phrases=1)
    cli("replicas", "a.w2v", "-n", 2)
    cli("search", "a.w2v", "a1")
    cli("runs", "--delete", "a", "--yes")
    assert cli("passages", "b.w2v", "a1", "--json").json
    cli("runs", "--delete", "b", "--yes")
    assert copies(home) == []


def test_a_model_in_memory_keeps_its_copy_while_it_lives(cli, home):
    model = train_on_texts()
    cli("cache", "--clear", "input", "corpora")
    assert model.passages("a1")
    del model
    gc.collect()
    assert copies(home) == []


def test_clearing_removes_what_deleted_models_needed_and_spares_a_moved_one(cli, home):
    for seed in range(3):
        train_on_texts(seed, output=f"{seed}.w2v")
    Path("0.w2v").unlink()
    Path("1.w2v").unlink()
    Path("kept").mkdir()
    Path("2.w2v").rename("kept/best.w2v")
    cli("cache", "--clear")
    assert len(list((home / "cache/input").iterdir())) == 1 and cli("passages", "kept/best.w2v", "a1", "--json").json
    Path("kept").rename("renamed")
    cli("cache", "--clear")
    assert cli("passages", "renamed/best.w2v", "a1", "--json").json
    shutil.rmtree("renamed")
    cli("cache", "--clear")
    assert copies(home) == []


@unix_only
def test_a_needed_copy_stays_however_the_home_is_spelled(cli, home, monkeypatch):
    Path("link").symlink_to(home)
    with monkeypatch.context() as patch:
        patch.setenv("W2VTUI_HOME", "link")
        train_on_texts(output="m.w2v")
        gc.collect()
    cli("cache", "--clear")
    assert cli("passages", "m.w2v", "a1", "--json").json


def test_the_only_text_of_a_stopped_run_is_not_cleared_unasked(cli, home):
    train_on_texts(output="m.w2v", callback=lambda model: model.stop())
    result = cli("cache", "--clear", "input")
    assert result.status == 2 and "m.w2v.partial" in result.err
    assert cli("resume", "m.w2v").status == 0
    assert cli("cache", "--clear", "input", "--force", "--json").json["bytes"]["input"] == 0
