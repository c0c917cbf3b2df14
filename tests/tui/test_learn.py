import subprocess
import sys

import pytest

from tests.tui.driving import click_on, enter, running, sees, shown, until
from w2vtui.tui.lessons.course import COURSE


@pytest.mark.parametrize("size", [(80, 24), (120, 32)])
async def test_next_goes_through_the_course_and_nothing_is_cut(size):
    async with running(size=size) as (app, pilot):
        await pilot.press("5", "b")
        for kind in COURSE:
            await sees(app, f"{kind.TITLE} ─", kind.SAYS.split()[-1])
            for canvas in app.screen.query("Canvas"):
                if canvas.size:
                    assert ((canvas.sheet.width, canvas.sheet.height), canvas.sheet.lost) == (canvas.size, [])
            await click_on(pilot, "Next ›")
        await pilot.press("b")
        await until(lambda: len(app.screen.lesson.losses) > 2)  # the map moves by itself


async def test_knobs_change_the_picture_and_free_play_takes_a_text():
    async with running(size=(80, 24)) as (app, pilot):
        await pilot.press("5", "right")
        await sees(app, "the vector of land")
        await pilot.press("down", "left")
        await sees(app, "vector ‹ 2 ›")
        await click_on(pilot, "Play")
        await pilot.press("space")
        await sees(app, "step 2 ", "− Σ log(1 − p(noise))")
        await pilot.press("r")
        await until(lambda: len(app.screen.lesson.losses) > 20)
        await pilot.press("j")
        await sees(app, "hierarchical", "fork 0", "step 1 ")
        await pilot.press("T")
        await enter(pilot, "[/b]")
        await sees(app, "two or more different words")
        await enter(pilot, "owls hunt 老鼠 at night")
        await sees(app, "[owls]")
        await pilot.press("a", "j", "j")
        await sees(app, "‹ CBOW ›", "‹ softmax ›", "u 老鼠", "h mean")
        await pilot.press("t")
        await sees(app, "Another result: lesson loss")
        await pilot.press("escape")
        await click_on(pilot, "Tree")
        await sees(app, "老鼠 ×1")
        assert "king" not in shown(app)


def test_learn_does_not_load_numba():
    code = "import sys, w2vtui.tui.screens.learn; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
