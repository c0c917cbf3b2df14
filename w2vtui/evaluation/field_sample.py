"""The questions that a field makes: a bounded sample of documents, their values, and passages of each."""

import re
from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import DATE, number
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import Column, Fields
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.field_units import FEWEST_UNITS, Codes, nesting_field, originals, units_in_each
from w2vtui.evaluation.intervals import Numbers
from w2vtui.model.vocabulary import ID_MASK

PASSAGE = 200  # tokens. A whole novel gives its author away to any vectors at all.
FOLDS = 5
_MOST_PASSAGES = 4000  # the baseline solves for them all at once
_MOST_CATEGORIES = 100
_MOST_CODES = 20  # so few distinct numbers, each much used, are labels or grades
_COMPARED_TOKENS = 2**24  # of all the documents, in the search for copies
_MOSTLY = 0.8  # of the documents, which must have numbers or dates for the rest to count as blank
_WRITTEN_DATE = re.compile(r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d? [A-Za-z]{3} \d{4}|[A-Za-z]{3} \d\d?, \d{4})( .*)?")
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|code))$|[a-z](ID|Id|Code)$")


@dataclass(frozen=True, eq=False)
class FieldSample:
    documents: Codes
    values: Numbers  # by document: its category's number, or else its rank
    categories: list[str]  # none for numbers and dates
    units: Codes  # by document; a unit is held out whole
    unit_field: str
    owners: Codes  # by passage: its document's place in the sample
    passages: list[NDArray[np.uint32]]  # their ids, with flags
    notes: list[str]

    def folds(self) -> Codes:
        """Each document's fold. Units are dealt out in order of value, so that every fold has some of each."""
        means = np.bincount(self.units, self.values) / np.bincount(self.units)
        order = np.lexsort((np.random.default_rng(0).permutation(len(means)), means))
        return np.asarray(np.argsort(order)[self.units] % FOLDS)


def _written_dates(field: str, written: list[str], places: Codes) -> Numbers:
    """The order of dates such as 31/1/2024. Raises if it depends on whether the day or the month comes first."""
    import pyarrow as pa

    from w2vtui.corpus.event_times import FoundTimes, Times, sort_keys

    found = FoundTimes(Times(pa.array(written)), f"the field {field}", "document", (places + 1).astype(np.uint32))
    steps = sort_keys([found], decimal_comma=False)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return np.asarray(end.value, float)


def _amounts(field: str, written: list[str], uses: Codes, places: Codes) -> Numbers | None:
    """Numbers that sort as the values do, NaN for the odd one of another kind. None if they are not ordered."""
    enough = _MOSTLY * uses.sum()
    amounts = np.array(list(map(number, written)), float)
    if uses[~np.isnan(amounts)].sum() >= enough:
        return amounts
    # ISO dates sort as text does, even where some give only a year or a month.
    is_date = np.array([bool(DATE.fullmatch(value)) or (len(value) == 4 and value.isdecimal()) for value in written])
    if uses[is_date].sum() >= enough:
        order = np.unique([value.replace("T", " ")[:26] for value in written], return_inverse=True)[1]
        return np.where(is_date, order, np.nan)
    is_date = np.array([bool(_WRITTEN_DATE.fullmatch(value)) for value in written])
    if uses[is_date].sum() >= enough:
        amounts[:] = np.nan
        amounts[is_date] = _written_dates(field, list(compress(written, is_date)), places[is_date])
        return amounts
    return None


def _values(field: str, written: list[str], uses: Codes, places: Codes) -> tuple[Numbers, list[str]]:
    """A number for each distinct value, and the names of the categories, if they are such."""
    may_be_ordered = (len(written) > _MOST_CODES or uses.sum() < 5 * len(written)) and not _IDENTIFIER.search(field)
    if may_be_ordered and (amounts := _amounts(field, written, uses, places)) is not None:
        return amounts, []
    spellings: dict[str, int] = {}
    codes = np.array([spellings.setdefault(value.casefold(), len(spellings)) for value in written])
    return codes.astype(float), [written[at] for at in np.unique(codes, return_index=True)[1].tolist()]


def _drawn(values: Numbers, has_categories: bool) -> Codes:
    """The places of a sample. Each category counts equally in the score, so they take turns."""
    order = np.random.default_rng(0).permutation(len(values))
    if has_categories:
        codes = values.astype(np.intp)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_CATEGORIES]
        order = order[np.isin(codes[order], commonest)]
        order = order[np.argsort(codes[order], kind="stable")]
        turns = np.arange(len(order)) - np.searchsorted(codes[order], codes[order])
        order = order[np.argsort(turns, kind="stable")]
    return np.sort(order[:_MOST_PASSAGES])


