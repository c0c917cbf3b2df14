import multiprocessing
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import (
    COMMAND,
    SMALL,
    SMALL_FLAGS,
    learned_topics,
    same_weights,
    topics_text,
    unix_only,
    wait_for,
    write,
    write_vectors,
)
from w2vtui import W2VError
from w2vtui.machine import STOP_SIGNALS
from w2vtui.pipeline import run as run_module

FROZEN = {"lr": 1e-12, "epochs": 1, "threads": 1}


def interrupted(corpus, number, epochs=1500):
    flags = [*SMALL_FLAGS, f"--epochs={epochs}", "--checkpoint-every=0.05"]
    process = subprocess.Popen([*COMMAND, "train", corpus, "-o", "m.w2v", *flags], stderr=subprocess.PIPE, text=True)
    wait_for(Path("m.w2v.partial").exists)
    process.send_signal(number)
    return process.communicate()[1], process.returncode


@unix_only
@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_signal_saves_a_resumable_run_and_spares_the_finished_model(cli, topics, number):
    finished = w2vtui.train(topics, **SMALL)
    finished.save("m.w2v")
    message, status = interrupted(topics, number, epochs=50_000)
    assert status == 130 and "w2vtui resume m.w2v" in message
    assert same_weights(w2vtui.load("m.w2v"), finished)
    assert cli("info", "m.w2v.partial", "--json").json["complete"] is False


def test_after_a_kill_resume_checks_the_corpus_and_ends_as_a_straight_run(cli, topics):
    interrupted(topics, getattr(signal, "SIGKILL", signal.SIGTERM))  # which kills, on Windows
    text = topics.read_text()
    topics.unlink()
    assert "moved or gone" in cli("resume", "m.w2v").err
    topics.write_text(text.replace("a1", "a2", 1))
    assert "has changed" in cli("resume", "m.w2v").err
    topics.write_text(text)
    assert len(cli("resume", "m.w2v", "--json").json["loss"]) == 1500
    assert same_weights(w2vtui.load("m.w2v"), w2vtui.train(topics, **SMALL, epochs=1500))
    assert [path.name for path in Path().glob("*m.w2v*")] == ["m.w2v"]


def save_for_ever(models):
    while True:
        for model in models:
            model.save("m.w2v")


@unix_only
@pytest.mark.filterwarnings("ignore:.*fork.*")
@pytest.mark.parametrize("kills", [40, pytest.param(200, marks=pytest.mark.slow)])
def test_kills_at_random_times_leave_the_old_model_or_the_new(topics, kills):
    models = [w2vtui.load(write_vectors("v.txt", range(500), np.full((500, 200), value))) for value in (1.0, 2.0)]
    models[0].save("m.w2v")
    chance, seen, caught_writing = random.Random(0), set(), 0
    for _ in range(kills):
        process = multiprocessing.get_context("fork").Process(target=save_for_ever, args=(models,))
        process.start()
        time.sleep(chance.uniform(0.002, 0.03))
        process.kill()
        process.join()
        seen.add(tuple(np.unique(w2vtui.load("m.w2v").vectors.matrix)))
        caught_writing += any(Path().glob(f".m.w2v.{process.pid}.*"))
    assert seen == {(1.0,), (2.0,)} and caught_writing > kills / 20
    models[0].save("m.w2v")
    assert not list(Path().glob(".*.tmp"))


@pytest.fixture
def full_disk(monkeypatch):
    """Saving fails in the folder `full`."""
    Path("full").mkdir()
    save = run_module.save_model

    def failing(model, path):
        if Path(path).parent.name == "full":
            raise W2VError(f"Cannot write {path}: {os.strerror(28)}.")
        save(model, path)

    monkeypatch.setattr(run_module, "save_model", failing)


def test_a_run_whose_saves_fail_goes_on_and_is_kept_elsewhere(cli, topics, full_disk, home):
    result = cli("train", topics, "-o", "full/m.w2v", *SMALL_FLAGS, "--epochs=500", "--checkpoint-every=0.01")
    (rescued,) = (home / "runs").glob("rescued-*")
    assert result.status == 1 and "A checkpoint failed" in result.err and str(rescued) in result.err
    assert w2vtui.load(rescued).complete


def test_new_text_adds_counts_and_words_and_old_rows_start_where_they_were(topics):
    old = w2vtui.train(topics, **SMALL)
    more = write("more.txt", topics_text(seed=1, topics="de"))
    start = w2vtui.train(more, start_from=old, **FROZEN)
    for matrix in ("in", "out"):
        np.testing.assert_allclose(
            [start.vectors_of(matrix)[word] for word in old.vectors], old.vectors_of(matrix).matrix, atol=1e-6
        )
    vocabulary = start._model.vocabulary
    assert vocabulary.count(vocabulary.index["d1"]) == (topics.read_text() + more.read_text()).count("d1")
    trained = w2vtui.train(more, start_from=old, threads=1)
    assert {word[0] for word, _ in trained.vectors.most_similar("e1", topn=5)} == {"e"}


def test_more_epochs_on_the_same_text_do_not_count_it_twice(cli, topics):
    first = cli("train", topics, "-o", "a.w2v", *SMALL_FLAGS, "--epochs=1", "--json").json
    second = cli("train", topics, "--from", "a.w2v", "-o", "b.w2v", "--epochs=3", "--threads=1", "--json").json
    assert second["loss"][0] < first["loss"][0] and w2vtui.load("b.w2v")._model.vocabulary.counts.sum() == 24_000
    assert "16 dimensions" in cli("train", topics, "--from", "a.w2v", "-o", "c.w2v", "--dim=8").err


def test_a_trees_nodes_are_never_reused_under_another_tree(topics):
    old = w2vtui.train(topics, **SMALL, objective="hierarchical")
    np.testing.assert_allclose(
        w2vtui.train(topics, start_from=old, **FROZEN)._model.tables["out"], old._model.tables["out"], atol=1e-6
    )
    for corpus, choices in ((write("b.txt", topics_text(topics="ae")), {}), (topics, {"objective": "negative"})):
        assert abs(w2vtui.train(corpus, start_from=old, **FROZEN, **choices)._model.tables["out"]).max() < 1e-6


@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
def test_a_run_can_start_from_imported_vectors(topics, objective):
    imported = w2vtui.load(write_vectors("v.txt", ["unseen", "a1"], np.eye(2, 16)))
    model = w2vtui.train(topics, start_from=imported, **SMALL, objective=objective, sample=0)
    assert model.vectors["unseen"].tolist() == imported.vectors["unseen"].tolist()
    assert len(model.vectors) == 41 and learned_topics(model.vectors)
