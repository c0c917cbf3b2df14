"""Explore's tab of a word over time, the passages that follow it, and a word in part of the text."""

import math
import re

import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from tests.tui.driving import ask, choose, enter, is_told, running, sees, shown, until
from w2vtui.corpus.concordance import Passage
from w2vtui.results.charts import Lines, Series
from w2vtui.tui.widgets import curves, passages


def years_shown(page):
    uses = page.passages.table.uses
    documents = uses.study.documents
    return {int(documents.fields.of(at)["year"]) for at in documents.holding(uses.found[:, 0]).tolist()}


async def test_a_curve_of_meaning_takes_three_keys_and_the_passages_follow_its_periods(library):
    async with running(library, (80, 24)) as (app, pilot):
        await sees(app, "Words used like")
        page, view = app.screen, app.screen.tabs.views["time"]
        await ask(pilot, "bank ~ a1")
        await pilot.press("down", "v")
        await sees(app, "Meaning", "Used like bank", "Passages: bank · 1850–", "Documents")
        scores = [period.near[0].score for period in view.course.periods if period.near[0].score is not None]
        assert view.course.anchors == ["a1"] and scores[0] > scores[-1] + 0.3
        assert f"a1 {scores[0]:.2f} (" in shown(app) and max(years_shown(page)) < 1860
        await pilot.press("right", "right", "left")
        assert view.table.cursor_row == 1
        await pilot.press("end")
        await until(lambda: min(years_shown(page)) >= 1920)
        await pilot.press("a")
        await enter(pilot, "nowhere")
        await is_told(app, "nowhere")
        await until(lambda: not view.is_busy)
        await pilot.press("a")
        await enter(pilot, "a2:b2")
        await until(lambda: len(view.course.anchors) == 2)
        assert [result.finding.arguments[2:] for result in page.shown_results()] == [
            ["--near", "a1", "--near", "a2:b2"]
        ]
        await pilot.press("d", "enter")
        await until(lambda: view.question.near == ("a2:b2",) and not view.is_busy)
        await pilot.press("space")
        await sees(app, "Frequency of bank", "Used near bank")
        await pilot.press("z")
        await sees(app, "used like: could stand in its place", "per million")
        await pilot.press("z", "e")
        await sees(app, "Enter accepts")
        await pilot.press("tab", "tab", *"1900", "tab", *"author", "enter")
        await sees(app, "Passages: bank · Author0 ")
        assert len(view.course.groups) == 12 and len(view.meaning.chart.series) == 4
        assert all(period.documents for period in view.table.table.rows)
        drawn = {series.name.split()[0] for series in view.meaning.chart.series}
        view.table.move_cursor(next(at for at, row in enumerate(view.table.table.rows) if row.group not in drawn))
        await until(lambda: view.meaning.chart.series[-1].name.split()[0] == view.table.current.group, 9)
        await pilot.press("slash")
        await sees(app, "Passages: bank with a1")
        assert not page.answers.display  # and yet the tab follows the next query
        await ask(pilot, "a1 ~ a2")
        await until(lambda: (view.course.word, view.course.anchors) == ("a1", ["a2"]))


async def test_the_tabs_are_of_what_was_asked_or_say_what_they_are_of(library):
    async with running(library, (160, 48)) as (app, pilot):
        await sees(app, "Words used like")
        page, view = app.screen, app.screen.tabs.views["time"]
        page.action_view("time")
        answer = await ask(pilot, "a1 + a2")
        await sees(app, f"{answer.words[0]} (the selected answer) by year", "Meaning", "Frequency")
        await ask(pilot, "axis(a1:b1; bank)")
        await until(lambda: view.course and view.course.word == "bank")
        assert view.question.near == ("a1:b1",)
        await ask(pilot, "a1 bank")
        await sees(app, "has no vector", "a1 bank by year", "Passages: a1 bank")
        await ask(pilot, "bank bank bank")
        await sees(app, "not in the vocabulary", "a1 bank by year")


