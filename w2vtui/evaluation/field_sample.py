"""The questions that a field makes: a bounded sample of documents, their values, and passages of each."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.conditions import DATE, number
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.documents import Documents
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.evaluation.field_units import FEWEST_UNITS, Codes, nesting_field, units_in_each, with_copies
from w2vtui.evaluation.intervals import Numbers
from w2vtui.model.vocabulary import ID_MASK

PASSAGE = 200  # tokens. A whole novel gives its author away to any vectors at all.
FOLDS = 5
_MOST_PASSAGES = 4000  # the baseline solves for them all at once
_MOST_CATEGORIES = 100
_MOST_CODES = 20  # so few distinct numbers, each much used, are labels or grades
_COMPARED_TOKENS = 2**24  # of all the documents, in the search for copies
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


def _values(field: str, written: list[str], uses: Codes) -> tuple[Numbers, list[str]]:
    """A number for each distinct value, NaN if it is no use; and the names of the categories, if they are such."""
    amounts = np.array(list(map(number, written)), float)
    dates = np.array([value.replace("T", " ") if DATE.fullmatch(value) else "" for value in written], object)
    if uses[dates != ""].sum() > uses[~np.isnan(amounts)].sum():
        amounts = np.where(dates != "", np.unique(dates, return_inverse=True)[1], np.nan)
    is_ordered = uses[~np.isnan(amounts)].sum() > 0.8 * uses.sum() and not _IDENTIFIER.search(field)
    if is_ordered and (len(written) > _MOST_CODES or uses.sum() < 5 * len(written)):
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


def field_sample(corpus: Corpus, documents: Documents, is_chosen: NDArray[np.bool_], field: str) -> FieldSample:
    """It depends on the text alone, so every model of one text is asked the same questions."""
    column = documents.fields.columns[field]
    is_chosen = is_chosen & (np.diff(documents.starts) > 0)
    chosen = np.flatnonzero(is_chosen & (column.codes > 0))
    if len(chosen) < FEWEST_UNITS:
        raise _too_few(field, f"{counted(len(chosen), 'document')} with a value")
    used, code_of, uses = np.unique(column.codes[chosen], return_inverse=True, return_counts=True)
    of_code, categories = _values(field, [column.values[code] for code in used.tolist()], uses)
    values = of_code[code_of]
    chosen, values = chosen[~np.isnan(values)], values[~np.isnan(values)]
    notes = []
    if blank := int(is_chosen.sum()) - len(chosen):
        notes.append(
            f"Left out: {counted(blank, 'document')} whose {field} is blank{'' if categories else ' or no number'}."
        )
    if not np.ptp(values):
        raise _too_few(field, "every document has the same")
    if not categories:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        values = (np.cumsum(ties) - ties / 2)[places] / len(values)

    others = replace(documents.fields, columns={k: v for k, v in documents.fields.columns.items() if k != field})
    unit_field, units = nesting_field(others.taken(chosen), values, not categories)
    kept = _drawn(values, bool(categories))
    chosen, values = chosen[kept], values[kept]
    texts = [corpus.as_read.ids[documents.starts[at] : documents.starts[at + 1]] for at in chosen]
    units = with_copies(units[kept], [text[: _COMPARED_TOKENS // len(texts)] & np.uint32(ID_MASK) for text in texts])

    kept = np.flatnonzero(units_in_each(units, values) > 1) if categories else np.arange(len(chosen))
    chosen, values, units = chosen[kept], values[kept], np.unique(units[kept], return_inverse=True)[1]
    if (count := len(set(units.tolist()))) < FEWEST_UNITS or not np.ptp(values):
        shared = f"{counted(count, 'different document')}{f' by {unit_field}' if unit_field else ''}"
        raise _too_few(field, f"{shared} with a value that another has" if categories else shared)
    if categories:
        present = np.unique(values).astype(np.intp)
        values = np.searchsorted(present, values).astype(float)
        if rare := [categories[at] for at in np.setdiff1d(np.arange(len(categories)), present).tolist()]:
            why = f"with one {unit_field or 'document'}" if len(categories) <= _MOST_CATEGORIES else "as too rare"
            notes.append(f"Left out of {field}, {why}: {listed(rare)}.")
        categories = [categories[at] for at in present.tolist()]
    cuts = [_cut(texts[at], _MOST_PASSAGES // len(kept)) for at in kept]
    owners = np.repeat(np.arange(len(cuts)), list(map(len, cuts)))
    passages = [np.array(passage) for cut in cuts for passage in cut]
    return FieldSample(chosen, values, categories, units, unit_field, owners, passages, notes)
