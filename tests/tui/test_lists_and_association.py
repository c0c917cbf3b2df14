import numpy as np
import pytest

from tests.helpers import write, write_vectors
from tests.tui.driving import burst, choose, enter, running, sees, until
from w2vtui.lists.saved_lists import open_list, saved_lists
from w2vtui.tui.screens.association import AssociationPage
from w2vtui.tui.screens.lists import ListsPage


@pytest.mark.slow
async def test_building_a_list_and_testing_it(cli):
    names = [f"{topic}{at}" for topic in "ab" for at in range(9)]
    matrix = np.repeat(np.eye(2, 6), 9, axis=0) + np.random.default_rng(0).normal(0, 0.1, (18, 6))
    cli("lists", "second", "--save", "b0", "b1", "b2", "b3")
    async with running(write_vectors("v.txt", names, matrix), (80, 24)) as (app, pilot):
        await until(lambda: app.current_mode == "explore" and app.state.opened.embedding)
        await app.push_screen(page := ListsPage(None))
        await sees(app, "@second")
        await enter(pilot, "a0, [b]")
        await sees(app, "“[b]” is not in the vocabulary")
        await enter(pilot, "a0")
        await sees(app, "Saved as @a0", "a8")
        burst(app, "y", "y", "n", "y", "u")
        await until(lambda: len(page.draft.earlier) == 4 and not page.background.is_busy)
        await pilot.press("e")
        kept = open_list("a0")
        assert (len(kept.words), len(kept.rejected)) == (3, 1) and all(word[0] == "a" for word in kept.words)
        assert not {row[0] for row in page.suggested.table.rows} & {*kept.words, *kept.rejected}
        await enter(pilot, "second")
        await sees(app, "Replace it?")
        await pilot.press("n", "e")
        await enter(pilot, "first")
        await choose(pilot, "Explore the list")
        await sees(app, "Map: @first")
        assert list(saved_lists()) == ["first", "second"] and open_list("first") == kept

        await app.push_screen(test := AssociationPage(None))
        attributes = [word for word in names[:9] if word not in kept.words]
        test.lists[1:3] = "@second", ",".join(attributes)
        await pilot.press("enter", "down", "down", "enter")
        await pilot.press("enter", "enter")
        write("b5,b6,b7,nowhere", "a file that nobody meant\n")
        await enter(pilot, "b5 b6 b7 nowhere")
        await sees(app, "@first goes with", "with b5/b6/b7", "p = 0.029 (one-sided)", "nowhere")
        assert [bar.group for bar in test.panel.finding.chart.bars] == ["X: @first"] * 3 + ["Y: @second"] * 4
        await choose(pilot, "Swap X and Y")
        await sees(app, "the other way")
