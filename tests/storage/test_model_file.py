import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import w2vtui
from tests.helpers import SMALL, same_weights, write
from w2vtui import W2VError
from w2vtui.storage import container


@pytest.fixture
def model():
    return w2vtui.train(write("a.txt", "één twee drie\n" * 20 + "zelden"), **SMALL | {"dim": 5}, sample=0)


@pytest.mark.parametrize("mapped_from", [1, 2**28])
def test_everything_comes_back(model, monkeypatch, mapped_from):
    monkeypatch.setattr(container, "_MAPPED_FROM", mapped_from)
    model.save("m.w2v")
    loaded = w2vtui.load("m.w2v")
    assert same_weights(loaded, model) and loaded.settings == model.settings and loaded.complete
    assert loaded.vectors.words == ["drie", "twee", "één"] and loaded._model.vocabulary.dropped_count("zelden") == 1
    assert loaded._model.record.origin == model._model.record.origin
    assert loaded._model.record.progress.loss_by_epoch() == model._model.record.progress.loss_by_epoch()


def test_plain_safetensors_reads_it(model):
    model.save("m.w2v")
    tensors = load_file("m.w2v")
    assert np.array_equal(tensors["in"], model._model.tables["in"]) and tensors["counts"].tolist() == [20, 20, 20]
    assert tensors["words"].tobytes().decode().split("\0")[:-1] == model.vectors.words
    assert json.loads(tensors["record"].tobytes())["settings"]["dim"] == 5


def test_every_cut_and_every_altered_byte_is_noticed(model):
    model.save("m.w2v")
    whole = Path("m.w2v").read_bytes()
    for place in range(len(whole)):
        altered = whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]
        for content in (whole[:place], altered)[place % 5 > 0 :]:
            with pytest.raises(W2VError, match="damaged"):
                w2vtui.load(write("bad.w2v", content))


def test_a_newer_format_asks_for_an_upgrade(model):
    model.save("m.w2v")
    with pytest.raises(W2VError, match="Upgrade"):
        w2vtui.load(write("new.w2v", Path("m.w2v").read_bytes().replace(b'"version":"3"', b'"version":"9"')))


def test_an_unfinished_run_never_replaces_a_finished_model(model):
    model.save("m.w2v")
    unfinished = w2vtui.load(f"{FORMAT_1}.partial")
    with pytest.raises(W2VError, match="finished model"):
        unfinished.save("m.w2v")
    newer = write("new.w2v", Path("m.w2v").read_bytes().replace(b'"version":"3"', b'"version":"9"'))
    with pytest.raises(W2VError, match="finished model"):
        unfinished.save(newer)
    assert w2vtui.load("m.w2v").complete


def test_a_full_disk_leaves_the_old_file_and_no_litter(model, monkeypatch):
    write("out/m.w2v", "old")

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(W2VError, match="No space left"):
        patch.setattr(os, "fsync", full)
        model.save("out/m.w2v", force=True)
    assert [path.read_text() for path in Path("out").iterdir()] == ["old"]


def test_the_file_is_as_readable_as_any_other(model):
    model.save("m.w2v")
    assert Path("m.w2v").stat().st_mode == write("other", "").stat().st_mode


def test_imported_vectors_can_be_saved_as_a_model(royal):
    w2vtui.load(royal).save("m.w2v")
    assert w2vtui.load("m.w2v").vectors["queen"].tolist() == [0, 3, 3]


FORMAT_1 = Path(__file__).parents[1] / "data" / "format-1.w2v"


def test_a_model_of_format_1_opens_whole():
    """Every later version must pass this, and these files never change."""
    model = w2vtui.load(FORMAT_1)
    vocabulary = model._model.vocabulary
    assert (vocabulary.words[:3], vocabulary.counts[:3].tolist()) == (["the", "a", "cat"], [16, 6, 3])
    assert (vocabulary.dropped_count("milk"), vocabulary.label("king")) == (1, "The King")
    assert model.vectors["king"][[0, 15]].tolist() == pytest.approx([-0.0108, -0.057725], abs=1e-6)
    assert model.vectors_of("out")["king"][[0, 15]].tolist() == pytest.approx([0.000249, 0.005299], abs=1e-6)
    assert model._model.record.progress.loss_by_epoch() == pytest.approx([2.7719, 2.7698, 2.7676], abs=1e-4)
    assert [phrase.joined for phrase in model._model.phrases[0]] == []
    assert model.complete and model.settings.items() >= {"dim": 16, "epochs": 3, "phrase_score": "npmi"}.items()


def test_a_stopped_run_of_format_1_resumes(cli):
    shutil.copy(f"{FORMAT_1}.partial", "old.w2v.partial")
    before = w2vtui.load("old.w2v.partial")._model.record.progress
    assert 0 < before.share < 1
    assert cli("resume", "old.w2v", "--json").json["loss"][0] == before.loss_by_epoch()[0]
    assert w2vtui.load("old.w2v")._model.record.progress.tokens_done == 58 * 200
