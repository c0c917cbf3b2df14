import threading

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, write, write_vectors
from tests.tui.driving import ask, burst, click_on, enter, running, save, sees, shown, start_long_run, until
from w2vtui.tui.opening import Opener
from w2vtui.tui.typed_keys import caught_up
from w2vtui.tui.widgets.settings_form import SettingRow


async def test_enter_on_the_first_screen_leads_to_an_answer():
    async with running(size=(80, 24)) as (app, pilot):
        await pilot.press("enter")
        await sees(app, "done", "synthetic", "Loss", "queen")
        await pilot.press("slash", *"king - man + wo")
        await sees(app, "woman")
        await pilot.press("tab", "enter")
        await until(lambda: app.screen.answer and app.screen.answer.analogy)
        assert app.screen.answer.table.rows[0][0] == "queen"
        assert w2vtui.load(app.state.runs.run.saved_to).complete


@pytest.mark.slow
async def test_setup_previews_and_validates(topics):
    async with running(topics) as (app, pilot):
        await sees(app, "24,000 words", "40 different words", "¶")
        await pilot.press("ctrl+s")
        app.screen.query_one("#setting-dim", SettingRow).box.focus()
        await pilot.press("0", "enter")
        await sees(app, "dim must be at least 1")
        assert app.state.runs.run is None
        await pilot.press("backspace", "3", "2")
        await until(lambda: app.screen.preview and app.screen.preview.settings.dim == 32)
        await pilot.press(*["down"] * 7)
        await click_on(pilot, "Fine tuning")
        await pilot.press("down")
        await sees(app, "Noise words: random")


async def test_setup_warns_of_a_softmax_that_would_take_hours():
    async with running(write("wide.txt", " ".join(f"w{n % 30_000}" for n in range(200_000)))) as (app, _):
        await sees(app, "200,000 words")
        app.screen.form.load({"objective": "softmax", "epochs": 500})
        await sees(app, "Full softmax")


async def test_a_run_can_be_queried_paused_saved_stopped_and_resumed(topics):
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        await pilot.press("3")
        first = (await ask(pilot, "a1")).table.rows
        await until(lambda: app.screen.answer.table.rows != first)
        await sees(app, "still learning")
        await pilot.press("escape", "2")
        await sees(app, "Pause")
        await pilot.press("space")
        await sees(app, "paused")
        await save(pilot, "Save the model")
        await enter(pilot, "copy.w2v")
        await sees(app, "Saved copy.w2v")
        assert not w2vtui.load("copy.w2v").complete
        await pilot.press("x")
        await sees(app, "stopped", "Go on")
        done = app.state.runs.run.snapshot.progress.tokens_done
        await pilot.press("space")
        await until(
            lambda: app.state.runs.run.phase == "training" and app.state.runs.run.snapshot.progress.tokens_done > done
        )


async def test_quitting_saves_the_run_and_the_next_start_offers_it(topics):
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        await pilot.press("ctrl+c")
        await until(lambda: not app.state.runs.is_training)
    done = w2vtui.load(app.state.runs.run.saved_to)._model.record.progress.tokens_done
    async with running() as (app, pilot):
        await sees(app, "Unfinished", "Enter resumes")
        await pilot.press("enter")
        await until(lambda: app.state.runs.run and app.state.runs.run.snapshot)
        assert app.state.runs.run.snapshot.progress.tokens_done >= done


async def test_a_failed_run_is_explained_and_the_app_goes_on(topics):
    async with running(topics) as (app, pilot):
        await sees(app, "24,000 words")
        app.screen.form.load({**SMALL, "lr": 50.0})
        await pilot.press("enter")
        await sees(app, "failed", "Lower the learning rate")


async def test_unknown_words_suggestions_history_and_the_matrix_switch(facts_file):
    async with running(facts_file) as (app, pilot):
        await ask(pilot, "pariss")
        await sees(app, "Did you mean paris")
        await click_on(pilot, "paris?")
        await until(lambda: app.screen.answer and app.screen.answer.inputs == ["paris"])
        inner = app.screen.answer.table.rows
        await ask(pilot, "cat ~ dog")
        await pilot.press("up")
        assert app.screen.box.value == "pariss"
        await ask(pilot, "paris")
        await pilot.press("escape", "e")
        app.screen.boxes["matrix"].value = "concat"
        await pilot.press("enter")
        await sees(app, "matrix: concat")
        await until(lambda: app.screen.answer.table.rows != inner)


@pytest.mark.parametrize("word", ["[/s]", "[unk]", ":smile:", "a\\", "\x1b[2J"])
async def test_words_stay_text(word):
    path = write_vectors("[b]v.txt", ["a", word, "b"], np.array([[1.0, 0.1], [1.0, 0.2], [0.3, 1.0]]) + 0.01)
    visible = word.replace("\x1b", "\\x1b")
    async with running(path) as (app, pilot):
        await ask(pilot, "a")
        await sees(app, visible, "[b]v.txt")
        await pilot.press("escape", "enter")
        await until(lambda: app.screen.answer.inputs == [word])
        await ask(pilot, "[/nothing]")
        assert "“[/nothing]” is not" in shown(app) and "\x1b" not in shown(app)


@pytest.mark.slow
async def test_help_the_palette_and_the_remembered_theme():
    async with running() as (app, pilot):
        await pilot.press("question_mark")
        await sees(app, "Type or paste the path of a file", "Keys here")
        await pilot.press("escape", "ctrl+p", *"explore")
        await sees(app, "Go to Explore")
        await pilot.press("enter")
        await sees(app, "No model yet")
        for theme in app.available_themes:
            app.theme = theme
            await pilot.pause()
        app.theme = "nord"
        await pilot.pause()
    async with running() as (app, pilot):
        assert app.theme == "nord"


@pytest.fixture
def slow_opening(monkeypatch):
    """Models open only once this is set."""
    may_open, load = threading.Event(), Opener._load
    monkeypatch.setattr(Opener, "_load", lambda *arguments: may_open.wait(45) and load(*arguments))
    yield may_open
    may_open.set()


async def test_what_is_typed_while_the_first_model_opens_is_asked_of_it(facts_file, slow_opening):
    async with running(facts_file) as (app, _):
        await sees(app, f"Opening {facts_file.name}")
        burst(app, *"queen", "enter")
        await caught_up(app)
        slow_opening.set()
        await until(lambda: app.screen.trail and app.screen.trail[-1].expression == "queen", 20)
        assert app.screen.box.value == "queen"


async def test_what_is_typed_for_a_model_that_cannot_be_opened_is_dropped(facts_file, tmp_path, slow_opening):
    (cut := tmp_path / "cut.w2v").write_bytes(facts_file.read_bytes()[:500])
    async with running(cut) as (app, _):
        burst(app, *"queen")
        await caught_up(app)
        slow_opening.set()
        await sees(app, "No model yet")
        await until(lambda: app.typed_keys.is_idle)
        assert not app.is_leaving


async def test_the_app_can_be_left_while_the_first_model_opens(facts_file, slow_opening):
    async with running(facts_file) as (app, _):
        burst(app, "a", "ctrl+q")
        await until(lambda: app.is_leaving, 20)
        slow_opening.set()
