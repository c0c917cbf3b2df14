"""A user's own lists as questions: whether a word's nearest are the others of its list."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from w2vtui.display import counted, listed
from w2vtui.errors import UsageError
from w2vtui.evaluation.intervals import Numbers, spread_of_share
from w2vtui.evaluation.question_sets import Candidates, QuestionSet, sample
from w2vtui.evaluation.score import Measure, Score
from w2vtui.lists.saved_lists import find_list, read_list, saved_path

Labels = NDArray[np.intp]  # each word's list, or -1 for a word of none
_MOST_WORDS = 1500  # of all the lists; longer ones are sampled
_OTHERS = 10  # words of no list, for each word of one. Without them, any vectors part months from countries perfectly.
_SHUFFLED_WORDS = 2000  # questions, over all the shuffles
_PRECISION = Measure(
    "mean average precision",
    f"Each listed word ranked, by cosine, the words of all the lists and up to {_OTHERS} times as many others of like "
    "frequency. Its average precision is 100% if those of its own list all come first. Each list counts equally, and "
    "the interval is over words. The baselines deal the same words into lists at random, or rank by likeness of "
    "frequency.",
    "The hardest words of {}",
    ("word", "list", "precision", "nearest outsider", "its list"),
    "{}",
)


def _with_others(candidates: Candidates, rows: list[int], listed_rows: set[int]) -> NDArray[np.intp]:
    """The rows, and then unlisted ones whose ranks in frequency are like theirs."""
    usable = np.flatnonzero(candidates.usable)
    factors = np.exp(np.random.default_rng(0).uniform(-0.7, 0.7, (len(rows), _OTHERS)))
    ranks = ((np.searchsorted(usable, sorted(rows)) + 1)[:, None] * factors).astype(np.intp).ravel()
    drawn = usable[np.unique(ranks[ranks < len(usable)])].tolist()
    others = [row for row in drawn if candidates.row(candidates.words[row]) == row and row not in listed_rows]
    return np.array(rows + others, np.intp)


def _rankings(likeness: NDArray[np.floating]) -> NDArray[np.int16]:
    """For each listed word, all the other words, the likest first. Ties fall at random, since lists stand in runs."""
    np.fill_diagonal(likeness, -np.inf)
    mixed = np.random.default_rng(0).permutation(likeness.shape[1]).astype(np.int16)
    return np.array([mixed[np.argsort(-line[mixed])[:-1]] for line in likeness])


def _precisions(rankings: NDArray[np.int16], labels: Labels) -> Numbers:
    """Each listed word's average precision."""
    places = (np.flatnonzero(labels[ranking] == label) + 1 for ranking, label in zip(rankings, labels, strict=False))
    return np.array([np.mean(np.arange(1, len(found) + 1) / found) for found in places])


def _influence_as_answers(rankings: NDArray[np.int16], labels: Labels, weights: Numbers) -> Numbers:
    """How far each listed word moves the score by its places in the rankings of the others."""
    influence = np.zeros(len(labels))
    places = np.arange(1, rankings.shape[1] + 1)
    for ranking, label, weight in zip(rankings, labels, weights, strict=False):
        is_own = labels[ranking] == label
        precision = np.cumsum(is_own) / places
        # A word raises the precision at each later word of the list if it is of that list, and else lowers it.
        gain, loss = (np.cumsum((is_own * part / places)[::-1])[::-1] for part in (1 - precision, precision))
        own = precision - precision[is_own].mean() + gain - (1 - precision) / places
        influence[ranking] += weight * np.where(is_own, own, -loss) / is_own.sum()
    return influence[: len(weights)]


def _weights(labels: Labels) -> Numbers:
    """Of the listed words, so that each list counts equally."""
    own = labels[labels >= 0]
    sizes = np.bincount(own)
    return np.asarray(1 / (sizes[own] * np.count_nonzero(sizes)))


