from pathlib import Path

import pytest

import w2vtui
from tests.tui.driving import ask, choose, click_on, enter, running, sees, shown, until


@pytest.mark.slow
async def test_the_documents_page_shows_the_alike_maps_by_a_field_and_exports(cli, library):
    nearest = w2vtui.load(library).search(like="#2")[0]
    async with running(library, size=(80, 24)) as (app, pilot):
        await until(lambda: app.current_mode == "explore")
        await choose(pilot, "List the documents")
        await sees(app, "24 documents", "Most like Author0_Book0_1850")
        await pilot.press("down")
        await sees(app, "Most like Author0_Book1_1852")
        await pilot.press("enter", "enter")
        await sees(app, f"Most like {Path(nearest['name']).stem}")
        await pilot.press("v")
        await sees(app, "Map, by year", "1850–1859")
        await pilot.press("e")
        await enter(pilot, "author")
        await sees(app, "Map, by author", "more")
        await pilot.press("f")
        await sees(app, "A table of fields")
        await enter(pilot, "year<1860")
        await sees(app, "Map, by author")
        await until(lambda: len(app.screen.map.view.drawn.documents) == 5, 10)
        await choose(pilot, "Export the vectors")
        await enter(pilot, "v.csv")
        await until(Path("v.csv").exists)
    cli("embed", library, "--documents", "--where=year<1860", "-o", "w.csv")
    assert Path("v.csv").read_bytes() == Path("w.csv").read_bytes()


@pytest.mark.slow
async def test_explore_and_search_rank_documents_and_the_passages_follow(library):
    best, second = (Path(row["name"]).stem for row in w2vtui.load(library).search("bank", documents=True, top=2))
    async with running(library, size=(120, 36)) as (app, pilot):
        await ask(pilot, "bank")
        await click_on(pilot, "Documents")
        await sees(app, "by the words", "seen in 24 of 24", f"Passages: bank · {best}")
        await pilot.press("down")
        await sees(app, f"Passages: bank · {second}")
        await pilot.press("space")
        await sees(app, "per million")
        assert ".txt" not in shown(app)
        await pilot.press("home")
        await sees(app, f"Passages: bank · {Path(w2vtui.load(library).counts('bank')[0]['name']).stem}")
        await choose(pilot, "Search")
        await enter(pilot, "bank")
        await sees(app, "the best 30 passages")
        await pilot.press("v")
        await sees(app, "Documents: bank", f"Passages: bank · {best}")
        await pilot.press("v")
        await sees(app, "the best 30 passages")
