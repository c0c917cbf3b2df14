"""A corpus's documents as a table, perhaps with a word's count in each."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.question import Subject, TextQuestion, parameter, top
from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Concordance, LooseRun
from w2vtui.corpus.corpus import Corpus, OnProgress
from w2vtui.corpus.documents import Documents
from w2vtui.corpus.selection import documents_of, is_chosen
from w2vtui.display import counted
from w2vtui.errors import UsageError
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table, lazily
from w2vtui.settings import Settings
from w2vtui.terms import Terms
from w2vtui.tokenizers import Tokenizer


class Listed(NamedTuple):
    documents: NDArray[np.intp]
    counted: str  # a word


@dataclass(frozen=True)
class DocumentList(TextQuestion):
    """Each file, row or page that is read, with its kind, its length in words and its fields."""

    _: KW_ONLY
    count: str = parameter("", "add this word's count in each", metavar="WORD")
    top: int | None = top(None, "documents")
    remember: bool = parameter(False, "keep in the model the fields of --metadata and --fields-from", bool)
    forget: bool = parameter(False, "drop the fields that were kept so", bool)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.remember and self.forget:
            raise UsageError("--remember and --forget cannot go together.", "New fields replace the old by themselves.")
        if self.remember and not (self.metadata or self.fields_from):
            raise UsageError("There are no fields to remember.", "Add --metadata or --fields-from.")

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        if not (self.remember or self.forget):
            return super().answer(subject, progress)
        from w2vtui.analysis.remembering import forget_fields, remember_fields

        said = forget_fields(subject) if self.forget else remember_fields(subject, self.study_of(subject, progress))
        finding = super().answer(subject, progress)
        return replace(finding, summary=f"{finding.summary} {said}")

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        return self._finding(study.corpus, study.settings, study.documents, study.is_chosen, [])

    def of_corpus(self, corpus: Corpus, settings: Settings) -> Finding:
        """The answer for a corpus that has no model yet, whose settings give its fields."""
        documents, notes = documents_of(corpus, settings)
        return self._finding(corpus, settings, documents, is_chosen(corpus, documents), notes)

    def _finding(
        self, corpus: Corpus, settings: Settings, documents: Documents, is_listed: NDArray[np.bool_], notes: list[str]
    ) -> Finding:
        chosen, fields = np.flatnonzero(is_listed), documents.fields
        numbers = {"tokens": np.diff(documents.starts)}
        if self.count:
            tokenizer = Tokenizer.of(settings)
            written = (
                (self.count, self.count.replace("_", " ")) if settings.phrases or corpus.origin.terms else (self.count,)
            )
            terms = Terms(corpus.origin.terms, tokenizer, "line")
            spellings = set(filter(None, (LooseRun(terms.tokens(text)) for text in written)))
            found = Concordance(corpus, tokenizer, documents, is_listed).occurrences(list(spellings))
            numbers["count"] = np.bincount(documents.holding(found[:, 0]), minlength=len(documents))
        headings = ("name", "read_as", *numbers)

        def cells(at: int) -> tuple[Any, ...]:
            return documents.name(at), documents.text(at).kind, *(values.item(at) for values in numbers.values())

        def record(at: int) -> dict[str, Any]:
            own = dict(zip(headings, cells(at), strict=True))
            count = own.pop("count", None)
            return own | {"fields": fields.of(at), "count": count}

        size = f"{len(chosen):,} of {counted(len(documents), 'document')}"
        counting = f", with the occurrences of “{self.count}” in each" if self.count else ""
        return Finding(
            "documents",
            Table(fields.after(headings), lazily(lambda at: (*cells(at), *fields.cells(at)), chosen[: self.top])),
            f"{size} of {corpus.origin.name} were listed{counting}.",
            as_json=lazily(record, chosen[: self.top]),
            notes=list(dict.fromkeys(corpus.origin.notes + notes)),
            summary=f"{corpus.origin.title()}: {size}.",
            details=Listed(chosen[: self.top], self.count),
        )
