import numpy as np
import pytest

from tests.analysis.test_recommending import K, trained, walks
from w2vtui.evaluation import hit_rate, item_models
from w2vtui.vectors import ease


def test_ease_is_the_ridge_regression_of_each_item_on_the_others(monkeypatch):
    monkeypatch.setattr(ease, "_SMALL", 4)
    has = (np.random.default_rng(0).random((200, 21)) < 0.2).astype(np.float32)
    table = ease.ease(has.T @ has, 5)
    for item in range(21):
        others = np.delete(has, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 5 * np.eye(20), others.T @ has[:, item])
        assert table[:, item] == pytest.approx(np.insert(weights, item, 0), abs=1e-5)


@pytest.mark.parametrize("most", [60, 30])
def test_knn_and_ease_score_as_their_definitions_do(monkeypatch, most):
    only = {"_RIDGES": [10], "_NEIGHBOURS": [300], "_SHRINKS": [10], "_FADINGS": [1.0], "MOST_ITEMS": most}
    for name, value in only.items():
        monkeypatch.setattr(item_models, name, value)
    monkeypatch.setattr(hit_rate, "_fitted", {})
    model = trained(baskets := walks())
    rows = [model._model.vocabulary.rows(basket) for basket in baskets]
    has = np.array([np.isin(np.arange(60), basket[:-1] if len(basket) > 2 else basket) for basket in rows], float)
    together = has.T @ has
    inverse = np.linalg.inv(together[:most, :most] + 10 * np.eye(most))
    tables = {
        "knn": together / (np.sqrt(np.outer(has.sum(0), has.sum(0))) + 10),
        "ease": np.pad(-inverse / inverse.diagonal(), (0, 60 - most)),
    }
    (score,) = model.evaluate(f"recommend@{K}")
    for name, table in tables.items():
        hits = []
        for *asked, target in (basket for basket in rows if len(basket) > 2):
            ranked = np.argsort(-(1 / np.arange(len(asked), 0, -1)) @ table[asked], kind="stable")
            hits.append(target in [row for row in ranked if row not in asked][:K])
        assert score["baselines"][name] == pytest.approx(np.mean(hits))


def test_their_settings_are_climbed_to_and_never_meet_the_questions(monkeypatch):
    assert item_models._climbed(lambda a, b: -abs(a - 7) - abs(b - 1), range(9), range(9)) == [7, 1]
    chosen, climbed = [], item_models._climbed
    monkeypatch.setattr(item_models, "_climbed", lambda *grids: chosen.append(climbed(*grids)) or chosen[-1])
    for answer in (1, 9):
        rows = np.array([int(item[1:]) for basket in walks() for item in basket])
        starts = np.cumsum([0, *map(len, walks())])
        questions = [(np.array([at + 5, at]), at + answer) for at in range(50)]
        item_models.hit_rates(rows, starts, questions, K, True, lambda _: None)
    assert chosen[:2] == chosen[2:]


def test_the_command_says_when_a_baseline_wins_and_a_live_score_fits_none(cli):
    (model := trained(walks(), dim=1)).save("weak.w2v")
    result = cli("eval", "weak.w2v", f"recommend@{K}")
    assert "A baseline wins" in result.out + result.err and "EASE" in result.out
    live = hit_rate.usual_scorers(model._embedding, 100)[0](model._embedding)
    assert list(live.baselines) == ["popular", "next", "together"]
