"""Reads sets of questions, as they are distributed and as people save them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from w2vtui.errors import W2VError
from w2vtui.evaluation.kinds import READERS, bats
from w2vtui.evaluation.kinds.analogies import AnalogySet
from w2vtui.evaluation.kinds.base import QuestionSet
from w2vtui.evaluation.kinds.pairs import PairSet
from w2vtui.evaluation.set_table import FORMATS, read_set_table

__all__ = ["COLUMN_CHOICES", "AnalogySet", "PairSet", "QuestionSet", "longer_name", "read_set", "with_set"]

COLUMN_CHOICES = "RATING; WORD,WORD,RATING; CATEGORY,WORD; CATEGORY,WORDS,OUTLIERS; or A,B,C,D"


def read_set(path: Path, columns: Sequence[str] = ()) -> QuestionSet:
    """`columns`, by heading or by number from 1, settle what the headings leave open."""
    if path.is_dir():
        return replace(bats.read_folder(path), path=path.resolve())
    table = read_set_table(path, columns)
    for read in READERS:
        if questions := read(table):
            # Other columns make other questions, whose scores must not pass for the file's own.
            name = f"{questions.name}:{','.join(columns)}" if columns else questions.name
            return replace(questions, name=name, path=path.resolve(), columns=tuple(columns))
    if columns:
        raise W2VError(
            f"Columns {','.join(columns)} of {path} make no questions.", f"--columns takes {COLUMN_CHOICES}."
        )
    raise W2VError(f"{path} has no questions.", FORMATS)


def with_set(sets: Sequence[QuestionSet], added: QuestionSet) -> list[QuestionSet]:
    """A set replaces an earlier reading of its own file. One from another file keeps its name."""
    others = [other for other in sets if other.path != added.path]
    is_taken = any(other.name == added.name for other in others)
    return [*others, replace(added, name=longer_name(added.path)) if is_taken and added.path else added]


def longer_name(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
