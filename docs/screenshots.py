"""python docs/screenshots.py DATA

Drives the real app and saves the pictures in docs/images. performance.md describes DATA.
"""

import asyncio
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from textual.pilot import Pilot

from w2vtui.tui.app import W2VApp

IMAGES = Path(__file__).parent / "images"
SIZE = (124, 36)


async def until(pilot: Pilot[None], condition: Callable[[], object]) -> None:
    async with asyncio.timeout(300):
        while not condition():
            await pilot.pause(0.1)


async def save(pilot: Pilot[None], name: str, settle: float = 2) -> None:
    await pilot.pause(settle)
    picture = pilot.app.export_screenshot(title="w2vtui", simplify=True)
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)  # so that viewing it fetches nothing
    picture = picture.replace("Fira Code", "Menlo, DejaVu Sans Mono, Consolas")
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (IMAGES / f"{name}.svg").write_text(picture, "utf-8")


async def tutorial() -> None:
    async with (app := W2VApp()).run_test(size=SIZE) as pilot:
        await until(pilot, lambda: app.screen.preview)
        await save(pilot, "setup")
        await pilot.press("enter")
        await until(pilot, lambda: app.state.runs.run and app.state.runs.run.phase == "done")
        await pilot.press("slash", *"king - man + woman", "enter")
        await save(pilot, "explore")
        await pilot.press("escape", "5", *"nnnnn")
        await save(pilot, "learn")


async def training(corpus: Path) -> None:
    async with (app := W2VApp(str(corpus))).run_test(size=SIZE) as pilot:
        await until(pilot, lambda: app.screen.preview and app.screen.preview.origin.name == corpus.name)
        await pilot.press("enter")
        await until(
            pilot,
            lambda: (
                app.state.runs.run and app.state.runs.run.snapshot and app.state.runs.run.snapshot.progress.share > 0.8
            ),
        )
        await save(pilot, "train", settle=0)


if __name__ == "__main__":
    data = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as home:
        os.environ["W2VTUI_HOME"] = home
        shutil.copytree(data / "eval", Path(home, "cache", "downloads"))
        asyncio.run(tutorial())
        asyncio.run(training(data / "corpora" / "wiki17m.txt.xz"))
