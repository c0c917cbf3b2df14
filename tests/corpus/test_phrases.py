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
