"""Exporting the open model, and its words for the lines of a file."""

from dataclasses import replace
from pathlib import Path

from w2vtui.analysis.exports import FORMATS, Export
from w2vtui.lists.saved_lists import made_for_model
from w2vtui.results.finding import file_name
from w2vtui.results.table import looks_like_formula
from w2vtui.storage.embedded_lines import lines_of
from w2vtui.storage.outputs import EXPORT, Claim, Output
from w2vtui.tui.background import exchange, in_background
from w2vtui.tui.dialogs.pickers import FilePicker
from w2vtui.tui.dialogs.questions import pick
from w2vtui.tui.dialogs.ticks import Ticks
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.saving import ask_where, start_saving
from w2vtui.tui.state.threads import ExportTask
from w2vtui.vectors.prediction import offers_baskets
from w2vtui.vectors.wording import Wording


@exchange
async def export_model(page: Page, matrix: str | None) -> None:
    exports = page.state.exports
    if (subject := page.state.subject()) is None:
        return

    embedding = subject.embedding
    formats = {name: kind for name, kind in FORMATS.items() if name != "recommendations" or offers_baskets(embedding)}
    if not page.state.opened.has_text:
        del formats["study"]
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
    with_text = False
    if name == "html" and page.state.opened.has_text:
        kinds = {"No text: only words, vectors and curves": False, "Passages too, with their documents' names": True}
        with_text = await pick("What does the page show of the text?", kinds)
    lists = None
    if name == "study" and (made := made_for_model()):
        lists = await Ticks("Which lists go with it?", {f"@{one}": one for one in made}, fewest=0).reply()

    def export(path: Path) -> Export:
        plain = Export(subject, path, name, matrix, verbatim=verbatim, with_text=with_text, lists=lists)
        if not FORMATS[name].reads_text:
            return plain
        scope = page.state.studies.scope_of(embedding)
        return replace(plain, fields_from=scope.fields_from, metadata=scope.metadata)

    def write(claim: Claim) -> list[str]:
        with exports.following(claim.path) as progress:
            return replace(export(claim.path), progress=progress).write(claim)

    suggestion = FORMATS[name].usual_name
    if FORMATS[name].reads_text and embedding.record and embedding.record.origin.name:  # a page's name is its heading
        suggestion = file_name(Path(embedding.record.origin.name).stem, FORMATS[name].ending)
    claim = await ask_where(page, "Export", suggestion, lambda path: export(path).outputs(), page.inputs)
    start_saving(page, claim, write)


@exchange
async def tokenize_file(page: Page) -> None:
    if (embedding := page.state.opened.embedding) is None:
        return
    source = (await FilePicker("Open a file with one text on each line").reply()).absolute()
    inputs = page.inputs().with_file(source, "the file of texts")
    title, name = f"Save the words of each line of {source.name}", f"{source.stem}.tokens.txt"
    claim = await ask_where(page, title, name, lambda path: [Output(path, EXPORT)], lambda: inputs)

    def write(claim: Claim) -> list[str]:
        with page.state.exports.following(claim.path) as progress, claim.writing(claim.path) as file:
            for words in Wording(embedding).words(lines_of(source)):
                progress(0)
                file.write(f"{' '.join(words)}\n".encode())
        return []

    start_saving(page, claim, write)
