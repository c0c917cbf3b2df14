import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import SMALL, topics_text, write, write_vectors
from w2vtui import W2VError
from w2vtui.vectors.answers import QueryOptions, ask
from w2vtui.vectors.prediction import probabilities
from w2vtui.vectors.query_syntax import Similarity, Sum, parse, quoted
from w2vtui.vectors.vectors import best_rows

ANALOGY = {"queen": 0.9586, "prince": 0.0431, "apple": -0.3971}


def scores(path, text, **options):
    return {
        row[0]: round(row[1], 4) for row in ask(w2vtui.load(path)._embedding, text, QueryOptions(**options)).table.rows
    }


def test_neighbours(royal):
    expected = {"prince": 0.9487, "man": 0.7071, "queen": 0.5, "woman": 0, "apple": -0.5}
    assert list(scores(royal, "king").items()) == list(expected.items())


@pytest.mark.parametrize(
    "text",
    [
        "king - man + woman",
        "king-man+woman",
        "man : king :: woman : ?",
        "man:king::woman",
        "-man + King + woman",
        "king − man + 1*woman",
    ],
)
def test_analogies(royal, text):
    assert scores(royal, text) == ANALOGY


def test_3cosmul(royal):
    assert scores(royal, "king - man + woman", method="3cosmul") == {"queen": 1.2803, "prince": 0.5143, "apple": 0.25}


def test_the_python_api_answers_as_gensim_does(royal):
    vectors = w2vtui.load(royal).vectors
    assert dict(vectors.most_similar(positive=["king", "woman"], negative=["man"], topn=5)) == pytest.approx(
        ANALOGY, abs=1e-4
    )
    assert vectors.most_similar([vectors["king"]], topn=1)[0][0] == "king"
    assert vectors["king"].dtype == np.float32 and vectors["king"].tolist() == [2, 0, 2]
    assert "king" in vectors and "zzz" not in vectors and len(vectors) == 6
    with pytest.raises(KeyError):
        vectors["zzz"]
    vectors["king"][:] = 0
    assert vectors.similarity("king", "queen") == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("well-known", Sum([(1, "well-known")])),
        ("2", Sum([(1, "2")])),
        ("-", Sum([(1, "-")])),
        ("2*paris - 2", Sum([(2, "paris"), (-1, "2")])),
        ("paris * 0.5", Sum([(0.5, "paris")])),
        ("well-known+c++", Sum([(1, "well-known"), (1, "c++")])),
        ('"c++" - "new york"', Sum([(1, "c++"), (-1, "new york")])),
        ("new york + paris", Sum([(1, "new york"), (1, "paris")])),
        ("a - b = c", Sum([(1, "a"), (-1, "b")], "c")),
        ("cat ~ dog", Similarity("cat", "dog")),
    ],
)
def test_syntax(text, query):
    assert parse(text, {"well-known", "2", "-", "c++", "paris"}.__contains__) == query


@given(st.text(min_size=1))
def test_any_word_can_be_quoted(word):
    assert parse(f"{quoted(word)} + x", lambda _: False) == Sum([(1, word), (1, "x")])


@given(
    st.lists(
        st.sampled_from(
            [
                *'+-*:~=?"(),;_ \\[',
                "::",
                "king",
                "man",
                "queen",
                "2",
                "1e9",
                "nan",
                "odd(",
                "axis(",
                "grid(",
                "fill(",
                "\0",
            ]
        ),
        max_size=9,
    ).map("".join)
    | st.text()
)
def test_any_query_gives_an_answer_or_our_error(royal, text):
    try:
        answer = ask(w2vtui.load(royal)._embedding, text)
    except W2VError:
        return
    assert all(np.isfinite(value) for row in answer.table.rows for value in row if isinstance(value, float))


