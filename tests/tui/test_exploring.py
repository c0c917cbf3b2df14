"""Explore's map, passages and side pages."""

import shutil
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import ask, choose, click_on, enter, running, save, sees, shown, start_long_run, until
from w2vtui import W2VError
from w2vtui.analysis.studies import Studies
from w2vtui.files.folders import cache_folder
from w2vtui.tui.menu import menu_entries
from w2vtui.tui.screens import explore


def offered(page):
    return {entry.row.name for entry in menu_entries(page)}


@pytest.mark.slow
async def test_the_map_the_passages_and_the_trail(facts_file):
    async with running(facts_file, size=(80, 24)) as (app, pilot):
        await ask(pilot, "king - man + woman")
        await sees(app, "◆ king", "Passages: queen", "facts.txt")
        page = app.screen
        view = page.map.view
        await click_on(pilot, "◆ woman" if "◆ woman" in shown(app) else "woman ◆")
        await sees(app, "Words used like woman")
        await ask(pilot, "king - man + woman")
        await sees(app, "Map: king")
        await pilot.press("escape", "p", "down", "p", "tab", "plus", "right")
        assert view.viewport.zoom > 1 and view.viewport.x > 0.5
        await pilot.press("0", "full_stop", "enter")
        await until(lambda: len(page.answer.inputs) == 1)
        await pilot.press("b")
        await until(lambda: page.answer.analogy)
        await choose(pilot, "Map the pinned")
        await sees(app, "Map: chosen words")
        assert len(view.word_map.words) == 2
        await save(pilot, "figure")
        await enter(pilot, "map.svg")
        await until(Path("map.svg").exists)
        assert ">queen<" in Path("map.svg").read_text()
        page.set_focus(page.answers.table)
        await pilot.press("c")
        await until(lambda: app.clipboard.startswith("word\tscore\tcount\nqueen\t"))
        await pilot.press("e", "tab", "tab", "tab", "tab", "tab")
        await enter(pilot, "^pari")
        await sees(app, "filtered")
        await until(lambda: page.answer.words == ["paris"])
        await choose(pilot, "Export")
        await sees(app, "ten nearest")
        assert "recommend" not in shown(app) and "basket" not in str(page.examples())


@pytest.mark.slow
async def test_the_vocabulary_and_the_clusters(facts_file):
    async with running(facts_file) as (app, pilot):
        await ask(pilot, "king")
        await choose(pilot, "Browse the vocabulary")
        await sees(app, "words, commonest first", "Words used like")
        await enter(pilot, "^pari")
        await sees(app, "1 word, commonest first", "Words used like paris")
        await pilot.press("enter")
        await sees(app, "Map: paris")
        await choose(pilot, "Sort all the words")
        await sees(app, "typical words", "Cluster 1")
        await pilot.press("e")
        await enter(pilot, "3")
        await sees(app, "3 clusters of")
        await choose(pilot, "Map the clusters")
        await sees(app, "Map: 3 clusters")


async def test_imported_vectors_are_offered_only_what_they_can_do(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await sees(app, "prince")
        assert "Passages" not in shown(app) and "Over time" not in shown(app)
        assert "Clusters" in offered(app.screen) and "predict" not in str(app.screen.examples())
        assert not offered(app.screen) & {"Search", "Contrast", "Fields", "Over time", "Together", "Documents"}
        for query, expected in {
            "predict(king)": "output matrix",
            "grid(king, man)": "0.71",
            "axis(man:woman)": "man ← → woman",
            "odd(king, queen, prince, apple)": "out: apple",
        }.items():
            await ask(pilot, query)
            await sees(app, expected)


@pytest.mark.slow
async def test_answers_follow_a_run_but_not_while_they_are_read(topics, monkeypatch):
    monkeypatch.setattr(explore, "_REFRESH_SECONDS", 0)
    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        await app.show_page("explore")
        page = app.screen
        first = await ask(pilot, "a1")
        await until(lambda: page.answer is not first)
        await pilot.press("down")
        await until(lambda: not page.answers.is_busy)
        held = page.answer
        await until(lambda: app.state.subject() is not page.subject)
        page.poll()
        await sees(app, "r for the latest")
        assert page.answer is held and not page.answers.is_busy
        await pilot.press("r")
        await until(lambda: page.answer is not held)


def test_a_text_is_opened_again_only_when_its_files_have_changed():
    embedding = w2vtui.train(write("text.txt", topics_text()), **SMALL)._embedding
    kept = Studies()
    first = kept.open(embedding)
    assert kept.open(embedding) is first
    shutil.rmtree(cache_folder() / "corpora")
    assert kept.open(embedding) is not first
    write("text.txt", "other words")
    with pytest.raises(W2VError, match="has changed"):
        kept.open(embedding)
