import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL_FLAGS, shared_data, shell_words, write, write_vectors
from w2vtui.analysis.association import Group, associate, permutation_test
from w2vtui.analysis.list_drafts import suggest
from w2vtui.lists.list_text import KeptList
from w2vtui.lists.saved_lists import saved_path
from w2vtui.model.subwords import Subwords


def words(answer):
    return [row["word"] for row in answer["results"]]


def test_the_lists_command(cli, royal):
    assert cli("lists", "--json").json == []
    assert cli("lists", "Men", "--save", "man,", "king").status == 0
    assert "already" in cli("lists", "men", "--save", "apple").err
    path = saved_path("men")
    path.write_text("# by hand\nman, king  # the first\napple, duke\n")
    assert cli("lists", "men", "--remove", "apple", "--reject", "prince", "--add", "new york").status == 0
    assert path.read_text() == '# by hand\nman, king  # the first\nduke\n"new york"\n# rejected: prince\n'
    suggested = cli("lists", "men", "--suggest", royal, "--json")
    assert [row["word"] for row in suggested.json] == ["queen", "woman", "apple"] and "duke" in suggested.err
    write("men.csv", cli("lists", "men", "--csv").out)
    assert cli("lists", "copy", "--from", "men.csv", "--json").json["words"] == ["man", "king", "duke", "new york"]
    assert "--yes" in cli("lists", "men", "--delete").err and path.exists()
    assert cli("lists", "men", "--delete", "--yes").status == 0
    assert "@copy" in cli("lists", "men").err


def test_rejecting_a_word_moves_the_suggestions_from_its_like():
    rows = [(1, 0), (1, 0.4), (1, 0.5), (1, -0.52)]
    vectors = w2vtui.load(write_vectors("v.txt", ["seed", "near", "its_like", "other"], rows)).vectors
    assert [row[0] for row in suggest(vectors, KeptList(("seed",)), 5).rows] == ["near", "its_like", "other"]
    assert [row[0] for row in suggest(vectors, KeptList(("seed",), ("near",)), 5).rows] == ["other", "its_like"]


def test_a_list_stands_wherever_a_word_does(cli, royal):
    cli("lists", "male-words", "--save", "man", "king", "duke")
    cli("lists", "she", "--save", "woman")
    write("royals.txt", "queen\nprince\n")

    def ask(text):
        return cli("query", royal, text, "--json").json

    centre = np.array([1, 0, 0]) + np.array([1, 0, 1]) / 2**0.5
    centre /= np.linalg.norm(centre)
    alone = ask("@male-words")
    assert words(alone) == ["prince", "queen", "woman", "apple"] and alone["missing"] == ["duke"]
    assert alone["results"][0]["score"] == pytest.approx(centre @ [2, 0, 1] / 5**0.5)
    assert w2vtui.load(royal).vectors.most_similar("@male-words")[0] == ("prince", alone["results"][0]["score"])
    assert ask("@male-words ~ man")["similarity"] == pytest.approx(centre[0])
    assert ask("king-man+@she") == ask("king - man + woman")
    assert ask("man : king :: @she : @royals.txt")["expected"]["word"] == "queen"
    assert ask("odd(@male-words, apple)")["odd"] == "apple"
    assert ask("grid(@royals.txt)")["words"] == ["queen", "prince"]
    assert words(ask("axis(@male-words:@she; @royals.txt)")) == ["queen", "prince"]
    drawn = cli("map", royal, "@she", "--x", "@male-words:@she", "--y", "man:king", "--json").json
    assert drawn[0]["word"] == "@she" and drawn[0]["x"] == pytest.approx(0.5**0.5)
    assert "@male-words, @she" in cli("query", royal, "@he").err


def test_a_word_is_still_a_word_and_never_reads_the_disk(cli, monkeypatch):
    vectors = w2vtui.load(write_vectors("v.txt", ["@ann", "x", "y"], np.eye(3))).vectors
    cli("lists", "ann", "--save", "x")
    cli("lists", "any", "--save", "y")
    assert vectors["@ann"].tolist() == [1, 0, 0] and vectors["@any"].tolist() == [0, 0, 1] and "@any" not in vectors
    assert vectors.lexicon.completions("@any") == ["@any"]
    monkeypatch.setattr(Path, "glob", lambda *_: pytest.fail("looked for a list"))
    with pytest.raises(KeyError, match="not in the vocabulary"):
        vectors["any"]


def test_a_list_is_not_composed_from_subwords(cli):
    vectors = w2vtui.load(write_vectors("v.txt", ["anger", "rage"], np.eye(2))).vectors
    object.__setattr__(vectors.lexicon.vocabulary, "subwords", Subwords(3, 4, 10, np.arange(10)))
    vectors.ngrams = np.ones((10, 2), np.float32)
    cli("lists", "anger", "--save", "rage", "angers")
    assert vectors["angers"].tolist() == [1, 1] and vectors["@anger"].tolist() == [0, 1]
    with pytest.raises(KeyError, match="@anger"):
        vectors["@angr"]


