"""A model: a vocabulary, named tables and a record."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from w2vtui.model.added_fields import AddedFields
from w2vtui.model.anchor import Unsettled
from w2vtui.model.merging import Unmerged
from w2vtui.model.record import Alignment, Phrase, Record
from w2vtui.model.tables import Floats, Shape, Tables, declared
from w2vtui.model.vocabulary import Vocabulary
from w2vtui.settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    vocabulary: Vocabulary
    tables: Tables
    record: Record | None = None  # None for imported vectors
    phrases: list[list[Phrase]] = field(default_factory=list)  # that each pass joined
    notes: list[str] = field(default_factory=list)  # warnings from reading the file
    alignment: Alignment | None = None  # of vectors that `align` turned, which have no record
    unsettled: Unsettled | None = None  # of an unfinished run that adapts a model
    unmerged: Unmerged | None = None  # of an unfinished merge
    added_fields: AddedFields = field(default_factory=AddedFields)

    @property
    def settings(self) -> Settings | None:
        return self.record.settings if self.record else None

    @property
    def shape(self) -> Shape:
        return Shape(self.vocabulary, self.settings)

    @property
    def dim(self) -> int:
        return int(self.tables["in"].shape[1])

    @property
    def complete(self) -> bool:
        return self.record is None or self.record.progress.complete

    @property
    def runs_averaged(self) -> int:
        """How many runs its tables are the mean of, so far."""
        if self.unmerged:
            return max(self.unmerged.merged, 1)
        return self.settings.merge if self.settings else 1

    @property
    def synthetic(self) -> bool:
        return self.record.origin.synthetic if self.record else bool(self.alignment and self.alignment.synthetic)

    @property
    def is_limited(self) -> bool:
        return self.vocabulary.beyond_limit > 0

    @cached_property
    def inputs(self) -> Floats:
        """Each word's input vector. Imported ones came composed."""
        if self.record is None or self.vocabulary.ngram_members is None:
            return self.tables["in"]
        composed = self.vocabulary.ngram_members.means(self.tables["subwords"])
        composed += self.tables["in"]
        return composed

    def limited(self, words: int | None) -> "Model":
        """With rows for only the first so many words."""
        if words is None or words >= len(self.vocabulary):
            return self
        rows = declared(self.shape)
        left = {name: rows[name].limited(table, words) for name, table in self.tables.items()}
        tables = {name: table for name, table in left.items() if table is not None}
        unmerged = self.unmerged and Unmerged(self.unmerged.merged, self.unmerged.loss_bins)
        return replace(self, vocabulary=self.vocabulary.first(words), tables=tables, unsettled=None, unmerged=unmerged)

    def carry_into(self, tables: Tables, shape: Shape) -> None:
        """Start another model's tables from this one's, wherever their rows mean the same."""
        ours = declared(self.shape)
        for name, rows in declared(shape).items():
            if name in self.tables and ours[name] is rows and (shared := rows.shared(self.shape, shape)):
                tables[name][shared[1], : self.dim] = self.tables[name][shared[0]]
        if shape.vocabulary is not self.vocabulary and (self.vocabulary.subwords or shape.vocabulary.subwords):
            # A word's n-grams may have changed, and its own row makes up the difference.
            places, members = shape.vocabulary.rows(self.vocabulary.words), shape.vocabulary.ngram_members
            inputs, places = self.inputs[places >= 0], places[places >= 0]
            from_ngrams = members.means(tables["subwords"], places)[:, : self.dim] if members else 0
            tables["in"][places, : self.dim] = inputs - from_ngrams
