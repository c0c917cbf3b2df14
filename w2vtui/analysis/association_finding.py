"""The association test on a model and its replicas, in words, as a table and as a chart."""

import statistics
from collections.abc import Callable, Sequence
from typing import Any

from w2vtui.display import counted, listed
from w2vtui.lists.saved_lists import find_list, read_or_split, saved_path
from w2vtui.results.charts import Bar, Bars
from w2vtui.results.finding import Finding
from w2vtui.results.table import Table
from w2vtui.vectors.association import Association, Chance, Group, associate
from w2vtui.vectors.embedding import Embedding

_LEVEL = 0.05


def short_name(given: str) -> str:
    if path := find_list(given):
        return f"@{path.stem}" if path == saved_path(given) else path.stem
    return given.split(",")[0] + "…"


def _p(chance: Chance) -> str:
    return f"p = {chance.p:.2g}" if chance.p >= 1e-3 else f"p = {chance.p:.5f}" if chance.p >= 1e-5 else "p < 0.00001"


def _splits(chance: Chance) -> str:
    return f"exact, over all {chance.splits:,} splits" if chance.is_exact else f"from {chance.splits:,} sampled splits"


def _verdict(test: Association) -> str:
    x, y, a, b = (group.name for group in test.groups)
    claim = f"{x} goes with {a}, and {y} with {b}, more than the reverse"
    if test.effect < 0:
        return f"It runs the other way: {x} goes with {b}, and {y} with {a}. To test that, swap X and Y."
    if test.chance.p >= _LEVEL:
        return f"{claim}. But chance could well give that."
    if test.attribute_chance.p >= _LEVEL:
        return f"{claim}. That holds across the targets, but may rest on the choice of attribute words."
    return f"{claim}. Chance would rarely give that."


def _replicas(test: Association) -> dict[str, Any] | None:
    effects = test.replica_effects
    return {"effects": effects, "spread": statistics.stdev(effects)} if len(effects) > 1 else None


def _summary(test: Association) -> list[str]:
    lines = [
        _verdict(test),
        f"Effect {test.effect:.3f}, {_p(test.chance)} (one-sided; {_splits(test.chance)}).",
        f"Shuffling the attribute words in place of the targets, {_p(test.attribute_chance)}.",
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
    for role, chance in (("targets", test.chance), ("attributes", test.attribute_chance)):
        if 1 / chance.splits >= _LEVEL:
            notes.append(f"With so few {role}, shuffling them cannot give a p under {1 / chance.splits:.2g}.")
    if lost := replicas - len(test.replica_effects):
        notes.append(f"{counted(lost, 'replica')} had too few of the words to be tested.")
    return notes


def _table(test: Association) -> Table:
    x, y = test.groups[:2]
    words = [(word, role, group.name) for role, group in (("x", x), ("y", y)) for word in group.words]
    rows = [(*word, float(score)) for word, score in zip(words, test.scores, strict=True)]
    table = Table(("word", "group", "list", "association"), sorted(rows, key=lambda row: -row[3]))
    if _replicas(test):
        again = [[scores[row[0]] for scores in test.replica_scores if row[0] in scores] for row in table.rows]
        for name, pick in (("low", min), ("high", max)):
            table = table.with_column(name, [pick(values, default=None) for values in again])
    return table


def _chart(test: Association, table: Table) -> Bars:
    x, y, a, b = (group.name for group in test.groups)
    bars = [
        Bar(word, score, (span[0], span[1]) if span and span[0] is not None else None, group=f"{role.upper()}: {name}")
        for word, role, name, score, *span in table.rows
    ]
    footnote = _summary(test)[1]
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
        f"sample standard deviation, and p is one-sided, from permuting the targets ({_splits(test.chance)}).{replicas}"
    )


def association_finding(
    embedding: Embedding,
    lists: Sequence[str],
    matrix: str | None = None,
    replicas: Sequence[Embedding] = (),
    progress: Callable[[float], None] = lambda _: None,
) -> tuple[Finding, list[str]]:
    """`lists` are X, Y, A and B as a command takes them. Also gives the result in a few sentences."""
    groups = [Group(short_name(given), read_or_split(given)) for given in lists]
    test = associate(embedding.vectors(matrix), groups, [replica.vectors(matrix) for replica in replicas], progress)
    table = _table(test)
    as_json = {
        "effect": test.effect,
        "p": test.chance.p,
        "missing": list(dict.fromkeys(word for _, words in test.missing for word in words)),
        "exact": test.chance.is_exact,
        "splits": test.chance.splits,
        "p_attributes": test.attribute_chance.p,
        "replicas": _replicas(test),
        "words": table.records(),
    }
    arguments = ["weat"]
    for role, given in zip("xyab", lists, strict=True):
        arguments += [f"--{role}={given}"] if given.startswith("-") else [f"--{role}", given]
    arguments += ["--matrix", matrix] if matrix else []
    method, notes = _method(test, matrix or embedding.default_matrix), _notes(test, len(replicas))
    subject = f"{groups[0].name} {groups[1].name} association"
    files = list(filter(None, map(find_list, lists)))
    return Finding(subject, table, method, arguments, _chart(test, table), as_json, notes, files), _summary(test)
