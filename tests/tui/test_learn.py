import subprocess
import sys

import pytest

from tests.tui.driving import burst, click, enter, running, sees, shown, until
from w2vtui.tui.lessons.course import COURSE


def point_at(app, text):
    y, line = next((y, line) for y, line in enumerate(shown(app).split("\n")) if text in line)
    click(app, line.index(text), y)


@pytest.mark.parametrize("size", [(80, 24), (120, 32)])
async def test_next_goes_through_the_course_and_nothing_is_cut(size):
    async with running(size=size) as (app, _):
        burst(app, "5")
        for kind in COURSE:
            await sees(app, f"{kind.TITLE} ─", kind.SAYS.split()[-1])
            for view in app.screen.query("BoardView"):
                if view.size:
                    assert ((view.board.width, view.board.height), view.board.lost) == (view.size, [])
            if kind is not COURSE[-1]:  # or the keys below could overtake the click
                point_at(app, "Next ›")
        burst(app, "enter", "b")
        await sees(app, "8 of 8")
        await until(lambda: len(app.screen.lesson.losses) > 2)  # the map moves by itself


async def test_knobs_change_the_picture_and_free_play_takes_a_text():
    async with running(size=(80, 24)) as (app, pilot):
        burst(app, "5")
        await sees(app, "the vector of king")
        burst(app, "b", "right")
        await sees(app, "the vector of land")
        burst(app, "down", "left")
        await sees(app, "vector ‹ 2 ›")
        point_at(app, "Play")
        await sees(app, "step 1 ")
        burst(app, "space")
        await sees(app, "step 2 ", "− Σ log(1 − p(noise))")
        burst(app, "r")
        await until(lambda: len(app.screen.lesson.losses) > 20)
        burst(app, "down", "down", "right")
        await sees(app, "hierarchical", "fork 0", "step 1 ")
        burst(app, "e")
        await sees(app, "A text of your own")
        await enter(pilot, "[/b]")
        await sees(app, "two or more different words")
        await enter(pilot, "owls hunt 老鼠 at night")
        await sees(app, "[owls]")
        burst(app, "down", "right", "down", "right", "right")
        await sees(app, "‹ CBOW ›", "‹ softmax ›", "u 老鼠", "h mean")
        burst(app, "s")
        await sees(app, "lesson loss")
        burst(app, "escape")
        await until(lambda: "lesson loss" not in shown(app))
        point_at(app, "Tree")
        await sees(app, "老鼠 ×1")
        assert "king" not in shown(app)


def test_learn_does_not_load_numba():
    code = "import sys, w2vtui.tui.screens.learn; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
