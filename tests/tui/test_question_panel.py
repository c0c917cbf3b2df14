from pathlib import Path

import pytest

from tests.tui.driving import choose, enter, running, save, sees, shown, until
from w2vtui.analysis.counts import Counts


@pytest.mark.slow
async def test_a_registered_question_runs_from_the_menu_with_no_code_of_its_own(cli, library):
    expected = cli("counts", library, "bank", "--by", "author", "--csv").out
    async with running(library) as (app, pilot):
        await until(lambda: app.current_mode == "explore")
        await choose(pilot, "Counts")
        await sees(app, "a word, several in a row")
        await pilot.press("enter")
        await sees(app, "✗ Fill in “word”")
        await pilot.press(*"bank", "tab", "down", "enter")
        await sees(app, "bank by author", "Author11", "per million")
        panel = app.screen.panel
        assert panel.question == Counts("bank", "author")

        await save(pilot, "CSV")
        await enter(pilot, "counts.csv")
        await until(Path("counts.csv").exists)
        assert Path("counts.csv").read_text("utf-8-sig") == expected

        await pilot.resize_terminal(60, 24)
        panel.question = Counts("bank")
        await sees(app, "bank by document", "tokens")

        panel.question = Counts("zzz")
        await until(lambda: panel.finding is None)
        await sees(app, "zzz")
        assert "bank by author" not in shown(app)
