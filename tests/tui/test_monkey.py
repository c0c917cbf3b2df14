"""Brief by default. `make monkey` sets MONKEY_STEPS (on each screen) and MONKEY_SEEDS (such as 1-4)."""

import os
import threading
from pathlib import Path

import pytest

from tests.helpers import SMALL, SMALL_FLAGS, slow, topics_text, write
from tests.tui.driving import until
from tests.tui.monkey import Monkey, confine
from w2vtui.evaluation.tasks import read_set
from w2vtui.experiments.sweep import Sweep
from w2vtui.files.preferences import remember_latest
from w2vtui.pipeline.plan import Plan
from w2vtui.storage.outputs import replace_own
from w2vtui.tui import requests
from w2vtui.tui.app import W2VApp
from w2vtui.tui.screens.analyses import analyses
from w2vtui.tui.screens.compare import ComparePage, StandingsPage, open_models
from w2vtui.tui.screens.sweep import SweepPage
from w2vtui.tui.widgets.bars import PAGES

STEPS = int(os.environ.get("MONKEY_STEPS", "5"))
SEEDS = [int(seed) for seed in os.environ.get("MONKEY_SEEDS", "0").split("-")]
SIDE_PAGES = [
    *(lambda page=page: page.page(None) for page in analyses(has_text=True)),
    lambda: ComparePage(*both_models()),
    lambda: StandingsPage(both_models(), read_set(Path("pairs.txt"))),
    lambda: SweepPage(Sweep(["topics.txt"], SMALL, [{"window": 2}], [read_set(Path("pairs.txt"))], Path("sweep"))),
]


def both_models():
    return open_models([Path("one.w2v"), Path("two.w2v")], lambda _: None)


@pytest.fixture
def confined(monkeypatch, tmp_path):
    confine(monkeypatch, tmp_path)
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:  # the app leaves readers behind, and they must stay confined
        if thread.name in ("run", "monitor", "background"):
            thread.join()


async def prepare(app, scene):
    """Again before each screen, since the monkey stops runs and opens other things."""
    if scene == "training" and not app.state.opened.is_live:
        await until(lambda: app.state.runs.finish() or not app.state.runs.is_training)
        runs = app.state.runs
        runs.start(runs.prepare(Plan(["topics.txt"], {**SMALL, "epochs": 50_000}), replace_own))
        app.state.opened.follow_run()
    elif scene == "full" and not app.state.opened.embedding:
        app.post_message(requests.Open("one.w2v" if Path("one.w2v").exists() else "topics.vec"))
    if scene != "empty":
        await until(lambda: app.state.opened.embedding)


@pytest.mark.parametrize("seed", range(SEEDS[0], SEEDS[-1] + 1))
@pytest.mark.parametrize(
    ("scene", "colour"),
    [
        slow("empty", "colour"),
        ("empty", "no colour"),
        slow("full", "no colour"),
        slow("training", "colour"),
    ],
)
async def test_random_use_never_fails(confined, cli, monkeypatch, scene, colour, seed):
    monkeypatch.delenv("NO_COLOR", raising=False)
    if colour == "no colour":
        monkeypatch.setenv("NO_COLOR", "1")
    if scene != "empty":
        write("topics.txt", topics_text())
        Path("[/b]").mkdir(parents=True)
        remember_latest("questions", str(write("pairs.txt", "a1 a2 9\na1 b2 1\nc1 c2 8\n").absolute()), 5)
        for name in ("one.w2v", "two.w2v"):
            assert cli("train", "topics.txt", "-o", name, *SMALL_FLAGS).status == 0
        assert cli("export", "one.w2v", "topics.vec").status == 0
    async with (app := W2VApp()).run_test(size=(80, 24), notifications=True):
        monkey = Monkey(app, f"{seed} {scene} {colour}")

        async def visit(screen):
            await app.show_page(screen if screen in PAGES else "explore")
            if screen not in PAGES and app.state.opened.embedding:
                await app.push_screen(screen())
            elif screen == "explore" and scene != "empty":
                app.screen.go("a1")
                app.screen.answers.table.focus()

        screens = [*PAGES, *SIDE_PAGES * (scene != "empty")]
        for done in range(0, STEPS, 20):  # it wanders off, so it is brought back
            for screen in screens:
                await prepare(app, scene)
                monkey.resize((80, 24))
                app.call_later(visit, screen)
                await monkey.settle(0.1)
                for _ in range(min(20, STEPS - done)):
                    await monkey.step()
        await monkey.settle(0.3)
