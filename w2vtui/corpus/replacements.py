"""A table of spellings that count as one word."""

from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.tables.opening import read_table
from w2vtui.tokenizers import Tokenizer

_HEADINGS = (
    {"from", "old", "variant", "spelling", "original", "source", "word", "find", "before", "historical"},
    {"to", "new", "standard", "normalised", "normalized", "replacement", "replace", "target", "after", "modern"},
)


def read_replacements(path: Path, tokenizer: Tokenizer, notes: list[str]) -> dict[str, str]:
    """Each spelling and the word that it ends as, both spelled as the corpus is."""
    table: dict[str, str] = {}
    for number, (line, cells) in enumerate(read_table(path).all_cells()):
        cells = [cell.strip() for cell in cells if cell.strip()]
        cells = cells[0].split() if len(cells) == 1 else cells[:2]
        if (
            not number
            and len(cells) == 2
            and all(set(cell.lower().split()) & known for cell, known in zip(cells, _HEADINGS, strict=True))
        ):
            notes.append(f"Line {line} of {path.name} was taken for its header.")
        elif cells:
            tokens = [tokenizer.tokens(cell) for cell in cells]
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
