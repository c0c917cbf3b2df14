"""A word in the text that a model was trained on, as in a concordance."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.counts import word
from w2vtui.analysis.question import Subject, TextQuestion, argument, parameter, top
from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Passage
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.results.finding import Finding
from w2vtui.results.table import LazyList, Table, lazily

ORDERS = {
    "spread": "spread across documents",
    "text": "in the text's order",
    "left": "sorted by the words before",
    "right": "sorted by the words after",
}
_SHORTEST_REACH = 10  # tokens within which two words count as together
_SORTED_WORDS = 3
_TOP = 20
_CONTEXT = 80
_GOLDEN = (5**0.5 - 1) / 2  # multiples of it fall evenly between 0 and 1, however many are taken
_COLUMNS = ("file", "line", "text", "place", "before", "match", "after")
_cells = attrgetter(*_COLUMNS)


def _spread(documents: NDArray[np.intp]) -> NDArray[np.intp]:
    """An order that takes one from each document, then a second, so that a short list reaches all of a corpus."""
    is_first = np.diff(documents, prepend=-1) > 0
    number = is_first.cumsum() - 1
    turn = np.arange(len(documents)) - np.flatnonzero(is_first)[number]
    return np.argsort(turn + number * _GOLDEN % 1)


def _by_context(study: Study, found: NDArray[np.intp], is_left: bool) -> NDArray[np.intp]:
    """An order by the nearest word and then the next, as far as the sentence goes. Its ends sort last."""
    ids, words, keys = study.ids, study.corpus.as_read.words, []
    is_over = np.zeros(len(found), bool)
    for step in range(_SORTED_WORDS):
        places = found[:, 0] - step - 1 if is_left else found[:, 0] + found[:, 1] + step
        is_over |= (places < 0) | (places >= len(ids)) | (ids.take(places + is_left, mode="clip") >= SENTENCE_START)
        distinct, which = np.unique(ids.take(places, mode="clip") & ID_MASK, return_inverse=True)
        spelled = [words[word].casefold() for word in distinct.tolist()]
        rank = {word: at for at, word in enumerate(sorted(set(spelled)))}
        keys.append(np.where(is_over, len(rank), np.array([rank[word] for word in spelled], int)[which]))
    return np.lexsort(keys[::-1])


def _reach(study: Study) -> int:
    return min(max(study.settings.window, _SHORTEST_REACH), 50)


@dataclass(frozen=True)
class Uses:
    """Where a word is used, in some order."""

    study: Study
    words: list[str]  # the word, and any neighbour
    order: str  # one of ORDERS, or words for another
    found: NDArray[np.intp]  # rows of (first token, tokens)
    documents: int
    neighbours: Sequence[str] = ()  # the words that the neighbour stands for

    def __len__(self) -> int:
        return len(self.found)

    def passages(self, context: int = _CONTEXT) -> LazyList[Passage]:
        """With about `context` characters on each side."""

        def read(part: slice) -> list[Passage]:
            found = self.found[part].tolist()
            # They are read in the text's order, so that each part of it is unpacked once.
            passages = {token: self.study.concordance.passage(token, size, context) for token, size in sorted(found)}
            return [passages[token] for token, _ in found]

        return LazyList(len(self), read)


def find_uses(
    study: Study,
    word: str,
    neighbour: str | None = None,
    order: str = "spread",
    among: NDArray[np.bool_] | None = None,
    anywhere: bool = False,
) -> Uses:
    """The uses of a word, or only those near a neighbour. `among` narrows the documents further."""
    terms = [study.term(typed) for typed in (word, neighbour) if typed is not None]
    found = terms[0].found
    if neighbour is not None:
        found = study.concordance.near(found, terms[1].found, len(study.ids) if anywhere else _reach(study))
    if among is not None:
        found = found[among[study.documents.holding(found[:, 0])]]
    documents = study.documents.holding(found[:, 0])
    if order != "text":
        found = found[_spread(documents) if order == "spread" else _by_context(study, found, order == "left")]
    holding = int(np.count_nonzero(np.diff(documents, prepend=-1)))
    return Uses(study, [term.name for term in terms], order, found, holding, terms[1].words if terms[1:] else ())


def passage_table(study: Study, passages: Sequence[Passage]) -> Table:
    fields = study.documents.fields
    return Table(fields.after(_COLUMNS), lazily(lambda item: (*_cells(item), *fields.cells(item.document)), passages))


def passage_record(study: Study, passage: Passage) -> dict[str, Any]:
    return dict(zip(_COLUMNS, _cells(passage), strict=True), fields=study.documents.fields.of(passage.document))


@dataclass(frozen=True)
class Passages(TextQuestion):
    """A word in the original text. In Python, `top=None` gives every passage."""

    word: str = word()
    neighbour: str | None = argument("NEIGHBOUR", "show only where the two are close together", None)
    _: KW_ONLY
    top: int | None = top(_TOP, "passages")
    all: bool = parameter(False, "every passage", bool)
    skip: int = parameter(0, "start after so many", int, low=0)
    order: str = parameter("spread", "across documents, as in the text, or by context", choices=tuple(ORDERS))
    context: int = parameter(_CONTEXT, f"characters on each side (default: {_CONTEXT})", int, low=1, high=1000)
    anywhere: bool = parameter(False, "the neighbour may be anywhere in the sentence", bool)

    def __post_init__(self) -> None:
        if self.top is None:
            vars(self).update(top=_TOP, all=True)
        super().__post_init__()

    def answer_from(self, study: Study, subject: Subject, progress: OnProgress) -> Finding:
        uses = find_uses(study, self.word, self.neighbour, self.order, anywhere=self.anywhere)
        chosen = uses.found[self.skip :][: None if self.all else self.top]
        if self.order == "spread":  # which only chooses the passages; they come as they do in the text
            chosen = chosen[chosen[:, 0].argsort()]
        passages = replace(uses, found=chosen).passages(self.context)
        how_near = "with" if self.anywhere else f"within {_reach(study)} tokens of"
        together = f" {how_near} “{uses.words[1]}” in one sentence" if self.neighbour else ""
        return Finding(
            f"{' '.join(uses.words)} passages",
            passage_table(study, passages),
            f"The {len(uses):,} occurrences of “{uses.words[0]}”{together} in {study.description()} were listed, "
            f"{ORDERS[self.order]}.",
            as_json=lazily(partial(passage_record, study), passages),
            summary=f"{' with '.join(uses.words)}: {len(chosen):,} of {counted(len(uses), 'passage')} "
            f"in {counted(uses.documents, 'document')}.",
            shown=lambda: Table(("", ""), lazily(attrgetter("place", "text"), passages)),
            details=uses,
        )