@pytest.mark.slow
async def test_a_word_in_part_of_the_text_is_completed_asked_mapped_and_read(library):
    async with running(library, (100, 30)) as (app, pilot):
        await sees(app, "Words used like")
        page = app.screen
        await pilot.press(*"bank[")
        await sees(app, "author=", "year<")
        await pilot.press("y", "tab", *"1900", "enter")
        await sees(app, "The condition [year<1900 is not closed.")
        await ask(pilot, "bank[year<1900]")
        await sees(app, "has 186 uses", "Passages: bank[year<1900]", "Map: bank[year<1900]")
        assert page.answer.words[0].startswith("a") and max(years_shown(page)) < 1900
        page.action_pin()
        await ask(pilot, "bank[year>=1900]")
        page.action_pin()
        await choose(pilot, "Map the pinned")
        await sees(app, "Map: chosen words")
        assert list(page.map.view.word_map.words) == ["bank[year<1900]", "bank[year>=1900]"]
        assert app.state.studies.reading(page.embedding).vectors().resolve("bank[year<1900]").notes


@pytest.mark.parametrize("gap", [0, 3, 12])
@pytest.mark.parametrize("is_before", [False, True])
def test_a_passage_of_two_words_shows_both(gap, is_before):
    between, padding = " something" * gap + " ", "and so on " * 9
    before, after = (f"{padding}the Confederacy{between}", " " + padding)
    if not is_before:
        before, after = padding, f"{between}Confederacy {padding}"
    item = Passage("f", 1, before, "Union", after, "f", "", 0)
    before, after, lead = passages._with_both(item, re.compile(r"(?i)\bconfederacy\b"), 55, 22)
    line = (passages._tail(before, lead) + "Union" + after)[:55]
    assert "Union" in line and "Confederacy" in line


def test_a_doubtful_period_does_not_set_the_axis():
    series = Series("", [1, 2, 3], [100, math.nan, 900], [(90, 110), None, (0, 5000)], [False, False, True])
    assert curves._extent(Lines("", "", "", [series])) == (0, 110)


async def test_periods_before_the_first_use_do_not_fill_the_table(library):
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "b1 bank")
        view = app.screen.tabs.views["time"]
        app.screen.action_view("time")
        await until(lambda: view.course and view.table.current, 20)
        unused = [period for period in view.course.periods if period.documents and period.x < 1900]
        rows = view.table.table.rows
        assert len(unused) > 1 and not any(period.uses for period in unused)
        assert rows[0] is unused[-1] and rows[1].uses and rows[-1] is view.course.periods[-1]
        view.meaning.post_message(curves.Curves.Clicked(rows[-1].x))
        await until(lambda: view.table.current is rows[-1], 20)
        view.meaning.post_message(curves.Curves.Clicked(unused[0].x))
        await until(lambda: view.table.current is rows[0], 20)


async def test_years_that_are_named_are_those_of_the_documents(library):
    async with running(library, (80, 24)) as (app, pilot):
        await ask(pilot, "bank")
        app.screen.action_view("senses")
        await sees(app, "1850 to 1922", seconds=20)
        await choose(pilot, "Contrast")
        await enter(pilot, "Other groups")
        await sees(app, "year<1900  from 1850", "year>=1900  up to 1922", seconds=20)


async def test_the_tabs_and_passages_follow_a_word_that_is_too_rare_for_a_vector():
    write("old/1850.txt", topics_text(300) + "a1 paid ten florins a2\n")
    write("old/1900.txt", topics_text(300, 1))
    w2vtui.train("old", **SMALL | {"min_count": 2}, output="m.w2v")
    async with running("m.w2v", (80, 24)) as (app, pilot):
        await ask(pilot, "b1")
        await ask(pilot, "florins")
        await sees(app, "Seen 1 time", "Passages: florins", "paid ten florins")
        assert "b1" not in shown(app) and app.screen.tabs.topic.word == "florins"
