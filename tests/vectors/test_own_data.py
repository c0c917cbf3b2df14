"""Scores on a user's own lists and fields."""

import csv
import random

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write, write_vectors
from w2vtui.evaluation import fields, lists
from w2vtui.lists.saved_lists import lists_folder


def save_lists(**words):
    for name, members in words.items():
        write(lists_folder() / f"{name}.txt", "\n".join(members))


def words_of(topic, count=10):
    return [f"{topic}{number}" for number in range(count)]


def planted(name, noise):
    """Four groups of 60 words, in no order of frequency."""
    rng = np.random.default_rng(0)
    words = [word for topic in "abcd" for word in words_of(topic, 60)]
    matrix = np.repeat(np.eye(4, 16), 60, axis=0) + noise * rng.normal(size=(240, 16))
    order = rng.permutation(240)
    return write_vectors(name, [words[at] for at in order], matrix[order])


def test_lists_tell_clean_vectors_from_noisy_ones_and_mixed_lists_score_as_shuffled(cli):
    a, b = words_of("a", 60), words_of("b", 60)
    save_lists(a=a, b=b, few=a[:10] + b[:10], many=a[10:] + b[10:])
    clean, noisy = planted("clean.txt", 0.05), planted("noisy.txt", 0.4)
    first, second = cli("eval", clean, "@a,@b", "--against", noisy, "--json").json
    assert first["score"] == pytest.approx(1) and first["verdict"] == "best"
    assert second["verdict"] == "worse" and second["low"] > max(second["baselines"].values())
    one_way, other_way = cli("eval", noisy, "@few,@many", "@many,@few", "--json").json
    assert one_way["score"] == pytest.approx(other_way["score"])
    [mixed] = cli("eval", clean, "@few,@many", "--json").json
    assert mixed["score"] == pytest.approx(mixed["baselines"]["shuffled"], abs=0.03)


def test_average_precision_and_each_words_influence_are_those_of_their_definitions():
    labels = np.array([0] * 20 + [1] * 20 + [-1] * 40)
    points = np.random.default_rng(0).normal(size=(80, 4)) + 1.5 * np.eye(4)[labels]
    likeness = points[:40] @ points.T

    def precisions(kept):
        return lists._precisions(lists._rankings(likeness[np.ix_(kept[kept < 40], kept)]), labels[kept])

    whole, weights = precisions(np.arange(80)), lists._weights(labels)
    ranked = [labels[at] for at in np.argsort(-likeness[0]) if at]
    assert whole[0] == pytest.approx(
        np.mean([ranked[: at + 1].count(0) / (at + 1) for at in range(79) if not ranked[at]])
    )
    dropped = [np.delete(whole, at).sum() - precisions(np.delete(np.arange(80), at)).sum() for at in range(40)]
    influence = lists._influence_as_answers(lists._rankings(likeness.copy()), labels, weights)
    assert np.corrcoef(dropped, influence)[0, 1] > 0.95


def test_unknown_and_shared_words_are_named_and_not_asked(cli):
    save_lists(a=[*words_of("a"), "zzz", "c1"], b=[*words_of("b"), "C1"], lost=["zzz", "yyy"])
    model = planted("clean.txt", 0.05)
    result = cli("eval", model, "@A, b,@lost", "--json")
    assert [(each["name"], each["answered"], each["total"]) for each in result.json] == [("@a,@b,@lost", 20, 25)]
    assert all(text in result.err for text in ("lacks zzz", "more than one list: c1", "Left out: @lost"))
    assert cli("eval", model, "@a,@lost", "--json").json[0]["score"] is None
    assert "two or more" in cli("eval", model, "@a,@a").err
    assert "no list called “bb”" in cli("eval", model, "@a,@bb").err
    assert "imported vectors" in cli("eval", model, "field:year").err


def test_the_regression_is_weighted_ridge_with_an_intercept():
    rng = np.random.default_rng(0)
    vectors, targets, weights = rng.normal(size=(50, 6)) / 2, rng.normal(size=(40, 2)), rng.uniform(0.2, 5, 40)
    known, asked = np.split(np.column_stack([vectors, np.ones(50)]), [40])
    exact = np.linalg.solve(known.T * weights @ known + fields._PENALTY * np.eye(7), known.T * weights @ targets)
    found = fields._ridge(lambda factors: vectors @ vectors.T @ factors, np.arange(50) < 40, weights, targets)
    assert found == pytest.approx(asked @ exact, abs=0.005)


@pytest.fixture(scope="module")
def table_model(tmp_path_factory):
    """Each of 40 speakers has a word of their own and a side by lot. Each text has a luck by lot, and a near-copy."""
    chance, path = random.Random(0), tmp_path_factory.mktemp("own") / "rows.csv"
    sides = chance.sample("LR" * 20, 40)
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "topic", "speaker", "side", "luck", "share", "day", "same"])
        for row in range(240):
            speaker, share, luck = row % 40, chance.randrange(1, 29), chance.choice("xy")
            words = topics_text(share, row, "a").split()[::8] + topics_text(29 - share, row, "b").split()[::8]
            words += [f"own{speaker}", f"row{row}"] * 5
            chance.shuffle(words)
            topic = "" if row % 20 == 0 else "A" if share > 14 else chance.choice("Bb")
            for ending in ("", " again"):
                fields = [topic, f"s{speaker}", sides[speaker], luck, share, f"15/{share % 12 + 1}/{2000 + share}", "x"]
                table.writerow([" ".join(words) + ending, *fields])
    w2vtui.train(path, **SMALL, text_column="text").save(path.with_name("m.w2v"))
    return path.with_name("m.w2v")


def test_categories_numbers_and_dates_are_predicted_beside_tf_idf(cli, table_model):
    result = cli("eval", table_model, "field:Topic", "field:share", "field:day", "--json")
    topic, share, day = result.json
    assert topic["low"] > topic["baselines"]["majority"] == 0.5 and topic["baselines"]["tf-idf"] > 0.7
    assert topic["answered"] == 228 and "24 documents whose topic is blank" in result.err
    assert share["low"] > 0.5 and day["score"] == pytest.approx(share["score"])
    with pytest.warns(UserWarning, match="share"):
        [late] = w2vtui.load(table_model).evaluate("field:share", where="share>4")
    assert cli("eval", table_model, late["name"], "--json").json == [late] and late["answered"] < 240


@pytest.mark.parametrize("field", ["side", "luck"])
def test_neither_a_speaker_nor_a_copy_gives_a_random_field_away(cli, table_model, field):
    [found] = cli("eval", table_model, f"field:{field}", "--json").json
    assert found["low"] < 0.5 < found["high"] and found["baselines"]["tf-idf"] < 0.65


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("field:", "needs the name"),
        ("field:colour", "The fields are speaker, side"),
        ("field:same", "every document has the same"),
        ("field:luck[speaker=s1; share>20]", "too little"),
    ],
)
def test_a_field_that_cannot_be_predicted_says_why(cli, table_model, name, cause):
    result = cli("eval", table_model, name)
    assert result.status and cause in result.err
