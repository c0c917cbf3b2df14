"""Exporting the open model."""

from dataclasses import replace
from pathlib import Path

from w2vtui.results.table import looks_like_formula
from w2vtui.storage.exporters import FORMATS, Export
from w2vtui.storage.outputs import Claim
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.questions import pick
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.saving import ask_where, start_saving
from w2vtui.tui.state.threads import ExportTask
from w2vtui.vectors.prediction import offers_baskets


@exchange
async def export_model(page: Page, matrix: str | None) -> None:
    exports = page.state.exports
    if (embedding := page.state.opened.embedding) is None:
        return

    formats = {name: kind for name, kind in FORMATS.items() if name != "recommendations" or offers_baskets(embedding)}
    choices: dict[str, ExportTask | tuple[str, bool]] = {
        f"Stop writing {task.path}": task for task in exports.under_way()
    }
    choices |= {kind.description: (name, False) for name, kind in formats.items()}
    names = [*embedding.vocabulary.words, *(embedding.vocabulary.labels or ())]
    if await in_background(page, lambda: any(map(looks_like_formula, names))):
        for name, kind in formats.items():
            if kind.ending == ".csv":
                choices[f"{kind.description.partition(',')[0]}, verbatim: no ' before = + - @"] = (name, True)
    chosen = await pick("Export the model as", choices)
    if isinstance(chosen, ExportTask):
        chosen.stop()
        return
    name, verbatim = chosen

    def export(path: Path) -> Export:
        return Export(embedding, path, name, matrix, verbatim=verbatim)

    def write(claim: Claim) -> list[str]:
        with exports.following(claim.path) as progress:
            return replace(export(claim.path), progress=progress).write(claim)

    claim = await ask_where(page, "Export", FORMATS[name].usual_name, lambda path: export(path).outputs(), page.inputs)
    start_saving(page, claim, write)
