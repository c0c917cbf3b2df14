from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL_FLAGS, same_weights, write
from tests.tui.driving import ask, choose, enter, running, save, sees, start_long_run, until
from w2vtui.analysis.info import Info
from w2vtui.analysis.search import Search
from w2vtui.files.preferences import remember_latest


@pytest.fixture
def runs(cli, topics):
    for name, flags in {"one": [], "two": ["--window=2"], "tree": ["--objective=hierarchical"]}.items():
        cli("train", topics, "-o", f"{name}.w2v", *SMALL_FLAGS, *flags)


async def by_name(app, pilot):
    """Leaves the cursor on `one`, above `tree` and `two`."""
    await pilot.press("4")
    await sees(app, "one", "two", "tree")
    await choose(pilot, "Sort")
    await pilot.press("down", "enter")
    await sees(app, "Runs, by name")
    await pilot.press("home")


@pytest.mark.slow
async def test_runs_are_overlaid_compared_renamed_deleted_and_copied(runs):
    async with running(size=(120, 36)) as (app, pilot):
        await by_name(app, pilot)
        await pilot.press("space", "down", "space")
        await sees(app, "not comparable: 2", "Settings that differ", "objective")
        await pilot.press("space", "d")
        await sees(app, "Delete tree?")
        assert Path("tree.w2v").exists()
        await pilot.press("y")
        await until(lambda: len(getattr(app.screen, "entries", ())) == 2)
        assert not Path("tree.w2v").exists()
        await pilot.press("e")
        await enter(pilot, "[/two]")
        await sees(app, "[/two]")
        await choose(pilot, "Copy command")
        await pilot.press("m")
        assert "--window=2" in app.clipboard
        await sees(app, "Most changed", "in one", "in [/two]", "topics.txt:")
        await pilot.press("escape")
        await choose(pilot, "To Setup")
        await until(lambda: app.current_mode == "setup" and app.screen.form.choices.get("window") == 2)


