from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL_FLAGS, shared_data, write, write_vectors
from w2vtui import W2VError
from w2vtui.evaluation import intervals
from w2vtui.evaluation.categories import _ward
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.score import Score
from w2vtui.evaluation.tasks import read_set

RATERS = "word1,word2,ann,bob\ncat,dog,9,1\ncat,car,5,5\ncat,sun,1,9\n"


@pytest.fixture
def vectors():
    return w2vtui.load(write("v.txt", "cat 1.0 0.0\ndog 0.9 0.1\ncar 0.1 0.9\nsun -1.0 0.2\n")).vectors


@pytest.mark.parametrize(
    ("text", "kind", "total"),
    [
        ("similarity,word1,word2,sd\n9,cat,dog,0.1\n5,cat,car,0.2\n1,cat,sun,0.3\n", "pairs", 3),
        ("word1,word2,rater1,rater2,mean\ncat,dog,6,10,8\ncat,car,7,5,6\ncat,sun,8,0,4\n", "pairs", 3),
        ("Word 1,Word 2,Human (mean),1,2\ncat,dog,8,6,10\ncat,car,6,7,5\ncat,sun,4,8,0\n", "pairs", 3),
        ("pos\tword1\tword2\tscore\nN\tcat\tdog\t9\nN\tcat\tcar\t5\nN\tcat\tsun\t1\n", "pairs", 3),
        ("cat|dog|9\ncat|car|5\ncat|sun|1\n", "pairs", 3),
        ("cat dog\t9,5\ncat car\t5,5\ncat sun\t1,5\n", "pairs", 3),
        ('"A" cat is at home,A dog is here.,5\nA cat is here.,A sun is out.,0\n', "sentences", 2),
        ("N cat dog 9\nN cat car 5\nV cat sun 1\n", "pairs", 3),
        (",similarity,word1,word2,relation\n0,9,cat,dog,x\n1,5,cat,car,y\n2,1,cat,sun,z\n", "pairs", 3),
        (",word1,word2,similarity\n0,cat,dog,9\n1,cat,car,5\n2,cat,sun,1\n3,,,\n", "pairs", 3),
        ("cat-n dog-n 45.0\ncat-n car-n 25.0\ncat-n sun-n 5.0\n", "pairs", 3),
        ("word1,word2,word3,target\ncat,dog,car,sun\n", "analogies", 1),
        (",type,word1,word2,word3,target\n0,JJ,cat,dog,car,sun\n", "analogies", 1),
        (",category,word\n0,pet,cat\n1,pet,dog\n2,pet,\n3,star,sun\n", "categories", 3),
        ("word\tclass\ncat\tpet\ndog\tpet\nsun\tstar\n", "categories", 3),
        (""",category,outliers,words\n0,pet,"['sun', 'car', '']","['cat', 'dog']"\n""", "outliers", 2),
        (
            '"A cat,\nat home.",A dog is here.,5\nA cat is here.,A sun is out.,0\n',
            "sentences",
            2,
        ),
        ('"A cat, at home.",The dog is here.,5\nThe cat is here.,The sun is out.,0\n', "sentences", 2),
        (
            'news\t2012\t1\t5.0\t"My cat is here\tA dog is here\nnews\t2012\t2\t0.0\tA cat is here\tA sun is out\n',
            "sentences",
            2,
        ),
    ],
)
def test_each_layout_scores_in_full(vectors, text, kind, total):
    score = evaluate(vectors, read_set(write("set.csv", text)))
    assert (score.kind, score.score, score.answered, score.total) == (kind, pytest.approx(1), total, total)


def test_bats_as_a_file_and_as_a_folder(vectors):
    one = evaluate(vectors, read_set(write("bats/1_forms/I01.txt", "cat\tdog\ncar\tsuns/sun\n")))
    assert (one.score, one.answered, one.total) == (1, 2, 2)
    write("bats/2_more/L01.txt", "cat\tzzz\ncar\tsun\n")
    write("bats/README.txt", "These are the sets.\n")
    whole = evaluate(vectors, read_set(Path("bats")))
    assert whole.name == "bats" and [(part.name, part.answered) for part in whole.sections] == [("I01", 2), ("L01", 0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RATERS, "--columns .*: ann .* bob"),
        ("cat dog 0.5 9\ncat sun 0.7 1\n", r"no headings .* 3 for .*\(0.5, 0.7.*; 4 for .*\(9, 1"),
        ("pets cat dog 9\nsky cat sun 1\n", "no headings to say which are the words"),
        ("set,left,right,score\nx,cat,dog,9\ny,cat,sun,1\n", "which are the words"),
        ("pet\tcat\npet\tdog\nstar\tsun\nstar\tcar\n", "seems to hold categories"),
        (",sort,thing\n0,pet,cat\n1,pet,dog\n2,star,sun\n", "count the rows"),
        ('{\n "flowers": [\n "aster"]}', "lists of words"),
        (",similarity,word1,relation\n0,9,cat,synonyms\n1,5,car,none\n", "which are the words"),
        (",similarity,word1,word2\n", "no questions"),
        ("type,word2,word3,target\nx,dog,car,sun\n", "no questions under its headings"),
        ("category,word\npet,\nstar,\n", "no words in them"),
        ("word1,word2\ncat,dog\ncar,sun\n", "two columns"),
        pytest.param("category,word\n" + "".join(f"c,w{n}\n" for n in range(10_001)), "limit is 10,000", id="many"),
    ],
)
def test_what_is_unclear_is_not_scored(text, cause):
    with pytest.raises(W2VError, match=cause):
        read_set(write("set.csv", text))


