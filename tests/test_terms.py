"""--terms, and tokenize."""

import json
import pickle
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

import w2vtui
from tests.helpers import SMALL, sentences, topics_text, write
from w2vtui import W2VError
from w2vtui.corpus import reading, writer
from w2vtui.corpus.sources import open_corpus
from w2vtui.corpus.term_lists import read_terms
from w2vtui.settings import Settings
from w2vtui.vectors.query_syntax import Similarity, Sum, parse

TERMS = ["Nitric oxide", "nitric oxide synthase", "Na+/K+-ATPase", "E. coli", ".NET", "rare", "secret project"]
PROSE = (
    topics_text(200).replace("\n", ".\n")
    + "The nitric\noxide of a1 (Na+/K+-ATPase) shew new york. Nitric oxide synthase b1, nitric, oxide.\n" * 20
    + "A rare E. coli in .NET and a net.\n"
)


def split(text, *terms, sentences_by="punctuation", **settings):
    source = str(write("t.txt", text))
    return " | ".join(sentences(open_corpus([source], Settings(sentences=sentences_by, **settings), terms=terms)))


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("NITRIC  oxide; nitric, oxide. Nitric. Oxide", ["nitric oxide"], "nitric_oxide nitric oxide | nitric | oxide"),
        ("new york times, new york", ["New York", "New York Times", "York Times"], "new_york_times new_york"),
        ("a nitric \r\n  oxide b nitric\n\noxide", ["nitric oxide"], "a nitric_oxide b nitric | oxide"),
        ("nitric ox-\nide, TNF-\nalpha 1", ["nitric oxide", "TNF-alpha 1"], "nitric_oxide tnf-alpha_1"),
        ("(R&D) at Yahoo! Inc, in .NET or a net", ["R&D", "Yahoo! Inc", ".NET"], "r&d at yahoo!_inc in .net or a net"),
        ("non-small cell, small cells", ["small cell"], "non-small cell small cells"),
        ("New York-based", ["new york"], "new_york based"),
        ("Crohn’s ﬁstula", ["crohn's fistula"], "crohn's_fistula"),
        (
            unicodedata.normalize("NFD", "l’État civil, café noiré"),
            ["état civil", "café noire"],
            "l état_civil café noiré",
        ),
        ("ΟΔΌΣ ΑΘΗΝΆΣ, Белый дом", ["οδός Αθηνάς", "белый дом"], "οδός_αθηνάς белый_дом"),
        ("L’Assemblée générale", ["assemblée générale"], "l assemblée_générale"),
        ("IŞIK HIZI", ["Işık hızı"], "ışık_hızı"),
        ("我们研究卷积神经\n网络的方法", ["卷积神经网络"], "我们 研究 卷积神经网络 的 方法"),
    ],
)
def test_a_term_is_one_word_however_it_is_written(text, terms, expected):
    assert split(text, *terms) == expected


def test_terms_follow_the_settings():
    assert split("a b\nb a\nb", "a b", sentences_by="line") == "a_b | b a | b"
    assert split("White House white house", "White House", keep_case=True) == "White_House white house"


def test_a_term_may_lie_across_the_parts_in_which_a_file_is_read(monkeypatch):
    chunks = reading._chunks
    monkeypatch.setattr(writer, "_BATCH", 1)
    monkeypatch.setattr(
        reading, "_chunks", lambda *given: (word + b" " for chunk in chunks(*given) for word in chunk.split())
    )
    assert split("a long term here, a long way", "long term here") == "a long_term_here a long way"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.txt", '\ufeff# mine\r\n2,4-D\t12\r\n\r\n "cancer, lung" \r\nC# 7\r\n'),
        ("t.csv", 'id,term\n1,"2,4-D"\n2,"cancer, lung"\n3,C# 7\n'),
    ],
)
def test_lists_as_people_save_them(name, content):
    assert read_terms(Path(write(name, content))) == ["2,4-D", "cancer, lung", "C# 7"]


@pytest.mark.parametrize(("content", "message"), [("# none\n", "has no terms"), ("word " * 99, "one term on each")])
def test_a_file_that_is_no_list_is_refused(content, message):
    with pytest.raises(W2VError, match=message):
        read_terms(Path(write("t.txt", content)))


def trained(**settings):
    with pytest.warns(UserWarning, match="lacks 1 of 7 terms: secret project"):
        terms = write("terms.txt", "\n".join(TERMS))
        return w2vtui.train(
            write("a.txt", PROSE), **SMALL, sentences="punctuation", terms=terms, output="m.w2v", **settings
        )


