"""No save overwrites an input, nothing is replaced unasked, and nothing that matters goes unsaid."""

import asyncio
import csv
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, link, topics_text, write
from tests.tui.driving import ask, choose, enter, is_told, running, save, sees, start_long_run, until
from w2vtui.analysis.exports import FORMATS
from w2vtui.errors import W2VError
from w2vtui.experiments import run_index
from w2vtui.files.preferences import remember_latest
from w2vtui.pipeline.monitor import Monitor
from w2vtui.pipeline.plan import Plan, resuming
from w2vtui.results.table import Table
from w2vtui.storage import loading
from w2vtui.storage.model_file import save_model
from w2vtui.tui import requests
from w2vtui.tui.failures import log_path


@pytest.fixture
def model(cli):
    Path("texts").mkdir()
    write("texts/topics.txt", topics_text())
    write("stop.txt", "d9\n")
    assert cli("train", "texts", "-o", "m.w2v", "--stop-words=stop.txt", *SMALL_FLAGS).status == 0
    return Path("m.w2v")


async def is_refused(app, pilot, name, reason):
    before = Path(name).read_bytes()
    await enter(pilot, str(name))
    await until(lambda: reason in getattr(app.screen, "_problem", ""), 45)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("what", ["export", "CSV", "figure"])
async def test_no_save_overwrites_an_input(model, what):
    link("link", model)
    async with running(model) as (app, pilot):
        await ask(pilot, "a1")
        await sees(app, "Map: a1")
        await pilot.press("escape")
        if what == "export":
            await choose(pilot, "Export")
            await sees(app, "Export the model as")
            await pilot.press("enter")
        else:
            await save(pilot, what)
        await is_refused(app, pilot, "link", "is the model itself")
        await is_refused(app, pilot, "stop.txt", "is the file of --stop-words")
        await is_refused(app, pilot, "texts/topics.txt", "is a file of the corpus")
        name = "texts/new.svg" if what == "figure" else "texts/new.txt"
        await enter(pilot, name)
        await is_told(app, f"Saved {name}")


async def test_the_second_file_of_an_export_is_asked_about(model):
    notes = write("v.words.txt", "my notes\n")
    async with running(model) as (app, pilot):
        await ask(pilot, "a1")
        await choose(pilot, "Export")
        await sees(app, "Export the model as")
        await pilot.press(*["down"] * list(FORMATS).index("npy"), "enter")
        for answer in "ny":
            await enter(pilot, "v.npy")
            await sees(app, "v.words.txt exists, and is not")
            assert notes.read_text() == "my notes\n" and not Path("v.npy").exists()
            await pilot.press(answer)
        await is_told(app, "Saved v.npy")
        assert "a1\n" in notes.read_text()


async def test_a_run_under_way_guards_its_corpus_and_its_files(topics):
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        await save(pilot, "Save the model")
        await is_refused(app, pilot, topics, "is the corpus")
        await is_refused(app, pilot, write(app.state.runs.run.plan.output, "kept"), "is the run's own file")


async def test_finishing_a_run_asks_about_the_model_that_has_its_name(topics):
    stopped = w2vtui.train(topics, output="m.w2v", callback=w2vtui.Model.stop, **SMALL)
    w2vtui.train(topics, **SMALL, seed=5).save("m.w2v")
    async with running() as (app, pilot):
        for answer in "ny":
            app.post_message(requests.Train(resuming(stopped._model, Path("m.w2v"), {})))
            await sees(app, "m.w2v is another model")
            assert app.state.runs.run is None
            await pilot.press(answer)
        await sees(app, "Saved as")
    assert w2vtui.load("m.w2v").settings == stopped.settings


