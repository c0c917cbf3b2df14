"""Short exchanges with the user that more than one page starts: downloads, question sets and the cache."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from w2vtui.corpus.samples import FOLDER, samples
from w2vtui.display import byte_size, listed
from w2vtui.errors import explain
from w2vtui.files import cache_space
from w2vtui.files.catalog import CATALOG, Download, fetch, locate
from w2vtui.files.folders import cache_folder
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.tui.background import Background, exchange, in_background, notify
from w2vtui.tui.dialogs.questions import Confirm, confirm, offer_menu, pick
from w2vtui.tui.screens.page import Page

if TYPE_CHECKING:
    from w2vtui.evaluation.question_sets import QuestionSet


def download(page: Page, entry: Download, then: Callable[[], object]) -> None:
    """Asks first, unless the file is here already."""

    background = Background(page.app)

    def progress(share: float) -> None:
        background.check()
        page.state.activity = f"downloading {entry.name} {share:.0%}"

    def work() -> None:
        try:
            fetch(entry, progress)
        finally:
            page.state.activity = ""

    def start(yes: bool | None) -> None:
        if yes:
            background.start(work, lambda _: then())

    if entry.is_here:
        start(True)
    else:
        page.app.push_screen(Confirm(f"Download {entry.name}?", f"{entry.summary()}.", "Download"), start)


def choose_questions(page: Page, then: Callable[["QuestionSet"], object], sources: Sequence[str] = ()) -> None:
    from w2vtui.evaluation.set_files import UnclearColumnsError
    from w2vtui.evaluation.tasks import read_set
    from w2vtui.tui.dialogs.pickers import FilePicker, FolderPicker, pick

    def loaded(questions: "QuestionSet") -> None:
        for note in questions.notes:
            notify(page, note, "warning")
        then(questions)

    def load(name: str, columns: Sequence[str] = ()) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, UnclearColumnsError):
                ways = {f"Score {way}": partial(load, name, chosen) for way, chosen in error.choices.items()}
                offer_menu(page.app, f"Which columns of {Path(name).name}?", ways)
            else:
                notify(page, explain(error), "error")

        Background(page.app).start(lambda: read_set(locate(name), columns), loaded, failed)

    def load_own(path: Path) -> None:
        remember_latest("questions", str(path), 5)
        load(str(path))

    choices: dict[str, Callable[[], object]] = {
        f"{entry.name:<18} {entry.description if entry.is_here else entry.summary()}": partial(
            download, page, entry, partial(load, entry.name)
        )
        for entry in CATALOG.values()
        if entry.kind == "questions"
    }
    choices |= {
        f"{path.name:<18} {path.parent}": partial(load_own, path)
        for path in map(Path, recall_list("questions"))
        if path.exists()
    }
    for sample in filter(None, map(samples().get, sources)):
        if sample.analogies:
            choices = {
                f"The analogies of {sample.name} (synthetic)": partial(load, str(FOLDER / sample.analogies)),
                **choices,
            }
    choices["A file of your own…"] = lambda: pick(page.app, FilePicker("Open a set of questions"), load_own)
    choices["A folder of analogies (BATS)…"] = lambda: pick(page.app, FolderPicker("Open a BATS folder"), load_own)
    offer_menu(page.app, "Score on which questions?", choices)


@exchange
async def manage_cache(node: DOMNode) -> None:
    from w2vtui.experiments import run_index

    sizes = await in_background(node, cache_space.sizes)
    rebuilt = byte_size(sum(sizes[kind] for kind in cache_space.REBUILT))
    choices: dict[str, Sequence[str]] = {f"{rebuilt:>8}  Clear what can be made again": cache_space.REBUILT}
    choices |= {f"{byte_size(size):>8}  Clear {cache_space.KINDS[kind]}": [kind] for kind, size in sizes.items()}
    kinds = await pick(f"Cache: {byte_size(sum(sizes.values()))} in {cache_folder()}", choices)
    if needing := await in_background(node, lambda: run_index.models_that_need(kinds)):
        names = listed([model.name for model in needing])
        question = f"The cache has the only copy of the text of {names}. Passages and resuming need it."
        if not await confirm("Clear the copies?", question, "Clear", risky=True):
            return
    freed = await in_background(node, lambda: run_index.clear_cache(kinds), must_finish=True)
    notify(node, f"Freed {byte_size(freed)}.")
