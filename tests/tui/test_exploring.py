"""Explore's map, passages and side pages, and Learn."""

from pathlib import Path

from tests.tui.driving import ask, click_on, enter, is_told, running, sees, shown, until


async def test_the_map_the_passages_and_the_trail(facts_file):
    async with running(facts_file, size=(80, 24)) as (app, pilot):
        await ask(pilot, "king - man + woman")
        await sees(app, "◆ king", "Passages: queen", "facts.txt")
        page = app.screen
        await pilot.press("escape", "p", "down", "p", "tab", "plus", "right")
        assert page.map.view.zoom > 1 and page.map.view.x > 0.5
        await pilot.press("0", "n", "enter")
        await until(lambda: len(page.answer.inputs) == 1)
        await pilot.press("b")
        await until(lambda: page.answer.analogy)
        await pilot.press("m", "down", "enter")
        await sees(app, "Map: pinned words")
        assert len(page.map.word_map.words) == 2
        await pilot.press("M")
        await enter(pilot, "map.svg")
        await until(Path("map.svg").exists)
        assert ">queen<" in Path("map.svg").read_text()
        page.results.focus()
        await pilot.press("c")
        assert app.clipboard.startswith("word\tscore\tcount\nqueen\t")
        assert "f1 Help" in shown(app)


async def test_the_vocabulary_the_clusters_and_the_scores(facts_file):
    async with running(facts_file) as (app, pilot):
        await ask(pilot, "king")
        await pilot.press("escape", "v")
        await sees(app, "words, commonest first", "Words used like")
        await enter(pilot, "^pari")
        await sees(app, "1 word, commonest first")
        await click_on(pilot, "paris   ")
        await sees(app, "Map: paris")
        await pilot.press("k")
        await sees(app, "typical words", "Cluster 1")
        await pilot.press("m")
        await until(lambda: app.screen.query("MapPanel") and "clusters" in shown(app))
        await pilot.press("s")
        await sees(app, "answered", "%", "Wrong in")


async def test_imported_vectors_say_what_is_missing(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await sees(app, "prince")
        assert "Passages" not in shown(app)
        await pilot.press("down", "S")
        await is_told(app, "This needs the original text")
        for query, expected in {
            "predict(king)": "output matrix",
            "grid(king, man)": "0.71",
            "axis(man:woman)": "man ← → woman",
            "odd(king, queen, prince, apple)": "out: apple",
        }.items():
            await ask(pilot, query)
            await sees(app, expected)


async def test_learn_steps_runs_resets_and_takes_a_text():
    async with running(size=(80, 24)) as (app, pilot):
        await pilot.press("5")
        await sees(app, "example 1 ", "Loss 2.773", "noise", "▶")
        await pilot.press("space")
        await sees(app, "example 2 ")
        await pilot.press("r")
        await until(lambda: len(app.screen.lesson.losses) > 20)
        await pilot.press("j")
        await sees(app, "hierarchical", "node 0", "example 1 ")
        await pilot.press("a", "j", "T")
        await enter(pilot, "owls hunt 老鼠 at night")
        await sees(app, "CBOW, softmax", "老鼠", "Loss 1.609")


async def test_a_refused_reply_is_asked_again_as_it_was_typed(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await pilot.press("escape", "f")
        await enter(pilot, "[/many]")
        await sees(app, "'[/many]' is not a whole number")
        assert app.focused.value == "[/many]"
        await pilot.press("escape", "C")
        await enter(pilot, "nowhere/table.csv")
        await sees(app, "there is no folder")
        await enter(pilot, "table.csv")
        await until(Path("table.csv").exists)
