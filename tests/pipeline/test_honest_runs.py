"""A run says what it did, and what it is told by is its content and not a path."""

from dataclasses import replace
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, shell_words, topics_text, write
from w2vtui.evaluation.tasks import read_set
from w2vtui.experiments import run_index
from w2vtui.pipeline.monitor import Monitor
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.pipeline.run import Run
from w2vtui.storage.model_file import read_model
from w2vtui.training import cpu

PAIRS = "a1 a2 9\na1 b2 1\nc1 c2 8\nc1 d2 2\n"


def stopped_run(sources, output, **choices):
    run = Run(Plan(sources, {**SMALL, "epochs": 9999, **choices}, Path(output)), run_index.note_saved)
    checkpoint = run._checkpoint
    run._checkpoint = lambda: (checkpoint(), run.stop())
    run.plan = replace(run.plan, choices={**run.plan.choices, "checkpoint_every": 1e-9})
    assert not run.execute().complete


def test_a_run_of_no_examples_is_refused(cli, topics):
    result = cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS, "--sample=1e-12")
    assert result.status == 1 and "--sample 1e-12" in result.err and not Path("m.w2v").exists()


@pytest.mark.parametrize(("flag", "named"), [("--lr=1e-12", "--lr 1e-12"), ("--sample=1e-5", "--sample 1e-05")])
def test_a_loss_that_has_not_moved_names_the_setting_then_and_later(cli, topics, flag, named):
    for result in (cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS, flag), cli("query", "m.w2v", "a1")):
        assert result.status == 0 and "learned next to nothing" in result.err and named in result.err
    assert "nothing" not in cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS).err


def test_one_line_of_text_is_not_passed_off_as_learned(cli):
    line = write("line.txt", "the quick brown fox jumps over a lazy dog and then runs off")
    assert "--sample 0" in cli("train", line, "--min-count=1", "-o", "m.w2v", *SMALL_FLAGS).err


def test_a_thread_that_fails_stops_the_rest_and_is_heard(topics, monkeypatch):
    work = cpu.CpuEngine._work
    monkeypatch.setattr(
        cpu.CpuEngine, "_work", lambda self, own: work(self, own) if own is self.workspaces[0] else 1 / 0
    )
    with pytest.raises(ZeroDivisionError):
        w2vtui.train(topics, **SMALL | {"threads": 2, "epochs": 100_000})


def test_a_stored_samples_name_means_the_sample(cli):
    stopped_run(["tiny"], "m.w2v", epochs=100_000)
    Path("tiny").mkdir()
    assert resuming(read_model(Path("m.w2v.partial")), Path("m.w2v"), {}).training_input().corpus.origin.tokens > 50
    assert "empty" in cli("vocab", "tiny").err  # what is typed is the folder
    pairs = write("pairs.txt", "king queen 9\nking milk 1\ncat dog 8\n")
    for _ in range(2):
        assert (
            cli(
                "sweep", "tiny", "-o", "tiny", "--vary=window=1,2", "--eval", pairs, *SMALL_FLAGS, "--negative=5"
            ).status
            == 0
        )


def test_an_edited_list_of_stop_words_changes_a_sweep_but_not_replicas(cli, topics):
    flags = [topics, *SMALL_FLAGS, "--stop-words", write("stop.txt", "a0\n")]

    def sweep():
        (trial,) = cli("sweep", *flags, "--vary=window=3", "--eval", write("p.txt", PAIRS), "-o", "sw", "--json").json
        return w2vtui.load(trial["model"]).vectors

    cli("train", *flags, "-o", "m.w2v")
    assert "b0" in sweep()
    write("stop.txt", "a0\nb0\n")
    assert "b0" not in sweep()
    for replica in cli("replicas", "m.w2v", "-n", 2, "--json").json:
        assert w2vtui.load(replica["model"]).vectors.words == w2vtui.load("m.w2v").vectors.words
    cli("train", *flags, "-o", "m.w2v")
    assert "replicas" not in cli("query", "m.w2v", "a1", "--json").json


def test_the_same_text_split_otherwise_keeps_its_counts(topics):
    first = w2vtui.train(topics, **SMALL)
    again = w2vtui.train(write("copy.txt", topics.read_text()), start_from=first, sentences="paragraph")
    assert again._model.vocabulary.counts.tolist() == first._model.vocabulary.counts.tolist()


def test_going_on_says_why_a_word_is_missing():
    first = w2vtui.train(write("old.txt", topics_text() + "rare rare\n"), **SMALL)
    later = w2vtui.train(write("new.txt", topics_text(seed=1)), start_from=first, min_count=1)
    with pytest.raises(KeyError, match="only in the text of the model that this one went on from"):
        later.vectors["rare"]


def test_the_command_of_a_continued_run_names_its_parent(cli, topics):
    cli("train", topics, "-o", "a.w2v", *SMALL_FLAGS)
    cli("train", topics, "--from", "a.w2v", "-o", "b.w2v", "--threads=1")
    expected = w2vtui.load("b.w2v").vectors.matrix.tolist()
    assert cli(*shell_words(cli("runs", "--command", "b").out)[1:]).status == 0
    assert w2vtui.load("b.w2v").vectors.matrix.tolist() == expected
    cli("train", topics, "--from", "b.w2v", "-o", "b.w2v")
    assert "no command trains it again" in cli("runs", "--command", "b").err


def scores(cli):
    return cli("runs", "--json").json[0]["scores"]


def test_scores_stay_until_the_model_is_replaced(cli, topics):
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS)
    cli("eval", "m.w2v", write("p.txt", PAIRS))
    stopped_run([str(topics)], "m.w2v")
    assert scores(cli) == {}
    cli("runs", "--delete", "m", "--yes")
    assert list(scores(cli)) == ["p"]
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS)
    assert scores(cli) == {}


@pytest.mark.parametrize("names", [("sim.en.txt", "sim.de.txt"), ("en/sim.txt", "de/sim.txt"), ("sim.txt", "sim.tsv")])
def test_two_sets_have_two_scores(cli, topics, names):
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS)
    for name in names * 2:
        cli("eval", "m.w2v", write(name, PAIRS))
    assert len(scores(cli)) == 2
    (trial,) = cli(
        "sweep", topics, *SMALL_FLAGS, "--vary=window=3", *(f"--eval={name}" for name in names), "-o", "sw", "--json"
    ).json
    assert len(trial["scores"]) == 2


def test_an_edited_set_is_scored_again(topics):
    (run := Run(Plan([str(topics)], SMALL))).execute()
    monitor, found = Monitor(run), []
    for content in (PAIRS, PAIRS.replace("9", "0").replace("8", "0")):
        monitor.add_set(read_set(write("p.txt", content)))
        monitor.refresh(score_now=True)
        found.append(monitor.scores["p"][-1][1].score)
    assert found[0] > 0 > found[1]
