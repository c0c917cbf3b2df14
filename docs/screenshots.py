"""python docs/screenshots.py DATA

Drives the real app and saves the pictures and the animation in docs/images. performance.md describes DATA.
"""

import asyncio
import os
import shutil
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from film import Frame, film
from textual.pilot import Pilot

from w2vtui.tui.app import W2VApp

IMAGES = Path(__file__).absolute().parent / "images"
SIZE, FILM_SIZE = (124, 36), (100, 26)


async def until(pilot: Pilot[None], condition: Callable[[], object]) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await pilot.pause(0.1)


def share_done(app: W2VApp) -> float:
    run = app.state.runs.run
    return run.snapshot.progress.share if run and run.snapshot else 0


def unpack(path: Path) -> None:
    with tarfile.open(path) as archive:
        archive.extractall(filter="data")


def write(name: str, frames: list[Frame], size: tuple[int, int]) -> None:
    (IMAGES / f"{name}.svg").write_text(film(frames, *size), "utf-8")


async def save(pilot: Pilot[None], name: str, settle: float = 2) -> None:
    await pilot.pause(settle)
    write(name, [(pilot.app.export_screenshot(simplify=True), 1)], SIZE)


async def tutorial() -> None:
    async with (app := W2VApp()).run_test(size=SIZE) as pilot:
        await until(pilot, lambda: app.screen.preview)
        await save(pilot, "setup")
        await pilot.press("enter")
        await until(pilot, lambda: share_done(app) == 1 and not app.state.runs.is_training)
        await pilot.press("slash", *"king - man + woman", "enter")
        await save(pilot, "explore")
        await pilot.press("escape", "5", *["pagedown"] * 5)
        await save(pilot, "learn")


async def training(corpus: Path) -> None:
    async with (app := W2VApp(str(corpus))).run_test(size=SIZE) as pilot:
        await until(pilot, lambda: app.screen.preview and app.screen.preview.origin.name == corpus.name)
        await pilot.press("enter")
        await until(pilot, lambda: share_done(app) > 0.8)
        await save(pilot, "train", settle=0)


async def follow_energy(pilot: Pilot[None]) -> None:
    await pilot.press("down", "v")
    await until(pilot, lambda: (course := pilot.app.screen.tabs.views["time"].course) and course.word == "energy")


async def over_time(model: str) -> None:
    async with (app := W2VApp(model)).run_test(size=SIZE) as pilot:
        await until(pilot, lambda: app.current_mode == "explore" and app.screen.answer)
        await pilot.press(*"energy", "enter")
        await follow_energy(pilot)
        await save(pilot, "over-time")


async def animation() -> None:
    """From a folder to a finding. The training plays at the speed at which it ran."""
    async with (app := W2VApp()).run_test(size=FILM_SIZE) as pilot:
        frames: list[Frame] = []

        async def show(seconds: float, *keys: str, settle: float = 0.1) -> None:
            await pilot.press(*keys)
            await pilot.pause(settle)
            frames.append((app.export_screenshot(simplify=True), seconds))

        await until(pilot, lambda: app.screen.preview)
        await show(1.5)
        for letter in "sotu":
            await show(0.15, letter)
        await until(pilot, lambda: app.screen.preview and app.screen.preview.origin.name == "sotu")
        await show(2.5, settle=0.5)
        await pilot.press("enter")
        await until(pilot, lambda: len(app.screen_stack) > 1)
        await show(3.5, settle=0.5)  # the offer of fields
        await pilot.press("enter")
        await until(pilot, lambda: share_done(app))
        while app.state.runs.is_training:
            began, picture = time.monotonic(), app.export_screenshot(simplify=True)
            await asyncio.sleep(0.7)
            frames.append((picture, time.monotonic() - began))
        await show(2, settle=1)
        await show(1.5, "enter", settle=2)
        for letter in "energy":
            await show(0.15, letter)
        await show(3, "enter", settle=2)
        await follow_energy(pilot)
        await show(7, settle=2)
    write("demo", frames, FILM_SIZE)


if __name__ == "__main__":
    data = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        unpack(data / "corpora" / "sotu.tar.xz")
        shutil.copy(data / "corpora" / "sotu.csv", ".")
        os.environ["W2VTUI_HOME"] = os.environ["HOME"] = folder  # so that paths are shown from ~
        asyncio.run(tutorial())
        asyncio.run(animation())
        asyncio.run(over_time(str(next(Path("runs").glob("sotu-*.w2v")))))
        shutil.copytree(data / "eval", Path("cache", "downloads"))
        asyncio.run(training(data / "corpora" / "wiki17m.txt.xz"))
