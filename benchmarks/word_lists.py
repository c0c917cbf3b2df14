"""How well suggestions fill a known category, and how often the association test flags random words."""

import json
from collections.abc import Callable

import numpy as np

import w2vtui
from benchmarks.bench import Bench, table
from w2vtui.analysis.association import Group, associate
from w2vtui.analysis.list_drafts import suggest
from w2vtui.lists.list_text import KeptList
from w2vtui.vectors.vectors import Vectors

_KEYS, _SEEDS, _STARTS, _TESTS = 30, 3, 5, 2000
# The sections of the analogies whose first or second words make a category.
_COLUMNS = {
    "capital-world": (0, 1),
    "city-in-state": (0, 1),
    "family": (0, 1),
    "gram3-comparative": (1,),
    "gram4-superlative": (1,),
    "gram6-nationality-adjective": (1,),
}


def _categories(bench: Bench, lists: dict[str, list[str]]) -> list[list[str]]:
    found = [lists["flowers"], lists["insects"]]
    for section in bench.analogies.read_text().lower().split(": ")[1:]:
        name, *words = section.split()
        found += [words[column::4] for column in _COLUMNS.get(name, ())]
    return found


def _accepted(category: list[str], seeds: list[str], next_word: Callable[[KeptList], str]) -> int:
    kept = KeptList(tuple(seeds))
    for _ in range(_KEYS):
        word = next_word(kept)
        kept = kept.accepting([word]) if word in category else kept.rejecting([word])
    return len(kept.words) - len(seeds)


def suggestions(vectors: Vectors, categories: list[list[str]]) -> None:
    def nearest(words: tuple[str, ...], kept: KeptList) -> str:
        ranked = vectors.most_similar(words, topn=_KEYS + 1)
        return next(word for word, _ in ranked if word not in kept.words + kept.rejected)

    ways = {
        "Neighbours of the seeds": lambda kept: nearest(kept.words[:_SEEDS], kept),
        "Neighbours of all that was accepted": lambda kept: nearest(kept.words, kept),
        "Suggestions": lambda kept: suggest(vectors, kept, 1).rows[0][0],
    }
    random, known = np.random.default_rng(1), [sorted(filter(vectors.__contains__, {*words})) for words in categories]
    starts = [(words, random.choice(words, _SEEDS, replace=False).tolist()) for words in known for _ in range(_STARTS)]
    rows = [(name, float(np.mean([_accepted(*start, way) for start in starts]))) for name, way in ways.items()]
    table((f"{len(known)} categories", f"Accepted in {_KEYS} keys"), rows)


def calibration(vectors: Vectors, lists: dict[str, list[str]]) -> None:
    topics = [Group(name, [word.name for word in vectors.members(lists[name])[0]]) for name in ("math", "arts")]
    pool = [word for word in vectors.words[:20_000] if not any(word in topic.words for topic in topics)]
    random, rows = np.random.default_rng(1), []
    for name, fixed, order in (
        ("Four random lists", [], 1),
        ("Math and arts, with random attributes", topics, 1),
        ("Random targets, with math and arts as attributes", topics, -1),
    ):
        draws = (random.choice(len(pool), (4 - len(fixed), 8), replace=False) for _ in range(_TESTS))
        groups = (fixed + [Group("", [pool[at] for at in row]) for row in draw] for draw in draws)
        tests = [associate(vectors, four[::order]) for four in groups]
        shares = np.mean(np.array([(t.overall.p, t.by_targets.p, t.by_attributes.p) for t in tests]) < 0.05, axis=0)
        rows.append((name, *(f"{share:.1%}" for share in shares)))
    table((f"{_TESTS} tests", "p < 0.05", "p_targets < 0.05", "p_attributes < 0.05"), rows)


def measure(bench: Bench) -> None:
    bench.command("train", bench.wiki, "-o", bench.model)
    vectors, lists = w2vtui.load(bench.model).vectors, json.loads((bench.data / "eval/weat-words.json").read_text())
    suggestions(vectors, _categories(bench, lists))
    calibration(vectors, lists)
