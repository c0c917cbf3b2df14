"""The small files that a user gives beside a corpus: titles for items, and spellings that count as one."""

from dataclasses import replace
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.model.model import Model
from w2vtui.tables.cells import item_token
from w2vtui.tables.detection import read_table
from w2vtui.tables.input_table import heading_key
from w2vtui.terms import Terms
from w2vtui.tokenizers import Tokenizer

_TITLE_HEADINGS = ("title", "label", "name")
_HEADINGS = (
    {"from", "old", "variant", "spelling", "original", "source", "word", "find", "before", "historical"},
    {"to", "new", "standard", "normalised", "normalized", "replacement", "replace", "target", "after", "modern"},
)


def with_labels(model: Model, path: Path) -> Model:
    return replace(model, vocabulary=replace(model.vocabulary, labels=read_labels(path, model.vocabulary.words)))


def read_labels(path: Path, words: list[str], encoding: str = "utf-8") -> list[str]:
    """A title for each word, or "". IDs come first; titles are second, unless a heading says otherwise."""
    rows = read_table(path, _TITLE_HEADINGS, encoding=encoding)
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


def read_replacements(path: Path, terms: Terms, notes: list[str], encoding: str = "utf-8") -> dict[str, str]:
    """Each spelling and the word that it ends as, both spelled as the corpus is."""
    table: dict[str, str] = {}
    for number, (line, cells) in enumerate(read_table(path, encoding=encoding).all_cells()):
        cells = [cell.strip() for cell in cells if cell.strip()]
        cells = cells[0].split() if len(cells) == 1 else cells[:2]
        if (
            not number
            and len(cells) == 2
            and all(set(cell.lower().split()) & known for cell, known in zip(cells, _HEADINGS, strict=True))
        ):
            notes.append(f"Line {line} of {path.name} was taken for its header.")
        elif cells:
            tokens = [terms.tokens(cell) for cell in cells]
            if [len(found) for found in tokens] != [1, 1]:
                raise W2VError(
                    f"Line {line:,} of {path} is not two single words.", "Write a spelling, then its replacement."
                )
            (old,), (new,) = tokens
            if old != new and table.setdefault(old, new) != new:
                raise W2VError(f"Line {line:,} of {path} gives {old!r} a second replacement.", "Keep one of them.")
    if not table:
        raise W2VError(f"{path} has no replacements.", "Write a spelling, then its replacement: shew,show.")
    return {old: _final(old, table, path) for old in table}


def _final(word: str, table: dict[str, str], path: Path) -> str:
    for _ in range(len(table) + 1):
        if word not in table:
            return word
        word = table[word]
    raise W2VError(f"In {path}, the replacements of {word!r} lead back to it.", "Choose one spelling to end with.")
