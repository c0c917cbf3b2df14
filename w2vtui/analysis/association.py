"""The word embedding association test (Caliskan, Bryson and Narayanan 2017), on a model and its replicas."""

import itertools
import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, MISSING, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from w2vtui.analysis.question import Question, Subject, matrix, parameter
from w2vtui.corpus.corpus import OnProgress
from w2vtui.display import counted, listed
from w2vtui.errors import W2VError
from w2vtui.lists.list_text import parse_list, written
from w2vtui.lists.saved_lists import find_list, read_or_split, saved_path
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.vectors import Vectors, Word, rows_of

Leanings = NDArray[np.float64]
_LEAST_WORDS = 2
_MOST_EXACT = 200_000  # splits: ten words against ten
_SAMPLES = 99_999  # with the observed split, a round number
_BATCH = 2**20  # numbers shuffled at once
_LEVEL = 0.05


class Group(NamedTuple):
    name: str
    words: Sequence[str]


class Permutations(NamedTuple):
    """The result of a permutation test."""

    p: float  # one-sided
    splits: int  # that were tried, the observed one among them
    is_exact: bool

    def p_text(self) -> str:
        if self.p < 1e-5:
            return "p < 0.00001"
        return f"p = {self.p:.2g}" if self.p >= 1e-3 else f"p = {self.p:.5f}"

    def splits_text(self) -> str:
        return f"exact, over all {self.splits:,} splits" if self.is_exact else f"from {self.splits:,} sampled splits"


@dataclass(frozen=True)
class Association:
    """What the test found."""

    groups: list[Group]  # X, Y, A and B, with only the words that were used
    missing: list[Group]
    scores: Leanings  # of X's words and then Y's: the mean cosine to A less that to B
    effect: float
    by_targets: Permutations  # from shuffling the targets, as the test is published
    by_attributes: Permutations  # from shuffling the attributes
    replica_effects: list[float]
    replica_scores: list[dict[str, float]]

    @property
    def overall(self) -> Permutations:
        """The weaker test. Words of one topic move together, so either alone passes too often for topical lists."""
        return max(self.by_targets, self.by_attributes, key=lambda test: test.p)


