import gzip

import numpy as np
import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui import W2VError
from w2vtui.analysis.passages import find_uses
from w2vtui.analysis.study import Study
from w2vtui.corpus.readers import base


def evidence(corpus, **settings):
    return Study(w2vtui.train(corpus, **SMALL, **{"min_count": 1, "sample": 0, **settings})._embedding)


@pytest.mark.parametrize("chunk", [16, 2**18])
def test_passages_are_as_written_with_file_and_line(monkeypatch, chunk):
    monkeypatch.setattr(base, "CHUNK", chunk)
    write("texts/a.txt", "\ufeff" + topics_text(300).replace("\n", "\r\n") + "“Long live the\r\nQUEEN—she’s here!”\r\n")
    write("texts/b.txt.gz", gzip.compress("İyi, (queen) of hearts\n".encode()))
    first, second = find_uses(evidence("texts", sentences="punctuation"), "Queen").passages()
    assert (first.file, first.line, first.match, first.after) == ("a.txt", 302, "QUEEN", "—she’s here!”")
    assert first.before.endswith("live the ")
    assert (second.file, second.line, second.text) == ("b.txt.gz", 1, "İyi, (queen) of hearts")


def test_every_occurrence_in_a_one_line_corpus_is_found():
    text = topics_text(8000).replace("\n", " ")
    found = find_uses(evidence(write("a.txt", text)), "c7")
    assert len(found) == text.count("c7") and len(page := found.passages()[1000:1030]) == 30
    assert all(item.match == "c7" and item.line == 1 and item.text.strip("…") in text for item in page)


def test_a_word_together_with_a_neighbour():
    source = evidence(
        write("a.txt", "king and queen\nthe king\nqueen alone\nqueen of a king\nking" + " x" * 20 + " queen\n")
    )
    assert [item.line for item in find_uses(source, "king", "queen", anywhere=True).passages()] == [1, 4, 5]
    assert [item.line for item in find_uses(source, "king", "queen").passages()] == [1, 4]


def test_phrases_and_rare_words():
    source = evidence(
        write("a.txt", topics_text() + "in New  York Times b2\n" * 20 + "a new_york_times once\n"),
        phrases=2,
        min_count=5,
    )
    word = next(word for word in source.lexicon.vocabulary.words if "york" in word and "times" in word)
    assert "York Times" in find_uses(source, word).passages()[0].match
    assert find_uses(source, "once").passages()[0].line == 3021


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", 'note,text\n"x\ny",the cat\n"p\nq","a dog\nand a fox"\n', 6),
        ("a.jsonl", '{"text": "the\\ncat sat"}\n\n{"text": "dog\\nand a fox"}\n', 3),
    ],
)
def test_lines_of_tables(name, content, line):
    (passage,) = find_uses(evidence(write(name, content)), "fox").passages()
    assert passage.line == line and passage.text.endswith("and a fox")


def test_a_cleared_cache_is_rebuilt_and_a_changed_or_moved_source_is_reported(cli, topics, royal):
    w2vtui.train(topics, **SMALL).save("m.w2v")
    cli("cache", "--clear", "corpora")
    (first,) = cli("passages", "m.w2v", "a1", "--top", 1, "--json").json
    assert first["text"] == topics.read_text().split("\n")[first["line"] - 1] and first["file"] == "topics.txt"
    topics.write_text("\n" + topics.read_text())
    assert "has changed" in cli("passages", "m.w2v", "a1").err
    topics.unlink()
    assert "moved or gone" in cli("passages", "m.w2v", "a1").err
    with pytest.raises(W2VError, match="imported vectors"):
        Study(w2vtui.load(royal)._embedding)


def test_passages_spread_and_sort_and_every_page_is_new():
    write("t/a.txt", "zeal fox ant\nmy fox cat\nfox bee\n" + "old fox\n" * 5)
    write("t/b.txt", "a my fox dog\n")
    study = evidence("t")

    def texts(order, most=None, skip=0):
        return [item.text for item in find_uses(study, "fox", order=order).passages()[skip:][:most]]

    assert texts("spread", 3) == ["zeal fox ant", "a my fox dog", "my fox cat"]
    assert texts("spread", 4) + texts("spread", None, 4) == texts("spread")
    assert texts("right", 4) == ["zeal fox ant", "fox bee", "my fox cat", "a my fox dog"]
    assert texts("left") == ["a my fox dog", "my fox cat", *["old fox"] * 5, "zeal fox ant", "fox bee"]


def test_the_rows_of_the_text_are_those_that_training_counted(monkeypatch):
    monkeypatch.setattr("w2vtui.analysis.study._STEP", 100)
    text = topics_text(300) + "in New York Times shew\nin New York Times show\n" * 10
    study = evidence(
        write("a.txt", text), phrases=2, phrase_threshold=20, min_count=5, replace=write("r.csv", "shew,show\n")
    )
    rows, vocabulary = np.concatenate([block.rows for block in study.blocks()]), study.lexicon.vocabulary
    assert any(word.count("_") > 1 for word in vocabulary.words) and len(rows) == len(text.split())
    assert np.array_equal(np.bincount(rows[rows >= 0]), vocabulary.counts)
