"""What Setup does with a source, away from its widgets. All but the menu may be slow, and runs in the background."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from w2vtui.display import byte_size
from w2vtui.files.catalog import CATALOG, Download
from w2vtui.settings import RESUMABLE
from w2vtui.tui import requests
from w2vtui.tui.dialogs.questions import offer_menu
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.state.run_controller import RunController
from w2vtui.tui.widgets.corpus_list import Source

if TYPE_CHECKING:
    from w2vtui.model.model import Model
    from w2vtui.pipeline.plan import Plan


class Parent(NamedTuple):
    """A model to go on from."""

    model: "Model"
    path: Path | None


def plan_for(source: Source, choices: dict[str, Any], parent: Parent | None) -> "Plan":
    from w2vtui.pipeline.plan import Plan, resuming
    from w2vtui.storage.model_file import read_model
    from w2vtui.storage.paths import finished_path

    if source.kind == "stopped":
        path = Path(source.names[0])
        return resuming(
            read_model(path), finished_path(path), {name: choices[name] for name in {*RESUMABLE} & {*choices}}
        )
    if not parent:
        return Plan(source.names, choices)
    return Plan(source.names, choices, parent=parent.model, parent_path=parent.path)


def holds_model(source: Source) -> bool:
    from w2vtui.storage.loading import holds_vectors

    name = source.names[0]
    return CATALOG[name].kind == "vectors" if name in CATALOG else holds_vectors(Path(name).absolute())


def stopped_runs(runs: RunController) -> list[Source]:
    from w2vtui.experiments.run_index import entries

    live = runs.run.plan.output if runs.run and runs.is_training else None
    stopped = [entry for entry in entries() if not entry.record.progress.complete and entry.output != live]
    return [
        Source("Unfinished", entry.name, (str(entry.path),), f"{entry.record.progress.share:.0%} done", "stopped")
        for entry in stopped[:5]
    ]


def offer_downloads(page: Page) -> None:
    def line(entry: Download) -> str:
        holds = "Wikipedia text, 17M words" if entry.kind == "corpus" else entry.description.partition(", ")[2]
        words, _, numbers = holds.partition(" × ")
        holds = f"{words} words × {numbers}" if numbers else holds
        return f"{entry.name:<33}{holds:<26}{'here' if entry.is_here else byte_size(entry.size):>9}"

    offered = [entry for entry in CATALOG.values() if entry.kind != "questions"]
    menu = {
        line(entry): partial(download, page, entry, partial(page.request, requests.Open(entry.name)))
        for entry in offered
    }
    offer_menu(page.app, "Download a text, or vectors that are already trained", menu)
