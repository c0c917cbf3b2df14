"""Changing the open model: by opening what the user names, or by starting a run."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.app import App

from w2vtui.corpus.samples import samples
from w2vtui.errors import explain
from w2vtui.files.catalog import CATALOG, locate
from w2vtui.tui import requests
from w2vtui.tui.background import Background, exchange, in_background, notify, notify_notes
from w2vtui.tui.dialogs.questions import confirm
from w2vtui.tui.state.app_state import state_of

if TYPE_CHECKING:  # the first screen is drawn before these load
    from w2vtui.pipeline.plan import Plan
    from w2vtui.storage.outputs import Obstacle
    from w2vtui.vectors.embedding import Embedding


class Opener:
    """A corpus goes to Setup; a model or vector file, to Explore."""

    def __init__(self, app: App[Any], limit: int | None, has_typed_ahead: Callable[[], bool]) -> None:
        self._app = app
        self._state = state_of(app)
        self._limit = limit
        self._has_typed_ahead = has_typed_ahead
        self._loader = Background(app)

    def open(self, name: str) -> None:
        path = Path(name).absolute()
        is_named = (name in samples() or name in CATALOG) and not os.path.lexists(path)

        def loaded(result: "tuple[Embedding, Path] | None") -> None:
            self._end()
            if result is None:
                self._app.post_message(requests.SetUp((name if is_named else str(path),)))
                return
            self._state.opened.open(*result)
            notify_notes(self._app, result[0].model)
            self._app.post_message(requests.Explore())
            if not self._has_typed_ahead():  # those keys are for Explore, whose passages say that the text is missing
                self._app.call_later(_ask_for_missing_text, self._app)

        def failed(error: Exception) -> None:
            self._end()
            notify(self._app, explain(error), "error")

        if is_named and name in samples():
            self._loader.cancel()
            loaded(None)
        elif self._state.runs.is_training_to(path):  # the run itself, since its checkpoint is already behind
            self._loader.cancel()
            self._end()
            self._state.opened.follow_run()
            self._app.post_message(requests.Explore())
        else:
            self._state.opened.opening = path.name
            self._loader.start(lambda: self._load(path, CATALOG[name].kind if is_named else ""), loaded, failed)

    def _end(self) -> None:
        self._state.activity = self._state.opened.opening = ""

    def _load(self, path: Path, catalog_kind: str) -> "tuple[Embedding, Path] | None":
        from w2vtui.storage.loading import holds_vectors, load_model
        from w2vtui.storage.paths import partial_path
        from w2vtui.vectors.embedding import Embedding

        def progress(share: float) -> None:
            self._loader.check()
            self._state.activity = f"loading {share:.0%}"

        if catalog_kind == "vectors":
            found = locate(path.name)
        elif holds_vectors(path):
            found = path if path.exists() else partial_path(path)
        else:
            return None
        return Embedding(load_model(found, self._limit, progress)), found


def _ask_for_missing_text(app: App[Any]) -> None:
    from w2vtui.tui.screens.finding_text import find_text

    find_text(app, if_missing=True)


@exchange
async def start_run(app: App[Any], plan: "Plan", is_leaving: Callable[[], bool]) -> None:
    """In place of the run before, which is stopped and saved first."""
    from w2vtui.tui.screens.saving import confirm_replacing

    state = state_of(app)
    runs = state.runs
    goes_on = bool(plan.stopped and runs.run and plan.stopped is runs.run.model)
    question = "Stop and save it, and start this one?"
    if runs.is_training and not goes_on and not await confirm("A run is under way", question, "Start"):
        return
    if runs.is_training:
        await in_background(app, runs.finish)
    question = "The last run could not be saved. Discard it?"
    if is_leaving() or (
        runs.is_unsaved and not goes_on and not await confirm("Unsaved run", question, "Discard", True)
    ):
        return
    obstacles: list[Obstacle] = []
    run = runs.prepare(plan, obstacles.append)
    assert run.files
    await confirm_replacing("Finish the run", obstacles)
    runs.start(run)
    state.opened.follow_run()
    app.call_later(app.run_action, "page('train')")
