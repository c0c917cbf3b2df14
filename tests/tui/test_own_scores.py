import pytest

from tests.helpers import write
from tests.tui.driving import choose, enter, is_told, running, sees
from w2vtui.lists.saved_lists import lists_folder


@pytest.mark.slow
async def test_scores_offers_the_saved_lists_and_the_fields(library):
    async with running(library, (80, 24)) as (app, pilot):
        await sees(app, "Words used like")
        await choose(pilot, "Scores")
        await pilot.press("a")
        await enter(pilot, "lists")
        await is_told(app, "needs two saved lists")
        for topic in "abc":
            write(lists_folder() / f"{topic}.txt", "\n".join(f"{topic}{number}" for number in range(10)))
        await pilot.press("a")
        await enter(pilot, "lists")
        await sees(app, "3 of 3 ticked")
        await pilot.press("a", "enter")
        await sees(app, "Tick at least 2", "(left out) @a")
        await pilot.press("a", "space", "enter")
        await sees(app, "@b,@c", "shuffled lists")
        await pilot.press("a")
        await enter(pilot, "A field")
        await sees(app, "Predict which field?", "author")
        await enter(pilot, "year")
        await sees(app, "field:year", "tf-idf", "@b,@c")