def permutation_test(scores: Leanings, size: int, progress: OnProgress = lambda _: None) -> Permutations:
    """The share of splits of the scores whose first group has a sum as high as the first `size` have."""
    if 2 * size > len(scores):  # the same question, asked of the smaller group
        scores, size = -scores[::-1], len(scores) - size
    least = scores[:size].sum() - 1e-12  # rounding must not split ties
    if (splits := math.comb(len(scores), size)) <= _MOST_EXACT:
        sums = np.fromiter(map(sum, itertools.combinations(scores.tolist(), size)), float, splits)
        return Permutations(int(np.count_nonzero(sums >= least)) / splits, splits, True)
    rng = np.random.default_rng(0)
    step = max(_BATCH // len(scores), 1)
    reached = 1  # the observed split
    for done in range(0, _SAMPLES, step):
        progress(done / _SAMPLES)
        shuffled = rng.permuted(np.tile(scores, (min(step, _SAMPLES - done), 1)), axis=1)
        reached += int(np.count_nonzero(shuffled[:, :size].sum(axis=1) >= least))
    return Permutations(reached / (_SAMPLES + 1), _SAMPLES + 1, False)


def _found(vectors: Vectors, groups: Sequence[Group]) -> tuple[list[list[Word]], list[Group]]:
    """Each group's words in the model, and those that it lacks."""
    members, lacking = [], []
    for group in groups:
        words, missing = vectors.members(group.words)
        if len(words) < _LEAST_WORDS:
            raise W2VError(
                f"{group.name} has {counted(len(words), 'word')} in the vocabulary; each list needs {_LEAST_WORDS}.",
                f"Missing: {listed(missing)}." if missing else "Add more; eight or more is usual.",
            )
        members.append(words)
        lacking.append(Group(group.name, missing))
    return members, lacking


def _refuse_overlap(groups: Sequence[Group]) -> None:
    for (role, first), (other_role, second) in itertools.combinations(zip("XYAB", groups, strict=True), 2):
        if shared := sorted(set(first.words) & set(second.words)):
            raise W2VError(
                f"{role} ({first.name}) and {other_role} ({second.name}) both hold {listed(shared)}.",
                "Keep each word in only one of the four lists.",
            )


def _leanings(vectors: Vectors, x: list[Word], y: list[Word], a: list[Word], b: list[Word]) -> Leanings:
    targets, towards, away = (vectors.units(rows_of(words)).astype(np.float64) for words in (x + y, a, b))
    return np.asarray(targets @ (towards.mean(axis=0) - away.mean(axis=0)))


def _effect(scores: Leanings, size: int) -> float:
    """The published effect size, with the two lists given equal weight whatever their lengths."""
    x, y = scores[:size], scores[size:]
    gap = x.mean() - y.mean()
    variance = (x.var() + y.var()) / 2 + (gap / 2) ** 2
    if (spread := math.sqrt(variance * len(scores) / (len(scores) - 1))) < 1e-7:
        raise W2VError("Every target word leans the same, so there is no effect to measure.")
    return float(gap / spread)


def associate(
    vectors: Vectors,
    groups: Sequence[Group],
    replicas: Sequence[Vectors] = (),
    progress: OnProgress = lambda _: None,
) -> Association:
    """Whether X, more than Y, is nearer to A than to B."""
    (x, y, a, b), missing = _found(vectors, groups)
    used = [Group(group.name, [word.name for word in words]) for group, words in zip(groups, (x, y, a, b), strict=True)]
    _refuse_overlap(used)
    scores = _leanings(vectors, x, y, a, b)
    effect = _effect(scores, len(x))
    effects, by_word = [], []
    for replica in replicas:
        with suppress(W2VError):  # resampling may have lost too many of the words
            found = _found(replica, used)[0]
            again = _leanings(replica, *found)
            effects.append(_effect(again, len(found[0])))
            by_word.append({word.name: float(score) for word, score in zip(found[0] + found[1], again, strict=True)})
    by_targets = permutation_test(scores, len(x), lambda share: progress(share / 2))
    by_attributes = permutation_test(_leanings(vectors, a, b, x, y), len(a), lambda share: progress((1 + share) / 2))
    return Association(used, missing, scores, effect, by_targets, by_attributes, effects, by_word)


def short_name(given: str) -> str:
    if path := find_list(given):
        return f"@{path.stem}" if path == saved_path(given) else path.stem
    return "/".join(parse_list(given).words[:3])


def with_commas(words: Iterable[str]) -> str:
    """Words as the command takes them, in a form that cannot be taken for the name of a list or a file."""
    text = ",".join(map(written, words))
    while "," not in text or find_list(text):
        text += ","
    return text


def _verdict(test: Association) -> str:
    x, y, a, b = (group.name for group in test.groups)
    claim = f"{x} goes with {a}, and {y} with {b}, more than the reverse"
    if test.effect < 0:
        return f"It runs the other way: {x} goes with {b}, and {y} with {a}. To test that, swap X and Y."
    if test.overall.p >= _LEVEL:
        return f"{claim}. But chance could well give that."
    return f"{claim}. Chance would rarely give that."


def _replicas(test: Association) -> dict[str, Any] | None:
    effects = test.replica_effects
    return {"effects": effects, "spread": statistics.stdev(effects)} if len(effects) > 1 else None


def _headline(test: Association) -> list[str]:
    lines = [
        _verdict(test),
        f"Effect {test.effect:.3f}, {test.overall.p_text()} (one-sided).",
        f"That is the larger of {test.by_targets.p_text()} from shuffling the targets "
        f"and {test.by_attributes.p_text()} from shuffling the attributes.",
    ]
    if replicas := _replicas(test):
        effects = test.replica_effects
        span = f"{min(effects):.2f} to {max(effects):.2f}"
        lines.append(f"In {len(effects)} replicas the effect is {span}, with a deviation of {replicas['spread']:.2f}.")
    return lines


def _notes(test: Association, replicas: int) -> list[str]:
    notes = [
        f"Not in the vocabulary, so left out of {name}: {listed([*words], 12)}."
        for name, words in test.missing
        if words
    ]
    for role, shuffled in (("targets", test.by_targets), ("attributes", test.by_attributes)):
        if 1 / shuffled.splits >= _LEVEL:
            notes.append(f"With so few {role}, shuffling them cannot give a p under {1 / shuffled.splits:.2g}.")
    if lost := replicas - len(test.replica_effects):
        notes.append(f"{counted(lost, 'replica')} had too few of the words to be tested.")
    return notes


def _table(test: Association) -> Table:
    """The targets, from the one that leans most to A."""
    x, y = test.groups[:2]
    targets = [(word, role, group.name) for role, group in (("x", x), ("y", y)) for word in group.words]
    order = np.argsort(-test.scores, kind="stable")
    table = Table(("word", "group", "list", "association"), [(*targets[at], float(test.scores[at])) for at in order])
    if _replicas(test):
        again = [[scores[word] for scores in test.replica_scores if word in scores] for word, *_ in table.rows]
        for name, pick in (("low", min), ("high", max)):
            table = table.with_column(name, [pick(values, default=None) for values in again])
    return table


def _chart(test: Association, table: Table) -> Bars:
    x, y, a, b = (group.name for group in test.groups)
    bars = [
        Bar(word, score, (span[0], span[1]) if span and span[0] is not None else None, group=f"{role.upper()}: {name}")
        for word, role, name, score, *span in table.rows
    ]
    footnote = _headline(test)[1]
    if _replicas(test):
        footnote += f" Lines span {len(test.replica_effects)} replicas."
    return Bars(f"{x} and {y}, between {a} and {b}", "Word", f"Mean cosine to {a} less that to {b}", bars, footnote)


def _method(test: Association, matrix: str) -> str:
    x, y, a, b = (f"{name} ({len(words)} words)" for name, words in test.groups)
    replicas = f" It was repeated on {len(test.replica_effects)} replicas of the model." if _replicas(test) else ""
    return (
        f"The word embedding association test (Caliskan et al. 2017) compared the targets {x} and {y} on the "
        f"attributes {a} and {b}, by cosines in the model's '{matrix}' matrix, leaving out "
        f"{counted(sum(len(words) for _, words in test.missing), 'word')} that it lacks. The effect size uses the "
        "sample standard deviation, with equal weight for the two lists of targets. p is one-sided, and the larger of "
        f"those from permuting the targets ({test.by_targets.splits_text()}) and the attributes "
        f"({test.by_attributes.splits_text()}).{replicas}"
    )


def _role(help: str) -> Any:
    return parameter(MISSING, f"{help}: a saved list, a file, or word,word,word", metavar="LIST")


@dataclass(frozen=True)
class Weat(Question):
    """Test whether x goes with a, and y with b. Each is some words, a file or the name of a saved list."""

    HAS_FIGURE = True

    x: str = _role("the first targets")
    y: str = _role("the second targets")
    a: str = _role("the first attributes")
    b: str = _role("the second attributes")
    _: KW_ONLY
    matrix: str | None = matrix()

    def __post_init__(self) -> None:
        for role in "xyab":
            words: object = getattr(self, role)
            if isinstance(words, Iterable) and not isinstance(words, str):
                object.__setattr__(self, role, with_commas(words))
        super().__post_init__()

    @property
    def lists(self) -> tuple[str, ...]:
        return self.x, self.y, self.a, self.b

    def check_files(self) -> None:
        for given in self.lists:
            read_or_split(given)

    def inputs(self) -> Iterator[Path]:
        return filter(None, map(find_list, self.lists))

    def answer(self, subject: Subject, progress: OnProgress) -> Finding:
        groups = [Group(short_name(given), read_or_split(given)) for given in self.lists]
        replicas = [replica.vectors(self.matrix) for replica in subject.replicas]
        test = associate(subject.embedding.vectors(self.matrix), groups, replicas, progress)
        table = _table(test)
        return Finding(
            f"{groups[0].name} {groups[1].name} association",
            table,
            _method(test, self.matrix or subject.embedding.default_matrix),
            chart=_chart(test, table),
            as_json={
                "effect": test.effect,
                "p": test.overall.p,
                "missing": list(dict.fromkeys(word for _, words in test.missing for word in words)),
                "exact": test.overall.is_exact,
                "splits": test.overall.splits,
                "p_targets": test.by_targets.p,
                "p_attributes": test.by_attributes.p,
                "replicas": _replicas(test),
                "words": table.records(),
            },
            notes=_notes(test, len(replicas)),
            headline=_headline(test),
        )
