import multiprocessing
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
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
from w2vtui.storage import outputs

FROZEN = {"lr": 1e-12, "epochs": 1, "threads": 1}


@pytest.fixture(autouse=True)
def usual_signals():
    """A child inherits a signal that is ignored, as SIGHUP is under nohup, but not a handler."""
    ignored = [number for number in STOP_SIGNALS if signal.getsignal(number) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, lambda *_: None)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


def interrupted(corpus, number, epochs=1500, meanwhile=lambda: None):
    flags = [*SMALL_FLAGS, f"--epochs={epochs}", "--checkpoint-every=0.05"]
    process = subprocess.Popen([*COMMAND, "train", corpus, "-o", "m.w2v", *flags], stderr=subprocess.PIPE, text=True)
    try:
        wait_for(Path("m.w2v.partial").exists)
        meanwhile()
    finally:
        process.send_signal(number)
    return process.communicate()[1], process.returncode


def stop_early(corpus, output="m.w2v", **more):
    return w2vtui.train(corpus, output=output, callback=w2vtui.Model.stop, **SMALL, **more)


@unix_only
@pytest.mark.parametrize("number", STOP_SIGNALS)
def test_a_signal_saves_a_resumable_run_and_spares_the_finished_model(cli, topics, number):
    finished = w2vtui.train(topics, **SMALL)
    finished.save("m.w2v")

    def train_to_the_same_name():
        assert "Another run is training to m.w2v" in cli("train", topics, "-o", "m.w2v", "--force").err

    message, status = interrupted(topics, number, 50_000, train_to_the_same_name)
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
    for done in range(20 * kills):
        if done >= kills and len(seen) > 1 and caught_writing > kills / 20:  # a busy machine takes more
            break
        process = multiprocessing.get_context("fork").Process(target=save_for_ever, args=(models,))
        process.start()
        time.sleep(chance.uniform(0.002, 0.03) * (1 + done // kills))
        process.kill()
        process.join()
        seen.add(tuple(np.unique(w2vtui.load("m.w2v").vectors.matrix)))
        caught_writing += any(Path().glob(f".m.w2v.{process.pid}.*"))
    assert seen == {(1.0,), (2.0,)} and caught_writing > kills / 20
    models[0].save("m.w2v")
    assert not list(Path().glob(".*.tmp"))


def test_a_run_whose_saves_fail_goes_on_and_is_kept_elsewhere(cli, topics, full_disk, home):
    result = cli("train", topics, "-o", "full/m.w2v", *SMALL_FLAGS, "--epochs=500", "--checkpoint-every=0.01")
    (rescued,) = (home / "runs").glob("rescued-*")
    assert result.status == 1 and "A checkpoint failed" in result.err and str(rescued) in result.err
    assert w2vtui.load(rescued).complete


def test_python_keeps_a_run_whose_folder_has_gone_and_lists_it(cli, topics):
    Path("out").mkdir()

    def remove_and_stop(model):
        shutil.rmtree("out")
        model.stop()

    with pytest.raises(W2VError, match="was saved to") as raised:
        w2vtui.train(topics, output="out/m.w2v", callback=remove_and_stop, **SMALL)
    (run,) = cli("runs", "--json").json
    assert run["model"] in str(raised.value)
    assert same_weights(w2vtui.resume(run["model"]), w2vtui.train(topics, **SMALL))


def test_python_falls_back_on_the_temporary_folder_and_then_returns_the_model(topics, full_disk, home, monkeypatch):
    (spare := Path("spare").absolute()).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(spare))
    full_disk.append(home)
    with pytest.raises(W2VError, match="was saved to"):
        w2vtui.train(topics, output="full/m.w2v", **SMALL)
    (rescued,) = spare.glob("*/rescued-*")
    full_disk.append(spare)
    with pytest.warns(match="its only copy"):
        assert same_weights(w2vtui.train(topics, output="full/m.w2v", **SMALL), w2vtui.load(rescued))


@pytest.mark.parametrize("job", ["sweep", "replicas"])
def test_a_job_keeps_the_model_that_it_cannot_save_and_trains_no_more(cli, topics, pairs, full_disk, job):
    w2vtui.train(topics, **SMALL).save("m.w2v")
    full_disk.append(Path("m.w2v.replicas").absolute())
    arguments = {"sweep": [topics, *SMALL_FLAGS, "--vary=window=1,2", "--eval", pairs, "-o", "full"]}
    result = cli(job, *arguments.get(job, ["m.w2v"]))
    (rescued,) = cli("runs", "--json").json
    assert result.status == 1 and rescued["complete"] and rescued["model"] in result.err


SIGNALLED = """
import signal, sys, w2vtui
w2vtui.train("topics.txt", output="m.w2v", callback=lambda _: signal.raise_signal(int(sys.argv[1])), **{})
"""


@unix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_python_program_once_its_run_is_saved(topics, name):
    number = int(getattr(signal, name))
    assert subprocess.run([sys.executable, "-c", SIGNALLED.format(SMALL), str(number)]).returncode == -number
    assert len(w2vtui.load("m.w2v.partial").loss) == 1


def test_ctrl_c_in_python_waits_for_the_last_save(topics, monkeypatch):
    save = outputs.save_model
    monkeypatch.setattr(outputs, "save_model", lambda *given: (signal.raise_signal(signal.SIGINT), save(*given)))
    with pytest.raises(KeyboardInterrupt):
        w2vtui.train(topics, output="m.w2v", **SMALL)
    assert w2vtui.load("m.w2v").complete


def test_a_stopped_run_is_replaced_only_on_request_or_by_its_own_child(cli, topics):
    stop_early(topics)
    before = Path("m.w2v.partial").read_bytes()
    train = ["train", topics, "-o", "m.w2v", *SMALL_FLAGS]
    refusal = cli(*train)
    assert refusal.status == 2 and "stopped run on topics.txt, 20% done" in refusal.err
    with pytest.raises(W2VError, match="force=True"):
        stop_early(topics)
    assert Path("m.w2v.partial").read_bytes() == before
    stop_early(topics, force=True)
    assert cli(*train, "--from", "m.w2v.partial").status == 0 and not Path("m.w2v.partial").exists()


@pytest.mark.parametrize(("written", "status"), [(-60, 0), (60, 2)], ids=["before", "after"])
def test_resuming_replaces_only_the_model_that_was_there_before_the_run(cli, topics, written, status):
    other = w2vtui.train(topics, **SMALL, seed=5)
    stop_early(topics)
    other.save("m.w2v")
    os.utime("m.w2v", (time.time() + written,) * 2)
    assert cli("resume", "m.w2v").status == status
    assert same_weights(w2vtui.load("m.w2v"), other) == bool(status)
    assert not status or cli("resume", "m.w2v", "--force").status == 0


def test_a_model_that_takes_the_name_during_a_run_is_kept_and_so_is_the_run(topics, home):
    other = w2vtui.train(topics, **SMALL, seed=5)
    with pytest.raises(W2VError, match="Something else changed m"):
        w2vtui.train(topics, output="m.w2v", callback=lambda _: other.save("m.w2v"), **SMALL)
    (rescued,) = home.glob("runs/rescued-*")
    assert same_weights(w2vtui.load("m.w2v"), other) and w2vtui.load(rescued).complete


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
