from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import SMALL, counts, read, sentences, topics_text, write
from w2vtui import W2VError
from w2vtui.corpus import phrases
from w2vtui.corpus.corpus import word_counts
from w2vtui.corpus.phrases import find_phrases, join_phrases
from w2vtui.corpus.token_lists import encode_token_lists
from w2vtui.model.record import Phrase
from w2vtui.settings import Settings
from w2vtui.vectors.answers import ask

CITY = topics_text() + "a1 new york times b2\n" * 30


def quiet(_):
    pass


@pytest.mark.parametrize("batch", [2000, 2**24])
def test_the_two_scores(monkeypatch, batch):
    monkeypatch.setattr(phrases, "_BATCH", batch)
    monkeypatch.setattr(phrases, "_STEP", 500)
    corpus = read(write("a.txt", CITY))
    found = find_phrases(corpus, Settings(), quiet)
    assert [(item.joined, item.seen) for item in found] == [("new_york", 30), ("york_times", 30)]
    assert found[0].score == pytest.approx((30 - 5) * 24_150 / (30 * 30))
    assert find_phrases(corpus, Settings(phrase_score="npmi", phrase_threshold=0.9), quiet)[0].score == pytest.approx(1)


@given(
    st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=6),
    st.sets(st.text("abc", min_size=2, max_size=2)),
    st.integers(1, 7),
)
def test_pairs_join_greedily_from_the_left_and_never_across_sentences(monkeypatch, lines, pairs, step):
    monkeypatch.setattr(phrases, "_STEP", step)

    def joined(line):
        size = 2 if line[:2] in pairs else 1
        return ["_".join(line[:size]), *joined(line[size:])] if line else []

    given_pass = [Phrase(*pair, step, 1.0) for pair in sorted(pairs)]
    corpus = join_phrases(encode_token_lists(map(list, lines)), Settings(), [given_pass], quiet)
    assert sentences(corpus) == [" ".join(joined(line)) for line in lines]
    assert (corpus.counts == word_counts(corpus.ids, len(corpus.words))).all()


@given(st.lists(st.text("abcde", min_size=1, max_size=9), min_size=1, max_size=9), st.integers(1, 4), st.integers(1, 7))
def test_pairs_are_counted_exactly_in_batches_of_any_size(monkeypatch, lines, min_count, size):
    monkeypatch.setattr(phrases, "_STEP", size)
    monkeypatch.setattr(phrases, "_BATCH", size)
    settings = Settings(min_count=min_count, phrase_threshold=-1)
    found = find_phrases(encode_token_lists(map(list, lines)), settings, quiet)
    pairs = Counter(pair for line in lines for pair in pairwise(line))
    assert {item[:2]: item.seen for item in found} == {pair: seen for pair, seen in pairs.items() if seen >= min_count}


def test_npmi_stays_in_range_when_a_phrase_is_also_a_token():
    corpus = read(write("a.txt", "guten tag welt\n" * 50 + "guten_tag welt\n" * 5 + topics_text(50)))
    joined = join_phrases(corpus, Settings(phrases=2, phrase_score="npmi", phrase_threshold=0.8), [], quiet)
    assert all(-1 <= item.score <= 1 + 1e-12 for found in joined.phrases for item in found)
    assert counts(joined)["guten_tag_welt"] == 55


def test_the_model_remembers_its_phrases_and_queries_find_them(cli):
    w2vtui.train(write("a.txt", CITY), **SMALL, phrases=2).save("m.w2v")
    assert ask(w2vtui.load("m.w2v")._embedding, "New York Times").inputs == ["new_york_times"]
    later = w2vtui.train(write("b.txt", topics_text(20) + "new york times a1\n"), start_from="m.w2v", threads=1)
    assert later._model.vocabulary.count(later._embedding.lexicon.row("new_york_times")) == 31
    assert cli("phrases", "a.txt", "--json").json[0]["phrase"] == "new_york"


def test_stop_words_are_spelled_as_the_corpus_is(topics):
    model = w2vtui.train(topics, **SMALL, stop_words=write("stop.txt", "\ufeff# b1 is kept\r\nA1\r\na2, a3\r\n"))
    assert len(model.vectors) == 37 and "b1" in model.vectors
    with pytest.raises(W2VError, match="stop word"):
        model.vectors["a1"]


def joined_in(text, **settings):
    settings = Settings(**{"phrases": 1, "phrase_threshold": 0, **settings})
    corpus = join_phrases(read(write("a.txt", text), **settings.reading()), settings, [], quiet)
    return {word: count for word, count in counts(corpus).items() if "_" in word and count}


@pytest.mark.parametrize("rule", ["line", "punctuation"])
def test_no_phrase_crosses_punctuation(rule):
    lines = [
        "nitric oxide",
        "oxide (NO)",
        "mg/kg",
        "red, green",
        "dose — rate",
        "rats died. Mice",
        "St. Louis",
        "北京，上海",
    ]
    text = "".join(f"{line}\n\n" for line in lines) * 9 + "nitric, oxide\n"
    assert joined_in(text, sentences=rule) == {"nitric_oxide": 9, "rats_died": 9, "st_louis": 9}
    assert {"mg_kg", "red_green"} < joined_in(text, sentences=rule, tokenizer_version=2).keys()


def test_nor_does_one_in_text_that_is_split_already():
    text = "red , green\nnitric oxide\ndose, rate\noxide (NO)\n" * 9
    assert joined_in(text, tokenizer="whitespace") == {"nitric_oxide": 9}


@pytest.mark.parametrize(
    ("function_words", "phrase"),
    [
        ("but not|may be|it is", "side effect"),
        ("aber nicht|kann auch|es ist", "frische luft"),
        ("mais pas|il est|dans les", "eau douce"),
        ("но не|может быть|так как", "чёрное море"),
    ],
)
def test_no_phrase_is_of_function_words_alone(function_words, phrase):
    text = "".join(f"{line}\n" for line in [*function_words.split("|"), phrase]) * 9
    assert joined_in(text) == {phrase.replace(" ", "_"): 9}
    assert len(joined_in(text, tokenizer_version=2)) == len(joined_in(text, whole_basket=True)) == 4


def test_a_language_without_a_list_shows_its_own_function_words():
    lines = (f"x{at} zu kwa y{at}\nzu y{at}\nx{at} kwa\nbela mora\n" for at in range(600))
    assert joined_in("".join(lines)) == {"bela_mora": 600}


def test_passages_of_a_phrase_are_its_own_but_typed_words_may_have_punctuation_between():
    model = w2vtui.train(write("a.txt", CITY + "a2 new, york b1\n"), **SMALL, phrases=1)
    assert (len(model.passages("new york", top=99)), len(model.passages("a2 new york", top=99))) == (30, 1)
