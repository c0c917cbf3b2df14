import threading
from pathlib import Path

import pytest

from tests.helpers import SMALL, write
from tests.tui.driving import ask, burst, choose, click_on, enter, is_told, running, sees, until
from w2vtui.analysis import exports
from w2vtui.pipeline.plan import Plan
from w2vtui.tui import requests


@pytest.mark.slow
async def test_an_items_run_is_scored_beside_counting_asked_about_baskets_and_exported(topics, monkeypatch):
    may_go_on, real = threading.Event(), exports.export_rankings

    def slowly(*arguments):
        arguments[-1](0.25)
        may_go_on.wait(60)
        real(*arguments)

    monkeypatch.setattr(exports, "export_rankings", slowly)
    async with running(size=(120, 36)) as (app, pilot):
        app.post_message(requests.Train(Plan([str(topics)], {**SMALL, "hold_out": True})))
        await sees(app, "to explore it", "recommend@10", "hit@10", "together")
        await pilot.press("slash")
        await sees(app, "goes with: basket(")
        answer = await ask(pilot, "basket(a1, a2)")
        assert {row[0] for row in answer.table.rows[:8]} == {f"a{n}" for n in range(10)} - {"a1", "a2"}
        await choose(pilot, "Scores")
        await sees(app, "recommend@10 beside its baselines", "hit@10", "next", "EASE", "recommend@10: ")
        await pilot.press("escape")
        await choose(pilot, "Export")
        await sees(app, "ten recommendations")
        await click_on(pilot, "ten recommendations")
        await enter(pilot, "r.csv")
        await sees(app, "exporting 25%")
        await choose(pilot, "Export")
        await sees(app, "Stop writing r.csv")
        await pilot.press("enter")
        await pilot.pause()
        may_go_on.set()
        await is_told(app, "Nothing was written to r.csv")
        assert not list(Path().glob("*r.csv*"))


async def test_setup_holds_out_by_time():
    rows = (f"u{user},i{(user + day) % 30},{user + day}\n" for user in range(100) for day in range(5))
    async with running(write("events.csv", "user,item,time\n" + "".join(rows)), size=(120, 50)) as (app, pilot):
        await sees(app, "This is a table")
        await pilot.press("ctrl+s")
        for group in app.screen.query("Collapsible"):
            group.collapsed = False
        for name, value in {"group_by": "user", "hold_out_latest": "0.2"}.items():
            await until(lambda name=name: app.screen.query(f"#setting-{name}"))
            (box := app.screen.query_one(f"#setting-{name}").box).focus()
            await until(lambda box=box: box.has_focus)
            burst(app, *value)
            await until(lambda box=box, value=value: box.value == value)
        await sees(app, "The events from 82 on", "100 of the table")