def test_columns_are_chosen_by_heading_or_number(cli, vectors):
    path = write("set.csv", RATERS)
    scores = [cli("eval", "v.txt", path, "--columns", names, "--json").json[0]["score"] for names in ("Ann", "1,2,4")]
    assert scores == pytest.approx([1, -1])
    assert "word1, word2, ann, bob" in cli("eval", "v.txt", path, "--columns", "eve").err
    assert evaluate(vectors, read_set(write("set.txt", "cat\tpet\ndog\tpet\nsun\tstar\n"), ["2", "1"])).score == 1


def test_python_chooses_columns_by_keyword(vectors):
    model, path = w2vtui.load("v.txt"), write("raters.csv", RATERS)
    with pytest.raises(W2VError, match=r"in Python, columns\): ann .* bob"):
        model.evaluate(path)
    scores = [model.evaluate(path, columns=chosen)[0]["score"] for chosen in ("ann", 4, ["word1", "word2", 3])]
    assert scores == pytest.approx([1, -1, 1])


@pytest.mark.parametrize(
    ("name", "kind", "total"),
    [
        ("8-8-8", "outliers", 64),
        ("ap", "categories", 402),
        ("simverb-3500", "pairs", 3500),
        ("stsb-dev", "sentences", 1500),
        ("wordsim353-sim", "pairs", 203),
    ],
)
def test_public_sets_are_read_whole(vectors, name, kind, total):
    score = evaluate(vectors, read_set(shared_data(f"eval/{name}.csv")))
    assert (score.kind, score.total) == (kind, total)


def test_clusters_and_quantiles_equal_scipys():
    stats = pytest.importorskip("scipy.stats")
    from scipy.cluster.hierarchy import fcluster, linkage

    units = np.random.default_rng(0).normal(size=(80, 6)).astype(np.float32)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    assert len(set(zip(_ward(units, 7), fcluster(linkage(units, "ward"), 7, "maxclust"), strict=True))) == 7
    for freedom in (1, 7, 5000):
        assert intervals.t_quantile(0.025, freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-3)


def test_intervals_of_analogies_allow_for_reused_pairs():
    generator, units, held = np.random.default_rng(0), intervals.numbered(permutations(range(20), 2)), []
    for _ in range(200):
        right = (generator.normal(size=20)[units].sum(axis=1) + generator.normal(size=380) > 0).astype(float)
        spreads = (intervals.spread_of_share(right, units), None)
        found = [Score("", "", right.mean(), 380, 380, outcomes=right, spread=spread).interval for spread in spreads]
        held.append([low <= 0.5 <= high for low, high in found])
    by_pair, by_question = np.mean(held, axis=0)
    assert 0.92 < by_pair < 0.995 and by_question < 0.6


def test_a_hit_rate_shows_its_baselines_and_wilsons_interval():
    baselines, outcomes = {"popular": 0.05, "next": 0.3, "together": 0.4}, np.repeat([1, 0, np.nan], [250, 750, 9])
    score = Score("hit@10", "hits", 0.25, 1000, 1009, baselines={"popular": 0.05, **baselines}, outcomes=outcomes)
    assert score.text() == "25.0% (most popular: 5.0%, next: 30.0%, together: 40.0%)"
    assert (score.as_json()["baseline"], score.as_json()["baselines"]) == (0.05, baselines)
    stats = pytest.importorskip("scipy.stats")
    assert score.interval == pytest.approx(stats.binomtest(250, 1000).proportion_ci(method="wilson"), abs=2e-4)


def test_models_are_compared_on_the_words_that_they_share(cli):
    generator, words = np.random.default_rng(0), [f"{side}{n}" for side in "ab" for n in range(12)]
    good = np.hstack([np.tile(np.eye(12), (2, 1)), np.repeat([[0], [1]], 12, axis=0)])
    # The decoys lie nearer than the right answers, but only one model has them.
    decoys = good[12:] + 0.05 * good[:12]
    write_vectors("good.txt", words, good + generator.normal(size=good.shape) / 100)
    write_vectors("more.txt", words + [f"x{n}" for n in range(12)], np.vstack([good + 0.1, decoys]))
    write_vectors("bad.txt", words[:-1], generator.normal(size=(23, 13)))
    write("set.txt", "".join(f"a{n}\tb{n}\n" for n in range(12)))
    assert cli("eval", "more.txt", "set.txt", "--json").json[0]["score"] < 0.5
    best, more, bad = cli("eval", "good.txt", "set.txt", "--against=more.txt", "--against=bad.txt", "--json").json
    assert (best["words"], best["answered"], more["score"]) == (23, 110, 1)
    assert (best["within_chance"], more["within_chance"], bad["within_chance"]) == (None, True, False)
    assert [each["verdict"] for each in (best, more, bad)] == ["within chance", "within chance", "worse"]
    assert cli("eval", "good.txt", "set.txt", "--against=bad.txt", "--json").json[0]["verdict"] == "best"


def test_unknown_words_are_explained_by_tag_and_by_title(cli):
    assert "cat_NOUN" in cli("query", write("p.txt", "cat_NOUN 1.0 0.0\ndog_NOUN 0.9 0.1\n"), "cat").err
    titles = write("titles.csv", "id,title\n10,Red Sky\n40,Grey Day\n")
    baskets = write("b.txt", "10 20 30\n" * 50 + "10 40\n")
    cli("train", baskets, "-o", "m.w2v", *SMALL_FLAGS, "--min-count=2", "--labels", titles)
    error = cli("query", "m.w2v", "Grey Day").err
    assert "Seen 1 time; the minimum is 2" in error and "combine" not in error
