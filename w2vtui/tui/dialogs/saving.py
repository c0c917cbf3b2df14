"""The one way in which the app writes where the user says."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from textual.app import App

from w2vtui.errors import CancelledError, W2VError
from w2vtui.figures.finding import Finding
from w2vtui.figures.formats import figure_format
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import PICTURE, Inputs, Output, check_outputs
from w2vtui.tui.background import notify
from w2vtui.tui.dialogs.pickers import pick_new_file
from w2vtui.tui.dialogs.questions import Confirm
from w2vtui.tui.state.app_state import state_of


def confirm_outputs(
    app: App[Any], title: str, outputs: Sequence[Output], inputs: Inputs, then: Callable[[], object]
) -> None:
    """Raises if an output is an input, and asks before anything is replaced."""
    verdict = check_outputs(outputs, inputs)
    for output in outputs:
        if output.path.exists() and not output.path.is_file():  # a pipe could block for ever, and quitting would wait
            raise W2VError(f"{output.path} is not an ordinary file.", "Choose another name.")

    def go(yes: bool | None) -> None:
        if yes:
            for warning in verdict.warnings:
                notify(app, warning, "warning")
            then()

    found = [f"{output.path} exists." for output in verdict.replaced]
    found += [f"{output.path} exists, and is not known to be {output.kind.name}." for output in verdict.foreign]
    if found:
        question = " ".join([*found, *verdict.warnings, "Replace it?" if len(found) == 1 else "Replace them?"])
        app.push_screen(Confirm(title, question, "Replace", risky=True), go)
    else:
        go(True)


def ask_where(
    app: App[Any],
    title: str,
    suggestion: str,
    outputs: Callable[[Path], Sequence[Output]],
    inputs: Callable[[], Inputs],
    save: Callable[[Path], Sequence[str] | None],
) -> None:
    """`save` runs in the background and may return notes. Quitting waits for it."""
    state = state_of(app)

    def write(path: Path) -> None:
        try:
            state.tell(" ".join([f"Saved {path}.", *(save(path) or [])]))
        except CancelledError:
            state.tell(f"Stopped. Nothing was written to {path}.")

    def chosen(path: Path) -> None:
        def start() -> None:
            state.threads.start("save", lambda: write(path), must_finish=True)

        confirm_outputs(app, title, outputs(path), inputs(), start)

    pick_new_file(app, title, suggestion, chosen)


def ask_where_to_draw(app: App[Any], finding: Finding, inputs: Callable[[], Inputs]) -> None:
    state, guarded = state_of(app), inputs().with_finding(finding)

    def outputs(path: Path) -> list[Output]:
        check_outputs([Output(path, PICTURE)], guarded)  # that it is an input matters more than its ending
        figure_format(path)
        return [Output(path, PICTURE)]

    def save(path: Path) -> list[str]:
        assert finding.chart
        state.activity = "drawing the figure"
        try:
            numbers, notes = save_figure(finding.chart, finding.table, path, guarded)
        finally:
            state.activity = ""
        for note in notes:
            state.tell(note, "warning")
        return [f"Its numbers are in {numbers}."] if numbers else []

    title = f"Save “{finding.subject[:36]}” as .pdf, .svg or .png"
    ask_where(app, title, finding.file_name(".pdf"), outputs, lambda: guarded, save)
