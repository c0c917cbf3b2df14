import pytest

import w2vtui
from tests.helpers import topics_text, write
from tests.tui.driving import choose, enter, running, sees, until


@pytest.mark.slow
async def test_a_part_of_a_folder_is_chosen_and_trained_on():
    for name, topic in {"early": "a", "late": "b", "later": "c"}.items():
        write(f"books/{name}.txt", topics_text(300, topics=topic))
    write("books.csv", "file,year\nearly,1860\nlate,1880\nlater,1901\n")
    async with running("books") as (app, pilot):
        await sees(app, "3 documents (text)")
        await pilot.press("f")
        await sees(app, "A table of fields")
        await enter(pilot, "books.csv")
        await sees(app, "year 1860, 1880, 1901")
        await choose(pilot, "List the documents")
        await sees(app, "3 documents", "early.txt", "1860")
        await pilot.press("escape", "f")
        await sees(app, "year=1880  1 document")
        await enter(pilot, "year>=1880")
        await sees(app, "2 of 3 documents", "where year>=1880")
        await pilot.press("enter")
        await until(lambda: app.state.runs.run and app.state.runs.run.saved_to)
        assert {word[0] for word in w2vtui.load(app.state.runs.run.saved_to).vectors} == {"b", "c"}
        await pilot.press("3")
        await sees(app, "Try")
        await choose(pilot, "List the documents")
        await sees(app, "2 documents", "later.txt", "1901")
        await pilot.press("w")
        await enter(pilot, "c1")
        await sees(app, "counting “c1”")


@pytest.mark.slow
async def test_train_shows_the_held_out_loss_and_position_weights_and_explore_composes_a_word(topics):
    async with running(topics, size=(160, 36)) as (app, pilot):
        await sees(app, "the subwords setting")
        app.screen.form.load({"subwords": True, "validate": True, "min_n": 2, "dim": 16, "negative": 5})
        await sees(app, "The commonest words")
        await pilot.press("enter")
        await sees(app, "to explore it", "held-out", "Position weights", "+8", "The held-out loss")
        await pilot.press("slash")
        await sees(app, "Try")
        await enter(pilot, "a1x")
        await sees(app, "composed from its parts")
        await choose(pilot, "Position weights")
        await sees(app, "by their distance from the centre")