def _shuffled(rankings: NDArray[np.int16], labels: Labels) -> float:
    rng, count, found = np.random.default_rng(0), len(rankings), []
    for _ in range(min(-(-_SHUFFLED_WORDS // count), 100)):
        dealt = np.append(rng.permutation(labels[:count]), labels[count:])
        found.append(_precisions(rankings, dealt) @ _weights(dealt))
    return float(np.mean(found))


def _by_frequency(candidates: Candidates, rows: NDArray[np.intp], labels: Labels) -> float:
    counts = candidates.vectors.lexicon.vocabulary.counts
    logs = np.log1p(counts[rows] if counts is not None and counts.any() else rows).astype(np.float32)
    return float(_precisions(_rankings(-abs(logs[labels >= 0, None] - logs)), labels) @ _weights(labels))


@dataclass(frozen=True)
class ListSet(QuestionSet):
    lists: dict[str, list[str]]

    def __str__(self) -> str:
        return ",".join(self.lists)

    def still_exists(self) -> bool:
        return all(map(find_list, self.lists))

    def thinned(self, most: int) -> Self:
        each = max(most // 10 // len(self.lists), 5)
        return replace(self, lists={name: sample(words, each) for name, words in self.lists.items()})

    def _asked(self, candidates: Candidates, found: list[list[int | None]]) -> tuple[dict[int, int], list[str]]:
        """The row of each question that can be asked, by its place among all the lists' words; and notes."""
        lists_with = Counter(row for rows in found for row in set(rows) if row is not None)
        asked: dict[int, int] = {}
        notes, start = [], 0
        for (name, words), rows in zip(self.lists.items(), found, strict=True):
            places = {row: start + at for at, row in enumerate(rows) if row is not None and lists_with[row] == 1}
            start += len(rows)
            if unknown := [word for word, row in zip(words, rows, strict=True) if row is None]:
                notes.append(f"Of {name}, the model lacks {listed(unknown)}.")
            if len(places) < 2:
                notes.append(f"Left out: {name}, which needs two known words of its own.")
                continue
            most = max(_MOST_WORDS // len(found), 2)
            if len(places) > most:
                notes.append(f"Of {name}, a sample of {counted(most, 'word')} was asked.")
            asked |= {at: row for row, at in sample(list(places.items()), most)}
        if shared := [candidates.words[row] for row, count in sorted(lists_with.items()) if count > 1]:
            notes.append(f"Left out, as they are in more than one list: {listed(shared)}.")
        return asked, notes

    def score(self, candidates: Candidates) -> Score:
        names, sizes = list(self.lists), [len(words) for words in self.lists.values()]
        found = [[candidates.row(word) for word in words] for words in self.lists.values()]
        asked, notes = self._asked(candidates, found)
        list_of = np.repeat(np.arange(len(names)), sizes)
        own = list_of[list(asked)]
        blank = Score(self.name, "lists", None, len(asked), len(list_of), measure=_PRECISION)
        if len(set(own.tolist())) < 2:
            return replace(blank, notes=notes)
        rows = _with_others(
            candidates, list(asked.values()), {row for part in found for row in part if row is not None}
        )
        labels = np.append(own, np.full(len(rows) - len(own), -1))
        units = candidates.vectors.units(rows)
        rankings = _rankings(units[: len(own)] @ units.T)
        precisions, weights = _precisions(rankings, labels), _weights(labels)
        as_answers = _influence_as_answers(rankings, labels, weights)
        influence = weights * precisions + as_answers
        influence -= np.bincount(own, influence)[own] / np.bincount(own)[own]  # another sample has lists as long
        outcomes, influences = np.full((2, len(list_of)), np.nan)
        outcomes[list(asked)], influences[list(asked)] = precisions, influence

        mistakes = []
        for at in np.argsort(precisions).tolist():
            if precisions[at] < 1:
                nearest = rankings[at][np.argmax(labels[rankings[at]] != own[at])]
                word, other = candidates.words[rows[at]], candidates.words[rows[nearest]]
                its_list = names[own[nearest]] if nearest < len(own) else ""
                mistakes.append((word, names[own[at]], float(precisions[at]), other, its_list))
        sections = [
            replace(
                blank,
                name=name,
                score=float(precisions[own == at].mean()) if at in own else None,
                answered=int(np.sum(own == at)),
                total=sizes[at],
                mistakes=[mistake for mistake in mistakes if mistake[1] == name],
            )
            for at, name in enumerate(names)
        ]
        return replace(
            blank,
            score=min(float(precisions @ weights), 1.0),
            sections=sections,
            mistakes=mistakes,
            baselines={"shuffled": _shuffled(rankings, labels), "frequency": _by_frequency(candidates, rows, labels)},
            outcomes=outcomes,
            spread=replace(spread_of_share(outcomes), influence=influences),
            notes=notes,
        )


def read_lists(typed: list[str]) -> ListSet:
    """A file may stand for a saved list."""
    lists = {f"@{path.stem.lower()}" if (path := saved_path(one)) else one: read_list(one) for one in typed}
    if len(lists) < 2:
        raise UsageError(f"{typed[0]} is one list, and a score needs two or more to part.", "Write @a,@b.")
    return ListSet(",".join(lists), lists)


def list_set(name: str) -> ListSet | None:
    """The lists of a name such as @drugs,@diseases."""
    parts = filter(None, map(str.strip, re.split(r",|\s+(?=@)", name)))
    return read_lists([f"@{part.removeprefix('@')}" for part in parts]) if name.startswith("@") else None
