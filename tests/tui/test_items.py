import threading
from pathlib import Path

from tests.helpers import SMALL
from tests.tui.driving import ask, choose, click_on, enter, is_told, running, sees
from w2vtui.analysis import exports
from w2vtui.pipeline.plan import Plan
from w2vtui.tui import requests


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
