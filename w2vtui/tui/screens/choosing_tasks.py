"""Asking what to score on: the user's own lists, a field of the documents, or a set of questions."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from w2vtui.corpus.census import FieldCensus
from w2vtui.corpus.samples import FOLDER, samples
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.catalog import CATALOG, Download, locate
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.lists.saved_lists import overview, saved_lists
from w2vtui.tui.background import in_background, notify
from w2vtui.tui.dialogs.pickers import FilePicker, FolderPicker, PathPicker
from w2vtui.tui.dialogs.questions import pick, pick_or_type
from w2vtui.tui.dialogs.ticks import Ticks
from w2vtui.tui.screens.page import Page
from w2vtui.tui.screens.shared_actions import download
from w2vtui.tui.typed_paths import existing_paths

if TYPE_CHECKING:
    from w2vtui.evaluation.fields import FieldTask
    from w2vtui.evaluation.hit_rate import HitRate
    from w2vtui.evaluation.question_sets import QuestionSet

Other = TypeVar("Other")
Source = Download | Path | PathPicker | None  # None for the saved lists
_OWN_FILE = "A file of your own…"


def _sources(corpora: Sequence[str], others: Mapping[str, Other]) -> dict[str, Source | Other]:
    sets: dict[str, Source | Other] = {}
    for sample in filter(None, map(samples().get, corpora)):
        if sample.analogies:
            sets[f"The analogies of {sample.name} (synthetic)"] = FOLDER / sample.analogies
    names = listed([f"@{name}" for name in saved_lists()], 3) or "none is saved yet"
    sets |= {f"Your word lists…   How well the vectors part them: {names}": None, **others}
    for entry in CATALOG.values():
        if entry.kind == "questions":
            sets[f"{entry.name:<18} {entry.description if entry.is_here else entry.summary()}"] = entry
    for path in filter(Path.exists, map(Path, recall_list("questions"))):
        sets[f"{path.name:<18} {path.parent}"] = path
    sets[_OWN_FILE] = FilePicker("Open a set of questions")
    sets["A folder of analogies (BATS)…"] = FolderPicker("Open a BATS folder")
    return sets


async def _choose_source(corpora: Sequence[str], others: Mapping[str, Other]) -> Source | Other:
    chosen, typed = await pick_or_type("Score on which questions?", _sources(corpora, others), _OWN_FILE)
    if not typed:
        return chosen
    paths = existing_paths(typed)
    return paths[0].absolute() if paths else PathPicker("Open a set of questions", typed, "There is no such file.")


async def _choose_lists(page: Page) -> "QuestionSet":
    from w2vtui.evaluation.lists import read_lists

    rows = (await in_background(page, overview)).rows
    choices = {
        f"{f'@{name}':<16} {counted(size, 'word')}: {words}": f"@{name}" for name, size, words, _ in rows if size
    }
    if len(choices) < 2:
        raise W2VError(
            f"This needs two saved lists, and there is {'one' if choices else 'none'}.",
            "Make them under Lists, in Explore's menu.",
        )
    names = await Ticks("Part which lists?", choices, fewest=2).reply()
    return await in_background(page, lambda: read_lists(names))


async def _choose_field(page: Page, read_fields: Callable[[], list[FieldCensus]]) -> "FieldTask":
    from w2vtui.evaluation.fields import FieldTask

    choices = {
        f"{field.name:<18} {field.summary()}": FieldTask(field.name)
        for field in await in_background(page, read_fields)
        if field.distinct > 1 and (field.is_ordered or max(field.values.values()) > 1)
    }
    if not choices:
        raise W2VError("The documents have no field to predict.", "Press f, on Setup or Scores, to give them some.")
    return await pick("Predict which field?", choices)


async def _open(page: Page, chosen: Source) -> "QuestionSet":
    from w2vtui.evaluation.set_files import UnclearColumnsError
    from w2vtui.evaluation.tasks import read_set

    if chosen is None:
        return await _choose_lists(page)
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


async def choose_questions(page: Page) -> "QuestionSet":
    """What is cheap enough to ask of a run as it trains, which a field is not."""
    return await _open(page, await _choose_source((), {}))


async def choose_hit_rate(objectives: Sequence[str | None]) -> "HitRate | None":
    """For models of items with these objectives. None if they are to be scored on something else."""
    from w2vtui.evaluation.hit_rate import HitRate

    predicted = {"Held-out items, predicted from the basket (recommend@10)": HitRate(10, predicts=True)}
    others = {"Held-out items, by likeness alone (hit@10)": HitRate(10), "Your lists, a field, or questions…": None}
    return await pick("Score by what?", others if "hierarchical" in objectives else {**predicted, **others})


async def choose_task(
    page: Page, read_fields: Callable[[], list[FieldCensus]], corpora: Sequence[str] = ()
) -> "QuestionSet | FieldTask":
    """`read_fields` may be slow, and is called only if a field is wanted."""
    chosen = await _choose_source(
        corpora, {"A field…           How well they predict it, such as an author": read_fields}
    )
    return await (_choose_field(page, chosen) if callable(chosen) else _open(page, chosen))
