"""Exporting the open model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from w2vtui.results.table import looks_like_formula
from w2vtui.storage.exporters import FORMATS, Export
from w2vtui.storage.outputs import Claim
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.questions import pick
from w2vtui.tui.screens.page import Page
from w2vtui.vectors.prediction import offers_baskets


@exchange
async def export_model(page: Page, matrix: str | None) -> None:
    exports = page.state.exports
    if (embedding := page.state.opened.embedding) is None:
        return

    def choose(name: str, verbatim: bool = False) -> None:
        def export(path: Path) -> Export:
            return Export(embedding, path, name, matrix, verbatim=verbatim)

        def write(claim: Claim) -> list[str]:
            with exports.following(claim.path) as progress:
                return replace(export(claim.path), progress=progress).write(claim)

        page.ask_where("Export", FORMATS[name].usual_name, lambda path: export(path).outputs(), write)

    formats = {name: kind for name, kind in FORMATS.items() if name != "recommendations" or offers_baskets(embedding)}
    choices: dict[str, Callable[[], object]] = {f"Stop writing {task.path}": task.stop for task in exports.under_way()}
    choices |= {kind.description: partial(choose, name) for name, kind in formats.items()}
    names = [*embedding.vocabulary.words, *(embedding.vocabulary.labels or ())]
    if await in_background(page, lambda: any(map(looks_like_formula, names))):
        for name, kind in formats.items():
            if kind.ending == ".csv":
                label = f"{kind.description.partition(',')[0]}, verbatim: no ' before = + - @"
                choices[label] = partial(choose, name, verbatim=True)
    (await pick("Export the model as", choices))()
