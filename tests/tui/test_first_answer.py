"""Explore as a newcomer meets it: an answer at once, no mode, and plain words."""

import re

import numpy as np
import pytest

from tests.helpers import write_vectors
from tests.tui.driving import ask, burst, choose, click_on, running, sees, shown, until
from w2vtui.tui.widgets.passages import _tail

JARGON = ("matrix", "PCA", "score", "cosine", "token", "norm", "per M", " × ")


@pytest.mark.slow
async def test_it_opens_on_an_answer_and_the_arrows_and_page_keys_need_no_escape(library):
    async with running(library, (80, 24)) as (app, pilot):
        await sees(app, "Words used like", "similarity", "compare:", "mix:", "odd(", "Passages: ", "● closest", "Menu")
        page = app.screen
        assert page.box.has_focus and not page.box.value and not any(term in shown(app) for term in JARGON)
        assert 10 <= len(re.findall(r"[◆●•·] [a-d]\d|[a-d]\d [◆●•·]|◆ bank|bank [●•·]|[●•·] bank", shown(app))) <= 14
        assert [_tail("he instinctively ", width).strip() for width in (9, 15)] == ["", "instinctively"]
        (word,), neighbour = page.answer.inputs, page.answer.words[1]
        await pilot.press("down", "down")
        await sees(app, "Together")
        assert page.passages.question.neighbour is None
        await pilot.press("space")
        await sees(app, f"Passages: {word} with {neighbour}")
        await pilot.press("space", "z", "up", "up")
        await until(lambda: page.box.has_focus and not page.maximized and page.passages.table.uses.words == [word])
        await click_on(pilot, "Documents")
        await sees(app, "seen in")
        page.action_view("time")
        await until(lambda: [result.subject for result in page.shown_results()] == [f"{word} timeline"])
        await pilot.press("slash", "a", "1", "enter")
        await sees(app, "Used like a1")
        assert "compare:" not in shown(app)
        await pilot.press("4")
        await until(lambda: app.current_mode == "runs")


@pytest.mark.slow
async def test_numbers_can_be_asked_completed_and_mistyped():
    words = ["war", "1914", "1918", "warden", "warm", *(f"w{n}" for n in range(20))]
    async with running(write_vectors("v.txt", words, np.random.default_rng(0).normal(size=(25, 4)))) as (app, pilot):
        await sees(app, "Words used like")
        for keys in (["slash", *"1914"], "1918", ["w", "backspace", "space", *"1914"]):
            burst(app, *keys[:2])
            await pilot.pause()
            await pilot.press(*keys[2:], "enter")
            await sees(app, f"Words used like {''.join(keys[-4:])}")
        await pilot.press(*"war")
        await sees(app, "Tab  warden  warm")
        burst(app, "tab", "tab", "enter")
        await sees(app, "Words used like warm")
        await ask(pilot, "wardn")
        await sees(app, "Did you mean warden", "Words used like warm")


async def test_a_vocabulary_of_ids_takes_digits_at_once():
    ids = [str(22_000 + n) for n in range(50)]
    async with running(write_vectors("v.txt", ids, np.random.default_rng(0).normal(size=(50, 4)))) as (app, pilot):
        await sees(app, "Words used like", "Type an ID")
        await pilot.press(*"22007", "enter")
        await sees(app, "like 22007")


async def test_with_no_model_one_sentence_says_which_key_to_press():
    async with running(size=(80, 24)) as (app, pilot):
        await app.show_page("explore")
        await sees(app, "No model yet", "Press 1")
        assert "╭" not in shown(app)
        await pilot.press("slash", "1")
        await until(lambda: app.current_mode == "setup")


@pytest.mark.slow
async def test_side_pages_with_nothing_to_show_say_what_to_press_and_their_columns_fit(library):
    async with running(library, (80, 24)) as (app, pilot):
        await sees(app, "Words used like")
        hints = {"Scores": "Press a", "Association": "Enter", "Lists": "Type a few", "Clusters": "fit"}
        for name, hint in hints.items():
            await choose(pilot, name)
            await sees(app, hint)
            assert not any(table.max_scroll_x for table in app.screen.query("ResultTable"))
            await pilot.press("escape")
