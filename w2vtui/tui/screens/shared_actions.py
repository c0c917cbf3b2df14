"""Short exchanges with the user that more than one page starts: downloads, question sets and the cache."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual.dom import DOMNode

from w2vtui.corpus.samples import FOLDER, samples
from w2vtui.display import byte_size, listed
from w2vtui.files import cache_space
from w2vtui.files.catalog import CATALOG, Download, fetch, locate
from w2vtui.files.folders import cache_folder
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.tui.background import SupersededError, exchange, in_background, notify
from w2vtui.tui.dialogs.pickers import FilePicker, FolderPicker, PathPicker
from w2vtui.tui.dialogs.questions import Confirm, confirm, pick, pick_or_type
from w2vtui.tui.screens.page import Page
from w2vtui.tui.typed_paths import existing_paths

if TYPE_CHECKING:
    from w2vtui.evaluation.question_sets import QuestionSet

_OWN_FILE = "A file of your own…"


async def download(page: Page, entry: Download) -> None:
    """Asks first, unless the file is here already. A no ends the exchange."""
    state = page.state

    def progress(share: float) -> None:
        if state.threads.is_closing:
            raise SupersededError
        state.activity = f"downloading {entry.name} {share:.0%}"

    def work() -> None:
        with state.doing(f"downloading {entry.name}"):
            fetch(entry, progress)

    if not entry.is_here:
        await Confirm(f"Download {entry.name}?", f"{entry.summary()}.", "Download", risky=True).reply()
        await in_background(page, work)


def _question_sets(sources: Sequence[str]) -> dict[str, Download | Path | PathPicker]:
    sets: dict[str, Download | Path | PathPicker] = {}
    for sample in filter(None, map(samples().get, sources)):
        if sample.analogies:
            sets[f"The analogies of {sample.name} (synthetic)"] = FOLDER / sample.analogies
    for entry in CATALOG.values():
        if entry.kind == "questions":
            sets[f"{entry.name:<18} {entry.description if entry.is_here else entry.summary()}"] = entry
    for path in filter(Path.exists, map(Path, recall_list("questions"))):
        sets[f"{path.name:<18} {path.parent}"] = path
    sets[_OWN_FILE] = FilePicker("Open a set of questions")
    sets["A folder of analogies (BATS)…"] = FolderPicker("Open a BATS folder")
    return sets


async def choose_questions(page: Page, sources: Sequence[str] = ()) -> "QuestionSet":
    from w2vtui.evaluation.set_files import UnclearColumnsError
    from w2vtui.evaluation.tasks import read_set

    chosen, typed = await pick_or_type("Score on which questions?", _question_sets(sources), _OWN_FILE)
    if typed:
        paths = existing_paths(typed)
        chosen = (
            paths[0].absolute() if paths else PathPicker("Open a set of questions", typed, "There is no such file.")
        )
    if isinstance(chosen, Download):
        await download(page, chosen)
        path = await in_background(page, lambda: locate(chosen.name))
    else:
        path = chosen if isinstance(chosen, Path) else (await chosen.reply()).absolute()
        if path.parent != FOLDER:
            remember_latest("questions", str(path), 5)
    try:
        questions = await in_background(page, lambda: read_set(path))
    except UnclearColumnsError as error:
        ways = {f"Score {way}": columns for way, columns in error.choices.items()}
        columns = await pick(f"Which columns of {path.name}?", ways)
        questions = await in_background(page, lambda: read_set(path, columns))
    for note in questions.notes:
        notify(page, note, "warning")
    return questions


@exchange
async def manage_cache(node: DOMNode) -> None:
    from w2vtui.experiments import run_cleanup

    sizes = await in_background(node, cache_space.sizes)
    rebuilt = byte_size(sum(sizes[kind] for kind in cache_space.REBUILT))
    choices: dict[str, Sequence[str]] = {f"{rebuilt:>8}  Clear what can be made again": cache_space.REBUILT}
    choices |= {f"{byte_size(size):>8}  Clear {cache_space.KINDS[kind]}": [kind] for kind, size in sizes.items()}
    kinds = await pick(f"Cache: {byte_size(sum(sizes.values()))} in {cache_folder()}", choices)
    if needing := await in_background(node, lambda: run_cleanup.models_that_need(kinds)):
        names = listed([model.name for model in needing])
        question = f"The cache has the only copy of the text of {names}. Passages and resuming need it."
        if not await confirm("Clear the copies?", question, "Clear", risky=True):
            return
    freed = await in_background(node, lambda: run_cleanup.clear_cache(kinds), must_finish=True)
    notify(node, f"Freed {byte_size(freed)}.")
