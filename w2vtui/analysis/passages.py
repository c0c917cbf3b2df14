"""A word in the text that a model was trained on, as in a concordance."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.study import Study
from w2vtui.corpus.concordance import Passage
from w2vtui.corpus.corpus import OnProgress
from w2vtui.model.vocabulary import ID_MASK, SENTENCE_START
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table

ORDERS = {
    "spread": "spread across documents",
    "text": "in the text's order",
    "left": "sorted by the words before",
    "right": "sorted by the words after",
}
_SHORTEST_REACH = 10  # tokens within which two words count as together
_SORTED_WORDS = 3
_GOLDEN = (5**0.5 - 1) / 2  # multiples of it fall evenly between 0 and 1, however many are taken
_COLUMNS = ("file", "line", "text", "place", "before", "match", "after")


def _spread(documents: NDArray[np.intp]) -> NDArray[np.intp]:
    """One from each document, then a second from each, and so on; a short list still reaches all parts of a corpus."""
    _, firsts, number = np.unique(documents, return_index=True, return_inverse=True)
    return np.lexsort((number * _GOLDEN % 1, np.arange(len(documents)) - firsts[number]))


def _by_context(study: Study, found: NDArray[np.intp], is_left: bool) -> NDArray[np.intp]:
    """By the nearest word and then the next, as far as the sentence goes. Its ends sort last."""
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


@dataclass(frozen=True)
class PassageList:
    study: Study
    words: list[str]
    order: str
    found: NDArray[np.intp]  # rows of (first token, tokens)
    documents: int
    arguments: list[str]  # of the command that lists them all

    def __len__(self) -> int:
        return len(self.found)

    def page(
        self, most: int | None = None, skip: int = 0, context: int = 80, progress: OnProgress = lambda _: None
    ) -> list[Passage]:
        found, passages = self.found[skip:][:most], dict[int, Passage]()
        for token, length in found[np.argsort(found[:, 0])].tolist():  # so that each part of the text is unpacked once
            progress(len(passages) / len(found))
            passages[token] = self.study.concordance.passage(token, length, context)
        return [passages[token] for token in found[:, 0].tolist()]

    def sample(self, most: int | None, skip: int = 0, progress: OnProgress = lambda _: None) -> list[Passage]:
        """As `page`, but spreading only chooses the passages, and they come as they do in the text."""
        chosen = self.found[skip:][:most]
        return replace(self, found=chosen[chosen[:, 0].argsort()] if self.order == "spread" else chosen).page(
            progress=progress
        )

    def finding(self, passages: list[Passage]) -> Finding:
        fields = self.study.documents.fields
        cells = [tuple(getattr(passage, name) for name in _COLUMNS) for passage in passages]
        values = [fields.of(passage.document) for passage in passages]
        table = Table(
            (*_COLUMNS, *(f"{name} (field)" if name in _COLUMNS else name for name in fields.columns)),
            [(*row, *(own.get(name, "") for name in fields.columns)) for row, own in zip(cells, values, strict=True)],
        )
        together = f" within {_reach(self.study)} tokens of “{self.words[1]}” in one sentence" if self.words[1:] else ""
        return Finding(
            f"{' '.join(self.words)} passages",
            table,
            f"The {len(self):,} occurrences of “{self.words[0]}”{together} in {self.study.description()} were listed, "
            f"{ORDERS[self.order]}.",
            self.arguments,
            as_json=[
                {**dict(zip(_COLUMNS, row, strict=True)), "fields": own} for row, own in zip(cells, values, strict=True)
            ],
        )


def _reach(study: Study) -> int:
    return min(max(study.settings.window, _SHORTEST_REACH), 50)


def find_passages(
    study: Study, word: str, neighbour: str | None = None, order: str = "spread", among: NDArray[np.bool_] | None = None
) -> PassageList:
    """`among` narrows the documents further."""
    terms = [study.term(typed) for typed in (word, neighbour) if typed is not None]
    found = terms[0].found
    if terms[1:]:
        found = study.concordance.near(found, terms[1].found, _reach(study))
    if among is not None:
        found = found[among[study.documents.holding(found[:, 0])]]
    documents = study.documents.holding(found[:, 0])
    if order != "text":
        found = found[_spread(documents) if order == "spread" else _by_context(study, found, order == "left")]
    words = [term.name for term in terms]
    arguments = ["passages", *words, "--all", "--order", order, *study.scope.arguments()]
    return PassageList(study, words, order, found, len(np.unique(documents)), arguments)
