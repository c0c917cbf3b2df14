"""Exporting a web page from the app."""

from pathlib import Path

import pytest

from tests.tui.driving import ask, choose, enter, is_told, running, sees


@pytest.mark.slow
async def test_a_page_has_passages_only_if_they_are_chosen(library):
    async with running(library) as (app, pilot):
        await ask(pilot, "a1")
        for name, keys in (("plain.html", ["enter"]), ("quoting.html", ["down", "enter"])):
            await choose(pilot, "Export")
            await sees(app, "Export the model as")
            await pilot.press(*"web", "enter")
            await sees(app, "What does the page show of the text?")
            await pilot.press(*keys)
            await enter(pilot, name)
            await is_told(app, f"Saved {name}")
    assert "<li>The text itself." in Path("plain.html").read_text("utf-8")
    assert "but for a few passages" in Path("quoting.html").read_text("utf-8")