@pytest.fixture
def places():
    return w2vtui.train(
        write("a.txt", "paris new_york résumé don't istanbul 2 [x]\n" * 5 + "rare rare\n"), **SMALL
    )._embedding


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("Paris", "paris"),
        ("new york", "new_york"),
        ("re\u0301sume\u0301", "résumé"),
        ("don’t", "don't"),
        ("İstanbul", "istanbul"),
    ],
)
def test_a_query_is_spelled_as_the_corpus_was_and_says_so(places, typed, word):
    answer = ask(places, typed)
    assert answer.inputs == [word] and word in answer.notes[0]


@pytest.mark.parametrize("invisible", ["\ufeff", "\u200b", "\u202a", "\ufe0f"])
def test_an_invisible_character_hides_no_word(invisible):
    words = ["b", f"{invisible}z", f"{invisible}b", "c"]
    vectors = w2vtui.load(write_vectors("v.txt", words, np.eye(4) + 0.5)).vectors
    assert [vectors[typed].argmax() for typed in ("z", "b", f"{invisible}b", f"c{invisible}")] == [1, 0, 2, 3]


def test_an_exact_match_wins_and_any_case_is_found():
    embedding = w2vtui.load(write_vectors("v.txt", ["paris", "Paris", "London"], np.eye(3)))._embedding
    assert [ask(embedding, typed).inputs[0] for typed in ("Paris", "PARIS", "london")] == ["Paris", "paris", "London"]


@pytest.mark.parametrize(
    ("typed", "message"),
    [("pariss", "Did you mean paris"), ("rare", "Seen 2 times; the minimum is 5"), ("paris - paris", "nothing")],
)
def test_a_query_without_an_answer_is_explained(places, typed, message):
    with pytest.raises(W2VError, match=message):
        ask(places, typed)


def test_a_small_corpus_is_said_to_be_too_small_for_analogies(places):
    assert "too small for analogies" in ask(places, "paris - istanbul + 2").notes[0]


def test_completion_offers_the_commonest_first():
    lexicon = w2vtui.load(write_vectors("v.txt", ["the", "kite", "King", "kin", "lion"], np.eye(5)))._embedding.lexicon
    assert lexicon.completions("ki", 2) == ["kite", "King"] and lexicon.completions("z") == []


def test_a_zero_vector_is_never_ranked():
    path = write_vectors("v.txt", "abc", [[1, 0], [0, 0], [-1, 0]])
    assert scores(path, "a") == {"c": -1}
    with pytest.raises(W2VError, match="zeros"):
        scores(path, "b")


@given(st.integers(0, 99), st.integers(1, 40))
def test_the_shortcut_to_the_best_rows_is_exact(seed, count):
    values = np.random.default_rng(seed).integers(0, 500, 3000).astype(float)
    assert best_rows(values, count) == np.argsort(-values, kind="stable")[:count].tolist()


def test_the_matrices(topics):
    model = w2vtui.train(topics, **SMALL)
    inner, outer = (model.vectors_of(name)["a1"] for name in ("in", "out"))
    np.testing.assert_allclose(model.vectors_of("mean")["a1"], (inner + outer) / 2)
    count = topics.read_text().split().count("a1")
    weight = 3 * count / (count + 100)
    np.testing.assert_allclose(model.vectors_of("tapered")["a1"], (inner + weight * outer) / (1 + weight), atol=1e-6)
    assert model.vectors_of("concat")["a1"].tolist() == [*inner, *outer]


def test_hierarchical_models_and_imports_have_one_matrix(topics, royal):
    for model in (w2vtui.train(topics, dim=16, negative=5, objective="hierarchical"), w2vtui.load(royal)):
        assert model._embedding.default_matrix == "in"
        with pytest.raises(W2VError, match="no 'mean' matrix"):
            model.vectors_of("mean")


def test_inputs_filters_and_the_expected_rank(royal):
    assert next(iter(scores(royal, "king", include_inputs=True))) == "king"
    assert list(scores(royal, "king", pattern="man$")) == ["man", "woman"]
    facts = ask(w2vtui.load(royal)._embedding, "man : king :: woman : prince").facts
    assert facts == {"expected": {"word": "prince", "rank": 2, "score": pytest.approx(0.0431, abs=1e-4)}}
    with pytest.raises(W2VError, match="no counts"):
        scores(royal, "king", min_count=5)


