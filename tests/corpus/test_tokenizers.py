import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import counts, read, shared_data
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


@given(st.text(), st.sampled_from(["words", "characters"]))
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


@pytest.mark.parametrize("language", ["cmn_hans", "jpn"])
def test_real_text_without_spaces(language):
    path = shared_data(f"languages/{language}.txt")
    assert "characters" in read(path).origin.notes[0]
    assert counts(read(path, tokenizer="characters"))["人"] > 30
