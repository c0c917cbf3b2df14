from pathlib import Path

from tests.helpers import shell_words
from tests.tui.driving import ask, is_told, running, sees


async def test_a_figure_its_method_and_its_command_are_taken_away(royal, cli):
    async with running(royal, size=(80, 24)) as (app, pilot):
        await ask(pilot, "king")
        await sees(app, "Map: king")
        page = app.screen
        await pilot.press("escape")
        await sees(app, "t Save")
        await pilot.press("t")
        await sees(app, "Save: king nearest", "king map")
        await pilot.press("down", "down", "down", "enter", "m")
        assert app.clipboard.startswith("Words were ranked by their cosine with “king”.")
        await pilot.press("c", "escape", "tab", "plus")
        command, answers = app.clipboard, page.results.table.records()
        await pilot.press("M", "enter")
        await is_told(app, "Saved king-map.pdf. Its numbers are in king-map.csv.")
        assert 1 < len(Path("king-map.csv").read_text("utf-8").splitlines()) < len(page.map.word_map.words)
        page.query_one("#answer-row").display = False
        await pilot.press("t")
        await is_told(app, "nothing to take away")
    assert cli(*shell_words(command)[1:], "--json").json["results"] == answers