def counts_of(model):
    return {row["word"]: row["count"] for row in model.words(top=999)}


def test_no_count_limit_or_phrase_takes_a_term_away():
    found = counts_of(trained(max_vocab=10, phrases=2, phrase_threshold=1))
    expected = {
        "nitric_oxide": 20,
        "nitric_oxide_synthase": 20,
        "na+/k+-atpase": 20,
        "e._coli": 1,
        ".net": 1,
        "rare": 1,
    }
    assert len(found) == 10 and found.items() >= expected.items()


def test_a_term_keeps_its_signs_in_a_query_without_quotes():
    known = {"CD4+ T cells", "CD4- T cells", "A* search", "b"}.__contains__
    assert parse("CD4+ T cells ~ CD4- T cells", known) == Similarity("CD4+ T cells", "CD4- T cells")
    assert parse("b - A* search + CD4+ T cells", known) == Sum([(1, "b"), (-1, "A* search"), (1, "CD4+ T cells")])


def test_a_model_needs_no_list_and_says_nothing_of_terms_that_its_text_lacks(cli, monkeypatch):
    trained()
    assert cli("terms", "a.txt", "--terms", "terms.txt", "--json").json[-1] == {"term": "secret project", "count": 0}
    Path("terms.txt").unlink()
    assert b"secret" not in Path("m.w2v").read_bytes() and "secret" not in json.dumps(w2vtui.load("m.w2v").info())
    with monkeypatch.context() as patch:
        patch.setattr(reading, "read_into", None)  # the cache still serves
        assert len(w2vtui.load("m.w2v").passages("E. coli")) == 1
    monkeypatch.setenv("W2VTUI_HOME", str(Path("someone else").absolute()))
    model = w2vtui.load("m.w2v")
    passages = model.passages("nitric oxide", top=99)
    assert [(row["match"], row["line"]) for row in passages] == [("nitric oxide", 201 + 2 * at) for at in range(20)]
    assert {row["match"] for row in model.passages("shew", top=99)} == {"shew"}
    assert model.passages("a net")[0]["line"] == 241
    among = model.query("Na+/K+-ATPase", among="E. coli, Nitric oxide")["results"]
    assert {row["word"]: row["together"] for row in among} == {"e._coli": 0, "nitric_oxide": 20}
    assert cli("replicas", "m.w2v", "-n", "2").status == 0
    assert counts_of(w2vtui.load(next(Path().glob("*/seed-1.w2v")))) == counts_of(model)


def test_terms_of_documents_that_were_not_chosen_stay_private():
    write("c/a.txt", PROSE)
    write("c/b.txt", "The secret project.")
    trained_on = {"fields_from": "{name}", "where": "name=a", "terms": write("c/terms.txt", "secret project\nE. coli")}
    with pytest.warns(UserWarning):
        model = w2vtui.train("c", **SMALL, output="m.w2v", **trained_on)
    assert b"secret" not in Path("m.w2v").read_bytes() and counts_of(model)["e._coli"] == 1


def test_a_later_model_keeps_the_terms_and_can_add_its_own():
    trained()
    Path("terms.txt").unlink()
    text = write("b.txt", topics_text(50) + "a1 E. coli b1 heart attack\n")
    assert counts_of(w2vtui.train(text, start_from="m.w2v", threads=1))["e._coli"] == 2
    later = w2vtui.train(text, start_from="m.w2v", threads=1, terms=write("more.txt", "heart attack"))
    assert later.tokenize(["Nitric oxide, heart attack"], known=True) == [["nitric_oxide", "heart_attack"]]


def test_tokenize_gives_the_words_that_were_trained_on(cli):
    model = trained(
        phrases=2, phrase_threshold=50, min_count=1, replace=write("spellings.csv", "shew,show\nE. coli,bacterium")
    )
    assert {"bacterium", "show_new_york"} < counts_of(model).keys()
    assert Counter(model.tokenize([PROSE])[0]) == counts_of(model)
    lines = write("new.txt", "Shew New York; shew, new york\n\nunheard E. coli\n")
    assert cli("tokenize", "m.w2v", lines).out == "show_new_york show new_york\n\nunheard bacterium\n"
    assert cli("tokenize", "m.w2v", lines, "--known", "--json").json[1:] == [[], ["bacterium"]]
    assert pickle.loads(pickle.dumps(model._wording))._terms.tokens("nitric oxide") == ["nitric_oxide"]
    with pytest.raises(W2VError, match="list of texts"):
        model.tokenize("one text")
