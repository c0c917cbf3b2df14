import numpy as np

import w2vtui
from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import burst, running, sees, shown, until
from w2vtui.tui.screens.search import SearchPage


def submit(app, text):
    """The pilot would wait for an idle CPU after each key."""
    app.focused.value = text
    burst(app, "enter")


async def opened(app):
    await app.push_screen(page := SearchPage())
    await until(lambda: app.focused is page.box)
    return page


async def test_passages_are_searched_restricted_and_read_and_a_file_is_embedded():
    write("books/[b]early_1850.txt", topics_text(200, topics="ab"))
    write("books/late_1900.txt", topics_text(200, topics="bc"))
    write("lines.txt", "a1 a2\n\nc1\n")
    w2vtui.train("books", **SMALL, sample=0, fields_from="{name}_{year}").save("m.w2v")
    async with running("m.w2v", (80, 24)) as (app, _):
        await until(lambda: app.state.opened.embedding and app.current_mode == "explore")
        page = await opened(app)
        submit(app, "zz yy")
        await sees(app, "No word of “zz yy”")
        submit(app, "c1 c2")
        await sees(app, "In 2 documents: c1 c2", "late, 1900 · late_1900.txt, line")
        await until(lambda: page.panel.table.has_focus)
        burst(app, "f")
        await sees(app, "Only these documents")
        submit(app, "year<1900")
        await sees(app, "In 1 document where year<1900", "[b]early, 1850")
        assert "late" not in shown(app) and "year<1900" in page.panel.finding.arguments
        burst(app, "enter")
        await sees(app, "name: [b]early")
        burst(app, "escape")
        await until(lambda: app.screen is page)
        page.action_embed()
        await sees(app, "lines.txt")
        app.screen.query_one("Input").focus()
        await until(lambda: hasattr(app.focused, "value") and app.focused.value == "")
        submit(app, "lines.txt")
        await sees(app, "lines.npy")
        burst(app, "enter")
        await sees(app, "Saved 3 vectors", "1 of 3 lines")
        assert np.load("lines.npy").any(axis=1).tolist() == [True, False, True]


async def test_a_live_run_is_indexed_again_only_on_request(topics, home):
    async with running(topics) as (app, _):
        await sees(app, "24,000 words")
        app.screen.form.load({**SMALL, "epochs": 50_000})
        burst(app, "enter")
        await until(lambda: app.state.opened.embedding and app.current_mode == "train")
        page = await opened(app)
        submit(app, "a1")
        await sees(app, "1 document: a1", "r takes the latest")
        first = set(home.glob("cache/corpora/*/"))
        seen = app.state.opened.embedding
        await until(lambda: app.state.opened.embedding is not seen)
        burst(app, "slash")
        await until(lambda: page.box.has_focus)
        submit(app, "b1")
        await sees(app, "1 document: b1")
        assert set(home.glob("cache/corpora/*/")) == first
        found = page.panel.finding
        await until(lambda: page.panel.table.has_focus)
        burst(app, "r")
        await until(lambda: page.panel.finding is not found)
        assert len(now := set(home.glob("cache/corpora/*/"))) == len(first) and now != first
