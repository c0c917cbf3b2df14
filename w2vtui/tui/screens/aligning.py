"""Turning the open model into another's space."""

from pathlib import Path

from w2vtui.analysis.alignment import align, inputs_of_alignment
from w2vtui.analysis.question import Subject
from w2vtui.errors import UsageError
from w2vtui.experiments.run_index import pin_scores
from w2vtui.settings import Option
from w2vtui.storage.outputs import MODEL, Inputs, Output
from w2vtui.tui.background import in_background, notify
from w2vtui.tui.dialogs.form import Form
from w2vtui.tui.dialogs.questions import Confirm
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.saving import ask_where
from w2vtui.vectors.embedding import Embedding

_OPTIONS = {
    "into": Option("the model or vector file whose space to turn this one into", path=True),
    "dictionary": Option("this model's words with the other's (default: the words that they share)", path=True),
}


def _files(into: str = "", dictionary: str = "") -> tuple[str, Path | None]:
    if not into:
        raise UsageError("Fill in “into”.")
    if missing := [name for name in (into, dictionary) if name and not Path(name).is_file()]:
        raise UsageError(f"There is no file {missing[0]}.")
    return str(Path(into).absolute()), Path(dictionary) if dictionary else None


async def align_open_model(page: Page, first: Subject) -> str:
    """Shows the precision, then saves and opens the result. Returns the other model's file."""
    other, dictionary = await Form("Align with another model", _OPTIONS, {}, _files).reply()
    with page.state.doing("aligning"):
        second = await in_background(page, lambda: first.beside(other, lambda _: None))
        finding = await in_background(page, lambda: align(first, second, dictionary))
    await Confirm("Aligned", " ".join([finding.summary, *finding.notes]), "Save and open").reply()

    def inputs() -> Inputs:
        ours, theirs = page.inputs(), inputs_of_alignment(first, second, dictionary)
        files, sources = [*ours.files, *theirs.files], [*ours.sources, *theirs.sources]
        return Inputs(files, sources, ours.documents | theirs.documents)

    claim = await ask_where(page, "Save the aligned model", "aligned.w2v", lambda path: [Output(path, MODEL)], inputs)

    def save() -> None:
        pin_scores(claim.path)
        claim.save_model(finding.details, claim.path)

    await in_background(page, save, must_finish=True)
    page.state.opened.open(Embedding(finding.details), claim.path.absolute())
    notify(page, f"Saved {claim.path}. The answers are now words of {Path(other).name}.")
    return other
