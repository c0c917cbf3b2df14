from pathlib import Path

import pytest

from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import choose, enter, running, sees, until


@pytest.mark.slow
async def test_terms_are_chosen_previewed_and_trained_on_and_a_file_is_tokenized():
    text = str(write("a.txt", topics_text(200) + "a1 E. coli b1\n" * 2))
    write("terms.txt", "E. coli\n[b]absent one\n")
    write("lines.txt", "Some E. coli!\n")
    async with running(text, size=(80, 24)) as (app, pilot):
        await sees(app, "1 document")
        app.screen.form.load(SMALL)
        await choose(pilot, "Terms")
        await sees(app, "one term on each line")
        await enter(pilot, "terms.txt")
        await sees(app, "The text has 1 of 2 terms", "[b]absent one")
        await pilot.press("escape")
        await sees(app, "Has 1 of 2 terms: E. coli", "Lacks 1 term: [b]absent one")
        await pilot.press("enter")
        await until(lambda: app.state.runs.run and app.state.runs.run.saved_to)
        await pilot.press("3")
        await sees(app, "Try")
        await choose(pilot, "Tokenize a file")
        await sees(app, "one text on each line")
        await enter(pilot, "lines.txt")
        await sees(app, "lines.tokens.txt")
        await pilot.press("enter")
        await until(Path("lines.tokens.txt").exists)
        assert Path("lines.tokens.txt").read_text() == "some e._coli\n"
