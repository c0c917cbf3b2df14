"""Asking for a list of words: a saved one, a file, or words typed on the spot."""

from w2vtui.analysis.association import with_commas
from w2vtui.errors import W2VError
from w2vtui.lists.saved_lists import find_list, overview
from w2vtui.tui.dialogs.pickers import FilePicker
from w2vtui.tui.dialogs.questions import ask, pick_or_type
from w2vtui.tui.typed_paths import existing_paths, is_folder
from w2vtui.vectors.query_syntax import word_list


def _typed_list(text: str) -> str:
    if len(words := word_list(text)) < 2:
        raise W2VError("Give two or more words; eight or more is usual.")
    return with_commas(words)


async def pick_list(title: str, earlier: str = "") -> str:
    """The list as a command takes it."""
    saved = {f"@{name}  {begins}": f"@{name}" for name, _, begins, _ in overview().rows}
    choices = {"Type the words…": "words", "A file of words…": "file", **saved}
    given, typed = await pick_or_type(title, choices, "Type the words…")
    if typed and (paths := existing_paths(typed)) and not is_folder(paths[0]):
        return str(paths[0].absolute())
    if given == "words":
        earlier = earlier if "," in earlier and not find_list(earlier) else ""
        if len(word_list(typed)) < 2:
            typed = await ask(title, "Words, with commas between them", typed or earlier, _typed_list)
        return _typed_list(typed)
    return str((await FilePicker(title).reply()).absolute()) if given == "file" else given
