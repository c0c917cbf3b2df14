"""A key has one meaning and lands where it was meant, and the menu and Save offer what applies."""

import pkgutil
from importlib import import_module
from pathlib import Path

import pytest
from textual.dom import DOMNode

import w2vtui
from tests.helpers import SMALL, shell_words
from tests.tui.driving import ask, burst, choose, enter, is_told, running, save, sees, shown, until
from w2vtui import tui
from w2vtui.tui import keys
from w2vtui.tui.app import W2VApp
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.questions import Row
from w2vtui.tui.menu import menu_entries


def test_no_key_has_two_meanings():
    every_key = ",".join(keys.KEYS.values()).split(",")
    assert len(every_key) == len({key.casefold() for key in every_key})
    modules = [import_module(module.name) for module in pkgutil.walk_packages(tui.__path__, "w2vtui.tui.")]
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    owners = [kind for kind in kinds if issubclass(kind, DOMNode) and kind.__module__.startswith("w2vtui.")]
    strays = [
        (kind.__name__, binding.key)
        for kind in owners
        for binding in vars(kind).get("BINDINGS", [])
        if keys.shown(binding) and binding.id not in keys.KEYS and not (kind is W2VApp or issubclass(kind, Dialog))
        if not set(binding.key.split(",")) <= {*keys.MOVES, "enter", "escape"}
    ]
    assert len(owners) > 30 and strays == []
    labels = {(binding.id, binding.description) for kind in owners for binding in vars(kind).get("BINDINGS", [])}
    for verb in ("add", "back", "delete", "edit", "fields"):
        assert {label.split()[0].lower() for meaning, label in labels if meaning == verb} == {verb}


def test_names_outrank_help_and_earlier_matches_later_ones():
    rows = [Row("Save the numbers as CSV"), Row("Save the figure, with its numbers"), Row("Copy", "numbers")]
    assert rows[0].rank("numbers") < rows[1].rank("numbers") < rows[2].rank("numbers")


@pytest.mark.slow
async def test_one_finding_leads_to_another_and_a_picker_takes_what_is_typed(royal):
    Path("mine.txt").write_text(": royal\nman king woman queen\n")
    async with running(royal, size=(80, 24)) as (app, pilot):
        await ask(pilot, "king")
        await choose(pilot, "Association")
        burst(app, "enter", *"king,man", "enter")
        await until(lambda: app.page.lists[0] == "king,man")
        assert "s Save" not in shown(app) and "Save" in [entry.row.name for entry in menu_entries(app.page)]
        burst(app, "ctrl+p", *"zzz")
        await sees(app, "Nothing here matches")
        await enter(pilot, "scores")
        await sees(app, "Press a")
        await pilot.press("a")
        await enter(pilot, "questions-words")
        await sees(app, "Cancel (n)")
        assert app.focused.id == "no"
        await pilot.press("escape", "a")
        await enter(pilot, str(Path("mine.txt").absolute()))
        await sees(app, "1 of 1", "s Save")
        await pilot.resize_terminal(160, 48)
        await choose(pilot, "Association")
        await until(lambda: len(app.screen_stack) == 2 and app.page.has_class("wide"), 20)


async def test_the_menu_lists_once_what_applies_and_takes_its_own_keys(library, royal):
    async with running(library) as (app, pilot):
        await ask(pilot, "bank")
        rows = [entry.row for entry in menu_entries(app.screen)]
        assert [row.name for row in rows[:2]] == ["Fields", "Save"]
        assert {"Contrast", "Counts", "Export"} <= {row.name for row in rows}
        for row in rows:
            typed = " " if row.key == "space" else row.key or row.name
            ranks = [(other.rank(typed), other.name) for other in rows if other.rank(typed) is not None]
            assert len(typed) > 1 or sorted(ranks)[0][1] == row.name
        await pilot.press("ctrl+t", "f1")
        await sees(app, "Help", "an analogy")
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        names = {entry.row.name for entry in menu_entries(app.screen)}
        assert "Words" in names and not names & {"Contrast", "Counts", "Fields", "Explore"}


async def test_keys_typed_at_once_land_where_they_were_meant(library):
    async with running(library) as (app, pilot):
        await ask(pilot, "a1")
        burst(app, "ctrl+p", *"counts", "enter", *"bank", "tab", *"year", "enter")
        await sees(app, "bank by year")
        burst(app, "s", *"csv", "enter", "end", "ctrl+u", *"b.csv", "enter", "escape", "slash", *"b2", "enter")
        await is_told(app, "Saved b.csv")
        await sees(app, "Words used like b2")


@pytest.mark.slow
async def test_a_figure_its_method_and_its_command_are_taken_away(royal, cli):
    async with running(royal, size=(80, 24)) as (app, pilot):
        answers = (await ask(pilot, "king")).table.records()
        await sees(app, "Map: king")
        await pilot.press("escape")
        await save(pilot, "Method")
        await pilot.press("enter")
        assert app.clipboard.startswith("Words were ranked by their cosine with “king”.")
        await pilot.press("right", "enter", "escape")
        command = app.clipboard
        await save(pilot, "king map")
        await pilot.press("enter", "enter")
        await is_told(app, "Saved king-map.pdf. Its numbers are in king-map.csv.")
    assert cli(*shell_words(command)[1:], "--json").json["results"] == answers


async def test_save_means_the_open_model_and_not_the_last_run(topics):
    w2vtui.train(topics, **{**SMALL, "dim": 5}).save("trial.w2v")
    async with running(topics) as (app, pilot):
        await sees(app, "24,000 words")
        app.screen.form.load(SMALL)
        await pilot.press("enter")
        await until(lambda: app.state.runs.run and app.state.runs.run.saved_to and not app.state.runs.is_training)
        await pilot.press("o")
        await enter(pilot, "trial.w2v")
        await until(lambda: app.current_mode == "explore")
        await pilot.press("2", "s", "enter")
        await enter(pilot, "kept.w2v")
        await until(Path("kept.w2v").exists)
    assert w2vtui.load("kept.w2v").settings["dim"] == 5
