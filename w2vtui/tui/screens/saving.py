"""Save and Copy, and the one way in which the app writes where the user says."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.dom import DOMNode
from textual.widgets import Button, Label

from w2vtui.display import counted, printable
from w2vtui.errors import CancelledError, W2VError
from w2vtui.experiments.run_index import pin_scores
from w2vtui.model.model import Model
from w2vtui.pipeline.run import Run
from w2vtui.results.charts import figure_format
from w2vtui.results.finding import Finding, file_name
from w2vtui.results.table import apostrophe_notes
from w2vtui.storage.figure_files import save_figure
from w2vtui.storage.outputs import MODEL, PICTURE, TABLE, Claim, Inputs, Obstacle, Output, replace_any
from w2vtui.storage.paths import PARTIAL, path_key
from w2vtui.tui.background import DismissedError, exchange, in_background
from w2vtui.tui.clipboard import copy
from w2vtui.tui.dialogs.base import Dialog
from w2vtui.tui.dialogs.pickers import FigurePicker, SavePicker
from w2vtui.tui.dialogs.questions import confirm, pick
from w2vtui.tui.panel_results import Result, panel_results
from w2vtui.tui.screens.page import Page
from w2vtui.tui.state.app_state import state_of
from w2vtui.tui.state.inputs import inputs_of
from w2vtui.tui.text import content
from w2vtui.tui.typed_paths import here

Offers = dict[str, Callable[[], object]]
_NO_FILE = (
    "No file holds the weights of this moment of training. The command works only on the finished or saved model, "
    "whose numbers may differ."
)


async def confirm_replacing(title: str, obstacles: Sequence[Obstacle]) -> None:
    """Asks about the files in a claim's way, and ends the exchange unless they may go."""
    if obstacles:
        causes = [obstacle.cause for obstacle in obstacles]
        question = " ".join([*causes, "Replace it?" if len(causes) == 1 else "Replace them?"])
        if not await confirm(title, question, "Replace", risky=True):
            raise DismissedError


def _with_ending(path: Path, suggestion: str) -> Path:
    """A new name with no ending takes that of the suggested one. What follows the dot in `lr0.05` is no ending."""
    ending = Path(suggestion.removesuffix(PARTIAL)).suffix + (PARTIAL if suggestion.endswith(PARTIAL) else "")
    return path if path.suffix[1:2].isalpha() or os.path.lexists(path) else path.with_name(path.name + ending)


async def ask_where(
    node: DOMNode,
    title: str,
    suggestion: str,
    outputs: Callable[[Path], Sequence[Output]],
    inputs: Callable[[], Inputs],
    picker: Callable[[str, str, str], SavePicker] = SavePicker,
) -> Claim:
    """Asks again, and says why, while an output is an input. Asks before replacing, and after a no, for a name."""
    typed, problem = suggestion, ""
    while True:
        path = _with_ending(await picker(title, typed, problem).reply(), suggestion)
        typed, problem = str(path), ""
        obstacles: list[Obstacle] = []  # a dialog cannot reply at once, so the policy is to list them
        try:
            if path_key(path) in state_of(node).being_saved:
                raise W2VError(f"{path} is still being saved.", "Try again in a moment, or choose another name.")
            claim = Claim(wanted := outputs(path), inputs(), obstacles.append)
            _require_ordinary(wanted)
        except W2VError as error:
            problem = str(error)
        else:
            with suppress(DismissedError):
                await confirm_replacing(title, obstacles)
                return claim


def _require_ordinary(outputs: Sequence[Output]) -> None:
    """A pipe could block for ever, and quitting would wait."""
    if others := [output.path for output in outputs if output.path.exists() and not output.path.is_file()]:
        raise W2VError(f"{others[0]} is not an ordinary file.", "Choose another name.")


def start_saving(node: DOMNode, claim: Claim, save: Callable[[Claim], Sequence[str] | None]) -> None:
    """`save` runs in the background and may return notes. Quitting waits for it."""
    state = state_of(node)
    state.being_saved.add(place := path_key(claim.path))

    def write() -> None:
        try:
            state.tell(" ".join([f"Saved {claim.path}.", *(save(claim) or [])]))
        except CancelledError:
            state.tell(f"Stopped. Nothing was written to {claim.path}.")
        finally:
            state.being_saved.discard(place)

    state.threads.start("save", write, must_finish=True)


@exchange
async def _save_figure(page: Page, finding: Finding) -> None:
    state, guarded = page.state, page.inputs().with_finding(finding)
    own_title = page.saved_figures.get(_key(finding), {}).get("title", "")

    def retitle(typed: str) -> None:
        nonlocal own_title
        own_title = typed.strip()

    def picker(heading: str, typed: str, problem: str) -> FigurePicker:
        return FigurePicker(heading, typed, problem, own_title, finding.figure().title, retitle)

    def outputs(path: Path) -> list[Output]:
        Claim([Output(path, PICTURE)], guarded, replace_any)  # that it is an input matters more than its ending
        figure_format(path)
        return [Output(path, PICTURE)]

    def save(claim: Claim) -> list[str]:
        with state.doing("drawing the figure"):
            numbers, notes = save_figure(finding, claim, guarded, own_title)
        page.saved_figures[_key(finding)] = {"output": str(claim.path), "title": own_title}
        for note in notes:
            state.tell(note, "warning")
        return [f"Its numbers are in {numbers}."] if numbers else []

    title = f"Save “{finding.subject[:36]}” as .pdf, .svg or .png"
    start_saving(page, await ask_where(page, title, finding.file_name(".pdf"), outputs, lambda: guarded, picker), save)


