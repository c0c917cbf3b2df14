from pathlib import Path

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, shell_words, topics_text, write
from w2vtui.analysis import search as searching
from w2vtui.analysis import study
from w2vtui.storage.loading import load_model
from w2vtui.vectors.embedding import Embedding
from w2vtui.vectors.text_vectors import TextVectors


def train(**settings):
    write("books/early_1850.txt", topics_text(200, topics="ab").replace("\n", ".\n") + "“C1 c2!”\n")
    write("books/late_1900.txt", topics_text(200, topics="bc").replace("\n", ".\n") + topics_text(40, topics="d"))
    w2vtui.train("books", **{**SMALL, "sample": 0, "sentences": "punctuation", **settings}).save("m.w2v")


def test_search_finds_passages_where_they_are_and_a_condition_reuses_the_index(cli, home):
    train()
    hits = cli("search", "m.w2v", "C1 c2, c3", "--json").json
    assert len(hits) == 10 and [hit["score"] for hit in hits] == sorted((hit["score"] for hit in hits), reverse=True)
    for hit in hits:
        from_line = " ".join(Path("books", hit["file"]).read_text().split("\n")[hit["line"] - 1 :])
        assert hit["file"] == "late_1900.txt" and from_line.startswith(hit["text"])
        assert hit["text"].count("c") == 16 and hit["text"].endswith(".")
    assert np.diff(sorted(hit["line"] for hit in hits)).min() >= 2
    assert all(30 < len(hit["text"].split()) <= 60 for hit in cli("search", "m.w2v", "d1", "--top=3", "--json").json)

    entries = set(home.glob("cache/corpora/*/"))
    scope = ["--fields-from={name}_{score}", "--where", "score<1900"]
    result = cli("search", "m.w2v", "c1 zzz", *scope, "--top=500", "--json", "--explain")
    assert {tuple(hit["fields"].values()) for hit in result.json} == {("early", "1850")}
    assert "left out: zzz" in result.err and set(home.glob("cache/corpora/*/")) == entries
    assert cli(*shell_words(result.err.partition("Command: w2vtui")[2]), "--json").json == result.json
    assert cli("search", "m.w2v", "c1", *scope, "--csv").out.startswith("file,line,text,score,place,name,score (field)")
    assert "No word of “xx yy”" in cli("search", "m.w2v", "xx yy").err
    assert "Did you mean" in cli("search", "m.w2v", "c1x").err
    assert "no word to search for" in cli("search", "m.w2v", "?").err

    w2vtui.train("books", **SMALL, sample=0, sentences="punctuation", seed=2).save("m.w2v")
    assert cli("search", "m.w2v", "C1 c2, c3", "--json").json != hits
    assert len(set(home.glob("cache/corpora/*/")) - entries) == 1


@pytest.mark.parametrize("sentences", ["line", "punctuation"])
def test_the_index_gives_the_scores_of_the_texts_themselves(sentences, monkeypatch, home):
    monkeypatch.setattr(study, "_STEP", 1000)
    monkeypatch.setattr(searching, "_STEP", 16)
    train(sentences=sentences)
    embedding = Embedding(load_model(Path("m.w2v")))
    opened, texts = study.Study(embedding), TextVectors(embedding.lexicon, embedding.vectors().matrix)

    def cancel(share):
        if share > 0.5:
            raise KeyboardInterrupt

    before = set(home.glob("cache/corpora/*/"))
    with pytest.raises(KeyboardInterrupt):
        searching.open_index(opened, texts, cancel)
    assert set(home.glob("cache/corpora/*/")) == before

    query, found = "a1 c2", searching.open_index(opened, texts).nearest("a1 c2", opened, 1000)
    wanted = np.array(list(texts.word_vectors(query).values()))
    assert sum(length for _, length, _ in found) > (0.99 if sentences == "line" else 0.7) * len(opened.ids)
    for token, length, score in found:
        assert len(set(opened.documents.holding(np.array([token, token + length - 1])))) == 1
        assert length <= 8 or sentences != "line"
        words = [embedding.vocabulary.words[row] for row in opened.rows_at(slice(token, token + length))]
        coverage = (texts.embed(words) @ wanted.T).max(axis=0).sum() / np.linalg.norm(wanted, axis=1).sum()
        cosine = texts.vector(" ".join(words)) @ texts.vector(query)
        assert score == pytest.approx((cosine + coverage) / 2 * min(length / 8, 1) ** 0.5, abs=1e-4)


def test_phrases_and_replacements_are_found_as_written(cli):
    write("t.txt", topics_text(300) + "a1 New York a2 a3 harbour a4 a5 a6\n" * 30)
    write("spellings.csv", "harbour,harbor\n")
    w2vtui.train("t.txt", **SMALL, phrases=1, phrase_threshold=50, replace="spellings.csv").save("m.w2v")
    assert "new_york" in w2vtui.load("m.w2v").vectors
    result = cli("search", "m.w2v", "new york harbour", "--json")
    assert "New York a2 a3 harbour" in result.json[0]["text"] and not result.err
