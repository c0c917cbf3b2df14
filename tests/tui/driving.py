import asyncio
import time
from contextlib import asynccontextmanager
from unittest.mock import patch

from textual import events
from textual._wait import wait_for_idle
from textual.keys import _character_to_key

from tests.helpers import SMALL
from w2vtui.tui.app import W2VApp


@asynccontextmanager
async def running(path=None, size=(100, 30)):
    async with W2VApp(path and str(path)).run_test(size=size, notifications=True) as pilot:

        async def press(*keys, send=pilot.press):
            await send(*keys)
            await until(lambda: pilot.app.typed_keys.is_idle)

        async def settle(least=0):
            """The pilot waits up to a second for an idle process, which one that trains never is."""
            await wait_for_idle(least, 0.1 if pilot.app.state.runs.is_training else 1)

        pilot.press = press
        with patch("textual.app.wait_for_idle", settle), patch("textual.pilot.wait_for_idle", settle):
            yield pilot.app, pilot


async def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        await asyncio.sleep(0.02)


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def sees(app, *texts, seconds=45):
    try:
        await until(lambda: all(text in shown(app) for text in texts), seconds)
    except AssertionError:
        raise AssertionError(f"{texts} not in:\n{shown(app)}") from None


async def click_on(pilot, text):
    lines = shown(pilot.app).split("\n")
    y = next(number for number, line in enumerate(lines) if text in line)
    await pilot.click(offset=(lines[y].index(text), y))


async def enter(pilot, text):
    """Put text in the focused box, and press Enter."""
    await pilot.pause()
    pilot.app.focused.value = text
    await pilot.pause()
    await pilot.press("enter")


async def choose(pilot, name):
    """Run an entry of the menu."""
    await pilot.press("ctrl+p")
    await enter(pilot, name)
    await pilot.pause()


async def save(pilot, offer):
    """Choose one of the things that Save offers."""
    await pilot.press("s")
    await enter(pilot, offer)


async def ask(pilot, text):
    await until(lambda: pilot.app.current_mode == "explore" and pilot.app.focused)
    pilot.app.screen.box.focus()
    await enter(pilot, text)
    await until(lambda: not pilot.app.screen.answers.is_busy)
    await pilot.pause()
    return pilot.app.screen.answer


def burst(app, *keys):
    """Keys as a terminal delivers fast typing: all queued before the first is acted on."""
    for key in keys:
        character = key if len(key) == 1 else {"space": " ", "enter": "\r", "tab": "\t"}.get(key)
        app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))


def mouse(app, kind, x, y, button=1, delta=(0, 0)):
    app.post_message(kind(None, x, y, *delta, button, False, False, False))


def click(app, x, y):
    mouse(app, events.MouseDown, x, y)
    mouse(app, events.MouseUp, x, y)


def notices(app):
    return [notice.message for notice in app._notifications]


async def is_told(app, text):
    await until(lambda: any(text in notice for notice in notices(app)), 45)


async def start_long_run(app, pilot):
    await sees(app, "24,000 words")
    app.screen.form.load({**SMALL, "epochs": 50_000})
    await pilot.press("enter")
    await until(lambda: app.state.opened.embedding and app.state.runs.run.snapshot.progress.tokens_done)
