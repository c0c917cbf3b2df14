"""The questions that a field makes: a bounded sample of documents, their values, and passages of each."""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from w2vtui.corpus.amounts import Amounts, is_known, likeliest
from w2vtui.corpus.corpus import Corpus
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.fields import Fields
from w2vtui.corpus.names import folded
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


def _values(amounts: Amounts, used: Codes, uses: Codes) -> tuple[Numbers, list[str]]:
    """A number for each value that is used, and the names of the categories, if they are such.

    Among numbers or dates, the odd value of another kind has NaN.
    """
    may_be_ordered = (len(used) > _MOST_CODES or uses.sum() < 5 * len(used)) and not _IDENTIFIER.search(amounts.name)
    is_amount = is_known(likeliest(amounts.readings))[used]
    if may_be_ordered and uses[is_amount].sum() >= _MOSTLY * uses.sum():
        return np.where(is_amount, amounts.ranks()[used], np.nan), []
    written = [amounts.texts[code] for code in used.tolist()]
    spellings: dict[str, int] = {}
    codes = np.array([spellings.setdefault(folded(value), len(spellings)) for value in written])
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


def _valued(fields: Fields, typed: str, chosen: Codes, notes: list[str]) -> tuple[Codes, Numbers, list[str]]:
    """Those of some documents that have a value; its category's number, or its rank; and the categories."""
    field = fields.name_of(typed)
    column = fields.columns[field]
    valued = chosen[column.codes[chosen] > 0]
    if len(valued) < FEWEST_UNITS:
        raise _too_few(field, f"{counted(len(valued), 'document')} with a value")
    used, code_of, uses = np.unique(column.codes[valued], return_inverse=True, return_counts=True)
    of_code, categories = _values(fields.amounts(typed), used.astype(np.intp), uses)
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


def field_sample(corpus: Corpus, documents: Documents, is_chosen: NDArray[np.bool_], typed: str) -> FieldSample:
    """It depends on the text alone, so every model of one text is asked the same questions."""
    notes: list[str] = []
    field = documents.fields.name_of(typed)
    others = {name: column for name, column in documents.fields.columns.items() if name != field}
    chosen = np.flatnonzero(is_chosen & (np.diff(documents.starts) > 0))
    chosen, values, categories = _valued(documents.fields, typed, chosen, notes)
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
