"""Random use of the app, confined to one folder."""

import asyncio
import os
import random
import socket
import string
import sys
from collections import deque
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size

from tests.tui.driving import burst, click, mouse, notices, shown
from w2vtui import machine
from w2vtui.errors import W2VError
from w2vtui.tui import typed_paths
from w2vtui.tui.app import W2VApp
from w2vtui.tui.failures import log_path
from w2vtui.tui.screens import saving, shared_actions

MOVES = ["enter"] * 5 + ["escape", "tab", "down"] * 3 + ["up", "left", "right", "space", "shift+tab", "backspace"]
OTHERS = ["delete", "home", "end", "pageup", "pagedown", "f1", "ctrl+p", "ctrl+s", "ctrl+c", "ctrl+a", "ctrl+u"]
CHARACTERS = string.ascii_lowercase + 'CE0123456789/?+-=.,[]:~("é猫'
TEXTS = [
    "a1",
    "a1 - b1 + c1",
    "a1 ~ b2",
    "axis(a1:b1)",
    "grid(a1, b1)",
    "odd(a1, a2, b1)",
    "predict(a1)",
    "fill(a1 _ a2)",
]
TEXTS += ["[/b]", "2", "0", "window=2,3", "topics.txt", "one.w2v", "pairs.txt", "..", "**", "(", "x" * 300]
SIZES = [(1, 1), (2, 30), (100, 2), (9, 5), (30, 10), (60, 16), (80, 24), (80, 24), (80, 24), (100, 30), (130, 40)]


def confine(monkeypatch, folder):
    """No network, no file outside the folder, and no model large enough to hurt."""

    def is_inside(path):
        return Path(path).resolve().is_relative_to(folder.resolve())

    def refuse(*_):
        raise W2VError("The monkey may not do that.")

    def claim(outputs, inputs, policy, usual=saving.Claim):
        allowed = all(is_inside(output.path) for output in outputs)
        return usual(outputs, inputs, policy) if allowed else refuse()

    def inside_only(typed, clean=typed_paths.cleaned):
        return text if is_inside(os.path.expanduser(text := clean(typed))) else "outside"  # noqa: PTH111

    async def stay(app):
        app.notify("The monkey may not quit.")

    monkeypatch.setattr(W2VApp, "action_quit", stay)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("W2VTUI_HOME", str(folder / ".home"))
    monkeypatch.setattr(shared_actions, "fetch", refuse)
    monkeypatch.setitem(sys.modules, "w2vtui.experiments.distributed_runs", None)  # as if dask were not installed
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(saving, "Claim", claim)
    monkeypatch.setattr(machine, "available_memory", lambda: 300 * 2**20)
    monkeypatch.setattr(typed_paths, "cleaned", inside_only)


class Monkey:
    """The seed fixes what is sent. What that meets depends on timing too, so a failure lists the last steps."""

    def __init__(self, app, seed):
        self.app, self.chance = app, random.Random(seed)
        self.steps = deque(maxlen=30)

    def key(self):
        return self.chance.choice(self.chance.choices([MOVES, CHARACTERS, OTHERS], [5, 6, 1])[0])

    def press(self, *keys):
        self.steps.append((type(self.app.screen).__name__, *keys))
        burst(self.app, *keys)

    def resize(self, size):
        self.steps.append(size)
        self.app._driver._size = size
        self.app.post_message(events.Resize(Size(*size), Size(*size)))

    def point(self):
        x, y = (int(self.chance.random() * length) for length in self.app.size)
        kind = self.chance.choice(["click"] * 4 + ["double click", "drag", "scroll"])
        self.steps.append((type(self.app.screen).__name__, kind, x, y))
        if kind == "scroll":
            mouse(self.app, self.chance.choice([events.MouseScrollUp, events.MouseScrollDown]), x, y, 0)
        elif kind == "drag":
            mouse(self.app, events.MouseDown, x, y)
            mouse(self.app, events.MouseMove, x // 2, y, delta=(x // 2 - x, 0))
            mouse(self.app, events.MouseUp, x // 2, y)
        else:
            for _ in range(1 + (kind == "double click")):
                click(self.app, x, y)

    async def step(self):
        actions = {
            lambda: self.press(self.key()): 8,
            lambda: self.press(*[self.key()] * 2): 3,
            lambda: self.press(self.key(), self.key()): 3,
            lambda: self.paste(self.chance.choice(TEXTS)): 1,
            lambda: self.press("ctrl+p", *["down"] * self.chance.randrange(12), "enter"): 1,
            self.point: 4,
            lambda: self.resize(self.chance.choice(SIZES)): 1,
        }
        self.chance.choices(list(actions), list(actions.values()))[0]()
        await self.settle(self.chance.choice([0, 0.005, 0.02, 0.05]))

    def paste(self, text):
        self.steps.append(text[:20])
        self.app.post_message(events.Paste(text))
        self.press("enter")

    async def settle(self, seconds):
        """An app that has stopped answering fails too."""
        heard = asyncio.Event()
        self.app.call_later(heard.set)
        for _ in range(6000):
            if (heard.is_set() and self.app.typed_keys.is_idle) or self.app.failure:
                break
            await asyncio.sleep(0.005)
        await asyncio.sleep(seconds)
        assert not log_path().exists(), f"{log_path().read_text()}\nafter {list(self.steps)}"
        if not heard.is_set():
            for task in asyncio.all_tasks() - {asyncio.current_task()}:  # or closing the app would hang as well
                task.cancel()
            pytest.fail(f"no answer after {list(self.steps)}")
        assert "Unexpected error" not in " ".join([*notices(self.app), shown(self.app)]), list(self.steps)
