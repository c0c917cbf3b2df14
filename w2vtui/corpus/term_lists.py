"""The file of --terms, and what a corpus has of it."""

from pathlib import Path

from w2vtui import limits
from w2vtui.corpus.corpus import Corpus
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.files.streams import has_suffix, read_small_text
from w2vtui.lists.list_text import list_in_table, words_in
from w2vtui.model.record import word_of
from w2vtui.results.table import Table
from w2vtui.tables.detection import TABLE_SUFFIXES
from w2vtui.terms import spellings_of
from w2vtui.tokenizers import Tokenizer


def _terms_in_text(text: str) -> list[str]:
    """One a line, since a term may hold commas. What follows a tab is a remark or a count."""
    lines = [line.strip() for line in text.splitlines()]
    lines = [line for line in lines if line and line != "#" and not line.startswith("# ")]
    if len(lines) == 1 and lines[0].count(", ") > 1:
        return words_in(lines[0])
    cells = (line.partition("\t")[0].strip() for line in lines)
    return [cell[1:-1].replace('""', '"') if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def read_terms(path: Path) -> list[str]:
    """As they are written there."""
    is_table = has_suffix(path.name, *TABLE_SUFFIXES)
    terms = list_in_table(path).words if is_table else _terms_in_text(read_small_text(path))
    if not terms:
        raise W2VError(f"{path} has no terms.", "Put one on each line.")
    if len(longest := max(terms, key=len)) > limits.TERM_CHARACTERS:
        raise W2VError(
            f"In {path}, “{longest[:40]}…” has over {limits.TERM_CHARACTERS} characters, the limit for a term.",
            "Put one term on each line.",
        )
    return list(dict.fromkeys(terms))


def uses_of_terms(terms: list[str], corpus: Corpus, tokenizer: Tokenizer) -> dict[str, int]:
    """Commonest first. Terms that are one word, as in another case, are listed once."""
    counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True))
    counts |= {old: counts.get(new, 0) for old, new in corpus.origin.replacements.items() if old in counts}
    uses: dict[str, tuple[str, int]] = {}
    for term in terms:
        words = list(map(word_of, spellings_of(term, tokenizer)))
        uses.setdefault(words[0], (term, sum(counts.get(word, 0) for word in words)))
    return dict(sorted(uses.values(), key=lambda pair: -pair[1]))


def about_terms(corpus: Corpus) -> list[str]:
    """A note that is told but never stored, for a model says nothing of the terms that its text lacks."""
    uses = corpus.term_uses
    if not (missing := [term for term, count in uses.items() if not count]):
        return []
    return [f"The text lacks {len(missing):,} of {counted(len(uses), 'term')}: {listed(missing, 10)}."]


def table_of_terms(corpus: Corpus) -> Table:
    return Table(("term", "count"), list(corpus.term_uses.items()))
