"""Which format a model is written in, and what a limit keeps."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import w2vtui
from tests.helpers import SMALL, write
from w2vtui import W2VError
from w2vtui.settings import OPTIONS
from w2vtui.storage import format1, format2
from w2vtui.storage.container import read_container, write_container

STOPPED = Path(__file__).parents[1] / "data" / "format-1.w2v.partial"


def version(path):
    return safe_open(path, "np").metadata()["version"]


def test_every_setting_has_a_stored_value_for_files_that_lack_it():
    assert sorted([*format1.SETTINGS, *format2.LATER_SETTINGS]) == sorted(OPTIONS)


def test_text_that_the_first_rules_read_otherwise_needs_format_2(cli):
    table = write("t.csv", "text\n" + "a b c\n" * 30 + "text\n")
    w2vtui.train(table, **SMALL, sample=0, min_count=1).save("m.w2v")
    assert version("m.w2v") == "2"
    cli("cache", "--clear")
    assert [found["line"] for found in cli("passages", "m.w2v", "text", "--json").json] == [32]


@pytest.mark.parametrize("addition", [{"tables": ["new"]}, {"settings": {"new": 1}}, {"reading": 99}, {"new": 1}])
def test_an_addition_from_a_later_release_asks_for_an_upgrade(addition):
    with Path("m.w2v").open("wb") as file:
        write_container(file, read_container(STOPPED) | {"additions": format1.pack_json(addition)}, 2)
    with pytest.raises(W2VError, match="Upgrade"):
        w2vtui.load("m.w2v")


def test_stored_settings_are_not_held_to_todays_checks():
    arrays = read_container(STOPPED)
    record = json.loads(arrays["record"].tobytes())
    record["settings"]["min_lr"] = 5.0
    with Path("m.w2v").open("wb") as file:
        write_container(file, arrays | {"record": format1.pack_json(record)}, 1)
    assert w2vtui.load("m.w2v").settings["min_lr"] == 5


@pytest.mark.parametrize("metadata", [None, {"format": "pt"}])
def test_another_tools_safetensors_file_is_not_called_damaged(metadata):
    save_file({"weight": np.ones((3, 2), np.float32)}, "other.safetensors", metadata)
    with pytest.raises(W2VError, match="another tool's"):
        w2vtui.load("other.safetensors")


def test_a_limited_run_is_still_unfinished(cli, topics):
    assert cli("info", STOPPED, "--limit", 5, "--json").json["complete"] is False
    w2vtui.train(topics, **SMALL).save("m.w2v")
    with pytest.raises(W2VError, match="finished model"):
        w2vtui.load(STOPPED, limit=5).save("m.w2v")
    w2vtui.load(STOPPED, limit=5).save("cut.w2v.partial")
    assert "--limit" in cli("resume", "cut.w2v").err


@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
def test_a_limited_model_keeps_its_settings_and_its_text(cli, topics, objective):
    whole = w2vtui.train(topics, **SMALL, objective=objective, window=3, tokenizer="whitespace")
    whole.save("m.w2v")
    w2vtui.load("m.w2v", limit=5).save("cut.w2v")
    cut, words = w2vtui.load("cut.w2v"), whole.vectors.words
    assert cut.settings == whole.settings and np.array_equal(cut.vectors.matrix, whole.vectors.matrix[:5])
    assert version("cut.w2v") == "2" and "--limit kept only" in cli("query", "cut.w2v", words[5]).err
    assert cli("passages", "cut.w2v", words[0]).out == cli("passages", "m.w2v", words[0]).out != ""
    later = cli("train", topics, "--from", "m.w2v", "--limit", 5, "-o", "later.w2v", "--json").json["settings"]
    assert (later["window"], later["tokenizer"]) == (3, "whitespace")
