import shutil

import w2vtui
from tests.helpers import write
from tests.tui.driving import ask, choose, click_on, enter, is_told, running, save, sees
from w2vtui.analysis.study import Scope
from w2vtui.lists.saved_lists import saved_lists


async def test_a_study_goes_from_the_app_to_the_app_in_another_home(cli, library, monkeypatch, tmp_path):
    for name in ("used", "dropped", "other"):
        assert cli("lists", name, "--save", "a1", "a2").status == 0
    table = write("shelves.csv", "file,shelf\nAuthor0_Book0_1850,Top\n").absolute()
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "@dropped")
        at_home = (await ask(pilot, "@used")).table.rows
        app.state.studies.set_scope(app.state.opened.embedding, Scope(metadata=str(table)))
        await choose(pilot, "Export")
        await sees(app, "a study: one file")
        await click_on(pilot, "a study: one file")
        await sees(app, "Which lists go with it?", "2 of 2 ticked")
        await pilot.press("space", "enter")
        await enter(pilot, "m.study")
        await is_told(app, "Its fields: author, title, year, shelf. Its lists: @used.")
    table.unlink()
    monkeypatch.setenv("W2VTUI_HOME", str(tmp_path / "abroad"))
    async with running(shutil.move("m.study", "moved"), (80, 24)) as (app, pilot):
        assert (await ask(pilot, "@used")).table.rows == at_home
        await ask(pilot, "bank")
        await sees(app, "516 in 24 documents")
    assert not saved_lists()
    assert len(w2vtui.load("moved").documents(where="shelf=Top")) == 1


async def test_save_and_the_menu_lead_to_a_study_that_is_named_after_its_text(library):
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        await choose(pilot, "study")
        await sees(app, "Export the model as")
        await pilot.press("escape", "escape", "2")
        await save(pilot, "study")
        await sees(app, "Export the model as")
        await enter(pilot, "study")
        await sees(app, "books.study")
