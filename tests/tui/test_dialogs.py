"""Input that once ended the app: bursts of keys, clicks on nothing, odd paths, and no colour."""

from pathlib import Path

import pytest
from textual import events
from textual.widgets import Input

from tests.tui.driving import ask, burst, choose, click, running, sees, shown, until
from w2vtui.analysis.contrast import Contrast
from w2vtui.settings import Option
from w2vtui.tui.dialogs.form import Form, naming_lines
from w2vtui.tui.screens.page import Page


async def closed(app, pilot):
    await until(lambda: isinstance(app.screen, Page))
    await pilot.pause(0.2)
    assert isinstance(app.screen, Page) and not app.failure


async def test_a_click_in_an_empty_table_does_nothing(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        table = app.screen.answers.table
        table.empty("Empty")
        await pilot.pause()
        x, y = table.content_region.offset
        for row in range(3):
            assert app.screen.get_widget_at(x + 5, y + row)[0] is table
            click(app, x + 5, y + row)
        await closed(app, pilot)


@pytest.mark.parametrize("keys", [["ctrl+p"], ["5", "e"]])
async def test_no_box_draws_an_escape_code(keys):
    async with running() as (app, pilot):
        await pilot.press(*keys)
        await until(lambda: isinstance(app.focused, Input))
        app.post_message(events.Paste("\x1b]0;TITLE\x07\x9b2J\u202e"))
        await sees(app, "]0;TITLE2J")


async def test_charts_are_drawn_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(size=(80, 24)) as (app, pilot):
        for key, text in {"2": "Nothing is training", "4": "No runs yet", "5": "one-hot"}.items():
            await pilot.press(key)
            await sees(app, text)


async def test_a_dialog_replies_once():
    async with running() as (app, pilot):
        await pilot.press("5", "e")
        await sees(app, "A text of your own")
        app.focused.value = "owls hunt at night"
        for _ in range(2):
            app.screen_stack[-1].call_later(app.screen.on_input_submitted)
        await closed(app, pilot)
        assert app.screen.lesson.text.typed == "owls hunt at night"


async def test_a_form_reads_without_the_manual_under_notices_and_through_a_resize():
    Path("fields.csv").touch()
    options = {name: Contrast.options()[name] for name in ("matrix", "metadata", "unit")}
    async with running(size=(80, 24)) as (app, pilot):
        await app.push_screen(form := Form("Form", options, {}, dict))
        for _ in range(4):
            app.notify("A long notice. " * 9)
        await sees(app, "‹ the model's own ›", "what is shuffled", "A long notice", "blend")
        assert not form.query_one("#box").region.overlaps(form.query_one("ToastRack").region)
        await pilot.press("z", "enter")
        await sees(app, "“matrix” cannot be 'z'")
        await pilot.press("tab", "f", "tab")
        assert form.boxes["metadata"].value == "fields.csv"
        app.clear_notifications()
        await pilot.resize_terminal(160, 48)
        await until(lambda: shown(app).split("\n")[47][120:].strip(), 20)  # the end of the page's key bar


async def test_down_takes_an_offer_in_a_form_that_scrolls():
    options = {f"line_{number}": Option("a colour", choices=("red", "blue")) for number in range(20)}
    async with running(size=(80, 24)) as (app, pilot):
        await app.push_screen(form := Form("Form", options, {}, dict))
        await sees(app, "↑↓ choose")
        await pilot.press("down")
        assert form.boxes["line_0"].value == "red"


def test_a_flag_becomes_a_line_of_the_form_but_not_inside_a_command():
    said = naming_lines("Try --min-count 2, or `w2vtui counts --by year`.")
    assert said == "Try “min count” 2, or `w2vtui counts --by year`."


async def test_the_theme_list_gets_the_keys_that_follow():
    async with running() as (app, pilot):
        burst(app, "ctrl+p", *"theme", "enter", *"nord", "enter")
        await until(lambda: app.theme == "nord", 45)
        await closed(app, pilot)


async def test_a_click_on_the_top_bar_leaves_a_side_page(royal):
    async with running(royal) as (app, pilot):
        await ask(pilot, "king")
        await choose(pilot, "Words")
        await sees(app, "6 words")
        click(app, shown(app).index("Learn"), 0)
        await sees(app, "1 of 8")


@pytest.mark.parametrize("key", ["o", "ctrl+p"])
@pytest.mark.slow
async def test_a_list_with_no_room_takes_the_page_keys(key):
    async with running(size=(2, 2)) as (app, pilot):
        await pilot.press("home", "pageup", "4", key)
        await pilot.pause(0.2)
        await pilot.press("home", "pageup", "pagedown", "escape")
        await closed(app, pilot)


async def test_a_press_on_a_widget_that_is_gone_but_still_drawn_does_nothing(monkeypatch):
    async with running() as (app, pilot):
        await sees(app, "Commonest")
        cost = app.screen.query_one("#cost")
        x, y = cost.region.offset
        with monkeypatch.context() as patch:
            patch.setattr(type(cost), "parent", property(lambda self: None if self is cost else self._parent))
            await app.on_event(events.MouseDown(None, x + 2, y, 0, 0, 1, False, False, False))
        await closed(app, pilot)