@pytest.mark.slow
async def test_compared_models_and_questions_are_inputs(model, cli):
    cli("train", "texts", "-o", "n.w2v", *SMALL_FLAGS)
    remember_latest("questions", str(write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n").absolute()), 5)
    async with running() as (app, pilot):
        await pilot.press("4")
        await until(lambda: len(app.screen.entries) == 2)
        await pilot.press("space", "down", "m")
        await sees(app, "Most changed")
        await save(pilot, "CSV")
        await is_refused(app, pilot, "n.w2v", "is the model itself")
        await pilot.press("escape", "escape", "enter")
        await ask(pilot, "a1")
        await choose(pilot, "Scores")
        await pilot.press("a", "end", "up", "up", "enter")
        await sees(app, "3 of 3")
        await save(pilot, "CSV")
        await is_refused(app, pilot, "pairs.txt", "is a set of questions")


@pytest.mark.slow
async def test_a_sweep_asks_before_it_replaces_its_table(model, home):
    remember_latest("questions", str(write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n").absolute()), 5)
    async with running("texts") as (app, pilot):

        async def sweep():
            await choose(pilot, "Sweep")
            await pilot.press("end", "enter")
            await enter(pilot, "window=2")
            await pilot.press("end", "up", "up", "enter")

        await sees(app, "24,000 words")
        app.screen.form.load(SMALL)
        await sweep()
        await is_told(app, "Finished sweep")
        await pilot.press("escape")
        await sweep()  # over its own table, with no question
        await until(lambda: app.state.jobs.ended == 2)
        (table,) = home.glob("runs/*/sweep.csv")
        table.write_text("my notes\n")
        await pilot.press("escape")
        await sweep()
        await sees(app, "Replace (y)")
        assert "not known to be a sweep's table" in app.screen._question and table.read_text() == "my notes\n"


async def test_every_passage_is_saved_and_counted(model):
    total = topics_text().split().count("a1")
    async with running(model) as (app, pilot):
        await ask(pilot, "a1")
        await sees(app, f"{total} in 1 document")
        app.screen.passages.table.focus()
        await save(pilot, "CSV")
        await pilot.press("enter")
        await is_told(app, f"Saved a1-passages.csv. It holds {total} rows.")
    assert len(list(csv.reader(Path("a1-passages.csv").read_text().splitlines()))) == total + 1


async def test_a_figure_takes_the_users_title_and_its_command_keeps_it(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await pilot.press("escape")
        await save(pilot, "figure")
        await sees(app, "Title")
        app.focused.value = "absent/k.svg"
        await pilot.press("tab")
        await enter(pilot, "[b]Kings[/]")
        await until(lambda: getattr(app.screen, "_problem", ""))  # which does not lose the title
        await enter(pilot, "k.svg")
        await is_told(app, "Saved k.svg")
        await save(pilot, "Method")
        await until(lambda: "--title=[b]Kings[/]" in getattr(app.screen, "_texts", {}).get("command", ""))
    assert ">[b]Kings[/]<" in Path("k.svg").read_text("utf-8")


async def test_quitting_waits_for_a_save(royal, monkeypatch):
    may_write, save = threading.Event(), Table.as_csv_file
    monkeypatch.setattr(Table, "as_csv_file", lambda table: may_write.wait(60) and save(table))
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await pilot.press("escape", "s", *"csv", "enter", "enter", "q")
        await sees(app, "saving…")
        assert app.return_code is None
        may_write.set()
        await until(lambda: app.return_code == 0)
    assert "prince" in Path("king-nearest.csv").read_text() and app.farewell()[0].startswith("Saved king-nearest.csv")


@pytest.mark.parametrize("slow", [(loading, "load_model"), (Plan, "training_input")], ids=["load", "read"])
async def test_quitting_does_not_wait_for_reading(royal, monkeypatch, slow):
    began, may_end, ended = threading.Event(), threading.Event(), threading.Event()

    def stall(*_):
        began.set()
        may_end.wait(60)
        ended.set()
        raise W2VError("Too late.")

    monkeypatch.setattr(*slow, stall)
    async with running(royal if slow[0] is loading else None) as (app, pilot):
        await pilot.press("enter")
        await asyncio.to_thread(began.wait, 60)
        await pilot.press("ctrl+q")
        await until(lambda: app.return_code == 0)
    assert began.is_set() and not ended.is_set()
    may_end.set()


async def test_an_error_of_the_monitor_is_heard_and_the_run_goes_on(topics, monkeypatch):
    monkeypatch.setattr(Monitor, "refresh", lambda *_, **__: 1 / 0)
    async with running(topics) as (app, pilot):
        await sees(app, "24,000 words")
        app.screen.form.load(SMALL)
        await pilot.press("enter")
        await is_told(app, "ZeroDivisionError")
        await until(lambda: app.state.runs.run.saved_to)
    assert "Traceback" in log_path().read_text()


async def test_a_named_sample_stays_selected_beside_an_unfinished_run(topics):
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
    async with running("tiny") as (app, pilot):
        await until(lambda: app.screen._stopped)
        await until(lambda: app.screen.corpora.source.names == ("tiny",), 45)
        app.screen._stopped = []  # the order of events that loses the race
        app.screen._find_stopped_runs(offer=True)
        await until(lambda: app.screen._stopped)
        assert app.screen.corpora.source.names == ("tiny",)


async def test_an_axis_query_is_drawn_on_its_axis(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "axis(man:woman; king, queen)")
        await sees(app, "across: man → woman")
        rows = [line.plain for line in app.screen.map.view.draw(*app.screen.map.view.size)]
        across = {
            word: row.index(word) for row in rows for word in ("man", "king", "queen", "woman") if word in row.split()
        }
        assert sorted(across, key=across.get) == ["man", "king", "queen", "woman"]


async def test_a_run_that_learned_nothing_keeps_saying_so(topics):
    async with running(topics, size=(80, 24)) as (app, pilot):
        await sees(app, "24,000 words")
        app.screen.form.load({**SMALL, "lr": 1e-12})
        await pilot.press("enter")
        await is_told(app, "learned next to nothing")
        app.clear_notifications()
        await sees(app, "⚠ The run learned next to nothing")
    async with running(app.state.runs.run.saved_to) as (app, pilot):
        await is_told(app, "learned next to nothing")


@pytest.mark.parametrize("from_explore", [True, False])
@pytest.mark.slow
async def test_a_run_that_goes_on_from_the_open_model_names_it(model, from_explore):
    write("more.txt", topics_text(seed=1))
    async with running(model) as (app, pilot):
        await ask(pilot, "a1")
        await (choose(pilot, "Go on from") if from_explore else pilot.press("escape", "1"))
        await sees(app, "[x] Go on from" if from_explore else "[ ] Go on from")
        setup = app.screen
        setup.form.load({"threads": 1})
        await pilot.press(*["space"] * (2 if from_explore else 1))  # in the empty box, it ticks and unticks
        assert not setup.box.value
        await enter(pilot, "more.txt")
        await sees(app, "Saved as", "Went on from")
        await pilot.press("1")
        await until(lambda: setup.preview)
        assert setup.preview.copies == 2 * setup.preview.memory
    assert f"--from={model.absolute()}" in run_index.entry_for(app.state.runs.run.saved_to).command()


async def test_a_run_with_no_sources_and_no_named_parent_is_explained():
    sentences = [line.split() for line in topics_text().splitlines()]
    first = w2vtui.train(sentences, **SMALL)._model
    record = replace(first.record, continued=True, origin=replace(first.record.origin, sources=[]))
    save_model(replace(first, record=record), Path("bare.w2v"))
    run_index.register(Path("bare.w2v"))
    async with running() as (app, pilot):
        await pilot.press("4")
        await sees(app, "bare")
        for name in ("Copy command", "Sweep", "To Setup"):
            await choose(pilot, name)
        for text in ("no command trains it again", "sweep from there", "only its settings are copied"):
            await is_told(app, text)
        await until(lambda: app.current_mode == "setup" and app.screen.form.choices.get("dim") == 16)


async def test_a_name_that_is_still_being_saved_is_asked_for_again(model, monkeypatch):
    drawn = threading.Event()
    monkeypatch.setattr("w2vtui.tui.screens.saving.save_figure", lambda *_: drawn.wait(60) and (None, []))
    async with running(model) as (app, pilot):
        await ask(pilot, "a1")
        await sees(app, "Map: a1")
        await pilot.press("escape")
        for _ in range(2):
            await save(pilot, "figure")
            await enter(pilot, "f.svg")
        await sees(app, "f.svg is still being saved")
        drawn.set()
        await until(lambda: not app.state.being_saved)
