import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import w2vtui
from tests.helpers import SMALL, counts, read, sentences, shared_data, topics_text, write
from w2vtui.analysis.passages import find_uses
from w2vtui.analysis.study import Study
from w2vtui.corpus.readers import base
from w2vtui.tokenizers import Tokenizer


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Well-known new_york B52s 3.14 Straße", "well-known new_york b52s 3.14 straße"),
        ("don’t Tess's 'tis boys'", "don't tess's tis boys"),
        ("said--and said—and _very_", "said and said and very"),
        ("İstanbul I\u0307stanbul", "istanbul istanbul"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("re\u0301sume\u0301 résumé", "résumé résumé"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("hy\xadphen no\xa0break", "hyphen no break"),
        ("1,000 1,2 end.Next ΟΔΟΣ", "1,000 1 2 end next οδος"),
        ("col·lecció", "col·lecció"),
    ],
)
def test_words(text, tokens):
    assert Tokenizer().tokens(text) == tokens.split(" ")


def test_keep_case():
    assert Tokenizer("words", keep_case=True).tokens("Paris, İzmir") == ["Paris", "İzmir"]


def test_whitespace_changes_nothing():
    assert Tokenizer("whitespace").tokens("SKU_123-b  don’t,\te\u0301 \x1b[1m") == [
        "SKU_123-b",
        "don’t,",
        "e\u0301",
        "\x1b[1m",
    ]


def test_characters_splits_only_scripts_without_spaces():
    assert Tokenizer("characters").tokens("我用Python写。コーヒー น้ำดี") == [
        "我",
        "用",
        "python",
        "写",
        "コ",
        "ー",
        "ヒ",
        "ー",
        "น้ำ",
        "ดี",
    ]


@given(st.text(), st.sampled_from(["words", "characters", "social"]))
def test_tokens_are_clean_and_do_not_depend_on_composition(text, kind):
    tokens = Tokenizer(kind).tokens(text)
    assert all(token and token.split() == [token] for token in tokens)
    assert tokens == Tokenizer(kind).tokens(unicodedata.normalize("NFD", text))


@pytest.mark.parametrize(
    ("language", "word"),
    [
        ("arb", "في"),
        ("deu", "würde"),
        ("eng", "dignity"),
        ("fra", "dignité"),
        ("hin", "अधिकार"),
        ("rus", "право"),
        ("tur", "insan"),
        ("vie", "quyền"),
    ],
)
def test_real_languages(language, word):
    corpus = read(shared_data(f"languages/{language}.txt"))
    assert counts(corpus)[word] >= 2 and not corpus.origin.notes


LATER = {
    "ﬁrst ſhall ｗｏｒｄ x²": ["first shall word x²"],
    "It was remark-\nable. A re\xad\n  markable day.": ["it was remarkable", "a remarkable day"],
    "A well-\nknown mother-in-\nlaw.": ["a well-known mother-in-law"],
    "The drawing-\nroom, the drawing-room.": ["the drawing-room the drawing-room"],
    "Some-\nthing, some thing, something.": ["something some thing something"],
    "A tea-\npot, a pot of tea.": ["a tea-pot a pot of tea"],
    "See (https://example.org/a-b?x=1) or Ann.Lee@example.org. Go.": [
        "see https://example.org/a-b?x=1 or ann.lee@example.org",
        "go",
    ],
    "https://example.org/a/b": ["https://example.org/a/b"],
    "See Fig. 2 and No. 5 of Gen. Lee etc. for the U.S. army at 5 p.m. today.": [
        "see fig 2 and no 5 of gen lee etc for the u.s army at 5 p.m today"
    ],
    "mr. lee met dr. ray there.": ["mr lee met dr ray there"],
    "Er kam z.B. am 3. Mai zu Hr. Lang.": ["er kam z.b am 3 mai zu hr lang"],
}
UNCHANGED = {
    "No. I ate a fig. He is 3. Many are.": ["no", "i ate a fig", "he is 3", "many are"],
    "Pre-\nand post-war, said--\nhe, to-\n\nday, Anglo-\nSaxon 3.14.": [
        "pre and post-war said he to",
        "day anglo saxon 3.14",
    ],
}


@pytest.mark.parametrize("chunk", [1, 7, base.CHUNK])
@pytest.mark.parametrize("text", LATER | UNCHANGED)
def test_words_and_sentences_do_not_depend_on_where_the_text_is_cut(monkeypatch, text, chunk):
    monkeypatch.setattr(base, "CHUNK", chunk)
    corpus = read(write("a.txt", text), sentences="punctuation")
    assert sentences(corpus) == (LATER | UNCHANGED)[text]
    assert corpus.counts.sum() == len(corpus.ids) and corpus.counts.all()


def test_further_abbreviations_can_be_named():
    path = write("a.txt", "Siehe Abb. drei und tab. vier. Gut.")
    assert sentences(read(path, abbreviations="Abb.,Tab")) == ["siehe abb drei und tab vier", "gut"]
    assert len(sentences(read(path))) == 4


def test_whitespace_keeps_its_tokens_under_the_later_rules():
    corpus = read(write("a.txt", "No. 5 ﬁrst re-\nmark. Yes"), tokenizer="whitespace", sentences="punctuation")
    assert sentences(corpus) == ["No. 5 ﬁrst re- mark.", "Yes"]


def test_social_keeps_tags_and_emoji_and_a_model_remembers_it():
    text = "#Rain, @ann_1: rain😀😀 ❤\ufe0f ❤ 👍🏽 👩\u200d🔬 🇫🇷 © ann@example.org #"
    tokens = "#rain @ann_1 rain 😀 😀 ❤ ❤ 👍🏽 👩\u200d🔬 🇫🇷 ann@example.org"
    assert Tokenizer("social").tokens(text) == tokens.split(" ")
    path = write("a.txt", topics_text() + f"{text}\n" * 5)
    w2vtui.train(path, **SMALL, tokenizer="social", abbreviations="Abb").save("m.w2v")
    model = w2vtui.load("m.w2v")
    assert (
        model.vectors.resolve("#RAIN") and model.vectors.resolve("❤\ufe0f") and model.settings["abbreviations"] == "Abb"
    )


@pytest.mark.parametrize("spelling", ["first", "ﬁrst"])
def test_queries_and_stop_words_are_spelled_as_the_text_is(spelling):
    path = write("a.txt", topics_text() + f"{spelling} last\n" * 5)
    assert all(w2vtui.train(path, **SMALL).vectors.resolve(word) for word in ("first", "ﬁrst", "ＦＩＲＳＴ"))
    assert "first" not in w2vtui.train(path, **SMALL, stop_words=write("stop.txt", spelling)).vectors


def test_passages_keep_their_lines_and_places_among_broken_words_and_addresses():
    text = "A remark-\nable U.S. day, ann.lee.b@example.org said.\n" * 200
    study = Study(w2vtui.train(write("a.txt", text), **SMALL)._embedding)
    for word, match, first in (("remarkable", "remark- able", 1), ("said", "said", 2), ("U.S.", "U.S", 2)):
        found = find_uses(study, word).passages()
        assert [(item.line, item.match) for item in found] == [(line, match) for line in range(first, 401, 2)]
