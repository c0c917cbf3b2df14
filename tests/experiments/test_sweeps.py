import threading
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, same_weights, wait_for, write
from w2vtui import presets
from w2vtui.errors import CancelledError
from w2vtui.evaluation.tasks import open_task
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations


def test_a_grid_is_ranked_and_a_diverged_trial_does_not_stop_the_rest(cli, topics, pairs, home):
    command = [
        "sweep",
        topics,
        *SMALL_FLAGS,
        "--min-lr=0",
        "--vary",
        "lr=50,1e-9,0.025",
        "--eval",
        pairs,
        "-o",
        "out",
        "--json",
    ]
    trials = cli(*command).json
    assert [(trial["settings"]["lr"], trial["state"]) for trial in trials] == [
        (0.025, "done"),
        (1e-9, "done"),
        (50, "diverged"),
    ]
    assert trials[0]["scores"]["pairs"] == cli("eval", trials[0]["model"], pairs, "--json").json[0]["score"]
    assert len([path for path in (home / "cache/corpora").iterdir() if path.is_dir()]) == 1
    assert cli(*command).json == trials  # with the same seconds, so nothing was trained again


def test_trials_are_ranked_on_the_words_that_they_share(cli, topics):
    corpus = write("more.txt", topics.read_text() + "rare a1\n" * 3)
    rated = write("rated.txt", "".join(f"a{n} a{n + 1} 9\nb{n} c{n} 1\nrare a{n} 0\n" for n in range(9)))
    trials = cli("sweep", corpus, *SMALL_FLAGS, "--vary=min_count=1,5", "--eval", rated, "-o", "out", "--json").json
    assert sorted(trial["coverage"][0]["answered"] for trial in trials) == [18, 27]
    assert [(trial["shared"]["answered"], trial["shared"]["within_chance"]) for trial in trials] == [
        (18, None),
        (18, True),
    ]


def test_an_interrupted_sweep_goes_on_where_it_stopped(topics, pairs):
    def sweep():
        return Sweep([str(topics)], SMALL, variations(["epochs=1,400"]), [open_task(str(pairs))], Path("out"))

    def stop_in_the_second_trial():
        wait_for(lambda: first.trials[1].plan and first.runner.share(first.trials[1].plan))
        first.stop()

    first, second = sweep(), sweep()
    threading.Thread(target=stop_in_the_second_trial).start()
    with pytest.raises(CancelledError):
        first.execute()
    (partial,) = map(w2vtui.load, Path("out").glob("*.partial"))
    second.execute()
    assert second.trials[0].seconds == first.trials[0].seconds and not list(Path("out").glob("*.partial"))
    finished = w2vtui.load(second.trials[1].path)
    assert finished._model.record.started == partial._model.record.started
    assert same_weights(finished, w2vtui.train(topics, **SMALL, epochs=400))


def test_a_random_search_is_repeatable_and_stays_in_range():
    points = variations(["lr=0.001..0.1", "window=2..4", "architecture=cbow,skipgram"], 40)
    assert points == variations(["lr=0.001..0.1", "window=2..4", "architecture=cbow,skipgram"], 40)
    assert len(points) == 40 and {point["window"] for point in points} == {2, 3, 4}
    assert 10 < sum(0.001 <= point["lr"] < 0.01 for point in points) < 30


@pytest.mark.parametrize("vary", [["dim"], ["dimm=1,2"], ["dim=0,5"], ["lr=0.1..0.2"], ["dim=1", "dim=2"]])
def test_a_search_that_makes_no_sense_is_refused(vary):
    with pytest.raises(w2vtui.W2VError):
        variations(vary)


def test_a_begun_sweep_keeps_its_defaults_when_a_preset_changes(cli, topics, pairs, home, monkeypatch):
    def sweep(*flags):
        trials = cli("sweep", topics, "--preset=classic", "--dim=16", *flags, "--eval", pairs, "-o", "out", "--json")
        return {trial["model"]: trial["settings"]["epochs"] for trial in trials.json}

    first = sweep("--vary=window=2")
    encoded = sorted((home / "cache/corpora").iterdir())
    monkeypatch.setattr(presets, "_preset", lambda name, tokens: {"sentences": "line", "epochs": 2})
    both = sweep("--vary=window=2,3")
    assert first.items() < both.items() and set(both.values()) == {5}
    assert sorted((home / "cache/corpora").iterdir()) == encoded
    assert list(sweep("--vary=window=4", "--epochs=3").values()) == [3]
    assert list(sweep("--vary=window=4").values()) == [2]  # that was a choice, and no default
