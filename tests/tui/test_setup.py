"""The first minute: the question, the path box, the presets and the settings."""

import os
import threading
from pathlib import Path

import pytest
from textual import events
from textual.widgets import Input

from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import burst, click_on, enter, running, sees, shown, until
from w2vtui.corpus.samples import samples
from w2vtui.pipeline import preview
from w2vtui.settings import OPTIONS
from w2vtui.tui import typed_paths
from w2vtui.tui.dialogs.pickers import FilePicker, FolderPicker, SavePicker
from w2vtui.tui.widgets.settings_form import SettingRow

NARROW = (80, 24)


@pytest.mark.parametrize(
    "typed",
    [
        "{0}/Anne's notes (é)",
        "{0}/Anne's notes (é) \n",
        '"{0}/Anne\'s notes (é)" ',
        "'{0}/Anne'\\''s notes (é)' ",
        "& '{0}/Anne''s notes (é)'",
        "{0}/Anne\\'s\\ notes\\ \\(é\\) ",
        "~/Anne's notes (é)/",
        "file://{0}/Anne's%20notes%20(%C3%A9)\r\n",
        "file://localhost{0}/Anne's%20notes%20(é)",
        "Anne's notes (é)",
    ],
)
def test_paths_are_taken_as_people_paste_them(typed, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (folder := tmp_path / "Anne's notes (é)").mkdir()
    assert typed_paths.existing_paths(typed.format(tmp_path)) == [folder]


def test_windows_paths_several_paths_and_names_that_only_look_quoted(monkeypatch):
    first, second, odd = write("a b.txt", ""), write("c.txt", ""), write("'c.txt' ", "")
    assert typed_paths.existing_paths(f"'{first}' {second} ") == [first, second]
    assert typed_paths.existing_paths("'c.txt' ") == [odd]
    assert not any(map(typed_paths.existing_paths, ["c.txt c.txt", "x" * 300, "\0", "~nobody-at-all", "'", " "]))
    assert typed_paths.cleaned('"C:\\My texts\\(old)"') == "/mnt/c/My texts/(old)"
    monkeypatch.setattr(typed_paths, "_IS_WINDOWS", True)
    assert typed_paths.cleaned('"C:\\My texts\\(old)" ') == "C:\\My texts\\(old)"
    assert typed_paths.cleaned("file:///C:/My%20texts") == "C:/My texts"
    assert typed_paths.cleaned("file://shelf/texts") == "//shelf/texts"


async def test_a_path_that_starts_with_a_digit_is_typed_at_once_and_trains():
    write("2020 letters/one.txt", topics_text())
    async with running(size=NARROW) as (app, pilot):
        await sees(app, "Which text", "324 different words · model 168 kB", "● balanced", "esc, then 1–5")
        assert all(sample.description in shown(app) for sample in samples().values())
        assert not any(jargon in shown(app) for jargon in ("token", "corpus", "negative", "epoch"))
        await pilot.press("4")
        assert app.current_mode == "runs"
        await pilot.press("1")
        app.screen.form.load(SMALL)
        burst(app, *"2020 letters", "enter")
        await until(lambda: app.state.runs.run and app.state.runs.run.saved_to)
        assert app.state.runs.run.saved_to.name == "2020-letters-1.w2v"
        await app.show_page("setup")
        await sees(app, "Chosen", "24,000 words")
        await pilot.press("escape", "2")
        assert app.current_mode == "train"


async def test_a_paste_lands_in_the_box_and_a_wrong_path_trains_nothing(topics, royal):
    async with running("tiny", size=NARROW) as (app, pilot):
        await until(lambda: app.focused is app.screen.presets)
        app.post_message(events.Paste(f"'{topics}' \n"))
        await sees(app, "24,000 words")
        assert app.screen.box.value == str(topics)
        await pilot.press("x", "enter")
        await sees(app, "✗ There is no file or folder")
        assert app.state.runs.run is None
        await enter(pilot, str(royal))
        await until(lambda: app.current_mode == "explore")


async def test_the_preview_of_a_text_in_which_no_word_is_kept():
    async with running(write("a.txt", "each word once"), size=(120, 36)) as (app, _):
        await sees(app, "No word is seen at least", "The commonest words")


async def test_a_large_folder_is_not_read_on_the_way_to_another(monkeypatch, home):
    monkeypatch.setattr(typed_paths, "_MOST_SIZED", 2)
    for name in "ab":
        write(f"shelf/{name}.txt", topics_text(100))
    async with running(size=NARROW) as (app, pilot):
        await pilot.press("s", "tab")
        await sees(app, "Tab checks it first", "a.txt")
        await pilot.press("tab")
        await sees(app, "2 documents (text) · 1,600 words · 200 sentences")


async def test_presets_show_their_times_and_downloads_are_one_line(topics):
    async with running(topics, size=NARROW) as (app, pilot):
        await sees(app, "24,000 words")
        seconds = app.screen.preview.preset_seconds
        assert seconds["quick"] < seconds["balanced"] < seconds["best"]
        await pilot.press("right")
        await until(lambda: app.screen.preview and app.screen.preview.settings.preset == "best")
        assert app.screen.preview.seconds == seconds["best"]
        await click_on(pilot, "quick")
        await sees(app, "● quick")
        await pilot.press("up", "enter")
        await sees(app, "text8", "word2vec-google-news-300", "1.74 GB")


@pytest.mark.slow
async def test_every_setting_has_its_help_in_view_and_an_error_moves_nothing(topics):
    async with running(topics, size=NARROW) as (app, pilot):
        await sees(app, "24,000 words")
        await pilot.press("ctrl+s", *["down"] * 11)
        await sees(app, "Which files, and what counts as a word.")
        looks = app.focused.rich_style
        assert app.focused.label.plain.startswith("Reading the text")
        assert abs(sum(looks.color.triplet) - sum(looks.bgcolor.triplet)) > 200
        for group in app.screen.query("Collapsible"):
            group.collapsed = False
        await until(lambda: len(app.screen.query(SettingRow)) == len(OPTIONS))
        app.screen.query_one("#setting-stop_words").box.focus()
        await sees(app, OPTIONS["stop_words"].help)
        for field in app.screen.query(SettingRow):
            label = field.query_one(".help")
            written = " ".join(label.render_line(y).text for y in range(label.size.height))
            assert written.split() == OPTIONS[field.setting].help.split()
        place = app.focused.region
        burst(app, *"wrong/" * 3, *"end.txt")
        await sees(app, "Cannot read")
        await until(lambda: "end.txt" in shown(app).split("\n")[place.y], 45)
        assert app.focused.region == place


async def test_the_presets_own_values_show_while_the_text_is_read(topics, monkeypatch):
    may_finish, read = threading.Event(), preview.preview
    monkeypatch.setattr(preview, "preview", lambda *given: may_finish.wait(60) and read(*given))
    async with running(topics) as (app, _):
        await sees(app, "Preview: topics.txt", "Reading…")
        burst(app, "ctrl+s")
        await sees(app, "‹ cbow ›")
        assert app.screen.query_one("#setting-dim").box.placeholder == "128"
        burst(app, "right")
        await sees(app, "● best")
        may_finish.set()


async def test_going_on_from_the_open_model_is_offered_once_there_is_one(topics):
    async with running(topics, size=NARROW) as (app, pilot):
        await sees(app, "24,000 words")
        assert "Go on from" not in shown(app)
        app.screen.form.load(SMALL)
        await pilot.press("enter")
        await sees(app, "Press Enter to explore it.")
        first = app.state.runs.run
        await pilot.press("1")
        await sees(app, "[ ] Go on from topics-1")
        await pilot.press("space")
        await sees(app, "[x] Go on from topics-1")
        await pilot.press("enter")
        await until(lambda: app.state.runs.run is not first and app.state.runs.run.saved_to)
        assert app.state.runs.run.plan.parent_path == first.saved_to


async def test_keys_typed_ahead_set_the_settings_and_reach_the_run(topics):
    async with running(topics, size=NARROW) as (app, _):
        await sees(app, "24,000 words")
        app.screen.form.load({**SMALL, "epochs": 50_000})
        burst(app, "ctrl+s", "down", "down", "down", "down", "3", "enter", "a", *"b7", "enter")
        await until(lambda: app.state.runs.monitor and "b7" in (app.state.runs.monitor.watch or ()), 45)
        assert app.state.runs.run.plan.choices["window"] == 3


async def test_a_wide_screen_goes_to_the_preview():
    async with running(size=(160, 48)) as (app, _):
        await sees(app, "The commonest words", "32,564")
        assert shown(app).count("¶") > 20


async def test_long_text_stays_visible_in_any_box():
    async with running(size=NARROW) as (app, pilot):
        await app.screen.mount(box := Input(compact=True), before=app.screen.question)
        box.focus()
        box.value = "x" * 200
        await pilot.press("end", *"end")
        await sees(app, "xxxend")


async def test_the_picker_browses_completes_and_shows_names_as_text():
    wanted, picked = write("[b]old/notes\x1b.txt", ""), []
    write("[b]older/other.txt", "")
    Path("loop").symlink_to("loop")
    async with running(size=NARROW) as (app, pilot):
        await app.show_page("runs")  # where a spare Enter starts nothing
        await app.push_screen(FilePicker("Open"), picked.append)
        await sees(app, "[b]old/", "../")
        await enter(pilot, "x" * 300)
        await sees(app, "no such file")
        await pilot.press("ctrl+u", "[", "tab")
        assert app.focused.value == "[b]old"
        await pilot.press("enter", "down", "down", "enter")
        await sees(app, "[b]old/notes?.txt")
        burst(app, "enter", "enter")
        await until(lambda: picked and app.typed_keys.is_idle)
        await app.push_screen(FolderPicker("Open"), picked.append)
        await enter(pilot, "[b]old/")
        await pilot.pause()
        await app.push_screen(SavePicker("Save", "table.csv"), picked.append)
        await sees(app, "Enter saves")
        app.post_message(events.Paste(f"file://{wanted.parent.parent}/new%20one.csv"))
        await pilot.press("enter")
        await until(lambda: len(picked) == 3)
    assert [path.absolute() for path in picked] == [wanted, wanted.parent, Path("new one.csv").absolute()]
    assert not os.path.lexists("table.csv")


@pytest.mark.parametrize(
    ("source", "left_out", "rule"), [("c/app.js", "app.js is", "app.js=text"), ("c", "Skipped", "*.js=text")]
)
async def test_what_is_not_prose_can_be_read_all_the_same(source, left_out, rule):
    write("c/a.txt", topics_text(50))
    write("c/app.js", "var a = f(b);\n" * 9)
    async with running(size=NARROW) as (app, pilot):
        burst(app, *source)
        await sees(app, left_out, "mostly code", "y: read as text")
        await pilot.press("escape", "y")
        await until(lambda: app.screen.preview and "app.js" in app.screen.preview.origin.files)
        await until(lambda: app.screen.preview and not app.screen.preview.origin.notes)
        assert app.screen.form.choices == {"read_as": rule}
        app.screen.box.put("c/a.txt")
        await until(lambda: not app.screen.form.choices)  # the next text is checked again


async def test_a_tables_text_is_chosen_from_its_columns():
    write("t.csv", "id,review\n1,good film\n")
    async with running(size=NARROW) as (app, pilot):
        burst(app, *"t.csv")
        await sees(app, "Enter chooses the column")
        await pilot.press("enter")
        await sees(app, "Which column holds the text?")
        await pilot.press("down", "enter")
        await sees(app, "good film")
        assert app.screen.form.choices == {"text_column": "review"}
        app.screen.choose(("tiny",))
        await until(lambda: not app.screen.form.choices)
