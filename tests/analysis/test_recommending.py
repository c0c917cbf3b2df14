import csv
import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, SMALL_FLAGS, write
from w2vtui import W2VError
from w2vtui.analysis.exports import Export
from w2vtui.errors import CancelledError
from w2vtui.evaluation import hit_rate
from w2vtui.evaluation.hit_rate import HitRate
from w2vtui.storage.outputs import Claim, Inputs, replace_own
from w2vtui.vectors import prediction
from w2vtui.vectors.ease import ease_of_scores

K = 3


def walks(count=400):
    """Short steps round a ring of items, mostly forwards, so that order tells something and some items come twice."""
    chance = random.Random(0)
    steps = (
        [chance.randrange(60), *chance.choices([-2, 1, 2, 3, 9], [1, 4, 3, 2, 1], k=chance.randrange(7))]
        for _ in range(count)
    )
    return [[f"i{place % 60}" for place in np.cumsum(walk)] for walk in steps]


def trained(baskets, **settings):
    path = write("baskets.txt", "".join(" ".join(basket) + "\n" for basket in baskets))
    return w2vtui.train(path, **SMALL | {"hold_out": True, "sample": 0, "min_count": 1, "epochs": 100} | settings)


def counted_by_hand(baskets, words, offsets, asked_with):
    pairs = defaultdict(Counter)
    for seen in (basket[:-1] if len(basket) > 2 else basket for basket in baskets):
        for at, item in enumerate(seen):
            pairs[item].update(seen[at + offset] for offset in offsets if 0 <= at + offset < len(seen))
    hits = []
    for *rest, target in (basket for basket in baskets if len(basket) > 2):
        asked, scores = rest[asked_with], Counter()
        for nth, item in enumerate(reversed(asked), 1):
            scores.update({other: count / pairs[item].total() / nth**1.5 for other, count in pairs[item].items()})
        ranked = sorted((word for word in words if word not in asked), key=lambda word: -scores[word])
        hits.append(target in ranked[:K])
    return np.mean(hits)


@pytest.mark.parametrize(("task", "asked_with"), [("hit", slice(-1, None)), ("recommend", slice(None))])
def test_the_baselines_count_only_what_training_saw_and_know_what_the_model_knows(monkeypatch, task, asked_with):
    monkeypatch.setattr(hit_rate, "_PAIRS_AT_ONCE", 600)  # so that baskets straddle the parts
    model = trained(baskets := walks())
    (score,) = model.evaluate(f"{task}@{K}")
    offsets = {"popular": [], "next": [1], "together": [-3, -2, -1, 1, 2, 3]}
    expected = {name: counted_by_hand(baskets, model.vectors.words, at, asked_with) for name, at in offsets.items()}
    assert {name: score["baselines"][name] for name in offsets} == pytest.approx(expected)
    assert score["baselines"].keys() - offsets.keys() == ({"knn", "ease"} if task == "recommend" else set())
    assert score["baseline"] == score["baselines"]["popular"]
    assert score["baseline"] < 0.1 and 0.2 < score["low"] < score["score"] < score["high"]


def test_an_unknown_item_is_a_miss_for_the_model_and_nothing_to_the_baselines():
    baskets = walks()
    many, few = (trained(baskets, min_count=least) for least in (1, 26))
    whole, part = many.evaluate(f"recommend@{K}", against=[few])
    known = set(few.vectors.words)
    hits = [
        target in [row["word"] for row in few.query(f"basket({', '.join(asked)})", top=K)["results"]]
        if (asked := [item for item in rest if item in known])
        else False
        for *rest, target in (basket for basket in baskets if len(basket) > 2)
    ]
    assert 3 < len(known) < 30 and (part["score"], part["total"]) == (np.mean(hits), len(hits))
    assert part["baselines"] == whole["baselines"] and (whole["verdict"], part["verdict"]) == ("best", "worse")
    elsewhere = w2vtui.train(write("other.txt", "\n".join(map(" ".join, baskets[:200]))), **many.settings)
    assert [row["verdict"] for row in few.evaluate("hit@3", against=[elsewhere])] == ["cannot tell"] * 2


RULES = [{}, {"whole_basket": True}, {"whole_basket": True, "reweight": True}]


@pytest.mark.parametrize("rule", RULES)
def test_the_score_is_that_of_the_query_and_of_a_batch(monkeypatch, rule):
    model = trained(baskets := walks(150), **rule)
    for basket, found in zip(baskets, model.recommend(baskets, top=100), strict=True):
        asked = model.query(f"basket({', '.join(basket)})", top=100)["results"]
        assert dict(found) == pytest.approx({row["word"]: row["score"] for row in asked}, rel=1e-3, abs=1e-6)
        assert [score for _, score in found] == sorted(dict(found).values(), reverse=True)
    hits = [
        target in [row["word"] for row in model.query(f"basket({', '.join(rest)})", top=K)["results"]]
        for *rest, target in (basket for basket in baskets if len(basket) > 2)
    ]
    monkeypatch.setattr(prediction, "MOST_SCORES", 7 * 60)
    score = hit_rate.hit_rate(model._embedding, HitRate(K, predicts=True), None)
    assert score.outcomes.tolist() == hits and 0.2 < score.score == np.mean(hits)
    assert ("basket" in score.baselines) == bool(rule)


