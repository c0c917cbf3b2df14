import pytest

import w2vtui
from tests.tui.driving import ask, choose, enter, running, sees, until


@pytest.mark.filterwarnings("ignore::UserWarning")
async def test_a_person_corrects_the_senses_and_takes_that_back(library):
    def kept():
        found = w2vtui.load(library).senses("bank")
        return found["corrected"], [(sense["name"], sense["count"]) for sense in found["senses"]]

    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        await choose(pilot, "Senses")
        view = app.screen.tabs.views["senses"]

        async def shows(*counts):
            await until(lambda: not view.is_busy and tuple(len(sense.uses) for sense in view.found.senses) == counts)

        await sees(app, "Senses of bank", "330", "sense 1 b", "typical first")
        await pilot.press("down")
        await sees(app, "sense 2 a", "186 in 12 documents")
        await pilot.press("d")
        await enter(pilot, "1")
        await shows(516)
        await pilot.press("enter", "t")
        await enter(pilot, "A new sense")
        await until(lambda: len(view.found.senses) == 2 and not view.is_busy)
        await sees(app, "corrected by you, 1 moved")
        assert kept() == (True, [("", 186), ("", 330)])
        await pilot.press("u")
        await shows(516)
        await pilot.press("u")
        await shows(330, 186)
        assert kept() == (False, [("", 330), ("", 186)])
        await choose(pilot, "Senses")
        await choose(pilot, "Name this sense")
        await enter(pilot, "[b]late")
        await sees(app, "[b]late: b")
    assert kept() == (True, [("[b]late", 330), ("", 186)])
