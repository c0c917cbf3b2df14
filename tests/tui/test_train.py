import os
import re
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.helpers import SMALL, SMALL_FLAGS
from tests.tui.driving import click_on, running, sees, shown, start_long_run, until
from w2vtui.evaluation.tasks import read_set
from w2vtui.pipeline import monitor as monitoring
from w2vtui.pipeline.monitor import Monitor
from w2vtui.pipeline.plan import Plan
from w2vtui.pipeline.run import Run
from w2vtui.tui import requests
from w2vtui.tui.widgets.bars import PAGES
from w2vtui.tui.widgets.chart import Line


async def train(app, corpus, **choices):
    app.post_message(requests.Train(Plan([str(corpus)], {**SMALL, **choices})))
    await sees(app, "Press Enter to explore it.", "at first:")


async def test_empty_pages_say_one_thing_and_draw_no_chart():
    async with running(size=(80, 24)) as (app, _):
        for page, sentence in {"train": "Nothing is training yet.", "runs": "No runs yet."}.items():
            await app.show_page(page)
            await sees(app, sentence, "Press 1 to")
            (line,) = [line for line in shown(app).split("\n") if sentence in line]
            assert abs(line.index(sentence) + len(sentence) / 2 - 40) <= 1 and "╭" not in shown(app)


async def test_a_small_train_page_shows_whole_words_the_loss_and_what_to_do_next(topics):
    async with running(size=(80, 24)) as (app, pilot):
        await train(app, topics, epochs=20, sample=0)
        await sees(app, "It learned", "How wrong its guesses are", "words a second", app.state.runs.run.saved_to.name)
        first, last = map(float, re.search(r"loss (\S+) → (\S+)", shown(app)).groups())
        assert first == pytest.approx(4.1, abs=0.1) and 0 < last < first
        page = app.screen
        assert not page.check_action("add_questions", ())
        for page.loss.logarithmic in (True, False):
            page.loss.show([Line([0, 1], [2.43, 2.41])], 1)
            labels = [row.plain.partition("┤")[0] for row in page.loss.draw(40, 20) if "┤" in row.plain]
            assert len(set(labels)) == len(labels) > 2
        assert page.loss.size.height >= 12 and page.watching.size.height >= 12
        assert not any("…" in line.plain for line in page.watching.draw(*page.watching.size))
        assert re.search("[\u2801-\u28ff]", shown(app)) and "Help" in shown(app) and "Quit" in shown(app)
        await pilot.resize_terminal(160, 48)
        await until(lambda: page.watching.size.width == 156 and len(re.findall(r"━ +[01]\.\d\d", shown(app))) > 20)
        await click_on(pilot, "⏎ Explore")
        await until(lambda: app.current_mode == "explore")


async def test_a_run_that_learned_nothing_does_not_claim_to_have(topics):
    async with running(size=(80, 24)) as (app, _):
        await train(app, topics, lr=1e-9, min_lr=0)
        await sees(app, "It hardly learned", "--lr")


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs Linux and two cores")
async def test_training_keeps_its_priority_and_leaves_a_core_only_after_a_key(topics, monkeypatch):
    cores, allowed, confine = os.sched_getaffinity(0), [], os.sched_setaffinity

    def record(thread, chosen):
        confine(thread, chosen)
        allowed.append((len(os.sched_getaffinity(thread)), os.getpriority(os.PRIO_PROCESS, thread)))
        assert thread != threading.get_native_id()

    async with running(topics) as (app, pilot):
        await start_long_run(app, pilot)
        monkeypatch.setattr(os, "sched_setaffinity", record)
        await pilot.press("2")
        await until(lambda: (len(cores), os.nice(0)) in allowed)
        assert allowed[0] == (len(cores) - 1, os.nice(0))


def test_a_run_that_outruns_the_rests_is_still_scored_in_each_quarter(topics, pairs, monkeypatch):
    (run := Run(Plan([str(topics)], SMALL))).execute()
    seen = SimpleNamespace(progress=SimpleNamespace(share=0.0, tokens_done=0))
    followed = SimpleNamespace(snapshot=seen, phase="training", model=None, current_model=lambda: run.model)
    monitor, scored = Monitor(followed, ["a1"], [read_set(pairs)]), []

    def advance(seconds):
        seen.progress.share += 1 / 8
        followed.phase = "done" if seen.progress.share == 1 else "training"

    clocks = {"monotonic": lambda: 16 * seen.progress.share, "thread_time": iter(range(1000)).__next__}
    monkeypatch.setattr(monitoring, "time", SimpleNamespace(sleep=advance, **clocks))
    monkeypatch.setattr(monitor, "_score", lambda embedding: scored.append(seen.progress.share))
    monitor._cores = 1
    monitor.note_start()
    monitor.follow()
    assert scored == [0, 0.25, 0.5, 0.75, 1]


def test_a_copy_is_dated_by_its_own_weights_and_the_first_is_untrained(topics):
    """Dated by the trainer's last snapshot, a copy that was epochs old passed for the random start."""
    run = Run(Plan([str(topics)], SMALL))
    monitor, snapshots = Monitor(run, ["a1"]), []

    def ready():
        monitor.note_start()
        snapshots.append(run.trainer.snapshot)

    model = run.execute(ready)
    monitor.refresh()
    assert monitor.embedding.record.progress.tokens_done == 0 and not monitor.embedding.model.tables["out"].any()
    untrained = monitor.watched[0].shown
    monitor.refresh()
    assert monitor.watched[0].first == untrained != monitor.watched[0].shown
    run.model, run.trainer.snapshot = None, snapshots[0]
    assert run.current_model().record.progress.tokens_done == model.record.progress.tokens_done


@pytest.mark.parametrize("width", [80, 50])
async def test_the_columns_of_runs_fit_or_go(cli, topics, width):
    cli("train", topics, "-o", "a-name-that-is-far-too-long-for-a-narrow-window.w2v", *SMALL_FLAGS)
    async with running(size=(width, 24)) as (app, _):
        page = await app.show_page("runs")
        await sees(app, "narrow-window", "Saved as")
        assert re.search(r"(today|\d+ \w+) \d\d:\d\d", shown(app))
        assert page.runs.virtual_size.width <= page.runs.size.width


async def test_pages_are_built_unseen_and_follow_a_later_theme():
    async with running() as (app, pilot):
        focused = app.focused
        for name in PAGES[1:]:
            app.build_page(name)
            assert app.current_mode == "setup"
        await pilot.pause()
        assert app.focused is focused
        train_page = app.get_screen_stack("train")[0]
        await until(lambda: train_page.is_mounted)
        app.theme = "textual-light"
        await pilot.pause()
        assert await app.show_page("train") is train_page
        await sees(app, "Nothing is training yet.")
        assert train_page.query_one("KeyBar").styles.background.brightness > 0.5