def _cut(ids: NDArray[np.uint32], most: int) -> list[NDArray[np.uint32]]:
    """Passages from the middles of equal parts of a document."""
    count = min(max(len(ids) // PASSAGE, 1), most)
    starts = (max((2 * at + 1) * len(ids) // (2 * count) - PASSAGE // 2, 0) for at in range(count))
    return [ids[start : start + PASSAGE] for start in starts]


def _too_few(field: str, found: str) -> W2VError:
    return W2VError(
        f"There is too little to predict {field} from: {found}.",
        f"It takes {FEWEST_UNITS} different documents, and two values that two of them each have. Try another field.",
    )


def _valued(column: Column, field: str, chosen: Codes, notes: list[str]) -> tuple[Codes, Numbers, list[str]]:
    """Those of some documents that have a value; its category's number, or its rank; and the categories."""
    valued = chosen[column.codes[chosen] > 0]
    if len(valued) < FEWEST_UNITS:
        raise _too_few(field, f"{counted(len(valued), 'document')} with a value")
    used, firsts, code_of, uses = np.unique_all(column.codes[valued])
    of_code, categories = _values(field, [column.values[code] for code in used.tolist()], uses, valued[firsts])
    values = of_code[code_of]
    valued, values = valued[~np.isnan(values)], values[~np.isnan(values)]
    if blank := len(chosen) - len(valued):
        lack = "blank" if categories else "blank, or no number or date"
        notes.append(f"Left out: {counted(blank, 'document')} whose {field} is {lack}.")
    if not np.ptp(values):
        raise _too_few(field, "every document has the same")
    if not categories:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        values = (np.cumsum(ties) - ties / 2)[places] / len(values)
    return valued, values, categories


def field_sample(corpus: Corpus, documents: Documents, is_chosen: NDArray[np.bool_], field: str) -> FieldSample:
    """It depends on the text alone, so every model of one text is asked the same questions."""
    notes: list[str] = []
    others = dict(documents.fields.columns)
    chosen = np.flatnonzero(is_chosen & (np.diff(documents.starts) > 0))
    chosen, values, categories = _valued(others.pop(field), field, chosen, notes)
    unit_field, units = nesting_field(Fields(len(documents), others).taken(chosen), values, not categories)
    if unit_field:
        notes.append(f"For {field}, each {unit_field} was held out whole.")

    def ids_of(at: int) -> NDArray[np.uint32]:
        return corpus.as_read.ids[documents.starts[chosen[at]] : documents.starts[chosen[at] + 1]]

    drawn = _drawn(values, bool(categories))
    if len(drawn) < len(chosen):
        notes.append(f"For {field}, {len(drawn):,} of {len(chosen):,} documents were sampled.")
    kept = drawn[originals([ids_of(at)[: _COMPARED_TOKENS // len(drawn)] & np.uint32(ID_MASK) for at in drawn])]
    if copies := len(drawn) - len(kept):
        notes.append(f"Left out of {field}, as copies or near-copies of others: {counted(copies, 'document')}.")
    if categories:
        kept = kept[units_in_each(units[kept], values[kept]) > 1]
    values, units = values[kept], np.unique(units[kept], return_inverse=True)[1]
    if (count := len(set(units.tolist()))) < FEWEST_UNITS or not np.ptp(values):
        found = counted(count, f"different {unit_field or 'document'}")
        raise _too_few(field, f"{found} whose value another shares" if categories else found)
    if categories:
        present = np.unique(values).astype(np.intp)
        if rare := [categories[at] for at in np.setdiff1d(np.arange(len(categories)), present).tolist()]:
            why = f"with one {unit_field or 'document'}"
            why += f" or beyond the {_MOST_CATEGORIES} commonest" if len(categories) > _MOST_CATEGORIES else ""
            notes.append(f"Left out of {field}, {why}: {listed(rare)}.")
        values, categories = np.searchsorted(present, values).astype(float), [categories[at] for at in present.tolist()]
    cuts = [_cut(ids_of(at), _MOST_PASSAGES // len(kept)) for at in kept]
    owners = np.repeat(np.arange(len(cuts)), list(map(len, cuts)))
    passages = [np.array(passage) for cut in cuts for passage in cut]
    return FieldSample(chosen[kept], values, categories, units, unit_field, owners, passages, notes)
