import gzip

import pytest

import w2vtui
from tests.helpers import SMALL, topics_text, write
from w2vtui import W2VError
from w2vtui.analysis.passages import PassageFinder
from w2vtui.corpus.readers import base


def evidence(corpus, **settings):
    return PassageFinder(w2vtui.train(corpus, **SMALL, **{"min_count": 1, "sample": 0, **settings})._embedding)


@pytest.mark.parametrize("chunk", [16, 2**18])
def test_passages_are_as_written_with_file_and_line(monkeypatch, chunk):
    monkeypatch.setattr(base, "CHUNK", chunk)
    write("texts/a.txt", "\ufeff" + topics_text(300).replace("\n", "\r\n") + "“Long live the\r\nQUEEN—she’s here!”\r\n")
    write("texts/b.txt.gz", gzip.compress("İyi, (queen) of hearts\n".encode()))
    first, second = evidence("texts", sentences="punctuation").find("Queen").passages
    assert (first.file, first.line, first.match, first.after) == ("a.txt", 302, "QUEEN", "—she’s here!”")
    assert first.before.endswith("live the ")
    assert (second.file, second.line, second.text) == ("b.txt.gz", 1, "İyi, (queen) of hearts")


def test_every_occurrence_in_a_one_line_corpus_is_found():
    text = topics_text(8000).replace("\n", " ")
    found = evidence(write("a.txt", text)).find("c7", skip=1000, most=30)
    assert found.total == text.count("c7") and len(found.passages) == 30
    assert all(item.match == "c7" and item.line == 1 and item.text.strip("…") in text for item in found.passages)


def test_a_word_together_with_a_neighbour():
    source = evidence(write("a.txt", "king and queen\nthe king\nqueen alone\nqueen of a king\n"))
    assert [item.line for item in source.find("king", "queen").passages] == [1, 4]


def test_phrases_and_rare_words():
    source = evidence(
        write("a.txt", topics_text() + "in New  York Times b2\n" * 20 + "a new_york_times once\n"),
        phrases=2,
        min_count=5,
    )
    word = next(word for word in source._embedding.vocabulary.words if "york" in word and "times" in word)
    assert "York Times" in source.find(word).passages[0].match
    assert source.find("once").passages[0].line == 3021


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", 'note,text\n"x\ny",the cat\n"p\nq","a dog\nand a fox"\n', 6),
        ("a.jsonl", '{"text": "the\\ncat sat"}\n\n{"text": "dog\\nand a fox"}\n', 3),
    ],
)
def test_lines_of_tables(name, content, line):
    (passage,) = evidence(write(name, content)).find("fox").passages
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
        PassageFinder(w2vtui.load(royal)._embedding)