def _key(finding: Finding) -> tuple[str, ...]:
    return str(finding.asked_of), finding.subject, *finding.arguments


@exchange
async def save_numbers(page: Page, result: Result) -> None:
    def inputs() -> Inputs:
        return page.inputs().with_finding(result.finding) if result.finding else page.inputs()

    def save(claim: Claim) -> list[str]:
        with page.state.doing("saving the table"):
            claim.write(claim.path, result.table.as_csv_file())
            notes = apostrophe_notes(result.table.cells(), "The commands leave it out with --csv --verbatim.")
        return [f"It holds {counted(len(result.table.rows), 'row')}.", *notes]

    suggestion = file_name(result.subject, ".csv")
    claim = await ask_where(page, "Save the table", suggestion, lambda path: [Output(path, TABLE)], inputs)
    start_saving(page, claim, save)


@exchange
async def copy_table(page: Page, result: Result) -> None:
    text = await in_background(page, lambda: result.table.as_csv("\t"))
    copy(page, text, f"{counted(len(result.table.rows), 'row')}.", "s saves a file instead.")


@exchange
async def _save_model(page: Page, is_complete: bool, save: Callable[[Claim], None]) -> None:
    suggestion = "model.w2v" if is_complete else f"model.w2v{PARTIAL}"
    inputs = partial(inputs_of, page.state, saving_model=True)
    claim = await ask_where(page, "Save the model", suggestion, lambda path: [Output(path, MODEL)], inputs)
    start_saving(page, claim, save)


def _model_offers(page: Page) -> Offers:
    """The open model, and by another name a run that is not the open model and is not safe on disk."""
    opened, runs, offers = page.state.opened, page.state.runs, Offers()

    def save_run(run: Run) -> None:
        _save_model(page, bool(run.model and run.model.complete), partial(runs.save_as, run))

    def write(model: Model, claim: Claim) -> None:
        pin_scores(claim.path)
        claim.save_model(model, claim.path)

    if file := opened.file:
        model = file.embedding.model
        offers[f"Save the model, {file.path.name}, as…"] = partial(
            _save_model, page, model.complete, partial(write, model)
        )
    if runs.run and (runs.is_training or runs.is_unsaved or (opened.embedding and not file)):
        offers["Save the latest run as…" if file else "Save the model as…"] = partial(save_run, runs.run)
    return offers


def _result_offers(page: Page, result: Result) -> Offers:
    finding, offers = result.finding, Offers()
    if finding and finding.chart:
        offers["Save the figure, with its numbers…"] = partial(_save_figure, page, finding)
    offers["Save the numbers as CSV…"] = partial(save_numbers, page, result)
    offers["Copy the table"] = partial(copy_table, page, result)
    if finding:
        offers["Method and command…"] = lambda: page.app.push_screen(_method(page, finding))
    return offers


@exchange
async def offer_saves(page: Page, chosen: Result | None = None) -> None:
    """Of the result in view, and of the model. Where no panel has a result, the model comes first."""
    results = page.shown_results()
    offers, title = Offers() if chosen else _model_offers(page), "Save"
    if result := chosen or (results[0] if panel_results(page) or not offers else None):
        offers, title = _result_offers(page, result) | offers, f"Save: {result.title}"
    for other in [] if chosen else results:
        if other is not result and other.finding:
            offers.setdefault(f"Another result: {other.title}…", partial(offer_saves, page, other))
    if page.state.opened.embedding and not chosen:
        offers["Export: a study file, a web page or the vectors…"] = lambda: page.app.call_later(
            page.app.run_action, "export"
        )
    (await pick(title, offers))()


def _from_here(word: object) -> str:
    """A path within the working folder is made relative, so that a command still works when its study has moved."""
    path = Path(str(word))
    if not (path.is_absolute() and path.is_relative_to(here()) and os.path.lexists(path)):
        return str(word)
    relative = path.relative_to(here()).as_posix()  # which Windows reads too
    return f"./{relative}" if relative.startswith(("-", "~")) else relative


def _method(page: Page, finding: Finding) -> "Method":
    embedding, path = page.state.opened.embedding, finding.asked_of or page.model_path()
    is_limited = embedding and embedding.model.is_limited and path == page.state.opened.path
    limit = len(embedding.vocabulary) if embedding and is_limited and finding.takes_model else None
    lacks_file = finding.is_interim or (finding.takes_model and not (path and path.exists()))
    flags = {name: _from_here(value) for name, value in page.saved_figures.get(_key(finding), {}).items()}
    arguments = list(map(_from_here, finding.arguments))
    command = replace(finding, arguments=arguments).command(path and _from_here(path), limit=limit, **flags)
    return Method(finding.whole_method(), command, _NO_FILE if lacks_file else "")


class Method(Dialog[None]):
    """How a result was found, ready to copy into a paper."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("left,right", "app.focus_next"), Binding("q", "dismiss", "Close")]
    AUTO_FOCUS = "Button"

    def __init__(self, method: str, command: str, caveat: str = "") -> None:
        super().__init__("Method and command")
        self._caveat = caveat
        self._texts = {name: text for name, text in (("method", method), ("command", command)) if text}

    def body(self) -> ComposeResult:
        with VerticalScroll():
            yield Label(content(self._texts.get("method", "")))
            yield Label()
            command = self._texts.get("command")
            yield Label(content(command, "$text-accent") if command else "No command repeats this.")
            if command and self._caveat:
                yield Label(content(self._caveat, "$text-warning"))
        with Horizontal(classes="buttons"):
            for name in self._texts:
                yield Button(f"Copy the {name}", id=name, compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        name = str(event.button.id)
        copy(self, printable(self._texts[name]), f"the {name}.")