@pytest.mark.slow
async def test_replicas_and_a_sweep(runs):
    remember_latest("questions", str(write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n")), 5)
    async with running(size=(120, 36)) as (app, pilot):
        await by_name(app, pilot)
        await choose(pilot, "Replicas")
        await pilot.press("enter")
        await sees(app, "5 replicas, about")
        await pilot.press("end", "enter")
        await enter(pilot, "2")
        await sees(app, "Finished replicas: 2 of 2")
        await choose(pilot, "Sweep")
        await pilot.press("end", "enter")
        await enter(pilot, "lr=0.025,50")
        await sees(app, "pairs.txt")
        await pilot.press("end", "up", "up", "enter")
        await sees(app, "2 of 2 trials × 3 seeds", "done", "diverged")
        await pilot.press("escape")
        await until(lambda: len(app.screen.entries) == 6)
        await pilot.press("enter")
        await ask(pilot, "a1")
        await sees(app, "2 replicas", "2/2", "±0.0")


@pytest.mark.slow
async def test_replicas_and_sweeps_are_picked_without_typing(runs):
    remember_latest("questions", str(write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n")), 5)
    async with running(size=(80, 24)) as (app, pilot):
        await by_name(app, pilot)
        await choose(pilot, "Replicas")
        await pilot.press("down", "enter", "down", "enter")
        await sees(app, "Finished replicas: 3 of 3")
        assert len(list(Path("one.w2v.replicas").glob("documents-*.w2v"))) == 3
        await choose(pilot, "Sweep")
        await sees(app, "How far around a word it looks")
        await pilot.press("down", "enter", "down", "down", "enter", "end", "up", "up", "enter")
        await sees(app, "2 of 2 trials", "No winner", "cannot tell", "Enter opens")
        assert [(run.settings["architecture"], run.settings["lr"]) for run in app.screen.sweep.runs] == [
            ("skipgram", 0.025),
            ("cbow", 0.05),
        ]
        best = app.screen.current.path
        await pilot.press("escape")
        await choose(pilot, "Sweep results")
        await sees(app, "No winner")
        await pilot.press("down", "y")
        write("taken.w2v", "notes")
        await enter(pilot, "taken")
        await sees(app, "Replace (y)")
        await pilot.press("n")
        await sees(app, "Enter saves")
        await enter(pilot, "second")
        await sees(app, "Kept as")
        assert same_weights(w2vtui.load("second.w2v"), w2vtui.load(app.screen.current.path))
        await pilot.press("up")
        await pilot.press("enter")
        await until(lambda: app.state.opened.path == best and app.current_mode == "explore")
        await choose(pilot, "Runs")
        await pilot.press("s")
        await enter(pilot, "Save the model")
        await enter(pilot, "kept.w2v")
        await until(Path("kept.w2v").exists)
        assert same_weights(w2vtui.load("kept.w2v"), w2vtui.load(best))


@pytest.mark.slow
async def test_runs_opens_on_a_run_that_is_new_and_explore_compares_it(cli, topics, runs):
    async with running(size=(80, 24)) as (app, pilot):
        await pilot.press("4")
        await sees(app, "one", "two", "tree")
        await pilot.press("end", "5")
        cli("train", topics, "-o", "youngest.w2v", *SMALL_FLAGS)
        await pilot.press("4")
        await sees(app, "youngest")
        await pilot.press("enter")
        await ask(pilot, "a1")
        await choose(pilot, "Compare")
        await enter(pilot, "two")
        await sees(app, "Most changed", "in youngest", "in two")


@pytest.mark.slow
async def test_marked_runs_are_compared_on_columns_picked_from_a_menu(cli, runs):
    rows = "".join(f"a{n},a{n + 1},9,1\nb{n},c{n},1,9\n" for n in range(9))
    remember_latest("questions", str(path := write("rated.csv", "word1,word2,ann,bob\n" + rows)), 5)
    assert "within chance" in cli("runs", "--diff", "one", "two", "--eval", path, "--columns=ann").out
    async with running(size=(80, 24)) as (app, pilot):
        await by_name(app, pilot)
        await pilot.press("space", "down", "down", "space", "a", "end", "up", "up", "enter")
        await sees(app, "Which columns of rated.csv?", "bob")
        await pilot.press("enter")
        await sees(app, "within chance", "40 shared words")
        await pilot.press("escape")
        await sees(app, "rated:ann 0.8")
        await choose(pilot, "Sort")
        await pilot.press("end", "enter")
        await sees(app, "Runs, by rated:ann", "within chance", "what all answer in rated.csv: 18 of 18")


async def test_the_first_run_is_not_called_no_run(topics):
    async with running(str(topics), size=(80, 24)) as (app, pilot):
        await start_long_run(app, pilot)
        await pilot.press("4")
        await sees(app, "The first run is training")


@pytest.mark.slow
async def test_train_shows_intervals_and_baselines(topics):
    members = "".join(f"{kind},{kind}{n}\n" for kind in "ab" for n in range(6))
    remember_latest("questions", str(write("kinds.csv", "category,word\n" + members)), 5)
    async with running(str(topics), size=(80, 24)) as (app, pilot):
        await start_long_run(app, pilot)
        await until(lambda: app.state.runs.run.snapshot.progress.epoch > 50)
        app.state.runs.run.trainer.pause()
        await choose(pilot, "Add a score")
        await pilot.press("end", "up", "up", "enter")
        await until(lambda: app.state.runs.sets)
        await pilot.press("x")
        await sees(app, "to 100.0%); random clusters: 6")


@pytest.mark.slow
async def test_the_run_under_way_is_listed_opened_and_described_as_such(topics):
    async with running(topics, (80, 24)) as (app, pilot):
        await start_long_run(app, pilot)
        run = app.state.runs.run
        run.files.checkpoint(app.state.opened.embedding.model)
        await pilot.press("4")
        await sees(app, "topics-1", "training ")
        assert not app.check_action("sweep_results", ())
        run.trainer.pause()
        await pilot.press("enter")
        await ask(pilot, "a1")
        assert app.state.opened.is_live
        assert "% done" in Search("a1").ask(app.state.subject()).method
        assert dict(Info().ask(app.state.subject()).table.rows)["state"].startswith("unfinished")
        await pilot.press("escape")
        await save(pilot, "Method")
        await sees(app, "No file holds the weights")
