"""Stop words, and titles for items."""

from dataclasses import replace
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.files.streams import read_small_text
from w2vtui.model.model import Model
from w2vtui.settings import Settings
from w2vtui.tables.cells import item_token
from w2vtui.tables.opening import read_table
from w2vtui.tables.table import heading_key
from w2vtui.tokenizers import Tokenizer

_TITLE_HEADINGS = ("title", "label", "name")


def stop_words(settings: Settings) -> frozenset[str]:
    """Spelled as the corpus is. A line that starts with "# " is a comment."""
    if not settings.stop_words:
        return frozenset()
    lines = [line for line in read_small_text(Path(settings.stop_words)).split("\n") if not line.startswith("# ")]
    return frozenset(Tokenizer.of(settings).tokens("\n\n".join(lines)))


def with_labels(model: Model, path: Path) -> Model:
    return replace(model, vocabulary=replace(model.vocabulary, labels=read_labels(path, model.vocabulary.words)))


def read_labels(path: Path, words: list[str]) -> list[str]:
    """A title for each word, or "". IDs come first; titles are second, unless a heading says otherwise."""
    rows = read_table(path, _TITLE_HEADINGS)
    headings = [heading_key(heading) for heading in rows.headings]
    named = next((headings.index(name) for name in _TITLE_HEADINGS if name in headings), None)
    first = next((at for at, heading in enumerate(headings) if heading and at != named), len(headings))
    title = first + 1 if named is None else named
    if max(first, title) >= len(headings):
        raise W2VError(f"{path} needs two columns: an ID and its title.")
    titles = {item_token(cells[first]): " ".join(cells[title].split()) for _, cells in rows.all_cells()}
    respelled = {
        Tokenizer("words", cased, version).normalise(item): text
        for cased in (False, True)
        for version in (1, 2)
        for item, text in titles.items()
    }
    labels = [titles.get(word) or respelled.get(word, "") for word in words]
    if not any(labels):
        raise W2VError(
            f"No ID in {path} is in the vocabulary.", f"Its first column must hold IDs such as {words[0]!r}."
        )
    return labels
