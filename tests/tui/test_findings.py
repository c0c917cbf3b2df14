"""From a query to a timeline, counts and a contrast, each set in its form."""

import pytest

from tests.tui.driving import ask, choose, click_on, enter, running, sees, shown
from w2vtui.analysis import differences


@pytest.mark.slow
async def test_a_word_over_time_and_by_author_in_some_documents(library):
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        await click_on(pilot, "Over time")
        await sees(app, "Used like bank", "Passages: bank · 1850–")
        await click_on(pilot, "Documents")  # which gives it the keys
        await pilot.press("space")
        await sees(app, "per million", "in 24 of 24")
        await pilot.press("e")
        await sees(app, "Enter accepts")
        await pilot.press("tab", "down", "enter")
        await sees(app, "Author11", "in 12 of 12")
        await pilot.press("f")
        await sees(app, "Only these documents")
        await enter(pilot, "author=Nobody")
        await sees(app, "✗ No document has author 'Nobody'", "esc closes")
        await enter(pilot, "author=Author0")
        await sees(app, "in 1 of 1", "21 in 2 documents")
        await pilot.press("f")
        await sees(app, "Only these documents")
        await enter(pilot, "")
        await sees(app, "in 12 of 12")


async def test_a_contrast_is_set_in_one_form_and_tested_once(library, monkeypatch):
    tests, run_test = [], differences.run_test
    monkeypatch.setattr(differences, "run_test", lambda *arguments: tests.append(1) or run_test(*arguments))
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        await choose(pilot, "Contrast")
        await sees(app, "year: before 1900 against from 1900")
        await enter(pilot, "Other")
        await sees(app, "group A", "group B")
        await enter(pilot, "author=Nobody")
        await sees(app, "group A", "✗ No document has author 'Nobody'")
        assert shown(app).count("No document") == 1
        await enter(pilot, "year>=1900")
        await sees(app, "(6 authors)", "by author")
        await sees(
            app, "effect", "A  used like b", "B  used like a", "used near b", "year>=1900: bank", "330 in 12 documents"
        )
        await pilot.press("w")
        await enter(pilot, "c1")
        await sees(app, "the rest: c1", "“c1” ")
        assert len(tests) == 1
        whole, word = (result.finding for result in app.screen.shown_results())
        assert whole.arguments == ["contrast", "--a", "year>=1900"]
        assert word.arguments[-2:] == ["--word", "c1"] and "“c1”" in word.chart.title
        await pilot.press("v")
        await sees(app, "twice as often", "+0.")
        await click_on(pilot, "Words used differently")
        await sees(app, "year>=1900: bank", "the same use")
        assert len(tests) == 1


async def test_a_ready_contrast_takes_a_few_keys(library):
    async with running(library, (160, 48)) as (app, pilot):
        await ask(pilot, "bank")
        await pilot.press("ctrl+p", *"con", "enter")
        await sees(app, "Compare which groups?")
        await pilot.press("enter")
        await sees(app, "A year<1900 (6 authors)", "“bank” differs: effect")
