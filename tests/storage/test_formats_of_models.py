"""What a model's record may hold, and what a limit keeps."""

from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import w2vtui
from tests.helpers import SMALL
from w2vtui import W2VError
from w2vtui.storage.container import pack_json, read_container, unpack_json, write_container

STOPPED = Path(__file__).parents[1] / "data" / "format-1.w2v.partial"


def with_settings(**settings):
    w2vtui.load(STOPPED).save("m.w2v.partial")
    arrays = read_container(Path("m.w2v.partial"))
    record = unpack_json(arrays["record"])
    record["settings"] |= settings
    with Path("m.w2v").open("wb") as file:
        write_container(file, arrays | {"record": pack_json(record)})
    return w2vtui.load("m.w2v")


@pytest.mark.parametrize("settings", [{"new": 1}, {"tokenizer": "new"}, {"tokenizer_version": 99}])
def test_a_setting_from_a_later_release_asks_for_an_upgrade(settings):
    with pytest.raises(W2VError, match="Upgrade"):
        with_settings(**settings)


def test_stored_settings_need_not_go_together_by_todays_rules():
    assert with_settings(min_lr=5.0).settings["min_lr"] == 5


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
    assert "--limit kept only" in cli("query", "cut.w2v", words[5]).err
    assert cli("passages", "cut.w2v", words[0]).out == cli("passages", "m.w2v", words[0]).out != ""
    later = cli("train", topics, "--from", "m.w2v", "--limit", 5, "-o", "later.w2v", "--json").json["settings"]
    assert (later["window"], later["tokenizer"]) == (3, "whitespace")