def test_a_batch_keeps_to_what_is_allowed_and_to_its_order():
    model = trained(walks())
    (everything,) = model.recommend([["i5"]], top=100)
    with pytest.warns(UserWarning, match="left out: gone, 7"):
        found = model.recommend(
            iter([["gone"], ("i5", 7), []]), 3, allowed={"i5", "i6", "i7", "i30", "x"}, exclude=["i6"]
        )
    assert found == [[], [pair for pair in everything if pair[0] in ("i7", "i30")], []]
    assert model.recommend([]) == [] and model.recommend([["i5"]], allowed=[]) == [[]]
    for wrong in ({"baskets": ["i5", "i6"]}, {"baskets": [5]}, {"baskets": [["i5"]], "exclude": "i6"}):
        with pytest.raises(W2VError, match="must be a list of items"):
            model.recommend(**wrong)


def test_reweighting_counts_once_the_items_that_always_go_together():
    """Four parts of a kit say one thing, and each of two other items says another."""
    kit = ["k1", "k2", "k3", "k4"]
    baskets = [[*kit, "spare"], kit] * 300 + [["tea", "milk"], ["oats", "milk"]] * 300
    settings = {"preset": "items", "whole_basket": True, "hold_out": False, "epochs": 20}
    usual = trained(baskets, **settings)
    one, four = (dict(found)["spare"] for found in usual.recommend([kit[:1], kit]))
    assert usual.recommend([[*kit, "tea", "oats"]], 1)[0][0][0] == "milk" and 0.2 < four < 1 and one < 0.25


def test_estimates_that_no_baskets_fit_still_give_a_sound_table():
    scores = np.random.default_rng(0).normal(0, 3, (300, 300)).astype(np.float32)
    table = ease_of_scores(scores + scores.T, np.full(300, 10_000), 200)
    assert np.abs(table).max() < 1


def test_a_basket_gets_the_models_prediction_with_its_latest_item_counting_most():
    model = trained(walks())
    vocabulary, inputs, outputs = model._model.vocabulary, *map(model._model.tables.get, ("in", "out"))
    rows, weights = vocabulary.rows(["i5", "i30"]), np.array([2**-1.5, 1]) / (1 + 2**-1.5)
    odds = np.exp(weights @ (inputs[rows] @ outputs.T + outputs[rows] @ inputs.T) / 2) * vocabulary.counts**0.75
    odds[rows] = 0
    with pytest.warns(UserWarning, match="left out: sold_out"):
        answer = model.query("basket(i5, sold_out, i30)", top=100)
    found = {row["word"]: row["score"] for row in answer["results"]}
    expected = {word: odd / odds.sum() for word, odd in zip(vocabulary.words, odds, strict=True) if odd}
    assert found == pytest.approx(expected, rel=1e-3) and answer["missing"] == ["sold_out"]
    assert len(model.query("basket(i5, i30)", top=100, include_inputs=True)["results"]) == 60
    for query, message in {"basket()": "empty", "basket(sold_out)": "sold_out"}.items():
        with pytest.raises(W2VError, match=message):
            model.query(query)


@pytest.mark.parametrize("rule", RULES[::2])
def test_the_export_holds_each_items_own_basket_query_and_can_be_stopped(rule):
    model = trained(walks(), **rule, labels=write("titles.csv", 'id,title\ni1,"Tea, ""green"""\ni2,Apple pie\n'))
    model.export("next.csv", "recommendations", top=4)
    exported = list(csv.DictReader((before := Path("next.csv").read_text("utf-8-sig")).splitlines()))
    for word in model.vectors.words:
        asked = [row["word"] for row in model.query(f"basket({word})", top=4)["results"]]
        assert [row["recommendation"] for row in exported if row["word"] == word] == asked
    assert {row["recommendation_label"] for row in exported} == {"", 'Tea, "green"', "Apple pie"}
    assert model.query("basket(Apple pie)") == model.query("basket(i2)")

    def stop(share):
        raise CancelledError

    export = Export(model._subject, Path("next.csv"), "neighbours", progress=stop)
    with pytest.raises(CancelledError):
        export.write(Claim(export.outputs(), Inputs(), replace_own))
    assert Path("next.csv").read_text("utf-8-sig") == before


def test_recommending_needs_output_vectors(cli, royal):
    trained(walks(50), objective="hierarchical").save("tree.w2v")
    for model, cause in ((royal, "imported vectors lack"), ("tree.w2v", "a hierarchical model lacks")):
        for line in ("query {} basket(king)", "eval {} recommend@5", "export {} r.csv --format recommendations"):
            result = cli(*line.format(model).split())
            assert result.status == 1 and cause in result.err and not Path("r.csv").exists()
    sweep = ["sweep", "baskets.txt", *SMALL_FLAGS, "--min-count=1", "--vary", "objective=hierarchical,negative"]
    assert [trial["state"] for trial in cli(*sweep, "--eval", "recommend@5", "-o", "out", "--json").json] == [
        "done",
        "failed",
    ]
