import numpy as np

import w2vtui
from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import click_on, enter, running, sees, shown, start_long_run, until
from w2vtui.tui.screens.search import SearchPage


async def test_passages_are_searched_restricted_and_read_and_a_file_is_embedded():
    write("books/[b]early_1850.txt", topics_text(200, topics="ab"))
    write("books/late_1900.txt", topics_text(200, topics="bc"))
    write("lines.txt", "a1 a2\n\nc1\n")
    w2vtui.train("books", **SMALL, sample=0, fields_from="{name}_{year}").save("m.w2v")
    async with running("m.w2v", (80, 24)) as (app, pilot):
        await until(lambda: app.state.opened.embedding and app.current_mode == "explore")
        await app.push_screen(page := SearchPage())
        await enter(pilot, "zz yy")
        await sees(app, "No word of “zz yy”")
        await enter(pilot, "c1 c2")
        await sees(app, "In 2 documents: c1 c2", "late, 1900 · late_1900.txt, line")
        await pilot.press("w")
        for choice in ("Only the documents where", "year  ", "is under", "1900  1 document"):
            await sees(app, choice)
            await click_on(pilot, choice)
        await sees(app, "In 1 document where year<1900", "[b]early, 1850")
        assert "late" not in shown(app) and "year<1900" in page.hits.finding.arguments
        await pilot.press("enter")
        await sees(app, "name: [b]early")
        await pilot.press("escape", "e")
        await sees(app, "lines.txt")
        app.screen.query_one("Input").focus()
        await enter(pilot, "lines.txt")
        await sees(app, "lines.npy")
        await pilot.press("enter")
        await sees(app, "Saved 3 vectors", "1 of 3 lines")
        assert np.load("lines.npy").any(axis=1).tolist() == [True, False, True]


async def test_a_live_run_is_indexed_again_only_on_request(topics, home):
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        await app.push_screen(page := SearchPage())
        await enter(pilot, "a1")
        await sees(app, "1 document: a1", "u takes the latest")
        first = set(home.glob("cache/corpora/*/"))
        seen = app.state.opened.embedding
        await until(lambda: app.state.opened.embedding is not seen)
        await pilot.press("slash")
        await enter(pilot, "b1")
        await sees(app, "1 document: b1")
        assert set(home.glob("cache/corpora/*/")) == first
        found = page.hits.found
        await pilot.press("u")
        await until(lambda: page.hits.found is not found)
        assert len(now := set(home.glob("cache/corpora/*/"))) == len(first) and now != first
