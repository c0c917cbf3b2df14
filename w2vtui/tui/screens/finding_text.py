"""Asking where the open model's text is."""

from functools import partial

from textual.dom import DOMNode

from w2vtui.corpus.locations import is_missing, written_path
from w2vtui.display import listed
from w2vtui.errors import W2VError
from w2vtui.files.preferences import recall_list, remember_latest
from w2vtui.storage.paths import path_key
from w2vtui.storage.whereabouts import with_corpus
from w2vtui.tui.background import DismissedError, exchange, in_background, notify
from w2vtui.tui.dialogs.pickers import PathPicker
from w2vtui.tui.state.app_state import state_of
from w2vtui.vectors.embedding import Embedding

_WITHOUT_TEXT = "models without text"  # whose user chose to go on without it


@exchange
async def find_text(node: DOMNode, if_missing: bool = False) -> None:
    """With `if_missing`, as on opening a model, someone who has only the model is asked only once."""
    state = state_of(node)
    if not ((file := state.opened.file) and (record := file.embedding.record)):
        return
    sources, name = record.origin.sources, path_key(file.path)
    if if_missing and (not any(map(is_missing, sources)) or name in recall_list(_WITHOUT_TEXT)):
        return
    title = f"Where is {listed([written_path(source).name for source in sources], 2)}? Esc goes on without the text"
    typed = problem = ""
    while True:
        try:
            typed = str(await PathPicker(title, typed, problem).reply())
        except DismissedError:
            remember_latest(_WITHOUT_TEXT, name, 100)
            raise
        try:
            with state.doing("checking the text…"):
                model = await in_background(node, partial(with_corpus, file.embedding.model, file.path, [typed]))
            break
        except W2VError as error:
            problem = str(error)
    if state.opened.file is file:
        state.opened.open(Embedding(model), file.path)
    notify(node, "That is the model's text. Its place is remembered.")
