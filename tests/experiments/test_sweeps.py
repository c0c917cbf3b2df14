import threading
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, same_weights, wait_for, write
from w2vtui import presets
from w2vtui.errors import CancelledError
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.seeds import SeedNoise, compared_settings, mean_score
from w2vtui.evaluation.standings import Standing
from w2vtui.evaluation.tasks import open_task
from w2vtui.experiments.keeping import Keeping
from w2vtui.experiments.sweep import Sweep
from w2vtui.experiments.trials import variations, with_seeds
from w2vtui.storage.outputs import Inputs, replace_own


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
        wait_for(lambda: first.runs[1].plan and first.runner.share(first.runs[1].plan))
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
    monkeypatch.setattr(presets, "_preset", lambda name, tokens, runs: {"sentences": "line", "epochs": 2})
    both = sweep("--vary=window=2,3")
    assert first.items() < both.items() and set(both.values()) == {5}
    assert sorted((home / "cache/corpora").iterdir()) == encoded
    assert list(sweep("--vary=window=4", "--epochs=3").values()) == [3]
    assert list(sweep("--vary=window=4").values()) == [2]  # that was a choice, and no default


@pytest.mark.filterwarnings("ignore:.*learned next to nothing")  # so that seeds differ widely
def test_seeds_are_averaged_and_more_can_be_added(cli, topics, pairs):
    (alone,) = w2vtui.sweep(topics, vary={"window": [2]}, eval=pairs, output="out", **SMALL, sample=0.0001)
    flags = [*SMALL_FLAGS, "--sample=0.0001", "--vary=window=2", "--eval", pairs, "-o", "out", "--json"]
    (trial,) = cli("sweep", topics, *flags, "--seeds=3").json
    assert trial["runs"][0] == alone["runs"][0] and [run["seed"] for run in trial["runs"]] == [1, 2, 3]
    scores = [w2vtui.load(run["model"]).evaluate(pairs)[0]["score"] for run in trial["runs"]]
    assert len(set(scores)) > 1 and len(list(Path("out").glob("*.w2v"))) == 3
    assert trial["scores"]["pairs"] == trial["shared"]["score"] == pytest.approx(np.mean(scores))
    assert trial["verdict"] is None  # it had no rival


def test_trials_that_vary_the_seed_share_none():
    runs = with_seeds(variations(["seed=1,2,4"]), 1, 3)
    assert len({run["seed"] for trial in runs for run in trial}) == 9


def verdicts(rng, rates, seeds, luck):
    """Of settings that answer these shares of 2,000 questions, where a seed moves a whole model by `luck`."""

    def scored(rate):
        outcomes = (ease + rng.normal(0, 0.02, 2000) < rate + rng.normal(0, luck)).astype(float)
        return Score("", "hits", outcomes.mean(), 2000, 2000, outcomes=outcomes)

    ease = rng.random(2000)
    runs = [[scored(rate) for _ in range(seeds)] for rate in rates]
    means = [Standing("", mean_score(scores), 0) for scores in runs]
    return [one.verdict() for one in compared_settings(means, [None] * len(rates), seeds, SeedNoise.of(runs))]


@pytest.mark.parametrize(("seeds", "luck"), [(1, 0.004), (3, 0.02)])
def test_the_luck_of_seeds_makes_no_winner_and_hides_no_real_one(seeds, luck):
    rng = np.random.default_rng(0)
    assert sum("best" in verdicts(rng, [0.5, 0.5], seeds, luck) for _ in range(60)) <= 6
    assert verdicts(rng, [0.5, 0.62, 0.5], seeds, luck) == ["worse", "best", "worse"]


def test_no_winner_is_named_or_kept_among_ties(cli, topics, pairs):
    command = ["sweep", topics, *SMALL_FLAGS, "--vary=seed=1,2,3", "--eval", pairs, "-o", "out", "--keep=kept.w2v"]
    result = cli(*command)
    assert result.status == 1 and "No winner" in result.err and "--choose" in result.err
    assert "best" not in result.out + result.err + Path("out/sweep.csv").read_text() and not Path("kept.w2v").exists()
    assert "none of the trials" in cli(*command, "--choose=seed=9").err
    (chosen,) = (trial for trial in cli(*command, "--choose=seed=2", "--json").json if trial["kept"])
    assert (chosen["settings"]["seed"], chosen["verdict"]) == (2, "within chance")
    assert same_weights(w2vtui.load("kept.w2v"), w2vtui.load(chosen["model"]))


@pytest.mark.filterwarnings("ignore:.*learned next to nothing")
def test_the_winner_is_kept_as_if_nothing_had_been_withheld(topics):
    settings = {**SMALL, "min_lr": 0, "validate": True}
    best, worse = w2vtui.sweep(topics, vary="lr=1e-9,0.025", eval="hit@5", output="out", keep="kept.w2v", **settings)
    assert (best["verdict"], worse["verdict"], best["kept"]) == ("best", "worse", "kept.w2v")
    assert same_weights(w2vtui.load("kept.w2v"), w2vtui.train(topics, **SMALL, min_lr=0, lr=0.025))
    assert not same_weights(w2vtui.load("kept.w2v"), w2vtui.load(best["model"]))


def test_a_field_that_cannot_be_predicted_is_refused_before_training(cli, topics):
    result = cli("sweep", topics, *SMALL_FLAGS, "--vary=window=2,3", "--eval=field:author", "-o", "out")
    assert result.status and "field" in result.err and not list(Path("out").iterdir())


def test_keeping_goes_on_after_a_stop_but_never_from_another_run(topics, pairs):
    def keeping(trial):
        return Keeping(sweep, sweep.trials[trial], Path("kept.w2v"), Inputs(), replace_own)

    sweep = Sweep(
        [str(topics)], SMALL | {"validate": True}, variations(["window=2,3"]), [open_task(str(pairs))], Path("o")
    )
    sweep.execute()
    w2vtui.train(topics, **SMALL, window=2, output="kept.w2v", callback=lambda model: model.stop())
    with pytest.raises(w2vtui.W2VError, match="holds a stopped run"):
        keeping(1).execute()
    keeping(0).execute()
    assert same_weights(w2vtui.load("kept.w2v"), w2vtui.train(topics, **SMALL, window=2))