def test_a_minimum_count(facts_file):
    rows = ask(w2vtui.load(facts_file)._embedding, "king", QueryOptions(min_count=1000)).table.rows
    assert len(rows) == 10 and min(count for _, _, count in rows) >= 1000


def test_odd_one_out_grid_and_axis(royal):
    embedding = w2vtui.load(royal)._embedding
    assert ask(embedding, "odd(king, queen, prince, apple)").facts == {"odd": "apple"}
    np.testing.assert_allclose(ask(embedding, "grid(king queen)").facts["grid"], [[1, 0.5], [0.5, 1]], atol=1e-6)
    assert scores(royal, "axis(man:woman; king, queen, apple)") == {"queen": 0.5, "apple": 0, "king": -0.5}
    assert list(scores(royal, "axis(man:woman)", top=2)) == ["queen", "prince"]


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
def test_predictions_are_the_probabilities_of_the_text(objective):
    text = topics_text(6000, topics="ab") + ("key common\n" * 3 + "key seldom\n") * 1000
    embedding = w2vtui.train(write("a.txt", text), **SMALL, objective=objective, sample=0, epochs=10)._embedding
    assert probabilities(embedding, ["key"]).sum() == pytest.approx(1)
    first, second = ask(embedding, "predict(key)").table.rows[:2]
    # Noise that equals the target is drawn again, which biases negative sampling on so few words.
    assert (first[0], second[0]) == ("common", "seldom")
    assert first[1] == pytest.approx(0.75, abs=0.25 if objective == "negative" else 0.1)
    answer = ask(embedding, "fill(a1 zzz _ a2)")
    assert all(row[0].startswith("a") for row in answer.table.rows) and "zzz" in answer.notes[0]


def test_predictions_say_what_imports_lack(royal):
    with pytest.raises(W2VError, match="output matrix"):
        scores(royal, "predict(king)")


def test_changing_the_list_of_words_changes_nothing_else(royal):
    model = w2vtui.load(royal)
    vectors, words = model.vectors, list(model.vectors.words)
    vectors.words.sort()
    del vectors.words[0]
    model.save("m.w2v")
    assert vectors.words == words == w2vtui.load("m.w2v").vectors.words and vectors["queen"].tolist() == [0, 3, 3]


def test_a_weighted_term_may_stand_alone_and_bad_arguments_raise_our_error(royal):
    vectors = w2vtui.load(royal).vectors
    assert vectors.most_similar(("king", 0.5)) == vectors.most_similar([("king", 0.5)])
    assert vectors.most_similar(("king", "woman")) == vectors.most_similar(["king", "woman"])
    for arguments in [("king", None, None), (3,), ([("king", 1, 2)],), ([["a", "b", "c"]],)]:
        with pytest.raises(W2VError):
            vectors.most_similar(*arguments)
    with pytest.raises(W2VError):
        vectors.similarity(1, 2)


@pytest.mark.parametrize("text", ["king-man", "king-man + woman", "king-man~queen", "king-man : man :: woman"])
def test_a_hyphenated_word_that_the_model_lacks_is_unknown(royal, text):
    with pytest.raises(KeyError, match=r"“king-man” is not in the vocabulary\. To subtract, write king - man\."):
        scores(royal, text)


def test_no_similarity_is_above_one():
    matrix = np.random.default_rng(0).normal(size=(30, 50))
    words = [f"w{at}" for at in range(60)]
    model = w2vtui.load(write_vectors("twins.txt", words, np.vstack([matrix, matrix])))
    found = [score for line in model.vectors.neighbours(words, 1) for _, score in line]
    found += np.ravel(model.query(f"grid({' '.join(words)})")["grid"]).tolist()
    for word in words:
        found += [model.query(f"{word} ~ {word}")["similarity"], model.query(word)["results"][0]["score"]]
        found += [model.vectors.similarity(word, word), model.vectors.most_similar(word)[0][1]]
    assert max(found) == 1
