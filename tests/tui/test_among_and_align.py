"""Explore ranks a list, and answers with another model's words."""

from pathlib import Path

import numpy as np

from tests.helpers import write, write_vectors
from tests.tui.driving import ask, choose, enter, running, sees, until
from w2vtui.tui.widgets.answer_panel import AnswerPanel


async def test_a_list_is_ranked_with_words_never_seen_together_marked(library):
    write("mine.txt", "a2\nc3\nunheard of\n")
    async with running(library, size=(80, 24)) as (app, pilot):
        await ask(pilot, "a1")
        await choose(pilot, "Among a list")
        await enter(pilot, "mine.txt")
        await sees(app, "among mine", "together", "never", "lacks 1 of the list's 3")
        assert app.screen.answer.words == ["a2", "c3"]
        table = app.screen.query_one(AnswerPanel).table
        table.cursor_row = 1
        await choose(pilot, "Among all words")
        await until(lambda: len(app.screen.answer.words) > 2)
        await until(lambda: table.cursor_row == 0, 5)  # another ranking shows from its top


async def test_the_open_model_is_aligned_saved_and_asked():
    matrix, words = np.random.default_rng(0).normal(size=(80, 8)), [f"w{at}" for at in range(80)]
    write_vectors("other.txt", [*words, "theirs"], -np.vstack([matrix, matrix[3]]))
    async with running(write_vectors("mine.txt", words, matrix), size=(80, 24)) as (app, pilot):
        await ask(pilot, "w3")
        await choose(pilot, "Align")
        await enter(pilot, "other.txt")
        await sees(app, "Of 20 held back")
        await pilot.press("enter")
        await sees(app, "Save the aligned model")
        await enter(pilot, "out.w2v")
        await sees(app, "theirs")
        assert set(app.screen.answer.words[:2]) == {"w3", "theirs"} and Path("out.w2v").exists()