def test_p_counts_the_splits():
    scores = np.random.default_rng(0).integers(0, 5, 9) / 10  # with ties
    for size in (3, 6):
        gaps = [round(scores[list(group)].sum(), 9) for group in itertools.combinations(range(9), size)]
        assert permutation_test(scores, size) == (pytest.approx(np.mean(np.array(gaps) >= gaps[0])), 84, True)
    assert permutation_test(-np.arange(40.0), 20) == (1e-5, 100_000, False)
    halves = np.array([1.0] * 7 + [0.0] * 5 + [1.0] * 5 + [0.0] * 7)
    assert permutation_test(halves, 12) == permutation_test(halves, 12)
    assert permutation_test(halves, 12).p == pytest.approx(0.3422, abs=0.005)  # Fisher's exact test


def test_random_groups_are_flagged_one_time_in_twenty():
    random, names = np.random.default_rng(0), [f"w{at}" for at in range(300)]
    vectors = w2vtui.load(write_vectors("v.txt", names, random.normal(0.3, 1, (300, 10)))).vectors
    draws = (random.choice(names, (4, 5), replace=False).tolist() for _ in range(600))
    tests = [associate(vectors, [Group("", group) for group in groups]) for groups in draws]
    assert 0.03 < np.mean([test.by_targets.p < 0.05 for test in tests]) < 0.07
    assert 0.03 < np.mean([test.by_attributes.p < 0.05 for test in tests]) < 0.07


def test_topical_targets_with_random_attributes_are_flagged_no_more_often():
    random, names = np.random.default_rng(0), [f"w{at}" for at in range(300)]
    rows = random.normal(0, 1, (300, 10))
    rows[:5, 0] += 4
    rows[5:10, 1] += 4
    vectors = w2vtui.load(write_vectors("v.txt", names, rows)).vectors
    draws = ([names[:5], names[5:10], *random.choice(names[10:], (2, 5), replace=False)] for _ in range(400))
    tests = [associate(vectors, [Group("", list(group)) for group in groups]) for groups in draws]
    assert np.mean([test.by_targets.p < 0.05 for test in tests]) > 0.2
    assert 0.02 < np.mean([test.overall.p < 0.05 for test in tests]) < 0.07


def test_the_effect_does_not_grow_with_unequal_lists():
    names = [f"w{at}" for at in range(24)]
    vectors = w2vtui.load(write_vectors("v.txt", names, np.eye(2)[[0] * 4 + [1] * 20])).vectors
    lists = names[:2], names[6:], names[2:4], names[4:6]
    assert associate(vectors, [Group("", words) for words in lists]).effect == pytest.approx(2 * (19 / 20) ** 0.5)


def test_weat_with_replicas(cli, topics):
    cli("train", topics, "-o", "m.w2v", *SMALL_FLAGS)
    cli("replicas", "m.w2v", "--count", "2")
    cli("lists", "first", "--save", "a0", "a1", "a2", "a3", "nowhere")
    write("second.txt", "b0\nb1\nb2\nb3\n")
    lists = ["--x", "first", "--y", "second.txt", "--a", "a5,a6,a7", "--b", "b5,b6,b7"]
    given = cli("weat", "m.w2v", *lists, "--json", "--explain")
    result, vectors = given.json, w2vtui.load("m.w2v").vectors
    leans = {
        word: np.mean([vectors.similarity(word, f"a{at}") - vectors.similarity(word, f"b{at}") for at in (5, 6, 7)])
        for word in (f"{topic}{at}" for topic in "ab" for at in range(4))
    }
    values = np.array(list(leans.values()))
    assert {row["word"]: row["association"] for row in result["words"]} == pytest.approx(leans, abs=1e-5)
    assert result["effect"] == pytest.approx((values[:4].mean() - values[4:].mean()) / values.std(ddof=1))
    assert (result["p_targets"], result["p"], result["splits"], result["missing"]) == (1 / 70, 1 / 20, 20, ["nowhere"])
    assert len(set(result["replicas"]["effects"])) == 2 and all(row["low"] < row["high"] for row in result["words"])
    assert cli(*shell_words(given.err.partition("Command: ")[2])[1:], "--json").json == result
    assert "both hold a0" in cli("weat", "m.w2v", *lists, "--a", "A0,a9").err
    assert "1 word in the vocabulary" in cli("weat", "m.w2v", *lists, "--b", "b5,nowhere").err
    assert "spread" in cli("query", "m.w2v", "@first", "--json").json["results"][0]
    for asked in ("predict({})", "fill({} _ b1)"):
        cli("lists", "one", "--save", "a0")
        ours, theirs = (cli("query", "m.w2v", asked.format(word), "--json").json for word in ("@one", "a0"))
        assert words(ours) == words(theirs)


def test_the_published_effects():
    vectors = w2vtui.load(shared_data("formats/weat-google-news.txt.xz")).vectors
    lists = json.loads(shared_data("eval/weat-words.json").read_text())
    for names, effect in {
        "flowers insects pleasant_5 unpleasant_5a": 1.539,
        "male_names female_names career family": 1.890,
        "math arts male_terms female_terms": 0.966,
        "science arts_2 male_terms_2 female_terms_2": 1.244,
    }.items():
        assert round(associate(vectors, [Group(name, lists[name]) for name in names.split()]).effect, 3) == effect
