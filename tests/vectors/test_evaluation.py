import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import from_gensim, shared_data, write, write_vectors
from w2vtui import W2VError
from w2vtui.evaluation import analogies as analogy_kind
from w2vtui.evaluation.question_sets import evaluate
from w2vtui.evaluation.tasks import read_set

PAIRS = [("king", "prince", 9), ("king", "queen", 8), ("man", "woman", 8), ("man", "apple", 1), ("man", "zzz", 5)]


def score(model, text):
    return evaluate(w2vtui.load(model).vectors, read_set(write("set.txt", text)))


def test_analogies(royal):
    result = score(royal, ": royal\nman king woman queen\nMan King Woman Apple\nman king woman zzz\n")
    assert (result.score, result.answered, result.total) == (0.5, 2, 3)
    assert result.mistakes == [("man", "king", "woman", "apple", "queen")] and result.sections[0].name == "royal"


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("# a comment\n", "{}\t{}\t{}\n"),
        ("\ufeffWord 1,Word 2,Human (mean)\r\n", "{},{},{}\r\n"),
        ("", "{} {}  {}.0\n\n"),
        ("Ratings;;\n;;\nw1;w2;score\n", '"{}";"{}";{},0\n'),
        ("word1\tword2\tPOS\tSimLex\tconc\n", "{}\t{}\tN\t{}\t4.5\n"),
        ("id,a,b,score,note\n", "7,{},{},{},fine\n"),
    ],
)
def test_pairs_as_people_save_them(royal, top, row):
    result = score(royal, top + "".join(row.format(*pair) for pair in PAIRS))
    assert (round(result.score, 4), result.answered, result.total) == (0.9487, 4, 5)


@pytest.mark.parametrize("text", ["w x y z\n", "w x 3\ny z 4\n"])
def test_none_answered_is_not_a_score_of_zero(royal, text):
    result = score(royal, text)
    assert result.score is None and result.text() == "n/a"


@pytest.mark.parametrize("text", [": s\na b c d\na b c\n", "a,b,1\nc,d,2\ne,f,high\ng,h,3\n"])
def test_a_bad_line_is_named(text):
    with pytest.raises(W2VError, match="Line 3"):
        read_set(write("set.txt", text))


@given(st.binary(max_size=60) | st.text('ab1.,;\t \n:"#', max_size=60))
def test_any_bytes_give_a_score_or_our_error(royal, content):
    try:
        result = score(royal, content)
    except W2VError:
        return
    assert result.answered <= result.total


@pytest.mark.parametrize("restrict", [25, 300_000])
def test_scores_equal_gensims_with_mixed_case(monkeypatch, restrict):
    monkeypatch.setattr(analogy_kind, "_MOST_COSINES", 500)
    generator = np.random.default_rng(0)
    words = generator.permutation([f"w{n}" for n in range(20)] + [f"W{n}" for n in range(12)]).tolist()
    path = write_vectors("v.txt", words, generator.normal(size=(32, 4)))
    analogies = write("a.txt", ": s\n" + "".join(" ".join(generator.choice(words, 4)) + "\n" for _ in range(2000)))
    pairs = write(
        "p.txt",
        "".join("\t".join([*generator.choice(words[:12], 1), f"w{n % 9 + 13}", str(n % 7)]) + "\n" for n in range(80)),
    )
    ours, theirs = w2vtui.load(path).vectors, from_gensim("models").KeyedVectors.load_word2vec_format(path)
    expected, sections = theirs.evaluate_word_analogies(analogies, restrict_vocab=restrict)
    result = evaluate(ours, read_set(analogies), restrict)
    assert result.score == pytest.approx(expected) and result.answered == len(
        sections[-1]["correct"] + sections[-1]["incorrect"]
    )
    assert evaluate(ours, read_set(pairs), restrict).score == pytest.approx(
        theirs.evaluate_word_pairs(pairs, restrict_vocab=restrict)[1][0]
    )


def test_the_real_sets_load_whole():
    assert sum(map(len, read_set(shared_data("eval/questions-words.txt")).sections.values())) == 19_544
    assert len(read_set(shared_data("eval/wordsim353.tsv")).pairs) == 353


@pytest.mark.parametrize(
    "text",
    [
        "score,a,b\n8.5,king,queen\n1,man,apple\n",
        "a,b,score\nking,queen,８．５\nman,apple,1\nTotal,,9.5\n",
        "My ratings\nfirst second score\nking queen 8.5\nman apple 1\n",
    ],
)
def test_pairs_in_other_layouts(text):
    assert read_set(write("pairs.csv", text)).pairs == [("king", "queen", 8.5), ("man", "apple", 1)]


@pytest.mark.parametrize("rating", ["", "n/a", "NaN", "#DIV/0!", "-"])
@pytest.mark.parametrize("top", ["", "a,b,score\n"])
def test_pairs_without_a_rating_are_left_out_and_counted(top, rating):
    found = read_set(write("pairs.csv", f"{top}king,queen,{rating}\nman,apple,1\nman,woman,{rating}\ncat,dog,7\n"))
    assert found.pairs == [("man", "apple", 1), ("cat", "dog", 7)]
    assert found.notes == [f"Left out 2 pairs of pairs.csv with no rating: lines {'2, 4' if top else '1, 3'}."]


def test_between_spaces_the_next_column_is_not_taken_for_a_blank_rating():
    found = read_set(write("pairs.txt", "w1 w2 mean sd\nman apple 1 0.5\nking queen  0.4\ncat dog 7 0.1\n"))
    assert found.pairs == [("man", "apple", 1), ("cat", "dog", 7)] and "line 3" in found.notes[0]


@pytest.mark.parametrize("units", [",,(sd),(0-10)", "text,text,points,points", "-,-,0.0-3.0,0.0-10.0", ",,ms,mm"])
def test_a_row_of_units_is_not_taken_for_the_headings(units):
    found = read_set(write("pairs.csv", f"word1,word2,sd,rating\n{units}\nman,apple,0.5,1\ncat,dog,0.1,7\n"))
    assert (
        found.pairs == [("man", "apple", 1), ("cat", "dog", 7)] and "Line 2 of pairs.csv holds units" in found.notes[0]
    )


@pytest.mark.parametrize("rating", ["about 8.5", "high"])
def test_a_first_pair_with_words_for_a_rating_is_not_taken_for_a_header(rating):
    with pytest.raises(W2VError, match=f"Line 2 .*{rating}"):
        read_set(write("pairs.csv", f"a,b,score\nking,queen,{rating}\nman,apple,1\nman,woman,8\ncat,dog,7\n"))
