"""The one way in which the app writes where the user says."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from textual.app import App

from w2vtui.errors import CancelledError, W2VError
from w2vtui.results.finding import Finding
from w2vtui.results.formats import figure_format
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import PICTURE, Claim, Inputs, Obstacle, Output, replace_any
from w2vtui.tui.background import notify
from w2vtui.tui.dialogs.pickers import pick_new_file
from w2vtui.tui.dialogs.questions import Confirm
from w2vtui.tui.state.app_state import state_of


def confirm_replacing(
    app: App[Any], title: str, claim: Claim, obstacles: Sequence[Obstacle], then: Callable[[], object]
) -> None:
    """Ask about the files in a claim's way. A dialog cannot reply at once, so the app's policy is to list them."""

    def go(yes: bool | None) -> None:
        if yes:
            for warning in claim.warnings:
                notify(app, warning, "warning")
            then()

    if obstacles:
        causes = [obstacle.cause for obstacle in obstacles]
        question = " ".join([*causes, *claim.warnings, "Replace it?" if len(causes) == 1 else "Replace them?"])
        app.push_screen(Confirm(title, question, "Replace", risky=True), go)
    else:
        go(True)


def confirm_outputs(
    app: App[Any], title: str, outputs: Sequence[Output], inputs: Inputs, then: Callable[[Claim], object]
) -> None:
    """Raises if an output is an input, and asks before anything is replaced."""
    obstacles: list[Obstacle] = []
    claim = Claim(outputs, inputs, obstacles.append)
    for output in outputs:
        if output.path.exists() and not output.path.is_file():  # a pipe could block for ever, and quitting would wait
            raise W2VError(f"{output.path} is not an ordinary file.", "Choose another name.")
    confirm_replacing(app, title, claim, obstacles, lambda: then(claim))


def ask_where(
    app: App[Any],
    title: str,
    suggestion: str,
    outputs: Callable[[Path], Sequence[Output]],
    inputs: Callable[[], Inputs],
    save: Callable[[Claim], Sequence[str] | None],
) -> None:
    """`save` runs in the background and may return notes. Quitting waits for it."""
    state = state_of(app)

    def write(claim: Claim) -> None:
        try:
            state.tell(" ".join([f"Saved {claim.path}.", *(save(claim) or [])]))
        except CancelledError:
            state.tell(f"Stopped. Nothing was written to {claim.path}.")

    def start(claim: Claim) -> None:
        state.threads.start("save", lambda: write(claim), must_finish=True)

    def chosen(path: Path) -> None:
        confirm_outputs(app, title, outputs(path), inputs(), start)

    pick_new_file(app, title, suggestion, chosen)


def ask_where_to_draw(app: App[Any], finding: Finding, inputs: Callable[[], Inputs]) -> None:
    state, guarded = state_of(app), inputs().with_finding(finding)

    def outputs(path: Path) -> list[Output]:
        Claim([Output(path, PICTURE)], guarded, replace_any)  # that it is an input matters more than its ending
        figure_format(path)
        return [Output(path, PICTURE)]

    def save(claim: Claim) -> list[str]:
        assert finding.chart
        state.activity = "drawing the figure"
        try:
            numbers, notes = save_figure(finding.chart, finding.table, claim, guarded)
        finally:
            state.activity = ""
        for note in notes:
            state.tell(note, "warning")
        return [f"Its numbers are in {numbers}."] if numbers else []

    title = f"Save “{finding.subject[:36]}” as .pdf, .svg or .png"
    ask_where(app, title, finding.file_name(".pdf"), outputs, lambda: guarded, save)
